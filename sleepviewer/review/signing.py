"""What an open review says of its patient, and the names that stand under it."""

import datetime as dt
import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from sleepviewer.core import ReviewError, Signature
from sleepviewer.core.details import DetailChange, merged_changes
from sleepviewer.core.interpretation import Countersignature, Interpretation
from sleepviewer.core.sample_marks import sample_marks
from sleepviewer.review import signatures
from sleepviewer.review.detail_log import CHANGED_DETAILS
from sleepviewer.review.details import changes_in, new_changes, night_detail_changes
from sleepviewer.review.document import LogEntry, ReviewDocument
from sleepviewer.review.opened import CLOSED, Change, OpenReview
from sleepviewer.review.saved import saved_documents

CHANGED_ELSEWHERE = "The study has been amended, returned or countersigned since it was opened here"
_OPEN_IT_AGAIN = f"{CHANGED_ELSEWHERE}; open it again"
# Whoever opens a signed review holds its lock while they read it.
_LOCK_WAITS_S = (0.1, 0.2, 0.4)


class SignableReview(OpenReview):
    @property
    def countersignature(self) -> Countersignature | None:
        return self._record.countersignature

    @property
    def returned(self) -> LogEntry | None:
        """The physician's note, until the scorer signs again."""
        return self._record.returned

    def has_signatures_of(self, saved: ReviewDocument | None) -> bool:
        """Whether a saved copy is signed as this review is, and so holds the same scoring. Any thread may ask."""
        return saved is not None and _steps(saved) == _steps(self._record)

    def require_current(self) -> None:
        """Raise where another workstation has amended, returned or countersigned this signed review meanwhile."""
        if self.signed and not self.is_writer and not self.has_signatures_of(self.store.load()):
            raise ReviewError(_OPEN_IT_AGAIN)

    # Details

    def set_details(self, **typed: object) -> None:
        """Type or correct patient and study details, by their names in `details`. The recording stays as it is."""
        self.require_writable()
        history = merged_changes(self._record.detail_changes, night_detail_changes(self.recording))
        changes = new_changes(self.recording.patient, history, typed, self.scorer, _now())
        born = next((change.value for change in changes if change.field == "birth_date"), None)
        study_date = self.recording.start.real_date or dt.date.today()
        if born and dt.date.fromisoformat(str(born)) > study_date:
            raise ReviewError(f"The birth date, {born}, lies after the study")
        if self._adopt_details([*history, *changes]):
            self._changed(Change.ENTRIES, CHANGED_DETAILS)

    def take_details(self, changes: Sequence[DetailChange] | None = None) -> None:
        """Follow what was typed in the night's other reviews, or these changes. It is saved with the next change."""
        before = self.later_corrections
        if self._adopt_details(night_detail_changes(self.recording) if changes is None else changes):
            self._announce(self._derive(Change.ENTRIES))
        elif before != self.later_corrections:
            self._announce(Change.ENTRIES)

    # Signatures

    def sign(self) -> None:
        """Freeze the review, with its suggestions, its study, its details and its figures, under the scorer's name."""
        from sleepviewer.analysis.signing import figures_to_sign
        from sleepviewer.review.listing.earlier import earlier_studies

        self.require_writable()
        age_group = self.study.age_group
        self.take_details()
        if self.study.age_group is not age_group:
            raise ReviewError(
                f"The birth date has been corrected in another review, so {self.study.age_group} rules hold now. "
                "Look at the figures, and sign again"
            )
        self._set_study(replace(self.with_night_before(self.analysis.settled(self.scoring())).study, type_chosen=True))
        self._derive(Change.ENTRIES)
        figures = figures_to_sign(self.analysis.results(self.scoring()))
        signature = Signature(self.scorer, _now(), figures, tuple(sample_marks(self.recording))[-1:])
        earlier = earlier_studies(self.scoring(), self.recording.path)
        self._record = signatures.signed(replace(self._record, earlier_studies=earlier), signature)
        self._undo.clear()
        self._redo.clear()
        for epoch in self.counted_epochs:
            self.suggestions.mark_shown(epoch)
        self._changed(Change.ACCESS, "Signed")

    def amend(self, reason: str) -> None:
        """Open a signed review for changes. That lifts both signatures, and only its scorer may."""
        self._require_held()
        amended = signatures.amended(self.document(), self.scorer, reason, _now())
        self._take_step(amended, self.scorer, f"Began an amendment: {reason.strip()}", self.store.save)

    def countersign(
        self, physician: str, interpretation: str, diagnosis: str = "", recommendation: str = "", *, findings: str = ""
    ) -> None:
        """Make a signed study final, under a physician's name. It is on disk when this returns, also in a window."""
        self._require_open()
        written = Interpretation(interpretation, diagnosis, recommendation, findings)
        documents = saved_documents(self.recording, skip_unreadable=True)
        self.take_details(changes_in(documents))
        others = [each for each in documents if each.scorer != self.scorer]
        final = signatures.countersigned(self.document(), others, physician, written, _now())
        self._take_step(final, physician, "Countersigned", self.store.save_for_all)

    def return_to_scorer(self, physician: str, note: str) -> None:
        """Begin an amendment for the scorer, with a note of what is to be looked at again."""
        self._require_open()
        returned = signatures.returned(self.document(), physician, note, _now())
        self._take_step(returned, physician, f"Returned the study: {note.strip()}", self.store.save_for_all)

    def _require_open(self) -> None:
        if self.unreadable or self.locked_out == CLOSED:
            raise ReviewError(self.locked_out)

    def _take_step(
        self, stepped: ReviewDocument, by: str, summary: str, save: Callable[[ReviewDocument], None]
    ) -> None:
        """Change a signed review under its lock, if it is still signed as it was opened. Else nothing changes."""
        if not stepped.signed and self._has_grown_since_signing:
            stepped = replace(stepped, entries=replace(stepped.entries, completed=frozenset()))
        entry = LogEntry(_now(), " ".join(by.split()), summary, self.revision + 1)
        stepped = replace(stepped, revision=entry.revision, log=(*stepped.log, entry))
        was_writer = self.is_writer
        try:
            if not was_writer:
                self._lock_as_opened()
            save(stepped)
        except Exception:
            if not was_writer:
                self.store.unlock()
            raise
        self._record, self.revision, self.log = stepped, stepped.revision, list(stepped.log)
        self.manual.entries, self._is_released = stepped.entries, False
        if self.as_guest:
            self.store.unlock()
        self.release()
        change = Change.ACCESS | Change.ENTRIES if self._adopt_details(()) else Change.ACCESS
        if self.is_writer and not self.signed:
            self._changed(change)
        else:
            self._announce(change)

    def _lock_as_opened(self) -> None:
        is_locked = self.store.lock()
        for wait_s in _LOCK_WAITS_S:
            if not is_locked:
                time.sleep(wait_s)
                is_locked = self.store.lock()
        if not self.has_signatures_of(self.store.load()):
            raise ReviewError(_OPEN_IT_AGAIN)
        if not is_locked:
            raise ReviewError("Another window or program holds this review; try again once it is closed there")

    @property
    def _has_grown_since_signing(self) -> bool:
        signed = self._record.signatures[-1].figures
        has_grown = signed is not None and signed.epoch_count < self.recording.epoch_count
        return has_grown or bool(self.detections and self.detections.is_outgrown)


def _steps(document: ReviewDocument) -> tuple[object, ...]:
    signed_at = [signature.time for signature in document.signatures]
    return signed_at, len(document.amendments), document.countersignatures


def _now() -> dt.datetime:
    return dt.datetime.now().astimezone()
