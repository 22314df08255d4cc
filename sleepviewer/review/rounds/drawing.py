"""Drawing a round's samples at random from a folder of nights.

Overnight studies with EEG are drawn, first those that also have breathing and leg sensors. A sample without the
sensors for a pass is left out of that row of the results.
"""

import datetime as dt
import random
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sleepviewer.analysis.lab import Lab
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.analysis.studies import study_of
from sleepviewer.core import (
    EPOCH_S,
    SILENT,
    Lights,
    Monitor,
    Pass,
    Patient,
    Recording,
    SleepviewerError,
    Study,
    StudyType,
)
from sleepviewer.core.files import file_name_part, is_device_name
from sleepviewer.core.pass_sensors import PASS_SENSORS
from sleepviewer.core.sample_marks import sample_marks
from sleepviewer.formats.recordings import find_recordings, open_recording
from sleepviewer.review.listing.folders import walk
from sleepviewer.review.recognising import described
from sleepviewer.review.rounds.document import ROUND_SUFFIX, Round, RoundDocument, Sample, write_round
from sleepviewer.review.saved import saved_documents
from sleepviewer.review.settings import load_settings

SAMPLE_COUNT, SAMPLE_EPOCHS = 3, 200
_MOST_CANDIDATES = 30  # a lab that records no legs is not searched to its last night for one that has them


def quarter_name(day: dt.date) -> str:
    """Return a name such as 2025-Q3."""
    return f"{day.year}-Q{(day.month + 2) // 3}"


def draw_round(
    folder: Path,
    reference: str,
    scorers: Sequence[str] = (),
    *,
    name: str = "",
    pass_mark_pct: float | None = None,
    seed: int | None = None,
    monitor: Monitor = SILENT,
) -> Round:
    """Draw the samples from a folder and its subfolders, and write the round into it."""
    settings, now = load_settings(), dt.datetime.now().astimezone()
    name, reference = " ".join(name.split()) or quarter_name(now), " ".join(reference.split())
    pass_mark_pct = settings.pass_mark_pct if pass_mark_pct is None else pass_mark_pct
    stem = file_name_part(name) or "round"
    path = folder.absolute() / (f"{stem}_{ROUND_SUFFIX}" if is_device_name(stem) else f"{stem}{ROUND_SUFFIX}")
    if not folder.is_dir():
        raise SleepviewerError(f"{folder} is not a folder")
    if not reference:
        raise SleepviewerError("Name the reference scorer")
    if not 0 < pass_mark_pct <= 100:
        raise SleepviewerError(f"The pass mark is {pass_mark_pct:g}%; it must be above 0 and at most 100")
    _refuse_taken(path)
    seed = secrets.randbelow(10**9) if seed is None else seed
    samples = _draw_samples(path.parent, random.Random(seed), settings.lab, monitor)
    by_name = {each.casefold(): each for each in (" ".join(scorer.split()) for scorer in scorers) if each}
    by_name.pop(reference.casefold(), None)
    document = RoundDocument(
        format="sleepviewer round",
        version=1,
        name=name,
        drawn=now,
        seed=seed,
        reference=reference,
        scorers=tuple(by_name.values()),
        pass_mark_pct=pass_mark_pct,
        samples=samples,
    )
    _refuse_taken(path)  # another workstation may have drawn meanwhile
    write_round(Round(path, document), [folder / sample.path for sample in samples])
    return Round(path, document)


def _refuse_taken(path: Path) -> None:
    """A removed round's samples would pass for work on the new one."""
    if path.exists() or any(path.parent.glob(f"{path.name.removesuffix(ROUND_SUFFIX)}.*.sample.json")):
        raise SleepviewerError(f"There is a round {path.name} already, or its samples; give this one another name")


def _draw_samples(folder: Path, chance: random.Random, lab: Lab, monitor: Monitor) -> tuple[Sample, ...]:
    """Nights with the sensors for every pass go first."""
    paths = _recordings_under(folder, monitor)
    chance.shuffle(paths)
    candidates: dict[str, Sample] = {}  # by fingerprint, since a night may be there twice
    for done, path in enumerate(paths):
        monitor.step(done / len(paths), "Drawing the nights")
        sample = _sample_of(path, folder, chance, lab)
        if sample:
            candidates.setdefault(sample.recording.fingerprint, sample)
        complete_count = sum(len(each.passes) == len(PASS_SENSORS) for each in candidates.values())
        if complete_count == SAMPLE_COUNT or len(candidates) == _MOST_CANDIDATES:
            break
    if len(candidates) < SAMPLE_COUNT:
        raise SleepviewerError(
            f"A round needs {SAMPLE_COUNT} different nights with EEG and {SAMPLE_EPOCHS} epochs between the lights; "
            f"{folder} has {len(candidates)}"
        )
    chosen = sorted(candidates.values(), key=lambda sample: -len(sample.passes))[:SAMPLE_COUNT]
    return tuple(replace(sample, number=number) for number, sample in enumerate(chosen, 1))


def _recordings_under(folder: Path, monitor: Monitor) -> list[Path]:
    """In an order that does not depend on the disk, so that a seed repeats its draw."""
    paths = []
    for inner in walk(folder):
        monitor.step(0, "Looking for the nights")
        paths += find_recordings(Path(inner.path))
    return sorted(paths)


def _sample_of(path: Path, folder: Path, chance: random.Random, lab: Lab) -> Sample | None:
    """Return a stretch of a night, or `None` where it is unreadable, too short or not staged."""
    with suppress(SleepviewerError, OSError):
        recording = open_recording(path)
        kinds = {channel.kind for channel in recording.channels}
        passes = tuple(which for which, sensors in PASS_SENSORS.items() if kinds & sensors)
        if Pass.AROUSALS not in passes or recording.epoch_count < SAMPLE_EPOCHS:
            return None
        study = _study_of(recording, lab)
        starts = _possible_starts(recording, study.lights)
        if study.type not in (StudyType.NIGHT, StudyType.TITRATION) or not starts:
            return None
        first = chance.choice(starts)
        lights = Lights(first * EPOCH_S, (first + SAMPLE_EPOCHS) * EPOCH_S)
        return Sample(
            number=1,
            path=path.relative_to(folder).as_posix(),
            recording=replace(described(recording), patient=Patient(), marks=tuple(sample_marks(recording))),
            first_epoch=first,
            epoch_count=SAMPLE_EPOCHS,
            study=replace(study, type_chosen=True, lights=lights),
            passes=passes,
        )
    return None


def _study_of(recording: Recording, lab: Lab) -> Study:
    """A scorer's lights and type of study go before the recording's own. The rules are the lab's of today."""
    unscored = study_of(NightAnalysis(recording, lab).unscored(), lab, recording)
    for document in saved_documents(recording, skip_unreadable=True)[:1]:
        study = document.entries.study
        return replace(study, rules=lab.rules, lights=study.lights.filled_from(unscored.lights))
    return unscored


def _possible_starts(recording: Recording, lights: Lights) -> list[int]:
    """A sample lies within one period between lights, and has no gap in the recording."""
    spans = (period.span(recording.epoch_count) for period in lights.periods)
    starts = [first for span in spans for first in range(span.start, span.stop - SAMPLE_EPOCHS + 1)]
    for gap in recording.gaps:
        latest_before, earliest_after = gap.onset_s / EPOCH_S - SAMPLE_EPOCHS, (gap.onset_s + gap.duration_s) / EPOCH_S
        starts = [first for first in starts if first <= latest_before or first >= earliest_after]
    return starts
