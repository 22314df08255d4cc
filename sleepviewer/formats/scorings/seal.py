"""What shows that an export is still what was signed. It catches edits and losses; it is no proof against a forger."""

import hashlib
import zlib
from collections import Counter

import msgspec

from sleepviewer.core import Event, EventType, Rules, Scoring, Signature
from sleepviewer.core.arrhythmias import NO_ANSWERS
from sleepviewer.formats.spelling import DECIMALS


def seal_of(scoring: Scoring) -> str:
    """Return a digest of all that the figures rest on, in a form that every whole format gives back."""
    stages = [(epoch, stage, scoring.statuses[epoch]) for epoch, stage in enumerate(scoring.stages) if stage]
    events = [
        (_time(event.onset_s), _time(event.duration_s), event.type_name, str(event.status), _counted_channel(event))
        for event in scoring.events
        if event.type is not EventType.COMMENT
    ]
    lights = [(_time(period.off_s), _time(period.on_s)) for period in scoring.lights.periods]
    rules = _changed_rules(scoring.rules or Rules())
    study = (scoring.study_type, scoring.age_group, rules, _time(scoring.treatment_start_s))
    said = (scoring.scorer, sorted(scoring.completed), sorted(scoring.detected), scoring.notes, scoring.amendments)
    unchecked = (sorted(scoring.thinned), scoring.rejected_event_count, scoring.spot_check_count)
    answers = [] if scoring.arrhythmias == NO_ANSWERS else [scoring.arrhythmias]
    content = msgspec.json.encode(
        [stages, sorted(events), lights, study, said, unchecked, _as_read(scoring.signature), *answers], order="sorted"
    )
    return hashlib.sha256(content).hexdigest()[:32]


def tally_of(scoring: Scoring) -> int:
    """Return the seal of exports from review format 1: a checksum of the number of each stage and event."""
    counts = Counter([*filter(None, scoring.stages), *(event.type for event in scoring.events)])
    return zlib.crc32(" ".join(f"{kind}{count}" for kind, count in sorted(counts.items())).encode())


def _counted_channel(event: Event) -> str:
    """Only for these does a figure depend on the channel."""
    return event.channel if event.type in (EventType.BAD_SIGNAL, EventType.LIMB_MOVEMENT) else ""


def _as_read(signature: Signature | None) -> Signature | None:
    return msgspec.json.decode(msgspec.json.encode(signature), type=Signature) if signature else None


def _changed_rules(rules: Rules) -> dict[str, object]:
    """A rule that a later version adds has its default, and so changes no seal. 10 and 10.0 are one value."""
    usual = msgspec.structs.asdict(Rules())
    as_read = msgspec.structs.asdict(msgspec.json.decode(msgspec.json.encode(rules), type=Rules))
    return {name: value for name, value in as_read.items() if value != usual[name]}


def _time(time_s: float | None) -> float | None:
    return None if time_s is None else round(float(time_s), DECIMALS) + 0.0
