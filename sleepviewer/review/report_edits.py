"""Changes to what the report shows besides its figures."""

from sleepviewer.core import EPOCH_S, ReviewError
from sleepviewer.core.arrhythmias import Arrhythmia, ArrhythmiaAnswers
from sleepviewer.core.chosen_pages import ChosenPage
from sleepviewer.review.edits import set_entries
from sleepviewer.review.manual import Edit
from sleepviewer.review.state import ReviewState

MOST_PAGES = 20


def add_page(review: ReviewState, page: ChosenPage) -> Edit:
    """Put a page of traces in the report."""
    pages = review.manual.entries.chosen_pages
    if not page.panes:
        raise ReviewError("No trace is shown, so there is no page to put in the report")
    if len(pages) >= MOST_PAGES:
        raise ReviewError(f"A report holds {MOST_PAGES} pages of traces at most; remove one first")
    in_order = tuple(sorted([*pages, page], key=lambda each: each.centre_s))
    return set_entries(review, f"Put {_name(page)} in the report", chosen_pages=in_order)


def remove_page(review: ReviewState, page: ChosenPage) -> Edit:
    """Take a page of traces out of the report."""
    pages = list(review.manual.entries.chosen_pages)
    pages.remove(page)
    return set_entries(review, f"Took {_name(page)} out of the report", chosen_pages=tuple(pages))


def answer_arrhythmias(review: ReviewState, answers: ArrhythmiaAnswers) -> Edit:
    """Replace the scorer's answers."""
    said = [
        f"{each.label.lower()} {'yes' if answers.answer(each) else 'no'}"
        for each in Arrhythmia
        if answers.answer(each) is not None
    ]
    return set_entries(review, f"Arrhythmias: {', '.join(said) or 'not assessed'}", arrhythmias=answers)


def _name(page: ChosenPage) -> str:
    return f"the page at epoch {int(page.centre_s // EPOCH_S) + 1}"
