from dataclasses import replace

import cv2
import numpy as np
import pytest

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.raw_images import pair_is_raw
from segtrack_ros.camera.rectifier import Rectifier
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.result import Patch, Position, State, TrackedObject, TrackResult
from segtrack_ros.recordings.recording import open_recording

SIZE = 320, 240
TURN = tuple(cv2.Rodrigues(np.array([0.02, -0.03, 0.01]))[0].ravel())
PLAIN = Calibration.pinhole(*SIZE, 250.0, 250.0, 160.0, 120.0)
BARREL = replace(PLAIN, d=(-0.3, 0.08, 0.001, -0.002), r=TURN)
FISHEYE = replace(PLAIN, d=(0.02, -0.01, 0.0, 0.0), r=TURN, model="equidistant")


def disc(centre, radius=22):
    return cv2.circle(np.zeros(SIZE[::-1], np.uint8), centre, radius, 1, -1)


def overlap(one, other):
    return np.count_nonzero((one > 0) & (other > 0)) / np.count_nonzero((one > 0) | (other > 0))


def result_of(mask, position=None):
    box = Box.of_mask(mask)
    patch = Patch(box.x, box.y, mask[box.slices()].astype(np.float32))
    tracked = TrackedObject(7, State.TRACKING, 1.0, box, box, position)
    return TrackResult(0.0, mask.astype(np.uint8) * 7, (tracked,), 1.0, (patch,))


@pytest.mark.parametrize("calibration", [BARREL, FISHEYE])
def test_clicks_follow_the_image_and_those_that_leave_it_are_left_out(calibration):
    rectifier = Rectifier(calibration, None, SIZE)
    mark = rectifier.mark(Mark(points=[(70, 60)], background_points=[(0, 0), (250, 175)], name="car"))
    for moved, raw in ((mark.points, (70, 60)), (mark.background_points, (250, 175))):
        centre = Box.of_mask(rectifier.mark(Mark(mask=disc(raw, 3))).mask).centre
        assert moved == [pytest.approx(centre, abs=1)]
    assert mark.name == "car"
    with pytest.raises(InputError, match="outside the part of the image that is rectified"):
        rectifier.mark(Mark(points=[(0, 0)]))


@pytest.mark.parametrize("calibration", [BARREL, FISHEYE])
@pytest.mark.parametrize("centre", [(160, 120), (70, 60), (250, 175)])
def test_marks_follow_the_image_in_and_results_come_back_onto_it(calibration, centre):
    rectifier, raw = Rectifier(calibration, None, SIZE), disc(centre)
    mask = rectifier.mark(Mark(mask=raw)).mask
    assert overlap(mask, raw) < 0.85
    assert overlap(mask, rectifier.frame(Frame(raw * 255)).left > 127) > 0.97
    assert Box(*rectifier.mark(Mark(box=Box.of_mask(raw))).box).overlap(Box.of_mask(mask)) > 0.9
    back = rectifier.result(result_of(mask))
    assert overlap(back.labels == 7, raw) > 0.97
    assert overlap(back.posterior > 0.5, raw) > 0.97
    assert back.objects[0].bbox == Box.of_mask(back.labels)
    assert back.objects[0].extent.overlap(Box.of_mask(raw)) > 0.9


def test_a_position_projects_onto_the_raw_image():
    rectifier = Rectifier(BARREL, None, SIZE)
    mask = rectifier.mark(Mark(mask=disc((70, 60), 4))).mask
    v, u = np.argwhere(mask).mean(axis=0)
    position = Position(np.array([u - 160, v - 120, 250]) / 100, np.eye(3), np.ones(3), None)
    point = rectifier.result(result_of(mask, position)).objects[0].position.point
    pixel = cv2.projectPoints(point[None], np.zeros(3), np.zeros(3), np.reshape(BARREL.k, (3, 3)), np.array(BARREL.d))[
        0
    ]
    assert pixel.ravel() == pytest.approx((70, 60), abs=0.5)


def test_an_extent_far_outside_stays_outside():
    tracked = TrackedObject(1, State.LOST, 0.0, None, Box(900, 100, 40, 30))
    result = TrackResult(0.0, np.zeros(SIZE[::-1], np.uint8), (tracked,), 1.0)
    assert Rectifier(BARREL, None, SIZE).result(result).objects[0].extent.x > 800


def test_what_cannot_be_rectified_says_why():
    with pytest.raises(InputError, match="outside the part of the image that is rectified"):
        Rectifier(BARREL, None, SIZE).mark(Mark(mask=disc((2, 2), 4)))
    with pytest.raises(InputError, match="'double_sphere'"):
        Rectifier(replace(BARREL, model="double_sphere"), None, SIZE)
    with pytest.raises(InputError, match="no focal lengths"):
        Rectifier(replace(BARREL, k=(0.0,) * 9), None, SIZE)


def test_a_blank_pair_does_not_tell_whether_it_is_raw():
    assert pair_is_raw(disc((0, 0)) * 0, disc((0, 0)) * 0, (BARREL, BARREL)) is None


def test_a_real_raw_pair_is_recognised_and_is_no_longer_raw_once_rectified(shared_data):
    folder = shared_data / "stereo/euroc_unrectified"
    with open_recording(folder / "left.mp4", folder / "right.mp4", sorted(folder.glob("*.yaml"))) as recording:
        first = next(recording.recorded_frames())
    calibrations = recording.calibration(first.picture.shape)
    frame = Rectifier(*calibrations, first.frame.size).frame(first.frame)
    assert pair_is_raw(first.frame.left, first.frame.right, calibrations) is True
    assert pair_is_raw(frame.left, frame.right, calibrations) is False
