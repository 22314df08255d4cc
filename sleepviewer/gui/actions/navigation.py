"""Moving through the night."""

from functools import partial

from sleepviewer.core.montage import Pane
from sleepviewer.gui.actions import event_queue
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu
from sleepviewer.gui.context import Context


def turn(context: Context, pages: int, pane: Pane | None = None) -> None:
    context.services.paging.stop()
    context.state.position.turn(pages, pane)


def _next_doubtful(context: Context) -> None:
    if context.state.event_queue.is_in_use:
        event_queue.next_doubtful(context)
    else:
        next_doubtful_epoch(context)


def next_doubtful_epoch(context: Context) -> None:
    """Go to the next epoch of a spot check, or else to the most doubtful one that has not been passed over."""
    state, review = context.state, context.review
    context.services.paging.stop()
    if not state.epoch_queue.plan_from(state.position.epoch):
        context.services.autosave.hurry()
    epoch = state.epoch_queue.advance_from(state.position.epoch)
    if epoch is not None:
        if state.display.wants_comparison is None and review.prediction:
            state.display.toggle_comparison()
        state.position.go_to_epoch(epoch)
    elif review.next_doubtful() is None:
        context.say("Every epoch between the lights is decided.")
    else:
        context.say("This is the last undecided epoch.")


def _next_undecided(context: Context) -> None:
    state = context.state
    if state.event_queue.is_in_use:
        event_queue.go_back(context)
        return
    waiting = [epoch for epoch in state.review.counted_epochs if epoch not in state.review.manual.decisions]
    if waiting:
        state.position.go_to_epoch(next((epoch for epoch in waiting if epoch > state.position.epoch), waiting[0]))
    else:
        context.say("Every epoch between the lights is decided.")


def _toggle_queue(context: Context) -> None:
    queue = context.state.queue
    queue.toggle_doubtful_only()
    if queue.doubtful_only:
        _next_doubtful(context)


def _toggle_paging(context: Context) -> None:
    paging = context.services.paging
    if paging.isActive():
        paging.stop()
    else:
        paging.start(round(1000 * context.settings.paging_s))


def _show_go_to_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.epochs import GoToDialog

    GoToDialog(context).show()


MENU = Submenu(
    "&Go",
    (
        Command("next_page", "Next page", partial(turn, pages=1), ("Right",), repeats=True),
        Command("previous_page", "Previous page", partial(turn, pages=-1), ("Left",), repeats=True),
        Command("next_lower", "Next breathing page", partial(turn, pages=1, pane="lower"), ("PgDown",), repeats=True),
        Command(
            "previous_lower", "Previous breathing page", partial(turn, pages=-1, pane="lower"), ("PgUp",), repeats=True
        ),
        Command("first_page", "Start of the night", lambda context: context.state.position.go_to_time(0), ("Home",)),
        Command(
            "last_page",
            "End of the night",
            lambda context: context.state.position.go_to_epoch(context.state.recording.epoch_count - 1),
            ("End",),
        ),
        Command("go_to", "Go to an epoch or a time…", _show_go_to_dialog, ("G", "Ctrl+G")),
        SEPARATOR,
        Command("next_doubtful", "Next doubtful epoch or event", _next_doubtful, ("Tab",)),
        Command("next_undecided", "Next undecided epoch, or back one event", _next_undecided, ("Shift+Tab",)),
        Command(
            "queue",
            "Advance to doubtful ones only",
            _toggle_queue,
            ("Q",),
            checked=lambda context: context.state.queue.doubtful_only,
        ),
        SEPARATOR,
        Command(
            "paging",
            "Turn pages automatically",
            _toggle_paging,
            ("P",),
            checked=lambda context: context.services.paging.isActive(),
        ),
    ),
)
