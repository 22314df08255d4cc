"""The sensors that a study was scored from."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.core import Kind
from sleepviewer.core.channels import KIND_NAMES
from sleepviewer.report.layout.document import Block, Heading, Text
from sleepviewer.sensors.signals import Signals


def sensor_list(results: NightResults) -> Iterator[Block]:
    """Yield them by kind. A home test has its own table, with the quality of each."""
    signals = results.timeline.signals
    if not signals or not results.study.type.is_staged:
        return
    labels: dict[Kind, dict[str, None]] = {kind: {} for kind in Kind}
    for kind, label in _sensors(signals):
        if not (kind is Kind.HEART_RATE and results.heart_rate_from_ecg):
            labels[kind][label] = None
    channels = results.recording.channels if results.recording else ()
    labels[Kind.SNORE] = dict.fromkeys(one.label for one in channels if one.kind is Kind.SNORE and one.usable)
    kinds = [_sentence(KIND_NAMES[kind], ", ".join(found)) for kind, found in labels.items() if found]
    device = [f"Device: {results.device}."] if results.device else []
    if kinds:
        yield Heading("Sensors")
        yield Text(" ".join([*kinds, *device]))


def _sentence(kind_name: str, labels: str) -> str:
    return f"{kind_name}." if labels.casefold() in kind_name.casefold() else f"{kind_name}: {labels}."


def _sensors(signals: Signals) -> Iterator[tuple[Kind, str]]:
    for sensor in signals.sensors:
        yield sensor.kind, sensor.label if sensor.working.any() else f"{sensor.label} (no usable signal)"
    trends = [
        (Kind.HEART_RATE, signals.pulse),
        (Kind.POSITION, signals.position),
        (Kind.PAP_PRESSURE, signals.pressure),
        (Kind.PAP_PRESSURE, signals.ipap),
        (Kind.PAP_OTHER, signals.leak),
        *((Kind.CO2, trend) for trend in signals.co2),
    ]
    judged = {sensor.label for sensor in signals.sensors}
    yield from ((kind, trend.label) for kind, trend in trends if trend and trend.label not in judged)
