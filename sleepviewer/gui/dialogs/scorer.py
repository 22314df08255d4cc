"""Who is scoring, and the other scorers' reviews of the night."""

from PySide6.QtWidgets import QLineEdit

from sleepviewer.core import SleepviewerError
from sleepviewer.gui.blind import blind_name
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form, tick
from sleepviewer.gui.table import TextTable
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.importing import take_over
from sleepviewer.review.precedence import holds_work
from sleepviewer.review.progress import progress_of
from sleepviewer.review.saved import saved_documents
from sleepviewer.review.store import ReviewStore
from sleepviewer.review.videos import carry_videos


class ScorerDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Scorer", "Score under this name", width=560)
        review = context.review if context.has_review else None
        self.name = QLineEdit(review.scorer if review and not review.as_guest else context.scorer, maxLength=80)
        self.name.selectAll()
        self.rows.addRow("Your name", self.name)
        self.carry = tick("The work on the screen is mine: bring it along", False)
        self.others = TextTable[ReviewDocument](
            {
                "Scorer": lambda each: f"{each.scorer} (blind)" if each.blind else each.scorer,
                "Last change": lambda each: f"{each.changed:%Y-%m-%d %H:%M}",
                "Progress": progress_of,
            }
        )
        if review and not review.as_guest and holds_work(review.document()):
            self.rows.addRow("", self.carry)
        if not review or review.blind:
            return
        documents = saved_documents(review.recording, skip_unreadable=True)
        others = [each for each in documents if each.scorer != review.scorer and holds_work(each)]
        if others:
            self.add_text(
                "Other reviews of this night. If one is yours, choose it. "
                "Taking over another's copies it into your review, and each decision keeps its scorer's name."
            )
            self.others.set_rows(others)
            self.others.chosen.connect(lambda each: self.name.setText(each.scorer))
            self.rows.addRow(self.others)
            self.add_button("Take it over", self.take_chosen)

    def confirm(self) -> None:
        context = self.context
        name = " ".join(self.name.text().split())
        if not name:
            raise SleepviewerError("Type a name")
        before = context.review if context.has_review else None
        if before and not before.as_guest and name.casefold() == before.scorer.casefold():
            return
        context.set_scorer(name)
        if not before:
            return
        carried = before.document() if self.carry.isChecked() else None
        if not (carried or before.blind) and context.services.autosave.flush():
            context.open_path(before.recording.path)  # so a physician who sits down here has the signed scoring
            return
        context.open_review(
            before.recording, blind_name(before.recording, name) if before.blind else name, blind=before.blind
        )
        if carried and context.review is not before:
            context.attempt(self._bring_along, carried, before.store)

    def _bring_along(self, carried: ReviewDocument, old_store: ReviewStore) -> None:
        review = self.context.review
        had_work = holds_work(review.document())
        self._take(carried, as_own=True)
        # Left under the wrong name, the same work would count as a second scorer's.
        if not had_work and not carried.signatures and self.context.services.autosave.flush():
            old_store.retire()

    def _take(self, other: ReviewDocument, *, as_own: bool) -> None:
        state = self.context.state
        state.review.take_details(other.detail_changes)
        state.review.apply(carry_videos(state.review, other.entries.videos))
        state.review.apply(take_over(state.review, other, as_own=as_own))
        if not state.review.blind:
            state.review.borrow(other)
        state.position.go_to_epoch(other.epoch)

    def take_chosen(self) -> None:
        other = self.others.current or (self.others.rows[0] if len(self.others.rows) == 1 else None)
        if not other:
            raise SleepviewerError("Choose a review in the list")
        self._take(other, as_own=False)
        self.close()
