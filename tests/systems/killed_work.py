"""Work for another process, which is caught in the middle of writing and gets no chance to tidy up."""

import os
import signal
import sys
import time
from tempfile import TemporaryDirectory

from sleepviewer.cohort.job import Failure
from sleepviewer.core.files import replacing


def write_for_ever(path, monitor=None):
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # as on Windows, where terminate() runs no handler
    with TemporaryDirectory() as temporary, replacing(path) as scratch, scratch.open("wb"):
        with replacing(path.with_name("temporary.txt")) as told:
            told.write_text(temporary, "utf-8")
        time.sleep(600)


def write_or_wait_for_writer(night):
    if night.name == "writer":
        write_for_ever(night.source)
    while not night.source.with_name("temporary.txt").exists():
        time.sleep(0.05)
    return Failure("it only waited")


def has_low_priority(monitor):
    if sys.platform == "win32":
        import psutil

        return psutil.Process().nice() == psutil.BELOW_NORMAL_PRIORITY_CLASS
    return os.nice(0) > os.getpriority(os.PRIO_PROCESS, os.getppid()) or os.nice(0) == 19
