"""How a night's report prints figures and times."""

from collections.abc import Iterable, Iterator

from sleepviewer.core import Scoring, Study
from sleepviewer.indices.figure import Figure, Figures, PeriodFigures
from sleepviewer.report.layout.document import Text


def starred(words: str, provisional: bool) -> str:
    """Add the asterisk of what rests on unchecked suggestions."""
    return f"{words}*" if provisional else words


def marked(figure: Figure) -> str:
    """Return a figure's number, with an asterisk where it is provisional."""
    return starred(figure.number, figure.provisional)


def marked_text(figure: Figure) -> str:
    """Return `marked` with the unit."""
    return figure.text.replace(figure.number, marked(figure), 1)


def yes_or_no(verdict: Figure) -> str:
    """Return a verdict as "yes", "no" or "not assessed"."""
    return "not assessed" if verdict.value is None else marked(verdict)


def label_with_unit(figure: Figure, period: PeriodFigures) -> str:
    """Return the label of a table's row whose cells hold bare numbers."""
    label = period.plain_label(figure)
    return f"{label}, {'per hour' if figure.unit == '/h' else figure.unit}" if figure.unit else label


def why_not_available(rows: Iterable[tuple[str, Figure]]) -> Iterator[Text]:
    """Yield a footnote for each reason that labelled figures are n/a."""
    labels: dict[str, list[str]] = {}
    for label, figure in rows:
        if figure.value is None:
            labels.setdefault(figure.denominator, []).append(label)
    for reason, (first, *others) in labels.items():
        names = [first, *(name.lower() if name == name.capitalize() else name for name in others)]
        listed = f"{', '.join(names[:-1])} and {names[-1]}" if others else first
        yield Text(f"{listed}: n/a, since {reason}.", small=True)


def reported_periods(figures: Figures) -> Iterator[tuple[PeriodFigures, str]]:
    """Yield each period with the end of its headings. Naps have tables of events only where somebody scored some."""
    for period in figures.breathing_periods:
        if not figures.study.type.has_naps or period.figures["ai"].value is not None:
            yield period, f": {period.label.lower()} period" if figures.split else ""


def day_or_night(study: Study) -> str:
    """Return "Day" or "Night"."""
    return "Day" if study.type.has_naps else "Night"


def clock(scoring: Scoring, time_s: float | None) -> str:
    """Return the time of day, or the time from the start where the scoring has no clock."""
    if time_s is None:
        return ""
    return scoring.start.clock(time_s) if scoring.start.time else f"+{scoring.start.clock(time_s)}"
