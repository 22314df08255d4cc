"""BrainVision, EEGLAB, FIF and the other formats that mne reads, as a recording."""

import datetime as dt
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mne
import numpy as np
from msgspec.structs import replace
from numpy.typing import DTypeLike

from sleepviewer.core import Annotation, Channel, Floats, FormatError, Gap, Kind, Patient, Recording, Start
from sleepviewer.core.channels import MICROVOLTS_PER_UNIT, READING_KINDS
from sleepviewer.formats.channels.labels import recognised
from sleepviewer.formats.recording_checks import annotation_notices, check_duration, gap_notices
from sleepviewer.formats.spelling import printable
from sleepviewer.formats.watched_file import WatchedFile, fingerprint

_WINDOW_VALUES = 2**21  # of all channels together, read at a time
_SKIP = "BAD_ACQ_SKIP"
_JOINS = ("New Segment", "boundary", "EDGE boundary")
# Most readers call every channel "eeg" unless told otherwise, so that type says nothing.
_KINDS = {
    "eog": Kind.EOG,
    "ecg": Kind.ECG,
    "emg": Kind.EMG_OTHER,
    "stim": Kind.MARKER,
    "temperature": Kind.TEMPERATURE,
}


def read_with_mne(path: Path) -> Recording:
    with _refusing(f"Cannot open {path.name}"):
        raw = _raw(path)
        duration_s = int(raw.n_times) / raw.info["sfreq"]
        if not duration_s > 0:
            raise FormatError("it holds no data")
        check_duration(duration_s)
        files = [_watched(Path(name)) for name in raw.filenames if name and Path(name).is_file()]
        channels, gains = _channels(raw)
        annotations, gaps = _annotations(raw)
        start = _start(raw)
        joined = any(onset_s > 0 and text.startswith(_JOINS) for onset_s, _, text in annotations)
        notices = ("The file joins separate stretches; clock times after a join may be wrong.",) if joined else ()
        return Recording(
            path=path,
            channels=channels,
            duration_s=duration_s,
            start=start,
            patient=_patient(raw.info["subject_info"] or {}),
            fingerprint=fingerprint(files[0], (len(channels), duration_s, str(start.date), str(start.time))),
            source=MneSource(path.absolute(), raw, files, gains, gaps),
            gaps=gaps,
            annotations=annotations,
            notices=(*notices, *gap_notices(gaps), *annotation_notices(annotations, duration_s)),
        )


class MneSource:
    """Keeps the last window of all channels, since mne reads them all whichever one is asked for."""

    def __init__(self, path: Path, raw: Any, files: list[WatchedFile], gains: list[float], gaps: tuple[Gap, ...]):
        self._path, self._raw, self._files, self._gains, self._gaps = path, raw, files, gains, gaps
        self._lock = threading.Lock()
        self._window = (0, np.empty((len(gains), 0)))

    def __reduce__(self) -> tuple[Any, ...]:
        # Without mne's object, which may hold all the samples.
        return MneSource, (self._path, None, self._files, self._gains, self._gaps)

    def read(self, channel: int, first: int, count: int, dtype: DTypeLike) -> Floats:
        samples = np.full(count, np.nan, dtype)
        self._check()
        with self._lock, _refusing(f"Cannot read {self._path.name}"):
            if self._raw is None:
                self._raw = _raw(self._path)
            step = max(1, _WINDOW_VALUES // len(self._gains))
            end = min(first + count, self._raw.n_times)
            for start in range(max(first, 0), end, step):
                stop = min(start + step, end)
                samples[start - first : stop - first] = self._all_channels(start, stop)[channel] * self._gains[channel]
            rate_hz = self._raw.info["sfreq"]
        for onset_s, duration_s in self._gaps:
            start, stop = (max(round(time_s * rate_hz) - first, 0) for time_s in (onset_s, onset_s + duration_s))
            samples[start:stop] = np.nan
        return samples

    def _all_channels(self, start: int, stop: int) -> Floats:
        first, data = self._window
        if not first <= start <= stop <= first + data.shape[1]:
            first, data = start, self._raw.get_data(start=start, stop=stop, verbose="error")
            self._check()
            self._window = first, data
        return data[:, start - first : stop - first]

    def _check(self) -> None:
        for file in self._files:
            file.check()


@contextmanager
def _refusing(what: str) -> Iterator[None]:
    """mne's readers meet a damaged file with errors of every type."""
    try:
        yield
    except Exception as error:
        cause = " ".join(str(error).split())[:300]
        if not isinstance(error, FormatError | OSError | ImportError):
            cause = f"it is damaged, or not what its ending says ({cause or type(error).__name__})"
        raise FormatError(f"{what}: {printable(cause)}") from error


def _raw(path: Path) -> Any:
    return mne.io.read_raw(path, verbose="error")


def _watched(path: Path) -> WatchedFile:
    with io.FileIO(path) as file:
        return WatchedFile(path, file, 0, path.stat().st_size)


def _channels(raw: Any) -> tuple[tuple[Channel, ...], list[float]]:
    """Return the channels, and the factors from mne's values to their units."""
    rate_hz = float(raw.info["sfreq"])
    types = raw.get_channel_types()
    in_volts = [one["unit"] == mne.io.constants.FIFF.FIFF_UNIT_V for one in raw.info["chs"]]
    units = ["uV" if volts and type_ != "stim" else "" for volts, type_ in zip(in_volts, types, strict=True)]
    labelled = [Channel(printable(n), rate_hz, unit, Kind.UNKNOWN) for n, unit in zip(raw.ch_names, units, strict=True)]
    channels, gains = [], []
    for position, (channel, type_) in enumerate(zip(recognised(labelled), types, strict=True)):
        if type_ in _KINDS and channel.kind in (Kind.UNKNOWN, Kind.EEG):
            channel = replace(channel, kind=_KINDS[type_])
        gain = 1e6 if channel.is_voltage else 1.0
        if channel.unit in MICROVOLTS_PER_UNIT and channel.kind in READING_KINDS:
            channel, gain = replace(channel, unit=""), _reading_gain(raw, position)
        channels.append(channel)
        gains.append(gain)
    return tuple(channels), gains


def _reading_gain(raw: Any, position: int) -> float:
    """A saturation of 97 that mne takes for a voltage arrives as 97 V or as 97 µV, depending on the format."""
    starts = np.linspace(0, raw.n_times - 1, 16, dtype=int)
    values = np.abs([raw.get_data([position], start, start + 1, verbose="error") for start in starts])
    return 1 if (values > 0.01).any() else 1e6


def _annotations(raw: Any) -> tuple[tuple[Annotation, ...], tuple[Gap, ...]]:
    found = [
        Annotation(
            round(float(one["onset"] - raw.first_time), 7), float(one["duration"]) or None, str(one["description"])
        )
        for one in raw.annotations
    ]
    gaps = tuple(Gap(onset_s, duration_s) for onset_s, duration_s, text in found if text == _SKIP and duration_s)
    return tuple(one for one in found if one.text != _SKIP), gaps


def _start(raw: Any) -> Start:
    if raw.info["meas_date"] is None:
        return Start()
    moment = raw.info["meas_date"] + dt.timedelta(seconds=raw.first_time)
    return Start(moment.date(), moment.time())


def _patient(subject: Any) -> Patient:
    name = " ".join(filter(None, (subject.get(f"{part}_name") for part in ("first", "middle", "last"))))
    sex = {1: "M", 2: "F"}.get(subject.get("sex"), "")
    return Patient(printable(name), printable(subject.get("his_id") or ""), sex, subject.get("birthday"))
