import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segtrack_ros.core.box import Box
from segtrack_ros.core.config import CorrelationSettings
from segtrack_ros.core.placement.correlation.filter import CorrelationFilter
from segtrack_ros.core.placement.correlation.sweep import Sweep
from segtrack_ros.core.presence.search import SCALES

START = Box(200, 180, 64, 60)


def texture(seed, width, height, grain):
    coarse = np.random.default_rng(seed).integers(0, 256, (height // grain, width // grain, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


BACKGROUND, OBJECT, OTHER = texture(0, 640, 480, 12), texture(1, 96, 96, 16), texture(2, 96, 96, 16)


def scene(box=None, look=OBJECT):
    image = BACKGROUND.copy()
    if box:
        sx, sy = box.w / 96, box.h / 96
        warp = np.array([[sx, 0, box.x + (sx - 1) / 2], [0, sy, box.y + (sy - 1) / 2]])
        cv2.warpAffine(look, warp, (640, 480), image, borderMode=cv2.BORDER_TRANSPARENT)
    return image


def started(image=None, box=START, **changes):
    return CorrelationFilter(scene(START) if image is None else image, box, CorrelationSettings(**changes))


def follow(tracker, boxes):
    box = START
    for index, truth in enumerate(boxes):
        image = scene(truth)
        box = tracker.locate(image, box).box
        if index % 2:  # as the tracker does, whose rates these are
            tracker.learn(image, box)
    return box


def distance(a, b):
    return np.hypot(*np.subtract(a.centre, b.centre))


@pytest.fixture(scope="module")
def tracker():
    return started()


@given(st.floats(-60, 60), st.floats(-60, 60))
def test_a_shift_is_measured_to_a_fraction_of_a_cell(tracker, dx, dy):
    truth = START.moved(dx, dy)
    assert distance(tracker.locate(scene(truth), START).box, truth) < 2.5


def test_locating_and_searching_leave_the_model_alone(tracker):
    image = scene(START.moved(9, 4))
    before = tracker.locate(image, START)
    tracker.locate(scene(), START)
    tracker.search(scene(), (64, 60), Sweep(SCALES))
    assert tracker.locate(image, START) == before


@pytest.mark.parametrize(("wider", "taller"), [(1.015, 1.015), (0.985, 0.985), (1.004, 0.996)])
def test_scale_and_aspect_are_followed(wider, taller):
    boxes = [Box.around(232 + 2 * t, 210 + t, 64 * wider**t, 60 * taller**t) for t in range(1, 31)]
    box = follow(started(), boxes)
    assert (box.w, box.h) == pytest.approx(boxes[-1][2:], rel=0.1)
    assert distance(box, boxes[-1]) < 4


def test_a_still_object_does_not_drift():
    assert follow(started(), [START] * 60).overlap(START) > 0.95


def test_no_aspect_gain_keeps_the_ratio():
    box = follow(started(aspect_gain=0), [Box(200, 180, 64 + t, 60) for t in range(10)])
    assert box.w / box.h == pytest.approx(START.w / START.h)


def test_the_score_tells_the_object_from_its_absence():
    tracker = started()
    box = follow(tracker, [START.moved(3 * t, t) for t in range(20)])
    assert tracker.locate(scene(box.moved(3, 1)), box).score == pytest.approx(1, abs=0.25)
    assert tracker.locate(scene(), box).score < 0.45
    assert tracker.locate(scene(box, OTHER), box).score < 0.45


def test_the_score_bears_a_small_misplacement(tracker):
    assert min(tracker.locate(scene(START), START.moved(d, d)).score for d in range(1, 5)) > 0.8


def found(tracker, truth, calls, models=()):
    sweep = Sweep(SCALES)
    matches = [match for _ in range(calls) for match in tracker.search(scene(truth), START[2:], sweep, models)]
    best = max(matches, key=lambda match: match.score)
    return best.score > 0.7 and best.box.overlap(truth) > 0.7


@pytest.mark.parametrize("corner", [(0, 0), (576, 0), (0, 420), (576, 420), (288, 210)])
def test_two_searches_cover_the_image(corner):
    assert found(started(), Box(*corner, 64, 60), calls=2)


def test_further_searches_cover_other_scales():
    assert found(started(), Box(450, 50, 64, 60).grown(1.75), calls=30)


def test_a_search_finds_a_forgotten_look_by_its_earlier_model():
    tracker = started(learning_rate=0.5, colour_learning_rate=0.5)
    first = tracker.model
    for _ in range(30):
        tracker.learn(scene(START, OTHER), START)
    elsewhere = START.moved(300, 150)
    assert tracker.locate(scene(elsewhere), elsewhere).score < 0.6
    assert found(tracker, elsewhere, calls=2, models=[first])


def test_grey_equals_three_equal_channels():
    first, second = (cv2.cvtColor(scene(box), cv2.COLOR_BGR2GRAY) for box in (START, START.moved(7, -5)))
    match = started(first).locate(second, START)
    assert match == started(np.dstack([first] * 3)).locate(np.dstack([second] * 3), START)
    assert distance(match.box, START.moved(7, -5)) < 2.5


def test_a_blank_image_moves_nothing():
    blank = np.full((480, 640), 90, np.uint8)
    box = started(blank).locate(blank, START).box
    assert distance(box, START) < 1 and box.overlap(START) > 0.97


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=15)
@given(st.floats(-700, 700), st.floats(-500, 500), st.floats(1, 900), st.floats(1, 900))
def test_any_box_gives_finite_results(x, y, w, h):
    box = Box(x, y, w, h)
    tracker = started(BACKGROUND, box)
    tracker.learn(BACKGROUND, box)
    for match in (tracker.locate(BACKGROUND, box), *tracker.search(BACKGROUND, (w, h), Sweep(SCALES))):
        assert np.isfinite([*match.box, match.score]).all() and match.box.area > 0 and match.score >= 0
