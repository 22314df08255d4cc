"""An agreement study's figures and findings in words."""

from collections.abc import Iterator

import numpy as np

from sleepviewer.agreement.bootstrap import Interval
from sleepviewer.agreement.study import EPOCH_FIGURES, Agreement, Comparison
from sleepviewer.core import MODEL_STAGES
from sleepviewer.indices.figure import NOT_AVAILABLE

_FEW_NIGHTS = 10


def summary(agreement: Agreement, night_count: int) -> Iterator[str]:
    """Yield the findings in plain sentences."""
    found, votes = agreement.comparisons, agreement.votes
    if between := found.get("between_scorers"):
        full, partial, none = (number("opa", votes[name].value, "%") for name in ("full", "partial", "none"))
        yield (
            f"Two scorers agree {_agreement_words(between)}. All {len(agreement.pair_kappas)} agree on {full} "
            f"of the epochs, only a majority on {partial}, and there is no majority on {none}."
        )
    sentences = {
        "auto_vs_majority": "The automatic scoring agrees with the scorers' majority",
        "auto_vs_clinical": "The automatic scoring agrees with the clinical scoring",
        "scorers_vs_clinical": "A scorer agrees with the clinical scoring",
    }
    yield from (f"{words} {_agreement_words(found[name])}." for name, words in sentences.items() if name in found)
    if "difference" in found:
        yield _verdict(found["difference"], "a scorer", "another scorer does")
    if "difference_clinical" in found:
        yield _verdict(found["difference_clinical"], "the clinical scoring", "the scorers do")
    if not agreement.resamples:
        yield "One night gives no intervals, no significance and no ICC."
    elif night_count < _FEW_NIGHTS:
        yield f"With only {night_count} nights, the intervals and ICCs are rough, and likely too narrow."


def _agreement_words(comparison: Comparison) -> str:
    overall, kappa = comparison.figures["opa"], comparison.figures["kappa"]
    return f"on {number('opa', overall.value, '%')} of the epochs (kappa {_with_interval('kappa', kappa)})"


def _with_interval(name: str, figure: Interval) -> str:
    value = number(name, figure.value)
    return value if figure.low is None else f"{value}, 95% interval {bounds(name, figure)}"


def _verdict(difference: Comparison, reference: str, others: str) -> str:
    kappa = difference.figures["kappa"]
    if kappa.excludes_zero:
        how = f"significantly {'better' if (kappa.low or 0) > 0 else 'less well'} than {others}"
        words = f"The automatic scoring agrees with {reference} {how}"
    elif kappa.excludes_zero is None:
        words = f"The automatic scoring's agreement with {reference} can be compared with how well {others}"
    else:
        words = f"The automatic scoring agrees with {reference} neither significantly better nor worse than {others}"
    words += f" (difference in kappa {_with_interval('kappa', kappa)})."
    for sign, direction in ((1, "higher"), (-1, "lower")):
        stages = [stage for stage in MODEL_STAGES if _significant_sign(difference.figures[f"ppa_{stage}"]) == sign]
        words += f" Its PPA is significantly {direction} for {', '.join(stages)}." if stages else ""
    return words


def _significant_sign(figure: Interval) -> int:
    return int(np.sign(figure.low or 0)) if figure.excludes_zero else 0


def bounds(name: str, figure: Interval) -> str:
    return f"{number(name, figure.low)} to {number(name, figure.high)}"


def number(name: str, value: float | None, unit: str = "") -> str:
    if value is None or np.isnan(value):
        return NOT_AVAILABLE
    return (f"{100 * value:z.1f}" if is_share(name) else f"{value:z.3f}").replace("-", "−") + unit


def is_share(name: str) -> bool:
    return name in EPOCH_FIGURES and name != "kappa"
