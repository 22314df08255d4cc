"""Who has done how much of a round."""

from contextlib import suppress
from typing import NamedTuple

from sleepviewer.core import SleepviewerError
from sleepviewer.core.errors import describe
from sleepviewer.review.copies import RIVAL_MARK
from sleepviewer.review.document import ReviewDocument, read_document
from sleepviewer.review.rounds.document import SAMPLE_SUFFIX, Round, Sample


class SampleWork(NamedTuple):
    sample: Sample
    scorer: str
    document: ReviewDocument | None = None
    problem: str = ""  # why the file does not count

    @property
    def finished(self) -> ReviewDocument | None:
        """The work, once it is finished."""
        return self.document if self.document and self.document.signed and not self.problem else None

    @property
    def left_to_do(self) -> str:
        if self.problem or self.finished:
            return self.problem or "Finished"
        decisions = self.document.decisions if self.document else {}
        completed = self.document.entries.completed if self.document else frozenset()
        unstaged = sum(epoch not in decisions for epoch in self.sample.epochs)
        parts = [f"{unstaged} of {self.sample.epoch_count} epochs"] if unstaged else []
        parts += [which for which in self.sample.passes if which not in completed]
        return f"Left: {', '.join(parts)}" if parts else "Left: finish it"


def work_of(drawn: Round, scorer: str) -> list[SampleWork]:
    """Return a scorer's work on each sample."""
    return [_sample_work(drawn, sample, scorer) for sample in drawn.document.samples]


def scorers_of(drawn: Round) -> list[str]:
    """Return who is compared with the reference: those who were named, and anybody who has scored in a sample."""
    if drawn.document.signature:
        return list(drawn.document.signature.scorers)
    names = {name.casefold(): name for name in drawn.document.scorers}
    prefixes = tuple(map(drawn.sample_prefix, drawn.document.samples))
    for path in sorted(drawn.path.parent.glob(f"*{SAMPLE_SUFFIX}")):
        with suppress(SleepviewerError, OSError):
            document = read_document(path) if path.name.startswith(prefixes) else None
            if document and (document.decisions or document.events) and RIVAL_MARK not in document.scorer:
                names.setdefault(document.scorer.casefold(), document.scorer)
    return [name for name in names.values() if not drawn.is_reference(name)]


def _sample_work(drawn: Round, sample: Sample, scorer: str) -> SampleWork:
    path, signature = drawn.sample_path(sample, scorer), drawn.document.signature
    signed_seal = signature.seals.get(path.name) if signature else None
    try:
        document = read_document(path)
    except FileNotFoundError:
        return SampleWork(sample, scorer, problem="Removed after the round was signed" if signed_seal else "")
    except (SleepviewerError, OSError) as error:
        return SampleWork(sample, scorer, problem=describe(error))
    if signature and document.seal != signed_seal:
        problem = "Changed after the round was signed" if signed_seal else "Not finished when the round was signed"
    elif document.scorer.casefold() != " ".join(scorer.split()).casefold():
        problem = f"{path.name} holds the work of {document.scorer}"
    elif document.entries.study.lights != sample.study.lights:
        problem = f"{path.name} is of another sample"
    else:
        problem = "Changed after it was finished" if document.amendments else ""
    return SampleWork(sample, scorer, document, problem)
