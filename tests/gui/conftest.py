import itertools
import multiprocessing
import shutil
import threading

import pytest

from sleepviewer.review.settings import Settings, save_settings
from sleepviewer.simulation.night import write_simulated_night
from sleepviewer.viewing import fresh
from tests.gui.technician import Technician


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """Half an hour with the full montage, and what truly happens in it."""
    path = tmp_path_factory.mktemp("simulated") / "night.edf"
    return path, write_simulated_night(path, hours=0.5, ahi=30)


@pytest.fixture
def night_path(simulated, tmp_path):
    (tmp_path / "lab").mkdir()
    return shutil.copy(simulated[0], tmp_path / "lab" / "night.edf")


@pytest.fixture
def technician(qtbot, monkeypatch):
    """Return a function that opens a window. No model runs unless the settings say so."""
    save_settings(Settings(scorer="ab", stage_on_opening=False, detect_after_staging=False))
    monkeypatch.setattr(fresh, "_ARRIVAL_S", 0)  # a test presses its key the moment that a model is done
    threads, at_work = set(threading.enumerate()), []

    def start(path=None, **settings):
        at_work.append(Technician(qtbot, monkeypatch, path, settings))
        return at_work[-1]

    yield start
    for each in at_work:
        each.leave()
    assert set(threading.enumerate()) <= threads and not multiprocessing.active_children()


@pytest.fixture
def unhurried(monkeypatch):
    """Let a second pass between any two looks at the clock, so that no key comes too soon after learning."""
    monkeypatch.setattr(fresh, "monotonic", itertools.count().__next__)


@pytest.fixture
def at_night(technician, night_path):
    return technician(night_path)
