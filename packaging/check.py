"""Use every feature of an installed Sleepviewer, away from the checkout: python packaging/check.py PROGRAM

What a build has left out shows only when it is used, so this reaches each library that is imported late. PROGRAM is
the `sleepviewer` of a virtual environment, or of the standalone build that was made last.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from check_inputs import ROUND, write_inputs

HERE = Path(__file__).resolve().parent
_PATIENCE_S = 900

# Each command, with words that it must print. The window has countersigned video.edf by then.
COMMANDS = {
    "--version": "sleepviewer",
    "--help": "reliability",
    "stage lab/a.edf -o staged.edf": "staged.edf",
    "detect lab/a.edf --scoring staged.edf -o events.xml --minutes minutes.csv": "events.xml",
    "detect lab/a.edf --waves -o waves.events.csv": "waves.events.csv",
    "report lab/a.edf --scoring events.xml -o report.pdf": "report.pdf",
    "report video.edf -o report.html": "report.html",
    "export events.xml --recording lab/a.edf --embed -o embedded.edf": "embedded.edf",
    "export book.xlsx -o book.csv": "book.csv",
    "export challenge.arousal -o challenge.csv": "challenge.csv",
    "eyes lab/a.edf -o eyes.csv": "refitted to this patient",
    "info other_raw.fif": "C4-M1",
    "deidentify lab -o coded": "Coded copies in coded: 4",
    "stage lab -o staged": "staged",
    "agree --scorer lab --auto staged -o agreement.pdf": "agreement.pdf",
    "train lab -o model": "Eyes open or closed",
    "stage lab/a.edf --model model -o staged.csv": "staged.csv",
    "list . --json": '"final"',
    "settings --share shared": "The lab's settings",
    "send video.edf": ".fhir.json",
    "reliability rounds --reference ab --name Second": "Wrote",
    f"reliability {ROUND} --as ab -o round.pdf": "round.pdf",
}
# The files that must then be there, with what they must hold.
CONTENTS = {
    "waves.events.csv": (b"Sleep spindle", b"K-complex", b"rousal", b"pnea"),
    "report.pdf": (b"%PDF", b"/FontFile"),
    "report.html": (b"Figure 1",),
    "report.docx": (b"word/media/",),
    "book.csv": (b"N2",),
    "challenge.csv": (b"N2",),
    "outbox/*.hl7": (b"ORU^R01",),
    "outbox/*.fhir.json": (b"DiagnosticReport",),
}


def check(program: Path) -> None:
    """Take every step, so that one failure hides no other, and exit if any failed."""
    is_standalone = program.with_name("_internal").is_dir()
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(SLEEPVIEWER_HOME=str(folder / "home"))
        write_inputs(folder)
        with _standalone_window(program) if is_standalone else _installed_window(program) as window:
            passed = [_run("the window", [*window, "video.edf"], folder, ["The window works"])]
        for command, words in COMMANDS.items():
            wanted = [words]
            if command.startswith("train"):
                wanted.append("it needs PyTorch" if is_standalone else "Breathing, from")
            passed.append(_run(f"sleepviewer {command}", [program, *command.split()], folder, wanted))
        passed += [_holds(folder, pattern, parts) for pattern, parts in CONTENTS.items()]
    if not all(passed):
        raise SystemExit(f"{passed.count(False)} of {len(passed)} checks failed.")
    print(f"{program} works.")


@contextmanager
def _installed_window(program: Path) -> Iterator[Sequence[Path]]:
    yield program.with_stem("python"), HERE / "check_window.py"


@contextmanager
def _standalone_window(program: Path) -> Iterator[Sequence[Path]]:
    """The build makes check_window.py a program of the same modules, which lies in its folder only for the check."""
    visitor = program.with_stem("check-window")
    shutil.copy(HERE.parent / "build" / "sleepviewer" / visitor.name, visitor)
    try:
        visitor.chmod(0o755)
        yield (visitor,)
    finally:
        visitor.unlink()


def _run(title: str, arguments: Sequence[Path | str], folder: Path, wanted: Sequence[str]) -> bool:
    print(title, flush=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["QT_LOGGING_RULES"] = "default.warning=false"  # the offscreen platform complains of every dialog
    done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, timeout=_PATIENCE_S)
    output = (done.stdout + done.stderr).decode(errors="replace")
    # A missing model is only a notice, since the rest of the work is still of use.
    if done.returncode or "Could not" in output or not all(words in output for words in wanted):
        print(f"{output}\nFAILED: expected status 0 and {wanted}; the status was {done.returncode}.")
        return False
    return True


def _holds(folder: Path, pattern: str, parts: Sequence[bytes]) -> bool:
    content = b"".join(path.read_bytes() for path in folder.glob(pattern))
    missing = [part for part in parts if part not in content]
    if missing:
        print(f"FAILED: {pattern} lacks {missing}.")
    return not missing


if __name__ == "__main__":
    check(Path(sys.argv[1]).resolve())
