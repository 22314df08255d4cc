"""The events and indices of the scorings in an agreement study, as each one's own report would count them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from sleepviewer.agreement.event_study import EVENT_INDICES, CountedNight
from sleepviewer.agreement.events import EVENT_KINDS, EventKind
from sleepviewer.analysis.lab import NO_CHOICE, Lab
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.analysis.signing import as_signed
from sleepviewer.analysis.studies import settled
from sleepviewer.core import EPOCH_S, Event, Pass, Scoring, Stage, Status
from sleepviewer.core.events import PASS_TYPES, event_order
from sleepviewer.formats.spelling import listed
from sleepviewer.indices.figure import Figure, Figures
from sleepviewer.indices.figures import night_figures
from sleepviewer.indices.tallies import was_scored
from sleepviewer.review.locating import recording_of_review
from sleepviewer.review.sources import recording_at

_MAIN_KINDS = ("breathing", "arousal", "leg_movement")
_MOST_NIGHTS_NAMED = 5
_DECIDED = frozenset({Status.ACCEPTED, Status.ACCEPTED_RANGE, Status.CORRECTED})


def has_events(scoring: Scoring) -> bool:
    """Tell whether any pass with events was scored."""
    return any(was_scored(scoring, which) for which in PASS_TYPES)


def with_events_of(scoring: Scoring, other: Scoring, later_by_s: float) -> Scoring:
    """Add the passes that a rater keeps in another file of the night, which starts `later_by_s` after this one."""
    taken = {which for which in PASS_TYPES if was_scored(other, which) and not was_scored(scoring, which)}
    if not taken:
        return scoring
    held = {event.type for event in scoring.events}
    held = held.union(*(types for which, types in PASS_TYPES.items() if which not in taken))
    added = _shifted([event for event in other.events if event.type not in held], later_by_s)
    return replace(
        scoring,
        events=tuple(sorted([*scoring.events, *added], key=event_order)),
        lights=scoring.lights.filled_from(other.lights.shifted(later_by_s)),
        completed=scoring.completed | (other.completed & taken),
        detected=scoring.detected | (other.detected & taken),
        thinned=scoring.thinned | (other.thinned & taken),
        signature=None,
    )


class EventCounter:
    """Counts one scoring after another, and keeps why anything was left out."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._analysis: NightAnalysis | None = None  # the last one, since a night's reviews come in a row
        self._left_out: dict[tuple[str, str, str], list[str]] = defaultdict(list)

    def counted(
        self, scoring: Scoring, path: Path, offset_s: float, *, night: str, rater: str, is_automatic: bool
    ) -> CountedNight:
        """Return a scoring's events and indices, on a time that starts `offset_s` before its own."""
        if not has_events(scoring):
            self._left_out[rater, "All events", "none were scored"].append(night)
            return CountedNight()
        figures = self._figures(scoring, path)
        events, indices = {}, {}
        for name, kind in EVENT_KINDS.items():
            if name not in _MAIN_KINDS and "breathing" not in events:
                continue  # the types go with the breathing events in all
            parts = _figures_of(kind, figures)
            found = [event for figure in parts for event in figure.events]
            reason = _why_missing(parts) or _why_not_theirs(scoring, kind.scoring_pass, found, is_automatic)
            if not reason:
                events[name] = _shifted(found, offset_s)
            elif name != "rera":  # they are optional
                self._left_out[rater, kind.label, reason].append(night)
        for (name, label), kind_name in zip(EVENT_INDICES.items(), _MAIN_KINDS, strict=True):
            figure = figures.night.figures[_key_in(figures, name)]
            reason = _why_no_index(figure, figures, is_automatic)
            if kind_name in events and reason:
                self._left_out[rater, label, reason].append(night)
            elif kind_name in events and figure.value is not None:
                indices[name] = figure.value
        shift = round(offset_s / EPOCH_S)
        return CountedNight(frozenset(epoch + shift for epoch in _scored_epochs(scoring, figures)), events, indices)

    def notices(self) -> list[str]:
        """Say what was left out of the agreement on events, and why."""
        return [
            f"{what} of {rater}: left out in {listed(nights, _MOST_NIGHTS_NAMED)} ({reason})."
            for (rater, what, reason), nights in self._left_out.items()
        ]

    def _figures(self, scoring: Scoring, path: Path) -> Figures:
        recording = recording_at(path) or recording_of_review(path)
        if recording:
            if not self._analysis or self._analysis.recording.path != recording.path:
                self._analysis = NightAnalysis(recording, self._lab)
            return self._analysis.figures(scoring)
        figures = night_figures(settled(scoring, self._lab, NO_CHOICE))
        signed = scoring.signature.figures if scoring.signature else None
        return as_signed(figures, signed) if signed else figures


def _figures_of(kind: EventKind, figures: Figures) -> list[Figure]:
    """A split night counts its breathing events in two periods."""
    periods = figures.breathing_periods if kind.scoring_pass is Pass.BREATHING else (figures.night,)
    return [period.figures[_key_in(figures, kind.figure_key)] for period in periods]


def _key_in(figures: Figures, key: str) -> str:
    """A home test's index is the REI."""
    return figures.study.index_name.lower() if key == "ahi" else key


def _why_missing(parts: Sequence[Figure]) -> str:
    return (parts[0].denominator or "not scored") if all(part.value is None for part in parts) else ""


def _why_not_theirs(scoring: Scoring, which: Pass, counted: Sequence[Event], is_automatic: bool) -> str:
    """A suggestion is not a person's opinion, and a person's decision is not the detector's."""
    statuses = {event.status for event in scoring.events if event.type in PASS_TYPES[which]}
    by_person = any(status.by_person for status in statuses)
    if is_automatic:
        is_mixed = statuses & _DECIDED or (by_person and (Status.SUGGESTED in statuses or which in scoring.detected))
        return "it holds a person's events too" if is_mixed else ""
    is_unchecked = any(event.status is Status.SUGGESTED for event in counted)
    return "suggestions are unchecked" if is_unchecked or not (by_person or which in scoring.completed) else ""


def _why_no_index(figure: Figure, figures: Figures, is_automatic: bool) -> str:
    if figure.value is None:
        return _why_missing([figure])
    if figures.incomplete:
        return "the night is not wholly staged"
    return "it rests on unchecked suggestions" if figure.provisional and not is_automatic else ""


def _scored_epochs(scoring: Scoring, figures: Figures) -> list[int]:
    sleep = figures.night.sleep
    epochs = sleep.lights.epochs(math.ceil(sleep.stop_s / EPOCH_S))
    if not figures.study.type.is_staged:
        return list(epochs)
    return [epoch for epoch, stage in enumerate(scoring.stages) if epoch in epochs and stage not in (None, Stage.U)]


def _shifted(events: Sequence[Event], by_s: float) -> list[Event]:
    return [structs.replace(event, onset_s=event.onset_s + by_s) for event in events]
