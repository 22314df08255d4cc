"""Match detected heartbeats to the labels of MIT-BIH and Apnea-ECG records, also at other rates, gains and signs.

python benchmarks/heartbeats.py DATA    (the folder that holds heartbeats/ and apnea-ecg/)
"""

import argparse
from pathlib import Path

import numpy as np
import wfdb
from scipy.signal import resample_poly

from sleepviewer.core import Floats
from sleepviewer.detection.heartbeats import find_heartbeats

TOLERANCE_S = 0.15  # as in ANSI/AAMI EC57
BEAT_SYMBOLS = list("NLRBAaJSVrFejnE/fQ?")
VARIANTS = {"As recorded": (None, 1), "Inverted, a thousandth, 512 Hz": (512, -1e-3), "64 Hz": (64, 1)}


def labelled_record(signal: Path, labels: Path, ending: str) -> tuple[Floats, int, Floats]:
    """Return the first lead, its rate, and the times of the labelled beats."""
    record, marks = wfdb.read_record(signal, layout="uniform"), wfdb.read_annotations(labels, annotator=ending)
    samples, rate_hz = record.signals.values[:, 0], int(record.metadata.fs)
    return samples, rate_hz, marks.sample[np.isin(marks.symbol, BEAT_SYMBOLS) & (marks.sample < len(samples))] / rate_hz


def matched_share(times_s: Floats, others_s: Floats) -> float:
    """Return the share of times that have one of the others nearby. Each of those serves once."""
    nearest = np.round(np.interp(times_s, others_s, np.arange(len(others_s)))).astype(int)
    return len(set(nearest[np.abs(others_s[nearest] - times_s) <= TOLERANCE_S])) / len(times_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    records = [(path.with_suffix(""), path.with_suffix(""), "atr") for path in sorted(data.glob("heartbeats/*.hea"))]
    records.append((data / "apnea-ecg/raw/a01", data / "apnea-ecg/a01", "qrs"))
    print("Sensitivity / positive predictive value, %\n")
    print("| Record | Beats |", " | ".join(VARIANTS), "|\n|---|---|---|---|---|")
    for record in records:
        samples, own_hz, labelled_s = labelled_record(*record)
        cells = []
        for rate_hz, gain in VARIANTS.values():
            found_s = find_heartbeats(gain * resample_poly(samples, rate_hz or own_hz, own_hz), rate_hz or own_hz)
            cells.append(
                f"{100 * matched_share(labelled_s, found_s):.2f} / {100 * matched_share(found_s, labelled_s):.2f}"
            )
        print(f"| {record[0].name} | {len(labelled_s):,} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
