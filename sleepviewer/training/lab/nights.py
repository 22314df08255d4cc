"""Gather a lab's nights: each recording in a folder, with the stages, breathing and eyes that people marked."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sleepviewer.core import AlphaFinding, Event, Integers, Lights, Monitor, Recording, Scoring, SleepviewerError, Stage
from sleepviewer.core.errors import describe
from sleepviewer.detection.eyes.features import WINDOW_S
from sleepviewer.detection.eyes.marks import eye_marks, marked_windows
from sleepviewer.detection.eyes.model import can_refit
from sleepviewer.detection.eyes.states import window_onsets_s
from sleepviewer.formats.recordings import find_recordings, open_recording
from sleepviewer.formats.scorings.finding import has_embedded_scoring, scorings_beside
from sleepviewer.formats.scorings.options import ChoiceNeeded, ReadOptions
from sleepviewer.formats.scorings.reading import embedded_scoring, read_scoring
from sleepviewer.indices.concordance import stage_codes
from sleepviewer.review.details import corrected_recording
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.saved import saved_and_unreadable, scoring_of
from sleepviewer.training.lab.breathing_labels import ReviewedBreathing, reviewed_breathing

MOST_RECORDINGS = 1000
LEFT_OUT = "was left out of"
_DEEPEST_FOLDER = 3  # as in BIDS: subject, session, eeg


class ScoredNight(NamedTuple):
    name: Path  # within the folder
    recording: Recording  # with the typed details
    stages: Integers  # -1 where no person decided on one of the five stages
    lights: Lights
    may_be_automatic: bool  # its stages are from plain text, which has no room to say who made them
    breathing: tuple[Scoring, ReviewedBreathing] | None
    eye_marks: Sequence[Event] = ()  # empty unless they mark both open and closed eyes
    alpha: AlphaFinding | None = None

    @property
    def has_stages(self) -> bool:
        return bool(np.any(self.stages >= 0))


class _FoundScoring(NamedTuple):
    source: str
    scoring: Scoring
    breathing: ReviewedBreathing | None


def scored_nights(folder: Path, options: ReadOptions, monitor: Monitor) -> tuple[list[ScoredNight], list[str]]:
    """Return the nights that hold decisions, and notices that name every recording that was left out."""
    if not folder.is_dir():
        raise SleepviewerError(f"{folder} is not a folder; name the one that holds the recordings and their scorings")
    paths = list(_recordings_below(folder, _DEEPEST_FOLDER))
    if not paths:
        raise SleepviewerError(f"{folder} holds no recordings; name the one with the recordings and their scorings")
    if len(paths) > MOST_RECORDINGS:
        raise SleepviewerError(f"{folder} holds {len(paths)} recordings; train on at most {MOST_RECORDINGS}")
    nights: dict[str, ScoredNight] = {}
    notices: list[str] = []
    for index, path in enumerate(paths):
        monitor.step(index / len(paths), "Finding the scorings")
        name = path.relative_to(folder)
        try:
            night, remarks = _scored_night(name, open_recording(path), options)
        except ChoiceNeeded:
            raise
        except (SleepviewerError, OSError) as error:
            notices.append(left_out(name, describe(error)))
            continue
        first = nights.setdefault(night.recording.fingerprint, night)
        notices += remarks if first is night else [left_out(name, f"it is a copy of {first.name}")]
    return list(nights.values()), notices


def left_out(name: Path, cause: str, of: str = "the training") -> str:
    """Word the notice for a recording that takes no part in the training, or in one model's."""
    return f"{name} {LEFT_OUT} {of}: {cause.rstrip('.')}."


def _recordings_below(folder: Path, depth: int) -> Iterator[Path]:
    recordings = find_recordings(folder)
    yield from recordings
    for child in sorted(folder.iterdir()) if depth else ():
        if child.is_dir() and not child.name.startswith(".") and child not in recordings and os.access(child, os.R_OK):
            yield from _recordings_below(child, depth - 1)


def _scored_night(name: Path, recording: Recording, options: ReadOptions) -> tuple[ScoredNight, list[str]]:
    """Each epoch takes its stage from the first scoring in which a person decided it."""
    documents, unreadable = saved_and_unreadable(recording)
    found = list(_scorings(recording, documents, options))
    decisions: dict[int, Stage | None] = {}
    lights, sources = Lights(), []
    remarks = [f"{name}: Passed over: {error}." for error in unreadable.values()]
    for source, scoring, reviewed in found:
        epochs = zip(range(recording.epoch_count), scoring.stages, scoring.statuses, strict=False)
        decided = {epoch: stage for epoch, stage, status in epochs if status.by_person}
        if decided:
            sources.append(source)
            lights = scoring.lights if lights == Lights() else lights
        if decided or reviewed:
            remarks += [f"{name}, {source}: {notice}" for notice in scoring.notices]
        if Stage.N in decided.values():
            remarks.append(f"{name}, {source}: Epochs of stage N are left out, since the model divides NREM.")
        decisions = decided | decisions
    stages = stage_codes(map(decisions.get, range(recording.epoch_count)))
    is_plain_text = all(source.lower().endswith(".txt") for source in sources)
    corrected, marks = corrected_recording(recording, documents), _eye_marks(recording, found)
    alpha = next((each.scoring.alpha for each in found if each.scoring.alpha), None)
    night = ScoredNight(name, corrected, stages, lights, is_plain_text, _breathing(found), marks, alpha)
    if not (night.has_stages or night.breathing or night.eye_marks):
        if unreadable:
            raise next(iter(unreadable.values()))
        raise SleepviewerError("no saved review or scoring beside it holds a person's stages or reviewed breathing")
    for kind, rivals in (("", sources), (" of breathing", [each.source for each in found if each.breathing])):
        if len(rivals) > 1:
            remarks.append(
                f"{name} has several scorings{kind}; where they differ, the first counts of: {', '.join(rivals)}."
            )
    return night, remarks


def _eye_marks(recording: Recording, found: Sequence[_FoundScoring]) -> Sequence[Event]:
    marks = eye_marks(recording, *(each.scoring.events for each in found))
    return marks if can_refit(*marked_windows(marks, window_onsets_s(recording), WINDOW_S)) else ()


def _breathing(found: Sequence[_FoundScoring]) -> tuple[Scoring, ReviewedBreathing] | None:
    """Return the first scoring with reviewed breathing. Where it has no stages, they may be in a file of their own."""
    for _, scoring, reviewed in found:
        if reviewed:
            staged = next(
                (each for each in (scoring, *(other.scoring for other in found)) if any(each.stages)), scoring
            )
            lights = scoring.lights.filled_from(staged.lights)
            return replace(scoring, stages=staged.stages, statuses=staged.statuses, lights=lights), reviewed
    return None


def _scorings(recording: Recording, documents: list[ReviewDocument], options: ReadOptions) -> Iterator[_FoundScoring]:
    wanted = " ".join(options.scorer.split()).casefold()
    for document in documents:
        if wanted and document.scorer.casefold() != wanted:
            continue
        scoring = scoring_of(document)
        yield _FoundScoring(f"the review by {document.scorer}", scoring, reviewed_breathing(scoring, document))
    for path in scorings_beside(recording):
        scoring = read_scoring(path, recording, options)
        yield _FoundScoring(path.name, scoring, reviewed_breathing(scoring))
    if has_embedded_scoring(recording):
        scoring = embedded_scoring(recording, None, options)
        yield _FoundScoring("its annotations", scoring, reviewed_breathing(scoring))
