"""What occipital alpha does to the stages, and what it costs.

python benchmarks/occipital_alpha.py RECORDING...

For each recording: the epochs that lie between W and N1, those in which alpha counted, and those that it turned.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from sleepviewer.analysis.occipital_alpha import alpha_weigher
from sleepviewer.core import Rules
from sleepviewer.core.waves import WaveKind
from sleepviewer.detection.waves.find import find_waves
from sleepviewer.formats.recordings import open_recording
from sleepviewer.staging.occipital_alpha import between_wake_and_n1
from sleepviewer.staging.stager import stage_recording


def print_row(path: Path) -> None:
    recording = open_recording(path)
    before = stage_recording(recording)
    started_s = time.process_time()
    after = alpha_weigher(recording)(before, ())
    cpu_s = time.process_time() - started_s
    alpha = find_waves(recording, Rules()).tracks[WaveKind.ALPHA]
    cells = [
        path.name,
        recording.epoch_count,
        "no occipital EEG" if alpha.is_stand_in else np.count_nonzero(alpha.seconds() > 15),
        before.stages.count("W"),
        np.count_nonzero(between_wake_and_n1(before.probabilities)),
        np.count_nonzero(after.probabilities[:, 0] > before.probabilities[:, 0]),
        after.stages.count("W") - before.stages.count("W"),
        f"{cpu_s:.3f}",
    ]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recordings", type=Path, nargs="+")
    print(
        "| Recording | Epochs | Over half alpha | W before | Between W and N1 | Alpha counted | Turned to W | CPU, s |"
    )
    print("|---|---|---|---|---|---|---|---|")
    for path in parser.parse_args().recordings:
        print_row(path)


if __name__ == "__main__":
    main()
