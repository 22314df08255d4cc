"""What goes wrong between the sleeper and the file."""

import numpy as np
from msgspec import Struct
from numpy.random import Generator

from sleepviewer.core import Floats
from sleepviewer.simulation.breathing import BREATHING_HZ
from sleepviewer.simulation.plan import Plan
from sleepviewer.simulation.waves import add_at, wander


class Loss(Struct, frozen=True):
    """A time in which a channel's sensor is off."""

    channel: str
    onset_s: float
    duration_s: float


class Sensors(Struct, frozen=True):
    """Amounts are shares of a quiet breath's height. All but `losses` concern the flow sensors and the belts."""

    gain: float = 1
    drift: float = 0.1  # of the gain, slowly and at each turn in bed, and of the zero line
    noise: float = 0.008
    clipping: float = 3.5  # where the amplifier saturates
    losses: tuple[Loss, ...] = ()

    def recorded(self, rng: Generator, plan: Plan, label: str, ideal: Floats) -> Floats:
        """Return a breathing signal as these sensors would record it."""
        count = len(ideal)
        posture = np.searchsorted(plan.turns_s, np.arange(count) / BREATHING_HZ)
        log_gain = 0.6 * wander(rng, count, 1200 * BREATHING_HZ) + rng.uniform(-1.5, 1.5, len(plan.positions))[posture]
        signal = ideal * np.exp(self.drift * log_gain) + 0.4 * self.drift * wander(rng, count, 45 * BREATHING_HZ)
        for turn_s in plan.turns_s:
            jolt = np.hanning(6 * BREATHING_HZ) * wander(rng, 6 * BREATHING_HZ, BREATHING_HZ / 2)
            add_at(signal, turn_s - 3, 1.2 * jolt, BREATHING_HZ)
        signal = self.with_losses(label, signal, BREATHING_HZ) + self.noise * rng.standard_normal(count)
        return self.gain * signal.clip(-self.clipping, self.clipping)

    def with_losses(self, label: str, signal: Floats, rate_hz: float) -> Floats:
        for loss in self.losses:
            if loss.channel == label:
                signal[round(loss.onset_s * rate_hz) : round((loss.onset_s + loss.duration_s) * rate_hz)] = 0
        return signal
