"""An agreement study's figures and findings in words."""

from collections.abc import Iterator

import numpy as np

from sleepviewer.agreement.bootstrap import Interval
from sleepviewer.agreement.study import EPOCH_FIGURES, Agreement, RaterComparison
from sleepviewer.core import MODEL_STAGES
from sleepviewer.indices.figure import NOT_AVAILABLE

COMPARISON_NAMES = {
    "auto_vs_majority": "Automatic vs majority",
    "auto_vs_clinical": "Automatic vs clinical",
    "auto_vs_scorers": "Automatic vs scorers",
    "between_scorers": "Between scorers",
    "difference": "Difference",
    "auto_vs_clinical_common": "Automatic vs clinical",
    "scorers_vs_clinical": "Scorers vs clinical",
    "difference_clinical": "Difference",
}
EVENT_COLUMNS = {
    "epoch_agreement": "Epochs, %",
    "kappa": "Kappa",
    "positive_agreement": "Positive, %",
    "precision": "Precision, %",
    "recall": "Recall, %",
    "f1": "F1",
}
_EVENT_SHARES = ("epoch_agreement", "positive_agreement", "precision", "recall")
_FEW_NIGHTS = 10


def summary(agreement: Agreement, night_count: int) -> Iterator[str]:
    """Yield the findings in plain sentences."""
    found, votes = agreement.comparisons, agreement.votes
    between = found.get("between_scorers")
    if between:
        yield f"A pair of scorers agrees {_agreement_words(between)}."
    if len(agreement.pair_kappas) > 2:
        full, partial, none = (number("opa", votes[name].value, "%") for name in ("full", "partial", "none"))
        yield f"All scorers agree on {full} of the epochs, only a majority on {partial}, and {none} have no majority."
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


def _agreement_words(comparison: RaterComparison) -> str:
    overall, kappa = comparison.figures["opa"], comparison.figures["kappa"]
    return f"on {number('opa', overall.value, '%')} of the epochs (kappa {_with_interval('kappa', kappa)})"


def _with_interval(name: str, figure: Interval) -> str:
    value = number(name, figure.value)
    return value if figure.low is None else f"{value}, 95% interval {bounds(name, figure)}"


def _verdict(difference: RaterComparison, reference: str, others: str) -> str:
    kappa = difference.figures["kappa"]
    if kappa.excludes_zero is None:
        return (
            f"Against {reference}, the automatic scoring's kappa minus the scorers' is {number('kappa', kappa.value)}."
        )
    how = {1: "significantly better", 0: "neither significantly better nor worse", -1: "significantly worse"}
    words = (
        f"The automatic scoring agrees with {reference} {how[_significant_sign(kappa)]} than {others} "
        f"(difference in kappa {_with_interval('kappa', kappa)})."
    )
    findings = []
    for sign, direction in ((1, "higher"), (-1, "lower")):
        stages = [each for each in MODEL_STAGES if _significant_sign(difference.figures[f"ppa_{each}"]) == sign]
        if stages:
            findings.append(f"{direction} for {', '.join(stages)}")
    return f"{words} Its PPA is significantly {', and '.join(findings)}." if findings else words


def _significant_sign(figure: Interval) -> int:
    return int(np.sign(figure.low or 0)) if figure.excludes_zero else 0


def bounds(name: str, figure: Interval) -> str:
    return f"{number(name, figure.low)} to {number(name, figure.high)}"


def number(name: str, value: float | None, unit: str = "") -> str:
    if value is None or np.isnan(value):
        return NOT_AVAILABLE
    return (f"{100 * value:z.1f}" if is_share(name) else f"{value:z.3f}").replace("-", "−") + unit


def is_share(name: str) -> bool:
    return name in (*EPOCH_FIGURES, *_EVENT_SHARES) and name != "kappa"
