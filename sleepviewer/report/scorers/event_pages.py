"""What an agreement study says of events: its sentences, tables, plots and JSON."""

from collections.abc import Iterator, Mapping

import numpy as np
from msgspec.structs import asdict

from sleepviewer.agreement.event_study import EVENT_INDICES, EventComparison, IndexAgreement, KindAgreement
from sleepviewer.agreement.events import EVENT_KINDS
from sleepviewer.formats.spelling import counted
from sleepviewer.indices.figure import NOT_AVAILABLE
from sleepviewer.report.layout.document import Block, Cell, Heading, Table, Text
from sleepviewer.report.scorers.bland_altman import bland_altman
from sleepviewer.report.scorers.words import COMPARISON_NAMES, EVENT_COLUMNS, bounds, number

EventStudy = Mapping[str, EventComparison]
_DIFFERENCES = {
    "auto_vs_scorers": "automatic minus scorer",
    "between_scorers": "a later scorer minus an earlier one",
    "auto_vs_clinical": "automatic minus clinical",
    "scorers_vs_clinical": "scorer minus clinical",
}


def event_summary(study: EventStudy) -> Iterator[str]:
    """Yield a sentence for each comparison."""
    for name, comparison in study.items():
        parts = [
            f"{EVENT_KINDS[kind].label.lower()} F1 {number('f1', comparison.kinds[kind].figures['f1'].value)}"
            for kind in ("breathing", "arousal", "leg_movement")
            if kind in comparison.kinds
        ]
        parts += [
            f"ICC of the {EVENT_INDICES[key]} {number('icc', index.icc.value)} ({counted(index.night_count, 'night')})"
            for key, index in comparison.indices.items()
            if index.icc.value is not None
        ]
        yield f"{COMPARISON_NAMES[name]}, events: {'; '.join(parts)}."


def event_blocks(study: EventStudy) -> Iterator[Block]:
    """Yield the tables and plots of each comparison, and how they are made."""
    for name, comparison in study.items():
        yield Heading(f"Events: {COMPARISON_NAMES[name].lower()}")
        yield Table(
            ["", "Nights", *EVENT_COLUMNS.values()], [_kind_row(*each) for each in comparison.kinds.items()], 0.23
        )
        yield Heading(f"Indices of events: {COMPARISON_NAMES[name].lower()}")
        header = ["Index, per hour", "Nights", "ICC (95% interval)", "Bias", "Limits of agreement"]
        yield Table(header, [_index_row(*each) for each in comparison.indices.items()], 0.2)
        plotted = {EVENT_INDICES[key]: index for key, index in comparison.indices.items() if index.limits}
        if plotted:
            yield Heading(f"Bland-Altman plots: {_DIFFERENCES[name]}")
            values = np.column_stack([index.values for index in plotted.values()])
            reference = np.column_stack([index.reference for index in plotted.values()])
            yield bland_altman([f"{label}, /h" for label in plotted], values, reference)
    if study:
        yield Text(
            "The events are those that each scoring's own report counts, in the epochs that both have scored. An epoch "
            "agrees if both have an event of the kind in it, or neither. Since most epochs have none, read kappa and "
            "the positive agreement too, which gives empty epochs no credit. For precision, recall and F1, events "
            "pair up by overlap, each at most once. Figures are means over the pairs of scorings, each on the nights "
            "in which both have scored that pass.",
            small=True,
        )


def event_fields(comparison: EventComparison) -> dict[str, object]:
    """Return what a comparison gains in the JSON report."""
    kinds = {
        name: {key: asdict(figure) for key, figure in kind.figures.items()}
        | {"nights": kind.night_count, "counts": kind.counts._asdict()}
        for name, kind in comparison.kinds.items()
    }
    correlations = {
        f"icc_{name}": asdict(index.icc) | {"nights": index.night_count} for name, index in comparison.indices.items()
    }
    limits = {name: index.limits._asdict() if index.limits else None for name, index in comparison.indices.items()}
    return {**correlations, "bland_altman": limits, "events": kinds}


def _kind_row(name: str, kind: KindAgreement) -> list[str | Cell]:
    figures = (number(key, kind.figures[key].value) for key in EVENT_COLUMNS)
    return [EVENT_KINDS[name].label, str(kind.night_count), *figures]


def _index_row(name: str, index: IndexAgreement) -> list[str | Cell]:
    icc = number("icc", index.icc.value) + ("" if index.icc.low is None else f" ({bounds('icc', index.icc)})")
    limits = index.limits
    spread = [f"{limits.bias:z.1f}", f"{limits.low:z.1f} to {limits.high:z.1f}"] if limits else [NOT_AVAILABLE] * 2
    return [EVENT_INDICES[name], str(index.night_count), icc, *(text.replace("-", "−") for text in spread)]
