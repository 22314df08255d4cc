"""Match detected spindles to a scorer's, and show in which of a scorer's stages each kind of wave falls.

python benchmarks/waves.py DATA    (the folder that holds spindles/ and recordings/)
"""

import argparse
import time
from pathlib import Path

import numpy as np

from sleepviewer.core import EPOCH_S, MODEL_STAGES, Floats, Rules
from sleepviewer.core.waves import WaveKind
from sleepviewer.detection.waves.find import find_waves
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.scorings.reading import read_scoring

LEAST_OVERLAP = 0.2  # of a pair's union
N3_S = 6
COUNTED = (WaveKind.SPINDLE, WaveKind.K_COMPLEX)


def matched_count(found_s: Floats, marked_s: Floats) -> int:
    """Return how many marks have a detection of their own that overlaps them enough."""
    shared_s = np.minimum.outer(marked_s[:, 1], found_s[:, 1]) - np.maximum.outer(marked_s[:, 0], found_s[:, 0])
    union_s = np.maximum.outer(marked_s[:, 1], found_s[:, 1]) - np.minimum.outer(marked_s[:, 0], found_s[:, 0])
    overlaps = shared_s / union_s
    return len(set(overlaps.argmax(axis=1)[overlaps.max(axis=1) >= LEAST_OVERLAP]))


def print_spindles(folder: Path) -> None:
    found_s = find_waves(open_recording(folder / "spindles.edf"), Rules()).tracks[WaveKind.SPINDLE].spans_s
    marked_s = np.loadtxt(folder / "spindles-events.csv", delimiter=",", skiprows=1, usecols=(0, 1)).cumsum(axis=1)
    matched = matched_count(found_s, marked_s)
    print(
        f"Spindles: {len(marked_s)} marked, {len(found_s)} found; sensitivity {matched / len(marked_s):.2f}, "
        f"precision {matched / len(found_s):.2f}, F1 {2 * matched / (len(marked_s) + len(found_s)):.2f}"
    )


def print_by_stage(path: Path) -> None:
    recording = open_recording(path)
    stages = read_scoring(path.with_stem(f"{path.stem}_reference"), recording).stages
    epochs_of = {
        stage: [at for at, one in enumerate(stages) if one is stage] for stage in MODEL_STAGES if stage in stages
    }
    start_s = time.process_time()
    tracks = find_waves(recording, Rules()).tracks
    print(f"\n{path.stem}: {recording.duration_s / 3600:.1f} h in {time.process_time() - start_s:.2f} s of CPU")
    slow_s = tracks[WaveKind.SLOW_WAVE].seconds()
    rows = {f"{kind}, a minute": tracks[kind].counts() * 60 / EPOCH_S for kind in COUNTED}
    rows["alpha, s an epoch"] = tracks[WaveKind.ALPHA].seconds()
    rows[f"{N3_S} s of slow waves, % of epochs"] = np.where(np.isnan(slow_s), np.nan, 100 * (slow_s >= N3_S))
    print(" " * 32, *(f"{f'{stage} ({len(epochs)})':>9}" for stage, epochs in epochs_of.items()))
    for name, values in rows.items():
        print(f"{name:32}", *(f"{np.nanmean(values[epochs]):9.1f}" for epochs in epochs_of.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print_spindles(data / "spindles")
    for name in ("ucd018.edf", "sc4001-excerpt.edf"):
        print_by_stage(data / "recordings" / name)


if __name__ == "__main__":
    main()
