"""Fit the eye model to a lab's marks, and keep it only if it does better for people whom it has not seen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sleepviewer.core import SILENT, Flags, Monitor, SleepviewerError
from sleepviewer.core.errors import Cancelled, describe
from sleepviewer.detection.eyes.channels import eeg_from_the_back
from sleepviewer.detection.eyes.features import WINDOW_S
from sleepviewer.detection.eyes.lab_model import LabEyeCard, LabEyeModel
from sleepviewer.detection.eyes.marks import marked_windows
from sleepviewer.detection.eyes.model import EyeModel, Regions, can_refit, head_features
from sleepviewer.detection.eyes.states import read_regions, window_onsets_s
from sleepviewer.detection.eyes.tuning import GROUP_COUNT, MarkedRows, tuned_settings
from sleepviewer.dsp.smoothing import moving_mean
from sleepviewer.models.eye_ensemble import fit_ensemble
from sleepviewer.training.folds import folds_by_person
from sleepviewer.training.lab.nights import ScoredNight, left_out
from sleepviewer.training.lab.people import check_enough_people
from sleepviewer.training.lab.progress import titled
from sleepviewer.training.lab.reports import EyeComparison, EyeReport

_LEAST_PEOPLE = GROUP_COUNT + 1
_NEEDS = "it needs EEG with marks of open and of closed eyes from at least four people"
_FOLDS = 5
_CONTEXT_WINDOWS = 151  # around the marks, which are read with them
_MOST_WINDOWS_A_NIGHT = 300  # of each state
_LEAST_GAIN = 0.01  # in the share of windows that are right


class EyeExample(NamedTuple):
    """The marked windows of a night, with those around them."""

    person: int
    regions: Regions
    is_open: Flags
    is_closed: Flags

    def marked_rows(self) -> MarkedRows:
        complete = self.regions.complete
        rows = head_features([region[complete] for region in self.regions.measures])
        marked = MarkedRows(rows, self.is_closed[complete]).chosen((self.is_open | self.is_closed)[complete])
        return marked.balanced(_MOST_WINDOWS_A_NIGHT)

    def right_count(self, model: EyeModel) -> int:
        """Count the marked windows that a model gets right without being told the marks."""
        p_closed = model.p_closed(self.regions)
        return int(np.count_nonzero((self.is_open & (p_closed <= 0.5)) | (self.is_closed & (p_closed > 0.5))))


def train_eyes(
    nights: Sequence[ScoredNight], people: Sequence[int], notices: list[str], monitor: Monitor
) -> tuple[LabEyeModel, EyeReport]:
    """Raises `CannotFit` where no model can be fitted. Marked nights that take no part add to `notices`."""
    marked = [(night, person) for night, person in zip(nights, people, strict=True) if night.eye_marks]
    check_enough_people([person for _, person in marked], _LEAST_PEOPLE, _NEEDS)
    read = []
    for index, (night, person) in enumerate(marked):
        share = monitor.part(0, 0.3).part(index / len(marked), (index + 1) / len(marked))
        try:
            read.append((night, _example(person, night, titled(share, f"Reading the eyes in {night.name}"))))
        except Cancelled:
            raise
        except (SleepviewerError, OSError) as error:
            notices.append(left_out(night.name, describe(error), "the eye model"))
    montage_counts = Counter(example.regions.montage for _, example in read)
    examples = []
    names: dict[int, list[str]] = {}
    for night, example in read:
        if example.regions.montage == montage_counts.most_common(1)[0][0]:
            examples.append(example)
            names.setdefault(example.person, []).append(str(night.name))
        else:
            notices.append(left_out(night.name, "its EEG lies elsewhere than in most nights", "the eye model"))
    check_enough_people([example.person for example in examples], _LEAST_PEOPLE, _NEEDS)
    return validated_eye_model(examples, names, EyeModel.load(), titled(monitor.part(0.3, 1), "Fitting the eye model"))


def validated_eye_model(
    examples: Sequence[EyeExample], names: Mapping[int, list[str]], default: EyeModel, monitor: Monitor = SILENT
) -> tuple[LabEyeModel, EyeReport]:
    """Validate by person, then fit to everyone. A model that did not prove better has no ensemble."""
    counts = {person: np.zeros(3, int) for person in sorted(names)}  # marked; right by the default; by the lab's
    folds = folds_by_person(examples, _FOLDS)
    turn_count = len(folds) + 1
    for turn, (training, held_out) in enumerate(folds):
        model = _fit(training, default, monitor.part(turn / turn_count, (turn + 1) / turn_count))
        for each in held_out:
            marked_count = np.count_nonzero(each.is_open | each.is_closed)
            counts[each.person] += (
                marked_count,
                each.right_count(default),
                each.right_count(default._replace(lab=model)),
            )
    people = tuple(_comparison(", ".join(names[person]), *own) for person, own in counts.items())
    overall = _comparison("All", *sum(counts.values(), np.zeros(3, int)))
    is_better, verdict = _judged(people, overall)
    model = LabEyeModel(LabEyeCard(examples[0].regions.montage, default.settings, len(people), ""), None)
    if is_better:
        model = _fit(examples, default, monitor.part(len(folds) / turn_count, 1))
        if model.card.settings == default.settings:
            verdict += " The chimp optimiser found no better settings than the usual ones."
        else:
            verdict += " The chimp optimiser chose its settings."
    return model._replace(card=replace(model.card, verdict=verdict)), EyeReport(people, overall, is_better, verdict)


def _example(person: int, night: ScoredNight, monitor: Monitor) -> EyeExample:
    onsets_s = window_onsets_s(night.recording)
    is_open, is_closed = marked_windows(night.eye_marks, onsets_s, WINDOW_S)
    near = moving_mean((is_open | is_closed).astype(float), _CONTEXT_WINDOWS) > 0.5 / _CONTEXT_WINDOWS
    regions, _ = read_regions(night.recording, eeg_from_the_back(night.recording.channels), onsets_s[near], monitor)
    example = EyeExample(person, regions, is_open[near] & regions.complete, is_closed[near] & regions.complete)
    if not can_refit(example.is_open, example.is_closed):
        raise SleepviewerError("its EEG does not work where the eyes are marked")
    return example


def _fit(examples: Sequence[EyeExample], default: EyeModel, monitor: Monitor) -> LabEyeModel:
    """Tune with each person in one group, and fit to all."""
    people = sorted({example.person for example in examples})
    tables = [example.marked_rows() for example in examples]
    marked = MarkedRows(*(np.concatenate(column) for column in zip(*tables, strict=True)))
    groups = np.repeat([people.index(each.person) % GROUP_COUNT for each in examples], [len(t.rows) for t in tables])
    settings = tuned_settings(marked, groups, default.settings, monitor) or default.settings
    card = LabEyeCard(examples[0].regions.montage, settings, len(people), "")
    return LabEyeModel(card, fit_ensemble(*marked, settings))


def _comparison(name: str, window_count: int, default_count: int, lab_count: int) -> EyeComparison:
    return EyeComparison(name, int(window_count), float(default_count / window_count), float(lab_count / window_count))


def _judged(people: Sequence[EyeComparison], overall: EyeComparison) -> tuple[bool, str]:
    """It is better if it gains overall, for more than one person, and for more people than it loses for."""
    gained, lost = sum(each.lab > each.default for each in people), sum(each.lab < each.default for each in people)
    figures = (
        f"it gains for {gained} of {len(people)} held-out people, and gets {overall.lab:.1%} of the marked time right "
        f"against {overall.default:.1%}"
    )
    if overall.lab >= overall.default + _LEAST_GAIN and gained > max(lost, 1):
        return True, f"The lab's eye model is better than the default: {figures}."
    return False, f"The lab's eye model is not better than the default: {figures}. It is saved switched off."
