"""A scorer's blind work on one sample. It is kept apart from the night's reviews, and reads none of them."""

import datetime as dt
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from sleepviewer.agreement.events import epochs_touched
from sleepviewer.core import Pass, Recording, ReviewError, Signature, Study
from sleepviewer.core.details import DetailChange
from sleepviewer.formats.spelling import counted
from sleepviewer.review import signatures
from sleepviewer.review.copies import Places
from sleepviewer.review.locating import spare_folder
from sleepviewer.review.manual import Edit
from sleepviewer.review.review import Change, Review
from sleepviewer.review.rounds.document import Round, Sample, read_round
from sleepviewer.review.store import ReviewStore

FINISHED = "This sample is finished, and can no longer be changed"
ROUND_SIGNED = "The round is signed, so its samples can no longer be scored"


class _SampleStore(ReviewStore):
    def __init__(self, drawn: Round, sample: Sample, recording: Recording, scorer: str) -> None:
        self._round, self._sample = drawn, sample
        super().__init__(recording, scorer)

    def _usual_places(self, scorer: str) -> Places:
        home = self._round.sample_path(self._sample, scorer)
        round_checksum = zlib.crc32(self._round.document.drawn.isoformat().encode())
        return Places(home, spare_folder(self._recording) / f"{round_checksum:08x}.{home.name}")

    def _find_places(self) -> Places:
        return self._usual_places(self._scorer)


class SampleReview(Review):
    """Only the sample's epochs can be scored. Signing it finishes it, for good."""

    is_sample = True

    def __init__(
        self, round_path: Path, number: int, scorer: str, *, in_background: bool = False, as_guest: bool = False
    ) -> None:
        self.round = read_round(round_path)
        samples = {sample.number: sample for sample in self.round.document.samples}
        if number not in samples:
            raise ReviewError(f"There is no sample {number}; the round has 1 to {len(samples)}")
        self.sample = samples[number]
        recording = self.round.recording_of(self.sample)
        super().__init__(recording, scorer, blind=True, in_background=in_background, as_guest=as_guest)

    @property
    def read_only(self) -> str:
        return FINISHED if self.signed else self.locked_out

    @property
    def unstaged_epochs(self) -> list[int]:
        return [epoch for epoch in self.sample.epochs if epoch not in self.manual.decisions]

    @property
    def open_passes(self) -> list[Pass]:
        """The passes with events that are not yet marked complete."""
        return [which for which in self.sample.passes if which not in self.manual.entries.completed]

    def reload(self) -> None:
        super().reload()
        if self.epoch not in self.sample.epochs:
            self.epoch = self.sample.first_epoch
        if self.round.document.signature:
            self.locked_out = self.locked_out or ROUND_SIGNED

    def adopt_recording_marks(self) -> None:
        """Take nothing from the recording's annotations."""

    def apply(self, edit: Edit, *, merge: bool = False) -> None:
        epochs = self.sample.epochs
        is_outside = any(epoch not in epochs for epoch in edit.decisions)
        if is_outside or any(set(epochs).isdisjoint(epochs_touched(event)) for event in edit.added):
            raise ReviewError(f"That lies outside the sample, which is epochs {epochs.start + 1} to {epochs.stop}")
        if edit.entries and (edit.entries.study != self.study or edit.entries.imported):
            raise ReviewError("A sample's epochs and rules are the round's, and it takes no import")
        super().apply(edit, merge=merge)

    def require_writable(self) -> None:
        if self.signed:
            raise ReviewError(FINISHED)
        super().require_writable()

    def sign(self) -> None:
        """Finish the sample. Every epoch must be staged, and every pass marked complete."""
        self.require_writable()
        if read_round(self.round.path).document.signature:
            raise ReviewError(ROUND_SIGNED)
        unstaged = self.unstaged_epochs
        if unstaged:
            raise ReviewError(f"{counted(len(unstaged), 'epoch')} left to stage, the first at {unstaged[0] + 1}")
        if self.open_passes:
            raise ReviewError(f"Not marked complete: {', '.join(self.open_passes)}")
        self._record = signatures.signed(self._record, Signature(self.scorer, dt.datetime.now().astimezone()))
        self._changed(Change.ACCESS, "Finished the sample")

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise ReviewError("This is a sample of a reliability round, not the night's review")

    # Whoever has finished may have seen the reference's answers.
    amend = countersign = return_to_scorer = set_details = _refuse

    def _adopt_details(self, changes: Sequence[DetailChange]) -> bool:
        """The patient is not named to a blind scorer, and a corrected age does not change a round's rules."""
        return False

    def _new_store(self) -> ReviewStore:
        return _SampleStore(self.round, self.sample, self.recording, self.scorer)

    def _first_study(self) -> Study:
        return self.sample.study
