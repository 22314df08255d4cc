"""Read the scorings of an agreement study."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sleepviewer.agreement.event_study import CountedNight
from sleepviewer.agreement.study import Rater, StagedNight
from sleepviewer.analysis.lab import Lab
from sleepviewer.core import EPOCH_S, SILENT, Lights, Monitor, Scoring, SleepviewerError, Stage, Status
from sleepviewer.core.prediction import most_likely_stages
from sleepviewer.core.recording import DAY_S
from sleepviewer.formats.scorings.belonging import ConflictError, conflict_between, conflict_notes
from sleepviewer.formats.scorings.options import ReadOptions
from sleepviewer.report.scorers.counting import EventCounter, has_events, with_events_of
from sleepviewer.report.scorers.pairing import Shelf, paired, shelves_in
from sleepviewer.review.sources import load_scoring

_UNDIVIDED = "Epochs of stage N, which count in the sleep indices but are left out of the agreement by epoch"
_UNCHECKED = "Epochs of the scorers that are unchecked suggestions, and so are left out"
_CORRECTED = "Epochs of the automatic scoring that a person corrected, and that count as the model gave them"
_TAKEN_OVER = "Scorings that hold decisions taken over from another scorer, and so are not independent"
_ACCEPTED = "Epochs in which a scorer accepted a suggestion, which favours agreement with the model and each other"
_BORROWED_LIGHTS = "Nights in which a scoring without lights marks takes those of another for its sleep indices"
_SAME_STAGES = (
    "Nights in which the automatic scoring has the very stages of another, as after `detect --scoring`, "
    "so that only its events are put to the test"
)
_BORROWED_STAGES = "Scorings of events alone, which are counted on the stages of another scoring of the night"


class Cohort(NamedTuple):
    nights: list[str]
    scorers: list[Rater]
    auto: Rater | None
    clinical: Rater | None
    blind_nights: list[int]  # for each scorer
    unmatched: list[Path]
    notices: list[str]
    inputs: list[Path]
    counted: list[tuple[CountedNight, ...]]  # the scorers', then the automatic, then the clinical scoring's


def read_cohort(
    scorers: Sequence[Path],
    auto: Path | None,
    clinical: Path | None,
    options: ReadOptions,
    lab: Lab,
    monitor: Monitor = SILENT,
) -> Cohort:
    panel = _panel(scorers)
    shelves, unmatched = paired([*panel, *(_only_shelf(folder) for folder in (auto, clinical) if folder)])
    nights, reader = list(shelves[0].files), _NightReader(len(panel), has_auto=auto is not None)
    names, counter = _names(shelves), EventCounter(lab)
    by_night, counted, overruled, any_events = [], [], [], False
    for done, night in enumerate(nights):
        monitor.step(done / len(nights), "Reading scorings")
        files = {path: load_scoring(path, options=options) for shelf in shelves for path in shelf.files[night]}
        overruled += _conflict_notices(night, files, options)
        sources, scorings = zip(*(_one_scoring(shelf.files[night], files) for shelf in shelves), strict=True)
        any_events |= any(map(has_events, scorings))
        staged, countable = reader.comparable(night, list(scorings))
        by_night.append(staged)
        counted.append(
            [
                counter.counted(
                    scoring, source, offset_s, night=night, rater=name, is_automatic=bool(auto) and place == len(panel)
                )
                for place, (name, source, (scoring, offset_s)) in enumerate(zip(names, sources, countable, strict=True))
            ]
        )
    raters = [Rater(name, each) for name, each in zip(names, zip(*by_night, strict=True), strict=True)]
    for rater in raters[: len(panel)]:
        if not any(night.whole or any(night.stages) for night in rater.nights):
            raise SleepviewerError(f"nobody has checked the automatic scorings of {rater.name}; pass them as --auto")
    return Cohort(
        nights=nights,
        scorers=raters[: len(panel)],
        auto=raters[len(panel)] if auto else None,
        clinical=raters[-1] if clinical else None,
        blind_nights=reader.blind_nights,
        unmatched=unmatched,
        notices=[
            *overruled,
            *_endings_notice(shelves),
            *_unmatched_notice(unmatched),
            *reader.notices(),
            *(counter.notices() if any_events else ()),
        ],
        inputs=[*unmatched, *(path for shelf in shelves for paths in shelf.files.values() for path in paths)],
        counted=list(zip(*counted, strict=True)),
    )


class _NightReader:
    """Makes a night's scorings comparable, and counts what that took. The scorers' come first, then the automatic."""

    def __init__(self, scorer_count: int, has_auto: bool) -> None:
        self.blind_nights = [0] * scorer_count
        self._scorer_count, self._has_auto = scorer_count, has_auto
        self._counts = Counter[str]()
        self._shift_notices: list[str] = []

    def comparable(self, night: str, scorings: list[Scoring]) -> tuple[list[StagedNight], list[tuple[Scoring, float]]]:
        """Return each one's stages, and each as its events are counted, with its start after the earliest."""
        auto = self._scorer_count
        for place, scoring in enumerate(scorings[:auto]):
            self.blind_nights[place] += scoring.blind
            self._counts[_UNCHECKED] += scoring.suggested_count
            self._counts[_TAKEN_OVER] += bool(scoring.earlier_scorers)
            self._counts[_ACCEPTED] += sum(map(scoring.statuses.count, (Status.ACCEPTED, Status.ACCEPTED_RANGE)))
        self._counts[_UNDIVIDED] += sum(scoring.stages.count(Stage.N) for scoring in scorings)
        if self._has_auto and scorings[auto].probabilities is not None:
            self._counts[_CORRECTED] += scorings[auto].statuses.count(Status.CORRECTED)
            scorings[auto] = _as_the_model_said(scorings[auto])
        offsets_s = _offsets_s(scorings)
        if max(offsets_s) >= 1:
            self._shift_notices.append(
                f"The scorings of {night} start up to {max(offsets_s):.0f} s apart; "
                "each epoch is paired with the nearest."
            )
        shifts = [round(offset_s / EPOCH_S) for offset_s in offsets_s]
        shifted = enumerate(zip(scorings, shifts, strict=True))
        own = [_staged(scoring, shift, own_only=place < auto) for place, (scoring, shift) in shifted]
        shared = _sharing_lights(own)
        self._counts[_BORROWED_LIGHTS] += shared != own
        if self._has_auto and has_events(scorings[auto]) and any(scorings[auto].stages):
            self._counts[_SAME_STAGES] += [each.stages for each in scorings].count(scorings[auto].stages) > 1
        lender = next((each for each in shared if any(each.stages)), None)
        countable = []
        for scoring, staged, shift in zip(scorings, shared, shifts, strict=True):
            lit = replace(scoring, lights=staged.lights.shifted(-shift * EPOCH_S))
            if lender and has_events(scoring) and not any(scoring.stages):
                self._counts[_BORROWED_STAGES] += 1
                lit = _with_stages(lit, lender.stages[shift:])
            countable.append(lit)
        return shared, list(zip(countable, offsets_s, strict=True))

    def notices(self) -> list[str]:
        return [*self._shift_notices, *(f"{words}: {count}." for words, count in self._counts.items() if count)]


def _panel(folders: Sequence[Path]) -> list[Shelf]:
    if not folders:
        raise SleepviewerError("name at least one scorer's folder")
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise SleepviewerError("a scorer's folder is named twice, which would count as perfect agreement")
    return [shelf for folder in folders for shelf in shelves_in(folder)]


def _unmatched_notice(unmatched: Sequence[Path]) -> list[str]:
    names = ", ".join(f"{path.resolve().parent.name}/{path.name}" for path in unmatched)
    return [f"Left out, since not every folder has their night: {names}."] if unmatched else []


def _endings_notice(shelves: Sequence[Shelf]) -> list[str]:
    endings = ", ".join(f"{shelf.ending} in {shelf.name}" for shelf in shelves if shelf.ending)
    return [f"To pair the files, these endings were taken for the names of scorers: {endings}."] if endings else []


def _only_shelf(folder: Path) -> Shelf:
    first, *others = shelves = shelves_in(folder)
    if others:
        names = ", ".join(shelf.name for shelf in shelves)
        raise SleepviewerError(f"{folder} holds several reviews of a night ({names}); it must hold one scoring of each")
    return first


def _names(shelves: Sequence[Shelf]) -> list[str]:
    names = [shelf.name for shelf in shelves]
    return [
        shelf.name if names.count(shelf.name) == 1 else f"{shelf.folder.resolve().parent.name}/{shelf.name}"
        for shelf in shelves
    ]


def _conflict_notices(night: str, files: dict[Path, Scoring], options: ReadOptions) -> list[str]:
    """Raise where the files under one name are not of one night, unless the user has overruled that."""
    for one, other in combinations(files, 2):
        conflict = conflict_between(files[one], files[other])
        if conflict and not options.same_patient:
            raise ConflictError(f"{one} {conflict} than {other}. If they do belong together, pass --same-patient")
        if conflict:
            return [f"One scoring of {night} {conflict}; they are compared at a user's word."]
    return list(dict.fromkeys(f"{night}: {note}" for scoring in files.values() for note in conflict_notes(scoring)))


def _one_scoring(paths: Sequence[Path], files: dict[Path, Scoring]) -> tuple[Path, Scoring]:
    """A night may be there in several formats, and with its events apart, as long as the stages are the same."""
    scorings = [files[path] for path in paths]
    first, *others = [scoring for scoring in scorings if any(scoring.stages)] or scorings[:1]
    if any(other.stages != first.stages for other in others):
        names = " and ".join(path.name for path in paths)
        raise SleepviewerError(f"{names} in {paths[0].parent} stage one night differently; keep one of them")
    whole = first
    for other in scorings:
        first_s, other_s = _offsets_s([first, other])
        whole = with_events_of(whole, other, other_s - first_s)
    return paths[scorings.index(first)], whole


def _with_stages(scoring: Scoring, stages: Sequence[Stage | None]) -> Scoring:
    statuses = tuple(Status.IMPORTED if stage else Status.NOT_SCORED for stage in stages)
    return replace(scoring, stages=tuple(stages), statuses=statuses)


def _as_the_model_said(scoring: Scoring) -> Scoring:
    stages = list(scoring.stages)
    if scoring.probabilities is not None:
        said = most_likely_stages(scoring.probabilities, np.zeros(len(scoring.probabilities), bool))
        for epoch, (status, stage) in enumerate(zip(scoring.statuses, said, strict=False)):
            if status.by_person:
                stages[epoch] = stage
    return replace(scoring, stages=tuple(stages))


def _offsets_s(scorings: Sequence[Scoring]) -> list[float]:
    """Return how long each starts after the earliest. Dates are often dummies, so times of day count."""
    clocks_s = [scoring.start.time_of_day_s if scoring.start.has_clock else None for scoring in scorings]
    known = [clock_s for clock_s in clocks_s if clock_s is not None]
    if len(set(known)) < 2:
        return [0] * len(scorings)
    after_s = {clock_s: (clock_s - known[0] + DAY_S / 2) % DAY_S - DAY_S / 2 for clock_s in known}
    return [0 if clock_s is None else after_s[clock_s] - min(after_s.values()) for clock_s in clocks_s]


def _staged(scoring: Scoring, shift: int, own_only: bool) -> StagedNight:
    """An unchecked suggestion in a scorer's review is the model's opinion, not the scorer's."""
    stages, whole = scoring.stages, not (own_only and scoring.suggested_count)
    if not whole:
        stages = tuple(
            stage if status.by_person else None for stage, status in zip(stages, scoring.statuses, strict=True)
        )
    lights = scoring.lights.shifted(shift * EPOCH_S)
    return StagedNight((None,) * shift + stages, lights, whole)


def _sharing_lights(nights: list[StagedNight]) -> list[StagedNight]:
    """Latencies that count from different moments cannot be compared. The clinical scoring comes last, and leads."""
    lights = next((night.lights for night in reversed(nights) if night.lights != Lights()), Lights())
    return [night._replace(lights=lights) if night.lights == Lights() else night for night in nights]
