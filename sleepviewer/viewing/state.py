"""The models of one open review, and the rules that tie them together."""

from sleepviewer.core import EPOCH_S, Event, Pass, ReviewError
from sleepviewer.core.waves import Waves
from sleepviewer.review.manual import Edit
from sleepviewer.review.review import Change, Review
from sleepviewer.viewing.display import Display
from sleepviewer.viewing.epoch_queue import EpochQueue
from sleepviewer.viewing.event_list import EventList
from sleepviewer.viewing.event_queue import EventQueue
from sleepviewer.viewing.findings import Findings
from sleepviewer.viewing.framing import centre_for_event, pane_showing
from sleepviewer.viewing.fresh import FreshSuggestions
from sleepviewer.viewing.notifier import Notifier
from sleepviewer.viewing.position import PagePosition
from sleepviewer.viewing.selection import Selection
from sleepviewer.viewing.spans import Span
from sleepviewer.viewing.sweep import PageSweep


class ViewState:
    """All that the views of a review share. It subscribes before they do, so they find its models consistent."""

    def __init__(self, review: Review, theme_name: str = "light") -> None:
        self.review_changed = Notifier[Change]()
        self.said = Notifier[str]()  # a line for the status bar
        self.findings_changed = Notifier[()]()
        self.findings = Findings()
        self._unsaved_waves: Waves | None = None
        self.review, self.recording = review, review.recording
        first_pass = Pass.STAGES if review.study.type.is_staged else Pass.BREATHING
        self.display = Display(review.recording, review.scorer, theme_name, first_pass)
        self.position = PagePosition(review.recording, self.display, review.epoch)
        self.selection = Selection()
        self.epoch_queue = EpochQueue(review)
        self.event_list = EventList(review)
        self.event_queue = EventQueue(review, self.display)
        self.sweep = PageSweep(review, self.display, self.position)
        self._pass = first_pass
        self._arriving_at: Event | None = None
        self.display.changed.subscribe(self._follow_pass)
        self.fresh = FreshSuggestions(review)
        self.position.moved.subscribe(self._follow_position)
        review.subscribe(self._follow_review)

    def edit(self, edit: Edit) -> bool:
        """Make a change, or say why the review takes none."""
        try:
            self.review.apply(edit)
        except ReviewError as error:
            self.said.notify(str(error))
            return False
        return True

    @property
    def queue(self) -> EpochQueue | EventQueue:
        """The queue of the current pass."""
        return self.event_queue if self.event_queue.is_in_use else self.epoch_queue

    @property
    def waves(self) -> Waves | None:
        """The review's, or else those that were found for this window alone. A blind scorer gets none."""
        rules = self.review.study.rules
        unsaved = self._unsaved_waves if self._unsaved_waves and self._unsaved_waves.follow(rules) else None
        return None if self.review.blind else self.review.waves or unsaved

    def set_unsaved_waves(self, waves: Waves) -> None:
        """Show waves that the review cannot take, as when it is signed."""
        self._unsaved_waves = waves
        self.display.changed.notify()

    def is_shown(self, event: Event) -> bool:
        """Tell whether the trace of an event is in view."""
        return pane_showing(self.display, event) is not None

    def show_event(self, event: Event) -> None:
        """Go to an event and select it. In an event pass it is shown whole, with its desaturation."""
        check, pane = self.event_queue.spot_check, self.display.working_pane
        self._arriving_at = event
        if not self.event_queue.is_in_use:
            self.position.go_to_time(event.onset_s + min(event.duration_s, EPOCH_S) / 2)
        elif check and self.position.span(pane).holds(Span(event.onset_s, event.end_s)):
            self.position.centre_on(self.position.centre_s)
        else:
            self.position.centre_on(centre_for_event(self.position, self.display, event))

    def show_whole_epoch(self) -> None:
        """Shift a page that lies between two epochs to the nearer one. The selected event stays selected."""
        self._arriving_at = self.selection.event
        self.position.go_to_time(self.position.centre_s)

    def set_findings(self, findings: Findings) -> None:
        """Take what has been worked out in the background."""
        if findings != self.findings:
            self.findings = findings
            self.display.set_titration(findings.is_under_mask)
            self.findings_changed.notify()

    @property
    def treatment_mark(self) -> tuple[str, float] | None:
        """The words for the start of PAP and its time: a person's mark, or else what the recording shows."""
        marked_s, split_s = self.review.study.treatment_start_s, self.findings.split_s
        if marked_s is not None:
            return "PAP starts", marked_s
        return None if split_s is None else ("PAP starts (inferred)", split_s)

    def _follow_position(self) -> None:
        self.review.epoch = min(self.position.epoch, max(self.recording.epoch_count - 1, 0))
        self._mark_shown()
        self.fresh.page_turned()
        # Another event stays selected no longer, or a key meant to add an event would change it.
        arrived_at, self._arriving_at = self._arriving_at, None
        if self.selection.event != arrived_at or self.selection.many:
            self.selection.select(arrived_at)

    def _follow_pass(self) -> None:
        if self._pass is not self.display.current_pass:
            self._pass = self.display.current_pass
            self.selection.select(None)
            if self._pass is Pass.STAGES and self.position.is_between_pages:
                self.show_whole_epoch()

    def _follow_review(self, change: Change) -> None:
        self._mark_shown()
        self.fresh.follow(change)
        selected = self.selection.event
        if change & (Change.EVENTS | Change.ENTRIES) and selected:
            current = self.review.current(selected)
            # Learning never takes away the event that the next key is meant for.
            if current != selected and (current or not change & Change.LEARNED):
                self.selection.select(current)
        self.review_changed.notify(change)

    def _mark_shown(self) -> None:
        if self.position.on_whole_epoch:
            self.review.suggestions.mark_shown(self.position.epoch)
