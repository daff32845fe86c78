import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

from segtrack_ros.core.box import Box
from segtrack_ros.core.config import DictionarySettings
from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.dictionary.patches import describe
from segtrack_ros.core.dictionary.tracker import DictionaryTracker

PHOTO = cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2BGR)
FACE, BADGE = Box(176, 64, 96, 112), Box(130, 330, 80, 80)


def model_of(image=PHOTO, box=FACE, **changes):
    return TemplateModel(image, box, DictionarySettings(**changes), np.random.default_rng(0))


def tracker_of(image=PHOTO, box=FACE, **changes):
    return DictionaryTracker(image, box, DictionarySettings(**changes), np.random.default_rng(0))


def moved(dx, dy, zoom=1.0, degrees=0.0):
    matrix = cv2.getRotationMatrix2D(FACE.centre, degrees, zoom) + np.array([[0, 0, dx], [0, 0, dy]])
    return cv2.warpAffine(PHOTO, matrix, (512, 512), borderMode=cv2.BORDER_REFLECT), FACE.moved(dx, dy).grown(zoom)


def test_the_object_is_similar_and_other_things_are_not():
    face, beside, badge = model_of().similarity(PHOTO, [FACE, FACE.moved(40, 0), BADGE])
    assert face > 0.98 and beside < 0.3 and badge < 0.3


@pytest.mark.parametrize("zoom", [0.4, 2.0])
def test_similarity_ignores_size_and_exposure(zoom):
    image = cv2.resize(PHOTO // 2, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    assert model_of().similarity(image, [Box(*np.multiply(FACE, zoom))])[0] > 0.85


def test_a_turned_state_sees_a_turned_object_upright():
    upright, turned = (np.array([[*FACE.centre, np.log(100), 0, angle, 0]]) for angle in (0.0, -0.5))
    assert describe(PHOTO, upright)[0] @ describe(moved(0, 0, degrees=np.degrees(0.5))[0], turned)[0] > 0.95


def test_hidden_pixels_are_neither_compared_nor_learned():
    covered, visible = PHOTO.copy(), np.ones((112, 96), bool)
    covered[134:176, 176:272], visible[66:] = PHOTO[340:382, 120:216], False
    model = model_of()
    assert model.similarity(covered, [FACE])[0] < 0.6
    assert model.similarity(covered, [FACE], visible)[0] > 0.95
    for _ in range(10):
        model.learn(covered, FACE, visible)
    assert model.similarity(covered, [FACE])[0] < 0.65
    model.learn(covered, FACE)
    assert model.similarity(covered, [FACE])[0] > 0.95


def test_the_first_appearance_is_kept_for_ever():
    model = model_of()
    for _ in range(100):
        model.learn(PHOTO, BADGE)
    assert model.similarity(PHOTO, [FACE, BADGE]).min() > 0.95


def test_fixed_templates_learn_nothing():
    model = model_of(lifespans=())
    model.learn(PHOTO, BADGE)
    assert model.similarity(PHOTO, [BADGE])[0] < 0.3


@pytest.mark.parametrize("discriminative", [0.0, 30.0])
def test_the_filter_follows_shift_zoom_and_rotation(discriminative):
    tracker = tracker_of(discriminative=discriminative)
    for t in range(1, 31):
        image, truth = moved(4 * t, 3 * t, 1.01**t, 0.7 * t)
        box, confidence = tracker.step(image, 1 / 30)
    assert box.overlap(truth) > 0.8 and confidence > 0.7


def test_a_longer_gap_widens_the_search():
    image, truth = moved(70, 30)
    assert tracker_of().step(image, 0.2)[0].overlap(truth) > 0.7


def test_confidence_falls_when_the_object_is_gone():
    assert tracker_of().step(cv2.resize(data.coffee(), (512, 512)), 1 / 30)[1] < 0.3


def test_tracking_goes_on_at_a_new_image_size():
    tracker = tracker_of()
    tracker.rescale(0.5, 0.75)
    box, _ = tracker.step(cv2.resize(PHOTO, (256, 384)), 1 / 30)
    assert box.overlap(Box(88, 48, 48, 84)) > 0.85


def test_a_seed_repeats_the_result():
    assert tracker_of().step(moved(5, 5)[0], 1 / 30) == tracker_of().step(moved(5, 5)[0], 1 / 30)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.tuples(st.integers(16, 90), st.integers(16, 90)),
    st.builds(Box, st.floats(-40, 13), st.floats(-40, 13), st.floats(1, 300), st.floats(1, 300)),
    st.lists(st.tuples(st.sampled_from([(0, 1), (255, 256), (0, 256)]), st.booleans()), min_size=2, max_size=4),
    st.sampled_from([-1.0, 0.0, 1e-9, 0.1, 1e6]),
)
def test_any_images_and_box_give_finite_results(size, box, kinds, elapsed):
    rng = np.random.default_rng(0)
    first, *rest = (rng.integers(*levels, size + (3,) * colour, dtype=np.uint8) for levels, colour in kinds)
    tracker, model = tracker_of(first, box, particles=20), model_of(first, box)
    for image in rest:
        found, confidence = tracker.step(image, elapsed)
        visible = rng.random(rng.integers(1, 50, 2)) < 0.8
        model.learn(image, box, visible)
        assert np.isfinite(found).all() and 0 <= confidence <= 1
        assert 0 <= model.similarity(image, [found], visible)[0] <= 1


def test_a_vanished_object_is_lost_and_then_found_far_away():
    tracker, elsewhere = tracker_of(), cv2.resize(data.coffee(), (512, 512))
    boxes = [tracker.step(elsewhere, 1 / 30)[0] for _ in range(20)]
    assert tracker.is_lost and boxes[-1] == pytest.approx(FACE)
    image, truth = moved(190, 260)
    image[:250], image[:, :330] = elsewhere[:250], elsewhere[:, :330]
    boxes = [tracker.step(image, 1 / 30)[0] for _ in range(10)]
    assert not tracker.is_lost and boxes[-1].overlap(truth) > 0.8
