"""A reviewed night as the breathing network learns from it: the detector's candidates, each with a person's answer."""

from collections.abc import Collection
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from sleepviewer.analysis.lab import Lab
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import (
    NIGHT_NOTES,
    EventType,
    Flags,
    Floats,
    Integers,
    ModelError,
    Monitor,
    Pass,
    Recording,
    Rules,
    Scoring,
)
from sleepviewer.detection.breathing.lab_ranking import is_ranked
from sleepviewer.detection.breathing.lab_windows import BreathingTraces, breathing_traces
from sleepviewer.detection.detect import detect_events
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.detection.merging import rivals
from sleepviewer.indices.spans import spans
from sleepviewer.training.lab.breathing_labels import EVENT, NO_LABEL, ReviewedBreathing

_KNOWN_BEFOREHAND = NIGHT_NOTES | {EventType.BAD_SIGNAL, EventType.AWAKE}


class BreathingExample(NamedTuple):
    """The arrays have a row for each candidate that has a label."""

    person: int
    traces: BreathingTraces
    spans_s: Floats
    logits: Floats  # the detector's
    fails_rule: Flags
    is_event: Flags
    unfound_count: int  # of the person's events that are no candidate, which no ranking can bring up

    def windows(self, sensors: Collection[str], rows: Integers | slice = slice(None)) -> Floats:
        """Return what the network sees of those candidates."""
        return self.traces.windows(self.spans_s[rows], sensors)


def breathing_example(
    person: int, recording: Recording, scoring: Scoring, reviewed: ReviewedBreathing, rules: Rules, monitor: Monitor
) -> BreathingExample:
    """Find the candidates as in a night whose events nobody has scored yet. Raises `ModelError` if none has a label."""
    analysis = NightAnalysis(recording, Lab(rules))
    signals = analysis.signals(monitor.part(0, 0.2))
    notes = tuple(event for event in scoring.events if event.type in _KNOWN_BEFOREHAND and event.status.by_person)
    unscored = replace(scoring, events=notes, completed=frozenset(), detected=frozenset(), signature=None)
    night = DetectorInput(recording, signals, analysis.settled(analysis.with_night_marks(unscored, tell=False)))
    traces, timeline = breathing_traces(night), night.timeline
    candidates = detect_events(DetectorInput(recording, signals, night.scoring), monitor.part(0.2, 1)).candidates.get(
        Pass.BREATHING
    )
    if not candidates:
        raise ModelError("the detector found no breathing candidates in it")
    counted = timeline.counted if timeline.has_time else np.ones(timeline.length, bool)
    labels = reviewed.labels(candidates.events, counted)
    known = labels != NO_LABEL
    if not known.any():
        raise ModelError("a person decided none of its breathing candidates in sleep")
    ranked = compress(reviewed.marked, is_ranked(reviewed.marked).tolist())
    marked = [event for event in ranked if counted.take(int(event.onset_s), mode="clip")]
    return BreathingExample(
        person=person,
        traces=traces,
        spans_s=np.column_stack(spans(candidates.events))[known],
        logits=candidates.logits[known],
        fails_rule=candidates.fails_rule[known],
        is_event=labels[known] == EVENT,
        unfound_count=len(marked) - len(rivals(marked, candidates.events)),
    )
