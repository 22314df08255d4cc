"""Every figure of a night's report. Quick enough to run after each edit."""

import math

from sleepviewer.core import Lights, Scoring
from sleepviewer.indices.arousal_causes import arousals_by_cause
from sleepviewer.indices.arrhythmias import arrhythmia_figures
from sleepviewer.indices.atonia import atonia_figures
from sleepviewer.indices.breakdowns import breakdown_figures
from sleepviewer.indices.caveats import index_caveats, time_caveats
from sleepviewer.indices.cheyne_stokes import cheyne_stokes_figures
from sleepviewer.indices.children import age_caveats, periodic_breathing_share
from sleepviewer.indices.classes import severity_class
from sleepviewer.indices.co2 import co2_figures
from sleepviewer.indices.figure import Figures, PeriodFigures
from sleepviewer.indices.home import home_figures
from sleepviewer.indices.hypoxic_burden import burden_figure
from sleepviewer.indices.nap_figures import nap_figures
from sleepviewer.indices.naps import naps_of
from sleepviewer.indices.periods import BREATHING_INDICES, FigureMaker
from sleepviewer.indices.sleep import SleepSummary, summarise_codes
from sleepviewer.indices.tallies import tally_events
from sleepviewer.indices.tally import Tally
from sleepviewer.indices.timeline import Timeline
from sleepviewer.indices.titration.rows import with_settings
from sleepviewer.sensors.signals import Signals

_WHOLE_NIGHT, _DIAGNOSTIC, _TREATMENT = "Whole night", "Diagnostic", "Treatment"
_SPLIT_NIGHT = "a split night has one for each period"


def night_figures(scoring: Scoring, signals: Signals | None = None) -> Figures:
    """Count a scoring under its own study. Without `signals`, the figures that need the recording are n/a."""
    return timeline_figures(Timeline(scoring, signals))


def timeline_figures(timeline: Timeline) -> Figures:
    study, tallies = timeline.study, tally_events(timeline)
    tallies |= arousals_by_cause(timeline, tallies)
    split: tuple[PeriodFigures, ...] = ()
    for label, sleep in _halves(timeline):
        split += (_period(timeline, tallies, sleep, label, diagnostic=split[0] if split else None),)
    if split:
        tallies = {name: tally.unless(name in BREATHING_INDICES, _SPLIT_NIGHT) for name, tally in tallies.items()}
    night = _period(timeline, tallies, timeline.sleep, with_parts=not split)
    periods = tuple(summarise_codes(timeline.epoch_codes, period) for period in timeline.sleep.lights.periods)
    if study.type.has_naps:
        naps = nap_figures(study, naps_of(timeline.epoch_codes, study), provisional=timeline.stages_suggested)
        night.figures.update((figure.key, figure) for figure in naps)
    night.figures.update((figure.key, figure) for figure in arrhythmia_figures(timeline))
    if not timeline.is_staged:
        night.figures.update((figure.key, figure) for figure in home_figures(timeline))
    incomplete = timeline.is_staged and (timeline.unscored_min > 0 or not timeline.sleep.epochs)
    caveats = (*time_caveats(timeline), *index_caveats(timeline, split or (night,)), *age_caveats(timeline, night))
    return Figures(study, night, split, periods, incomplete, caveats)


def _halves(timeline: Timeline) -> list[tuple[str, SleepSummary]]:
    if timeline.split_s is None:
        return []
    halves = {_DIAGNOSTIC: (-math.inf, timeline.split_s), _TREATMENT: (timeline.split_s, math.inf)}
    return [
        (label, summarise_codes(timeline.epoch_codes, _within(timeline.sleep.lights, *span_s)))
        for label, span_s in halves.items()
    ]


def _within(lights: Lights, start_s: float, stop_s: float) -> Lights:
    cut = [Lights(max(one.off_s or 0, start_s), min(one.on_s or 0, stop_s)) for one in lights.periods]
    return Lights.from_periods([one for one in cut if one.in_order])


def _period(
    timeline: Timeline,
    tallies: dict[str, Tally],
    sleep: SleepSummary,
    label: str = "",
    with_parts: bool = True,
    diagnostic: PeriodFigures | None = None,
) -> PeriodFigures:
    seconds = timeline.seconds_of(sleep.lights)
    span_s = (sleep.start_s if label == _TREATMENT else -math.inf, sleep.stop_s if label == _DIAGNOSTIC else math.inf)
    formats = (f"{label.lower()}_{{}}", f"{{}}, {label.lower()}") if label else ("{}", "{}")
    time, time_name = timeline.counted & seconds, timeline.study.time_name
    maker = FigureMaker(timeline, tallies, time, time_name, *formats, span_s, timeline.stages_suggested)
    figures = dict([*maker.sleep_figures(sleep), *maker.event_figures(), *maker.oximetry_figures()])
    figures |= maker.named([*co2_figures(timeline, time), periodic_breathing_share(timeline, time)])
    figures |= maker.sensor_figures(timeline.asleep & seconds)
    figures |= {"hypoxic_burden": burden_figure(maker), **cheyne_stokes_figures(maker), **breakdown_figures(maker)}
    figures |= {} if label else atonia_figures(maker)
    if not timeline.is_staged:
        figures |= [maker.time_figure()]
        figures["ahi"] = maker.figure("ahi", "AHI", None, "/h", "in a home test the index is the REI")
    if not with_parts:
        return PeriodFigures(_WHOLE_NIGHT, sleep, figures)
    by_position, non_supine = maker.by_position()
    period = PeriodFigures(
        label or _WHOLE_NIGHT,
        sleep,
        figures,
        *severity_class(timeline, figures, timeline.asleep & seconds),
        maker.by_stage(),
        by_position,
        non_supine,
    )
    return period if label == _DIAGNOSTIC else with_settings(period, maker, diagnostic)
