"""Bland and Altman's limits of agreement."""

from typing import NamedTuple

import numpy as np

from sleepviewer.core import Floats

LIMIT_SD = 1.96


class Limits(NamedTuple):
    bias: float  # the mean difference
    low: float
    high: float


def limits_of_agreement(values: Floats, reference: Floats) -> Limits | None:
    """Sum up `values` minus `reference` where both are known; `None` for fewer than two such pairs."""
    differences = (values - reference)[np.isfinite(values + reference)]
    if len(differences) < 2:
        return None
    bias, reach = float(differences.mean()), LIMIT_SD * float(differences.std(ddof=1))
    return Limits(bias, bias - reach, bias + reach)
