"""The patient's earlier studies, side by side with this one."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.analysis.signing import figures_to_sign
from sleepviewer.analysis.summaries import SUMMARY_FIGURES, main_index, summary_figures, summary_of
from sleepviewer.core import StudyType
from sleepviewer.core.summary import StudySummary
from sleepviewer.report.layout.document import Block, Cell, Heading, Table, Text
from sleepviewer.report.one_night.wording import marked, starred

_MOST_SHOWN = 4
_ABSENT = "–"


def earlier_studies_table(results: NightResults) -> Iterator[Block]:
    """Yield a column for each study, the oldest first; nothing for a patient's first."""
    earlier = results.earlier_studies
    if not earlier:
        return
    this = summary_of(results.study, results.scoring.start.real_date, figures_to_sign(results))
    studies = [*earlier[-_MOST_SHOWN:], this]
    rows = [["Study", *map(_type_name, studies)], ["Rules", *map(_rules, studies)], *_figure_rows(studies)]
    if any(study.severity for study in studies):
        rows.append(["Class", *map(_severity, studies)])
    if any(study.is_incomplete for study in studies):
        rows.append(["Scoring", *("Incomplete" if study.is_incomplete else "Whole" for study in studies)])
    yield Heading("Earlier studies")
    yield Table(
        ["", *(str(study.date) for study in studies[:-1]), "This study"],
        [[*row[:-1], Cell(row[-1], strong=True)] for row in rows],
        0.26,
    )
    yield Text(" ".join(_footnotes(studies, len(earlier), bool(results.scoring.signature))), small=True)


def _type_name(study: StudySummary) -> str:
    return "Split night" if study.is_split and study.type is StudyType.NIGHT else study.type.short_label


def _rules(study: StudySummary) -> str:
    age_group = study.age_group.capitalize()
    return age_group if study.type.has_naps else f"{age_group}, {study.hypopnea_rule}"


def _severity(study: StudySummary) -> str:
    return starred(study.severity.capitalize(), main_index(study).figure.provisional) if study.severity else _ABSENT


def _figure_rows(studies: list[StudySummary]) -> Iterator[list[str]]:
    """A main index has its row even where it was withheld."""
    main_keys = {main_index(study).figure.key for study in studies}
    for name in SUMMARY_FIGURES:
        by_study = [summary_figures(study, name) for study in studies]
        shown = [
            figure for figures in by_study for figure in figures if figure.value is not None or figure.key in main_keys
        ]
        if shown:
            unit = "per hour" if shown[0].unit == "/h" else shown[0].unit
            label = f"{shown[0].label}, {unit}" if unit else shown[0].label
            yield [label, *(" / ".join(map(marked, figures)) or _ABSENT for figures in by_study)]


def _footnotes(studies: list[StudySummary], earlier_count: int, is_signed: bool) -> Iterator[str]:
    when = "when this one was signed" if is_signed else "now"
    yield f"The signed studies found under this ID {when}, each with its figures as signed."
    if earlier_count > _MOST_SHOWN:
        yield f"These are the last {_MOST_SHOWN} of {earlier_count}."
    nights = [study for study in studies if not study.type.has_naps]
    if len({(study.hypopnea_rule, study.age_group) for study in nights}) > 1:
        yield "Indices under different rules cannot be compared directly."
    if any(study.is_split for study in studies):
        yield "A split night has its diagnostic / treatment figures, and the diagnostic period's class."
    if any(study.type is StudyType.TITRATION for study in studies):
        yield "A titration's figures pool all the pressures tried."
    if any(study.provisional for study in studies):
        yield "* Rests on suggestions that nobody had checked."
    if not all(study.has_figures for study in studies):
        yield "A study that was signed before figures were kept with the signature has none here."
