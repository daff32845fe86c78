from dataclasses import replace

import numpy as np
import pytest

from segtrack_ros.core.box import Box
from segtrack_ros.core.result import Position, State, TrackedObject, TrackResult
from segtrack_ros.evaluation.clip import Kind, Truth
from segtrack_ros.evaluation.followers import CSRT, Times
from segtrack_ros.evaluation.outcome import Outcome
from segtrack_ros.evaluation.report import summarise
from segtrack_ros.evaluation.runner import Run
from segtrack_ros.evaluation.scoring import sample, score

WHOLE, PART, BESIDE = Box(10, 10, 20, 20), Box(18, 10, 4, 20), Box(40, 50, 20, 20)


def filled(box):
    mask = np.zeros((80, 80), np.uint8)
    if box:
        mask[box.slices()] = 1
    return mask


def seen(found, true, depth=None, true_depth=None, state=None):
    position = depth and Position(np.array([0, 0, depth]), np.eye(3), np.ones(3), None)
    tracked = TrackedObject(1, state or (State.TRACKING if found else State.LOST), 1.0, found, WHOLE, position)
    return Outcome.of(TrackResult(0, filled(found), (tracked,), 0), Truth(true, filled(true) > 0, true_depth))


def test_j_leaves_out_the_first_and_last_frames():
    frames = [seen(None, WHOLE), seen(PART, WHOLE), seen(None, None), seen(None, WHOLE)]
    assert score(Kind.MASKS, frames)["J"] == pytest.approx((0.2 + 1) / 2)


def test_the_three_kinds_of_box():
    scores = score(Kind.BOXES, [seen(WHOLE, WHOLE), seen(PART, WHOLE), seen(BESIDE, WHOLE), seen(None, WHOLE)])
    assert [scores[name] for name in ("PASCAL", "PASCAL_tight", "PASCAL_fixed")] == [1, 0.25, 0.5]
    assert [scores[name] for name in ("distance", "distance_tight", "distance_fixed")] == [0, 25, 25]


def test_a_scene_is_scored_where_the_object_is_half_visible_and_has_had_time_to_be_found():
    frames = [seen(WHOLE, WHOLE), seen(WHOLE, WHOLE, 6.06, 6.0), seen(None, PART)]
    frames += [seen(None, None), seen(None, None, state=State.TRACKING), seen(None, PART)]
    frames += [seen(None, WHOLE), seen(BESIDE, WHOLE), *[seen(WHOLE, WHOLE, 9.0, 6.0)] * 3, seen(PART, WHOLE)]
    expected = {"J": 0.6, "hidden": 0.5, "delay": 2, "depth_error": 0.01, "positioned": 0.5}
    assert {name: score(Kind.SCENE, frames)[name] for name in expected} == pytest.approx(expected)


def test_a_drive_counts_a_missing_depth_as_wrong():
    frames = [seen(WHOLE, WHOLE, depth, true) for depth, true in ((12.4, 10), (43.9, 40), (44.1, 40), (None, 40))]
    frames += [seen(None, WHOLE), seen(BESIDE, None), seen(None, None)]
    expected = {"inside": 0.8, "tracked": 0.8, "depth_right": 0.5, "positioned": 0.75, "ends_lost": 1, "strayed": 0.5}
    assert score(Kind.DRIVE, frames) == pytest.approx(expected)


def test_a_box_is_found_only_while_tracking_and_is_off_the_object_while_that_is_absent():
    frames = [seen(WHOLE, true) for true in (WHOLE, PART, BESIDE, None)] + [seen(None, WHOLE), seen(None, None)]
    scores = score(Kind.BOXES, [*frames, replace(seen(WHOLE, None), is_scored=False)])
    assert [scores[name] for name in ("found", "found_well", "off_object")] == pytest.approx([2 / 4, 1 / 4, 2 / 6])


def test_a_trials_frame_is_wrong_if_half_of_its_mask_is_not_on_the_object():
    frames = [seen(PART, WHOLE), seen(WHOLE, Box(10, 10, 10, 20)), seen(None, WHOLE)]
    frames += [replace(seen(WHOLE, None), is_in_view=False), replace(seen(BESIDE, WHOLE), is_scored=False)]
    assert score(Kind.TRIAL, frames) == pytest.approx({"J_in_view": 0.7 / 3, "wrong": 0.5, "failed": 0})
    assert score(Kind.TRIAL, frames * 5)["failed"] == 1


def test_the_gate_is_pooled_over_frames_and_an_empty_truth_is_never_good():
    def run(clip, *frames):
        frames = [frames[0], *frames, frames[0]]
        return Run("x", clip, {}, Times([1, 1], [1, 1]), sample(Kind.MASKS, frames))

    right, unsure = replace(seen(WHOLE, WHOLE), confidence=0.8), replace(seen(WHOLE, WHOLE), confidence=0.7)
    overall = summarise([run("a", right, right, right, unsure), run("b", seen(PART, WHOLE), seen(None, None))])[
        "x"
    ].overall
    expected = {"bad_among_passed": 1 / 4, "good_that_pass": 3 / 4, "confidence_error": (0.6 + 0.3 + 0.8) / 6}
    assert {name: overall[name] for name in expected} == pytest.approx(expected)


def test_the_mean_is_over_objects_and_a_pass_is_timed_once():
    shared = Times([9, 4], [9, 4])
    runs = [Run("x", "a", {"J": j}, shared, object_id=label) for label, j in ((1, 0.1), (2, 0.2))]
    report = summarise([*runs, Run("x", "b", {"J": 0.9}, Times([9, 2], [9, 2]))])["x"]
    assert (report.mean["J"], report.mean["ms"]) == pytest.approx((0.4, 3))


def test_frames_of_another_sequence_count_only_for_loss():
    foreign = [replace(seen(None, None, state=state), is_foreign=True) for state in (State.OCCLUDED, State.LOST)]
    scores = score(Kind.MASKS, [seen(PART, WHOLE)] * 3 + foreign)
    assert (scores["J"], scores["lost_in_other"]) == (0.2, 0.5)


def test_measures_are_means_over_seeds_then_sequences_and_times_over_frames():
    def run(label, clip, j, *ms):
        return Run(label, clip, {"J": j}, Times([500, *ms], [500, *ms]))

    runs = [run("x", "a", 0.2, 1), run("x", "a", 0.4, 1), run("x", "b", 0.9, 6, 6, 6), run(CSRT, "a", 0.1, 8)]
    report = summarise(runs)["x"]
    assert (report.mean["J"], report.mean["ms"], report.mean["start_ms"]) == pytest.approx((0.6, 4, 500))
    assert [report.overall[name] for name in ("worst_J", "J_under_half", "time_over_CSRT")] == pytest.approx(
        [0.3, 1, 0.5]
    )
