"""Time the window from its start to its suggestions, on a night that nobody has opened.

python benchmarks/opening_speed.py NIGHT.edf [--runs 3]

The window runs off screen. A suggestion counts once it is saved, a moment after it is on the screen.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_POLL_S, _PATIENCE_S = 0.02, 120
MILESTONES: dict[str, Callable[[dict[str, Any]], object]] = {
    "A stage for the page shown": lambda review: review["suggestions"][review["epoch"]],
    "Breathing suggestions": lambda review: "breathing" in (review["detections"] or {}).get("passes", ()),
    "A stage for every epoch": lambda review: all(review["suggestions"]),
    "All suggestions": lambda review: "arousals" in (review["detections"] or {}).get("passes", ()),
}


def times_s(night: Path) -> dict[str, float]:
    reached: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copy(night, folder)
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "SLEEPVIEWER_HOME": f"{folder}/home"}
        start_s, seen = time.perf_counter(), None
        with subprocess.Popen([sys.executable, "-m", "sleepviewer", copy], env=environment) as window:
            while len(reached) < len(MILESTONES) and time.perf_counter() - start_s < _PATIENCE_S:
                time.sleep(_POLL_S)
                for path in Path(folder).glob("*.review.json"):
                    if seen != path.stat().st_mtime_ns:
                        seen, now_s = path.stat().st_mtime_ns, time.perf_counter() - start_s
                        review = json.loads(path.read_bytes())
                        reached = {name: now_s for name, holds in MILESTONES.items() if holds(review)} | reached
            window.kill()
    return reached


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("night", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    runs = [times_s(arguments.night) for _ in range(arguments.runs)]
    for name in MILESTONES:
        print(f"{name}: {statistics.median(run.get(name, float('nan')) for run in runs):.1f} s")


if __name__ == "__main__":
    main()
