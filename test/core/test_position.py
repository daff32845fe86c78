"""Positions from pairs with a known geometry: a textured card before a textured wall."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from segtrack_ros import Camera, Frame, Mark, Tracker

CAMERA = Camera(400.0, 400.0, 160.0, 120.0, baseline=0.1)
WALL_DEPTH, SIDE = 10.0, 0.4


def texture(seed):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(480, 640, 3)).astype(np.float32), (0, 0), 1.5)
    return np.clip(128 + 40 * noise / noise.std(), 0, 255).astype(np.uint8)


WALL, CARD = texture(0), texture(1)[:100, :100]


def view(camera_x, cards, cx=CAMERA.cx):
    """The image and its depths, for cards given as (x, depth), far to near."""
    shift = cx - CAMERA.cx - CAMERA.fx * camera_x / WALL_DEPTH
    image = cv2.warpAffine(WALL, np.float32([[1, 0, shift - 100], [0, 1, 0]]), (320, 240))
    depths = np.full((240, 320), WALL_DEPTH, np.float32)
    for x, depth in cards:
        zoom = CAMERA.fx * SIDE / depth / 100
        place = np.float32(
            [[zoom, 0, cx + CAMERA.fx * (x - camera_x) / depth - 49.5 * zoom], [0, zoom, CAMERA.cy - 49.5 * zoom]]
        )
        covered = cv2.warpAffine(np.ones((100, 100), np.float32), place, (320, 240)) > 0.5
        image[covered] = cv2.warpAffine(CARD, place, (320, 240), borderMode=cv2.BORDER_REPLICATE)[covered]
        depths[covered] = depth
    return image, depths


def pair(x=0.1, depth=2.1, stamp=0.0, behind=()):
    left, depths = view(0, [*behind, (x, depth)])
    return Frame(left, view(0.1, [*behind, (x, depth)])[0], stamp, camera=CAMERA), depths == np.float32(depth), depths


def located(frame, mask):
    """The object when it is marked, and one frame later."""
    tracker = Tracker()
    return [tracker.step(frame, [Mark(mask)]).objects[0], tracker.step(replace(frame, stamp=0.03)).objects[0]]


@pytest.mark.parametrize("source", ["pair", "grey right", "depth", "disparity", "differing cx"])
def test_each_source_of_depth_gives_the_position_and_size(source):
    frame, mask, depths = pair()
    changes = {
        "pair": {},
        "grey right": {"right": cv2.cvtColor(frame.right, cv2.COLOR_BGR2GRAY)},
        "depth": {"right": None, "depth": depths},
        "disparity": {"right": None, "disparity": CAMERA.fx * CAMERA.baseline / depths},
        "differing cx": {
            "right": view(0.1, [(0.1, 2.1)], cx=190)[0],
            "camera": replace(CAMERA, disparity_offset=-30.0),
        },
    }
    for tracked in located(replace(frame, **changes[source]), mask):
        assert tracked.position.point == pytest.approx([0.1, 0, 2.1], abs=0.025)
        assert tracked.position.size[:2] == pytest.approx([SIDE, SIDE], abs=0.04)
        assert np.linalg.eigvalsh(tracked.position.covariance).min() > 0
        assert np.median(tracked.points[:, 2]) == pytest.approx(2.1, abs=0.025)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("swapped", "swapped"),
        ("unrectified", "do not match"),
        ("no texture", "do not match"),
        ("too far", "too far"),
        ("no depths", "too few"),
        ("no calibration", "calibration"),
        ("no baseline", "baseline"),
        ("no right", "no right image"),
    ],
)
def test_a_poor_match_gives_a_reason_and_no_position(fault, reason):
    frame, mask, depths = pair()
    changes = {
        "swapped": {"right": view(-0.1, [(0.1, 2.1)])[0]},
        "unrectified": {"right": np.roll(frame.right, 8, axis=0)},
        "no texture": {"left": np.full_like(frame.left, 90), "right": np.full_like(frame.left, 90)},
        "too far": {"right": frame.left},
        "no depths": {"right": None, "depth": np.where(mask, 0, depths)},
        "no calibration": {"camera": None},
        "no baseline": {"camera": replace(CAMERA, baseline=None)},
        "no right": {"right": None},
    }
    marked, followed = located(replace(frame, **changes[fault]), mask)
    assert reason in marked.position_problem
    assert marked.position is None
    assert followed.position is None


def test_velocity_uses_the_stamps():
    tracker, velocities = Tracker(), []
    for stamp in (0.0, 0.1, 0.2, 0.25, 0.45, 0.5, 0.6, 0.7):
        frame, mask, _ = pair(-0.2 + 0.5 * stamp, 2.4 - 0.6 * stamp, stamp)
        position = tracker.step(frame, [Mark(mask)] if stamp == 0 else []).objects[0].position
        assert (position.velocity is None) == (stamp == 0)
        velocities.append(position.velocity)
    # Depth errors of under 1% move a single estimate by up to 0.2 m/s.
    assert np.mean(velocities[2:], axis=0) == pytest.approx([0.5, 0, -0.6], abs=0.05)
    assert np.abs(np.subtract(velocities[2:], [0.5, 0, -0.6])).max() < 0.25


def test_depth_keeps_out_a_twin_that_passes_behind():
    tracker = Tracker()
    for t in range(25):
        frame, mask, _ = pair(0.0, 1.6, t / 30, behind=[(0.7 - 0.03 * t, 2.4)])
        found = tracker.step(frame, [Mark(mask)] if t == 0 else []).labels > 0
        assert (found & mask).sum() / (found | mask).sum() > 0.85
