"""Maps points between one camera's raw and rectified images."""

import cv2
import numpy as np

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError

_GRID = 8  # pixels between the points at which the lens model is inverted; it is smooth in between
_SOLVER = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)
_OUTSIDE = -1e4


class Lens:
    """Points are N x 2, in the coordinates of a Box: pixel (0, 0) has its centre at (0.5, 0.5)."""

    def __init__(self, calibration: Calibration, size: tuple[int, int], side: str) -> None:
        calibration = calibration.fitted(size, side)
        self._size = size
        self._is_fisheye = calibration.is_fisheye
        self._p = np.ascontiguousarray(calibration.projection(side)[:, :3])
        self._k = np.reshape(calibration.k, (3, 3))
        self._d = _coefficients(calibration, side)
        self.rotation = np.reshape(calibration.r, (3, 3))  # from the raw optical frame to the rectified one
        if not (np.isfinite(self._k).all() and self._k[0, 0] > 0 and self._k[1, 1] > 0):
            raise InputError(f"the {side} camera cannot be rectified: its camera matrix K has no focal lengths")
        if not np.allclose(self.rotation @ self.rotation.T, np.eye(3), atol=0.01):
            raise InputError(f"the {side} camera cannot be rectified: its matrix R is not a rotation")

    def maps(self) -> tuple[Array, Array]:
        """For cv2.remap from the raw image to the rectified one."""
        build = cv2.fisheye.initUndistortRectifyMap if self._is_fisheye else cv2.initUndistortRectifyMap
        return build(self._k, self._d, self.rotation, self._p, self._size, cv2.CV_32FC1)

    def back_map(self) -> Array:
        """H x W x 2 float32, for cv2.remap from the rectified image to the raw one."""
        width, height = self._size
        columns, rows = (np.arange(-1, side // _GRID + 2) * _GRID + _GRID / 2 for side in self._size)
        raw = np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)
        rectified = self.to_rectified(raw)
        # In the corners of a wide lens the model may have no inverse.
        rectified[~(np.abs(self.to_raw(rectified) - raw).max(axis=1) < 1)] = _OUTSIDE
        coarse = (rectified - 0.5).astype(np.float32).reshape(len(rows), len(columns), 2)
        fine = cv2.resize(coarse, None, fx=_GRID, fy=_GRID, interpolation=cv2.INTER_LINEAR)
        return np.ascontiguousarray(fine[_GRID : _GRID + height, _GRID : _GRID + width])

    def to_rectified(self, raw: Array) -> Array:
        points = (raw - 0.5).reshape(-1, 1, 2)
        if self._is_fisheye:
            moved = cv2.fisheye.undistortPoints(points, self._k, self._d, R=self.rotation, P=self._p)
        else:
            # OpenCV 5 folded undistortPointsIter into undistortPoints.
            undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
            moved = undistort(points, self._k, self._d, R=self.rotation, P=self._p, criteria=_SOLVER)
        return moved.reshape(-1, 2) + 0.5

    def to_raw(self, rectified: Array) -> Array:
        rays = np.column_stack([rectified - 0.5, np.ones(len(rectified))]) @ np.linalg.inv(self._p @ self.rotation).T
        if self._is_fisheye:
            moved = cv2.fisheye.distortPoints((rays[:, :2] / rays[:, 2:]).reshape(-1, 1, 2), self._k, self._d)
        else:
            moved = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), self._k, self._d)[0]
        return moved.reshape(-1, 2) + 0.5


def outline(box: Box) -> Array:
    """Points along a box's four sides."""
    along = np.linspace(0, 1, 9)
    low, high = np.zeros_like(along), np.ones_like(along)
    unit = np.column_stack([np.concatenate([along, along, low, high]), np.concatenate([low, high, along, along])])
    return unit * (box.w, box.h) + (box.x, box.y)


def _coefficients(calibration: Calibration, side: str) -> Array:
    d = np.array(calibration.d, float)
    if d.any() and not calibration.is_fisheye and calibration.model not in ("plumb_bob", "rational_polynomial", ""):
        raise InputError(
            f"the {side} camera's distortion model is {calibration.model!r}; "
            "only plumb_bob, rational_polynomial and equidistant can be rectified"
        )
    length = 4 if calibration.is_fisheye else 14
    if d[length:].any() or not np.isfinite(d).all():
        raise InputError(f"the {side} camera's distortion must be at most {length} finite numbers, not {calibration.d}")
    return np.concatenate([d, np.zeros(length)])[:length]
