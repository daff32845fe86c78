"""What earlier frames say about a pixel, on pictures whose answer is known."""

from itertools import pairwise
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segtrack_ros import Box
from segtrack_ros.core.config import SuperpixelSettings
from segtrack_ros.core.cues.backdrop import Backdrop
from segtrack_ros.core.cues.keyframe import KeyframeMatch
from segtrack_ros.core.motion.affine import moved_box
from segtrack_ros.core.motion.coarse_shift import SHRINK, align_layers
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.segmentation.superpixels import track_superpixels
from segtrack_ros.core.segmentation.views import colour, texture
from segtrack_ros.core.window import Window

SIDE = 240
WINDOW = Window(Box(0, 0, SIDE, SIDE), SIDE, SIDE)
STILL = np.eye(3)


def pattern(seed, blur=6.0):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(SIDE, SIDE, 3)), (0, 0), blur)
    return np.clip(128 + 45 * noise / noise.std(), 0, 255).astype(np.uint8)


WALL, COAT = pattern(0), pattern(1)


def shot(object_shift=(0, 0), wall_shift=(0, 0)):
    """A patterned square before a wall, and its mask. Shifts are x and y."""
    mask = np.zeros((SIDE, SIDE), bool)
    mask[80:160, 80:160] = True
    mask, coat = (np.roll(layer, object_shift, (1, 0)) for layer in (mask, COAT))
    return Picture(np.where(mask[..., None], coat, np.roll(WALL, wall_shift, (1, 0))), WINDOW), mask


large_steps = st.tuples(st.sampled_from([-8, -5, -2, 3, 6]), st.integers(-8, 8)).map(lambda xy: SHRINK * np.array(xy))


@given(large_steps, large_steps)
def test_the_search_finds_the_shift_of_each_layer(own, wall):
    (before, mask), (now, _) = shot(), shot(own, wall)
    guess, background = align_layers(now.grey, before.grey, mask, STILL)
    assert guess[:2, 2].tolist() == (-own).tolist()
    assert background.tolist() == (own - wall).tolist()


def test_the_search_leaves_aligned_and_blank_pictures_alone():
    picture, mask = shot()
    for grey in picture.grey, np.zeros_like(picture.grey):
        guess, background = align_layers(grey, grey, mask, STILL)
        assert np.array_equal(guess, STILL) and not background.any()


def test_a_box_follows_an_affine_motion():
    to_previous = np.array([[0.8, 0, 10], [0, 0.8, -6]])
    box = moved_box(Box.around(90.5, 74.5, 40, 80), WINDOW, WINDOW, to_previous)
    assert box == pytest.approx(Box.around(100.5, 100.5, 50, 100))


def backdrop_after(shots, motion=STILL):
    backdrop = None
    for (before, mask), (now, _) in pairwise(shots):
        backdrop = Backdrop(now, before, mask, backdrop, motion)
    return backdrop


def test_the_backdrop_remembers_the_wall_behind_the_object():
    logits = backdrop_after([shot((x, 0)) for x in (0, 50, 50, 50, 0)]).logits
    assert logits[90:150, 170:200].mean() < -0.5  # seen, covered for three frames, and in view again
    assert logits[90:150, 85:120].mean() > 0.4  # the object, before wall that was seen
    assert not logits[90:150, 135:155].any()  # never seen


def test_the_backdrop_follows_the_camera_and_knows_nothing_beyond_the_window():
    panning = np.array([[1.0, 0, -10], [0, 1, 0]])
    logits = backdrop_after([shot(wall_shift=(x, 0)) for x in (0, 10)], panning).logits
    assert logits[10:70, 20:230].mean() < -0.5
    assert not logits[:, :10].any()


def test_the_backdrop_says_little_when_it_does_not_fit():
    logits = backdrop_after([shot(), shot(wall_shift=(40, 40))]).logits
    assert np.abs(logits).max() < 0.15


def test_the_marked_frame_gives_the_mask_where_the_guess_is_a_little_off():
    (key, marked), (now, mask) = shot(), shot((6, -4), (6, -4))
    match = KeyframeMatch(now, key, np.where(marked, 6, -6).astype(np.float32), STILL)
    assert np.count_nonzero((match.logits > 0) != mask) < 0.02 * mask.sum()
    assert match.relevance(mask - 0.5) > 0.9
    assert match.relevance(np.roll(mask, 80, 0) - 0.5) < 0.05


def test_texture_takes_the_place_of_colour_in_grey_and_tells_stripes_by_direction():
    stripes = np.tile(np.uint8([60, 60, 180, 180]), (SIDE, SIDE // 4))
    stripes[SIDE // 2 :] = stripes.T[SIDE // 2 :].copy()
    picture = Picture(stripes, WINDOW)
    superpixels = track_superpixels(picture.planes, WINDOW, SuperpixelSettings(compactness=200.0))
    seen = SimpleNamespace(picture=picture, superpixels=superpixels)
    seen.lab_moments = superpixels.mean_and_deviation(picture.lab)
    across, down = texture.features(seen)[:, 2:4].T
    rows = superpixels.positions[:, 1]
    assert np.all(across[rows < 100] > down[rows < 100]) and np.all(down[rows > 140] > across[rows > 140])
    assert colour.features(seen) is None
    assert texture.features(SimpleNamespace(picture=shot()[0], superpixels=superpixels)) is None
