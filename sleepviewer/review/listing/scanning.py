"""Go through the files under a folder, and read those that have changed since the last visit."""

import os
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from pathlib import Path

from sleepviewer.analysis.lab import Lab
from sleepviewer.core import Recording, SleepviewerError
from sleepviewer.core.errors import describe
from sleepviewer.core.join_file import JOIN_SUFFIX, part_paths
from sleepviewer.core.json_bytes import valid_text
from sleepviewer.formats.joining.samples import parts_of
from sleepviewer.formats.recordings import companion_names, is_recording, may_be_recording, open_recording
from sleepviewer.review.file_index import REVIEW_SUFFIX, FileIndex, digests_in, recording_name
from sleepviewer.review.listing.cache import Finding, WorklistCache, stamp_of
from sleepviewer.review.listing.entry import State, WorklistEntry, read_entry
from sleepviewer.review.listing.folders import Folder, walk
from sleepviewer.review.locating import ReviewIndexes, digests_of, review_files, spare_index
from sleepviewer.review.settings import load_settings

# Given a file that would have to be read, and the reviews named after it: is it worth that?
Sieve = Callable[[os.DirEntry[str], list[os.DirEntry[str]]], bool]


def list_studies(folder: Path, unreadable: Callable[[str], object] = lambda _: None) -> list[WorklistEntry]:
    """Return the studies in a folder and below it, by file. `unreadable` is told of folders that cannot be listed."""
    studies = {study.file: study for study in scan(folder, unreadable)}
    return [studies[file] for file in sorted(studies)]


def scan(folder: Path, unreadable: Callable[[str], object] = lambda _: None) -> Generator[WorklistEntry, None, None]:
    """Yield the studies as they are found. One comes again where a review under another name turns up for it."""
    root = folder.resolve()
    if not root.is_dir():
        raise SleepviewerError(f"{folder} is not a folder" if root.exists() else f"there is no folder {folder}")
    settings = load_settings()
    lab, outbox = settings.lab, settings.outbox_folder
    cache, spares, is_complete = WorklistCache(root, lab), spare_index(), False
    try:
        for each in walk(root, unreadable, left_out=[Path(outbox)] if outbox else []):
            yield from FolderScan(each, cache, spares, lab).studies()
        is_complete = True
    finally:
        cache.save(is_complete=is_complete)


class FolderScan:
    """The studies of one folder. Each looks only at its own reviews and at those that may have lost their recording."""

    def __init__(self, folder: Folder, cache: WorklistCache, spares: FileIndex, lab: Lab) -> None:
        self._folder, self._cache, self._spares, self._lab = folder, cache, spares, lab
        self._reviews: dict[str, list[os.DirEntry[str]]] = defaultdict(list)
        for name in sorted(folder.files):
            if name.endswith(REVIEW_SUFFIX):
                self._reviews[recording_name(name)].append(folder.files[name])
        names = [name for name in folder.files if may_be_recording(name)]
        self._parts = {
            name: [part.name for part in part_paths(Path(folder.files[name]))]
            for name in names
            if name.lower().endswith(JOIN_SUFFIX)
        }
        joined = {part for parts in self._parts.values() for part in parts}
        self._names = [name for name in names if name not in joined]
        self._loose_names: set[str] = set()
        self._loose = FileIndex()

    def studies(self, sieve: Sieve | None = None) -> Iterator[WorklistEntry]:
        """Yield the latest recordings first. A sieve spares the reading of files that are of no interest."""
        self._update_loose()
        found: dict[str, Finding] = {}
        for name in sorted(self._names, key=self._written_at, reverse=True):
            finding = self._finding(name, sieve)
            if finding and finding.entry:
                found[name] = finding
                yield finding.entry
        if not self._update_loose():
            return
        for name, before in found.items():
            may_differ = before.lacks_sample_digest or self._loose.with_any_of(before.digests)
            finding = self._finding(name, sieve) if may_differ else None
            if finding and finding.entry and finding.entry != before.entry:
                yield finding.entry

    def _update_loose(self) -> bool:
        """Gather the reviews that are not known to be of the recording they are named after. Tell if any is new."""
        listed, files = set(self._names), self._folder.files
        loose: set[str] = set()
        for name, reviews in self._reviews.items():
            if name in listed:
                finding = self._cache.get(files[name].path)
                loose.update(finding.foreign_reviews if finding else ())
            else:
                loose.update(review.name for review in reviews)
        if loose <= self._loose_names:
            return False
        self._loose_names |= loose
        self._loose = FileIndex(files[name] for name in self._loose_names if name in files)
        return True

    def _written_at(self, name: str) -> float:
        with suppress(OSError):
            return self._folder.files[name].stat().st_mtime
        return 0

    def _finding(self, name: str, sieve: Sieve | None) -> Finding | None:
        file = self._folder.files[name]
        finding = self._cache.get(file.path)
        if not (finding and self._still_holds(name, finding)):
            if sieve and not sieve(file, self._reviews.get(name, [])):
                return None
            finding = self._read(name)
        self._cache.put(file.path, finding)
        return finding

    def _still_holds(self, name: str, finding: Finding) -> bool:
        if not finding.stamp or (finding.lacks_sample_digest and self._needs_sample_digests):
            return False
        return finding.stamp == self._stamp(name, finding.digests)

    @property
    def _needs_sample_digests(self) -> bool:
        return bool(self._loose or self._spares)

    def _stamp(self, name: str, digests: tuple[str, ...]) -> bytes:
        files = self._folder.files
        names = [name, *self._parts.get(name, ())]
        sources: list[os.DirEntry[str] | Path] = []
        for each in names:
            sources += [files[one] for one in (each, *companion_names(each)) if one in files]
            sources += self._reviews.get(each, ())
        for stray in self._loose.with_any_of(digests):
            sources += [files[one] for one in (stray.name, recording_name(stray.name)) if one in files]
        return stamp_of([*sources, *self._spares.with_any_of(digests), *self._spares.in_folders(digests)])

    def _read(self, name: str) -> Finding:
        """A failure may pass, as a network's does, so what failed gets no stamp."""
        path, file = Path(self._folder.files[name]), self._folder.prefix + name
        reviews = self._reviews.get(name, [])
        all_foreign = tuple(review.name for review in reviews)
        can_be_kept = _is_unicode(file) and os.access(path, os.R_OK)
        try:
            if not is_recording(path):
                return Finding(None, self._stamp(name, ()) if can_be_kept else b"", (), all_foreign)
            recording = open_recording(path)
            digests = _digests_with_parts(recording, of_samples=self._needs_sample_digests)
            stamp = self._stamp(name, digests)
            indexes = ReviewIndexes(FileIndex(reviews, read_digests=False), self._loose, self._spares)
            entry = read_entry(file, recording, review_files(recording, indexes), self._lab)
            foreign = tuple(each.name for each in reviews if recording.fingerprint not in digests_in(each))
        except (SleepviewerError, OSError) as error:
            return Finding(WorklistEntry(file, State.UNREADABLE, describe(error)), b"", (), all_foreign)
        stamp = stamp if can_be_kept and not entry.has_unreadable_review else b""
        return Finding(entry, stamp, digests, foreign, lacks_sample_digest=not self._needs_sample_digests)


def _digests_with_parts(recording: Recording, *, of_samples: bool) -> tuple[str, ...]:
    parts = {part.recording.fingerprint for part in parts_of(recording)}
    return tuple(sorted(parts | (digests_of(recording) if of_samples else {recording.fingerprint})))


def _is_unicode(name: str) -> bool:
    """A file's name may hold bytes that are no text, which the cache cannot store."""
    return valid_text(name) == name
