"""The physician's words."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.report.layout.document import Block, Heading, Text
from sleepviewer.report.one_night.provenance import countersigned


def interpretation_text(results: NightResults) -> Iterator[Block]:
    """Yield what stands under a countersignature. A draft, or what an amendment has lifted, is never printed."""
    countersignature = results.scoring.countersignature
    if not countersignature:
        return
    written = countersignature.interpretation
    parts = {"Interpretation": written.text, "Diagnosis": written.diagnosis, "Recommendation": written.recommendation}
    for title, words in parts.items():
        if words.strip():
            yield Heading(title)
            yield Text(words.strip())
    yield Text(f"Interpreted by {countersigned(results.scoring)}", small=True)
