"""Fit the stager to a lab's scored nights, and compare it with the default on people that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sleepviewer.analysis.occipital_alpha import alpha_weigher
from sleepviewer.core import SILENT, Floats, Integers, ModelError, Monitor
from sleepviewer.detection.breathing.lab_model import check_torch
from sleepviewer.indices.concordance import confusion_matrix, f1_scores, kappa, overall_agreement
from sleepviewer.staging.lab_inputs import lab_inputs
from sleepviewer.staging.lab_model import Correction, LabCard
from sleepviewer.staging.stager import stage_recording
from sleepviewer.training.folds import folds_by_person
from sleepviewer.training.lab.examples import LabExample
from sleepviewer.training.lab.fitting import fit_correction
from sleepviewer.training.lab.nights import ScoredNight, left_out
from sleepviewer.training.lab.people import check_enough_people
from sleepviewer.training.lab.progress import titled
from sleepviewer.training.lab.reports import StageAgreement, StageComparison, StageReport

_LEAST_PEOPLE = 2
_NEEDS = "it needs staged nights with EEG of at least two people, and five or more are better"
_FOLDS = 5
_LEAST_KAPPA_GAIN = 0.005
_LONGEST_FULL_AGREEMENT = 240  # epochs, between a person and the default
_LEAST_PEOPLE_FOR_CASCADE = 3
_TREES_SHARE = 0.35  # of the progress bar, where a cascade follows

_MatricesByPerson = dict[int, Integers]  # confusion matrices, each from a model that did not see that person


def train_stages(
    nights: Sequence[ScoredNight], people: Sequence[int], tune: bool, notices: list[str], monitor: Monitor
) -> tuple[LabCard, Correction, StageReport]:
    """Raises `CannotFit` where no model can be fitted. Nights that take no part add to `notices`."""
    staged = [person for night, person in zip(nights, people, strict=True) if night.has_stages]
    if staged:
        notices += [_left_out(night, "no person decided its stages") for night in nights if not night.has_stages]
    check_enough_people(staged, _LEAST_PEOPLE, _NEEDS)
    read = 0.2 if tune else 0.6
    examples, names, default_model = _staged(nights, people, notices, monitor.part(0, read))
    check_enough_people([example.person for example in examples], _LEAST_PEOPLE, _NEEDS)
    correction, report = validated_correction(examples, names, tune, monitor.part(read, 1))
    verdict = f"{report.verdict} {report.cascade_verdict}".strip()
    card = LabCard(default_model, correction.layout, len(examples), len(report.people), verdict)
    return card, correction, report


def validated_correction(
    examples: Sequence[LabExample], names: Mapping[int, list[str]], tune: bool = False, monitor: Monitor = SILENT
) -> tuple[Correction, StageReport]:
    """Validate by person, then fit to everyone. A correction that did not prove better is switched off.

    With `tune` there is a rival that also has an LSTM cascade, which has to beat both the default and the other.
    """
    obstacle = _why_no_cascade(examples) if tune else ""
    tries_cascade = tune and not obstacle
    default, trees, *rivals = _held_out_matrices(examples, tune, tries_cascade, monitor.part(0, 0.8))
    chosen, keeps_cascade = trees, False
    cascade_verdict = f"No LSTM cascade was fitted: {obstacle}." if obstacle else ""
    if tries_cascade:
        chosen, keeps_cascade, cascade_verdict = _cascade_choice(default, trees, rivals[0])
    is_better, verdict = _judged(default, chosen)
    last = titled(monitor.part(0.8, 1), "Fitting to all nights")
    trees_done = _TREES_SHARE if keeps_cascade else 1
    correction, held_out = fit_correction(examples, tune and is_better, last.part(0, trees_done))
    if keeps_cascade:
        correction, settings = _with_cascade(correction, examples, held_out, last.part(trees_done, 1))
        cascade_verdict += f" The multi-verse optimiser chose {settings}."
    if not is_better:
        correction = replace(correction, strengths=np.zeros_like(correction.strengths))
    people = tuple(_comparison(", ".join(names[person]), default[person], chosen[person]) for person in sorted(default))
    overall = _comparison("All", _pooled(default), _pooled(chosen))
    return correction, StageReport(people, overall, is_better, verdict, correction.layout.regions, cascade_verdict)


def _why_no_cascade(examples: Sequence[LabExample]) -> str:
    if len({example.person for example in examples}) < _LEAST_PEOPLE_FOR_CASCADE:
        return "it needs three people, one each to train, to tune and to test"
    try:
        check_torch()
    except ModelError as error:
        return str(error)
    return ""


def _with_cascade(
    correction: Correction, examples: Sequence[LabExample], held_out: Sequence[Floats], monitor: Monitor
) -> tuple[Correction, str]:
    """Return the correction with a tuned cascade, and that one's settings in words."""
    from sleepviewer.training.lab.cascade import tuned_cascade  # imports torch

    cascade, settings = tuned_cascade(examples, held_out, monitor)
    return replace(correction, cascade=cascade), settings.worded()


def _staged(
    nights: Sequence[ScoredNight], people: Sequence[int], notices: list[str], monitor: Monitor
) -> tuple[list[LabExample], dict[int, list[str]], str]:
    """Return the examples, each person's file names and the default's name. Nights that fail add to `notices`."""
    examples, default_model = [], ""
    names: dict[int, list[str]] = {}
    for index, (night, person) in enumerate(zip(nights, people, strict=True)):
        if not night.has_stages:
            continue
        share = titled(monitor.part(index / len(nights), (index + 1) / len(nights)), f"Staging {night.name}")
        try:
            weigh = alpha_weigher(night.recording, night.alpha)
            prediction = stage_recording(night.recording, lights=night.lights, monitor=share.part(0, 0.8), weigh=weigh)
        except ModelError as error:
            notices.append(_left_out(night, str(error)))
            continue
        staged = ~np.isnan(prediction.probabilities[:, 0])
        stages = night.stages[staged]
        cause = _why_useless(stages, prediction.probabilities[staged].argmax(axis=1), night.may_be_automatic)
        if cause:
            notices.append(_left_out(night, cause))
            continue
        examples.append(LabExample(person, lab_inputs(night.recording, prediction, monitor=share.part(0.8, 1)), stages))
        names.setdefault(person, []).append(str(night.name))
        default_model = prediction.model
    return examples, names, default_model


def _left_out(night: ScoredNight, cause: str) -> str:
    return left_out(night.name, cause, "the staging model")


def _why_useless(stages: Integers, default: Integers, may_be_automatic: bool) -> str:
    agrees = (stages == default)[stages >= 0]
    if not len(agrees):
        return "no decided epoch has usable EEG and lies between the lights"
    if may_be_automatic and agrees.all() and len(agrees) > _LONGEST_FULL_AGREEMENT:
        return "its text file repeats the automatic stages in every epoch, so no person made it"
    return ""


def _held_out_matrices(
    examples: Sequence[LabExample], tune: bool, tries_cascade: bool, monitor: Monitor
) -> list[_MatricesByPerson]:
    """Test the default, the correction, and if asked the correction with a cascade. No tuning sees who is tested."""
    tested: list[_MatricesByPerson] = [{}, {}, {}] if tries_cascade else [{}, {}]
    trees_done = _TREES_SHARE if tries_cascade else 1
    folds = folds_by_person(examples, _FOLDS)
    for fold, (training, held_out) in enumerate(folds):
        title = f"Validating, part {fold + 1} of {len(folds)}"
        share = titled(monitor.part(fold / len(folds), (fold + 1) / len(folds)), title)
        correction, corrected = fit_correction(training, tune, share.part(0, trees_done))
        models = [correction]
        if tries_cascade:
            models.append(_with_cascade(correction, training, corrected, share.part(trees_done, 1))[0])
        for person, inputs, stages in held_out:
            opinions = [inputs.default, *(model.probabilities(inputs) for model in models)]
            for matrices, probabilities in zip(tested, opinions, strict=True):
                matrices[person] = matrices.get(person, 0) + confusion_matrix(stages, probabilities.argmax(axis=1))
    return tested


def _pooled(matrices: _MatricesByPerson) -> Integers:
    return np.sum(list(matrices.values()), axis=0)


def _comparison(name: str, default: Integers, lab: Integers) -> StageComparison:
    agreements = (
        StageAgreement(float(kappa(matrix)), float(overall_agreement(matrix)), tuple(f1_scores(matrix).tolist()))
        for matrix in (default, lab)
    )
    return StageComparison(name, int(default.sum()), *agreements)


def _beats(rival: _MatricesByPerson, standing: _MatricesByPerson) -> tuple[bool, str]:
    """It must gain overall, for more than one person, and for more people than it loses for. Also give the figures."""
    gains = [np.trace(rival[person]) - np.trace(standing[person]) for person in standing]
    gained, lost = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    rival_kappa, standing_kappa = (float(kappa(_pooled(each))) for each in (rival, standing))
    figures = f"it agrees more with the lab for {gained} of {len(gains)} held-out people"
    if np.isfinite(rival_kappa + standing_kappa):
        figures += f", and its kappa is {rival_kappa:.3f} against {standing_kappa:.3f}"
    return bool(rival_kappa >= standing_kappa + _LEAST_KAPPA_GAIN and gained > max(lost, 1)), figures


def _cascade_choice(
    default: _MatricesByPerson, trees: _MatricesByPerson, cascade: _MatricesByPerson
) -> tuple[_MatricesByPerson, bool, str]:
    """Return the results of the model to go on with, whether that has the cascade, and why."""
    beats_trees, figures = _beats(cascade, trees)
    if not beats_trees:
        return trees, False, f"The LSTM cascade is left out, since the model is not better with it: {figures}."
    beats_default, against_default = _beats(cascade, default)
    if not beats_default:
        return trees, False, f"The LSTM cascade is left out, since it does not beat the default: {against_default}."
    return cascade, True, f"The LSTM cascade is kept, since the model is better with it than without: {figures}."


def _judged(default: _MatricesByPerson, lab: _MatricesByPerson) -> tuple[bool, str]:
    is_better, figures = _beats(lab, default)
    if is_better:
        return True, f"The lab's staging model is better than the default: {figures}."
    return False, (
        f"The lab's staging model is not better than the default: {figures}. It is saved switched off, so it "
        "stages exactly as the default does. Train again with more nights."
    )
