"""What is shown, and how."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu

from sleepviewer.core import SleepviewerError
from sleepviewer.core.montage import Pane, Sides, derivation_of, standard_montage
from sleepviewer.gui import choosers
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu, opens_dialog
from sleepviewer.gui.plain import as_menu_text, ask
from sleepviewer.gui.threads import Job
from sleepviewer.gui.traces.lanes import BRAIN_KINDS
from sleepviewer.review.montages import MONTAGE_SUFFIX, montage_folder, named_montages, read_montage, write_montage

if TYPE_CHECKING:
    from sleepviewer.gui.window import Window

_WHOLE_NIGHT_S = 10_000_000
_PAGES_S = (5, 10, 15, 30, 60, 120, 180, 300, 600, 1800, 3600, _WHOLE_NIGHT_S)
_NEXT_PANES: dict[Pane | None, Pane | None] = {None: "upper", "upper": "lower", "lower": None}
_NEXT_SIDES: dict[Sides, Sides] = {"recommended": "backup", "backup": "both", "both": "recommended"}
SIDES_TEXT = {"recommended": "the recommended EEG", "backup": "the backup EEG", "both": "the EEG of both sides"}


def _set_page(window: "Window", pane: Pane, page_s: int) -> None:
    window.night.set_montage(replace(window.night.montage, **{f"{pane}_s": page_s}))


def _step_page(window: "Window", pane: Pane, direction: int) -> None:
    now_s = window.night.page_s(pane)
    beyond = (page_s for page_s in _PAGES_S[::direction] if (page_s - now_s) * direction > 0)
    _set_page(window, pane, next(beyond, now_s))


def _list_pages(window: "Window", menu: QMenu, pane: Pane) -> None:
    for page_s in _PAGES_S if window.has_night else ():
        text = "Whole night" if page_s == _WHOLE_NIGHT_S else f"{page_s} s" if page_s < 60 else f"{page_s // 60} min"
        action = menu.addAction(text, partial(_set_page, window, pane, page_s))
        action.setCheckable(True)
        action.setChecked(page_s == window.night.page_s(pane))


def _next_sides(window: "Window") -> None:
    night = window.night
    before = night.lanes
    night.set_montage(replace(night.montage, sides=_NEXT_SIDES[night.montage.sides]))
    changed = night.lanes != before
    window.say(f"Showing {SIDES_TEXT[night.montage.sides]}." if changed else "This montage has no backup derivations.")


def _scale_eeg(window: "Window", factor: float) -> None:
    night = window.night
    # The backups change too, or the two sides would not compare when they are swapped in.
    scaled = {
        lane.trace for lane in night.all_lanes.of(replace(night.montage, sides="both")) if lane.kind in BRAIN_KINDS
    }
    traces = tuple(trace.scaled(factor) if trace in scaled else trace for trace in night.montage.traces)
    night.set_montage(replace(night.montage, traces=traces))


def _notch_is_on(window: "Window") -> bool:
    return any(trace.notch_hz for trace in window.night.montage.traces)


def _toggle_notch(window: "Window") -> None:
    montage, notch_hz = window.night.montage, None if _notch_is_on(window) else window.settings.mains_hz
    traces = tuple(replace(trace, notch_hz=notch_hz) if trace.high_hz else trace for trace in montage.traces)
    window.night.set_montage(replace(montage, traces=traces))
    window.say(f"The {window.settings.mains_hz} Hz notch is {'on' if notch_hz else 'off'}.")


def use_montage(window: "Window", path: Path) -> None:
    montage, missing = read_montage(path), []
    for trace in montage.traces:
        try:
            derivation_of(trace, window.night.recording.channels)
        except SleepviewerError:
            missing.append(trace.label)
    if len(missing) == len(montage.traces):
        raise SleepviewerError(f"This recording has none of the signals in {path.name}.")
    window.night.set_montage(montage)
    if missing:
        ask(window, "Montage", f"This recording does not have {', '.join(missing)}.")


def _list_montages(window: "Window", menu: QMenu) -> None:
    if window.has_night:
        menu.addAction("Standard", lambda: window.night.set_montage(standard_montage(window.night.recording.channels)))
        for name, path in named_montages().items():
            menu.addAction(as_menu_text(name), partial(window.attempt, use_montage, window, path))
        menu.addSeparator()
        menu.addAction("Open a montage file…", partial(window.attempt, _open_montage, window))
        menu.addAction("Save this montage as…", partial(window.attempt, save_montage, window))


def _open_montage(window: "Window") -> None:
    if path := choosers.file_to_open(window, "Open a montage", montage_folder(), f"Montages (*{MONTAGE_SUFFIX})"):
        use_montage(window, path)


def save_montage(window: "Window") -> None:
    montage_folder().mkdir(parents=True, exist_ok=True)
    proposal = montage_folder() / f"My montage{MONTAGE_SUFFIX}"
    if path := choosers.file_to_write(window, "Save the montage", proposal, {MONTAGE_SUFFIX: "Montage"}):
        write_montage(window.night.montage, path)


def _toggle_slow_waves(window: "Window") -> None:
    window.night.shows_slow_waves = not window.night.shows_slow_waves
    window.night.display_changed.emit()


def show_eye_states(window: "Window") -> None:
    from sleepviewer.detection.eyes.states import eye_states

    night = window.night
    work = partial(eye_states, night.recording, night.review.events, stages=night.review.scoring().stages)
    job = Job(work, window.desk.analysis.set_eye_states, partial(ask, window, "Eyes"), "Judging the eyes", apart=True)
    night.jobs.start("eyes", job)


def _toggle_eye_states(window: "Window") -> None:
    if window.desk.analysis.eye_states:
        window.desk.analysis.set_eye_states(None)
    else:
        show_eye_states(window)


def _toggle_theme(window: "Window") -> None:
    window.change_settings(theme="light" if window.settings.theme == "dark" else "dark")


def _next_panes(window: "Window") -> None:
    night = window.night
    night.only_pane = _NEXT_PANES[night.only_pane]
    night.display_changed.emit()


def _toggle_overview(window: "Window") -> None:
    window.desk.overview.setVisible(window.desk.overview.isHidden())


def _toggle_side(window: "Window") -> None:
    window.desk.side.setVisible(window.desk.side.isHidden())


MENU = Submenu(
    "&View",
    (
        Submenu("Upper page", fill=partial(_list_pages, pane="upper")),
        Submenu("Lower page", fill=partial(_list_pages, pane="lower")),
        Command("upper_shorter", "Shorter upper page", partial(_step_page, pane="upper", direction=-1), ("+", "=")),
        Command("upper_longer", "Longer upper page", partial(_step_page, pane="upper", direction=1), ("-",)),
        Command("lower_shorter", "Shorter lower page", partial(_step_page, pane="lower", direction=-1), (",",)),
        Command("lower_longer", "Longer lower page", partial(_step_page, pane="lower", direction=1), (".",)),
        Command("zoom_in", "Zoom into the overview", lambda window: window.desk.overview.zoom(2), ("Z",)),
        Command("zoom_out", "Zoom out of the overview", lambda window: window.desk.overview.zoom(0.5), ("Shift+Z",)),
        SEPARATOR,
        Command("traces", "Traces…", opens_dialog("traces", "TracesDialog"), ("Ctrl+M",)),
        Submenu("Montage", fill=_list_montages),
        Command("backups", "Recommended, backup or all EEG", _next_sides, ("B",)),
        Command("eeg_larger", "Larger EEG and EOG", partial(_scale_eeg, factor=2**0.5), ("Ctrl+Up",)),
        Command("eeg_smaller", "Smaller EEG and EOG", partial(_scale_eeg, factor=2**-0.5), ("Ctrl+Down",)),
        Command("notch", "Mains notch on all traces", _toggle_notch, checked=_notch_is_on),
        Command("channels", "Correct kinds and units…", opens_dialog("channels", "ChannelsDialog")),
        SEPARATOR,
        Command("slow_waves", "Slow waves", _toggle_slow_waves, ("V",), checked=lambda w: w.night.shows_slow_waves),
        Command("spectrum", "Spectrum of the ruler's span…", opens_dialog("spectra", "SpectrumDialog"), ("F",)),
        Command("biocalibration", "Biocalibration…", opens_dialog("spectra", "BiocalibrationDialog"), ("Ctrl+B",)),
        Command(
            "eyes",
            "Eyes open or closed",
            _toggle_eye_states,
            reveals=True,
            checked=lambda window: bool(window.desk.analysis.eye_states),
        ),
        SEPARATOR,
        Command("panes", "Upper, lower or both panes", _next_panes, ("F7",)),
        Command("overview", "Overview", _toggle_overview, ("F8",), checked=lambda w: not w.desk.overview.isHidden()),
        Command("side", "Side panel", _toggle_side, ("F9",), checked=lambda window: not window.desk.side.isHidden()),
        Command("dark", "Dark theme", _toggle_theme, needs_night=False, checked=lambda w: w.settings.theme == "dark"),
    ),
)
