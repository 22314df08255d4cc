import pytest
from hypothesis import given
from hypothesis import strategies as st

from sleepviewer.analysis.redrafting import redrafted

OLD = "A night. Some are provisional.\n\nThe AHI was 16.8 /h (provisional). The class is moderate.\n\nNo lights. Odd."
NEW = "A night.\n\nThe AHI was 11.6 /h. The class is mild. The ODI was 9.0 /h.\n\nOdd."


@pytest.mark.parametrize(("old", "new"), [(OLD, NEW), (NEW, OLD)])
def test_untouched_findings_become_the_new_ones(old, new):
    assert redrafted(old, old, new) == new


def test_the_physicians_sentences_stay_and_what_they_deleted_stays_away():
    old, new = (
        "The AHI was 16.8 /h. The ODI was 3 /h. The PLMI was 4 /h.",
        "The AHI was 9.0 /h. The ODI was 5 /h. The PLMI was 1 /h.",
    )
    text = "History\nThe PLMI was 4 /h.  In 2019 the AHI was 16.8 /h.\n\nThe AHI was 16.8 /h. Mine\n"
    assert redrafted(text, old, new) == text.replace("was 4", "was 1").replace("The AHI was 16.8", "The AHI was 9.0")


def test_a_sentence_that_two_periods_share_follows_its_own_period():
    old = "Before: 6 /h. The class is mild.\n\nOn PAP: 7 /h. The class is mild."
    new = "Before: 6 /h. The class is mild.\n\nOn PAP: 2 /h. The class is normal."
    assert redrafted(f"Mine. {old}", old, new) == f"Mine. {new}"


@given(st.text("ab1. \n"))
def test_a_text_without_drafted_sentences_is_not_touched(text):
    assert redrafted(text, OLD, NEW) == redrafted(text, "", NEW) == text
