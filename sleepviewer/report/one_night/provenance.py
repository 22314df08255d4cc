"""The end of a night's report: its notes, and who stands behind it."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence

from sleepviewer.analysis.results import NightResults
from sleepviewer.core import EventType, Scoring, Status, Study
from sleepviewer.core.interpretation import ResultStatus
from sleepviewer.indices.children import baseline_breath_s, shortest_event_s, why_central_fails
from sleepviewer.report.layout.document import Block, Heading, Table, Text
from sleepviewer.report.one_night.wording import clock

_MOST_COMMENTS = 60
_MOST_TIMES = 4  # of one comment that recurs
_RESULT_WORDS = {
    ResultStatus.PRELIMINARY: "Preliminary: no physician has countersigned it",
    ResultStatus.FINAL: "Final",
    ResultStatus.CORRECTED: "Corrected: it replaces an earlier final report",
}
_STATUS_WORDS = {
    Status.ACCEPTED_RANGE: "accepted many at a time",
    Status.CORRECTED: "corrected",
    Status.IMPORTED: "imported",
    Status.SUGGESTED: "automatic and unchecked",
    Status.NOT_SCORED: "not scored",
}


def notes(results: NightResults) -> Iterator[Block]:
    """Yield the scorer's notes, the alpha finding and the night's comments."""
    scoring, alpha = results.scoring, results.scoring.alpha
    comments: dict[str, list[float]] = {}
    for event in scoring.events:
        if event.type is EventType.COMMENT and event.text.strip():
            comments.setdefault(event.text, []).append(event.onset_s)
    if results.study.type.has_naps:
        yield Heading("Medication, deviations and notes")
        if not scoring.notes.strip():
            missing = "deviations" if scoring.details.medication else "medication or deviations"
            yield Text(f"The scorer entered no note of {missing}.")
    elif scoring.notes.strip() or alpha or comments:
        yield Heading("Notes")
    if scoring.notes.strip():
        yield Text(scoring.notes.strip())
    if alpha and alpha.has_rhythm:
        peak = f" at {alpha.peak_hz:.1f} Hz" if alpha.peak_hz else ""
        ratio = f"{alpha.closed_to_open_ratio:.1f} times the power with eyes open"
        yield Text(f"Biocalibration: an alpha rhythm{peak} on eye closure, with {ratio} ({alpha.channel}).")
    elif alpha:
        yield Text(f"Biocalibration: no alpha rhythm on eye closure ({alpha.channel}), so it cannot tell W from N1.")
    if comments:
        rows = [[_times(scoring, times_s), words] for words, times_s in list(comments.items())[:_MOST_COMMENTS]]
        yield Table(["Time", "Comment"], rows, 0.22, of_text=True)
    if len(comments) > _MOST_COMMENTS:
        yield Text(f"{len(comments) - _MOST_COMMENTS} later comments are in the scoring.", small=True)


def byline(results: NightResults) -> str:
    """Return for the first page the gist of what `sign_off` says on the last."""
    parts = [f"Reviewed by: {_reviewers(results)}"]
    for noun, statuses in (("epochs", results.statuses), ("events", results.event_statuses)):
        if statuses:
            parts.append(_gist(statuses, noun))
    if results.scoring.signature:
        parts.append(f"Signed: {_signed(results.scoring)}")
    if results.scoring.countersignature:
        parts.append(f"Interpreted by: {results.scoring.countersignature.physician}")
    return " · ".join(parts)


def countersigned(scoring: Scoring) -> str:
    """Return the physician's name and the time; empty where no countersignature stands."""
    standing = scoring.countersignature
    return _name_and_time(standing.physician, standing.time) if standing else ""


def sign_off(results: NightResults) -> Iterator[Block]:
    """Yield who reviewed how much, who signed, and the rules that were applied."""
    scoring = results.scoring
    study_type = results.study.type
    passes = ", ".join(scoring_pass for scoring_pass in study_type.passes if scoring_pass in scoring.completed)
    rows = [
        ("Recording" if results.timeline.signals else "Scoring", results.file_name),
        ("Reviewed by", _reviewers(results)),
        ("Epochs", _review_words(results.statuses)),
        ("Events", _review_words(results.event_statuses)),
        ("Events looked at", _looked_at(results)),
        ("Passes complete", passes or "None marked"),
        ("Automatic suggestions", scoring.model if study_type.is_staged else ""),
        ("Events ranked by", scoring.event_model),
        ("Signed", _signed(scoring) or "Not signed"),
        ("Interpreted by", countersigned(scoring)),
        ("Status", _RESULT_WORDS[scoring.result_status]),
        *(("Amendment", amendment) for amendment in scoring.amendments),
        *(("Notice", notice) for notice in results.notices),
    ]
    yield Heading("Scoring and sign-off")
    yield Table([], [row for row in rows if row[1]], 0.22, of_text=True)
    yield Text(" ".join(_rule_sentences(results)), small=True)


def _rule_sentences(results: NightResults) -> Iterator[str]:
    study, found = results.study, results.figures.night.figures
    if study.is_child:
        yield from _child_rules(results)
    else:
        yield "Adult scoring rules."
    if not study.type.has_naps or found["ai"].value is not None:
        yield _hypopnea_rules(study)
    if not study.why_no_classes:
        limits = ", ".join(f"{name} from {limit}" for name, limit in study.severity_limits.items())
        yield f"The {study.classified_name} is {limits} events per hour."
    yield f"Indices are per hour of {study.time_name} between the lights."
    yield "n/a means not scored, not recorded or without a denominator; it never means zero."


def _child_rules(results: NightResults) -> Iterator[str]:
    rules, timeline = results.study.rules, results.timeline
    here = f", here {shortest_event_s(timeline):g} s" if baseline_breath_s(timeline) else ""
    yield f"Children's scoring rules. An event lasts {rules.child_event_breaths:g} baseline breaths{here}."
    yield f"A central apnea is not scored {why_central_fails(rules)}."
    yield "Obstructive events are obstructive and mixed apneas, and hypopneas that are not central."


def _hypopnea_rules(study: Study) -> str:
    rules = study.rules
    length = f"{rules.child_event_breaths:g} breaths" if study.is_child else f"{rules.breathing_event_min_s:g} s"
    or_arousal = " or an arousal" if study.type.is_staged else ""
    return (
        f"A hypopnea is a fall in flow of {rules.hypopnea_fall_pct:g}% for {length} or more, "
        f"with a {rules.desaturation_1a_pct:g}% desaturation{or_arousal} (rule 1A), "
        f"or with a {rules.desaturation_1b_pct:g}% desaturation (rule 1B)."
    )


def _signed(scoring: Scoring) -> str:
    signature = scoring.signature
    return _name_and_time(signature.scorer, signature.time) if signature else ""


def _name_and_time(name: str, time: dt.datetime) -> str:
    return f"{name}, {time:%Y-%m-%d %H:%M %Z}".rstrip()


def _reviewers(results: NightResults) -> str:
    scoring = results.scoring
    if not scoring.reviewed_count and not scoring.completed and not _reviewed_count(results.event_statuses):
        return "Nobody"
    words = scoring.scorer or "Not named"
    if scoring.blind:
        words += ", blind to suggestions and other scorings"
    earlier = ", ".join(scoring.earlier_scorers)
    return f"{words}, with decisions taken over from {earlier}" if earlier else words


def _gist(statuses: Sequence[Status], noun: str) -> str:
    if set(statuses) == {Status.IMPORTED}:
        return f"{len(statuses)} {noun} imported"
    words = f"{_reviewed_count(statuses)} of {len(statuses)} {noun}"
    return ", ".join([words, *_counts(statuses, (Status.ACCEPTED_RANGE, Status.NOT_SCORED))])


def _review_words(statuses: Sequence[Status]) -> str:
    if not statuses:
        return ""
    if set(statuses) == {Status.IMPORTED}:
        return f"All {len(statuses)} imported as they were scored"
    reviewed = _reviewed_count(statuses)
    share_pct = 100 * reviewed // len(statuses)  # rounded down, so that 100% means all
    return "; ".join([f"{reviewed} of {len(statuses)} reviewed ({share_pct}%)", *_counts(statuses, _STATUS_WORDS)])


def _looked_at(results: NightResults) -> str:
    """Say so wherever suggestions were rejected, or accepted without a look at each."""
    rejected, stretches = results.scoring.rejected_event_count, results.scoring.spot_check_count
    if not (rejected or stretches or Status.ACCEPTED_RANGE in results.event_statuses):
        return ""
    checks = (
        "no spot check" if not stretches else f"{stretches} random stretch{'es' if stretches > 1 else ''} spot-checked"
    )
    return f"{results.decided_event_count} accepted, changed or drawn one by one; {rejected} rejected; {checks}"


def _reviewed_count(statuses: Sequence[Status]) -> int:
    return sum(status.by_person for status in statuses)


def _counts(statuses: Sequence[Status], wanted: Iterable[Status]) -> list[str]:
    return [f"{statuses.count(status)} {_STATUS_WORDS[status]}" for status in wanted if status in statuses]


def _times(scoring: Scoring, times_s: list[float]) -> str:
    more = f" and {len(times_s) - _MOST_TIMES} more" if len(times_s) > _MOST_TIMES else ""
    return ", ".join(clock(scoring, time_s) for time_s in times_s[:_MOST_TIMES]) + more
