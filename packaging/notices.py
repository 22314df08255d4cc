"""The third-party notices of a build: the data credits, and the licence of everything that it holds.

The build calls this with what it really collected. To see those of some packages: python packaging/notices.py numpy mne
"""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

HERE = Path(__file__).parent
_LICENCE_FILE = re.compile(r"(third.?party.?)?(licen[cs]e|copying|notice)", re.IGNORECASE)
_QT = (
    "Qt and PySide6 are used unchanged under the GNU LGPL 3.0, which builds on the GNU GPL 3.0. They are separate\n"
    "libraries in this folder and can be replaced. Their source is at https://download.qt.io, and the notices of what\n"
    "Qt itself includes are at https://doc.qt.io/qt-6/licenses-used-in-qt.html"
)
_FFMPEG = (
    "PyAV's wheel brings FFmpeg, with x264, x265 and the other libraries that it was built with. x264 and x265 are\n"
    "under the GNU GPL, version 2 or later, so the whole is used under the GNU GPL 3.0, whose text is above. They\n"
    "are unchanged, separate libraries in this folder. FFmpeg's source is at https://ffmpeg.org, and the others are\n"
    "listed with their sources and build scripts at https://github.com/PyAV-Org/pyav-ffmpeg"
)


def notices(packages: Iterable[str], system_libraries: Iterable[Path] = ()) -> str:
    sections = [
        ("Sleepviewer", "Sleepviewer is free software under the GNU AGPL, version 3 or later. See LICENSE."),
        ("Data credits", _text(HERE.parent / "resources" / "CREDITS.md")),
        (f"Python {sys.version.split()[0]}", _python_licence()),
        ("Qt", "\n\n".join([_QT, *map(_text, sorted((HERE / "licenses").iterdir(), reverse=True))])),
        ("FFmpeg", _FFMPEG),
        *(_package(distribution(name)) for name in sorted(set(packages), key=str.lower)),
        *_debian_packages(system_libraries),
    ]
    return "\n\n".join(f"{'=' * 100}\n{title}\n{'=' * 100}\n\n{text.strip()}" for title, text in sections) + "\n"


def _package(package: Distribution) -> tuple[str, str]:
    fields = package.metadata
    classified = [line.split(" :: ")[-1] for line in fields.get_all("Classifier", []) if line.startswith("License")]
    licence = fields.get("License-Expression") or ", ".join(classified) or fields.get("License") or "see below"
    files = [file for file in package.files or () if _is_licence(file.parts)]
    links = [*fields.get_all("Home-page", []), *fields.get_all("Project-URL", [])][:1]
    texts = [_text(Path(file.locate())) for file in files]
    return f"{package.name} {package.version}", "\n\n".join([f"Licence: {licence}", *links, *texts])


def _is_licence(parts: tuple[str, ...]) -> bool:
    named = _LICENCE_FILE.match(parts[-1]) and not parts[-1].endswith((".py", ".pyc"))
    return bool(named) or (parts[0].endswith(".dist-info") and parts[1] == "licenses")


def _python_licence() -> str:
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    found = [folder / "LICENSE.txt" for folder in folders if (folder / "LICENSE.txt").is_file()]
    return _text(found[0]) if found else "Licence: PSF-2.0, at https://docs.python.org/3/license.html"


def _debian_packages(libraries: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """A Linux build carries libraries of the machine that made it."""
    patterns = [f"*/{library.name}" for library in libraries]
    if not patterns or not shutil.which("dpkg-query"):
        return
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True, check=False).stdout
    for name in sorted({line.split(":")[0] for line in owners.splitlines()}):
        path = Path("/usr/share/doc", name, "copyright")
        if path.is_file():
            yield f"{name} (system library)", _text(path)


def _text(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")


if __name__ == "__main__":
    sys.stdout.buffer.write(notices(sys.argv[1:]).encode())
