"""A scorer's finished sample, opened to be read beside the reference's answers."""

from pathlib import Path

from sleepviewer.core import ReviewError
from sleepviewer.review.rounds.results import round_results
from sleepviewer.review.rounds.sample_review import SampleReview
from sleepviewer.review.saved import scoring_of


class ComparedSample(SampleReview):
    """It opens only for a `viewer` who may see the sample's results."""

    def __init__(self, round_path: Path, number: int, scorer: str, viewer: str) -> None:
        results = round_results(round_path, viewer)
        result = next((each for each in results.scorers if each.scorer == scorer and number in each.compared), None)
        reference = next((work.finished for work in results.reference_work if work.sample.number == number), None)
        if not result or not reference:
            raise ReviewError(f"Sample {number} is compared once you, {scorer} and the reference have finished it")
        self.reference = scoring_of(reference)
        self.disagreements = [each for each in result.disagreements if each.sample_number == number]
        self.place = 0  # of the disagreement that is shown
        super().__init__(round_path, number, scorer, in_background=True, as_guest=True)
