import pytest

from sleepviewer import open_review
from tests.recordings import noise_signals, write_edf


@pytest.fixture
def night(tmp_path):
    """A recording of twenty epochs, in a folder of its own."""
    (tmp_path / "lab").mkdir()
    return write_edf(tmp_path / "lab" / "night.edf", noise_signals(600))


@pytest.fixture
def review(night):
    with open_review(night, scorer="ab") as opened:
        yield opened
