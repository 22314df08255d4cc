"""What is shown, and how."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu

from sleepviewer.core import Pass, SleepviewerError
from sleepviewer.core.montage import Pane, Sides, derivation_of, standard_montage
from sleepviewer.gui import choosers
from sleepviewer.gui.actions import waves
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu
from sleepviewer.gui.context import Context
from sleepviewer.gui.plain import as_menu_text, ask
from sleepviewer.lanes.lane import BRAIN_KINDS
from sleepviewer.review.montages import MONTAGE_SUFFIX, montage_folder, named_montages, read_montage, write_montage
from sleepviewer.viewing.display import SIDES_TEXT
from sleepviewer.viewing.passes import PASS_NAMES

_WHOLE_NIGHT_S = 10_000_000
_PAGES_S = (5, 10, 15, 30, 60, 120, 180, 300, 600, 1800, 3600, _WHOLE_NIGHT_S)
_NEXT_SIDES: dict[Sides, Sides] = {"recommended": "backup", "backup": "both", "both": "recommended"}
_PASS_KEYS = {Pass.STAGES: "F2", Pass.AROUSALS: "F3", Pass.BREATHING: "F4", Pass.LIMBS: "F5"}


def _pass_command(which: Pass) -> Command:
    return Command(
        f"pass_{which}",
        PASS_NAMES[which],
        lambda context: context.state.display.set_pass(which),
        (_PASS_KEYS[which],),
        checked=lambda context: context.state.display.current_pass is which,
    )


def _step_page(context: Context, pane: Pane, direction: int) -> None:
    now_s = context.state.display.page_s(pane)
    beyond = (page_s for page_s in _PAGES_S[::direction] if (page_s - now_s) * direction > 0)
    context.state.display.set_page_s(pane, next(beyond, now_s))


def _list_pages(context: Context, menu: QMenu, pane: Pane) -> None:
    for page_s in _PAGES_S if context.has_review else ():
        text = "Whole night" if page_s == _WHOLE_NIGHT_S else f"{page_s} s" if page_s < 60 else f"{page_s // 60} min"
        action = menu.addAction(text, partial(context.state.display.set_page_s, pane, page_s))
        action.setCheckable(True)
        action.setChecked(page_s == context.state.display.page_s(pane))


def _next_sides(context: Context) -> None:
    display = context.state.display
    before = display.montage_lanes
    display.set_montage(replace(display.montage, sides=_NEXT_SIDES[display.montage.sides]))
    changed = display.montage_lanes != before
    context.say(
        f"Showing {SIDES_TEXT[display.montage.sides]}." if changed else "This montage has no backup derivations."
    )


def _scale_eeg(context: Context, factor: float) -> None:
    display = context.state.display
    # The backups change too, or the two sides would not compare when they are swapped in.
    scaled = {
        lane.trace for lane in display.all_lanes.of(replace(display.montage, sides="both")) if lane.kind in BRAIN_KINDS
    }
    traces = tuple(trace.scaled(factor) if trace in scaled else trace for trace in display.montage.traces)
    display.set_montage(replace(display.montage, traces=traces))


def _notch_is_on(context: Context) -> bool:
    return any(trace.notch_hz for trace in context.state.display.montage.traces)


def _toggle_notch(context: Context) -> None:
    montage, notch_hz = context.state.display.montage, None if _notch_is_on(context) else context.settings.mains_hz
    traces = tuple(replace(trace, notch_hz=notch_hz) if trace.high_hz else trace for trace in montage.traces)
    context.state.display.set_montage(replace(montage, traces=traces))
    context.say(f"The {context.settings.mains_hz} Hz notch is {'on' if notch_hz else 'off'}.")


def use_montage(context: Context, path: Path) -> None:
    montage, missing = read_montage(path), []
    for trace in montage.traces:
        try:
            derivation_of(trace, context.state.recording.channels)
        except SleepviewerError:
            missing.append(trace.label)
    if len(missing) == len(montage.traces):
        raise SleepviewerError(f"This recording has none of the signals in {path.name}.")
    context.state.display.set_montage(montage)
    if missing:
        ask(context.widget, "Montage", f"This recording does not have {', '.join(missing)}.")


def _list_montages(context: Context, menu: QMenu) -> None:
    if context.has_review:
        menu.addAction(
            "Standard", lambda: context.state.display.set_montage(standard_montage(context.state.recording.channels))
        )
        for name, path in named_montages().items():
            menu.addAction(as_menu_text(name), partial(context.attempt, use_montage, context, path))
        menu.addSeparator()
        menu.addAction("Open a montage file…", partial(context.attempt, _open_montage, context))
        menu.addAction("Save this montage as…", partial(context.attempt, save_montage, context))


def _open_montage(context: Context) -> None:
    path = choosers.file_to_open(context.widget, "Open a montage", montage_folder(), f"Montages (*{MONTAGE_SUFFIX})")
    if path:
        use_montage(context, path)


def save_montage(context: Context) -> None:
    proposal = montage_folder() / f"My montage{MONTAGE_SUFFIX}"
    path = choosers.file_to_write(context.widget, "Save the montage", proposal, {MONTAGE_SUFFIX: "Montage"})
    if path:
        write_montage(context.state.display.montage, path)


def _toggle_eye_states(context: Context) -> None:
    if context.services.analysis.eye_states:
        context.services.analysis.set_eye_states(None)
    else:
        context.services.analysis.judge_eyes(partial(ask, context.widget, "Eyes"))


def _toggle_theme(context: Context) -> None:
    context.change_settings(theme="light" if context.settings.theme == "dark" else "dark")


def _show_traces_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.traces import TracesDialog

    TracesDialog(context).show()


def _show_channels_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.channels import ChannelsDialog

    ChannelsDialog(context).show()


def _show_spectrum_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.spectra import SpectrumDialog

    SpectrumDialog(context).show()


def _show_biocalibration_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.spectra import BiocalibrationDialog

    BiocalibrationDialog(context).show()


MENU = Submenu(
    "&View",
    (
        *map(_pass_command, _PASS_KEYS),
        SEPARATOR,
        Submenu("Upper page", fill=partial(_list_pages, pane="upper")),
        Submenu("Lower page", fill=partial(_list_pages, pane="lower")),
        Command("upper_shorter", "Shorter upper page", partial(_step_page, pane="upper", direction=-1), ("+", "=")),
        Command("upper_longer", "Longer upper page", partial(_step_page, pane="upper", direction=1), ("-",)),
        Command("lower_shorter", "Shorter lower page", partial(_step_page, pane="lower", direction=-1), (",",)),
        Command("lower_longer", "Longer lower page", partial(_step_page, pane="lower", direction=1), (".",)),
        Command("zoom_in", "Zoom into the overview", lambda context: context.overview.zoom(2), ("Z",)),
        Command("zoom_out", "Zoom out of the overview", lambda context: context.overview.zoom(0.5), ("Shift+Z",)),
        SEPARATOR,
        Command("traces", "Traces…", _show_traces_dialog, ("Ctrl+M",)),
        Submenu("Montage", fill=_list_montages),
        Command("backups", "Recommended, backup or all EEG", _next_sides, ("B",)),
        Command("eeg_larger", "Larger EEG and EOG", partial(_scale_eeg, factor=2**0.5), ("Ctrl+Up",)),
        Command("eeg_smaller", "Smaller EEG and EOG", partial(_scale_eeg, factor=2**-0.5), ("Ctrl+Down",)),
        Command("notch", "Mains notch on all traces", _toggle_notch, checked=_notch_is_on),
        Command("channels", "Correct kinds and units…", _show_channels_dialog),
        SEPARATOR,
        Command(
            "slow_waves",
            "Slow waves",
            lambda context: context.state.display.toggle_slow_waves(),
            ("Shift+V",),
            checked=lambda context: context.state.display.shows_slow_waves,
        ),
        waves.COMMAND,
        Command("spectrum", "Spectrum of the ruler's span…", _show_spectrum_dialog, ("F",)),
        Command("biocalibration", "Biocalibration…", _show_biocalibration_dialog, ("Ctrl+B",)),
        Command(
            "eyes",
            "Eyes open or closed",
            _toggle_eye_states,
            reveals=True,
            checked=lambda context: bool(context.services.analysis.eye_states),
        ),
        SEPARATOR,
        Command("panes", "Upper, lower or both panes", lambda context: context.state.display.cycle_panes(), ("F7",)),
        Command(
            "overview",
            "Overview",
            lambda context: context.state.display.toggle_overview(),
            ("F8",),
            checked=lambda context: context.state.display.shows_overview,
        ),
        Command(
            "comparison",
            "Neighbours and examples",
            lambda context: context.state.display.toggle_comparison(),
            ("Shift+F8",),
            checked=lambda context: bool(context.state.display.wants_comparison),
            only_staged=True,
        ),
        Command(
            "side",
            "Side panel",
            lambda context: context.state.display.toggle_side_panel(),
            ("F9",),
            checked=lambda context: context.state.display.shows_side_panel,
        ),
        Command(
            "dark",
            "Dark theme",
            _toggle_theme,
            needs_review=False,
            checked=lambda context: context.settings.theme == "dark",
        ),
    ),
)
