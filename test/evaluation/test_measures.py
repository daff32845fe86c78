import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist

from segtrack_ros.evaluation.measures import auc, boundary_f, calibration_error, jaccard, pascal, reliability
from segtrack_ros.evaluation.strokes import generated_strokes


def square(x, y=100, side=100):
    mask = np.zeros((480, 854), bool)
    mask[y : y + side, x : x + side] = True
    return mask


def blobs(seed, shape=(90, 130)):
    field = gaussian_filter(np.random.default_rng(seed).standard_normal(shape), 9)
    return field > np.quantile(field, 0.85)


def boundary_points(mask):
    padded = np.pad(mask, ((0, 1), (0, 1)), mode="edge")
    return np.argwhere((mask != padded[1:, :-1]) | (mask != padded[:-1, 1:]) | (mask != padded[1:, 1:]))


def test_j_is_intersection_over_union():
    assert jaccard(square(0), square(50)) == pytest.approx(1 / 3)


@pytest.mark.parametrize("measure", [jaccard, boundary_f])
def test_an_empty_mask_is_right_only_where_the_truth_is_empty(measure):
    empty = square(0, side=0)
    assert (measure(empty, empty), measure(empty, square(9)), measure(square(9), empty)) == (1, 0, 0)


def test_f_tolerates_eight_pixels_at_davis_size():
    assert boundary_f(square(108), square(100)) == 1
    assert boundary_f(square(109), square(100)) < 0.6


@given(st.integers(0, 999), st.integers(-4, 4))
def test_f_equals_a_search_over_all_pairs_of_boundary_pixels(seed, shift):
    truth, mask = blobs(seed), np.roll(blobs(seed), shift, 1) | blobs(seed + 1)
    near = cdist(boundary_points(mask), boundary_points(truth)) <= math.ceil(0.008 * math.hypot(*truth.shape))
    precision, recall = near.any(axis=1).mean(), near.any(axis=0).mean()
    assert boundary_f(mask, truth) == pytest.approx(2 * precision * recall / (precision + recall))


def test_overlaps_must_exceed_the_threshold():
    assert pascal([0.5, 0.51]) == 0.5
    assert [auc([overlap]) * 21 for overlap in (0, 0.15, 0.52, 1 + 1e-12)] == pytest.approx([0, 3, 11, 20])


def test_calibration_is_measured_in_the_box_grown_by_a_quarter_on_each_side():
    posterior = np.where(square(75, 75, 150), 0.0, 1.0)
    assert calibration_error(reliability(posterior, square(100))) == pytest.approx(100**2 / 150**2)


def test_a_posterior_that_gives_the_true_frequency_is_calibrated():
    rng = np.random.default_rng(0)
    posterior = rng.random((400, 400))
    truth = rng.random((400, 400)) < posterior
    assert calibration_error(reliability(posterior, truth)) < 0.01
    assert calibration_error(reliability(posterior.round(), truth)) == pytest.approx(0.25, abs=0.01)


@given(st.integers(0, 999))
def test_strokes_stay_on_their_own_side(seed):
    mask = np.pad(blobs(seed), 30)
    mark = generated_strokes(mask)
    assert 0 < mark.object_strokes.sum() == mark.object_strokes[mask].sum() < mask.sum()
    assert mark.background_strokes.any() and not mark.background_strokes[mask].any()
