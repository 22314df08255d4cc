"""Whom and what a report is about."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.core.details import StudyDetails
from sleepviewer.report.layout.document import Block, Facts, Text
from sleepviewer.report.one_night.provenance import byline
from sleepviewer.report.one_night.wording import clock, day_or_night


def patient_facts(results: NightResults) -> Iterator[Block]:
    """Yield who was recorded and when, and the gist of the sign-off."""
    yield _patient(results)
    yield from _details(results.scoring.details)
    yield Text(byline(results), small=True)


def _details(details: StudyDetails) -> Iterator[Block]:
    """What nobody has typed takes no room."""
    facts = {
        "Height": f"{details.height_cm:g} cm" if details.height_cm else "",
        "Weight": f"{details.weight_kg:g} kg" if details.weight_kg else "",
        "BMI": f"{details.bmi:.1f} kg/m²" if details.bmi else "",
        "Epworth score": "" if details.epworth_score is None else f"{details.epworth_score} of 24",
        "Referrer": details.referrer,
        "Order number": details.order_number,
    }
    if any(facts.values()):
        yield Facts([(label, words or "–") for label, words in facts.items()])
    for label, words in (("Indication", details.indication), ("Medication", details.medication)):
        if words.strip():
            yield Text(f"{label}: {words.strip()}")


def _patient(results: NightResults) -> Facts:
    scoring, age = results.scoring, results.age_years
    patient, start = scoring.patient, scoring.start
    born = f"{patient.birth_date or ''}" + ("" if age is None else f" ({age} y)")
    several = bool(scoring.lights.breaks_s)
    facts = [
        ("Patient", patient.name),
        ("ID", patient.identifier),
        ("Born", born),
        ("Sex", patient.sex),
        (f"{day_or_night(results.study)} of", f"{start.real_date or ''}"),
        ("First lights off" if several else "Lights off", clock(scoring, scoring.lights.off_s)),
        ("Last lights on" if several else "Lights on", clock(scoring, scoring.lights.on_s)),
    ]
    if results.figures.split:
        facts.insert(-1, ("Treatment", clock(scoring, results.timeline.split_s)))
    return Facts([(label, words or "–") for label, words in facts])
