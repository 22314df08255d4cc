"""A result as an HL7 v2.5.1 ORU^R01 message."""

import base64
from collections.abc import Iterator

from hl7apy.core import Group, Message, Segment

from sleepviewer.core.date_digits import compact_date
from sleepviewer.core.interpretation import ResultStatus
from sleepviewer.report.records.observations import Code, Observation, text_observation
from sleepviewer.report.records.result import RecordResult
from sleepviewer.report.records.text import name_parts, one_line, plain_text

_VERSION = "2.5.1"
_APPLICATION = "SLEEPVIEWER"
_LOCAL_CODES = "99SLV"  # HL7 leaves names that begin with 99 to local systems
_NULL = '""'
_FACILITY_LETTERS = 20
_TIME = "%Y%m%d%H%M%S%z"
_STATUS = {ResultStatus.PRELIMINARY: "P", ResultStatus.FINAL: "F", ResultStatus.CORRECTED: "C"}
# hl7apy leaves a backslash alone where it looks like an escape, as in C:\E\, so text is escaped before it gets there.
_ESCAPES = str.maketrans({"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "&": "\\T\\", "~": "\\R\\"})
Fields = dict[int, str]


def hl7_bytes(result: RecordResult) -> bytes:
    """Return the message in UTF-8, each segment ended by a carriage return."""
    message = Message("ORU_R01", version=_VERSION)
    _fill(message.msh, _header(result))
    patient_result = message.add_group("ORU_R01_PATIENT_RESULT")
    _add(patient_result.add_group("ORU_R01_PATIENT"), "PID", _patient(result))
    order = patient_result.add_group("ORU_R01_ORDER_OBSERVATION")
    _add(order, "ORC", {1: "RE", **_order_numbers(result), 12: _person(result.details.referrer)})
    _add(order, "OBR", _request(result))
    for number, (fields, note) in enumerate(_observations(result), 1):
        group = order.add_group("ORU_R01_OBSERVATION")
        _add(group, "OBX", {1: str(number), **fields, 11: _STATUS[result.status], 14: _study_time(result)})
        if note:
            _add(group, "NTE", {1: "1", 2: "L", 3: _lines(note)})
    # hl7apy would escape the backslashes of a line break's code.
    return (message.to_er7().replace("\n", "\\.br\\") + "\r").encode(errors="replace")


def _header(result: RecordResult) -> Fields:
    facility = _line(result.lab_name)
    return {
        3: _APPLICATION,
        4: facility if len(facility) <= _FACILITY_LETTERS else "",
        7: result.written_at.strftime(_TIME),
        9: "ORU^R01^ORU_R01",
        10: result.message_id,
        11: "P",
        18: "UNICODE UTF-8",
    }


def _patient(result: RecordResult) -> Fields:
    identifier, name = _line(result.details.identifier), _name(result.details.name, "^")
    return {
        1: "1",
        3: f"{identifier}^^^^MR" if identifier else _NULL,
        5: name or "^^^^^^U",  # unspecified; a null would erase the name that the receiver has
        7: compact_date(result.birth_date) if result.birth_date else "",
        8: result.sex,
    }


def _order_numbers(result: RecordResult) -> Fields:
    return {2: _line(result.details.order_number), 3: f"{result.report_id}^{_APPLICATION}"}


def _request(result: RecordResult) -> Fields:
    return {
        1: "1",
        **_order_numbers(result),
        4: _coded(result.code),
        7: _study_time(result),
        16: _person(result.details.referrer),
        22: result.issued_at.strftime(_TIME),
        25: _STATUS[result.status],
        32: _person(result.physician, "&"),
        34: _person(result.scorer, "&"),
    }


def _observations(result: RecordResult) -> Iterator[tuple[Fields, str]]:
    written = result.interpretation
    texts = [
        text_observation("indication", "Indication", result.details.indication),
        text_observation("interpretation", "Interpretation", written.text),
        text_observation("diagnosis", "Diagnosis", written.diagnosis),
        text_observation("recommendation", "Recommendation", written.recommendation),
    ]
    for observation in (*result.observations, *(each for each in texts if plain_text(each.text))):
        yield {3: _coded(observation.code), **_value(observation)}, observation.note
    pdf = base64.b64encode(result.pdf).decode()
    yield {2: "ED", 3: _coded(result.code), 5: f"{_APPLICATION}^AP^PDF^Base64^{pdf}"}, ""


def _value(observation: Observation) -> Fields:
    if observation.number:
        return {2: "NM", 5: observation.number, 6: f"{observation.ucum_unit}^^UCUM"}
    return {2: "FT", 5: _lines(observation.text or observation.why_absent)}


def _study_time(result: RecordResult) -> str:
    """A recording's clock has no time zone."""
    date, time = result.start.real_date, result.start.time
    if not date:
        return ""
    return f"{compact_date(date)}{time:%H%M%S}" if time else compact_date(date)


def _coded(code: Code) -> str:
    return f"{_line(code.code)}^{_line(code.label)}^{'LN' if code.is_loinc else _LOCAL_CODES}"


def _person(name: str, separator: str = "^") -> str:
    """The place of the person's ID stays empty."""
    parts = _name(name, separator)
    return f"{separator}{parts}" if parts else ""


def _name(name: str, separator: str) -> str:
    return separator.join(_line(part) for part in name_parts(name) if part)


def _line(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _lines(text: str) -> str:
    return plain_text(text).translate(_ESCAPES)


def _add(group: Group, name: str, fields: Fields) -> None:
    _fill(group.add_segment(name), fields)


def _fill(segment: Segment, fields: Fields) -> None:
    for number, value in fields.items():
        if value:
            setattr(segment, f"{segment.name}_{number}".lower(), value)
