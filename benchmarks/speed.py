"""Run every speed benchmark beside its peers, one after another. Leave the machine otherwise idle.

python benchmarks/speed.py NIGHT.edf --peers PYTHON --scorers FOLDER

PYTHON is an interpreter that has yasa and mne-qt-browser; FOLDER holds five scorers' folders of stage files.
"""

import argparse
import subprocess
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("night")
    parser.add_argument("--peers", required=True)
    parser.add_argument("--scorers", required=True)
    given = parser.parse_args()
    benchmarks = {
        "window_speed": [given.night, "--peers", given.peers, "--large"],
        "opening_speed": [given.night],
        "staging_speed": [given.night, "--yasa-python", given.peers],
        "detection_speed": [given.night],
        "agreement_speed": [given.scorers],
        "reading": [given.night],
    }
    for name, arguments in benchmarks.items():
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments], check=True)


if __name__ == "__main__":
    main()
