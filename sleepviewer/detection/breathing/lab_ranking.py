"""Rank a night's breathing candidates as the lab's scorers would, where the lab has trained a model for that."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from sleepviewer.core import Event, EventType, Flags, ModelError, Monitor
from sleepviewer.core.errors import describe
from sleepviewer.core.json_bytes import valid_text
from sleepviewer.detection.breathing.lab_model import read_breathing_model
from sleepviewer.detection.breathing.lab_windows import breathing_traces
from sleepviewer.detection.candidates import Candidates
from sleepviewer.detection.detector import Found
from sleepviewer.detection.inputs import DetectorInput
from sleepviewer.indices.spans import spans
from sleepviewer.models.bundles import LAB_BREATHING_FOLDER, reporting_damage
from sleepviewer.models.probabilities import sigmoid

_Find = Callable[[DetectorInput, Monitor], Found]


def with_lab_ranking(find: _Find) -> _Find:
    """Let the lab's model rank what `find` gives. One that cannot be used leaves a notice, and changes nothing."""

    def find_and_rank(night: DetectorInput, monitor: Monitor) -> Found:
        found, folder = find(night, monitor), night.lab_model
        if not (found.candidates and found.candidates.events and folder and (folder / LAB_BREATHING_FOLDER).exists()):
            return found
        try:
            candidates, notices = _ranked(found.candidates, night, folder)
        except (ModelError, OSError) as error:
            notice = f"Breathing events have the default probabilities, without the lab's model: {describe(error)}"
            return found._replace(notices=(*found.notices, notice))
        return found._replace(candidates=candidates, notices=(*found.notices, *notices))

    return find_and_rank


def is_ranked(events: Sequence[Event]) -> Flags:
    """Flag the apneas and hypopneas. A RERA rests on its arousal, which the network does not see."""
    return np.array([event.type is not EventType.RERA for event in events], bool)


def _ranked(candidates: Candidates, night: DetectorInput, folder: Path) -> tuple[Candidates, list[str]]:
    model = read_breathing_model(folder)
    if not model.networks:
        raise ModelError("it was no better than the default")
    traces, learnt = breathing_traces(night), model.card.sensors
    missing = [sensor for sensor in learnt if sensor not in traces.sensors]
    if len(missing) == len(learnt):
        raise ModelError(f"it needs {' or '.join(learnt)}, which this recording lacks")
    windows = traces.windows(np.column_stack(spans(candidates.events)), learnt)
    with reporting_damage(folder / LAB_BREATHING_FOLDER):
        logits, scores = model.logits(candidates.logits, windows)
    ranked = replace(
        candidates,
        logits=np.where(is_ranked(candidates.events), logits, candidates.logits).astype(np.float32),
        features=np.column_stack([candidates.features, sigmoid(scores)]).astype(candidates.features.dtype),
        ranked_by=f"the lab's breathing model {valid_text(folder.resolve().name)}",
    )
    notice = f"The lab's breathing model also learnt from {' and '.join(missing)}, which this recording lacks"
    return ranked, [notice] if missing else []
