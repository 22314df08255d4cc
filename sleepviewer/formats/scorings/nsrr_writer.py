"""A scoring as NSRR XML."""

from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sleepviewer.core import BREATHING_EVENTS, EPOCH_S, EventType, Scoring, Stage, Start
from sleepviewer.core.date_digits import dotted_date
from sleepviewer.formats.scorings.details import encode_details, export_details_of, review_summary
from sleepviewer.formats.scorings.escapes import escaped
from sleepviewer.formats.scorings.rows import Row, event_rows
from sleepviewer.formats.scorings.vocabulary import Mark
from sleepviewer.formats.spelling import decimal

_STAGES = {
    Stage.W: "Wake|0",
    Stage.N1: "Stage 1 sleep|1",
    Stage.N2: "Stage 2 sleep|2",
    Stage.N3: "Stage 3 sleep|3",
    Stage.N: "NREM sleep|N",
    Stage.R: "REM sleep|5",
    Stage.U: "Unscored|9",  # other readers know no concept for it, so a field of ours tells the two apart
    None: "Unscored|9",
}
# Any other concept is the EDF+ text, twice.
_CONCEPTS: dict[str, str] = {
    EventType.OBSTRUCTIVE_APNEA: "Obstructive apnea|Obstructive Apnea",
    EventType.CENTRAL_APNEA: "Central apnea|Central Apnea",
    EventType.MIXED_APNEA: "Mixed apnea|Mixed Apnea",
    EventType.RERA: "Respiratory effort related arousal|RERA",
    EventType.DESATURATION: "SpO2 desaturation|SpO2 desaturation",
    EventType.AROUSAL: "Arousal|Arousal ()",
    EventType.LIMB_MOVEMENT: "Limb movement|Limb Movement",
    Mark.LIGHTS_OFF: "Lights off",  # Luna knows the lights only by a single name
    Mark.LIGHTS_ON: "Lights on",
}
_FAMILIES: dict[str, str] = {
    **dict.fromkeys((*BREATHING_EVENTS, EventType.DESATURATION, EventType.SNORING), "Respiratory"),
    EventType.AROUSAL: "Arousals",
    EventType.LIMB_MOVEMENT: "Limb Movement",
    EventType.PLMS: "Limb Movement",
}


def nsrr_bytes(scoring: Scoring) -> bytes:
    root = Element("PSGAnnotation")
    _add_fields(
        root,
        SoftwareVersion="Sleepviewer",
        EpochLength=str(EPOCH_S),
        SleepviewerSummary=review_summary(scoring),
        SleepviewerDetails=encode_details(export_details_of(scoring)),
    )
    events = SubElement(root, "ScoredEvents")
    whole = Row(0, len(scoring.stages) * EPOCH_S, "Recording Start Time")
    _add_fields(_add_event(events, "", whole), ClockTime=_clock_time(scoring.start))
    for row in event_rows(scoring):
        concept = _CONCEPTS.get(row.label, f"{row.label}|{row.label}")
        _add_fields(
            _add_event(events, _FAMILIES.get(row.label, "Other"), row._replace(label=concept)),
            SignalLocation=row.channel,
            Desaturation="" if row.desaturation_pct is None else decimal(row.desaturation_pct),
            Notes=row.text,
            Reason=row.reason,
            Status=row.status,
        )
    onset_s = 0
    for (stage, status), run in groupby(zip(scoring.stages, scoring.statuses, strict=True)):
        duration_s = len(list(run)) * EPOCH_S
        event = _add_event(events, "Stages", Row(onset_s, duration_s, _STAGES[stage]))
        _add_fields(event, Status=status, Unscorable="true" if stage is Stage.U else "")
        onset_s += duration_s
    indent(root, space="")
    return tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"


def _add_event(events: Element, family: str, row: Row) -> Element:
    event = SubElement(events, "ScoredEvent")
    SubElement(event, "EventType").text = family and f"{family}|{family}"
    _add_fields(event, EventConcept=row.label, Start=decimal(row.onset_s), Duration=decimal(row.duration_s or 0))
    return event


def _add_fields(element: Element, **fields: str) -> None:
    for name, text in fields.items():
        if text:
            SubElement(element, name).text = escaped(text, keep="\n\t")


def _clock_time(start: Start) -> str:
    date = dotted_date(start.date) if start.date else "00.00.00"
    return f"{date} {start.clock(0).replace(':', '.')}"
