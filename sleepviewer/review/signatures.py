"""The steps from a scorer's signature to a final study, and back. Each returns the review as it is afterwards."""

import datetime as dt

from msgspec.structs import replace

from sleepviewer.core import ReviewError, Signature
from sleepviewer.core.interpretation import Countersignature, Interpretation
from sleepviewer.review.document import LogEntry, ReviewDocument


def signed(document: ReviewDocument, signature: Signature) -> ReviewDocument:
    return replace(document, signatures=(*document.signatures, signature), returned=None)


def amended(document: ReviewDocument, by: str, reason: str, now: dt.datetime) -> ReviewDocument:
    """Lift the scorer's signature, and with it the physician's."""
    if not document.signed:
        raise ReviewError("Only a signed review can be amended")
    if not reason.strip():
        raise ReviewError("An amendment needs a reason")
    return replace(document, amendments=(*document.amendments, LogEntry(now, by, reason.strip())))


def countersigned(
    document: ReviewDocument, physician: str, interpretation: Interpretation, now: dt.datetime
) -> ReviewDocument:
    _require_scored(document)
    if document.countersignature:
        raise ReviewError(f"{document.countersignature.physician} has countersigned; start an amendment to change it")
    if not interpretation.text.strip():
        raise ReviewError("A countersignature needs an interpretation")
    countersignature = Countersignature(_name(physician), now, interpretation, len(document.amendments))
    return replace(document, countersignatures=(*document.countersignatures, countersignature))


def returned(document: ReviewDocument, physician: str, note: str, now: dt.datetime) -> ReviewDocument:
    """Hand a scoring back, open for the changes that the note asks for. A final one too."""
    _require_scored(document)
    if not note.strip():
        raise ReviewError("Say in a note why the study is returned")
    entry = LogEntry(now, _name(physician), note.strip())
    return replace(amended(document, entry.scorer, f"Returned: {' '.join(note.split())}", now), returned=entry)


def _require_scored(document: ReviewDocument) -> None:
    if not document.signed:
        raise ReviewError(f"The review of {document.scorer} is not signed yet")


def _name(physician: str) -> str:
    name = " ".join(physician.split())
    if not name:
        raise ReviewError("The physician's name is empty")
    return name
