import os
import subprocess
import sys

from model_training.graphs import graph_files
from sleepviewer.models.bundles import GRAPHS


def test_the_shipped_graphs_are_what_their_script_writes():
    shipped = {path.name: path.read_bytes() for path in GRAPHS.iterdir() if path.suffix != ".md"}
    assert shipped == graph_files()


def test_onnx_runtime_starts_no_telemetry(tmp_path):
    """With telemetry on, it leaves an identifier and a queue of events in the user's cache."""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path))
    program = "from sleepviewer.models.graphs import Network; Network('gru24')"
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []
