"""Time the window beside EDFbrowser and mne-qt-browser, with real keys on a virtual 1920×1080 screen.

python benchmarks/window_speed.py NIGHT.edf [--peers PYTHON] [--large] [--only MEASURE...] [--checkout FOLDER]

It needs Linux with xvfb, openbox and edfbrowser. PYTHON is an interpreter that has mne-qt-browser.
With FOLDER, the Sleepviewer in that checkout is timed, so that two versions can be compared.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from xml.etree import ElementTree

import edfio
import numpy as np
import psutil
from virtual_screen import Screen

from sleepviewer import open_recording
from sleepviewer.core.derivations import derive
from sleepviewer.core.montage import standard_trace

SLEEPVIEWER = Path(sys.executable).with_name("sleepviewer")
TURNS = 60
STARTS = 5
HELD_KEY_S = 1 / 30
LOOK_S = 0.6
MNE_VIEWER = (
    "import mne, sys; mne.viz.set_browser_backend('qt');"
    "mne.io.read_raw_edf(sys.argv[1]).plot(duration=30, n_channels=20, block=True)"
)
# It runs in the version that is timed.
ADD_EVENTS = """
import sys, sleepviewer
from sleepviewer.core import Event, EventType
from sleepviewer.review.edits import Edit
with sleepviewer.open_review(sys.argv[1]) as review:
    types, count = (EventType.LIMB_MOVEMENT, EventType.HYPOPNEA, EventType.AROUSAL), int(sys.argv[2])
    step_s = (review.recording.duration_s - 10) / count
    review.apply(Edit("Many events", added=frozenset(Event(at * step_s, 1.0, types[at % 3]) for at in range(count))))
"""
# Each is taken in a staged night, between keys that set it up and keys that take that back.
WINDOW_MEASURES = {
    "turn": ("Page turn", [], []),
    "marks": ("Page turn with the waves marked", ["y"], ["y"]),
    "score": ("Scoring with a key", [], []),
    "held": ("Arrow key held", [], []),
    "jump": ("Jump to any epoch", [], []),
    "tab": ("Passing over an epoch in the queue", ["Tab"], []),
    "accept": ("Accepting an epoch in the queue", ["q", "Tab"], ["q"]),
    "correct": ("Correcting an epoch in the queue", ["q", "Tab"], ["q"]),
    "breathing": ("Page turn in the breathing pass", ["F4", "Home"], ["F2"]),
    "decide": ("Deciding an event in the queue", ["F4", "Tab"], ["F2"]),
}
MEASURES = ("start", "staging", *WINDOW_MEASURES, "events")
EVENT_COUNTS = (500, 50_000)


@contextmanager
def fresh_screen() -> Iterator[Screen]:
    with tempfile.TemporaryDirectory() as folder, closing(Screen(Path(folder))) as screen:
        settings = ElementTree.Element("config")
        _add(settings, "UI", check_for_updates=0)
        (Path(folder) / ".EDFbrowser").mkdir()
        ElementTree.ElementTree(settings).write(Path(folder) / ".EDFbrowser" / "settings.xml", xml_declaration=True)
        yield screen


def stood_after_s(pictures: list[tuple[float, np.ndarray]]) -> float:
    """Return when nine tenths of what the last picture shows was there."""
    settled = pictures[-1][1]
    drawn = settled != np.median(settled)
    return next(delay_s for delay_s, picture in pictures if np.mean(picture[drawn] == settled[drawn]) > 0.9)


def open_viewer(screen: Screen, command: list) -> tuple[psutil.Process, float, float]:
    """Return the process, the seconds until nine tenths of its first page stood, and its peak MiB by then."""
    launched = []
    pictures = screen.changes(lambda: launched.append(screen.launch(command)), 0.7 if SLEEPVIEWER in command else 3, 90)
    first_s = stood_after_s(pictures)
    status = dict(line.split(":", 1) for line in Path(f"/proc/{launched[0].pid}/status").read_text().splitlines())
    return psutil.Process(launched[0].pid), first_s, int(status["VmHWM"].split()[0]) / 1024


def start_figures(
    command: list, before: Callable[[], object] = lambda: None, starts: int = STARTS
) -> tuple[float, float]:
    runs = []
    for _ in range(starts):
        before()
        with fresh_screen() as screen:
            runs.append(open_viewer(screen, command)[1:])
    return tuple(np.median(runs, axis=0))


def delays_ms(screen: Screen, action: Callable[[], object], *, held: bool = False, go_on=lambda: True) -> list[float]:
    """A held key repeats whether or not the page has come; a turn that it overtakes counts as the whole interval."""
    delays = []
    while len(delays) < TURNS and go_on():
        pictures = screen.changes(action, *((1, HELD_KEY_S) if held else (0.08, 3)))
        delays.append(1000 * (pictures[-1][0] if pictures else HELD_KEY_S if held else 3))
    return delays


def looked_at_delays_ms(screen: Screen, keys: Sequence[str]) -> list[float]:
    """Press the keys in turn, each after a look at the page, and time the page. Learning may touch it up later."""
    delays = []
    for turn in range(TURNS):
        time.sleep(LOOK_S)
        pictures = screen.changes(partial(screen.key, keys[turn % len(keys)]), 0.2, 3)
        delays.append(1000 * (stood_after_s(pictures) if pictures else 3))
    return delays


def model_memory_mib(window: psutil.Process) -> float:
    """Zero once no model is running. The process that multiprocessing keeps for its books is no model."""
    try:
        return (
            sum(child.memory_info().rss for child in window.children() if "spawn_main" in child.cmdline()[-2]) / 2**20
        )
    except (psutil.Error, IndexError):
        return 1


def wait_for_models(window: psutil.Process) -> None:
    idle_since = time.monotonic()
    while time.monotonic() < idle_since + 2:
        time.sleep(0.2)
        if model_memory_mib(window):
            idle_since = time.monotonic()


def wait_until_idle(window: psutil.Process) -> None:
    wait_for_models(window)
    while window.cpu_percent(0.5) > 10:
        pass


def press(screen: Screen, keys: Sequence[str]) -> None:
    for key in keys:
        screen.key(key)
        time.sleep(0.5)


def time_window(night: Path, measures: Sequence[str]) -> Iterator[tuple[str, list[float]]]:
    places = random.Random(0)
    with fresh_screen() as screen:
        window, *_ = open_viewer(screen, [SLEEPVIEWER, night])
        turn = partial(screen.key, "Right")
        if "staging" in measures:
            yield "Page turn while staging", delays_ms(screen, turn, go_on=lambda: model_memory_mib(window))
        wait_until_idle(window)
        press(screen, ["Home"])
        timings = {
            "turn": partial(delays_ms, screen, turn),
            "marks": partial(delays_ms, screen, turn),
            "score": partial(delays_ms, screen, lambda: screen.key(places.choice("123"))),
            "held": partial(delays_ms, screen, turn, held=True),
            "jump": partial(delays_ms, screen, lambda: screen.click(places.randrange(120, 1640), 60)),
            "tab": partial(looked_at_delays_ms, screen, ["Tab"]),
            "accept": partial(looked_at_delays_ms, screen, ["space"]),
            "correct": partial(looked_at_delays_ms, screen, ["1", "w"]),
            "breathing": partial(looked_at_delays_ms, screen, ["Right"]),
            "decide": partial(looked_at_delays_ms, screen, ["space", "x"]),
        }
        for measure, (name, before, after) in WINDOW_MEASURES.items():
            if measure in measures:
                press(screen, before)
                yield name, timings[measure]()
                press(screen, after)


def add_events(night: Path, count: int) -> None:
    forget_reviews(night)
    subprocess.run([sys.executable, "-c", ADD_EVENTS, night, str(count)], cwd=night.parent, check=True)


def time_event_keys(night: Path) -> Iterator[tuple[str, list[float]]]:
    """Add a hypopnea and take it back, in a staged and searched night that is full of a scorer's own events."""
    for count in EVENT_COUNTS:
        add_events(night, count)
        with fresh_screen() as screen:
            window, *_ = open_viewer(screen, [SLEEPVIEWER, night])
            screen.click(900, 60)
            wait_until_idle(window)
            yield f"An event key with {count:,} events", looked_at_delays_ms(screen, ["h", "BackSpace"])


def edfbrowser_montage(night: Path) -> Path:
    """Write a montage that shows every channel on a 30-s page, with the filters that Sleepviewer applies."""
    channels = open_recording(night).channels
    montage = ElementTree.Element("EDFbrowser_montage")
    for position, channel in enumerate(channels):
        trace = standard_trace(derive(channels, position))
        cuts = {kind: hz for kind, hz in enumerate((trace.low_hz, trace.high_hz)) if hz and hz < channel.rate_hz / 2}
        look = {"voltpercm": 100, "screen_offset": 0, "polarity": 1, "color": 12}
        composition = _add(
            montage, "signalcomposition", num_of_signals=1, **look, fidfilter_cnt=len(cuts), ravg_filter_cnt=0
        )
        _add(composition, "signal", label=channel.label, factor=1)
        for kind, hz in cuts.items():
            _add(composition, "fidfilter", type=kind, frequency=hz, frequency2=1.1 * hz, ripple=-1, order=2, model=0)
    ElementTree.SubElement(montage, "pagetime").text = str(30 * 10**7)
    night.with_suffix(".mtg").write_text(f'<?xml version="1.0"?>\n{ElementTree.tostring(montage, "unicode")}\n')
    return night.with_suffix(".mtg")


def _add(parent: ElementTree.Element, tag: str, **fields: object) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag)
    for name, value in fields.items():
        ElementTree.SubElement(element, name).text = str(value)
    return element


def forget_reviews(night: Path) -> None:
    for path in night.parent.glob(f"{night.name}.*.review.json"):
        path.unlink()


def compare_keys(night: Path, measures: Sequence[str]) -> None:
    with fresh_screen() as screen:
        open_viewer(screen, ["edfbrowser", night, edfbrowser_montage(night)])
        their_turn_ms = np.median(delays_ms(screen, lambda: screen.key("Next")))
    print(f"EDFbrowser: page turn {their_turn_ms:.1f} ms")
    in_window = time_window(night, measures) if {"staging", *WINDOW_MEASURES}.intersection(measures) else ()
    for name, delays in chain(in_window, time_event_keys(night) if "events" in measures else ()):
        median, worst = np.percentile(delays or [np.nan], [50, 95])
        ratio = median / their_turn_ms
        print(f"{name}: {median:.1f} ms, {ratio:.2f}×; p95 {worst:.1f} ms; {len(delays)} turns", flush=True)


def compare_starts(night: Path, peers: Path | None) -> None:
    their_start_s, _ = start_figures(["edfbrowser", night, edfbrowser_montage(night)])
    start_s, peak_mib = start_figures([SLEEPVIEWER, night], lambda: forget_reviews(night))
    forget_reviews(night)
    print(f"EDFbrowser: first page {their_start_s:.2f} s")
    print(f"First page: {start_s:.2f} s, {start_s / their_start_s:.1f}×; {peak_mib:.0f} MiB")
    if peers:
        mne_s, mne_mib = start_figures([peers, "-c", MNE_VIEWER, night], starts=2)
        print(f"mne-qt-browser: {mne_s:.2f} s ({start_s / mne_s:.2f}×), {mne_mib:.0f} MiB ({peak_mib / mne_mib:.2f}×)")


def large_nights(night: Path) -> Iterator[tuple[str, Path]]:
    """Yield nights with ten times the length, the channels and the events."""
    content, large = night.read_bytes(), night.with_name("large.edf")
    header_bytes, records = int(content[184:192]), int(content[236:244])
    with large.open("wb") as file:
        file.write(content[:236] + b"%-8d" % (10 * records) + content[244:header_bytes])
        file.writelines([content[header_bytes:]] * 10)
    yield "Ten times as long", large
    edfio.Edf(list(edfio.read_edf(night).signals) * 10).write(large)
    yield "Ten times the channels", large
    shutil.copy(night, large)
    add_events(large, 20_000)
    yield "20,000 events", large


def time_large(night: Path) -> None:
    """The keys come right after the first page, while the night is being staged."""
    for name, path in large_nights(night):
        with fresh_screen() as screen:
            _, start_s, peak_mib = open_viewer(screen, [SLEEPVIEWER, path])
            turn_ms, key_ms = (np.median(delays_ms(screen, lambda key=key: screen.key(key))) for key in ("Right", "2"))
        forget_reviews(path)
        print(f"{name}: first page {start_s:.2f} s, {peak_mib:.0f} MiB, turn {turn_ms:.1f} ms, key {key_ms:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("night", type=Path, help="a plain EDF recording of a whole night")
    parser.add_argument("--peers", type=Path, help="a Python that has mne-qt-browser")
    parser.add_argument("--large", action="store_true", help="also at ten times the size, which takes 3 GB of disk")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES, help="take only these measures")
    parser.add_argument("--checkout", type=Path, metavar="FOLDER", help="time the Sleepviewer that lies there")
    arguments = parser.parse_args()
    if arguments.checkout:
        if not (arguments.checkout / "sleepviewer").is_dir():
            parser.error(f"{arguments.checkout} is no checkout of Sleepviewer")
        os.environ["PYTHONPATH"] = str(arguments.checkout.absolute())
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SLEEPVIEWER_HOME"] = folder
        night = Path(shutil.copyfile(arguments.night, Path(folder) / "night.edf"))
        if "start" in arguments.only:
            compare_starts(night, arguments.peers)
        if set(arguments.only) != {"start"}:
            compare_keys(night, arguments.only)
        if arguments.large:
            time_large(night)


if __name__ == "__main__":
    main()
