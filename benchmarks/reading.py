"""Processor time to open a recording, read a page and read one whole channel, beside the other Python readers.

python benchmarks/reading.py NIGHT.edf
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import edfio
import mne
import numpy as np
import pyedflib

from sleepviewer import open_recording

PAGE_S = 40  # an epoch with padding for the filters
Read = Callable[[int, int, int], Any]  # channel, start and stop in seconds


def sleepviewer_reader(path: Path) -> Read:
    return open_recording(path).read


def pyedflib_reader(path: Path) -> Read:
    reader = pyedflib.EdfReader(str(path))
    rates_hz = reader.getSampleFrequencies()
    return lambda n, start, stop: reader.readSignal(n, int(start * rates_hz[n]), int((stop - start) * rates_hz[n]))


def edfio_reader(path: Path) -> Read:
    signals = edfio.read_edf(path, lazy_load_data=True).signals
    return lambda n, start, stop: signals[n].get_data_slice(start, stop)


def mne_reader(path: Path) -> Read:
    raw = mne.io.read_raw_edf(path, verbose="error")
    return lambda n, start, stop: raw.get_data([n], tmin=start, tmax=stop, verbose="error")


def median_ms(work: Callable[[int], object], runs: int) -> float:
    times_s = []
    for run in range(runs):
        began = time.process_time()
        work(run)
        times_s.append(time.process_time() - began)
    return 1000 * statistics.median(times_s)


def measure(path: Path, reader: Callable[[Path], Read]) -> list[float]:
    recording = open_recording(path)
    channels, duration_s = range(len(recording.channels)), int(recording.duration_s)
    starts_s = np.random.default_rng(0).integers(duration_s - PAGE_S, size=9).tolist()
    opening_ms = median_ms(lambda _: reader(path), 3)
    read = reader(path)
    page_ms = median_ms(lambda run: [read(n, starts_s[run], starts_s[run] + PAGE_S) for n in channels], len(starts_s))
    return [opening_ms, page_ms, median_ms(lambda run: read(run % len(channels), 0, duration_s), 3)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("night", type=Path)
    path = parser.parse_args().night
    print(f"{'ms':12}{'open':>10}{'page':>10}{'channel':>10}")
    for reader in (sleepviewer_reader, pyedflib_reader, edfio_reader, mne_reader):
        name = reader.__name__.removesuffix("_reader")
        print(f"{name:12}" + "".join(f"{figure:10.1f}" for figure in measure(path, reader)))


if __name__ == "__main__":
    main()
