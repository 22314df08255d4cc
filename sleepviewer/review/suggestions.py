"""What is suggested now: the model's answer, moved by the decisions made so far."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from sleepviewer.core import EventType, Floats, Prediction, Stage
from sleepviewer.core.event_index import EventColumns
from sleepviewer.core.prediction import most_likely_stages
from sleepviewer.review.manual import ManualScoring

if TYPE_CHECKING:
    from sleepviewer.staging.learning import AdaptedPrediction, Learner
    from sleepviewer.staging.stage_rules import StageRules


class Model:
    """A prediction, with what is derived from it once."""

    def __init__(self, prediction: Prediction) -> None:
        self.prediction = prediction
        self.first_answer = prediction.stages

    @cached_property
    def learner(self) -> "Learner":
        from sleepviewer.staging.learning import Learner

        return Learner(self.prediction)


@dataclass(frozen=True)
class LearningInput:
    """All that the adapted prediction depends on. It can be worked out on any thread."""

    model: Model
    decisions: Mapping[int, Stage]

    def learn(self) -> "AdaptedPrediction":
        return self.model.learner.adapt(self.decisions)


class Suggestions:
    def __init__(
        self, prediction: Prediction | None, stages: Collection[Stage | None], shown: Mapping[int, Stage]
    ) -> None:
        self.model = Model(prediction) if prediction else None
        self.stages = list(stages)
        self.shown = dict(shown)  # what was suggested when each epoch was first on the screen, in that order
        self.learning = True
        self.adapted: AdaptedPrediction | None = None
        self.favoured = list(stages)  # what would be suggested had no epoch been on the screen
        self._learned: LearningInput | None = None
        self._arousal_spans_s: Floats = np.empty((0, 2))
        self._arousals_were_sought = False
        self._rules: StageRules | None = None

    @property
    def probabilities(self) -> Floats | None:
        if not self.model:
            return None
        return self.adapted.probabilities if self.adapted else self.model.prediction.probabilities

    @property
    def rules(self) -> "StageRules | None":
        """What the waves and the present arousals say of each stage."""
        if self.model and self._rules is None:
            from sleepviewer.staging.stage_rules import Arousals, StageRules

            arousals = Arousals(self._arousal_spans_s, self._arousals_were_sought)
            self._rules = StageRules(self.model.prediction, arousals)
        return self._rules

    def set_arousals(self, events: EventColumns, were_sought: bool) -> None:
        """Take the arousals from the events that count now."""
        rows = np.flatnonzero(events.has_type([EventType.AROUSAL]))
        spans_s = np.column_stack([events.onsets_s[rows], events.ends_s[rows]])
        if were_sought != self._arousals_were_sought or not np.array_equal(spans_s, self._arousal_spans_s):
            self._arousal_spans_s, self._arousals_were_sought, self._rules = spans_s, were_sought, None

    def set_prediction(self, prediction: Prediction) -> None:
        self._rules = None
        self.model, self.adapted, self._learned = Model(prediction), None, None
        self.favoured = self.model.first_answer

    def pending_learning(self, manual: ManualScoring) -> LearningInput | None:
        """Return what must be learned to bring the adapted prediction up to date."""
        if not self.model:
            return None
        learning_input = LearningInput(self.model, manual.looked_at if self.learning else {})
        return None if learning_input == self._learned else learning_input

    def set_adapted(self, learning_input: LearningInput, adapted: "AdaptedPrediction") -> None:
        self._learned, self.adapted = learning_input, adapted
        self.favoured = most_likely_stages(adapted.probabilities, learning_input.model.prediction.unscorable)

    def update(self, manual: ManualScoring) -> None:
        """Work out `stages` anew."""
        count = len(self.stages)
        stages = list(self.favoured if self.model else (None,) * count)
        if self.model:
            for epoch, stage in self.shown.items():
                stages[epoch] = stage
        if manual.entries.imported:
            stages = [theirs or ours for theirs, ours in zip(manual.entries.imported.stages, stages, strict=True)]
        counted = manual.entries.study.lights.epochs(count)
        self.stages = [stage if epoch in counted else None for epoch, stage in enumerate(stages)]

    def mark_shown(self, epoch: int) -> None:
        if self.model and self.stages[epoch] and (stage := self.favoured[epoch]):
            self.shown.setdefault(epoch, stage)

    def forget_shown(self, keep: int) -> None:
        self.shown = dict(islice(self.shown.items(), keep))

    def hypnogram(self, manual: ManualScoring) -> list[Stage | None]:
        """Return each epoch's decision, or else its suggestion."""
        stages = list(self.stages)
        for epoch, decision in manual.decisions.items():
            stages[epoch] = decision.stage
        return stages
