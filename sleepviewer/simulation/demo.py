"""The demo night on disk."""

from pathlib import Path

from sleepviewer.core import SILENT, Monitor
from sleepviewer.core.files import user_folder
from sleepviewer.simulation.night import write_simulated_night


def demo_night(monitor: Monitor = SILENT) -> Path:
    """Return its path. It is written once, so that a review of it is still there the next time."""
    path = user_folder() / "demo" / "simulated-night.edf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_simulated_night(path, monitor=monitor)
    return path
