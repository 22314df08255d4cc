"""A probability of apnea for each minute, from SpO2, the ECG or both."""

from msgspec import Struct

from sleepviewer.core import SILENT, Floats, Monitor, Recording, Scoring


class ApneaMinutes(Struct, frozen=True, eq=False):
    p_apnea: Floats  # for each minute from the first sample; NaN where unknown
    sensors: tuple[str, ...]  # "SpO2", "ECG"
    estimated_index: float | None  # events an hour
    estimated_severity: str | None


def apnea_minutes(recording: Recording, scoring: Scoring | None, monitor: Monitor = SILENT) -> ApneaMinutes | None:
    """Return None where the recording has neither SpO2 nor an ECG that works."""
    return None
