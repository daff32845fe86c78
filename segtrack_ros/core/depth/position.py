"""From a measured surface to metres, with a Kalman filter for the velocity."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.depth import disparity as stereo
from segtrack_ros.core.depth.surface import Surface
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import Position

MAX_RELATIVE_ERROR = 0.15
ACCELERATION = 3.0  # metres a second squared, as a deviation
INITIAL_SPEED = 20.0
MAX_GAP = 1.0  # seconds without a position, after which the velocity starts anew


class Locator:
    def __init__(self) -> None:
        self._stamp: float | None = None
        self._state, self._covariance = np.zeros(6), np.eye(6)

    def restart(self) -> None:
        self._stamp = None

    def locate(self, frame: Frame, surface: Surface) -> tuple[Position, Array] | str:
        """The position and N x 3 surface points, or why there are none."""
        camera, baseline = frame.camera, stereo.baseline(frame)
        if camera is None:
            return "there is no calibration"
        if baseline is None:
            return "the baseline is unknown"
        if surface.deviation > MAX_RELATIVE_ERROR * surface.disparity:
            return "the object is too far for this baseline"

        def to_metres(pixels: Array, disparities: Array) -> Array:
            rays = np.column_stack([(pixels - (camera.cx, camera.cy)) / (camera.fx, camera.fy), np.ones(len(pixels))])
            return rays * (camera.fx * baseline / disparities)[:, None]

        point = to_metres(surface.centre[None], np.array([surface.disparity]))[0]
        ahead = surface.points[surface.points[:, 2] > 0.5 * surface.disparity]
        points = to_metres(ahead[:, :2], ahead[:, 2])
        trim = len(points) // 50
        depths = np.partition(points[:, 2], (trim, -1 - trim))
        size = np.array(
            [*np.ptp(ahead[:, :2], axis=0) * point[2] / (camera.fx, camera.fy), depths[-1 - trim] - depths[trim]]
        )
        sideways = point[2] / camera.fx + 0.03 * size[:2]
        along_ray = point * surface.deviation / surface.disparity
        covariance = np.diag([*sideways**2, 0.0]) + np.outer(along_ray, along_ray)
        velocity = self._velocity(frame.stamp, point, covariance)
        return Position(point, covariance, size, velocity), points.astype(np.float32)

    def _velocity(self, stamp: float, point: Array, noise: Array) -> Array | None:
        elapsed = -1.0 if self._stamp is None else stamp - self._stamp
        self._stamp = stamp
        if not 0 <= elapsed <= MAX_GAP:
            self._state, self._covariance = np.concatenate([point, np.zeros(3)]), INITIAL_SPEED**2 * np.eye(6)
            self._covariance[:3, :3] = noise
            return None
        motion = np.eye(6) + elapsed * np.eye(6, k=3)
        push = ACCELERATION * np.vstack([0.5 * elapsed**2 * np.eye(3), elapsed * np.eye(3)])
        state, covariance = motion @ self._state, motion @ self._covariance @ motion.T + push @ push.T
        gain = np.linalg.solve(covariance[:3, :3] + noise, covariance[:3]).T
        self._state, self._covariance = state + gain @ (point - state[:3]), covariance - gain @ covariance[:3]
        return self._state[3:].copy()
