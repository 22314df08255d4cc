from sleepviewer.agreement.night import confusion_cells, disagreements, event_agreement, majority_vote, match_events
from sleepviewer.core import Event, Stage
from sleepviewer.core import EventType as T
from tests.indices.nights import stages

THREE = [stages("W N1 N2 U R W"), stages("W N2 N3 U -"), stages("W N2 R W R")]


def test_the_majority_is_more_than_half():
    assert tuple(majority_vote(THREE)) == stages("W N2 - U R -")
    assert majority_vote([stages(text) for text in ("W", "W", "N1", "N2")]) == [None]


def test_disagreements_and_confusion_cells_lead_to_epochs():
    assert disagreements(THREE) == [1, 2, 3]
    cells = {pair: epochs for pair, epochs in confusion_cells(*THREE[:2]).items() if epochs}
    assert cells == {(Stage.W, Stage.W): [0], (Stage.N1, Stage.N2): [1], (Stage.N2, Stage.N3): [2]}


def test_events_pair_once_by_their_best_overlap():
    reference = [Event(0, 20, T.APNEA), Event(25, 20, T.APNEA), Event(100, 10, T.APNEA)]
    other = [Event(15, 30, T.HYPOPNEA), Event(110, 10, T.APNEA)]
    match = match_events(reference, other)
    assert (match.pairs, match.recall, match.precision, match.f1) == ([(reference[1], other[0])], 1 / 3, 0.5, 0.4)
    assert not match_events(reference, other, min_overlap=0.7).pairs
    by_family = {family: match.f1 for family, match in event_agreement(reference, other).items()}
    assert by_family == {"Apneas and hypopneas": 0.4, "Apneas": 0, "Hypopneas": 0}
