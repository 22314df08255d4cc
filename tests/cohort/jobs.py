"""A job that is quick, and misbehaves as a night's name says. Workers import it from here."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from sleepviewer.cohort.job import Product, attempt
from sleepviewer.core import FormatError


@dataclass(frozen=True)
class CopyJob:
    command = "copy"
    takes_scorings = True

    ending: str = ".out"
    option: str = ""

    def other_inputs(self, night):
        return [night.scoring] if night.scoring else []

    def __call__(self, night):
        name, first_time = night.source.stem, not night.source.with_suffix(".tried").exists()
        if name in ("crashes-once", "hangs-once") and first_time:
            night.source.with_suffix(".pid").write_text(str(os.getpid()))
            night.source.with_suffix(".tried").touch()
            time.sleep(120 if name == "hangs-once" else 0)
        if name == "crashes" or (name == "crashes-once" and first_time):
            os.kill(os.getpid(), signal.SIGTERM)
        if name == "bad":
            raise FormatError("it is bad")
        output = f"{night.name}{self.option}{self.ending}"
        cells = {"pid": os.getpid(), "threads": os.environ.get("OMP_NUM_THREADS")}
        return Product(output, {output: (night.scoring or night.source).read_bytes()}, cells)


def in_this_process(job, nights):
    return ((night, attempt(job, night)) for night in nights)


def write_inputs(folder, *names):
    """Each file holds its own name."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return [Path(folder / name) for name in names]
