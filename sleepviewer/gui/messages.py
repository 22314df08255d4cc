"""Which banners a night needs."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from sleepviewer.gui.actions import exchange, scorers, signing
from sleepviewer.gui.banners import Banner
from sleepviewer.gui.plain import ask
from sleepviewer.review.review import OPEN_ELSEWHERE
from sleepviewer.review.worklist import holds_work, progress_of

if TYPE_CHECKING:
    from sleepviewer.gui.window import Window


def night_banners(window: "Window") -> Iterator[Banner]:
    yield from _access(window)
    yield from _saving(window)
    desk = window.desk
    if problem := desk.night.read_problem:
        yield Banner(
            f"The recording cannot be read, so nothing is scored until it is back: {problem}", "red", closable=False
        )
    yield from (Banner(text, "amber") for text in desk.analysis.failures.values())
    if desk.night.review.blind:
        return
    if notices := desk.analysis.notices:
        more = {f"All {len(notices)} notices": lambda: ask(window, "Notices", "\n\n".join(notices))}
        yield Banner(notices[0], "amber", more if len(notices) > 1 else None)
    if not desk.night.review.read_only and not desk.night.review.work.decisions:
        yield from _offers(window)


def _access(window: "Window") -> Iterator[Banner]:
    review = window.night.review
    if review.locked_out == OPEN_ELSEWHERE:
        yield Banner(f"{OPEN_ELSEWHERE}.", "amber", {"Try again": window.reopen}, closable=False)
    elif review.unreadable:

        def start_anew() -> None:
            review.store.set_unreadable_aside()
            window.reopen()

        text = f"Read-only: {review.unreadable}. The file is left as it is."
        yield Banner(text, "red", {"Keep it under another name and start anew": start_anew}, closable=False)
    elif signature := review.signed and review.document().signatures[-1]:
        answers = {"Report…": lambda: signing.write_report(window), "Amend…": lambda: signing.amend(window)}
        text = f"Signed by {signature.scorer} on {signature.time:%Y-%m-%d at %H:%M}. Changes need an amendment."
        yield Banner(text, "green", answers, closable=False)


def _saving(window: "Window") -> Iterator[Banner]:
    review, autosave = window.night.review, window.night.autosave
    if autosave.error:
        answers = {"Export a copy…": partial(exchange.export_scoring, window)}
        yield Banner(f"{autosave.error}. Keep this window open: it goes on trying.", "red", answers, closable=False)
    elif review.store.why_spare and not review.locked_out:
        if autosave.can_move_home:
            text = f"The review is kept in {review.store.spare}. The recording's folder can be written now."
            yield Banner(text, "amber", {"Copy it back": autosave.move_home}, closable=False)
        else:
            text = f"The review cannot be saved beside the recording ({review.store.why_spare})."
            yield Banner(f"{text} It is saved as {review.store.spare}", "amber", closable=False)


def _offers(window: "Window") -> Iterator[Banner]:
    analysis = window.desk.analysis
    if others := [each for each in analysis.other_reviews if holds_work(each)]:
        names = "; ".join(f"{each.scorer} ({progress_of(each)})" for each in others)
        yield Banner(
            f"This night has been worked on by {names}.", answers={"Reviews…": partial(scorers.choose, window)}
        )
    if found := analysis.scorings_beside:
        names = ", ".join(
            "in the recording" if path == window.night.recording.path else path.name for path in found[:3]
        )
        yield Banner(
            f"This night has a scoring: {names}.", answers={"Import…": partial(exchange.import_scoring, window)}
        )
