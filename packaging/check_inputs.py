"""The simulated studies and the settings that check.py gives to an installed Sleepviewer."""

import sys
from pathlib import Path

from sleepviewer import open_recording
from sleepviewer.formats.scorings.writing import write_scoring
from sleepviewer.review.rounds.drawing import draw_round
from sleepviewer.review.settings import Settings, save_settings
from sleepviewer.simulation.night import write_simulated_night
from sleepviewer.simulation.video import write_night_with_video

sys.path.append(str(Path(__file__).resolve().parents[1]))

from tests.formats.scorings.made_up_files import FILES
from tests.rounds import do_round, lab_folder

ROUND = "rounds/First.round.json"
_PATIENT_FIELD_START = 8


def write_inputs(folder: Path) -> None:
    """Fill an empty folder, and save settings whose outbox lies in it."""
    for name in ("lab", "outbox", "shared"):
        (folder / name).mkdir()
    save_settings(Settings(scorer="ab", outbox_folder=str(folder / "outbox"), outbox_endings=(".hl7", ".fhir.json")))
    for name in ("book.xlsx", "challenge.arousal"):
        (folder / name).write_bytes(FILES[name][0])
    _write_scored_nights(folder / "lab")
    open_recording(folder / "lab" / "a.edf").to_mne().crop(0, 60).save(folder / "other_raw.fif", verbose="error")
    write_night_with_video(folder / "video.edf", hours=0.3)
    drawn = draw_round(lab_folder(folder / "rounds"), "ab", ["cd"], name="First")
    for scorer in ("ab", "cd"):
        do_round(drawn.path, scorer)


def _write_scored_nights(folder: Path) -> None:
    for seed, name in enumerate("abcd"):
        truth = write_simulated_night(folder / f"{name}.edf", hours=0.5, seed=seed, ahi=30)
        write_scoring(truth, folder / f"{name}.csv")
        write_scoring(truth, folder / f"{name}.events.csv")
        with (folder / f"{name}.edf").open("r+b") as file:  # training needs several patients
            file.seek(_PATIENT_FIELD_START)
            file.write(f"{name} X X Simulated_night".ljust(80).encode())
