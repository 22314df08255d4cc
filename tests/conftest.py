import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if sys.platform == "win32":  # there the offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # some tests load ONNX Runtime through psgscoring
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The folder of public recordings and scorings. It is read-only: copy what a test writes beside."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def user_folders(tmp_path_factory):
    """pytest lists all of its folders to number a new one, which is slow on Windows once there are thousands."""
    return tmp_path_factory.mktemp("users")


@pytest.fixture(autouse=True)
def user_folder(user_folders, monkeypatch):
    """Keep settings, logs and fallback reviews out of the real user's folder."""
    folder = Path(tempfile.mkdtemp(dir=user_folders))
    monkeypatch.setenv("SLEEPVIEWER_HOME", str(folder))
    return folder


@pytest.fixture
def needs_links(tmp_path_factory):
    link = tmp_path_factory.mktemp("links") / "link"
    with suppress(OSError):
        link.symlink_to(link.parent)
    if not link.is_symlink():
        pytest.skip("needs symbolic links, which Wine lacks and Windows allows to few users")


@pytest.fixture
def run(capsys):
    """Run a command in this process, and return its exit status, standard output and standard error."""
    from sleepviewer.cli import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
