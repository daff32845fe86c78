import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from segtrack_ros import Box
from segtrack_ros.core.segmentation.parts import drop_strays

EXPECTED = Box(30, 30, 60, 60)


def kept(*boxes):
    logits = np.full((128, 160), -5, np.float32)
    for box in boxes:
        logits[box.slices()] = 5
    drop_strays(logits, EXPECTED)
    return [bool((logits[box.slices()] > 0).all()) for box in boxes], Box.of_mask(logits > 0)


@given(st.integers(100, 130), st.integers(0, 90), st.integers(2, 30))
def test_a_separate_part_outside_goes_whole_however_large(x, y, side):
    body = Box(40, 40, 12, 12)
    assert kept(body, Box(x, y, side, side)) == ([True, False], body)


def test_the_halves_beside_a_pole_and_a_limb_that_reaches_out_stay():
    assert kept(Box(30, 30, 22, 60), Box(68, 30, 22, 60), Box(90, 50, 60, 3))[0] == [True] * 3


def test_the_only_part_in_the_box_stays_even_where_it_has_mostly_left_it():
    assert kept(Box(80, 40, 60, 20), Box(0, 110, 10, 10))[0] == [True, False]
