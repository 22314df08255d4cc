"""The pages of an agreement study."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from sleepviewer import __version__
from sleepviewer.agreement.bootstrap import SEED, Interval
from sleepviewer.agreement.study import EPOCH_FIGURES, SLEEP_INDICES, Agreement, RaterComparison
from sleepviewer.core import MODEL_STAGES, Floats
from sleepviewer.formats.spelling import counted
from sleepviewer.report.layout.document import (
    MUTED,
    Block,
    Cell,
    Columns,
    Document,
    Heading,
    Notice,
    Table,
    Text,
    Tile,
    Tiles,
)
from sleepviewer.report.scorers.bland_altman import bland_altman
from sleepviewer.report.scorers.event_pages import EventStudy, event_blocks
from sleepviewer.report.scorers.reading import Cohort
from sleepviewer.report.scorers.words import COMPARISON_NAMES, bounds, is_share, number

_MOST_SCORERS_IN_A_TABLE = 12
_NIGHTS_IN_TWO_COLUMNS = range(12, 71)  # columns cannot break across pages
_SHORT_NAME = 10
_SIDE_BY_SIDE = {
    "the scorers": ("auto_vs_scorers", "between_scorers", "difference"),
    "the clinical scoring": ("auto_vs_clinical_common", "scorers_vs_clinical", "difference_clinical"),
}
_LABELS = {
    "opa": "Overall agreement",
    "kappa": "Kappa",
    **{f"{name}_{stage}": f"{stage} {name.upper()}" for name in ("ppa", "npa", "ppv") for stage in MODEL_STAGES},
    **{f"icc_{name}": label.partition(",")[0] for name, label in SLEEP_INDICES.items()},
}


def agreement_document(
    stages: Agreement | None, events: EventStudy, cohort: Cohort, summary: Sequence[str], heading: str
) -> Document:
    """Return the study's pages. Scorings of events alone have no agreement on `stages`."""
    blocks: list[Block] = [_tiles(stages)] if stages else []
    blocks += [Heading("Summary"), *map(Text, summary)]
    if cohort.notices:
        blocks.append(Notice(cohort.notices))
    blocks += _stage_blocks(stages, cohort) if stages else [_roles(cohort)]
    blocks += event_blocks(events)
    subject = f"Agreement study · {counted(len(cohort.nights), 'night')} · {counted(len(cohort.scorers), 'scorer')}"
    return Document("Agreement study", heading, subject, "", MUTED, f"Sleepviewer {__version__}", blocks)


def _stage_blocks(agreement: Agreement, cohort: Cohort) -> list[Block]:
    found = agreement.comparisons
    blocks: list[Block] = []
    for name, reference in (
        ("auto_vs_majority", "the scorers' majority"),
        ("auto_vs_clinical", "the clinical scoring"),
    ):
        if name in found:
            blocks += [Heading(f"The automatic scoring against {reference}"), *_by_stage(found[name])]
    blocks += _method(agreement, cohort)
    for reference, names in _SIDE_BY_SIDE.items():
        blocks += _side_by_side(reference, {COMPARISON_NAMES[name]: found[name] for name in names if name in found})
    blocks += [*_matrices(agreement), *_pairs(agreement, cohort), *_plots(agreement), *_nights(agreement, cohort)]
    return blocks


def _tiles(agreement: Agreement) -> Tiles:
    tiles = []
    for name in ("between_scorers", "auto_vs_majority", "auto_vs_scorers", "auto_vs_clinical", "scorers_vs_clinical"):
        comparison = agreement.comparisons.get(name)
        if comparison:
            kappa, overall = comparison.figures["kappa"].value, comparison.figures["opa"].value
            note = f"{number('opa', overall, '%')} of epochs"
            tiles.append(Tile(COMPARISON_NAMES[name], number("kappa", kappa), "kappa", note))
    return Tiles(tiles)


def _by_stage(comparison: RaterComparison) -> Iterator[Block]:
    figures = comparison.figures
    rows: list[list[str | Cell]] = [
        [stage, *(_cell(f"{name}_{stage}", figures) for name in ("ppa", "npa", "ppv"))] for stage in MODEL_STAGES
    ]
    yield Table(["Stage", "PPA, %", "NPA, %", "PPV, %"], rows, 0.1)
    overall, kappa = (f"{cell.text} {cell.detail}".strip() for cell in (_cell("opa", figures), _cell("kappa", figures)))
    yield Text(f"Overall agreement, %: {overall}. Kappa: {kappa}. {_epoch_words(comparison)}", small=True)


def _side_by_side(reference: str, comparisons: dict[str, RaterComparison]) -> Iterator[Block]:
    if not comparisons:
        return
    first = next(iter(comparisons.values()))

    def table(names: Sequence[str]) -> Table:
        rows: list[list[str | Cell]] = [
            [
                f"{_LABELS[name]}, %" if is_share(name) else _LABELS[name],
                *(_cell(name, each.figures, each.is_difference) for each in comparisons.values()),
            ]
            for name in names
        ]
        return Table(["", *comparisons], rows, 0.19)

    bold = " A difference in bold is significant." if "Difference" in comparisons else ""
    yield Heading(f"Epochs: agreement with {reference}")
    yield table([name for name in _LABELS if name in EPOCH_FIGURES])
    yield Text(f"Means over the pairs of scorings. {_epoch_words(first)}{bold}", small=True)
    if any(figure.value is not None for name, figure in first.figures.items() if name not in EPOCH_FIGURES):
        yield Heading(f"Sleep indices: ICC with {reference}")
        yield table([name for name in _LABELS if name not in EPOCH_FIGURES])
        yield Text(f"Under 0.5 is poor, from 0.75 good and from 0.9 excellent.{bold}", small=True)


def _matrices(agreement: Agreement) -> Iterator[Block]:
    names = ("auto_vs_majority", "auto_vs_clinical", "between_scorers", "scorers_vs_clinical")
    corners = ("Majority", "Clinical", "Scorer", "Clinical")
    panels: list[list[Block]] = []
    for name, corner in zip(names, corners, strict=True):
        matrix = agreement.comparisons[name].matrix if name in agreement.comparisons else None
        if matrix is not None:
            rows: list[list[str | Cell]] = [
                [stage, *(Cell(str(count), shade=0.9 * count / max(sum(counts), 1)) for count in counts)]
                for stage, counts in zip(MODEL_STAGES, matrix.tolist(), strict=True)
            ]
            panels.append(
                [Heading(f"Confusion: {COMPARISON_NAMES[name].lower()}"), Table([corner, *MODEL_STAGES], rows, 0.17)]
            )
    for first in range(0, len(panels), 2):
        yield Columns([*panels, []][first : first + 2])
    yield Text(
        "Epochs, summed over pairs of scorings. The reference is in the rows, and shades are shares of a row.", True
    )


def _pairs(agreement: Agreement, cohort: Cohort) -> Iterator[Block]:
    if 2 < len(cohort.scorers) <= _MOST_SCORERS_IN_A_TABLE:
        names = [scorer.name for scorer in cohort.scorers]
        rows = [
            [name, *("" if row == column else number("kappa", kappa) for column, kappa in enumerate(kappas))]
            for row, (name, kappas) in enumerate(zip(names, agreement.pair_kappas.tolist(), strict=True))
        ]
        yield Heading("Kappa for each pair of scorers")
        yield Table(["", *names], rows, 0.19)


def _plots(agreement: Agreement) -> Iterator[Block]:
    scorers, auto, clinical = agreement.scorer_indices, agreement.auto_indices, agreement.clinical_indices
    panel = scorers.mean(axis=0)
    sets: list[tuple[str, Floats | None, Floats | None]] = [
        ("automatic minus the scorers' mean", auto, panel),
        ("automatic minus clinical", auto, clinical)
        if auto is not None
        else ("scorers minus clinical", panel, clinical),
    ]
    if auto is None and len(scorers) > 1:
        firsts, seconds = zip(*combinations(scorers, 2), strict=True)
        sets.insert(0, ("one scorer minus a later one, for every pair", np.vstack(firsts), np.vstack(seconds)))
    for words, values, reference in sets:
        if values is not None and reference is not None and agreement.resamples:
            yield Heading(f"Bland-Altman plots: {words}")
            yield bland_altman(list(SLEEP_INDICES.values()), values, reference)


def _nights(agreement: Agreement, cohort: Cohort) -> Iterator[Block]:
    names = ("between_scorers", "auto_vs_majority", "auto_vs_clinical", "scorers_vs_clinical")
    found = {name: agreement.comparisons[name].night_kappas for name in names if name in agreement.comparisons}
    kappas = {COMPARISON_NAMES[name]: values for name, values in found.items() if values is not None}
    rows = [
        [night, *(number("kappa", values[index]) for values in kappas.values())]
        for index, night in enumerate(cohort.nights)
    ]
    header, half = ["Night", *kappas], math.ceil(len(rows) / 2)
    yield Heading("Kappa for each night")
    if len(rows) in _NIGHTS_IN_TWO_COLUMNS and max(map(len, cohort.nights)) <= _SHORT_NAME:
        yield Columns([[Table(header, part, 0.26)] for part in (rows[:half], rows[half:])])
    else:
        yield Table(header, rows, 0.25)


def _roles(cohort: Cohort) -> Table:
    scorers = (
        f"{scorer.name} (blind in {blind} of {counted(len(cohort.nights), 'night')})" if blind else scorer.name
        for scorer, blind in zip(cohort.scorers, cohort.blind_nights, strict=True)
    )
    roles = [
        ["Scorers", ", ".join(scorers)],
        *([role, rater.name] for role, rater in (("Automatic", cohort.auto), ("Clinical", cohort.clinical)) if rater),
    ]
    return Table([], roles, 0.19, of_text=True)


def _method(agreement: Agreement, cohort: Cohort) -> Iterator[Block]:
    yield Heading("Method")
    yield _roles(cohort)
    resampling = (
        f"In brackets are the median and the 95% interval of {agreement.resamples:,} resamples of whole nights (seed "
        f"{SEED}). A difference is significant where its interval excludes 0, with no correction for the number of "
        "figures; one that is not significant does not show equivalence. "
    )
    yield Text(
        f"Figures pool the epochs of all nights. {resampling * bool(agreement.resamples)}The majority is the stage "
        "that more than half of the scorers give. PPA is the share of the reference's epochs of a stage that the other "
        "scoring gives that stage too; NPA is the same for all other epochs; PPV is the share of the other scoring's "
        "epochs of a stage that the reference confirms. Pairs of scorers count in both orders. ICC(A,1) is the "
        "absolute agreement of indices taken from each scoring's whole night. An epoch is left out where a scoring in "
        "that analysis has U or nothing, or where a majority is needed and there is none.",
        small=True,
    )


def _epoch_words(comparison: RaterComparison) -> str:
    used, left_out = comparison.epochs or (0, 0)
    return f"Epochs used: {used:,}; left out: {left_out:,}."


def _cell(name: str, figures: dict[str, Interval], is_difference: bool = False) -> Cell:
    figure = figures[name]
    spread = "" if figure.median is None else f"({number(name, figure.median)}; {bounds(name, figure)})"
    return Cell(number(name, figure.value), strong=is_difference and bool(figure.excludes_zero), detail=spread)
