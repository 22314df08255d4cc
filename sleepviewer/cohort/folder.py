"""A cohort's output folder. It remembers what it wrote, so that it can resume, and replaces nothing else."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import msgspec
from msgspec import Struct

from sleepviewer.cohort.job import SUMMARY, CohortNight, Job, Product, SummaryCell
from sleepviewer.cohort.nights import possible_names
from sleepviewer.cohort.signature import digest
from sleepviewer.core import SleepviewerError
from sleepviewer.core.files import write_atomically
from sleepviewer.core.json_bytes import read_stored_json, stored_json
from sleepviewer.core.locks import take_lock
from sleepviewer.core.permissions import make_folder_like

_LEDGER = ".sleepviewer"


class Record(Struct, frozen=True):
    """What was made of a night."""

    source: str
    signature: str
    output: str
    digests: dict[str, str]  # of its outputs, by their path from the folder
    cells: dict[str, SummaryCell]


class OutputFolder:
    def __init__(self, path: Path, job: Job, sources: Sequence[Path]) -> None:
        self.path = path
        self._sources = [source for source in sources if source.exists()]
        self._records = path / _LEDGER / f"{job.command}{job.ending}"
        self._summary_digests = path / _LEDGER / "summary"

    @contextmanager
    def opened(self) -> Iterator[None]:
        make_folder_like(self._records, self._sources)
        try:
            lock = take_lock(self.path / _LEDGER / "lock")
        except filelock.Timeout:
            raise SleepviewerError(f"another run is writing to {self.path}; wait, or choose another folder") from None
        try:
            self._check_summary()
            yield
        finally:
            lock.release()

    def _record(self, name: str) -> Record | None:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return read_stored_json(self._record_path(name).read_bytes(), Record)
        return None

    def named(self, night: CohortNight, unshared: Sequence[str]) -> CohortNight:
        """Give a night the name that it had before, even if it has moved, or else the first that no other has had."""
        known = {name: record for name in possible_names(night.source) if (record := self._record(name))}
        own = [name for name, record in known.items() if record.source == str(night.source)]
        moved = [name for name in unshared if name in known and known[name].signature == night.signature]
        free = [name for name in unshared if name not in known]
        return night._replace(name=(own or moved or free)[0])

    def finished(self, night: CohortNight) -> Record | None:
        record = self._record(night.name)
        if not record or record.signature != night.signature:
            return None
        return record if all((self.path / name).is_file() for name in record.digests) else None

    def earlier_outputs(self, night: CohortNight) -> list[Path]:
        """Return what an earlier run left of a night. Raises if somebody has changed it since."""
        record = self._record(night.name)
        digests = record.digests if record else {}
        for name, written in digests.items():
            self._check_unchanged(name, written)
        return [self.path / name for name in digests]

    def keep(self, night: CohortNight, product: Product) -> Record:
        digests = {name: digest(content) for name, content in product.files.items()}
        earlier = self.earlier_outputs(night)
        for name in digests:
            if self.path / name not in earlier:
                self._check_unchanged(name, digests[name])
        # In this order, a kill at any moment leaves no output that the record does not know.
        for path in earlier:
            path.unlink(missing_ok=True)
        record = Record(str(night.source), night.signature, product.output, digests, product.cells)
        write_atomically(self._record_path(night.name), stored_json(record, float), night.source)
        for name, content in product.files.items():
            make_folder_like((self.path / name).parent, self._sources)
            write_atomically(self.path / name, content, night.source)
        return record

    def keep_summary(self, content: bytes) -> None:
        known = self._check_summary()
        # The earlier digests stay, in case that the table cannot be replaced while a spreadsheet has it open.
        write_atomically(self._summary_digests, "\n".join(sorted({*known, digest(content)})).encode(), self._sources)
        write_atomically(self.path / SUMMARY, content, self._sources)

    def _check_summary(self) -> list[str]:
        known = self._summary_digests.read_text("latin-1").split() if self._summary_digests.exists() else []
        self._check_unchanged(SUMMARY, *known)
        return known

    def _check_unchanged(self, name: str, *digests: str) -> None:
        path = self.path / name
        if path.exists() and digest(path.read_bytes()) not in digests:
            raise SleepviewerError(f"{path} was written or changed by someone else, and stays; move it and run again")

    def _record_path(self, name: str) -> Path:
        return self._records / f"{name.casefold()}.json"
