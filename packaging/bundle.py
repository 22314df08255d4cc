"""Build this system's installer into dist/: python packaging/bundle.py"""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

from check import check

from sleepviewer import __version__

HERE = Path(__file__).resolve().parent
DIST = HERE.parent / "dist"
FOLDER = DIST / "sleepviewer"


def linux() -> None:
    for name in ("install.sh", "sleepviewer.desktop"):
        shutil.copy(HERE / name, FOLDER)
    shutil.make_archive(str(DIST / f"sleepviewer-{__version__}-linux-{platform.machine()}"), "gztar", DIST, FOLDER.name)


def windows() -> None:
    compiler = shutil.which("iscc") or r"C:\Program Files (x86)\Inno Setup 6\ISCC.exe"
    subprocess.run([compiler, f"/DVersion={__version__}", HERE / "windows.iss"], check=True)


def macos() -> None:
    image = DIST / f"sleepviewer-{__version__}-macos-{platform.machine()}.dmg"
    options = ["-volname", "Sleepviewer", "-format", "UDZO", "-ov"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", DIST / "Sleepviewer.app", image], check=True)


if __name__ == "__main__":
    spec = HERE / "sleepviewer.spec"
    subprocess.run([sys.executable, "-m", "PyInstaller", "--noconfirm", spec], cwd=HERE.parent, check=True)
    for text in ("LICENSE", "THIRD-PARTY-NOTICES.txt"):
        shutil.copy(FOLDER / "_internal" / text, FOLDER)
    check(FOLDER / "sleepviewer")
    {"linux": linux, "win32": windows, "darwin": macos}[sys.platform]()
