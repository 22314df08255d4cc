"""Patient and study details: what the recording's header says, and what people have typed over it."""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, structs

from sleepviewer.core.recording import Patient

MAX_DETAIL_LETTERS = 4000
_Text = Annotated[str, Meta(max_length=MAX_DETAIL_LETTERS)]
DETAIL_LABELS = {
    "name": "Name",
    "identifier": "ID",
    "birth_date": "Birth date",
    "sex": "Sex",
    "height_cm": "Height",
    "weight_kg": "Weight",
    "epworth_score": "Epworth score",
    "indication": "Indication",
    "medication": "Medication",
    "referrer": "Referrer",
    "order_number": "Order number",
}
FREE_TEXT_FIELDS = ("indication", "medication")
_PATIENT_FIELDS = ("name", "identifier", "sex", "birth_date")


class StudyDetails(Struct, frozen=True, forbid_unknown_fields=True):
    name: _Text = ""
    identifier: _Text = ""
    sex: _Text = ""
    birth_date: dt.date | None = None
    height_cm: Annotated[float, Meta(ge=20, le=280)] | None = None
    weight_kg: Annotated[float, Meta(ge=0.3, le=700)] | None = None
    epworth_score: Annotated[int, Meta(ge=0, le=24)] | None = None
    indication: _Text = ""
    medication: _Text = ""
    referrer: _Text = ""
    order_number: _Text = ""

    @property
    def bmi(self) -> float | None:
        """The body mass index, in kg/m²."""
        return self.weight_kg / (self.height_cm / 100) ** 2 if self.weight_kg and self.height_cm else None


class DetailChange(Struct, frozen=True):
    """One field as somebody typed it. The latest change of each field stands, in whichever review it was made."""

    time: Annotated[dt.datetime, Meta(tz=True)]
    scorer: str
    field: str
    value: str | int | float | None


def details_of(header: Patient, changes: Sequence[DetailChange]) -> StudyDetails:
    """Return the details that stand now. `changes` are in the order of time."""
    typed = msgspec.convert({change.field: change.value for change in changes}, StudyDetails)
    typed_fields = {change.field for change in changes}
    return structs.replace(
        typed, **{name: getattr(header, name) for name in _PATIENT_FIELDS if name not in typed_fields}
    )


def corrected_patient(header: Patient, changes: Sequence[DetailChange]) -> Patient:
    """Return the header's patient with what was typed. The header line stays, since exports must repeat it."""
    details = details_of(header, changes)
    return structs.replace(header, **{name: getattr(details, name) for name in _PATIENT_FIELDS})


def merged_changes(*histories: Iterable[DetailChange]) -> tuple[DetailChange, ...]:
    """Return the changes of several reviews as one history."""
    changes = {change for history in histories for change in history}
    return tuple(sorted(changes, key=lambda change: (change.time, change.field, change.scorer, str(change.value))))
