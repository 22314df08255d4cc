"""Every figure of a night's report. Quick enough to run after each edit."""

import datetime as dt
import math

from sleepviewer.core import Lights, Scoring
from sleepviewer.indices.caveats import index_caveats, time_caveats
from sleepviewer.indices.figure import SEVERITY_LIMITS, Figures, Period
from sleepviewer.indices.periods import BREATHING_INDICES, FigureMaker
from sleepviewer.indices.signals import Signals
from sleepviewer.indices.sleep import SleepSummary, summarise_codes
from sleepviewer.indices.tallies import Tally, tally_events
from sleepviewer.indices.timeline import Timeline, build_timeline, period_seconds

ADULT_YEARS = 18
_WHOLE_NIGHT, _DIAGNOSTIC, _TREATMENT = "Whole night", "Diagnostic", "Treatment"
_SPLIT_NIGHT = "a split night has one for each period"


def night_figures(scoring: Scoring, signals: Signals | None = None) -> Figures:
    """Without `signals`, the figures that need the recording are n/a."""
    return timeline_figures(build_timeline(scoring, signals))


def timeline_figures(timeline: Timeline) -> Figures:
    scoring, tallies = timeline.scoring, tally_events(timeline)
    born = scoring.patient.birth_date
    age_years = _age_years(born, scoring.start.real_date)
    # Whoever is a child today was one in a night whose date is lost.
    oldest_years = _age_years(born, dt.date.today()) if age_years is None else age_years
    is_adult = oldest_years is None or oldest_years >= ADULT_YEARS
    split = tuple(_period(timeline, tallies, sleep, is_adult, label) for label, sleep in _halves(timeline))
    if split:
        tallies = {name: tally.unless(name in BREATHING_INDICES, _SPLIT_NIGHT) for name, tally in tallies.items()}
    night = _period(timeline, tallies, timeline.sleep, is_adult, with_parts=not split)
    incomplete = not timeline.without_eeg and (timeline.sleep.not_scored_min > 0 or not timeline.sleep.epochs)
    caveats = (*time_caveats(timeline, incomplete), *index_caveats(timeline, split or (night,)))
    if not is_adult:
        caveats += (f"The patient is under {ADULT_YEARS}. These rules are for adults, so no severity class is given.",)
    index_name = "REI" if timeline.without_eeg else "AHI"
    return Figures(night, split, index_name, scoring.rules.hypopnea_rule, age_years, is_adult, incomplete, caveats)


def severity(index: float) -> str:
    """Classify an adult's index."""
    reached = [name for name, limit in SEVERITY_LIMITS.items() if index >= limit]
    return reached[-1] if reached else "normal"


def _halves(timeline: Timeline) -> list[tuple[str, SleepSummary]]:
    sleep, change_s = timeline.sleep, timeline.treatment_start_s
    if change_s is None or not sleep.start_s < change_s < sleep.stop_s:
        return []
    return [
        (_DIAGNOSTIC, summarise_codes(timeline.epoch_codes, Lights(sleep.start_s, change_s))),
        (_TREATMENT, summarise_codes(timeline.epoch_codes, Lights(change_s, sleep.stop_s))),
    ]


def _period(
    timeline: Timeline,
    tallies: dict[str, Tally],
    sleep: SleepSummary,
    is_adult: bool,
    label: str = "",
    with_parts: bool = True,
) -> Period:
    time = timeline.counted & period_seconds(sleep, timeline.without_eeg, len(timeline.counted))
    span_s = (sleep.start_s if label == _TREATMENT else -math.inf, sleep.stop_s if label == _DIAGNOSTIC else math.inf)
    formats = (f"{label.lower()}_{{}}", f"{{}}, {label.lower()}") if label else ("{}", "{}")
    maker = FigureMaker(timeline, tallies, time, timeline.time_name, *formats, span_s, timeline.stages_suggested)
    figures = dict([*maker.sleep_figures(sleep), *maker.event_figures(), *maker.oximetry_figures()])
    if timeline.without_eeg:
        figures |= [maker.time_figure()]
        figures["ahi"] = maker.figure("ahi", "AHI", None, "/h", "without EEG the index is the REI")
    if not with_parts:
        return Period(_WHOLE_NIGHT, sleep, figures, None)
    index = figures["rei" if timeline.without_eeg else "ahi"].value
    by_position, non_supine = maker.by_position()
    return Period(
        label or _WHOLE_NIGHT,
        sleep,
        figures,
        severity(index) if index is not None and is_adult else None,
        maker.by_stage(),
        by_position,
        non_supine,
        () if label == _DIAGNOSTIC else maker.by_pressure(),
    )


def _age_years(born: dt.date | None, day: dt.date | None) -> int | None:
    if not born or not day or born > day:
        return None
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))
