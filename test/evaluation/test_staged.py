import pickle
from itertools import groupby, islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segtrack_ros.core.errors import InputError
from segtrack_ros.evaluation.measures import jaccard
from segtrack_ros.evaluation.staged.layers import Layer, Panorama, Sprite, composite, noisy, target_mask
from segtrack_ros.evaluation.staged.scenes import scene_clips
from segtrack_ros.evaluation.staged.trials import TRIALS, trial_clips

HIDING = ("covered", "blank-wall", "twin", "resized", "turned", "cut")


def runs(folder, name, seed=0):
    return trial_clips(folder, [name], seed, sequences=["one"])


def visibility(truths):
    return [is_visible for is_visible, _ in groupby(truth.box is not None for truth in truths)]


def disparity(frame, mask):
    """The whole shift that best matches the masked pixels in the right image."""
    left, right = frame.left[mask].astype(float), frame.right
    return min(range(70), key=lambda shift: np.abs(np.roll(right, shift, axis=1)[mask] - left).mean())


@pytest.mark.parametrize("name", TRIALS)
def test_each_trial_starts_in_view_and_hides_the_object_only_as_it_says(folder, name):
    clip = runs(folder, name)[0]
    marks, truths = zip(*((marks, truth) for _, marks, truth in clip.steps()), strict=True)
    assert (clip.trial, clip.source) == (name, "one") and 45 <= len(truths) == clip.length <= 150
    assert len(marks[0]) == 1 and not any(marks[1:]) and truths[0].is_in_view and not truths[0].is_scored
    assert visibility(truths) == ([True, False, True] if name in HIDING else [True] + [False] * (name == "removed"))
    assert truths[-1].is_scored and truths[-1].is_in_view == (name != "removed")


def test_a_run_depends_on_the_seed_but_not_on_the_other_runs_or_the_process(folder):
    def image(clip):
        return next(islice(clip.shots(), 3, None))[0].left

    clip = runs(folder, "twin")[0]
    [same] = [other for other in trial_clips(folder) if other.name == clip.name]
    assert len(pickle.dumps(same)) < 2000 and np.array_equal(image(clip), image(pickle.loads(pickle.dumps(same))))
    boxes = {next(runs(folder, "twin", seed)[0].shots())[1].box for seed in range(4)}
    assert len(boxes) == 4


def test_a_rough_box_has_its_own_slack_on_each_side(folder):
    _, [mark], truth = next(runs(folder, "rough-box")[0].steps())
    (x, y, w, h), box = mark.box, truth.box
    slack = np.array([box.x - x, box.y - y, x + w - box.x - box.w, y + h - box.y - box.h]) / ([box.w, box.h] * 2)
    assert slack.min() >= 0.05 and slack.max() <= 0.3 and len(set(slack.round(6))) == 4


def test_exposure_changes_the_plain_images_after_the_start(folder):
    plain = [frame.left for frame, _ in runs(folder, "plain")[0].shots()]
    for clip in runs(folder, "exposure"):
        changes = [cv2.absdiff(frame.left, image).mean() for (frame, _), image in zip(clip.shots(), plain, strict=True)]
        assert max(changes[:4]) == 0 and changes[26] > 3


def test_the_projectors_dots_stay_in_the_left_image_and_follow_depth_in_the_right(folder):
    (first, truth), (later, _) = islice(runs(folder, "projector")[1].shots(), 0, 31, 30)
    dots = [cv2.morphologyEx(frame.left, cv2.MORPH_TOPHAT, np.ones((5, 5))).ravel() for frame in (first, later)]
    assert first.left.ndim == 2 and np.corrcoef(dots)[0, 1] > 0.8
    assert 9 <= disparity(first, ~truth.mask) <= 18 and 24 <= disparity(first, truth.mask) <= 45


@given(st.floats(-30, 130), st.floats(-30, 110), st.floats(0.4, 2.5), st.floats(-4, 4))
def test_the_truth_is_what_the_image_shows_of_the_target(x, y, scale, angle):
    red, blue = (Sprite.board(np.full((20, 30, 3), colour, np.uint8)) for colour in ((0, 0, 255), (255, 0, 0)))
    layers = [Layer(blue, np.array([50.5, 40.5]), 1), Layer(red, np.array([x, y]), 2, scale, angle, is_target=True)]
    canvas = np.zeros((80, 100, 3), np.uint8)
    mask = target_mask(composite(canvas, layers), layers)
    assert mask[canvas[..., 2] > 127].all() and (canvas[..., 2][mask] > 60).all() and not mask[31:51, 36:66].any()


@given(st.floats(-500, 500), st.floats(-9, 9))
def test_a_panorama_shifts_as_a_warp_does(x, y):
    image = cv2.blur(np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8), (3, 3))
    warped = cv2.warpAffine(image, np.array([[1, 0, x], [0, 1, y]]), (30, 20), borderMode=cv2.BORDER_REFLECT)
    assert cv2.absdiff(Panorama(image).shifted(x, y), warped).max() <= 3


def test_stored_noise_has_its_strength_and_differs_between_frames():
    rng = np.random.default_rng(0)
    frames = [noisy(np.full((90, 160), 100, np.uint8), 4, rng).ravel() for _ in range(2)]
    assert (frames[0].mean(), frames[0].std()) == pytest.approx((100, 4), abs=0.15)
    assert abs(np.corrcoef(frames)[0, 1]) < 0.05


def test_a_scenes_object_has_its_size_and_distance_in_both_cameras(folder, drive):
    clips = {clip.name: clip for clip in scene_clips(folder, drive, ["one"])}
    frame, truth = next(clips["exit-one"].shots())
    assert (frame.size, frame.camera.fx, frame.camera.cx, truth.depth) == ((640, 480), 900, 320, 6)
    assert truth.mask.sum() * (6 / 900) ** 2 == pytest.approx(0.42, rel=0.05)
    assert disparity(frame, truth.mask) == 900 * 0.4 / 6 and jaccard(frame.left.max(axis=2) > 12, truth.mask) > 0.8
    for name in ("exit-one", "occluded-one"):
        assert visibility(truth for _, truth in clips[name].shots()) == [True, False, True]


def test_trials_need_a_second_sequence(folder):
    with pytest.raises(InputError, match="two sequences"):
        trial_clips(folder / "one")
