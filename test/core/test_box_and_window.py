import numpy as np
import pytest

from segtrack_ros import Box
from segtrack_ros.core.config import WindowSettings
from segtrack_ros.core.window import Window


def test_box_arithmetic():
    box, other = Box(0, 0, 4, 2), Box(2, 1, 4, 2)
    assert box.intersection(other) == (2, 1, 2, 1)
    assert box.union(other) == (0, 0, 6, 3)
    assert box.overlap(other) == 2 / 14
    assert box.overlap(box.moved(9, 9)) == 0
    assert box.mapped(box, other.grown(2)) == (0, 0, 8, 4)


def test_a_masks_box_selects_its_pixels():
    mask = np.zeros((9, 9), bool)
    mask[2:5, 3:7] = True
    assert Box.of_mask(mask).slices() == (slice(2, 5), slice(3, 7))
    assert Box.of_mask(~np.ones_like(mask)) is None


@pytest.mark.parametrize("scale", [1, 4, 12])
def test_the_window_has_one_area_whatever_the_resolution(scale):
    window = Window.around(
        Box(200, 100, 200, 150).mapped(Box(0, 0, 1, 1), Box(0, 0, scale, scale)),
        (640 * scale, 480 * scale),
        WindowSettings(),
    )
    assert window.width * window.height == pytest.approx(WindowSettings().side ** 2, rel=0.1)


@pytest.mark.parametrize("side", [20, 60, 400])
def test_a_crop_samples_where_its_matrix_says(side):
    columns = np.tile(np.arange(500, dtype=np.float32), (500, 1))
    window = Window(Box(30, 40, side, side), 48, 48)
    assert window.crop(columns)[0] == pytest.approx(29.5 + (np.arange(48) + 0.5) * side / 48, abs=0.04)
