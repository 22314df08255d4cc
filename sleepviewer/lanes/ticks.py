"""Round times along a page."""

import numpy as np

_TICK_STEPS_S = (1, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200, 86_400)


def tick_step_s(seconds_per_px: float, least_px: float) -> int:
    """Return the shortest round step that is at least so wide."""
    return next((step for step in _TICK_STEPS_S if step >= least_px * seconds_per_px), _TICK_STEPS_S[-1])


def ticks_s(start_s: float, stop_s: float, step_s: int, offset_s: float = 0) -> list[float]:
    """Return the times in a span at which the time plus `offset_s` is a multiple of the step."""
    return np.arange(np.ceil((start_s + offset_s) / step_s) * step_s - offset_s, stop_s, step_s).tolist()
