"""Time a whole agreement study against 1,000 resamples of one kappa with scikit-learn.

Usage: python benchmarks/agreement_speed.py FOLDER

FOLDER holds five scorers' folders with a stage per line for each night. The study is the whole command, from the
start of its process to its report; scikit-learn's time leaves out importing and reading.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score

from sleepviewer.agreement.night import stacked_codes
from sleepviewer.formats.scorings.reading import read_scoring

RESAMPLES = 1000
RUNS = 3


def study_s(folders: list[Path], ending: str) -> float:
    roles = ("--scorer", "--scorer", "--scorer", "--auto", "--clinical")
    arguments = [str(word) for pair in zip(roles, folders, strict=True) for word in pair]
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        command = [sys.executable, "-m", "sleepviewer", "agree", *arguments, "-o", f"{scratch}/study{ending}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def scikit_learn_s(first: Path, second: Path) -> float:
    nights = []
    for path in sorted(first.iterdir()):
        codes = stacked_codes([read_scoring(path).stages, read_scoring(second / path.name).stages])
        nights.append(codes[:, (codes >= 0).all(axis=0)])
    random = np.random.default_rng(0)
    start = time.perf_counter()
    for _ in range(RESAMPLES):
        cohen_kappa_score(*np.hstack([nights[night] for night in random.integers(len(nights), size=len(nights))]))
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folders = sorted(path for path in parser.parse_args().folder.iterdir() if path.is_dir())
    peer_s = scikit_learn_s(*folders[:2])
    print(f"scikit-learn, {RESAMPLES} resamples of one kappa: {peer_s:.2f} s")
    for ending in (".json", ".html", ".pdf"):
        ours_s = float(np.median([study_s(folders, ending) for _ in range(RUNS)]))
        print(f"sleepviewer agree to {ending}: {ours_s:.2f} s, {peer_s / ours_s:.1f} times as fast")


if __name__ == "__main__":
    main()
