"""The report of a round of inter-scorer reliability."""

from collections.abc import Iterator
from pathlib import Path

from sleepviewer import __version__
from sleepviewer.core import SILENT, Monitor
from sleepviewer.core.errors import FormatError
from sleepviewer.core.files import refuse_to_overwrite
from sleepviewer.report.layout.document import (
    SIGNED,
    WARNING,
    Block,
    Cell,
    Document,
    Facts,
    Heading,
    Notice,
    Table,
    Text,
)
from sleepviewer.report.scorers.words import EVENT_COLUMNS, number
from sleepviewer.report.writing import check_report_path, write_as
from sleepviewer.review.rounds.document import ROUND_SUFFIX, SAMPLE_SUFFIX, Sample
from sleepviewer.review.rounds.results import Measure, RoundResults, ScorerResult, round_results

MEASURE_COLUMNS = ("Epochs", "Agreed, %", "Mark", *list(EVENT_COLUMNS.values())[1:])
_ANSWERS_WITHHELD = "The disagreements are listed once everybody has finished, since they give the answers away."
_METHOD = (
    "Each scorer did the samples blind. An epoch agrees if both gave it the same stage; for events, if both have an "
    "event of the kind in it, or neither. A scorer passes with every sample finished and every row at the mark or "
    "above. Positive agreement gives empty epochs no credit. For precision, recall and F1, events pair up by overlap."
)


def write_round_report(
    round_path: Path, path: Path, viewer: str, heading: str = "", monitor: Monitor = SILENT
) -> RoundResults:
    """Write what `viewer` may see of a round as PDF, HTML or JSON, by the ending of `path`."""
    if path.name.lower().endswith((ROUND_SUFFIX, SAMPLE_SUFFIX)):
        raise FormatError(f"{path.name} is the name of a round or a sample; choose another for the report")
    refuse_to_overwrite(path, [round_path])
    check_report_path(path)
    results = round_results(round_path, viewer)
    monitor.step(0.5, "Writing the report")
    write_as(path, _fields(results), lambda: _document(results, heading), round_path)
    return results


def measure_cells(measure: Measure) -> list[str]:
    """Return a measure's texts under MEASURE_COLUMNS."""
    agreement, *others = (
        number(name, measure.figures[name]) if name in measure.figures else "" for name in EVENT_COLUMNS
    )
    return [str(measure.epoch_count), agreement, "met" if measure.meets_mark else "below", *others]


def verdict_words(result: ScorerResult) -> str:
    """Return a scorer's result, with what is below the mark or unfinished."""
    unfinished = [f"sample {work.sample.number}" for work in result.work if not work.finished]
    below = [measure.label for measure in result.measures.values() if not measure.meets_mark]
    reasons = unfinished or (below if len(result.compared) == len(result.work) else [])
    return f"{result.verdict}: {', '.join(reasons)}" if reasons else result.verdict.value


def _document(results: RoundResults, heading: str) -> Document:
    drawn = results.round.document
    facts = [
        ("Round", drawn.name),
        ("Reference scorer", drawn.reference),
        ("Pass mark", f"{drawn.pass_mark_pct:g}%"),
        ("Drawn", f"{drawn.drawn:%Y-%m-%d}, seed {drawn.seed}"),
    ]
    verdicts = [[each.scorer, verdict_words(each)] for each in results.scorers]
    blocks: list[Block] = [Facts(facts), Heading("Results")]
    blocks.append(Table([], verdicts, 0.25, of_text=True) if verdicts else Text("No scorer has begun."))
    if _notices(results):
        blocks.append(Notice(_notices(results)))
    if drawn.signature:
        blocks += [
            Heading("Corrective actions"),
            *map(Text, drawn.signature.corrective_actions.splitlines() or ["None."]),
        ]
        blocks.append(Text(f"Signed by {drawn.reference} on {drawn.signature.time:%Y-%m-%d at %H:%M}."))
    blocks += [block for each in results.scorers for block in _scorer_blocks(each)]
    samples = [
        [
            f"Sample {each.number}",
            f"{_file_of(each, results) or 'A night'}, epochs {each.epochs.start + 1} to {each.epochs.stop}",
        ]
        for each in drawn.samples
    ]
    blocks += [Heading("Samples and method"), Table([], samples, 0.25, of_text=True), Text(_METHOD, small=True)]
    if results.is_over:
        blocks += [block for each in results.scorers for block in _disagreement_blocks(each)]
    status, colour = ("Signed", SIGNED) if drawn.signature else ("Not signed", WARNING)
    subject = f"Reliability round {drawn.name}"
    return Document("Inter-scorer reliability", heading, subject, status, colour, f"Sleepviewer {__version__}", blocks)


def _file_of(sample: Sample, results: RoundResults) -> str | None:
    """The name would lead a blind scorer to the night's own scoring."""
    return None if sample.number in results.withheld else sample.path


def _notices(results: RoundResults) -> list[str]:
    return results.notices if results.is_over else [*results.notices, _ANSWERS_WITHHELD]


def _scorer_blocks(result: ScorerResult) -> Iterator[Block]:
    yield Heading(f"{result.scorer} against the reference")
    rows: list[list[str | Cell]] = [
        [Cell(text, strong=not measure.meets_mark) for text in (measure.label, *measure_cells(measure))]
        for measure in result.measures.values()
    ]
    if rows:
        yield Table(["", *MEASURE_COLUMNS], rows, 0.19)
    for work in result.work:
        if not work.finished:
            yield Text(f"Sample {work.sample.number} is not finished. {work.left_to_do}.", small=True)


def _disagreement_blocks(result: ScorerResult) -> Iterator[Block]:
    """A line for each pair of answers keeps hundreds of disagreements on one page."""
    epochs: dict[tuple[int, str, str, str], list[str]] = {}
    for each in result.disagreements:
        key = (each.sample_number, each.scoring_pass, each.reference_answer, each.scorer_answer)
        epochs.setdefault(key, []).append(str(each.epoch + 1))
    rows = [
        [f"Sample {sample}, {which}: {expected} / {given}", ", ".join(found)]
        for (sample, which, expected, given), found in sorted(epochs.items())
    ]
    if rows:
        yield Heading(f"Where {result.scorer} disagrees")
        yield Table(["The reference's answer / the scorer's", "Epochs"], rows, 0.5, of_text=True)


def _fields(results: RoundResults) -> dict[str, object]:
    drawn, signature = results.round.document, results.round.document.signature
    return {
        "round": drawn.name,
        "drawn": drawn.drawn,
        "seed": drawn.seed,
        "reference": drawn.reference,
        "pass_mark_pct": drawn.pass_mark_pct,
        "signed": signature.time if signature else None,
        "corrective_actions": signature.corrective_actions if signature else None,
        "samples": [
            {
                "number": each.number,
                "file": _file_of(each, results),
                "first_epoch": each.epochs.start + 1,
                "last_epoch": each.epochs.stop,
            }
            for each in drawn.samples
        ],
        "scorers": [_scorer_fields(each, with_answers=results.is_over) for each in results.scorers],
        "notices": _notices(results),
    }


def _scorer_fields(result: ScorerResult, *, with_answers: bool) -> dict[str, object]:
    disagreements = [each._asdict() | {"epoch": each.epoch + 1} for each in result.disagreements]
    return {
        "scorer": result.scorer,
        "result": result.verdict.name.lower(),
        "finished_samples": [work.sample.number for work in result.work if work.finished],
        "compared_samples": result.compared,
        "agreement": {
            name: {"epochs": measure.epoch_count, **measure.figures, "meets_mark": measure.meets_mark}
            for name, measure in result.measures.items()
        },
        "disagreements": disagreements if with_answers else None,
    }
