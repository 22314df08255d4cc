from importlib import import_module

import pytest

from sleepviewer.cli import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_ctrl_c_prints_one_line(run, monkeypatch, name):
    def interrupted():
        raise KeyboardInterrupt

    monkeypatch.setattr(import_module(f"sleepviewer.cli.{name}"), name, interrupted)
    assert run(name) == (130, "", "sleepviewer: interrupted\n")
