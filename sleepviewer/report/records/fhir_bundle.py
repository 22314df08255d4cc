"""A result as a FHIR R4 bundle: a DiagnosticReport, and all that it refers to."""

import base64
import uuid
from typing import Any

import msgspec

from sleepviewer.core.interpretation import ResultStatus
from sleepviewer.core.json_bytes import exported_json
from sleepviewer.report.records.observations import Code, Observation
from sleepviewer.report.records.result import RecordResult
from sleepviewer.report.records.text import name_parts, one_line, plain_text

_NAMESPACE = uuid.UUID("6f1d3c52-8a4e-4b7d-9c35-2e7a90b1d4f8")
LOCAL_CODES = f"urn:uuid:{uuid.uuid5(_NAMESPACE, 'codes')}"
REPORT_IDS = f"urn:uuid:{uuid.uuid5(_NAMESPACE, 'reports')}"
_MESSAGE_IDS = f"urn:uuid:{uuid.uuid5(_NAMESPACE, 'messages')}"
_TERMINOLOGY = "http://terminology.hl7.org/CodeSystem"
_STATUS = {ResultStatus.PRELIMINARY: "preliminary", ResultStatus.FINAL: "final", ResultStatus.CORRECTED: "amended"}
_GENDER = {"F": "female", "M": "male", "O": "other", "U": "unknown"}
Json = dict[str, Any]


class _Entries:
    """The resources of one bundle. Each keeps its ID in a study's later results, so that a receiver can replace it."""

    def __init__(self, report_id: str) -> None:
        self._report_id = report_id
        self.entries: list[Json] = []

    def add(self, resource_type: str, role: str, fields: Json, display: str = "") -> Json:
        """Add a resource, and return a reference to it."""
        resource_id = str(uuid.uuid5(_NAMESPACE, f"{self._report_id}/{resource_type}/{role}"))
        url = f"urn:uuid:{resource_id}"
        self.entries.append({"fullUrl": url, "resource": {"resourceType": resource_type, "id": resource_id, **fields}})
        return {"reference": url, "display": one_line(display)}

    def add_person(self, role: str, name: str) -> Json:
        return self.add("Practitioner", role, {"name": [_name(name)]}, name) if one_line(name) else {}


def fhir_bytes(result: RecordResult) -> bytes:
    """Return the bundle as JSON, with the report as its first entry."""
    resources, date = _Entries(result.report_id), result.start.real_date
    subject = resources.add("Patient", "patient", _patient(result), result.details.name)
    shared = {
        "status": _STATUS[result.status],
        "subject": subject,
        "effectiveDateTime": date,  # a time would need a zone, which a recording's clock lacks
        "issued": result.issued_at.isoformat(timespec="seconds"),
    }
    lab = resources.add("Organization", "lab", {"name": result.lab_name}, result.lab_name) if result.lab_name else {}
    report = {
        "identifier": [{"type": _identifier_type("FILL"), "system": REPORT_IDS, "value": result.report_id}],
        "basedOn": [_add_order(resources, result, subject)],
        "code": _concept(result.code),
        **shared,
        "performer": [resources.add_person("scorer", result.scorer), lab],
        "resultsInterpreter": [resources.add_person("physician", result.physician)],
        "result": [
            resources.add("Observation", each.code.code, shared | _observation(each), each.code.label)
            for each in result.observations
        ],
        "conclusion": _conclusion(result),
        "conclusionCode": [{"text": plain_text(result.interpretation.diagnosis)}],
        "presentedForm": [{"contentType": "application/pdf", "data": base64.b64encode(result.pdf).decode()}],
    }
    resources.add("DiagnosticReport", "report", report)
    bundle = {
        "resourceType": "Bundle",
        "id": result.message_id,
        "identifier": {"system": _MESSAGE_IDS, "value": result.message_id},
        "type": "collection",
        "timestamp": result.written_at.isoformat(timespec="seconds"),
        "entry": [resources.entries[-1], *resources.entries[:-1]],
    }
    return msgspec.json.format(exported_json(_without_empty(bundle)), indent=1) + b"\n"


def _patient(result: RecordResult) -> Json:
    return {
        "identifier": [_identifier("MR", result.details.identifier)],
        "name": [_name(result.details.name)],
        "gender": _GENDER[result.sex],
        "birthDate": result.birth_date,
    }


def _add_order(resources: _Entries, result: RecordResult, subject: Json) -> Json:
    details = result.details
    known = {
        "identifier": [_identifier("PLAC", details.order_number)],
        "requester": resources.add_person("referrer", details.referrer),
        "reasonCode": [{"text": plain_text(details.indication)}],
    }
    if not _without_empty(known):
        return {}
    status = "active" if result.status is ResultStatus.PRELIMINARY else "completed"
    order = {"status": status, "intent": "order", "code": _concept(result.code), "subject": subject}
    return resources.add("ServiceRequest", "order", known | order)


def _observation(observation: Observation) -> Json:
    fields: Json = {
        "category": [{"coding": [{"system": f"{_TERMINOLOGY}/observation-category", "code": "procedure"}]}],
        "code": _concept(observation.code),
        "note": [{"text": observation.note}],
    }
    if observation.number:
        unit = observation.ucum_unit
        quantity = {"unit": unit.strip("{}"), "system": "http://unitsofmeasure.org", "code": unit}
        return fields | {"valueQuantity": {"value": msgspec.json.decode(observation.number), **quantity}}
    if observation.text:
        return fields | {"valueString": plain_text(observation.text)}
    unknown = {"system": f"{_TERMINOLOGY}/data-absent-reason", "code": "unknown"}
    return fields | {"dataAbsentReason": {"coding": [unknown], "text": plain_text(observation.why_absent)}}


def _conclusion(result: RecordResult) -> str:
    written = result.interpretation
    parts = {"": written.text, "Diagnosis: ": written.diagnosis, "Recommendation: ": written.recommendation}
    return "\n\n".join(title + plain_text(text) for title, text in parts.items() if plain_text(text))


def _concept(code: Code) -> Json:
    coding = {"system": "http://loinc.org" if code.is_loinc else LOCAL_CODES, "code": code.code}
    return {"coding": [coding], "text": one_line(code.label)}


def _identifier(kind: str, value: str) -> Json:
    return {"type": _identifier_type(kind), "value": one_line(value)} if one_line(value) else {}


def _identifier_type(kind: str) -> Json:
    return {"coding": [{"system": f"{_TERMINOLOGY}/v2-0203", "code": kind}]}


def _name(name: str) -> Json:
    family, given = name_parts(name)
    return {"text": one_line(name), "family": family if given else "", "given": given.split()}


def _without_empty(value: Any) -> Any:
    """FHIR allows no null, and no empty string, list or object."""
    empty: tuple[object, ...] = (None, "", [], {})
    if isinstance(value, dict):
        pruned = {key: _without_empty(each) for key, each in value.items()}
        return {key: each for key, each in pruned.items() if each not in empty}
    if isinstance(value, list):
        return [each for each in map(_without_empty, value) if each not in empty]
    return value
