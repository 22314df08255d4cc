"""The program without a terminal."""

import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from sleepviewer.cli import main
from sleepviewer.gui import application
from sleepviewer.gui.errorlog import log_path
from tests.studies import small_study


@pytest.fixture
def run_windowed(qapp, monkeypatch):
    """Run the program without standard streams, and return its status and the messages that it showed."""
    shown = []

    def read_and_close():
        box = QApplication.activeModalWidget()
        if box:
            shown.append(box.text())
            box.reject()

    def run(*arguments):
        timer = QTimer(interval=10, timeout=read_and_close)
        timer.start()
        with monkeypatch.context() as patch:
            if sys.platform == "win32":
                patch.setattr("ctypes.windll.user32.MessageBoxW", lambda _, text, *__: shown.append(text))
            patch.setattr(sys, "stdout", None)
            patch.setattr(sys, "stderr", None)
            status = main(list(map(str, arguments)))
        timer.stop()
        return status, shown

    return run


def test_a_missing_file_is_told_in_a_message(run_windowed, tmp_path):
    status, (message,) = run_windowed(tmp_path / "gone.edf")
    assert status == 1 and "gone.edf is neither a recording" in message


def test_an_unexpected_failure_is_shown_and_logged_without_its_text(run_windowed, monkeypatch):
    def fail(_):
        raise ImportError("DLL load failed")

    monkeypatch.setattr(application, "run_window", fail)
    status, (message,) = run_windowed()
    assert status == 1 and "DLL load failed" in message and str(log_path()) in message
    logged = log_path().read_text("utf-8")
    assert "ImportError" in logged and "DLL" not in logged


def test_a_command_with_a_progress_bar_needs_no_terminal(run_windowed, tmp_path):
    small_study(tmp_path / "nights" / "night.edf")
    assert run_windowed("deidentify", tmp_path / "nights", "-o", tmp_path / "coded") == (0, [])
    assert len(list((tmp_path / "coded").glob("*.edf"))) == 1
