"""The bridge's arithmetic, on plain objects that have the messages' fields."""

import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.node.bridge.detections import Detections, upright_box
from segtrack_ros.node.bridge.messages import BridgeMessages
from segtrack_ros.node.bridge.motion import FixedFrame

MESSAGES = BridgeMessages(lambda _, **fields: Fields(**fields))
BOX = Box(10.0, 20.0, 30.0, 40.0)
# A camera that looks along x of a frame whose z is up.
OPTICAL = Rotation.from_quat([-0.5, 0.5, -0.5, 0.5])
TRIPLES = st.tuples(*[st.floats(-2, 2)] * 3).map(np.array)


def vector(values):
    return Fields(**dict(zip("xyzw", map(float, values), strict=False)))


def xyz(fields):
    return [fields.x, fields.y, fields.z]


def tracked(position=None, object_id=1, state="tracking", box=BOX):
    return Fields(
        id=object_id,
        state=state,
        confidence=0.75,
        bbox=box,
        extent=box,
        has_position=position is not None,
        position=vector((0, 0, 0) if position is None else position),
        position_covariance=np.diag([1.0, 2.0, 3.0]).ravel(),
        size=vector((0.1, 0.2, 0.3)),
        has_velocity=True,
        velocity=vector((9, 9, 9)),
    )


def frame(seconds, *objects):
    sec, nanosec = divmod(1_700_000_000 * 10**9 + round(seconds * 1e9), 10**9)
    return Fields(header=Fields(stamp=Fields(sec=sec, nanosec=nanosec), frame_id="eye"), objects=list(objects))


def camera(rotation=OPTICAL, translation=(0, 0, 0)):
    return Fields(rotation=vector(rotation.as_quat()), translation=vector(translation))


def walk(fixed, samples):
    """The object after each (seconds, x) in turn, seen by a camera at rest."""
    still = camera(Rotation.identity())
    return [fixed.express(frame(seconds, tracked((x, 0, 1))), still).objects[0] for seconds, x in samples]


def test_position_size_and_covariance_turn_with_the_camera():
    seen = frame(0, tracked((1, 2, 5)))
    placed = FixedFrame("odom").express(seen, camera(translation=(10, 0, 1)))
    (one,) = placed.objects
    assert xyz(one.position) == pytest.approx([15, -1, -1])
    assert xyz(one.size) == pytest.approx([0.3, 0.1, 0.2])
    assert one.position_covariance == pytest.approx(np.diag([3, 1, 2]).ravel())
    assert not one.has_velocity and xyz(one.velocity) == [0, 0, 0]
    assert (placed.header.frame_id, seen.header.frame_id, xyz(seen.objects[0].position)) == ("odom", "eye", [1, 2, 5])


@given(velocity=TRIPLES, acceleration=TRIPLES, spin=TRIPLES, rate=st.sampled_from([1, 10, 30]))
def test_velocity_leaves_out_any_motion_of_the_robot(velocity, acceleration, spin, rate):
    fixed = FixedFrame("odom")
    for seconds in np.arange(8) / rate:
        rotation, origin = Rotation.from_rotvec(spin * seconds) * OPTICAL, acceleration * seconds**2
        seen = rotation.inv().apply(np.array([3, 1, 0]) + velocity * seconds - origin)
        (one,) = fixed.express(frame(seconds, tracked(seen)), camera(rotation, origin)).objects
    assert one.has_velocity and xyz(one.velocity) == pytest.approx(velocity, abs=1e-6)


def test_velocity_follows_a_change_within_half_a_second():
    steps = walk(FixedFrame("odom"), [(index / 10, min(index, 10) / 10) for index in range(16)])
    assert (steps[10].velocity.x, steps[15].velocity.x) == pytest.approx((1, 0))


def test_a_repeated_frame_keeps_its_velocity():
    assert walk(FixedFrame("odom"), [(0, 0), (0.2, 0.2), (0.2, 0.2)])[-1].velocity.x == pytest.approx(1)


@pytest.mark.parametrize("seconds", [0.2, 0.1, 9], ids=["corrected", "bag loops", "long gap"])
def test_a_jump_is_no_movement(seconds):
    steps = walk(FixedFrame("odom"), [(0, 0), (0.2, 0.2), (seconds, 5), (seconds + 0.2, 5)])
    assert not steps[2].has_velocity
    assert steps[3].has_velocity and steps[3].velocity.x == pytest.approx(0)


@pytest.mark.parametrize("between", [[], [tracked(state="lost")]], ids=["removed", "lost"])
def test_an_object_that_returns_starts_a_new_trail(between):
    fixed = FixedFrame("odom")
    walk(fixed, [(0, 0), (0.2, 0.2)])
    fixed.express(frame(0.3, *between), camera())
    assert not walk(fixed, [(0.4, 5)])[0].has_velocity


def test_2d_detections_are_the_objects_that_are_seen():
    objects = frame(0, tracked(object_id=7), tracked((0, 0, 1), object_id=8, state="occluded"))
    (detection,) = MESSAGES.detections_2d(objects).detections
    assert (detection.id, detection.header, detection.results[0].hypothesis.score) == ("7", objects.header, 0.75)
    box = detection.bbox
    assert (box.center.position.x, box.center.position.y, box.size_x, box.size_y) == (25, 40, 30, 40)
    assert detection.results[0].pose.covariance[0] >= 1e6


def test_3d_detections_are_the_objects_with_a_position_in_boxes_along_the_cameras_axes():
    objects, eye = frame(0, tracked(), tracked((1, 2, 5), object_id=2)), camera()
    array = MESSAGES.detections_3d(objects, FixedFrame("odom").express(objects, eye), eye.rotation)
    (detection,) = array.detections
    assert (detection.id, array.header.frame_id) == ("2", "odom")
    assert xyz(detection.bbox.center.position) == pytest.approx([5, -1, -2])
    assert (detection.bbox.center.orientation, xyz(detection.bbox.size)) == (eye.rotation, [0.1, 0.2, 0.3])
    assert np.reshape(detection.results[0].pose.covariance, (6, 6)).diagonal()[:3] == pytest.approx([3, 1, 2])


def box_2d(theta=0.0, size_x=30.0):
    return Fields(center=Fields(position=Fields(x=25.0, y=40.0), theta=theta), size_x=size_x, size_y=40.0)


def test_a_detections_box_is_made_upright():
    assert upright_box(box_2d()) == BOX
    assert upright_box(box_2d(-math.pi / 2)) == pytest.approx((5, 25, 40, 30))
    assert upright_box(box_2d(math.pi / 4)).w == pytest.approx(70 / math.sqrt(2))


@pytest.mark.parametrize("box", [box_2d(size_x=0), box_2d(size_x=-3), box_2d(size_x=math.nan), box_2d(math.inf)])
def test_a_detection_without_a_box_is_refused(box):
    with pytest.raises(InputError, match="its box"):
        upright_box(box)


def stamp(seconds):
    return nanoseconds(frame(seconds).header.stamp)


FAR = BOX.moved(100, 0)


@pytest.fixture
def started():
    """The detection "cup" of frame 0 has been answered with object 3, which has not caught up by frame 1."""
    reports = []
    detections = Detections(reports.append)
    detections.reports = reports
    detections.observe(frame(0))
    assert detections.request_for("cup", BOX, stamp(0), now=0) == 0
    assert detections.request_for("cup", FAR, stamp(0), now=0) is None
    detections.answered("cup", 3)
    detections.observe(frame(1))
    return detections


@pytest.mark.parametrize(
    ("box", "at", "expected"), [(BOX.moved(2, 2), stamp(0), None), (FAR, stamp(0), 0), (FAR, 0, None), (BOX, 0, 0)]
)
def test_a_late_detection_is_compared_with_its_own_frame(box, at, expected):
    detections = Detections(pytest.fail)
    detections.observe(frame(0, tracked()))
    detections.observe(frame(1, tracked(box=FAR), tracked(object_id=2, state="lost")))
    assert detections.request_for("", box, at, now=0) == expected


def test_frames_from_before_an_object_appeared_are_no_reason_to_ask_again(started):
    assert started.request_for("cup", FAR, stamp(1), now=5) is None
    started.observe(frame(2, tracked(object_id=3, box=FAR)))
    assert started.request_for("cup", FAR, stamp(1), now=5) is None
    assert started.request_for("the cup by another id", BOX, stamp(1), now=5) is None
    assert started.request_for("plate", BOX.moved(0, 100), stamp(1), now=5) == 0


def test_a_detections_id_corrects_its_object_once_a_second_until_that_is_removed(started):
    started.observe(frame(2, tracked(object_id=3, state="lost")))
    assert started.request_for("cup", FAR, 0, now=0.1) == 3
    started.answered("cup", None)
    assert [started.request_for("cup", FAR, 0, now) for now in (0.5, 1.2)] == [None, 3]
    started.answered("cup", 3)
    started.observe(frame(3))
    assert started.request_for("cup", FAR, 0, now=1.3) == 0
    assert not started.reports


def test_a_mark_that_came_to_nothing_is_reported_and_tried_again(started):
    assert started.request_for("cup", BOX, 0, now=11) == 0
    assert "started no object" in started.reports[0]
