"""What a reader of the figures must not miss."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.core import Status
from sleepviewer.formats.scorings.belonging import conflict_notes
from sleepviewer.report.layout.document import Notice
from sleepviewer.report.one_night.home import adequacy_notice
from sleepviewer.review.details import CORRECTED_ELSEWHERE


def warning_notices(results: NightResults) -> Iterator[Notice]:
    """Yield the adequacy of a home test, the caveats, and any estimate."""
    yield from adequacy_notice(results)
    corrections = [notice for notice in results.scoring.notices if notice.startswith(CORRECTED_ELSEWHERE)]
    lines = [*conflict_notes(results.scoring), *corrections, *_provisional_lines(results), *results.figures.caveats]
    if lines:
        yield Notice(lines)
    estimate = results.estimate
    if estimate and not results.study.type.has_naps:
        words = (
            f"Estimate from {estimate.sensors} alone, since there is no working airflow signal: {estimate.text}. "
            f"It is not an {results.study.index_name}: no scored event is in it, and a low one does not rule out apnea."
        )
        yield Notice([words], warning=False)


def _provisional_lines(results: NightResults) -> Iterator[str]:
    if results.figures.provisional:
        counts = ((results.statuses.count(Status.SUGGESTED), "epochs"), (results.pending_event_count, "events"))
        pending = ", ".join(f"{noun}: {count}" for count, noun in counts if count)
        yield "* Provisional: rests on suggestions that nobody has checked" + (f" ({pending})." if pending else ".")
