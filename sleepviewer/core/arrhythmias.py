"""What a scorer says of the heart's rhythm."""

from enum import StrEnum

from msgspec import Struct

from sleepviewer.core.events import EventType


class Arrhythmia(StrEnum):
    BRADYCARDIA = "bradycardia"
    SINUS_TACHYCARDIA = "sinus_tachycardia"
    WIDE_COMPLEX_TACHYCARDIA = "wide_complex_tachycardia"
    NARROW_COMPLEX_TACHYCARDIA = "narrow_complex_tachycardia"
    ASYSTOLE = "asystole"
    ATRIAL_FIBRILLATION = "atrial_fibrillation"
    OTHER = "other_arrhythmia"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ").capitalize()

    @property
    def event_type(self) -> EventType | None:
        """The type of the events that mark it."""
        return EventType.__members__.get(self.name)


class ArrhythmiaAnswers(Struct, frozen=True, omit_defaults=True):
    """One that is neither present nor absent was not assessed."""

    present: frozenset[Arrhythmia] = frozenset()
    absent: frozenset[Arrhythmia] = frozenset()
    other_name: str = ""

    def answer(self, arrhythmia: Arrhythmia) -> bool | None:
        """Return yes, no, or None for not assessed."""
        if arrhythmia in self.present:
            return True
        return False if arrhythmia in self.absent else None


NO_ANSWERS = ArrhythmiaAnswers()
