"""Time `sleepviewer list` on many studies: the first row, a first visit and a second one.

python benchmarks/worklist_speed.py [--studies 10000] [--signed 0.5] [--folders]

The recordings are tiny but have a full montage. Each review is as large as that of a staged 8-hour night, and all are
links to one file. Every recording has the same samples, which is the worst case for telling whose review is whose.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import edfio
import numpy as np

from sleepviewer import open_review
from sleepviewer.core import MODEL_STAGES, Prediction

EPOCH_COUNT = 960
LABELS = ("EEG F4-M1", "EEG C4-M1", "EEG O2-M1", "EOG E1-M2", "EOG E2-M2", "EMG Chin", "ECG", "Leg L", "Leg R")
LABELS += ("Nasal pressure", "Thermistor", "Thorax", "Abdomen", "Snore", "SpO2", "Pulse")
REVIEW_BYTES = 580_000  # that of the demo night, staged and detected
FIRST_ROW = (
    "import sys, pathlib; from sleepviewer.review.listing.scanning import scan; next(scan(pathlib.Path(sys.argv[1])))"
)


def write_model_study(folder: Path) -> tuple[Path, Path]:
    """Return a recording and its signed review."""
    random = np.random.default_rng(0)
    signals = [edfio.EdfSignal(random.normal(0, 20, EPOCH_COUNT), 1 / 30, label=label) for label in LABELS]
    path = folder / "model.edf"
    edfio.Edf(signals, data_record_duration=30).write(path)
    probabilities = random.dirichlet(np.ones(len(MODEL_STAGES)), EPOCH_COUNT).astype(np.float32)
    embedding = random.normal(size=(EPOCH_COUNT, REVIEW_BYTES // EPOCH_COUNT // 6)).astype(np.float32)
    with open_review(path, "ab") as review:
        review.set_prediction(
            Prediction(
                model="random",
                lost={},
                probabilities=probabilities,
                unscorable=np.zeros(EPOCH_COUNT, bool),
                embedding=embedding,
            )
        )
        review.sign()
    return path, folder / "model.edf.ab.review.json"


def write_studies(folder: Path, count: int, signed_share: float, *, in_folders: bool) -> None:
    recording, review = write_model_study(folder.parent)
    content = recording.read_bytes()
    for number in range(count):
        place = folder / f"study{number}" if in_folders else folder
        place.mkdir(parents=True, exist_ok=True)
        patient = f"P{number // 2} X X Demo_patient".ljust(80).encode()
        (place / f"night{number}.edf").write_bytes(content[:8] + patient + content[88:])
        if number < signed_share * count:
            os.link(review, place / f"night{number}.edf.ab.review.json")
    print(f"{count} studies in {count if in_folders else 1} folders; a review has {review.stat().st_size // 1000} kB")


def timed(title: str, *arguments: str | Path) -> bytes:
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.PIPE).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{title}: {time.perf_counter() - began:.1f} s, CPU {cpu_s:.1f} s", flush=True)
    return output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=10_000)
    parser.add_argument("--signed", type=float, default=0.5, help="the share of studies with a signed review")
    parser.add_argument("--folders", action="store_true", help="give each study a folder of its own")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SLEEPVIEWER_HOME"] = str(Path(scratch) / "user")
        folder = Path(scratch) / "Studies"
        write_studies(folder, options.studies, options.signed, in_folders=options.folders)
        time.sleep(3)  # what has only just been written is not remembered
        timed("First row, with the start of Python", "-c", FIRST_ROW, folder)
        first = timed("First visit", "-m", "sleepviewer", "list", folder, "--json")
        second = timed("Second visit", "-m", "sleepviewer", "list", folder, "--json")
        if first != second or len(json.loads(first)) != options.studies:
            sys.exit("The lists are not whole and alike")


if __name__ == "__main__":
    main()
