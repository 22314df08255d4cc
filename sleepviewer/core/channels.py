"""What a recording's signals are."""

from enum import StrEnum

from msgspec import Struct

MICROVOLTS_PER_UNIT = {"V": 1e6, "mV": 1e3, "uV": 1.0, "nV": 1e-3}


class Kind(StrEnum):
    """In the order in which a montage shows them."""

    EEG = "eeg"
    EOG = "eog"
    EMG_CHIN = "emg_chin"
    ECG = "ecg"
    EMG_LEG = "emg_leg"
    EMG_OTHER = "emg_other"
    SNORE = "snore"
    FLOW_THERMAL = "flow_thermal"
    FLOW_PRESSURE = "flow_pressure"
    FLOW = "flow"
    PAP_FLOW = "pap_flow"
    FLOW_RIP = "flow_rip"  # worked out from the belts
    EFFORT_THORAX = "effort_thorax"
    EFFORT_ABDOMEN = "effort_abdomen"
    EFFORT_SUM = "effort_sum"
    SPO2 = "spo2"
    HEART_RATE = "heart_rate"
    POSITION = "position"
    PAP_PRESSURE = "pap_pressure"
    PAP_OTHER = "pap_other"
    CO2 = "co2"
    PLETH = "pleth"
    MOVEMENT = "movement"
    TEMPERATURE = "temperature"
    LIGHT = "light"
    MARKER = "marker"
    EEG_REF = "eeg_ref"
    STATUS = "status"
    OTHER = "other"
    UNKNOWN = "unknown"


KIND_NAMES = {kind.value: kind.replace("_", " ").capitalize() for kind in Kind} | {
    "eeg": "EEG",
    "eog": "EOG",
    "emg_chin": "Chin EMG",
    "ecg": "ECG",
    "emg_leg": "Leg EMG",
    "emg_other": "Other EMG",
    "flow_thermal": "Thermal flow",
    "flow_pressure": "Nasal pressure",
    "flow_rip": "Flow from the belts",
    "pap_flow": "PAP flow",
    "effort_thorax": "Thorax belt",
    "effort_abdomen": "Abdomen belt",
    "effort_sum": "Sum of the belts",
    "spo2": "SpO2",
    "pap_pressure": "PAP pressure",
    "pap_other": "Other PAP signal",
    "co2": "CO2",
    "eeg_ref": "Reference electrode",
    "status": "Status or impedance",
}

FLOW_KINDS = frozenset({Kind.FLOW_THERMAL, Kind.FLOW_PRESSURE, Kind.FLOW, Kind.PAP_FLOW})
READING_KINDS = frozenset({Kind.SPO2, Kind.HEART_RATE, Kind.POSITION})
# Readings and codes, between which no value may be invented.
STEPPED_KINDS = READING_KINDS | {Kind.MARKER, Kind.STATUS, Kind.LIGHT, Kind.PAP_OTHER}
EFFORT_KINDS = frozenset({Kind.EFFORT_THORAX, Kind.EFFORT_ABDOMEN, Kind.EFFORT_SUM})


class Channel(Struct, frozen=True):
    """One signal as the file holds it. Labels may repeat, so a channel is known by its position."""

    label: str
    rate_hz: float
    unit: str  # the file's; a voltage is spelled as in MICROVOLTS_PER_UNIT
    kind: Kind
    electrode: str = ""  # such as "C4" or "E1", where the label tells
    reference: str = ""  # such as "M1"; empty for a single electrode
    limits: tuple[float, float] | None = None  # the lowest and highest value that it can hold, in `unit`
    usable: bool = True  # False where the file gives no scale; it then reads as NaN

    @property
    def is_voltage(self) -> bool:
        """Some exports call every unit a voltage, that of an oximeter's readings too."""
        return self.unit in MICROVOLTS_PER_UNIT and self.kind not in READING_KINDS

    @property
    def gain(self) -> float:
        """The factor from `unit` to what `Recording.read` returns."""
        return MICROVOLTS_PER_UNIT[self.unit] if self.is_voltage else 1.0


class Derivation(Struct, frozen=True):
    """A signal as it is scored: a weighted sum of channels that share one rate, such as C4 minus M1."""

    label: str
    kind: Kind
    terms: tuple[tuple[int, float], ...]  # channel position and weight
    rate_hz: float
    unit: str  # "uV" for any voltage
    electrode: str = ""
    reference: str = ""
    backup: bool = False  # one of the AASM backup derivations, with the recommended one also present
