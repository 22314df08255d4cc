"""What is shown, and how."""

from msgspec.structs import replace

from sleepviewer.core import EPOCH_S, Pass, Recording
from sleepviewer.core.montage import Montage, Pane, Sides, Trace
from sleepviewer.lanes.lane import Lane, Lanes
from sleepviewer.review.montages import last_montage, last_wave_marks, remember_montage, remember_wave_marks
from sleepviewer.viewing.layouts import arranged, missing_signals_text, under_mask, working_lane
from sleepviewer.viewing.notifier import Notifier

SIDES_TEXT: dict[Sides, str] = {
    "recommended": "the recommended EEG",
    "backup": "the backup EEG",
    "both": "the EEG of both sides",
}
_NEXT_PANES: dict[Pane | None, Pane | None] = {None: "upper", "upper": "lower", "lower": None}
_OVERLAP_SHARE = 0.2


class Display:
    """The montage with its lengths of page, and which parts of the window are in view."""

    def __init__(self, recording: Recording, scorer: str, theme_name: str, first_pass: Pass = Pass.STAGES) -> None:
        self.changed = Notifier[()]()
        self.readability_changed = Notifier[()]()
        self._recording, self._scorer = recording, scorer
        self.theme_name = theme_name
        self.current_pass = first_pass  # it gives the layout, and what the queue's keys work on
        self.is_titration = False
        self.only_pane: Pane | None = None
        self.shows_slow_waves = True
        self.shows_wave_marks = last_wave_marks(scorer)
        self.shows_overview = True
        self.shows_side_panel = True
        self.wants_comparison: bool | None = None  # None until the scorer chooses, or the queue first jumps
        self.read_problems: dict[Pane, str] = {"upper": "", "lower": ""}
        self.all_lanes = Lanes(recording)
        self.montage = last_montage(recording, scorer)
        self._lay_out()

    @property
    def missing_signals_text(self) -> str:
        """Which signals of the current pass are not shown; empty where all are."""
        recorded = {channel.kind for channel in self._recording.channels}
        return missing_signals_text(self.current_pass, self.lanes, recorded)

    @property
    def hides_upper_traces(self) -> bool:
        """Whether there are traces in the upper pane that are out of view."""
        return self.only_pane == "lower" and bool(self.lanes_in("upper"))

    @property
    def shown_panes(self) -> list[Pane]:
        """The panes that are in view, from the top. One without traces is not."""
        panes: tuple[Pane, ...] = ("upper", "lower")
        filled = [pane for pane in panes if self.lanes_in(pane)] or ["upper"]
        return [self.only_pane] if self.only_pane in filled else filled

    @property
    def shows_comparison(self) -> bool:
        """Whether the neighbours and the examples of an epoch are in view."""
        return bool(self.wants_comparison) and self.current_pass is Pass.STAGES

    def lanes_in(self, pane: Pane) -> tuple[Lane, ...]:
        """Return a pane's lanes, from the top."""
        return tuple(lane for lane in self.lanes if lane.trace.pane == pane)

    def page_s(self, pane: Pane) -> int:
        """Return the length of a pane's page in the current pass."""
        chosen_s = self.montage.pass_pages_s.get(self.current_pass, {})
        if pane in chosen_s:
            return chosen_s[pane]
        if pane == "lower":
            return self.montage.lower_s
        # An arousal then stands right above the breaths or the leg movement that it belongs to.
        return self.page_s("lower") if self.working_pane == "lower" else self.montage.upper_s

    def turn_s(self, pane: Pane) -> int:
        """Return how far a turn of a pane's page goes. In an event pass the pages overlap."""
        page_s = self.page_s(pane)
        if self.current_pass is Pass.STAGES or page_s <= EPOCH_S:
            return page_s  # a short page shows a little of its neighbours anyway
        return max(int(page_s * (1 - _OVERLAP_SHARE) // EPOCH_S), 1) * EPOCH_S

    def set_page_s(self, pane: Pane, page_s: int) -> None:
        """Change the length of a pane's page, for the current pass."""
        if self.current_pass is Pass.STAGES:
            self.set_montage(replace(self.montage, **{f"{pane}_s": page_s}))
        else:
            pages_s = self.montage.pass_pages_s
            chosen_s = {**pages_s.get(self.current_pass, {}), pane: page_s}
            self.set_montage(replace(self.montage, pass_pages_s={**pages_s, self.current_pass: chosen_s}))

    def set_montage(self, montage: Montage) -> None:
        """Show a montage, and remember it for this scorer's recordings with the same channels."""
        self.montage = montage
        self._lay_out()
        remember_montage(montage, self._recording, self._scorer)
        self.changed.notify()

    def change_trace(self, lane: Lane, new: Trace) -> None:
        """Put another trace in a lane's place in the montage."""
        traces = tuple(new if at == lane.position else each for at, each in enumerate(self.montage.traces))
        self.set_montage(replace(self.montage, traces=traces))

    def set_pass(self, which: Pass) -> None:
        """Turn to another part of the scoring."""
        self.current_pass = which
        self._lay_out()
        if self.only_pane != self.working_pane:
            self.only_pane = None
        self.changed.notify()

    def set_titration(self, is_titration: bool) -> None:
        """Take up the layout of a titration, or leave it."""
        if is_titration != self.is_titration:
            self.is_titration = is_titration
            self._lay_out()
            self.changed.notify()

    def set_theme(self, name: str) -> None:
        """Change to the light or the dark theme."""
        self.theme_name = name
        self.changed.notify()

    def cycle_panes(self) -> None:
        """Go from both panes to the upper, the lower, and both again."""
        self.only_pane = _NEXT_PANES[self.only_pane]
        self.changed.notify()

    def toggle_slow_waves(self) -> None:
        """Mark the slow waves of the current epoch, or stop."""
        self.shows_slow_waves = not self.shows_slow_waves
        self.changed.notify()

    def toggle_wave_marks(self) -> None:
        """Mark spindles, eye movements and the like, or stop. The choice is remembered for this scorer."""
        self.shows_wave_marks = not self.shows_wave_marks
        remember_wave_marks(self._scorer, shown=self.shows_wave_marks)
        self.changed.notify()

    def toggle_overview(self) -> None:
        """Show or hide the overview."""
        self.shows_overview = not self.shows_overview
        self.changed.notify()

    def toggle_side_panel(self) -> None:
        """Show or hide the side panel."""
        self.shows_side_panel = not self.shows_side_panel
        self.changed.notify()

    def toggle_comparison(self) -> None:
        """Show or hide the neighbours and the examples of an epoch."""
        self.wants_comparison = not self.wants_comparison
        self.changed.notify()

    def set_read_problem(self, pane: Pane, problem: str) -> None:
        """Note why a pane's page cannot be read; empty where it can."""
        if problem != self.read_problems[pane]:
            self.read_problems[pane] = problem
            self.readability_changed.notify()

    def _lay_out(self) -> None:
        self.montage_lanes = self.all_lanes.of(self.montage)  # also those that the pass leaves out
        self.lanes = arranged(self.current_pass, self.montage_lanes)
        if self.is_titration:
            self.lanes = under_mask(self.current_pass, self.lanes)
        foremost = working_lane(self.current_pass, self.lanes)
        self.working_pane: Pane = foremost.trace.pane if foremost else "upper"
