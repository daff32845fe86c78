from dataclasses import astuple, replace

import pytest

from segtrack_ros.camera.calibration import Calibration, camera_for

SIZE = 640, 480


def lens(baseline=0.0, cx=320.0, fx=500.0):
    return Calibration.pinhole(*SIZE, fx, 510.0, cx, 240.0, baseline)


@pytest.mark.parametrize(("left", "right"), [(0, 0.12), (0, -0.12), (-0.12, 0), (-0.06, 0.06), (0.5, 0.62)])
def test_the_baseline_is_the_distance_whatever_the_convention(left, right):
    camera, problem = camera_for(lens(left), lens(right, cx=310), SIZE)
    assert (astuple(camera), problem) == (pytest.approx((500, 510, 320, 240, 0.12, 10)), "")


@pytest.mark.parametrize(
    ("left", "right", "reason"),
    [
        (lens(), lens(), "both cameras have Tx = 0"),
        (lens(0.1), lens(0.1), "both cameras have Tx = -50"),
        (lens(), None, "no calibration of the right"),
        (lens(), lens(120), "millimetres"),
        (lens(), replace(lens(), p=(0,) * 12, k=(0,) * 9), "right camera is not calibrated"),
        (lens(), replace(lens(), p=(500, 0, 320, 0, 0, 510, 240, -60, 0, 0, 1, 0)), "one above the other"),
    ],
)
def test_an_unknown_baseline_is_explained_and_can_be_supplied(left, right, reason):
    camera, problem = camera_for(left, right, SIZE)
    assert camera.baseline is None
    assert reason in problem
    assert camera_for(left, right, SIZE, baseline=0.2) == (replace(camera, baseline=0.2), "")


@pytest.mark.parametrize(
    ("left", "size", "reason"),
    [
        (None, SIZE, "no calibration of the left"),
        (replace(lens(), p=(0,) * 12, k=(0,) * 9), SIZE, "all zero"),
        (replace(lens(), p=(0,) * 12, d=(-0.3, 0.1, 0, 0)), SIZE, "all zero"),
        (lens(fx=float("nan")), SIZE, "finite"),
        (lens(), (640, 360), "for 640x480 images, not 640x360"),
    ],
)
def test_no_camera_and_the_reason(left, size, reason):
    camera, problem = camera_for(left, lens(0.1), size, baseline=0.1)
    assert camera is None
    assert reason in problem


def test_cameras_of_different_focal_lengths_are_no_pair():
    assert "not a rectified pair" in camera_for(lens(), lens(0.1, fx=520), SIZE)[1]


def test_k_stands_in_for_a_zero_p_without_distortion():
    assert camera_for(replace(lens(), p=(0,) * 12), None, SIZE, stereo=False)[0].fx == 500


def test_resized_images_scale_the_pixels_and_keep_the_metres():
    camera, _ = camera_for(lens(), lens(0.12, cx=310), (320, 240))
    assert astuple(camera) == pytest.approx((250, 255, 160, 120, 0.12, 5))
