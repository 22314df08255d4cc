"""A folder of small nights, and scorers' work on a round drawn from it."""

from sleepviewer.core import Event
from sleepviewer.review import edits
from sleepviewer.review.manual import Edit
from sleepviewer.review.rounds.sample_review import SampleReview
from tests.recordings import noise_signals, write_edf

FULL_MONTAGE = ("EEG C4-M1", "Flow", "EMG Leg L")


def write_night(path, seed, epochs=204, labels=FULL_MONTAGE, annotations=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_edf(path, noise_signals(30 * epochs, labels, 4, seed), annotations=annotations)


def lab_folder(folder):
    """Each night has 200 epochs between its lights, from the third epoch on, and a scoring in its annotations."""
    marks = [(60, None, "Lights off"), (6060, None, "Lights on"), (60, 6000, "Sleep stage R"), (95, 12, "Hypopnea")]
    for seed, name in enumerate(("a.edf", "march/b.edf", "march/late/c.edf")):
        write_night(folder / name, seed, annotations=marks)
    return folder


def stage_all(review, wake=0):
    decisions = {}
    for place, epoch in enumerate(review.sample.epochs):
        decisions |= edits.decide(review, epoch, edits.Stage.W if place < wake else edits.Stage.N2).decisions
    review.apply(Edit("Staged", decisions=decisions))


def do_sample(round_path, number, scorer, *, wake=0, events=(), finish=True):
    """`events` are epochs of the sample, each with the type of an event in it."""
    with SampleReview(round_path, number, scorer) as review:
        stage_all(review, wake)
        marked = (Event(30 * review.sample.epochs[place] + 5, 10, kind) for place, kind in events)
        review.apply(Edit("Marked", added=frozenset(marked)))
        if finish:
            review.apply(edits.set_entries(review, "Complete", completed=frozenset(review.sample.passes)))
            review.sign()


def do_round(round_path, scorer, **how):
    for number in (1, 2, 3):
        do_sample(round_path, number, scorer, **how)
