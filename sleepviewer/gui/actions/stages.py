"""Scoring stages, undo, and the lights."""

from dataclasses import replace
from functools import partial

from sleepviewer.core import EPOCH_S, EventType, Lights, Stage, Status
from sleepviewer.gui.actions import event_queue, naps
from sleepviewer.gui.actions.navigation import next_doubtful_epoch
from sleepviewer.gui.actions.pap import ENTER_SETTING
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu
from sleepviewer.gui.context import Context
from sleepviewer.review import edits
from sleepviewer.viewing.epoch_queue import epoch_after
from sleepviewer.viewing.lights import with_lights_off, with_lights_on
from sleepviewer.viewing.monitoring import chosen_span, mark_span
from sleepviewer.viewing.spans import Span

# 4 stays unbound: it means R to some scorers and deep sleep to others.
_STAGE_NOTES = {Stage.N: " (NREM that cannot be divided)", Stage.U: " (unscorable)"}
_STAGE_KEYS = {
    Stage.W: ("W", "0"),
    Stage.N1: ("1",),
    Stage.N2: ("2",),
    Stage.N3: ("3",),
    Stage.N: ("6",),
    Stage.R: ("R", "5"),
    Stage.U: ("U",),
}
_HOME_MARKS = {Stage.W: EventType.AWAKE, Stage.U: EventType.BAD_SIGNAL}
_HOME_TEXTS = {Stage.W: "Mark wake", Stage.U: "Mark artefact"}


def score(context: Context, stage: Stage) -> None:
    state = context.state
    epoch_span = Span(state.position.epoch * EPOCH_S, (state.position.epoch + 1) * EPOCH_S)
    span = chosen_span(state)
    if span and stage in _HOME_MARKS:
        mark_span(state, span, _HOME_MARKS[stage])
    elif not state.position.on_whole_epoch:
        context.say("The recording ends within this epoch, so it is not scored.")
    elif context.panes.is_blank:
        context.say("This epoch is not on the screen, so it is not scored.")
    elif state.display.hides_upper_traces:
        context.say(f"The EEG is hidden, so nothing is scored. {context.keys_of('panes')} shows it.")
    elif state.position.is_between_pages and not state.position.span("upper").holds(epoch_span):
        state.show_whole_epoch()
        context.say("The page now shows the whole epoch. Press the key again to score it.")
    elif context.services.paging.isActive():
        # The page may have turned between the look and the key.
        context.services.paging.stop()
        context.say("Automatic paging stopped, and nothing was scored. Press the key again to score this epoch.")
    else:
        is_at_event = state.event_queue.is_in_use and (state.selection.event or state.event_queue.spot_check)
        if state.edit(edits.decide(state.review, state.position.epoch, stage)) and not is_at_event:
            _advance(context)


def _accept(context: Context) -> None:
    """The pass says whether a stage or an event is meant. Where the selection says otherwise, neither is accepted."""
    state = context.state
    if state.event_queue.is_in_use:
        event_queue.accept(context)
    elif any(event.status.is_pending for event in state.selection.events):
        state.selection.select(None)
        context.say(
            f"Nothing was accepted, since an event was selected. {context.keys_of('accept')} now accepts the stage; "
            f"{context.keys_of('accept_event')} accepts a selected event."
        )
    else:
        _accept_stage(context)


def _accept_stage(context: Context) -> None:
    state = context.state
    decision = state.review.manual.decisions.get(state.position.epoch)
    is_settled = (
        decision.status != Status.ACCEPTED_RANGE
        if decision
        else state.position.epoch not in state.review.counted_epochs
    )
    stage = state.review.stage_of(state.position.epoch) if state.position.on_whole_epoch else None
    if is_settled:
        _advance(context)
    elif state.fresh.is_stage_new(state.position.epoch):
        context.say(event_queue.JUST_CHANGED)
    elif stage:
        score(context, stage)
    else:
        context.say("Nothing is suggested for this epoch. Score it with a stage's key.")


def _advance(context: Context) -> None:
    state = context.state
    if not state.event_queue.is_in_use and state.epoch_queue.leads_on_from(state.position.epoch):
        next_doubtful_epoch(context)
    elif state.position.epoch + 1 < state.recording.epoch_count:
        state.position.go_to_epoch(epoch_after(state.review, state.position.epoch))
    else:
        context.say("This is the last epoch.")


def _clear(context: Context) -> None:
    context.state.edit(edits.clear_decision(context.state.position.epoch))


def _step(context: Context, *, back: bool) -> None:
    state = context.state
    edit = state.review.undo() if back else state.review.redo()
    if not edit:
        context.say(f"There is nothing to {'undo' if back else 'redo'}.")
        return
    if not event_queue.show_undone(context, edit) and edit.epoch is not None:
        state.position.go_to_epoch(edit.epoch)
    context.say(f"{'Undid' if back else 'Redid'}: {edit.summary}")


def _mark_range_start(context: Context) -> None:
    selection, epoch = context.state.selection, context.state.position.epoch
    selection.start_range(None if selection.range_start == epoch else epoch)


def mark_lights_off(context: Context, time_s: float | None = None) -> None:
    """Put lights off at a time, by default the start of this epoch. In a home test, a chosen span is trimmed off."""
    span = chosen_span(context.state)
    if span and time_s is None:
        time_s = span.stop_s
    time_s = context.state.position.epoch * EPOCH_S if time_s is None else time_s
    _set_lights(context, with_lights_off(context.review.study, float(time_s)))


def mark_lights_on(context: Context, time_s: float | None = None) -> None:
    """Put lights on at a time, by default the end of this epoch. In a home test, a chosen span is trimmed off."""
    state, span = context.state, chosen_span(context.state)
    if span and time_s is None:
        time_s = span.start_s
    time_s = min((state.position.epoch + 1) * EPOCH_S, state.recording.duration_s) if time_s is None else time_s
    _set_lights(context, with_lights_on(context.review.study, float(time_s)))


def _set_lights(context: Context, lights: Lights) -> None:
    edit = edits.set_lights(context.review, lights)
    if context.state.edit(edit):
        context.say(edit.summary)


def _clear_lights(context: Context) -> None:
    context.state.edit(edits.set_lights(context.review, Lights()))


def _toggle_treatment(context: Context) -> None:
    review, time_s = context.review, float(context.state.position.epoch * EPOCH_S)
    if review.study.treatment_start_s is None:
        summary = f"PAP starts at {review.recording.start.clock(time_s)}"
        context.state.edit(edits.set_study(review, summary, treatment_start_s=time_s))
    else:
        context.state.edit(edits.set_study(review, "No longer a split night", treatment_start_s=None))


def _accept_the_rest(context: Context) -> None:
    if context.state.event_queue.is_in_use:
        event_queue.accept_the_rest(context)
    elif "staging" in context.services.jobs:
        context.say("The night is still being staged, so nothing is accepted yet.")
    elif context.review.has_first_look and "staging" not in context.services.analysis.failures:
        context.review.require_writable()
        context.services.analysis.stage()
        context.say("Staging was not finished, so nothing is accepted yet. It has begun again.")
    else:
        context.services.learning.finish()
        edit = edits.accept_remaining_stages(context.review)
        if context.state.edit(edit):
            context.say(f"{edit.summary}. {context.keys_of('undo')} takes that back.")


def _spot_check(context: Context) -> None:
    if context.state.event_queue.is_in_use:
        event_queue.begin_spot_check(context)
    else:
        _spot_check_stages(context)


def _spot_check_stages(context: Context) -> None:
    from sleepviewer.review.assurance import draw_spot_check

    before = len(context.review.spot_checks)
    draw_spot_check(context.review)
    drawn = len(context.review.spot_checks) - before
    if drawn:
        next_doubtful_epoch(context)
        context.say(f"Spot check: score these {drawn} confident epochs, drawn at random. Each leads to the next.")
    else:
        context.say("There are no confident, undecided epochs to draw from.")


def _toggle_learning(context: Context) -> None:
    context.review.suggestions.learning = not context.settings.learning
    context.services.learning.soon()
    context.change_settings(learning=not context.settings.learning)


def _show_accept_range_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.epochs import AcceptRangeDialog

    AcceptRangeDialog(context).show()


def _show_staging_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.staging import StagingDialog

    StagingDialog(context).show()


MENU = Submenu(
    "&Stages",
    (
        Command("undo", "Undo", partial(_step, back=True), ("Ctrl+Z", "Backspace")),
        Command("redo", "Redo", partial(_step, back=False), ("Ctrl+Shift+Z", "Ctrl+Y")),
        SEPARATOR,
        Command("accept", "Accept the suggestion", _accept, ("Space",)),
        *(
            Command(
                f"stage_{stage}",
                f"Score {stage}{_STAGE_NOTES.get(stage, '')}",
                partial(score, stage=stage),
                keys,
                home_text=_HOME_TEXTS.get(stage, ""),
                only_staged=stage not in _HOME_TEXTS,
            )
            for stage, keys in _STAGE_KEYS.items()
        ),
        Command("clear", "Remove this epoch's decision", _clear, ("Shift+Del",), home_text="Remove this epoch's mark"),
        Command("range_start", "Start a range here", _mark_range_start, ("[",)),
        Command("accept_range", "Accept a range…", _show_accept_range_dialog, ("]", "Ctrl+Return"), only_staged=True),
        Command("spot_check", "Spot check", _spot_check, ("Shift+S",), reveals=True),
        Command("accept_rest", "Accept the rest of this pass", _accept_the_rest, ("Ctrl+Shift+Return",), reveals=True),
        SEPARATOR,
        Command("lights_off", "Lights off at this epoch", mark_lights_off, ("L",), home_text="Trim the start here"),
        Command("lights_on", "Lights on after this epoch", mark_lights_on, ("Shift+L",), home_text="Trim the end here"),
        Command("clear_lights", "Remove the lights marks", _clear_lights, home_text="Undo the trimming"),
        replace(naps.MENU, only_staged=True),
        Command(
            "treatment",
            "Split night: PAP starts at this epoch",
            _toggle_treatment,
            checked=lambda context: context.review.study.treatment_start_s is not None,
        ),
        ENTER_SETTING,
        SEPARATOR,
        Command("stage_again", "Stage again…", _show_staging_dialog, ("Ctrl+T",), reveals=True, only_staged=True),
        Command(
            "learning", "Learn from my decisions", _toggle_learning, checked=lambda context: context.settings.learning
        ),
    ),
    home_text="&Scoring",
)
