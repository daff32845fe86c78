"""A depth camera's images as the tracker takes them: in metres, and seen from the left camera."""

from functools import lru_cache

import cv2
import numpy as np

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.capture import Capture
from segtrack_ros.camera.lens import Lens
from segtrack_ros.camera.raw_images import is_named_raw
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.camera import Camera
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.jit import kernel

ASSUMED_UNITS = (
    "16-bit depth is read as millimetres, and float depth as metres; --depth-scale or depth_scale sets another unit"
)

_SATURATED = 65535
_NEAREST, _FARTHEST = 0.05, 100.0  # metres; a scene that is nearly all outside these is in another unit
_SAME_PIXEL = 1.5  # by which two calibrations of one camera may differ
_COARSER = 0.85  # than the depth image is the grid that it is drawn on, which leaves no gaps
_REMEDY = (
    "have the driver register it (RealSense: align_depth.enable:=true), "
    "or set depth_registered (--depth-registered) if it already is"
)


def to_metres(depth: Array, scale: float) -> Array:
    """H x W float32; zero or not finite where unknown. A `scale` of 0 follows ROS: see ASSUMED_UNITS."""
    if depth.ndim != 2 or not (depth.dtype == np.uint16 or depth.dtype.kind == "f"):
        channels = depth.shape[2] if depth.ndim == 3 else 1
        raise InputError(f"depth must be 16UC1 (millimetres) or 32FC1 (metres), not {channels} x {depth.dtype}")
    metres = np.multiply(depth, scale or (0.001 if depth.dtype == np.uint16 else 1.0), dtype=np.float32)
    metres[depth == _SATURATED] = 0
    return metres


def unit_problem(metres: Array) -> str:
    """Empty unless the assumed unit gives distances that no depth camera measures."""
    some = metres[::8, ::8]
    known = some[(some > 0) & np.isfinite(some)]
    if not len(known) or np.mean((known > _NEAREST) & (known < _FARTHEST)) > 0.05:
        return ""
    median = float(np.median(known))
    guess = ", such as 0.001 for millimetres" if median > 1 else ""
    return f"the depth image would put the scene at {median:.4g} m: {ASSUMED_UNITS}{guess}"


def is_registered(capture: Capture, depth: Array, size: tuple[int, int]) -> bool:
    """Whether the depth image is the left camera's, by its frame and its CameraInfo. `size` is the left image's."""
    left, own = capture.calibrations
    if _is_elsewhere(capture):
        return False
    if left is None or own is None or not (any(left.p) and any(own.p)):
        return True
    try:
        one, other = np.array([left.fitted(size, "left").p, own.fitted(size, "depth").p])[:, [0, 2, 5, 6]]
    except InputError:
        return depth.shape[::-1] == size
    return depth.shape[::-1] == size and np.allclose(one, other, rtol=0.005, atol=_SAME_PIXEL)


def registered(depth: Array, capture: Capture, camera: Camera, size: tuple[int, int], turn: Array) -> Array:
    """The depth that `camera` would measure in an image of `size`. `turn` is the rotation that rectifies it."""
    own, pose = capture.calibrations[1], capture.partner_pose if _is_elsewhere(capture) else np.eye(4)
    if own is None or pose is None:
        lacking = "has no CameraInfo" if own is None else "TF does not join the two"
        raise InputError(
            f"the depth image is not registered: it is in the frame {capture.partner_frame_id!r}, "
            f"not {capture.frame_id!r}, and {lacking}; {_REMEDY}"
        )
    rays, focal = _rays(own, (depth.shape[1], depth.shape[0]), is_named_raw(capture.partner_topic))
    grid = [max(round(side * min(_COARSER * focal / camera.fx, 1)), 1) for side in size]
    across, down = grid[0] / size[0], grid[1] / size[1]
    to_grid = [
        [camera.fx * across, 0, (camera.cx + 0.5) * across],
        [0, camera.fy * down, (camera.cy + 0.5) * down],
        [0, 0, 1],
    ]
    nearest = _nearest_depths(depth, rays, np.array(to_grid) @ turn @ pose[:3], *grid)
    return cv2.resize(nearest, size, interpolation=cv2.INTER_NEAREST_EXACT)


def _is_elsewhere(capture: Capture) -> bool:
    frames = {name.lstrip("/") for name in (capture.frame_id, capture.partner_frame_id)}
    return len(frames) == 2 and "" not in frames


@lru_cache(maxsize=2)
def _rays(calibration: Calibration, size: tuple[int, int], is_raw: bool) -> tuple[Array, float]:
    """H x W x 2 float32: x and y of each pixel at a depth of 1. And the focal length."""
    p = calibration.fitted(size, "depth").projection("depth")
    if is_raw and calibration.is_raw:
        pixels = Lens(calibration, size, "depth").back_map()
    else:
        pixels = np.dstack(np.meshgrid(*map(np.arange, size)))
    return ((pixels - p[:2, 2]) / p.diagonal()[:2]).astype(np.float32), float(p[0, 0])


@kernel
def _nearest_depths(depth: Array, rays: Array, projection: Array, width: int, height: int) -> Array:
    """The least depth that lands in each cell of the grid; 0 where none does."""
    nearest = np.zeros((height, width), np.float32)
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            z = depth[row, column]
            x, y = z * rays[row, column, 0], z * rays[row, column, 1]
            ahead = projection[2, 0] * x + projection[2, 1] * y + projection[2, 2] * z + projection[2, 3]
            if z > 0 and 0 < ahead < np.inf:
                u = (projection[0, 0] * x + projection[0, 1] * y + projection[0, 2] * z + projection[0, 3]) / ahead
                v = (projection[1, 0] * x + projection[1, 1] * y + projection[1, 2] * z + projection[1, 3]) / ahead
                if 0 <= u < width and 0 <= v < height and not 0 < nearest[int(v), int(u)] < ahead:
                    nearest[int(v), int(u)] = ahead
    return nearest
