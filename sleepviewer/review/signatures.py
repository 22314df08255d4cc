"""The steps from a scorer's signature to a final study, and back. Each returns the review as it is afterwards."""

import datetime as dt
from collections.abc import Sequence

from msgspec.structs import replace

from sleepviewer.core import ReviewError, Signature
from sleepviewer.core.interpretation import Countersignature, Interpretation
from sleepviewer.review.document import LogEntry, ReviewDocument

_MOST_NAME_LETTERS = 200
_MOST_LETTERS = 30_000  # some ten pages, and well within what a field of HL7 holds


def signed(document: ReviewDocument, signature: Signature) -> ReviewDocument:
    return replace(document, signatures=(*document.signatures, signature), returned=None)


def amended(document: ReviewDocument, by: str, reason: str, now: dt.datetime) -> ReviewDocument:
    """Lift the scorer's signature, and with it the physician's."""
    if not document.signed:
        raise ReviewError("Only a signed review can be amended")
    if _is_blank(reason, "The reason"):
        raise ReviewError("An amendment needs a reason")
    return replace(document, amendments=(*document.amendments, LogEntry(now, by, reason.strip())))


def countersigned(
    document: ReviewDocument,
    others: Sequence[ReviewDocument],
    physician: str,
    interpretation: Interpretation,
    now: dt.datetime,
) -> ReviewDocument:
    """Make a study final. Of its reviews only one can be, so `others` are those of the other scorers."""
    _require_scored(document)
    if document.countersignature:
        raise ReviewError(f"{document.countersignature.physician} has countersigned; start an amendment to change it")
    for other in others:
        if other.countersignature:
            raise ReviewError(f"The review of {other.scorer} is this study's final one; it must be amended first")
    if _is_blank(interpretation.text, "The interpretation"):
        raise ReviewError("A countersignature needs an interpretation")
    _check_text(interpretation.diagnosis, "The diagnosis")
    _check_text(interpretation.recommendation, "The recommendation")
    replaces = any(other.countersignatures for other in others)
    countersignature = Countersignature(_name(physician), now, interpretation, len(document.amendments), replaces)
    return replace(document, countersignatures=(*document.countersignatures, countersignature))


def returned(document: ReviewDocument, physician: str, note: str, now: dt.datetime) -> ReviewDocument:
    """Hand a scoring back, open for the changes that the note asks for. A final one too."""
    _require_scored(document)
    if _is_blank(note, "The note"):
        raise ReviewError("Say in a note why the study is returned")
    entry = LogEntry(now, _name(physician), note.strip())
    amendment = LogEntry(now, entry.scorer, f"Returned: {' '.join(note.split())}")
    return replace(document, amendments=(*document.amendments, amendment), returned=entry)


def _require_scored(document: ReviewDocument) -> None:
    if not document.signed:
        raise ReviewError(f"The review of {document.scorer} is not signed yet")


def _name(physician: str) -> str:
    if _is_blank(physician, "The physician's name", _MOST_NAME_LETTERS):
        raise ReviewError("The physician's name is empty")
    return " ".join(physician.split())


def _is_blank(text: str, what: str, most_letters: int = _MOST_LETTERS) -> bool:
    """Whether nothing of a sound text would show on a report."""
    _check_text(text, what, most_letters)
    return not any(letter.isprintable() for letter in "".join(text.split()))


def _check_text(text: object, what: str, most_letters: int = _MOST_LETTERS) -> None:
    if not isinstance(text, str):
        raise ReviewError(f"{what} must be text, not {type(text).__name__}")
    if len(text) > most_letters:
        raise ReviewError(f"{what} has {len(text)} letters; {most_letters} fit")
    try:
        text.encode()
    except UnicodeError as error:
        raise ReviewError(f"{what} has half of a character at place {error.args[2] + 1}; type it again") from error
