"""Time `stage` against YASA and GSSC's own code, and `detect` against YASA and psgscoring, as processes. Needs Linux.

Usage: python benchmarks/staging_speed.py NIGHT.edf --yasa-python PYTHON [--runs 3] [--skip-gssc]

PYTHON is the interpreter of an environment that has `yasa`. GSSC runs once, since it takes minutes.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from sleepviewer import open_recording
from sleepviewer.core import Kind

PROJECT = Path(__file__).parents[1]
YASA = """
import sys, mne, yasa
path, eeg, eog = sys.argv[1:]
raw = mne.io.read_raw_edf(path, include=[eeg, eog], preload=True)
yasa.SleepStaging(raw, eeg_name=eeg, eog_name=eog).predict()
"""
# GSSC's loader predates torch's refusal of pickled modules.
GSSC = """
import os, sys, mne
os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
from gssc.infer import EEGInfer
path, eeg, eog = sys.argv[1], sys.argv[2].split(","), sys.argv[3].split(",")
raw = mne.io.read_raw_edf(path, include=eeg + eog, preload=True)
EEGInfer(use_cuda=False).mne_infer(raw, eeg=eeg, eog=eog)
"""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mib: float


def cost_of(command: list[str]) -> Cost:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=log, stderr=log, cwd=PROJECT).pid, 0)
        wall_s = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(log.read().decode())
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(title: str, ours: list[str], peer: str, theirs: list[str], runs: int, peer_runs: int) -> None:
    rounds = [(cost_of(ours), cost_of(theirs) if run < peer_runs else None) for run in range(runs)]
    our, their = (
        Cost(*map(statistics.median, zip(*filter(None, side), strict=True))) for side in zip(*rounds, strict=True)
    )
    print(f"\n{title}\n{'':12} {'wall, s':>8} {'CPU, s':>8} {'peak MiB':>9}")
    for name, cost in (("Sleepviewer", our), (peer, their)):
        print(f"{name:12} {cost.wall_s:8.1f} {cost.cpu_s:8.1f} {cost.peak_mib:9.0f}")
    print(f"{'ratio':12}", *(f"{mine / other:8.3f}" for mine, other in zip(our, their, strict=True)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("night", type=os.path.abspath)
    parser.add_argument("--yasa-python", required=True)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--skip-gssc", action="store_true")
    arguments = parser.parse_args()
    channels = open_recording(arguments.night).channels
    eeg, eog = ([channel.label for channel in channels if channel.kind is kind] for kind in (Kind.EEG, Kind.EOG))
    central = next((label for label in eeg if "C4" in label), eeg[0])
    with tempfile.TemporaryDirectory() as folder:
        stage = [sys.executable, "-m", "sleepviewer", "stage", arguments.night, "-o", str(Path(folder, "stages.csv"))]
        yasa = [arguments.yasa_python, "-c", YASA, arguments.night, central, eog[0]]
        one_pair = [*stage, "--eeg", central, "--eog", eog[0]]
        compare("One EEG and one EOG", one_pair, "YASA", yasa, arguments.runs, arguments.runs)
        events = Path(folder, "events.edf")
        detect = [sys.executable, "-m", "sleepviewer", "detect", arguments.night, "-o", str(events)]
        psgscoring = [sys.executable, "-m", "benchmarks.detection_speed", arguments.night]
        both = ["sh", "-c", f"{shlex.join(yasa)} && {shlex.join(psgscoring)} --only psgscoring_detectors"]
        compare("Staging and all detection", detect, "The two", both, arguments.runs, arguments.runs)
        if not arguments.skip_gssc:
            gssc = [sys.executable, "-c", GSSC, arguments.night, ",".join(eeg), ",".join(eog)]
            compare(f"Full montage of {len(eeg)} EEG and {len(eog)} EOG", stage, "GSSC", gssc, arguments.runs, 1)


if __name__ == "__main__":
    main()
