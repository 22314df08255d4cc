"""A virtual X screen on which any program is timed from outside, from an input to the last pixel that changes."""

import mmap
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from Xlib import XK, X, display
from Xlib.ext.xtest import fake_input

SIZE = (1920, 1080)
# Both panes of traces, without the overview and the side panel.
_WATCHED = np.s_[260:1000:9, 300:1500:3]
_FILL_THE_SCREEN = """<openbox_config xmlns="http://openbox.org/3.4/rc"><applications>
<application type="normal"><maximized>yes</maximized><decor>no</decor></application>
</applications></openbox_config>"""


class Screen:
    def __init__(self, folder: Path) -> None:
        geometry = f"{SIZE[0]}x{SIZE[1]}x24"
        server = [
            "Xvfb",
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-dpi",
            "96",
            "-fbdir",
            folder,
            "-screen",
            "0",
            geometry,
        ]
        self._processes = [subprocess.Popen(server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)]
        name = f":{int(self._processes[0].stdout.readline())}"
        self._environment = os.environ | {"DISPLAY": name, "QT_QPA_PLATFORM": "xcb", "HOME": str(folder)}
        self._environment["SLEEPVIEWER_HOME"] = str(folder / "sleepviewer")
        self._display = display.Display(name)
        (rules := folder / "rc.xml").write_text(_FILL_THE_SCREEN)
        self.launch(["openbox", "--config-file", rules])
        time.sleep(1)
        with (folder / "Xvfb_screen0").open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        pixels = np.frombuffer(memory, np.uint32, offset=len(memory) - 4 * SIZE[0] * SIZE[1])
        self._watched = pixels.reshape(SIZE[::-1])[_WATCHED]

    def launch(self, command: list) -> subprocess.Popen:
        quiet = subprocess.DEVNULL
        self._processes.append(subprocess.Popen(command, env=self._environment, stdout=quiet, stderr=quiet))
        return self._processes[-1]

    def close(self) -> None:
        self._display.close()
        for process in reversed(self._processes):
            process.terminate()
            process.wait()

    def key(self, name: str) -> None:
        code = self._display.keysym_to_keycode(XK.string_to_keysym(name))
        self._send((X.KeyPress, code), (X.KeyRelease, code))

    def click(self, x: int, y: int) -> None:
        fake_input(self._display, X.MotionNotify, x=x, y=y)
        self._send((X.ButtonPress, 1), (X.ButtonRelease, 1))

    def changes(self, action: Callable[[], object], still_s: float, most_s: float) -> list[tuple[float, np.ndarray]]:
        """Do something, and return each new picture with its delay, until the screen is still or the time is up."""
        pictures = [(0.0, self._watched.copy())]
        started = time.perf_counter()
        action()
        while (elapsed_s := time.perf_counter() - started) < most_s:
            if (self._watched != pictures[-1][1]).any():
                pictures.append((elapsed_s, self._watched.copy()))
            elif pictures[1:] and elapsed_s > pictures[-1][0] + still_s:
                break
            time.sleep(0.0004 if most_s < 10 else 0.004)
        return pictures[1:]

    def _send(self, *inputs: tuple[int, int]) -> None:
        for kind, detail in inputs:
            fake_input(self._display, kind, detail)
        self._display.flush()
