"""An agreement study, from folders of scorings to its report."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict

from sleepviewer.agreement.bootstrap import RESAMPLES, SEED
from sleepviewer.agreement.event_study import event_study
from sleepviewer.agreement.study import Agreement, Rater, RaterComparison, study_agreement
from sleepviewer.core import MODEL_STAGES, SILENT, Monitor
from sleepviewer.core.files import refuse_to_overwrite
from sleepviewer.formats.scorings.options import NO_CHOICES, ReadOptions
from sleepviewer.report.scorers.event_pages import EventStudy, event_fields, event_summary
from sleepviewer.report.scorers.pages import agreement_document
from sleepviewer.report.scorers.reading import Cohort, read_cohort
from sleepviewer.report.scorers.words import summary
from sleepviewer.report.writing import check_report_path, write_as
from sleepviewer.review.settings import load_settings


class AgreementFindings(NamedTuple):
    summary: list[str]  # the findings in plain sentences
    notices: list[str]


def write_agreement_report(
    scorers: Sequence[Path],
    path: Path,
    *,
    auto: Path | None = None,
    clinical: Path | None = None,
    options: ReadOptions = NO_CHOICES,
    heading: str = "",
    monitor: Monitor = SILENT,
) -> AgreementFindings:
    """Compare the scorings in the folders, and write PDF, HTML or JSON, by the ending of `path`."""
    check_report_path(path)
    cohort = read_cohort(scorers, auto, clinical, options, load_settings().lab, monitor.part(0, 0.5))
    refuse_to_overwrite(path, cohort.inputs)
    scorer_count = len(cohort.scorers)
    events = event_study(
        cohort.counted[:scorer_count],
        cohort.counted[scorer_count] if auto else None,
        cohort.counted[-1] if clinical else None,
    )
    stages = _stage_agreement(cohort, monitor.part(0.5, 0.9), is_optional=bool(events))
    sentences = summary(stages, len(cohort.nights)) if stages else ["There are no two stagings to compare."]
    outcome = AgreementFindings([*sentences, *event_summary(events)], cohort.notices)
    monitor.step(0.9, "Writing the report")
    fields = _fields(stages, events, cohort, outcome)
    write_as(path, fields, lambda: agreement_document(stages, events, cohort, outcome.summary, heading), cohort.inputs)
    return outcome


def _stage_agreement(cohort: Cohort, monitor: Monitor, *, is_optional: bool) -> Agreement | None:
    """Where there are events to compare, a scoring need not have stages."""
    if not is_optional:
        return study_agreement(cohort.scorers, cohort.auto, cohort.clinical, monitor)
    scorers = list(filter(_has_stages, cohort.scorers))
    auto, clinical = (rater if rater and _has_stages(rater) else None for rater in (cohort.auto, cohort.clinical))
    if len(scorers) < len(cohort.scorers) or not (len(scorers) > 1 or auto or clinical):
        return None
    return study_agreement(scorers, auto, clinical, monitor)


def _has_stages(rater: Rater) -> bool:
    return any(any(night.stages) for night in rater.nights)


def _fields(
    stages: Agreement | None, events: EventStudy, cohort: Cohort, outcome: AgreementFindings
) -> dict[str, object]:
    comparisons = stages.comparisons if stages else {}
    counted = {name: each for name, each in comparisons.items() if not each.is_difference}
    figures = {name: _figures(comparison) for name, comparison in comparisons.items()}
    for name, comparison in events.items():
        figures[name] = figures.get(name, {}) | event_fields(comparison)
    return {
        **figures,
        "majority": _votes(stages) if stages else {},
        "study": {
            "nights": cohort.nights,
            "scorers": [scorer.name for scorer in cohort.scorers],
            "blind_nights": cohort.blind_nights,
            "auto": cohort.auto.name if cohort.auto else None,
            "clinical": cohort.clinical.name if cohort.clinical else None,
            "resamples": RESAMPLES if len(cohort.nights) > 1 else 0,
            "seed": SEED,
            "stages": MODEL_STAGES,
            "epochs": {name: each.epochs._asdict() for name, each in counted.items() if each.epochs},
            "confusion": {name: each.matrix.tolist() for name, each in counted.items() if each.matrix is not None},
            "unmatched": [str(path) for path in cohort.unmatched],
            **outcome._asdict(),
        },
    }


def _votes(agreement: Agreement) -> dict[str, object]:
    return {name: asdict(share) | {"epochs": agreement.vote_counts[name]} for name, share in agreement.votes.items()}


def _figures(comparison: RaterComparison) -> dict[str, object]:
    return {
        name: asdict(figure) | ({"significant": figure.excludes_zero} if comparison.is_difference else {})
        for name, figure in comparison.figures.items()
    }
