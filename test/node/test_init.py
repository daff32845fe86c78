"""~/init: which frame a mark applies to, and which marks are refused."""

import cv2
import numpy as np
import pytest

from segtrack_ros.core.box import Box
from segtrack_ros.core.limits import MAX_OBJECTS
from segtrack_ros.msg import Box as BoxMessage
from test.harness.client import SECOND, header, image, overlap
from test.harness.process import wait_until


def box_of(shot):
    return BoxMessage(**{name: float(value) for name, value in Box.of_mask(shot.labels)._asdict().items()})


def shown(rig, index):
    """The mask of a frame that is published again after a request."""
    wait_until(lambda: rig.mask(rig.stamp(index)).any(), "the frame to be published again")
    return rig.mask(rig.stamp(index))


def test_a_mask_before_any_image_applies_to_the_first(rig, shots):
    reply = rig.init(mask=image(shots[0].labels > 0, stamp=2 * 10**9 * SECOND))  # stamped by another clock
    assert reply.success and reply.id == 1 and "first frame" in reply.message
    for index in range(5):  # these reach the tracker together, so the first is not the newest
        rig.send(shots[index].frame, rig.stamp(index), right=index == 4)
    assert rig.follows([rig.mask(rig.stamp(4))], shots[4:5])
    assert "Waiting for a target" not in rig.process.log.partition("init: object 1")[2]
    assert "applied to the first frame, of 1000.000" in rig.process.logged("not on the camera's clock")


@pytest.mark.parametrize("first", [0, 8])
def test_the_initial_mark_is_for_the_frame_of_its_stamp_or_is_refused(restart, shots, first):
    box = ",".join(map(str, Box.of_mask(shots[2].labels)))
    rig = restart(initial_box=box, initial_stamp=1000 + 2 / 30)
    masks = rig.play(shots[first : first + 3], first)
    assert [mask.any() for mask in masks] == [False, False, first == 0]
    if first:
        rig.says("tracking", "object 1 was refused", "1000.067 is older than the frames held")


def test_stamp_zero_is_the_newest_frame(rig, shots):
    assert not any(mask.any() for mask in rig.play(shots[:10]))
    assert rig.init(mask=image(shots[9].labels > 0)).success
    assert overlap(shown(rig, 9), shots[9].labels) > 0.9


def test_an_old_mask_is_caught_up_to_the_present(rig, scene):
    shots = scene(100)
    rig.play(shots)
    reply = rig.init(mask=image(shots[9].labels > 0, rig.stamp(9)))
    assert reply.success and "catching up 3.00 s" in reply.message
    assert rig.follows([shown(rig, 99)], shots[99:])


def test_the_frame_after_the_answer_has_the_object_that_is_catching_up(rig, scene):
    shots = scene(100, objects=2)
    rig.play(shots[:98])
    assert rig.init(mask=image(shots[97].labels == 1)).success
    assert rig.init(mask=image(shots[9].labels == 2, rig.stamp(9))).success
    rig.play(shots[98:99], 98)
    assert [(one.id, one.state) for one in rig.objects(rig.stamp(98))] == [(1, "tracking"), (2, "tracking")]


def test_a_bad_mask_for_an_old_frame_is_refused_in_the_reply(rig, shots):
    rig.play(shots[:10])
    refused = rig.init(mask=image(shots[2].labels[:100] > 0, rig.stamp(2)))
    assert not refused.success and "320x100" in refused.message


def test_a_mask_for_a_frame_that_is_about_to_come_waits_for_it(rig, shots):
    rig.play(shots[:1])
    assert rig.init(mask=image(shots[3].labels > 0, rig.stamp(3))).success
    masks = rig.play(shots[1:4], 1)
    assert not masks[1].any() and overlap(masks[2], shots[3].labels) > 0.9
    refused = rig.init(mask=image(shots[3].labels > 0, rig.stamp(300)))
    assert not refused.success and "newer than the frames held" in refused.message


def test_a_mask_older_than_the_history_needs_its_image(restart, shots):
    rig, mask = restart(history_seconds=0.1), image(shots[0].labels > 0, 1000 * SECOND)
    rig.play(shots[:15])
    refused = rig.init(mask=mask)
    assert not refused.success and "1000.000 is older" in refused.message and "send the image" in refused.message
    reply = rig.init(mask=mask, image=image(shots[0].frame.left))
    assert reply.success and "searched for" in reply.message
    assert rig.follows(rig.play(shots[15:27], 15)[-3:], shots[24:27])


def test_a_box_and_strokes_start_a_track(rig, shots):
    rig.play(shots[:3])
    assert rig.init(box=box_of(shots[1]), stamp=header(rig.stamp(1)).stamp).success
    assert overlap(shown(rig, 2), shots[2].labels) > 0.3
    assert rig.reset().success
    rig.play(shots[3:4], 3)
    inside = cv2.erode(shots[3].labels, np.ones((7, 7))) > 0
    around = cv2.morphologyEx(cv2.dilate(shots[3].labels, np.ones((25, 25))), cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0
    assert rig.init(object_strokes=image(inside), background_strokes=image(around)).success
    assert overlap(shown(rig, 3), shots[3].labels) > 0.3


def painted(rows, columns, size=(240, 320)):
    mask = np.zeros(size, bool)
    mask[rows, columns] = True
    return image(mask)


def test_usable_masks_are_accepted(rig, shots):
    rig.play(shots[:1])
    truth, middle = shots[0].labels, slice(100, 140)
    masks = {
        "0/1": image(truth),
        "0/255": image(truth * 255),
        "8UC1": image(truth, encoding="8UC1"),
        "thin line": painted(120, slice(50, 250)),
        "top": painted(slice(0, 30), middle),
        "bottom": painted(slice(-30, None), middle),
        "left": painted(middle, slice(0, 30)),
        "right": painted(middle, slice(-30, None)),
    }
    for index, (name, mask) in enumerate(masks.items()):
        reply = rig.init(mask=mask)
        assert reply.success, f"{name}: {reply.message}"
        assert overlap(shown(rig, index), np.frombuffer(mask.data, np.uint8).reshape(240, 320)) > 0.9, name
        rig.play(shots[:1], index + 1)
        assert rig.reset().success
        wait_until(lambda index=index: not rig.mask(rig.stamp(index + 1)).any(), "an empty mask")


def test_a_refused_request_says_why_and_changes_nothing(restart, shots):
    expected = restart().track(shots[:4])
    rig = restart()
    rig.track(shots[:2])
    truncated = image(shots[1].labels)
    del truncated.data[100:]
    requests = [
        ({"mask": painted(5, 5)}, "too small"),
        ({"mask": painted(slice(0), slice(0))}, "empty"),
        ({"mask": painted(slice(None), slice(None))}, "whole image"),
        ({"mask": painted(slice(20), slice(20), (120, 160))}, "160x120 but the image is 320x240"),
        ({"mask": truncated}, "mask: the image's data is truncated"),
        ({"mask": image(shots[1].labels), "box": box_of(shots[1])}, "not both"),
        ({"box": BoxMessage(x=400.0, y=0.0, w=20.0, h=20.0)}, "outside"),
        ({"box": BoxMessage(x=float("nan"), w=20.0, h=20.0)}, "a box is x, y, w, h"),
        ({"mask": image(shots[1].labels, stamp=1), "image": truncated}, "truncated"),
        ({}, "nothing is marked"),
    ]
    for fields, reason in requests:
        reply = rig.init(id=1, **fields)
        assert not reply.success and reason in reply.message, reply.message
    assert np.array_equal(rig.play(shots[2:4], 2), expected[2:])


def test_marks_that_wait_are_checked_counted_and_removable(rig, shots):
    assert "empty" in rig.init(mask=painted(slice(0), slice(0))).message
    replies = [rig.init(box=box_of(shots[0])) for _ in range(MAX_OBJECTS + 1)]
    assert [reply.id for reply in replies if reply.success] == list(range(1, MAX_OBJECTS + 1))
    assert str(MAX_OBJECTS) in replies[-1].message
    assert rig.remove(2).success and rig.reset().success
    assert rig.init(mask=painted(slice(20), slice(20), (120, 160))).success
    assert not rig.play(shots[:1])[0].any()
    status = rig.says("tracking", "object 1 was refused", "160x120")
    assert status.level == status.WARN


@pytest.mark.parametrize("kind", ["mask", "box"])
def test_a_parameter_marks_the_first_frame(restart, shots, tmp_path, kind):
    cv2.imwrite(str(tmp_path / "mask.png"), shots[0].labels * 255)
    values = {"mask": str(tmp_path / "mask.png"), "box": ",".join(map(str, Box.of_mask(shots[0].labels)))}
    rig = restart(**{f"initial_{kind}": values[kind]})
    assert overlap(rig.play(shots[:1])[0], shots[0].labels) > {"mask": 0.9, "box": 0.3}[kind]
