"""A checkout on Windows."""

import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]


def test_the_scripts_install_only_when_something_changed(tmp_path, monkeypatch):
    (tmp_path / "packaging").mkdir()
    for name in ("pyproject.toml", "constraints.txt", "packaging/windows_checkout.py"):
        shutil.copy(PROJECT / name, tmp_path / name)
    (tmp_path / ".venv" / "Scripts").mkdir(parents=True)
    (tmp_path / ".venv" / "Scripts" / "pip.exe").touch()
    main = runpy.run_path(str(tmp_path / "packaging" / "windows_checkout.py"))["main"]

    def commands(script, *arguments):
        started = []
        for name in ("run", "call"):
            monkeypatch.setattr(subprocess, name, lambda command, **_: started.append(" ".join(command[1:])))
        main(script, list(arguments))
        return "\n".join(started)

    assert ["pip install" in commands(script) for script in ("demo", "demo", "test", "test", "demo")] == [1, 0, 1, 0, 0]
    assert commands("test", "-k", "cohort").endswith("-k cohort")
    (tmp_path / "constraints.txt").write_text("numpy==2.0")
    assert "pip install" in commands("demo")


@pytest.mark.skipif(not (shutil.which("git") and (PROJECT / ".git").exists()), reason="needs git and a checkout")
def test_git_for_windows_changes_the_line_endings_of_batch_files_only(tmp_path):
    names = ["demo", "demo.cmd", "constraints.txt", "resources/templates/report.html"]
    subprocess.run(
        ["git", "-c", "core.autocrlf=true", "checkout-index", f"--prefix={tmp_path.as_posix()}/", *names],
        cwd=PROJECT,
        check=True,
    )
    assert [name for name in names if b"\r\n" in (tmp_path / name).read_bytes()] == ["demo.cmd"]
