"""Whom and what a report is about."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.report.layout.document import Block, Facts, Text
from sleepviewer.report.one_night.provenance import byline
from sleepviewer.report.one_night.wording import clock, day_or_night


def patient_facts(results: NightResults) -> Iterator[Block]:
    """Yield who was recorded and when, and the gist of the sign-off."""
    yield _patient(results)
    yield Text(byline(results), small=True)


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
