"""Which breathing events are long enough to count, and what else the children's rules ask of them.

The AASM manual was not at hand. The two breaths and the classes follow a review's table in the Journal of the
American Board of Family Medicine; central apneas and the infant's pulse, the Pediagogy podcast's teaching notes.
Infants get no class because healthy newborns have a mean AHI of 14.9 (Daftary 2019).
"""

from collections.abc import Iterator

import numpy as np

from sleepviewer.core import Event, EventType, Flags, Pass, Rules, Status
from sleepviewer.core.ages import STAGER_NOT_CHECKED, is_infant, is_minor
from sleepviewer.core.study import ADULT_YEARS
from sleepviewer.dsp.runs import runs
from sleepviewer.dsp.seconds import seconds_within
from sleepviewer.indices.figure import Figure, PeriodFigures
from sleepviewer.indices.links import Links
from sleepviewer.indices.timeline import Timeline

_UNMEASURED_BREATH_S = 1  # no child breathes faster, so that no event is called too short on a guess
_LENGTH_SLACK_S = 0.5  # no edge of a breath is sharper
_INFANT_BRADYCARDIAS = ((50, 5), (60, 15))  # beats a minute, and for how many seconds
_PULSE_LAG_S = 15  # an oximeter averages its pulse


def baseline_breath_s(timeline: Timeline) -> float | None:
    """Return the length of the night's usual breath; None where no sensor shows it."""
    sensors = timeline.signals.excursions if timeline.signals else ()
    lengths_s = [sensor.breath_s for sensor in sensors if sensor.breath_s and not sensor.is_dead]
    return float(np.median(lengths_s)) if lengths_s else None


def shortest_event_s(timeline: Timeline) -> float:
    """Return how long an apnea, a hypopnea or a RERA must last under the study's rules."""
    rules = timeline.study.rules
    if not timeline.study.is_child:
        return rules.breathing_event_min_s
    return round(rules.child_event_breaths * (baseline_breath_s(timeline) or _UNMEASURED_BREATH_S), 1)


def is_too_short(event: Event, shortest_s: float) -> bool:
    """Whether a breathing event falls short of a length by more than its edges are uncertain."""
    return event.duration_s < shortest_s - _LENGTH_SLACK_S


def fails_central_rule(event: Event, links: Links, timeline: Timeline) -> bool:
    """Whether a child's short central apnea is seen to have had no consequence. Without oximetry that is not seen."""
    rules = timeline.study.rules
    if not timeline.study.is_child or event.type is not EventType.CENTRAL_APNEA:
        return False
    if event.duration_s >= rules.child_central_apnea_s or _slows_infants_heart(event, timeline):
        return False
    return links.meets("1A", rules) is False


def why_central_fails(rules: Rules) -> str:
    """Word what a central apnea that fails the children's rule lacks."""
    return f"under {rules.child_central_apnea_s:g} s, with no {rules.desaturation_1a_pct:g}% desaturation or arousal"


def _slows_infants_heart(event: Event, timeline: Timeline) -> bool:
    if timeline.pulse is None or not is_infant(timeline.scoring.patient, timeline.scoring.start):
        return False
    pulse = timeline.pulse[max(round(event.onset_s), 0) : max(round(event.end_s) + _PULSE_LAG_S, 0)]
    return any((np.diff(runs(pulse < bpm)) >= least_s).any() for bpm, least_s in _INFANT_BRADYCARDIAS)


def periodic_breathing_share(timeline: Timeline, time: Flags) -> Figure:
    """Return the share of this sleep that is spent in periodic breathing."""
    key, label, scoring = "periodic_breathing_pct", "Periodic breathing", timeline.scoring
    events, time_name = timeline.events_of({EventType.PERIODIC_BREATHING}), timeline.study.time_name
    is_complete = Pass.BREATHING in scoring.completed
    was_sought = timeline.study.is_child and (is_complete or Pass.BREATHING in scoring.detected)
    if not (events or was_sought) or Pass.BREATHING in scoring.thinned:
        return Figure(key, label, None, "%", "nobody looked for it")
    if not time.any():
        return Figure(key, label, None, "%", f"there is no {time_name}")
    share_pct = 100 * float(seconds_within(events, timeline.length)[time].mean())
    is_pending = any(event.status is Status.SUGGESTED for event in events) or not (events or is_complete)
    return Figure(key, label, share_pct, "%", f"of {time_name}", is_pending or timeline.stages_suggested, tuple(events))


def age_caveats(timeline: Timeline, night: PeriodFigures) -> Iterator[str]:
    """Say what a reader must know because the patient is a child."""
    study, scoring = timeline.study, timeline.scoring
    minor = is_minor(scoring.patient, scoring.start)
    if minor and not study.is_child:
        yield f"The patient is under {ADULT_YEARS}, and is scored by the rules for adults."
    if not (minor or study.is_child):
        return
    if study.type.is_staged and (scoring.model or Pass.AROUSALS in scoring.detected):
        yield STAGER_NOT_CHECKED
    if Pass.BREATHING in scoring.detected:
        yield "The probabilities of suggested breathing events were fitted on adults."
    plm_index, limit = night.figures["plmi"], study.rules.child_plm_index_limit
    if study.is_child and (plm_index.value or 0) > limit:
        yield f"The PLM index of {plm_index.text} is raised for a child: the limit is {limit:g}."
