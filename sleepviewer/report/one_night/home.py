"""The parts of a report that only a home test has."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.indices.figure import Figure
from sleepviewer.indices.home import QUALITY_PREFIX, adequacy_sentence, is_adequate
from sleepviewer.indices.time_off import TimeOff
from sleepviewer.report.layout.document import Block, Cell, Columns, Heading, Notice, Table, Text
from sleepviewer.report.one_night.wording import why_not_available


def adequacy_notice(results: NightResults) -> Iterator[Notice]:
    """Yield whether a home test is adequate, and what it cannot show."""
    if results.study.type.is_staged:
        return
    verdict = (
        adequacy_sentence(results.figures) or "Without the recording, it is not known whether the test is adequate"
    )
    words = f"{verdict}. A negative or inadequate home test does not rule out sleep apnea."
    yield Notice([words], warning=not is_adequate(results.figures))


def home_tables(results: NightResults) -> Iterator[Block]:
    """Yield a home test's account of its time, beside its device and sensors."""
    if results.study.type.is_staged:
        return
    yield Columns([[*_time(results)], [*_sensors(results)]])


def _time(results: NightResults) -> Iterator[Block]:
    found = results.figures.night.figures
    rows = [_time_row("Recording", found["recording_min"], strong=True)]
    for cause in TimeOff:
        if cause is not TimeOff.GAPS or found[cause.key].value:
            rows.append(_time_row(f"− {cause}", found[cause.key]))
    rows.append(_time_row("Monitoring time", found["monitoring_min"], strong=True))
    yield Heading("Monitoring time")
    yield Table(["", "Minutes", "h:min:s"], rows, 0.5)
    yield Text("Time with several causes counts under the first.", small=True)
    yield from why_not_available((str(cause), found[cause.key]) for cause in TimeOff)


def _time_row(label: str, figure: Figure, *, strong: bool = False) -> list[Cell]:
    seconds = round(60 * (figure.value or 0))
    exact = "" if figure.value is None else f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return [Cell(text, strong) for text in (label, figure.number, exact)]


def _sensors(results: NightResults) -> Iterator[Block]:
    yield Heading("Device and signal quality")
    if not results.timeline.signals:
        yield Text("n/a, since it needs the recording.", small=True)
        return
    qualities = [figure for key, figure in results.figures.night.figures.items() if key.startswith(QUALITY_PREFIX)]
    yield Table(["Sensor", "Usable, %"], [[figure.label, figure.number] for figure in qualities], 0.7)
    yield Text(f"Shares of the trimmed recording. Device: {results.device or 'not named in the file'}.", small=True)
    if not results.figures.night.by_position:
        yield Text("Body position is not known, so there is no REI by position.", small=True)
