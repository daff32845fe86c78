"""A pattern that repeats matches at several distances. Its position is the right one, or there is none."""

import cv2
import numpy as np
import pytest

from segtrack_ros import Camera, Frame, Mark, Tracker

CAMERA = Camera(400.0, 400.0, 160.0, 120.0, baseline=0.1)
ROWS, COLUMNS = np.mgrid[:90, :110]


def texture(seed, shape):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=shape), (0, 0), 1.5)
    return 128 + 40 * noise / noise.std()


WALL = texture(0, (240, 330))
PATTERNS = {
    "checkerboard": 30 + 200 * ((ROWS // 8 + COLUMNS // 8) % 2),
    "fine checkerboard": 30 + 200 * ((ROWS // 3 + COLUMNS // 3) % 2),
    "fence": 40 + 180 * (COLUMNS % 13 < 5),
    "tiles": np.tile(texture(1, (18, 11)), (5, 10)),
}


def followed(cards):
    """The object in each frame: a card at 1 m, before a wall at 5 m."""
    tracker, rng = Tracker(), np.random.default_rng(0)
    for number, card in enumerate(cards):
        x, views = 130 + 2 * number, [WALL[:, :320].copy(), WALL[:, 8:328].copy()]
        for view, start in zip(views, (x, x - 40), strict=True):
            view[70:160, start : start + 110] = card
        left, right = (
            (cv2.GaussianBlur(view, (0, 0), 0.7) + rng.normal(0, 2, view.shape)).clip(0, 255).astype(np.uint8)
            for view in views
        )
        marks = [] if number else [Mark(np.pad(np.ones((90, 110), bool), ((70, 80), (130, 80))))]
        yield tracker.step(Frame(left, right, number / 30, camera=CAMERA), marks).objects[0]


@pytest.mark.parametrize("name", PATTERNS)
def test_a_repeating_pattern_is_never_at_a_wrong_distance(name):
    for tracked in followed([PATTERNS[name]] * 8):
        if tracked.position:
            assert tracked.position.point[2] == pytest.approx(1, abs=0.03)
        else:
            assert "ambiguous" in tracked.position_problem


def test_a_pattern_that_appears_later_does_not_move_the_object():
    shares = np.linspace(0, 1, 12).tolist() + [1.0] * 6
    cards = [share * PATTERNS["checkerboard"] + (1 - share) * texture(2, (90, 110)) for share in shares]
    distances = [tracked.position.point[2] for tracked in followed(cards) if tracked.position]
    assert len(distances) > 3 and distances == pytest.approx([1] * len(distances), abs=0.03)
