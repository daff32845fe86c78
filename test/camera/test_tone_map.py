import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from segtrack_ros.camera.tone_map import ToneMap

GREY = cv2.resize(np.random.default_rng(0).integers(0, 256, (30, 40), np.uint8), (160, 120))
DIM = GREY.astype(np.uint16) * 4


def with_highlight(rows):
    image = DIM.copy()
    image[:rows] = 60000
    return image


def levels(image):
    return np.ptp(np.percentile(image[60:], [1, 99]))


@pytest.mark.parametrize("rows", [1, 10, 30])
def test_a_highlight_changes_no_other_pixel(rows):
    tones = ToneMap()
    first, lit, last = map(tones.to_8_bit, (DIM, with_highlight(rows), DIM))
    assert np.array_equal(first, GREY) and np.array_equal(last, GREY) and np.array_equal(lit[rows:], GREY[rows:])


def test_a_flash_leaves_no_trace():
    tones = ToneMap()
    _, flash, after = map(tones.to_8_bit, (DIM, DIM * 16, DIM))
    assert np.array_equal(flash, GREY) and np.array_equal(after, GREY)


@pytest.mark.parametrize("rows", [1, 8])
def test_a_highlight_in_the_first_image_does_not_darken_the_rest(rows):
    assert levels(ToneMap().to_8_bit(with_highlight(rows))) > 0.7 * levels(GREY)


def test_a_first_image_that_was_far_too_bright_is_got_over():
    tones = ToneMap()
    *_, last = map(tones.to_8_bit, [DIM * 64] + [DIM] * 30)
    assert np.array_equal(last, GREY)


@pytest.mark.parametrize(("gain", "offset"), [(4, 29300), (1, 7900), (16, 50000)])
def test_a_thermal_cameras_narrow_band_is_spread_out(gain, offset):
    image = GREY.astype(np.uint16) * gain + offset
    image[0, 0], image[0, 2] = 0, 65535
    assert levels(ToneMap().to_8_bit(image)) > 0.7 * levels(GREY)


def test_two_thermal_cameras_of_different_offsets_look_alike():
    tones = ToneMap()
    assert np.array_equal(tones.to_8_bit(DIM + 29300), tones.right_to_8_bit(DIM + 31000))


@given(st.lists(arrays(np.uint16, (16, 16)), min_size=1, max_size=4))
def test_brighter_is_never_darker(images):
    tones = ToneMap()
    for image in images:
        assert (np.diff(tones.to_8_bit(image).ravel()[image.ravel().argsort()].astype(int)) >= 0).all()
