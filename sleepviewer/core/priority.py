"""Let background work give way to the window."""

import os
import sys

_NICENESS = 15
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000


def lower_priority() -> None:
    """Give this process, and the threads that it starts from now on, a low priority."""
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)  # what GetCurrentProcess always returns
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(_NICENESS)
