"""The report's tables of Cheyne-Stokes breathing and R without atonia."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.core import AgeGroup
from sleepviewer.indices.figure import Figures
from sleepviewer.report.layout.document import Block, Heading, Table, Text, side_by_side
from sleepviewer.report.one_night.wording import marked, why_not_available, yes_or_no

_CHEYNE_STOKES_ROWS = {
    "cheyne_stokes_min": "Minutes",
    "cheyne_stokes_index": "Its central events, per hour",
    "cheyne_stokes_cycle_s": "Cycle length, s",
}
_ATONIA_ROWS = {
    "rswa_pct": "Any chin activity, % of 3-s mini-epochs",
    "rswa_tonic_pct": "Tonic, % of epochs",
    "rswa_phasic_pct": "Phasic, % of epochs",
    "rswa_judged_min": "R that was judged, min",
}


def finding_tables(results: NightResults) -> Iterator[Block]:
    """Yield both side by side. A finding that was not assessed takes one line."""
    yield from side_by_side(_cheyne_stokes(results.figures), _atonia(results.figures))


def _cheyne_stokes(figures: Figures) -> Iterator[Block]:
    periods, rules = figures.breathing_periods, figures.study.rules
    verdicts = [period.figures["cheyne_stokes"] for period in periods]
    was_measured = any(period.figures["cheyne_stokes_min"].value is not None for period in periods)
    if not was_measured and (figures.study.type.has_naps or figures.study.age_group is not AgeGroup.ADULT):
        return
    yield Heading("Cheyne-Stokes breathing")
    if was_measured:
        rows = [["Present by the rule", *map(yes_or_no, verdicts)]]
        if any(period.figures["cheyne_stokes_min"].value for period in periods):
            rows += [
                [label, *(marked(period.figures[name]) for period in periods)]
                for name, label in _CHEYNE_STOKES_ROWS.items()
            ]
        yield Table(["", *(period.label if figures.split else "Value" for period in periods)], rows, 0.5)
        yield Text(
            f"The rule: {rules.cheyne_stokes_min_per_h:g} central events an hour with waxing and waning, "
            f"over {rules.cheyne_stokes_min_time_min:g} min or more.",
            small=True,
        )
    for why in dict.fromkeys(verdict.denominator for verdict in verdicts if verdict.value is None):
        yield Text(f"Not assessed, since {why}.", small=True)


def _atonia(figures: Figures) -> Iterator[Block]:
    found, study = figures.night.figures, figures.study
    share = found["rswa_pct"]
    if share.value is None and (study.type.has_naps or not study.type.is_staged):
        return
    yield Heading("R without atonia")
    if share.value is None:
        yield from why_not_available([("Chin activity in R", share)])
        return
    yield Table(["", "Value"], [[label, marked(found[name])] for name, label in _ATONIA_ROWS.items()], 0.78)
    cutoff_pct = study.rules.rswa_cutoff_pct
    words = (
        f"Any chin activity is {'at or above' if share.value >= cutoff_pct else 'below'} the cut-off of "
        f"{cutoff_pct:g}%. Frauscher 2012 gives 18% for adults; its 32% (mini-epochs) and 27% (epochs) need the "
        "finger flexors, which are not counted here."
    )
    yield Text(words, small=True)
