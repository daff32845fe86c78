"""One camera's calibration as ROS describes it, and the tracker's camera model that follows from a pair."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.camera import Camera
from segtrack_ros.core.errors import InputError

Numbers = tuple[float, ...]
Shape = tuple[int, ...]  # of an image's array
IDENTITY = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
_MIN_BASELINE = 1e-4  # metres


@dataclass(frozen=True)
class Calibration:
    """The matrices of sensor_msgs/CameraInfo, row-major, for an image of `width` x `height` (0 if not stated)."""

    width: int
    height: int
    k: Numbers
    p: Numbers
    r: Numbers = IDENTITY
    d: Numbers = ()
    model: str = "plumb_bob"
    is_for_raw_only: bool = False  # P is not that of images which somebody else rectified
    max_baseline: float = 10.0  # past it, Tx is taken to be in another unit than metres

    @classmethod
    def pinhole(
        cls, width: int, height: int, fx: float, fy: float, cx: float, cy: float, baseline: float = 0.0
    ) -> "Calibration":
        """A rectified camera, `baseline` metres to the right of the left one."""
        k = (fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0)
        return cls(width, height, k, (*k[:3], 0.0 - fx * baseline, *k[3:6], 0.0, *k[6:], 0.0))

    @classmethod
    def from_camera_info(cls, info: Any) -> "Calibration":
        """For the images that are sent: the region of interest and the binning are applied."""
        # ROS 1 names the matrices in capitals.
        k, p, r, d = (tuple(map(float, getattr(info, n if hasattr(info, n) else n.upper()))) for n in "kprd")
        whole = cls(info.width, info.height, k, p, r if any(r) else IDENTITY, d, info.distortion_model)
        width, height = info.roi.width or info.width, info.roi.height or info.height
        across, down = max(info.binning_x, 1), max(info.binning_y, 1)
        size = width // across, height // down
        return whole._mapped(size, (1 / across, 1 / down), (info.roi.x_offset, info.roi.y_offset))

    @property
    def is_raw(self) -> bool:
        """Whether rectifying would move the camera's pixels."""
        return any(self.d) or not np.allclose(self.r, IDENTITY, atol=1e-6) or self.is_fisheye or self.is_for_raw_only

    @property
    def is_fisheye(self) -> bool:
        return self.model in ("equidistant", "fisheye")

    @property
    def offset(self) -> float:
        """Metres to the right of the pair's origin."""
        return -self.p[3] / self.p[0] if self.p[0] else 0.0

    def projection(self, side: str) -> Array:
        """The 3 x 4 matrix P. K stands in for an all-zero P where there is nothing to rectify."""
        p = np.reshape(self.p, (3, 4))
        if not p.any() and not self.is_raw:
            p = np.column_stack([np.reshape(self.k, (3, 3)), np.zeros(3)])
        if not p.any():
            raise InputError(f"the {side} camera is not calibrated: its projection matrix P is all zero")
        if not (np.isfinite(p).all() and p[0, 0] > 0 and p[1, 1] > 0):
            raise InputError(f"the {side} camera's projection matrix P must be finite, with positive focal lengths")
        return p

    def fits(self, size: tuple[int, int]) -> bool:
        """Another shape means an unknown crop."""
        return math.isclose(size[0] * self.height, size[1] * self.width, rel_tol=0.01)

    def fitted(self, size: tuple[int, int], side: str) -> "Calibration":
        """For images resized to `size`."""
        if not (self.width and self.height):
            return replace(self, width=size[0], height=size[1])
        if not self.fits(size):
            pair = "; for a side-by-side pair, give both calibrations" * self.fits((size[0] // 2, size[1]))
            raise InputError(
                f"the {side} calibration is for {self.width}x{self.height} images, not {size[0]}x{size[1]}{pair}"
            )
        return self._mapped(size, (size[0] / self.width, size[1] / self.height), (0, 0))

    def _mapped(self, size: tuple[int, int], scale: tuple[float, float], corner: tuple[int, int]) -> "Calibration":
        change = np.diag([*scale, 1.0]) @ [[1, 0, -corner[0]], [0, 1, -corner[1]], [0, 0, 1]]
        with np.errstate(all="ignore"):
            k, p = (tuple((change @ np.reshape(matrix, (3, -1))).ravel().tolist()) for matrix in (self.k, self.p))
        return replace(self, width=size[0], height=size[1], k=k, p=p)


Calibrations = tuple[Calibration | None, Calibration | None]  # the left camera's and its partner's
CalibrationSource = Callable[[Shape], Calibrations]  # some files serve several cameras or resolutions


def calibrations_for(source: CalibrationSource | None, shape: Shape, own: Calibrations) -> tuple[Calibrations, str]:
    """The source's or, without one, the camera's `own`; and why there are none."""
    try:
        return source(shape) if source else own, ""
    except InputError as problem:
        return (None, None), str(problem)


def rectified_pair(
    left: Calibration, right: Calibration, rotation: Array, shift: Array
) -> tuple[Calibration, Calibration]:
    """Two lenses with the R and P of a pair. A point x of the left camera is at rotation @ x + shift in the right."""
    baseline = float(np.linalg.norm(shift))
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01):
        raise InputError("the rotation between the cameras is not a rotation matrix")
    if abs(shift[0]) <= baseline * 0.7:
        raise InputError(f"the cameras are not side by side: the translation between them is {shift.round(4).tolist()}")
    # The rotations depend on neither lens.
    turns = cv2.stereoRectify(np.eye(3), np.zeros(4), np.eye(3), np.zeros(4), (2, 2), rotation.copy(), shift[:, None])
    fx, cx, fy, cy = np.mean([left.k, right.k], axis=0)[[0, 2, 4, 5]].tolist()
    pair = [
        replace(lens, r=tuple(turn.ravel().tolist()), p=Calibration.pinhole(0, 0, fx, fy, cx, cy, offset).p)
        for lens, turn, offset in ((left, turns[0], 0.0), (right, turns[1], baseline))
    ]
    is_raw = left.k != right.k or any(lens.is_raw for lens in pair)
    return replace(pair[0], is_for_raw_only=is_raw), replace(pair[1], is_for_raw_only=is_raw)


@lru_cache(maxsize=8)
def camera_for(
    left: Calibration | None,
    right: Calibration | None,
    size: tuple[int, int],
    baseline: float = 0.0,
    stereo: bool = True,
) -> tuple[Camera | None, str]:
    """The camera for rectified images of `size`, and why it will give no position ("" if it will).

    A positive `baseline`, in metres, overrides the calibration's. Without `stereo`, depth comes from
    elsewhere and the left calibration is enough.
    """
    camera = None
    try:
        if left is None:
            raise InputError("there is no calibration of the left camera")
        p = left.fitted(size, "left").projection("left")
        camera = Camera(*(float(p[at]) for at in ((0, 0), (1, 1), (0, 2), (1, 2))))
        if not stereo:
            return camera, ""
        if baseline > 0 and (right is None or not any(right.p)):
            return replace(camera, baseline=baseline), ""
        if right is None:
            raise InputError("there is no calibration of the right camera, and no baseline is set")
        right_p = right.fitted(size, "right").projection("right")
        if not math.isclose(p[0, 0], right_p[0, 0], rel_tol=0.005):
            raise InputError(f"the cameras are not a rectified pair: P has fx {p[0, 0]:g} and {right_p[0, 0]:g}")
        offset = float(p[0, 2] - right_p[0, 2])
        return replace(
            camera, baseline=baseline or _baseline(p, right_p, right.max_baseline), disparity_offset=offset
        ), ""
    except InputError as problem:
        return camera, str(problem)


def _baseline(left: Array, right: Array, most: float) -> float:
    """Drivers disagree on the sign of Tx, and on which camera carries it: only the distance counts."""
    across, down = np.abs(right[:2, 3] / right.diagonal()[:2] - left[:2, 3] / left.diagonal()[:2])
    if down > max(across, _MIN_BASELINE):
        raise InputError("the cameras are one above the other (Ty in P); stereo needs them side by side")
    if across < _MIN_BASELINE:
        raise InputError(f"the baseline is unknown: both cameras have Tx = {right[0, 3]:g} in P; set the baseline")
    if across > most:
        raise InputError(
            f"the baseline would be {across:g} m, which may be millimetres or another unit; set the baseline"
        )
    return float(across)
