"""Time all detection against psgscoring's, for the same events.

    python benchmarks/detection_speed.py NIGHT.edf [--runs 3] [--pipeline]

Each run is a fresh process, from its imports to its events. psgscoring gets every channel at its own rate and runs only
the detectors that we have, which is the fastest way to use it; --pipeline times its documented entry point as well.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # psgscoring loads ONNX Runtime
POSITION_CODES = ((1, "Supine"), (2, "Left"), (3, "Right"), (4, "Prone"))


def sleepviewer(path: Path) -> int:
    from sleepviewer.analysis.lab import Lab
    from sleepviewer.analysis.night import NightAnalysis
    from sleepviewer.core import Rules, Scoring, Stage
    from sleepviewer.formats.recordings import open_recording

    recording = open_recording(path)
    analysis = NightAnalysis(recording, Lab(Rules(position_codes=POSITION_CODES)))
    scoring = analysis.settled(Scoring(stages=(Stage.N2,) * recording.epoch_count))
    found = analysis.detect(scoring)
    if found.notices:
        raise SystemExit(f"not every detector ran: {found.notices}")
    return len(found.events)


def psgscoring_detectors(path: Path) -> int:
    import psgscoring
    from psgscoring.arousal_unet import detect_arousals_unet

    from benchmarks.detection_peer import peer_breathing, peer_signals
    from sleepviewer.core import Kind
    from sleepviewer.formats.recordings import open_recording

    recording = open_recording(path)
    stages = ["N2"] * recording.epoch_count
    eeg, eog, chin, spo2, snore, position = (
        next(peer_signals(recording, kind))
        for kind in (Kind.EEG, Kind.EOG, Kind.EMG_CHIN, Kind.SPO2, Kind.SNORE, Kind.POSITION)
    )
    (left, leg_hz), (right, _) = peer_signals(recording, Kind.EMG_LEG)
    breathing = peer_breathing(recording, stages)
    results = [
        detect_arousals_unet(*eeg, *eog, *chin, stages, min_interval_s=10, weight="unet_v2"),
        psgscoring.analyze_spo2(*spo2, stages),
        psgscoring.analyze_plm(left, right, leg_hz, stages, breathing, leg_unit="uV", event_list_cap=None),
        psgscoring.analyze_snore(*snore, stages),
        psgscoring.analyze_position(*position, stages, breathing),
    ]
    if failures := [result["error"] for result in results if not result["success"]]:
        raise SystemExit(f"not every detector ran: {failures}")
    return len(breathing) + sum(len(result.get("events", result.get("desaturations", ()))) for result in results)


def psgscoring_pipeline(path: Path) -> int:
    import mne
    import psgscoring

    os.environ["PSGSCORING_AROUSAL_DETECTOR"] = "unet_v2"
    raw = mne.io.read_raw_edf(path, preload=True, verbose="error")
    return len(psgscoring.run_pneumo_analysis(raw, ["N2"] * int(raw.duration // 30))["respiratory"]["events"])


CONTENDERS = {function.__name__: function for function in (sleepviewer, psgscoring_detectors, psgscoring_pipeline)}


def timed(name: str, path: Path) -> list[float]:
    """Return the wall seconds, CPU seconds, peak MiB and number of events of one run."""
    command = [sys.executable, "-m", "benchmarks.detection_speed", str(path.resolve()), "--only", name]
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[1])
    return [time.perf_counter() - start, *map(float, output.stdout.split()[-3:])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("night", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--pipeline", action="store_true")
    parser.add_argument("--only", choices=CONTENDERS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.only:
        count = CONTENDERS[arguments.only](arguments.night)
        print(time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, count)
        return
    print("| | Wall, s | CPU, s | Peak MiB | Events | Our share of wall time | Of CPU time |\n" + "|---" * 7 + "|")
    ours = None
    for name in list(CONTENDERS)[: 3 if arguments.pipeline else 2]:
        runs = [timed(name, arguments.night) for _ in range(arguments.runs)]
        wall_s, cpu_s, mib, count = map(statistics.median, zip(*runs, strict=True))
        ours = ours or (wall_s, cpu_s)
        shares = f"{ours[0] / wall_s:.2f} | {ours[1] / cpu_s:.2f}"
        print(f"| {name} | {wall_s:.1f} | {cpu_s:.1f} | {mib:.0f} | {count:.0f} | {shares} |")


if __name__ == "__main__":
    main()
