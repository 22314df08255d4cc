"""The table of CO2 and hypoventilation."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.indices.co2 import CO2_FIGURES, SENSOR_NAMES, hypoventilation_rule
from sleepviewer.indices.figure import Figure, PeriodFigures
from sleepviewer.report.layout.document import Block, Heading, Table, Text
from sleepviewer.report.one_night.wording import marked, reported_periods, why_not_available
from sleepviewer.sensors.co2 import MMHG_PER_KPA


def co2_tables(results: NightResults) -> Iterator[Block]:
    """Yield a column for each kind of sensor; nothing for a study without CO2."""
    for period, suffix in reported_periods(results.figures):
        yield from _table(period, results, suffix)


def _table(period: PeriodFigures, results: NightResults, suffix: str) -> Iterator[Block]:
    found, study = period.figures, results.study
    sensors = {sensor: name for sensor, name in SENSOR_NAMES.items() if f"{sensor}_mean_mmhg" in found}
    if not sensors:
        return
    yield Heading(f"CO2 in {study.time_name}{suffix}")
    rows = [
        [f"{label}, {unit}" if unit else label, *(_cell(found[f"{sensor}_{name}"]) for sensor in sensors)]
        for name, (label, unit) in CO2_FIGURES.items()
    ]
    yield Table(["", *sensors.values()], rows, 0.4)
    yield Text(f"Hypoventilation is {hypoventilation_rule(study)}. Shares are of the time with valid CO2.", small=True)
    yield from why_not_available((name, found[f"{sensor}_hypoventilation"]) for sensor, name in sensors.items())


def _cell(figure: Figure) -> str:
    if figure.value is not None and figure.unit == "mmHg":
        return f"{marked(figure)} ({figure.value / MMHG_PER_KPA:.1f} kPa)"
    return marked(figure)
