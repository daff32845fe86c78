"""A Kalman filter for the velocity of a point in space."""

import numpy as np

from segtrack_ros.core.arrays import Array

ACCELERATION = 3.0  # metres a second squared, as a deviation
INITIAL_SPEED = 20.0
MAX_GAP = 1.0  # seconds without a position, after which the velocity starts anew


class VelocityFilter:
    def __init__(self) -> None:
        self._stamp: float | None = None
        self._state, self._covariance = np.zeros(6), np.eye(6)

    def update(self, stamp: float, point: Array, noise: Array) -> Array | None:
        """Metres a second, or None while that is unknown. `noise` is the point's 3 x 3 covariance."""
        elapsed = -1.0 if self._stamp is None else stamp - self._stamp
        if elapsed == 0:  # stamps that stand still measure nothing
            return None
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
