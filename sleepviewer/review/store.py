"""Loading and saving one scorer's review. No file is replaced or removed unless its work is safe in another."""

import datetime as dt
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, Timeout
from msgspec.structs import replace

from sleepviewer.core import FormatError, Recording, ReviewError
from sleepviewer.core.errors import describe
from sleepviewer.core.files import remove_scratch_files, write_atomically
from sleepviewer.core.locks import take_lock
from sleepviewer.core.sample_marks import SampleMark, sample_marks
from sleepviewer.review.copies import Places, as_rival, best_copy, continues, find_places, usual_places
from sleepviewer.review.document import ReviewDocument, UnreadableReview, encode
from sleepviewer.review.locating import prepare_spare_folder, read_review_of
from sleepviewer.review.recognising import folder_checksum

# How long a save waits for readers of its file. The spare file takes over within 100 ms.
_READER_WAITS_S = (0.01, 0.02, 0.03)

_Stamp = tuple[int, int, int] | None


class _HoldsOtherWork(ReviewError):
    """The file that was to be replaced has work that the new content lacks."""


class ReviewStore:
    """The review's home is beside the recording. While that cannot be written, a spare file takes its place."""

    def __init__(self, recording: Recording, scorer: str) -> None:
        self._recording, self._scorer = recording, scorer
        self.places = self._usual_places(scorer)
        self.why_spare = ""  # empty while the review is at home
        self._marks: tuple[SampleMark, ...] = ()
        self._locks: dict[Path, BaseFileLock] = {}
        self._replaceable: dict[Path, _Stamp] = {}  # files as they were when they held no other work
        self._superseded: set[Path] = set()  # copies that are removed once the review is safe at home

    @property
    def home(self) -> Path:
        return self.places.home

    @property
    def spare(self) -> Path:
        return self.places.spare

    @property
    def path(self) -> Path:
        """Where the review is kept now."""
        return self.spare if self.why_spare else self.home

    def stamps(self) -> list[_Stamp]:
        """Return what changes when anybody saves the review."""
        return [_stamp(path) for path in self.places.paths]

    # Opening and closing

    def lock(self) -> bool:
        """Become the only writer; false where another window or program is."""
        with suppress(OSError):
            prepare_spare_folder(self._recording)
        self.places, self.why_spare = self._find_places(), ""
        for path in self.places.paths:
            try:
                self._lock(path)
            except Timeout:
                self.unlock()
                return False
            except OSError as error:
                if path == self.home:
                    self.why_spare = _reason(error)
        return True

    def unlock(self) -> None:
        while self._locks:
            with suppress(OSError):
                self._locks.popitem()[1].release()

    def load(self) -> ReviewDocument | None:
        """Return the saved copy that counts, or `None` for a new review. The writer also tidies the other copies."""
        if not self._locks:
            self.places = self._find_places()
        self._replaceable = {}
        stamps = {path: _stamp(path) for path in self.places.paths}
        found = {path: self._read(path) for path in stamps}
        copies = {path: document for path, document in found.items() if document}
        if not copies:
            return None
        best = best_copy(copies)
        self._replaceable = {path: stamps[path] for path, other in copies.items() if continues(copies[best], other)}
        if best == self.spare:
            self.why_spare = self.why_spare or "it could not be written earlier"
        if self._locks:
            self._tidy(copies, best)
        return copies[best]

    def take_marks(self) -> None:
        """Read what the recording will be known by, while it is surely there."""
        with suppress(FormatError):
            self._marks = self._marks or tuple(sample_marks(self._recording))

    # Saving

    def save(self, document: ReviewDocument) -> None:
        """Write beside the recording, and where that fails to the spare file. Each save tries the former again."""
        try:
            return self._write_home(document)
        except (OSError, ReviewError) as error:
            why_not_home = error
        self.why_spare = _reason(why_not_home)
        try:
            self._write_spare(document)
        except (OSError, ReviewError) as error:
            if isinstance(why_not_home, _HoldsOtherWork):
                with suppress(ReviewError):
                    return self.move_home(document)
            raise ReviewError(f"The review could not be saved: {describe(error)}") from error

    def save_for_all(self, document: ReviewDocument) -> None:
        """Save what is no use on one workstation alone. Only a review that lies in the spare file may stay there."""
        if self.spare.exists():
            return self.save(document)
        try:
            self._write_home(document)
        except (OSError, ReviewError) as error:
            raise ReviewError(f"The review cannot be written beside the recording ({_reason(error)})") from error

    def try_to_return(self, document: ReviewDocument) -> None:
        """Move the review from the spare file to its home, if that can be written and holds no other work."""
        if self.why_spare and self._locks:
            with suppress(OSError, ReviewError):
                self._write_home(document)

    def can_move_home(self) -> bool:
        probe = self.home.with_name(f".{self.home.name}.probe")
        try:
            write_atomically(probe, b"probe")
            probe.unlink()
        except OSError:
            return False
        return True

    def move_home(self, document: ReviewDocument) -> None:
        """Save beside the recording again. A review there that this one does not continue is kept too."""
        try:
            self._lock(self.home)
            found = self._read(self.home)
            if not found or continues(document, found):
                return self._write_home(document)
            if found.signed:
                raise ReviewError("The review beside the recording has been signed meanwhile; open the night again")
            kept = _set_aside(self.home)
            try:
                self._write_home(document)
            except OSError:
                kept.rename(self.home)
                raise
        except Timeout as error:
            raise ReviewError("The review beside the recording is open in another window") from error
        except OSError as error:
            raise ReviewError(f"The review could not be saved beside the recording: {describe(error)}") from error

    def _write_home(self, document: ReviewDocument) -> None:
        self._lock(self.home)
        self._write(self.home, document)
        self.why_spare = ""
        self._remove_superseded(document)

    def _write_spare(self, document: ReviewDocument) -> None:
        prepare_spare_folder(self._recording)
        self._superseded.add(self.spare)
        try:
            self._write(self.spare, document)
        except _HoldsOtherWork:
            self._keep_as_rival(self.spare)
            self._write(self.spare, document)

    def _write(self, path: Path, document: ReviewDocument) -> None:
        # Some network shares ignore locks.
        if _stamp(path) not in (None, self._replaceable.get(path)):
            found = self._read(path)
            if found and not continues(document, found):
                raise _HoldsOtherWork("other work has been saved there")
        like = self._recording.path if self._recording.path.exists() else path
        write_atomically(path, self._encoded(document), like, _READER_WAITS_S if path == self.path else ())
        self._replaceable[path] = _stamp(path)

    def _encoded(self, document: ReviewDocument) -> bytes:
        self.take_marks()
        marks, folder = self._marks or document.recording.marks, folder_checksum(self._recording)
        return encode(replace(document, recording=replace(document.recording, marks=marks, folder=folder)))

    # The other copies

    def set_unreadable_aside(self) -> None:
        """Rename the files that cannot be opened, so that a new review can take their name."""
        for path in self.places.paths:
            try:
                self._read(path)
            except UnreadableReview:
                _set_aside(path)

    def retire(self) -> None:
        """Rename the review, so that it no longer counts as its scorer's."""
        if self.lock():
            for path in self.places.paths:
                with suppress(OSError):
                    _set_aside(path)
            self.unlock()

    def _tidy(self, copies: Mapping[Path, ReviewDocument], best: Path) -> None:
        """Leave one copy, at home if that can be done. Work that it does not hold becomes a review of its own."""
        for path, other in copies.items():
            is_users_choice = (path, best) == (self.home, self.spare)  # the window offers `move_home`
            if not (path in self._replaceable or is_users_choice or self._serves_elsewhere(path, other)):
                with suppress(OSError, ReviewError):
                    self._keep_as_rival(path)
        self._superseded = set(copies) - {self.home}
        if best == self.home:
            self._remove_superseded(copies[best])
        else:
            with suppress(OSError, ReviewError):
                self._write_home(copies[best])

    def _keep_as_rival(self, path: Path) -> None:
        passed = self._read(path)
        if passed:
            rival = as_rival(passed)
            places = self._usual_places(rival.scorer)
            target = places.home if path.parent == self.home.parent else places.spare
            there = self._read(target)
            if there and not continues(there, rival):
                raise _HoldsOtherWork(f"{target.name} holds other work")
            if not there:
                write_atomically(target, encode(rival), self._recording.path)
            path.unlink()

    def _remove_superseded(self, at_home: ReviewDocument) -> None:
        while self._superseded:
            with suppress(OSError, ReviewError):
                path = self._superseded.pop()
                old = self._read(path)
                if old and continues(at_home, old) and not self._serves_elsewhere(path, old):
                    path.unlink()

    def _serves_elsewhere(self, path: Path, document: ReviewDocument) -> bool:
        """Whether it is the spare file of a copy in another folder, which may have no other."""
        is_spare = path.parent != self.home.parent
        return is_spare and document.recording.folder not in (0, folder_checksum(self._recording))

    def _usual_places(self, scorer: str) -> Places:
        return usual_places(self._recording, scorer)

    def _find_places(self) -> Places:
        return find_places(self._recording, self._scorer)

    def _lock(self, path: Path) -> None:
        if path not in self._locks:
            lock = self._locks[path] = take_lock(path.with_name(f".{path.name}.lock"))
            if lock.is_locked:
                remove_scratch_files(path)

    def _read(self, path: Path) -> ReviewDocument | None:
        try:
            return read_review_of(self._recording, path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise UnreadableReview(describe(error)) from error


def _reason(error: OSError | ReviewError) -> str:
    if isinstance(error, Timeout):
        return "it is open in another window"
    return error.strerror if isinstance(error, OSError) and error.strerror else describe(error)


def _stamp(path: Path) -> _Stamp:
    """Return what changes when a file is written, or `None` where there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _set_aside(path: Path) -> Path:
    return path.rename(path.with_name(f"{path.name}.kept-{dt.datetime.now():%Y%m%d-%H%M%S-%f}"))
