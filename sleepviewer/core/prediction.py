"""What the models said about a night."""

import numpy as np
from msgspec import Struct

from sleepviewer.core.arrays import Flags, Floats
from sleepviewer.core.estimate import OneSensorEstimate
from sleepviewer.core.stages import MODEL_STAGES, Stage
from sleepviewer.core.waves import Waves


class Prediction(Struct, frozen=True, eq=False):
    """Every array has a row for each whole epoch of the recording. All of it is saved with the review."""

    model: str  # name and version, for exports and reports
    probabilities: Floats  # epochs × MODEL_STAGES, calibrated; NaN outside the lights and where unscorable
    unscorable: Flags  # no EEG remained, so U is suggested
    lost: dict[str, Flags]  # for each derivation that was used, the epochs in which it was left out
    members: dict[str, Floats] = {}  # each ensemble member's own probabilities
    band_powers: dict[str, Floats] = {}  # in µV², by the band's name
    embedding: Floats | None = None  # epochs × a few dozen values: epochs that resemble each other lie close
    notices: tuple[str, ...] = ()
    waves: Waves | None = None  # the reasons for a stage; None in a first look, and in review format 1

    @property
    def stages(self) -> list[Stage | None]:
        return most_likely_stages(self.probabilities, self.unscorable)


class ApneaMinutes(Struct, frozen=True, eq=False):
    """An estimate from one sensor. It is saved with the review."""

    p_apnea: Floats  # for each whole minute from the first sample; NaN where unknown
    sensors: tuple[str, ...]  # "SpO2", "ECG"
    estimated_index: float | None  # events an hour; None from less than an hour
    estimated_severity: str | None  # None also for a child, and where the interval spans two classes
    interval: tuple[int, int] | None = None  # of the index

    @property
    def estimate(self) -> OneSensorEstimate | None:
        """The index with its interval and class, where there is one."""
        if self.estimated_index is None:
            return None
        sensors = " and ".join(self.sensors)
        return OneSensorEstimate(self.estimated_index, self.estimated_severity or "", sensors, self.interval)


def most_likely_stages(probabilities: Floats, unscorable: Flags) -> list[Stage | None]:
    choices = (*MODEL_STAGES, Stage.U, None)
    best = np.where(np.isnan(probabilities[:, 0]), -1, np.nan_to_num(probabilities).argmax(axis=1))
    return [choices[index] for index in np.where(unscorable, len(MODEL_STAGES), best).tolist()]
