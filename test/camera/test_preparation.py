"""Depth in any unit and from any viewpoint, and side-by-side images. A board at 1 m stands before a wall at 5 m."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.capture import Capture
from segtrack_ros.camera.lens import Lens
from segtrack_ros.camera.preparation import FramePreparer
from segtrack_ros.camera.settings import CameraSettings
from segtrack_ros.camera.transforms import Transforms
from segtrack_ros.core.mark import Mark

PICTURE = np.random.default_rng(0).integers(0, 256, (120, 160), np.uint8)
COLOUR = Calibration.pinhole(160, 120, 200, 200, 80, 60)
WIDE = Calibration.pinhole(200, 100, 110, 110, 100, 50)


def seen_by(camera, pose=None):
    """The camera's depth image, by casting its rays."""
    pose = np.eye(4) if pose is None else pose
    columns, rows = np.meshgrid(np.arange(camera.width), np.arange(camera.height))
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(np.reshape(camera.k, (3, 3))).T
    rays = rays @ pose[:3, :3].T
    board, wall = ((z - pose[2, 3]) / rays[..., 2] for z in (1, 5))
    hits = rays * board[..., None] + pose[:3, 3]
    return np.where((np.abs(hits[..., :2]) < 0.15).all(axis=2), board, wall).astype(np.float32)


METRES = seen_by(COLOUR)
POSE = np.vstack(
    [np.column_stack([cv2.Rodrigues(np.array([0.02, -0.05, 0.01]))[0], [0.06, 0.01, -0.02]]), [0, 0, 0, 1]]
)


def prepared(depth, own=None, settings=(), **more):
    capture = Capture(0, lambda: PICTURE, lambda: depth, (COLOUR, own), frame_id="colour", **more)
    return FramePreparer(print).prepare(capture, CameraSettings(depth_source="depth", **dict(settings)))


def is_true_depth(result):
    depth = result.frame.depth
    return not result.problem and np.mean(np.abs(depth - METRES) < 0.01) > 0.93 and (depth[34:86, 54:106] > 0).all()


@pytest.mark.parametrize(
    ("per_metre", "kind", "scale"), [(1000, "u2", 0), (1, "f4", 0), (5000, "u2", 0.0002), (1000, "f4", 0.001)]
)
def test_depth_in_any_unit(per_metre, kind, scale):
    assert is_true_depth(prepared((METRES * per_metre).astype(kind), settings={"depth_scale": scale}))


@pytest.mark.parametrize(("per_metre", "kind"), [(1000, "f4"), (1, "u2")])
def test_an_unbelievable_unit_gives_no_depth_and_is_named(per_metre, kind):
    result = prepared((METRES * per_metre).astype(kind))
    assert result.frame.depth is None and "millimetres" in result.problem and "--depth-scale" in result.problem


def test_a_simulators_far_sky_is_no_wrong_unit():
    assert prepared(np.where(METRES > 1, 1000, METRES)).frame.depth.min() == 1


@pytest.mark.parametrize("kind", ["u2", "f4"])
def test_the_largest_value_is_no_measurement(kind):
    depth = prepared(np.where(METRES == 1, 65535, 5000).astype(kind), settings={"depth_scale": 0.001}).frame.depth
    assert np.array_equal(depth == 0, METRES == 1)


def test_depth_from_elsewhere_is_registered():
    assert is_true_depth(prepared(seen_by(WIDE, POSE), WIDE, partner_frame_id="depth", partner_pose=POSE))


def test_depth_through_another_lens_in_the_same_frame_is_registered():
    assert is_true_depth(prepared(seen_by(WIDE), WIDE, partner_frame_id="colour"))


def test_a_raw_depth_image_is_undistorted():
    lens = replace(WIDE, d=(-0.3, 0.1, 0, 0))
    raw = cv2.remap(seen_by(WIDE), Lens(lens, (200, 100), "depth").back_map(), None, cv2.INTER_NEAREST)
    assert is_true_depth(prepared(raw, lens, partner_topic="/depth/image_raw"))


@pytest.mark.parametrize(("own", "pose", "cause"), [(COLOUR, None, "TF does not"), (None, POSE, "no CameraInfo")])
def test_depth_that_cannot_be_registered_is_not_used_unless_vouched_for(own, pose, cause):
    result = prepared(METRES, own, partner_frame_id="depth", partner_pose=pose)
    assert result.frame.depth is None and cause in result.problem and "align_depth.enable" in result.problem
    assert is_true_depth(prepared(METRES, own, {"depth_registered": True}, partner_frame_id="depth"))


def link(parent, child, x, turn=(0, 0, 0, 1)):
    rotation = SimpleNamespace(**dict(zip("xyzw", turn, strict=True)))
    transform = SimpleNamespace(translation=SimpleNamespace(x=x, y=0, z=0), rotation=rotation)
    return SimpleNamespace(header=SimpleNamespace(frame_id=parent), child_frame_id=child, transform=transform)


def test_transforms_join_frames_through_their_common_parent():
    transforms = Transforms()
    transforms.add([link("base", "/depth", 1), link("base", "arm", 3, (0, 0, 1, 1)), link("arm", "colour", 5)])
    transforms.add([link("a", "b", 1), link("b", "a", 1)])
    assert transforms.pose("depth", "/colour") @ [0, 0, 7, 1] == pytest.approx([-5, 2, 7, 1])
    assert transforms.pose("depth", "a") is None


RIGHT = Calibration.pinhole(160, 120, 200, 200, 80, 60, 0.1)


@pytest.mark.parametrize(
    ("calibrations", "settings"),
    [((COLOUR, RIGHT), {}), ((COLOUR, None), {"baseline": 0.1}), ((None, None), {"depth_source": "side_by_side"})],
)
def test_a_side_by_side_image_is_split(calibrations, settings):
    whole = np.hstack([PICTURE, 255 - PICTURE])
    result = FramePreparer(print).prepare(Capture(0, lambda: whole, None, calibrations), CameraSettings(**settings))
    assert np.array_equal(result.frame.left, PICTURE) and np.array_equal(result.frame.right, 255 - PICTURE)
    assert np.array_equal(result.rectified(Mark(mask=whole > 128)).mask, PICTURE > 128)


def test_one_cameras_calibration_does_not_cut_a_wide_image():
    capture = Capture(0, lambda: np.tile(PICTURE, 2), None, (COLOUR, None))
    result = FramePreparer(print).prepare(capture, CameraSettings())
    assert result.frame.size == (320, 120) and "side-by-side" in result.problem


@pytest.mark.parametrize(
    ("topic", "choice", "is_raw"),
    [
        ("/image_raw", "auto", True),
        ("/direct/image", "auto", True),
        ("/image_rect_raw", "auto", False),
        ("/image_raw", False, False),
    ],
)
def test_a_depth_cameras_picture_is_raw_by_its_topics_name(topic, choice, is_raw):
    capture = Capture(0, lambda: PICTURE, lambda: METRES, (replace(COLOUR, d=(0.1, 0, 0, 0)), None), topic=topic)
    settings = CameraSettings().updated({"depth_source": "depth", "rectify": choice})
    assert bool(FramePreparer(print).prepare(capture, settings).rectifier) is is_raw
