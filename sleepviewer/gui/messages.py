"""Which banners an open review needs."""

import textwrap
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from sleepviewer.core.ages import STAGER_NOT_CHECKED, is_infant, is_minor
from sleepviewer.formats.recordings import open_recording
from sleepviewer.formats.spelling import listed
from sleepviewer.gui.actions import exchange, joining, scorers
from sleepviewer.gui.banners import Banner
from sleepviewer.gui.context import Context
from sleepviewer.gui.outbox import unsent_banners
from sleepviewer.gui.plain import ask
from sleepviewer.review.copies import RIVAL_MARK
from sleepviewer.review.document import LogEntry
from sleepviewer.review.precedence import holds_work
from sleepviewer.review.progress import progress_of
from sleepviewer.review.recognising import RecordingTooShort
from sleepviewer.review.review import OPEN_ELSEWHERE
from sleepviewer.review.signing import CHANGED_ELSEWHERE

_MOST_NOTE_LETTERS = 600


def review_banners(context: Context) -> Iterator[Banner]:
    if context.review.is_sample:
        from sleepviewer.gui.actions.rounds import sample_banners

        yield from sample_banners(context)
    else:
        yield from _access(context)
        yield from unsent_banners(context)
    yield from _saving(context)
    analysis = context.services.analysis
    problem = max(context.state.display.read_problems.values())
    if problem:
        yield Banner(
            f"The recording cannot be read, so nothing is scored until it is back: {problem}", "red", closable=False
        )
    remedies = {"staging": {"Channels…": context.action("channels").trigger}}
    if is_infant(context.review.patient, context.review.recording.start):
        remedies.clear()  # no choice of channels gets an infant staged
    yield from (Banner(text, "amber", remedies.get(job)) for job, text in analysis.failures.items())
    if context.review.blind:
        return
    review = context.review
    if review.prediction and (review.study.is_child or is_minor(review.patient, review.recording.start)):
        yield Banner(f"{STAGER_NOT_CHECKED} Check every epoch.", "amber")
    yield from _other_files(context)
    notices = analysis.notices
    if notices:
        more = {f"All {len(notices)} notices": lambda: ask(context.widget, "Notices", "\n\n".join(notices))}
        yield Banner(notices[0], "amber", more if len(notices) > 1 else None)
    if not context.review.read_only:
        yield from _open_labels(context)
        yield from _offers(context)


def _access(context: Context) -> Iterator[Banner]:
    review = context.review
    if context.services.autosave.has_recording_grown:
        text = "The recording has grown since it was opened, and the new part is not shown."
        yield Banner(text, "amber", {"Open all of it": partial(_open_anew, context)}, closable=False)
    if review.store.places.is_beside_foreign_review:
        yield Banner("A review of another recording that had this name lies beside it, and is left as it is.", "amber")
    own = {f"Open my own review ({context.scorer})": partial(context.open_review, review.recording, context.scorer)}
    if context.services.autosave.is_changed_elsewhere:
        yield Banner(f"{CHANGED_ELSEWHERE}.", "amber", {"Open it again": partial(_open_anew, context)}, closable=False)
    elif review.signed:
        yield _signed(context, own)
        if not review.blind:
            yield from (Banner(notice, "amber") for notice in review.later_corrections)
    elif review.as_guest and review.returned:
        yield Banner(f"{_returned(review.returned)} It is with {review.scorer} now.", "amber", own, closable=False)
    elif review.as_guest or review.locked_out == OPEN_ELSEWHERE or isinstance(review.unreadable, RecordingTooShort):
        yield Banner(f"{review.locked_out}.", "amber", {"Try again": partial(_open_anew, context)}, closable=False)
    elif review.unreadable:

        def start_anew() -> None:
            review.store.set_unreadable_aside()
            context.reopen()

        text = f"Read-only: {review.unreadable}. The file is left as it is."
        yield Banner(text, "red", {"Keep it under another name and start anew": start_anew}, closable=False)
    elif review.returned:
        signing = {"Check and sign…": context.action("sign").trigger}
        yield Banner(_returned(review.returned), "amber", signing, closable=False)
    elif review.document().amendments:
        amendment = review.document().amendments[-1]
        text = f"An amendment is open ({amendment.text}). The review is unsigned until it is signed again."
        yield Banner(text, "amber", {"Check and sign…": context.action("sign").trigger})


def _open_anew(context: Context) -> None:
    """Read the recording's header again too, since the file may have grown."""
    review = context.review
    recording = open_recording(review.recording.path)
    context.open_review(recording, review.scorer, blind=review.blind, as_guest=review.as_guest)


def _signed(context: Context, own: Mapping[str, Callable[[], object]]) -> Banner:
    review = context.review
    signature, final = review.document().signatures[-1], review.countersignature
    text = f"Signed by {signature.scorer} on {signature.time:%Y-%m-%d at %H:%M}."
    if final:
        text += f" Final: countersigned by {final.physician} on {final.time:%Y-%m-%d at %H:%M}."
    if context.is_reading:
        return Banner(text, "green", closable=False)
    text += " It is read-only, and only they can amend it." if review.as_guest else " Changes need an amendment."
    names = ("reading", "report") if review.as_guest else ("reading", "report", "amend")
    actions = (context.action(name) for name in names)
    answers: dict[str, Callable[[], object]] = {each.text(): each.trigger for each in actions if each.isEnabled()}
    return Banner(text, "green", {**answers, **(own if review.as_guest else {})}, closable=False)


def _returned(note: LogEntry) -> str:
    """A long note must leave the traces their room. The log has all of it."""
    text = textwrap.shorten(note.text, _MOST_NOTE_LETTERS, placeholder=" … (see Report > Log)")
    return f"Returned by {note.scorer} on {note.time:%Y-%m-%d at %H:%M}: “{text}”"


def _saving(context: Context) -> Iterator[Banner]:
    review, autosave = context.review, context.services.autosave
    if autosave.error:
        answers = {"Export a copy…": partial(exchange.export_scoring, context)}
        text = f"{autosave.error}. Keep this window open: it goes on trying."
        yield Banner(text, "red", None if review.is_sample else answers, closable=False)
    elif review.store.why_spare and not review.locked_out:
        if autosave.can_move_home:
            text = f"The review is kept in {review.store.spare}. Other work has been saved beside the recording."
            yield Banner(text, "amber", {"Copy it back, and keep that too": autosave.move_home}, closable=False)
        else:
            text = f"The review cannot be saved beside the recording ({review.store.why_spare})."
            yield Banner(f"{text} It is saved as {review.store.spare}", "amber", closable=False)


def _other_files(context: Context) -> Iterator[Banner]:
    found = context.services.analysis.other_files
    if not found:
        return
    if found.whole:
        open_whole = partial(context.attempt, context.open_path, found.whole)
        text = f"This file is only a part of {found.whole.name}, and what you score here stays out of that night."
        yield Banner(text, "amber", {"Open the whole night": open_whole}, closable=False)
    if found.proposed:
        from sleepviewer.formats.joining.finding import is_nap

        paths = [part.recording.path for part in found.proposed]
        first = next(part for part in found.proposed if part.recording.channels).recording.start
        until = first.clock(max(part.end_s for part in found.proposed))
        when = "day" if all(is_nap(part.recording) for part in found.proposed) else "night"
        text = f"This {when} seems to lie in {len(paths)} files, from {first.clock(0)} to {until}: "
        text += f"{listed([path.name for path in paths], 4)}."
        yield Banner(text, answers={"Join them": partial(context.attempt, joining.join, context, paths)})
    if found.work_on_parts:
        work = "; ".join(f"{part.name} ({each.scorer}: {progress_of(each)})" for part, each in found.work_on_parts)
        part = found.work_on_parts[0][0]
        open_part = partial(context.attempt, context.open_path, part.recording.path)
        yield Banner(
            f"Single files of this night keep reviews of their own: {work}.", answers={f"Open {part.name}": open_part}
        )


def _open_labels(context: Context) -> Iterator[Banner]:
    if context.review.unexplained_events:
        from sleepviewer.review.explaining import waiting_labels  # not for the first page

        waiting = waiting_labels(context.review)
        names = ", ".join(f"“{one.label[:30]}” ({one.event_count})" for one in waiting[:3])
        yield Banner(
            f"Imported labels are not understood: {names}. The indices that they could change are withheld.",
            "amber",
            {"Say what they are…": partial(exchange.explain_labels, context)},
            closable=False,
        )


def _offers(context: Context) -> Iterator[Banner]:
    analysis, is_begun = context.services.analysis, bool(context.review.manual.decisions)
    others = [
        each
        for each in analysis.other_reviews
        if (each.signed or RIVAL_MARK in each.scorer if is_begun else holds_work(each))
    ]
    if others:
        names = "; ".join(f"{each.scorer} ({progress_of(each)})" for each in others)
        answers = {f"I am {others[0].scorer}": partial(scorers.become, context, others[0].scorer)}
        yield Banner(f"Also reviewed by {names}.", answers={**answers, "Reviews…": partial(scorers.choose, context)})
    found = analysis.scorings_beside
    if found and not is_begun:
        names = ", ".join(
            "the recording's annotations" if path == context.state.recording.path else path.name for path in found[:3]
        )
        yield Banner(
            f"There is a scoring of this night in {names}.",
            answers={"Import…": partial(exchange.import_scoring, context)},
        )
