"""What demo.cmd and test.cmd do: set up .venv, then run. It is environment.sh without the steps for Linux."""

import os
import signal
import subprocess
import sys
import zlib
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
VENV = PROJECT / ".venv"
PYTHON = VENV / "Scripts" / "python.exe"


def set_up(extra: str) -> None:
    """Leave the project installed in .venv, with that extra of pyproject.toml. Each step skips what is done."""
    stamp = VENV / "installed"
    if not PYTHON.with_name("pip.exe").exists():
        print(f"Making .venv with Python {sys.version.split()[0]}", flush=True)
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
        stamp.unlink(missing_ok=True)
    # The installed commands hold the folder's path, so a move calls for a new install too.
    inputs = [bytes(PROJECT), (PROJECT / "pyproject.toml").read_bytes(), (PROJECT / "constraints.txt").read_bytes()]
    wanted = f"{zlib.crc32(b''.join(inputs)):08x} {extra}"
    if stamp.exists() and stamp.read_text().startswith(wanted):
        return
    print("Installing Sleepviewer and its packages into .venv. The first time takes a few minutes.", flush=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--constraint", "constraints.txt"]
    subprocess.run([*pip, "--editable", f".[{extra}]" if extra else "."], cwd=PROJECT, check=True)
    subprocess.run([PYTHON, "-m", "compileall", "-q", "sleepviewer"], cwd=PROJECT, check=True)
    stamp.write_text(wanted)


def main(script: str, arguments: list[str]) -> int:
    """Run `demo` or `test`, and return its exit status."""
    try:
        set_up("dev" if script == "test" else "")
    except subprocess.CalledProcessError as error:
        return error.returncode  # it has said why
    if script == "demo":
        return subprocess.call([PYTHON, "-P", "-m", "sleepviewer", "demo", *arguments])
    pytest = [PYTHON, "-m", "pytest", "--numprocesses", "auto", "--maxprocesses", "8", *arguments]
    return subprocess.call(pytest, cwd=PROJECT, env=os.environ | {"OMP_WAIT_POLICY": "PASSIVE"})


if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: None)  # the program that is running answers Ctrl+C
    sys.exit(main(sys.argv[1], sys.argv[2:]))
