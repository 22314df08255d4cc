"""Which of the detectors' events are offered now, given a person's events and the stages as they stand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sleepviewer.core import Event, EventType, Pass, Scoring, Stage, Status
from sleepviewer.core.events import event_order
from sleepviewer.detection.detections import Detections
from sleepviewer.detection.merging import new_suggestions, rivals
from sleepviewer.indices.sleep import follows_sleep


class CurrentEvents(NamedTuple):
    """Both are in time order."""

    standing: tuple[Event, ...]  # what counts: a person's events, and the suggestions that are still pending
    possible_misses: tuple[Event, ...] = ()


def current_events(
    scoring: Scoring,
    own: Sequence[Event],
    imported: Sequence[Event],
    detections: Detections | None,
    found: Sequence[Event],
) -> CurrentEvents:
    """Put a person's events and the detectors' together. Of `scoring`, only the stages and the study are read.

    `own` includes what they rejected, `imported` is another scoring's events taken as suggestions, and `found` is from
    `EventSuggestions`.
    """
    offered = fitting_stages(found, scoring.stages, detections)
    current = merged_events(own, imported, offered, detections)
    patterns = pattern_events(scoring, current.standing, detections)
    return merged_events(own, imported, [*offered, *patterns], detections) if patterns else current


def fitting_stages(
    found: Sequence[Event], stages: Sequence[Stage | None], detections: Detections | None
) -> Sequence[Event]:
    """Leave out the arousals that follow no sleep."""
    if not _follows_stages(detections):
        return found
    arousal = EventType.AROUSAL
    return [event for event in found if event.type is not arousal or follows_sleep(stages, event.onset_s)]


def merged_events(
    own: Sequence[Event], imported: Sequence[Event], offered: Sequence[Event], detections: Detections | None
) -> CurrentEvents:
    """Let a person's events go before all suggestions, and another scoring's before the detectors', as with stages.

    What becomes of an event depends on its `rivals` alone, so a part of the night can be merged by itself.
    """
    doubles = rivals(offered, imported) if _follows_stages(detections) else {}
    offered = [one for place, one in enumerate(offered) if place not in doubles or one.type is EventType.PLMS]
    offered.sort(key=lambda event: (event.probability or 0, event.reason))  # for those that tie in time
    events = sorted([*own, *new_suggestions([*imported, *offered], own)], key=event_order)
    rejected, miss = Status.REJECTED, Status.POSSIBLE_MISS
    return CurrentEvents(
        tuple([event for event in events if event.status is not rejected and event.status is not miss]),
        tuple([event for event in events if event.status is miss]),
    )


def pattern_events(scoring: Scoring, standing: tuple[Event, ...], detections: Detections | None) -> list[Event]:
    """Return what follows from the other events and the stages: PLM series, R without atonia and Cheyne-Stokes."""
    if not detections:
        return []
    from sleepviewer.detection import atonia, cheyne_stokes, limb_series  # not for the first page

    patterns = []
    if _follows_stages(detections) and Pass.LIMBS in detections.passes:
        patterns += limb_series.series_events(replace(scoring, events=standing))
    if detections.chin:
        patterns += atonia.atonia_events(scoring, standing, detections.chin)
    if detections.breath_sizes is not None:
        patterns += cheyne_stokes.episode_events(standing, detections.breath_sizes, scoring.study.rules)
    return patterns


def _follows_stages(detections: Detections | None) -> bool:
    return detections is not None and not detections.bound_to_stages
