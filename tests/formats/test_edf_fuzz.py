"""Damaged files give a recording or a one-line refusal, in a process with a cap on memory and processor time."""

import random
import subprocess
import sys
from itertools import accumulate
from pathlib import Path

import pytest

from sleepviewer import open_recording
from sleepviewer.core import FormatError
from sleepviewer.core.derivations import standard_derivations
from sleepviewer.formats.edf.header import MAIN_FIELDS, SIGNAL_FIELDS
from tests.edf_bytes import edf_bytes, signal, stamps

VALUES = (
    *b"0 -1 1 99999999 9999 1e308 1e-300 -1e38 nan inf 0.00001 1,5 1_0 \xb2 \xff\xfe \0".split(),
    *b"EDF+D A1-A1 --- 99.99.99".split(),
    *(b"", b"EDF Annotations", b"Startdate 01-JAN-0001", b"Startdate", "٣٣".encode(), b"\x1b[2J"),
)
ENTRIES = (
    b"\x14",
    b"\x15",
    b"\0",
    b"+",
    b"-",
    b"+9999999999\x14\x14",
    b"-9999999999\x14\x14",
    b"+1e999\x14",
    b"9" * 50,
)


def damaged(chance):
    entries = {1: b"+1\x1530\x14Sleep stage W\x14\0", 2: b"+2.5\x14A note\x14Another\x14\0"}
    signals = chance.choice([[signal(), signal("M1"), signal("SpO2", 1)], []])
    options = {"reserved": chance.choice(["EDF+C", "EDF+D"]), "bdf": chance.random() < 0.3}
    content = bytearray(edf_bytes(signals, notes=[stamps([0, 1, 2, 9, 10], entries)], **options))
    widths = [*MAIN_FIELDS.values(), *(width for width in SIGNAL_FIELDS.values() for _ in range(len(signals) + 1))]
    fields = list(zip(accumulate(widths, initial=0), widths, strict=False))
    marks = [at for at, byte in enumerate(content) if byte in b"+\x14" and at >= sum(widths)]
    for _ in range(chance.randint(1, 4)):
        start, width = chance.choice(fields)
        at, entry = chance.choice(marks), chance.choice(ENTRIES)
        match chance.randrange(3):
            case 0:
                content[start : start + width] = chance.choice(VALUES).ljust(width)[:width]
            case 1:
                content[at : at + len(entry)] = entry
            case 2:
                content[chance.randrange(len(content))] = chance.randrange(256)
    return content[: chance.randrange(len(content))] if chance.random() < 0.1 else content


def fuzz(path, count):
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30 + count // 100,) * 2)
    refused = 0
    for seed in range(count):
        print("seed", seed, flush=True)
        path.write_bytes(damaged(random.Random(seed)))
        try:
            recording = open_recording(path)
        except FormatError as error:
            assert str(error).isprintable() and path.name in str(error)
            refused += 1
            continue
        assert all(notice.isprintable() for notice in recording.notices)
        for derivation in standard_derivations(recording.channels):
            recording.read_derivation(derivation, recording.duration_s - 5, recording.duration_s + 1)
    assert 0.2 < refused / count < 0.8


@pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's limits on a process")
def test_damaged_headers_and_annotations(tmp_path):
    script = "from tests.formats.test_edf_fuzz import *; fuzz(Path(sys.argv[1]), 1500)"
    command = [sys.executable, "-W", "error", "-c", script, tmp_path / "night.edf"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-20:] + done.stderr
