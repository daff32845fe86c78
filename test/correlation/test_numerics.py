import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import fft

from segtrack_ros.core.box import Box
from segtrack_ros.core.placement.correlation import regression
from segtrack_ros.core.placement.correlation.features import colour_cells, gradient_cells
from segtrack_ros.core.placement.correlation.peaks import refined_peak
from segtrack_ros.core.placement.correlation.sampling import sample

NOISE = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)


def sampled(image, box, width, height):
    return sample(image, [box], width, height)[0].transpose(1, 2, 0)


@given(st.integers(-20, 50), st.integers(-20, 40))
def test_sampling_at_the_same_size_copies_and_repeats_the_edge(x, y):
    padded = np.pad(NOISE, ((20, 20), (20, 20), (0, 0)), mode="edge")
    np.testing.assert_array_equal(sampled(NOISE, Box(x, y, 12, 9), 12, 9), padded[y + 20 : y + 29, x + 20 : x + 32])


def test_enlarging_is_bilinear():
    expected = cv2.resize(NOISE.astype(np.float32), (125, 120))
    np.testing.assert_allclose(sampled(NOISE, Box(0, 0, 50, 40), 125, 120), expected, atol=0.01)


@given(st.floats(0.3, 20), st.floats(10, 30))
def test_no_reduction_shifts_the_picture(step, start):
    ramp = np.tile(np.arange(256, dtype=np.uint8), (4, 1))
    expected = start + (np.arange(10) + 0.5) * step - 0.5
    np.testing.assert_allclose(sampled(ramp, Box(start, 0, 10 * step, 4), 10, 4)[0, :, 0], expected, atol=0.01)


@pytest.mark.parametrize("direction", range(16))
def test_a_ramp_fills_the_bins_of_its_direction(direction):
    y, x = np.indices((24, 24))
    ramp = 5 * (x * np.cos(direction * np.pi / 8) + y * np.sin(direction * np.pi / 8))
    cell = gradient_cells(np.tile(ramp.astype(np.float32), (1, 3, 1, 1)))[0, 3, 3]
    assert np.flatnonzero(cell > 0.1).tolist() == [direction, 16 + direction % 8]


def test_gradient_features_ignore_brightness_and_contrast():
    patch = sample(NOISE, [Box(0, 0, 32, 32)], 32, 32)
    np.testing.assert_allclose(gradient_cells(patch / 2 + 40), gradient_cells(patch), atol=0.01)


def test_grey_has_no_colour():
    np.testing.assert_allclose(colour_cells(np.full((1, 3, 4, 4), 255, np.float32))[0, 0, 0], [0.5, 0, 0], atol=1e-6)


@given(st.floats(1, 7))
def test_the_peak_of_a_parabola_is_exact(position):
    values = -((np.arange(9) - position) ** 2)
    assert refined_peak(values, int(values.argmax())) == pytest.approx(position)


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_the_regression_equals_dense_least_squares(seed):
    side, channels, cells = 8, 3, (4.0, 3.0)
    random = np.random.default_rng(seed)
    windows = random.normal(size=(2, channels, side, side)).astype(np.float32)
    label = random.normal(size=(side, side)).astype(np.float32)
    solver = regression.Regression(channels, fft.rfft2(label), cells)
    solver.add(fft.rfft2(windows[0]), 1.0)
    solver.add(fft.rfft2(windows[1]), 0.25)
    solver.solve(150)

    def convolution(window):
        return np.array([np.roll(plane, shift, (0, 1)).ravel() for plane in window for shift in np.ndindex(8, 8)]).T

    wave = (2 * side / np.pi * np.sin(np.pi * np.arange(side) / side)) ** 2
    rise = np.add.outer(wave / cells[1] ** 2, wave / cells[0] ** 2)
    penalty = np.tile((regression._CENTRE_PENALTY + regression._EDGE_PENALTY * rise).ravel(), channels)
    design = np.vstack([0.75**0.5 * convolution(windows[0]), 0.5 * convolution(windows[1]), np.diag(penalty)])
    wanted = np.concatenate([0.75**0.5 * label.ravel(), 0.5 * label.ravel(), np.zeros(len(penalty))])
    expected = np.linalg.lstsq(design, wanted, rcond=None)[0]
    np.testing.assert_allclose(fft.irfft2(solver.filter).ravel(), expected, atol=1e-4)
