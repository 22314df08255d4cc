"""The key that marks the waves on the page."""

from sleepviewer.core import Pass
from sleepviewer.core.waves import WaveKind
from sleepviewer.gui.commands import Command
from sleepviewer.gui.context import Context
from sleepviewer.viewing.state import ViewState


def _toggle(context: Context) -> None:
    display = context.state.display
    display.toggle_wave_marks()
    context.say(_what_is_marked(context.state) if display.shows_wave_marks else "Waves are not marked.")


def _what_is_marked(state: ViewState) -> str:
    """Name what cannot be seen, so that a page without marks does not pass for one without waves."""
    waves, display = state.waves, state.display
    if display.current_pass is not Pass.STAGES:
        return "Waves are marked in the stages pass."
    if not waves:
        return "Waves are marked as soon as they are found."
    shown = {lane.derivation.label for lane in display.lanes}
    tracks = {kind: track for kind, track in waves.tracks.items() if track.measured.any()}
    lacking = ", ".join(kind.measure for kind in WaveKind if kind not in tracks)
    hidden = ", ".join(f"{kind} ({track.channel})" for kind, track in tracks.items() if track.channel not in shown)
    parts = ["Waves are marked.", lacking and f"Not measured: {lacking}.", hidden and f"On a hidden trace: {hidden}."]
    return " ".join(filter(None, parts))


COMMAND = Command(
    "wave_marks",
    "Spindles, eye movements and other waves",
    _toggle,
    ("Y",),
    reveals=True,
    checked=lambda context: context.state.display.shows_wave_marks,
)
