"""An open recording: its description in memory, its samples on disk."""

import copy
import datetime as dt
import hashlib
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import DTypeLike

from sleepviewer.core.arrays import Floats
from sleepviewer.core.channels import Channel, Derivation
from sleepviewer.core.late import Late
from sleepviewer.core.stages import EPOCH_S

DAY_S = 86_400
# Keeps 0.1 * 30 from rounding up to the fourth sample.
_ROUNDING = 1e-6
# What de-identifying tools write in place of the date.
_DUMMY_DATES = frozenset(
    {dt.date(1899, 12, 30), *(dt.date(year, 1, 1) for year in (1, 1900, 1970, 1980, 1985, 2000, 2001))}
)


class Start(Struct, frozen=True):
    """When the first sample was taken, as far as is known. There is no time zone."""

    date: dt.date | None = None
    time: dt.time | None = None

    @property
    def real_date(self) -> dt.date | None:
        return None if self.date in _DUMMY_DATES else self.date

    @property
    def has_clock(self) -> bool:
        """Midnight sharp without a real date is a placeholder."""
        return self.time is not None and (self.time != dt.time() or self.real_date is not None)

    @property
    def time_of_day_s(self) -> float:
        """Zero where the time is unknown, so that the clock then shows the elapsed time."""
        time = self.time or dt.time()
        return time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6

    def clock(self, elapsed_s: float) -> str:
        """Return the time of day, as HH:MM:SS, that many seconds after the start."""
        seconds = math.floor(self.time_of_day_s + elapsed_s + _ROUNDING) % DAY_S
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


class Patient(Struct, frozen=True):
    name: str = ""
    identifier: str = ""
    sex: str = ""
    birth_date: dt.date | None = None
    header_line: str = ""  # the EDF patient field as it stands, which a scoring copies

    def age_years(self, day: dt.date | None) -> int | None:
        born = self.birth_date
        if not born or not day or born > day:
            return None
        return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def study_key(fingerprint: str, patient: Patient) -> str:
    """Return what tells a study from any other, and names nobody."""
    return hashlib.blake2b(ascii((fingerprint, patient.header_line)).encode(), digest_size=16).hexdigest()


class Annotation(NamedTuple):
    onset_s: float
    duration_s: float | None
    text: str


class Gap(NamedTuple):
    onset_s: float
    duration_s: float


class SampleSource(Protocol):
    """Where samples come from. It can be pickled, and read from several threads."""

    def read(self, channel: int, first: int, count: int, dtype: DTypeLike) -> Floats:
        """Return a new array in the channel's own unit. Sample n lies at n / rate_hz; NaN where there is none."""


@dataclass(frozen=True, eq=False)
class Recording:
    path: Path
    channels: tuple[Channel, ...]
    duration_s: float  # from the first sample to the end of the last, gaps included
    start: Start
    patient: Patient
    fingerprint: str  # tells this night from any other, and survives renaming and copying
    source: SampleSource
    gaps: tuple[Gap, ...] = ()
    # The first use of either may visit every record of the file, so the window draws its first page before.
    annotations: Late[Annotation] = Late()  # noqa: RUF009
    notices: Late[str] = Late()  # noqa: RUF009  # what was repaired or left out, in plain words
    device: str = ""  # as the file names it

    @property
    def epoch_count(self) -> int:
        """The number of whole epochs."""
        return int((self.duration_s + _ROUNDING) // EPOCH_S)

    @property
    def second_count(self) -> int:
        """The number of whole seconds."""
        return int(self.duration_s + _ROUNDING)

    def with_patient(self, patient: Patient) -> "Recording":
        """Return the recording under corrected details. `dataclasses.replace` would read all its annotations."""
        corrected = copy.copy(self)
        object.__setattr__(corrected, "patient", patient)
        return corrected

    def read(self, channel: int, start_s: float, stop_s: float, dtype: DTypeLike = np.float64) -> Floats:
        """Return the samples from `start_s` up to `stop_s`: voltages in microvolts, NaN in gaps and past the ends."""
        if not 0 <= channel < len(self.channels):
            raise IndexError(f"there is no channel {channel}; the recording has 0 to {len(self.channels) - 1}")
        if stop_s < start_s:
            raise ValueError(f"the stop, {stop_s} s, lies before the start, {start_s} s")
        described = self.channels[channel]
        first = sample_at(start_s, described.rate_hz)
        samples = self.source.read(channel, first, sample_at(stop_s, described.rate_hz) - first, dtype)
        if described.gain != 1:
            samples *= described.gain
        return samples

    def read_derivation(self, derivation: Derivation, start_s: float = 0, stop_s: float | None = None) -> Floats:
        """Return a derivation in single precision, by default for the whole night."""
        stop_s = self.duration_s if stop_s is None else stop_s
        (channel, weight), *others = derivation.terms
        total = self.read(channel, start_s, stop_s, np.float32)
        if weight != 1:
            total *= weight
        for channel, weight in others:
            total += weight * self.read(channel, start_s, stop_s, np.float32)
        return total

    def to_mne(self) -> Any:
        """Return the whole recording as an `mne.io.Raw`."""
        from sleepviewer.core.mne_raw import to_mne_raw

        return to_mne_raw(self)


def sample_at(time_s: float, rate_hz: float) -> int:
    """Return the number of the first sample at or after a time."""
    return math.ceil(time_s * rate_hz - _ROUNDING)
