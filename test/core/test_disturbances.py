"""What a robot's camera meets every day, staged with the built-in scene's horse and background."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from segtrack_ros import Box, Frame, Mark, State, Tracker
from segtrack_ros.demo.scene import Scene
from segtrack_ros.demo.scenery import Scenery

SIZE = 480, 270
PLACE = 190, 100


@cache
def props():
    """A wall, and the horse as an image and its mask, about 100 x 80 pixels."""
    scene, wall = Scene(320, 240), np.empty((*SIZE[::-1], 3), np.uint8)
    Scenery(Scene(*SIZE).camera, 0).draw_background(wall, np.zeros(3))
    region = Box.of_mask(scene[0].labels).slices()
    return wall, resized((scene[0].frame.left[region], scene[0].labels[region]), 0.8)


def resized(sprite, scale):
    return tuple(cv2.resize(each, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST) for each in sprite)


def slab(width, height, colour):
    grain = cv2.GaussianBlur(np.random.default_rng(1).normal(0, 60, (height, width, 1)), (0, 0), 2)[..., None]
    return np.clip(colour + grain, 0, 255).astype(np.uint8), np.ones((height, width), np.uint8)


def staged(*layers, wall=None):
    """The image and the labels of (sprite, x, y, id), from far to near."""
    image, labels = (props()[0] if wall is None else wall).copy(), np.zeros(SIZE[::-1], np.uint8)
    for (picture, mask), x, y, id in layers:
        shift = np.float32([[1, 0, round(x)], [0, 1, round(y)]])
        covered = cv2.warpAffine(mask, shift, SIZE) > 0
        image[covered], labels[covered] = cv2.warpAffine(picture, shift, SIZE)[covered], id
    return image, labels


def follow(shots, mark=None):
    """For each frame: the first object, its J, and the share of its mask that is on something else."""
    tracker, rng, rows = Tracker(), np.random.default_rng(0), []
    for index, (image, labels) in enumerate(shots):
        noisy = np.clip(image + rng.normal(0, 2, (*image.shape[:2], 1) if image.ndim == 3 else image.shape), 0, 255)
        result = tracker.step(noisy.astype(np.uint8), [] if index else [mark or Mark(labels == 1)])
        found, truth = result.labels == 1, labels == 1
        common = np.count_nonzero(found & truth)
        rows.append(
            (result.objects[0], common / max((found | truth).sum(), 1), (found.sum() - common) / max(found.sum(), 1))
        )
    tracked, overlaps, strayed = zip(*rows, strict=True)
    return tracked, np.array(overlaps), np.array(strayed)


def test_a_twin_that_stood_elsewhere_never_takes_the_objects_place():
    horse, way = props()[1], [*[300] * 8, *range(300, 500, 14), *[600] * 30, *range(500, 300, -14), *[300] * 6]
    _, overlaps, strayed = follow(staged((horse, 30, 170, 2), (horse, x, 60, 1)) for x in way)
    assert strayed.max() < 0.5
    assert overlaps[-1] > 0.85


def test_no_other_horse_of_a_herd_takes_the_place_of_one_behind_a_pillar():
    scene, tracker = Scene(640, 480, objects=5, pillar_width=1.5, frames=110), Tracker()
    for index, shot in enumerate(scene):
        found = tracker.step(shot.frame, [] if index else shot.marks[4:]).labels == 5
        assert np.count_nonzero(found & (shot.labels != 5) & (shot.labels > 0)) <= 0.2 * found.sum()
    assert np.count_nonzero(found & (shot.labels == 5)) > 0.7 * np.count_nonzero(shot.labels == 5)


def test_a_neighbour_of_like_colours_is_let_go_when_it_stands_apart():
    horse = props()[1]
    like, gaps = tuple(each[::-1, ::-1].copy() for each in horse), np.r_[160:50:-8, [50] * 12, 50:125:5, [125] * 8]
    tracked, overlaps, _ = follow(staged((like, PLACE[0] + gap, PLACE[1], 2), (horse, *PLACE, 1)) for gap in gaps)
    assert overlaps[-1] > 0.85
    assert tracked[-1].bbox.w < 1.1 * horse[1].shape[1]


def test_the_hand_that_carries_the_object_stays_out_of_its_mask():
    horse, hand = props()[1], slab(200, 26, (120, 150, 230))
    reach, carry = [*range(120, 0, -10), *[0] * 30], [*[0] * 14, *range(0, 112, 4)]
    shots = (
        staged((horse, PLACE[0] - moved, PLACE[1], 1), (hand, PLACE[0] + 70 + away - moved, PLACE[1] + 20, 2))
        for away, moved in zip(reach, carry, strict=True)
    )
    _, overlaps, strayed = follow(shots)
    assert overlaps.min() > 0.75 and strayed.max() < 0.15


@pytest.mark.parametrize("gains", [(0.5, 0.5, 0.5), (1.9, 1.9, 1.9), (0.8, 1.0, 1.25)])
def test_a_step_of_exposure_or_white_balance_and_the_step_back_cost_little(gains):
    shots = [(shot.frame.left, shot.labels) for shot in Scene(320, 240, frames=18, pillar_width=0)]
    lit = [
        (cv2.transform(image, np.diag(gains)) if 5 <= t < 12 else image, labels)
        for t, (image, labels) in enumerate(shots)
    ]
    assert (follow(lit)[1] > follow(shots)[1] - 0.05).all()


@pytest.mark.parametrize("by_box", [False, True])
def test_an_object_that_is_taken_away_is_not_tracked_on_the_wall(by_box):
    there = staged((props()[1], *PLACE, 1))
    tracked, *_ = follow([there] * 8 + [staged()] * 20, Mark(box=Box.of_mask(there[1]).grown(1.1)) if by_box else None)
    assert all(each.state is State.TRACKING for each in tracked[:8])
    assert all(each.state is not State.TRACKING for each in tracked[8:])


@pytest.mark.parametrize("is_blank", [False, True])
def test_a_slow_occluder_does_not_take_the_mask_and_is_no_cut(is_blank):
    board, way = slab(140, 270, (90, 110, 130)), [*range(40, 170, 3), *[170] * 10, *range(170, 20, -8)]
    wall = np.full_like(props()[0], 200) if is_blank else None
    tracked, overlaps, strayed = follow(staged((props()[1], *PLACE, 1), (board, x, 0, 2), wall=wall) for x in way)
    assert strayed.max() < 0.5
    assert {each.state for each in tracked} == {State.TRACKING, State.OCCLUDED}
    assert overlaps[-1] > 0.85


@pytest.mark.parametrize("scale", [2.5, 0.5])
def test_an_object_that_returns_at_another_size_is_found(scale):
    horse = props()[1]
    shots = [staged((horse, x, 100, 1)) for x in range(300, 580, 14)] + [
        staged((resized(horse, scale), 20, 40, 1))
    ] * 30
    assert follow(shots)[1][-1] > 0.7


def test_an_object_that_returns_turned_is_found_by_its_pattern():
    picture = cv2.resize(np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8), (90, 90))
    card = picture, np.ones((90, 90), np.uint8)
    shots = [staged((card, x, 15, 1)) for x in range(300, 580, 14)]
    shots += [staged(((np.rot90(picture).copy(), card[1]), 60, 175, 1))] * 40
    assert follow(shots)[1][-1] > 0.8


def test_a_projectors_dots_do_not_hold_the_mask_back():
    dots = np.random.default_rng(0).random((240, 320)) < 0.012
    dots = cv2.GaussianBlur(dots.astype(np.float32), (0, 0), 0.8) * 400
    scene = Scene(320, 240, frames=25, pillar_width=0)
    dim = [(cv2.cvtColor(shot.frame.left, cv2.COLOR_BGR2GRAY) * 0.4, shot.labels) for shot in scene]
    assert follow((image + dots, labels) for image, labels in dim)[1].mean() > follow(dim)[1].mean() - 0.1


def test_small_objects_that_touch_keep_their_own_pixels():
    horse, tracker = resized(props()[1], 0.45), Tracker()
    other = (cv2.transform(horse[0], np.diag([1.1, 1.0, 0.9]))[:, ::-1].copy(), horse[1][:, ::-1].copy())
    for index, gap in enumerate([*range(70, 20, -3), *[20] * 10, *range(20, 70, 3)]):
        image, labels = staged((other, 200 + gap, 128, 2), (horse, 200, 120, 1))
        result = tracker.step(image, [] if index else [Mark(labels == id) for id in (1, 2)])
    for id in (1, 2):
        assert ((result.labels == id) & (labels == id)).sum() > 0.75 * ((result.labels == id) | (labels == id)).sum()


def test_lost_objects_cost_a_live_one_no_detail():
    shots, alone, crowded = list(Scene(320, 240, frames=5, pillar_width=0)), Tracker(), Tracker()
    for tracker in (alone, crowded):
        tracker.step(shots[0].frame, shots[0].marks)
    elsewhere, labels = staged((slab(60, 60, (255, 0, 255)), 100, 100, 1))
    for id in (2, 3, 4):
        crowded.add(Mark(labels[:240, :320], id=id), Frame(elsewhere[:240, :320].copy()))
    for shot in shots[1:]:
        assert np.array_equal(alone.step(shot.frame).posterior, crowded.step(shot.frame).posterior)


def test_a_correction_keeps_what_was_marked_before():
    """The object shows another side when it is corrected, and its first side when it returns."""
    front, back, tracker = props()[1], slab(80, 80, (40, 200, 40)), Tracker()
    for sprite in (front, back):
        image, labels = staged((sprite, *PLACE, 1))
        for marks in ([Mark(labels, id=1)], [], []):
            tracker.step(image, marks)
    image, labels = staged((front, PLACE[0] + 30, PLACE[1], 1))
    for later in [staged()[0]] * 3 + [image] * 20:
        found = tracker.step(later).labels
    assert (found & labels).sum() > 0.8 * (found | labels).sum()


def test_confidence_is_near_the_overlap_and_lower_for_a_guessed_mask():
    shots = [(shot.frame.left, shot.labels) for shot in Scene(320, 240, frames=20, pillar_width=0)]
    tracked, overlaps, _ = follow(shots)
    guessed, *_ = follow(shots, Mark(box=Box.of_mask(shots[0][1]).grown(1.5)))
    assert np.abs([each.confidence for each in tracked] - overlaps).max() < 0.12
    assert guessed[0].confidence < tracked[0].confidence == 1


def test_stamps_that_stand_still_give_no_velocity_and_an_occlusion_that_ends():
    scene, tracker = Scene(320, 240, pillar_width=0), Tracker()
    for index in range(3):
        result = tracker.step(replace(scene[index].frame, stamp=0.0), [] if index else scene[0].marks)
        assert result.objects[0].position.velocity is None
    tracker = Tracker()
    image, labels = staged((props()[1], *PLACE, 1))
    tracker.step(Frame(image), [Mark(labels)])
    states = [tracker.step(Frame(props()[0])).objects[0].state for _ in range(50)]
    assert (states[0], states[-1]) == (State.OCCLUDED, State.LOST)


def test_a_failure_in_one_objects_step_costs_that_object_alone(monkeypatch, caplog):
    shots, tracker = list(Scene(320, 240, objects=2, frames=4)), Tracker()
    tracker.step(shots[0].frame, shots[0].marks)
    monkeypatch.setattr(tracker._targets[1]._track, "step", lambda *_: 1 / 0)
    for shot in shots[1:]:
        failed, other = tracker.step(shot.frame).objects
        assert failed.state is State.LOST and "ZeroDivisionError" in failed.position_problem
        assert other.state is State.TRACKING
    assert len(caplog.records) == 1
    caplog.clear()
    tracker.remove(1)
    assert tracker.ids == (2,)
