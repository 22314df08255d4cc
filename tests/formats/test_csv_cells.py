import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sleepviewer.formats.csv_cells import csv_bytes, guarded, unguarded


def test_text_is_no_formula_and_missing_values_are_empty():
    row = ["=1+1", "@a", "-2.5", -3, None, np.float32("nan"), np.float64(0.5), "é,"]
    assert csv_bytes(["+h"], [row]).decode() == "'+h\r\n'=1+1,'@a,-2.5,-3,,,0.5,\"é,\"\r\n"


@given(st.text("'=+-@ \t1.a"))
def test_the_guard_comes_off_again(text):
    assert unguarded(guarded(text)) == text
    assert not guarded(text).lstrip().startswith(tuple("=+@"))
