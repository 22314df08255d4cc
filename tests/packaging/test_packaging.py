import ast
import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = SETTINGS["optional-dependencies"]


def names(requirements):
    return {re.match(r"[\w.-]+", each)[0].lower().replace("_", "-") for each in requirements}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]


def test_every_import_is_a_declared_dependency():
    # A cluster needs its extra.
    allowed = {"distributed": "cohort"}
    declared, owners = names(SETTINGS["dependencies"]), packages_distributions()
    undeclared = [
        (path.name, module)
        for path in (PROJECT / "sleepviewer").rglob("*.py")
        for module in set(imported(path)) - {*sys.stdlib_module_names, "sleepviewer"}
        if not names(owners.get(module, ())) & declared and allowed.get(module) not in path.parts
    ]
    assert not undeclared


def test_every_dependency_has_a_tested_version_and_no_address():
    lines = [line for line in (PROJECT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    wanted = names([*SETTINGS["dependencies"], *(each for extra in EXTRAS.values() for each in extra)])
    assert wanted - names(lines) == {"sleepviewer"}


def test_the_notices_hold_licences_and_data_credits():
    text = runpy.run_path(str(PROJECT / "packaging" / "notices.py"))["notices"](["gssc", "mne", "onnxruntime"])
    for words in ("Sleep-EDF", "gssc 0.0.9", "GNU Affero", "GNU LESSER", "Redistribution and use", "x264"):
        assert words in text
    assert "THIRD PARTY SOFTWARE NOTICES" in text  # of what ONNX Runtime itself includes


@pytest.mark.skipif(sys.platform == "win32", reason="the scripts need bash")
def test_the_scripts_install_only_when_something_changed(tmp_path):
    project = tmp_path / "a folder"
    (project / "packaging").mkdir(parents=True)
    for name in ("demo", "test", "pyproject.toml", "constraints.txt", "packaging/environment.sh"):
        shutil.copy(PROJECT / name, project / name)
    programs = project / ".venv" / "bin"
    programs.mkdir(parents=True)
    for name, script in {"python": 'echo "ran $*"', "pip": "", "uname": "echo Darwin"}.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)

    def output(script, *arguments):
        environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        return subprocess.check_output([project / script, *arguments], env=environment, text=True)

    assert ["pip install" in output(script) for script in ("demo", "demo", "test", "test", "demo")] == [1, 0, 1, 0, 0]
    assert output("test", "-k", "cohort").endswith("-k cohort\n")
    (project / "constraints.txt").write_text("numpy==2.0")
    assert "pip install" in output("demo")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's torch brings CUDA")
@pytest.mark.parametrize(("working", "tries"), [("--no-index", 1), ("+cpu", 2), ("--index-url", 3), ("nothing", 3)])
def test_torch_without_cuda_comes_from_the_nearest_source_that_has_it(tmp_path, working, tries):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\necho "$*"\ncase "$*" in *{working}*) exit 0;; esac\nexit 1\n')
    python.chmod(0o755)
    script = 'set -e; source packaging/environment.sh; install_cpu_torch "$0" constraints.txt'
    done = subprocess.run(["bash", "-c", script, python], cwd=PROJECT, capture_output=True, text=True, check=True)
    assert len(done.stdout.splitlines()) == tries
    assert ("CUDA" in done.stderr) == (working == "nothing")
