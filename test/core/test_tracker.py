"""The tracker as users see it, on the built-in scene."""

import gc
import weakref
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from skimage import data

from segtrack_ros import Box, Frame, InputError, Mark, State, Tracker, TrackerConfig
from segtrack_ros.core.limits import MAX_OBJECTS
from segtrack_ros.demo.scene import Scene


@cache
def shots(frames=20, objects=1, pillar_width=0.0, size=(320, 240)):
    scene = Scene(*size, objects=objects, pillar_width=pillar_width)
    return [scene[index] for index in range(frames)]


def overlap(result, shot, id=1):
    found, truth = result.labels == id, shot.labels == id
    return (found & truth).sum() / (found | truth).sum()


def run(tracker, some_shots, marks=None):
    marks = some_shots[0].marks if marks is None else marks
    return [tracker.step(shot.frame, marks if index == 0 else ()) for index, shot in enumerate(some_shots)]


def started(count=8, **scene):
    tracker = Tracker()
    run(tracker, shots(**scene)[:count])
    return tracker


def test_mask_posterior_box_and_position_agree_with_the_truth():
    for result, shot in zip(run(Tracker(), shots()), shots(), strict=True):
        (tracked,) = result.objects
        assert tracked.state is State.TRACKING
        assert overlap(result, shot) > 0.9
        assert tracked.bbox == Box.of_mask(result.mask)
        assert tracked.extent.overlap(Box.of_mask(shot.labels)) > 0.75
        assert np.array_equal(result.posterior > 0.5, result.mask == 255)
        assert tracked.position.point == pytest.approx(shot.positions[1], abs=0.1)


def test_the_marked_frame_gives_the_mask_back():
    assert np.array_equal(run(Tracker(), shots()[:1])[0].labels, shots()[0].labels)


def test_a_box_keeps_its_framing():
    box = Box.of_mask(shots()[0].labels).grown(1.25)
    results = run(Tracker(), shots(), [Mark(box=box)])
    assert results[0].objects[0].extent == box
    assert results[-1].objects[0].extent.overlap(Box.of_mask(shots()[-1].labels).grown(1.25)) > 0.7
    assert overlap(results[-1], shots()[-1]) > 0.8


def test_the_output_depends_on_input_and_seed_alone():
    one, two, other = (
        run(Tracker(TrackerConfig(threads=threads, seed=seed)), shots(8, 2))[-1]
        for threads, seed in ((1, 0), (3, 0), (1, 1))
    )
    assert np.array_equal(one.posterior, two.posterior)
    assert not np.array_equal(one.posterior, other.posterior)


def test_the_caller_may_reuse_its_image_buffer():
    fresh, reusing, buffer = Tracker(), Tracker(), shots()[0].frame.left.copy()
    for index, shot in enumerate(shots()[:8]):
        marks, buffer[:] = shot.marks if index == 0 else (), shot.frame.left
        assert np.array_equal(fresh.step(shot.frame.left, marks).posterior, reusing.step(buffer, marks).posterior)


@pytest.mark.parametrize("stereo", [True, False])
def test_a_hidden_object_has_no_mask_and_is_found_again(stereo):
    scene = shots(120, pillar_width=1.5)
    results = run(
        Tracker(), [shot if stereo else replace(shot, frame=replace(shot.frame, right=None)) for shot in scene]
    )
    hidden = [result for result, shot in zip(results, scene, strict=True) if not shot.labels.any()]
    assert len(hidden) > 5
    assert all(result.objects[0].state is not State.TRACKING and not result.mask.any() for result in hidden[1:])
    assert hidden[1].objects[0].state is State.OCCLUDED
    assert overlap(results[-1], scene[-1]) > (0.85 if stereo else 0.75)


def test_another_scene_is_lost_and_the_object_is_found_on_its_return():
    tracker = started()
    for index in range(30):
        result = tracker.step(np.ascontiguousarray(data.astronaut()[4 * index :, 3 * index :, ::-1][:240, :320]))
        assert result.objects[0].state is State.LOST
        assert result.objects[0].confidence == 0
        assert not result.posterior.any()
    results = [tracker.step(shot.frame.left) for shot in shots()[12:]]
    assert overlap(results[-1], shots()[-1]) > 0.85


def test_when_time_goes_back_the_object_is_searched_for():
    assert overlap(run(started(20), shots()[:5], [])[-1], shots()[4]) > 0.85


def test_a_new_image_size_rescales_the_track():
    larger = shots(12, size=(480, 360))
    for result, shot in zip(run(started(), larger[8:], []), larger[8:], strict=True):
        assert overlap(result, shot) > 0.85
        assert result.objects[0].position.point == pytest.approx(shot.positions[1], abs=0.1)


def test_a_mark_on_an_old_frame_catches_up_or_is_searched_for():
    frames = [shot.frame for shot in shots()]
    caught_up, searching = Tracker(), Tracker()
    for tracker, since in ((caught_up, frames[1:15]), (searching, None)):
        tracker.step(frames[14])
        assert tracker.add(shots()[0].marks[0], frames[0], since) == 1
    assert overlap(caught_up.result, shots()[14]) > 0.9
    assert searching.result.objects[0].state is State.LOST
    assert overlap(run(searching, shots()[15:], [])[-1], shots()[-1]) > 0.85


def test_other_objects_go_on_while_a_mark_is_added_gradually():
    scene, tracker = shots(30, 2), Tracker()
    run(tracker, scene[:15], scene[0].marks[:1])
    steps = tracker.add_gradually(scene[0].marks[1], scene[0].frame, (shot.frame for shot in scene[1:20]))
    for shot in scene[15:20]:
        next(steps)
        assert [tracked.id for tracked in tracker.step(shot.frame).objects] == [1]
    list(steps)
    assert overlap(tracker.result, scene[19], 1) > 0.8 and overlap(tracker.result, scene[19], 2) > 0.8


def test_a_gradual_mark_needs_an_id_and_changes_nothing_when_given_up():
    frames, tracker = [shot.frame for shot in shots()], Tracker()
    tracker.step(frames[5])
    with pytest.raises(InputError, match="needs an id"):
        next(tracker.add_gradually(Mark(mask=shots()[0].labels), frames[0], frames[1:6]))
    next(tracker.add_gradually(Mark(mask=shots()[0].labels, id=1), frames[0], frames[1:6]))
    assert tracker.step(frames[6]).objects == ()


@pytest.mark.parametrize("ids", [[5], [1, 2, 3, 4, 5]])
def test_an_object_that_goes_behind_a_pillar_does_not_leap_to_its_twin(ids):
    scene = shots(76, 5, 0.3, (640, 480))
    results = run(Tracker(), scene, [scene[0].marks[id - 1] for id in ids])
    for result, shot in zip(results, scene, strict=True):
        assert np.count_nonzero((result.labels == 5) & (shot.labels == 1)) == 0
    assert overlap(results[-1], scene[-1], 5) > 0.8


def test_a_box_on_an_old_frame_catches_up():
    frames, tracker = [shot.frame for shot in shots()], Tracker()
    tracker.step(frames[14])
    tracker.add(Mark(box=Box.of_mask(shots()[0].labels)), frames[0], frames[1:15])
    assert overlap(tracker.result, shots()[14]) > 0.8


def test_a_removed_object_is_freed_without_the_collector():
    tracker = Tracker(TrackerConfig(threads=1))
    run(tracker, shots()[:4])
    models = weakref.ref(tracker._targets[1]._track._memory.segmenter)
    gc.disable()
    try:
        tracker.remove(1)
        assert models() is None
    finally:
        gc.enable()


def test_objects_are_added_corrected_and_removed():
    scene, tracker = shots(8, 2), Tracker()
    run(tracker, scene[:3], [Mark(scene[0].labels == 2, id=2)])
    assert tracker.add(Mark(box=(2, 2, 40, 40))) == 1
    assert tracker.add(Mark(scene[2].labels == 1, id=1)) == 1
    result = run(tracker, scene[3:], [])[-1]
    assert min(overlap(result, scene[-1], id) for id in (1, 2)) > 0.85
    tracker.remove(2)
    assert set(np.unique(tracker.result.labels)) == {0, 1}
    tracker.reset()
    assert tracker.ids == tracker.result.objects == ()


def test_each_pixel_has_one_owner():
    mask = shots()[0].labels > 0
    for result in run(Tracker(), shots()[:3], [Mark(mask, id=100), Mark(mask, id=200)]):
        assert set(np.unique(result.labels)) <= {0, 100, 200}
        assert (result.mask > 0).sum() == pytest.approx(mask.sum(), rel=0.15)


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ([Mark(np.zeros((240, 320)))], "mask is empty"),
        ([Mark(np.ones((240, 320)))], "whole image"),
        ([Mark(np.ones((10, 10)))], "10x10 but the image is 320x240"),
        ([Mark(box=(400, 0, 9, 9))], "outside"),
        ([Mark(box=(0, 0, 9, 9), id=256)], "1 to 255"),
        ([Mark(box=(0, 0, 9, 9), id=5)] * 2, "same id"),
        ([Mark(box=(0, 0, 9, 9))] * MAX_OBJECTS, f"at most {MAX_OBJECTS}"),
        ([Mark()], "nothing is marked"),
    ],
)
def test_a_refused_mark_changes_nothing(marks, message):
    tracker = started(2)
    with pytest.raises(InputError, match=message):
        tracker.step(shots()[2].frame, marks)
    assert np.array_equal(tracker.step(shots()[2].frame).posterior, started(3).result.posterior)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"left": np.zeros((32, 32, 3))}, "must be a uint8 array"),
        ({"left": None}, "not NoneType"),
        ({"left": np.zeros((16, 9000), np.uint8)}, "16 to 8192"),
        ({"left": np.zeros((32, 32), np.uint8), "right": np.zeros((32, 33), np.uint8)}, "33x32 but the left is 32x32"),
    ],
)
def test_a_bad_frame_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Frame(**arguments)


def test_a_setting_changes_while_tracking():
    tracker = started()
    tracker.config = tracker.config.updated({"pixels.bias": -10.0, "pixels.keyframe": 0.0})
    assert (tracker.step(shots()[8].frame).mask > 0).sum() < 0.5 * shots()[8].labels.sum()


def test_the_paper_preset_tracks():
    assert overlap(run(Tracker(TrackerConfig.preset("paper")), shots()[:3])[-1], shots()[2]) > 0.75


def test_the_dictionary_presets_mask_is_its_box():
    result = run(Tracker(TrackerConfig.preset("dictionary")), shots()[:8])[-1]
    assert result.objects[0].bbox.area == np.count_nonzero(result.mask)
    assert result.objects[0].bbox.overlap(Box.of_mask(shots()[7].labels)) > 0.7


def test_the_network_view_learns_from_any_feature_maps():
    def network(window):
        return [
            cv2.blur(window, (stride, stride))[::stride, ::stride].astype(np.float32) - 128 for stride in (4, 8, 16)
        ]

    plain = run(Tracker(TrackerConfig.preset("deep").updated({"views.network": 0})), shots()[:5])[-1]
    result = run(Tracker(TrackerConfig.preset("deep"), network), shots()[:5])[-1]
    assert overlap(result, shots()[4]) > 0.85
    assert not np.array_equal(result.posterior, plain.posterior)
