"""Objects in a fixed frame, where their velocity leaves out the robot's own motion."""

import copy
from collections import deque
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.result import State

_FITTED_SPAN = SECOND // 2
_LEAST_SPAN = SECOND // 10  # over less, the slope is mostly noise
_LONGEST_GAP = 2 * SECOND


class Trail:
    """One object's recent positions. Its velocity is the slope of a line through them.

    The tracker's own velocity plus the camera's would be wrong whenever the robot speeds up or turns, because the
    first is filtered and the second is not.
    """

    def __init__(self) -> None:
        self._samples: deque[tuple[int, Array]] = deque()

    def add(self, stamp: int, point: Array) -> None:
        samples = self._samples
        if samples:
            last_stamp, last_point = samples[-1]
            if stamp == last_stamp and np.array_equal(point, last_point):
                return
            # Another position for the same frame is a correction, not a movement.
            if not last_stamp < stamp <= last_stamp + _LONGEST_GAP:
                samples.clear()
        samples.append((stamp, point))
        while len(samples) > 2 and stamp - samples[0][0] > _FITTED_SPAN:
            samples.popleft()

    def velocity(self) -> Array | None:
        stamps, points = zip(*self._samples, strict=True)
        if stamps[-1] - stamps[0] < _LEAST_SPAN:
            return None
        return np.polyfit([(stamp - stamps[0]) / SECOND for stamp in stamps], np.array(points), 1)[0]


class FixedFrame:
    def __init__(self, name: str) -> None:
        self.name = name
        self._trails: dict[int, Trail] = {}

    def express(self, message: Any, camera: Any) -> Any:
        """A copy of a TrackedObjectArray in this frame. `camera` is the Transform from the message's frame to this.

        Sizes become those of boxes along this frame's axes. Only an object that is seen has a velocity.
        """
        moved = copy.deepcopy(message)
        moved.header.frame_id = self.name
        turn = camera.rotation
        rotation = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
        present = {one.id for one in moved.objects if one.state != State.LOST}
        self._trails = {object_id: self._trails.get(object_id) or Trail() for object_id in present}
        for one in moved.objects:
            velocity = None
            if one.has_position:
                point = rotation @ _xyz(one.position) + _xyz(camera.translation)
                covariance = rotation @ np.reshape(one.position_covariance, (3, 3)) @ rotation.T
                _set_xyz(one.position, point)
                _set_xyz(one.size, np.abs(rotation) @ _xyz(one.size))
                one.position_covariance = covariance.ravel().tolist()
                if one.state == State.TRACKING:
                    self._trails[one.id].add(nanoseconds(moved.header.stamp), point)
                    velocity = self._trails[one.id].velocity()
            one.has_velocity = velocity is not None
            _set_xyz(one.velocity, np.zeros(3) if velocity is None else velocity)
        return moved


def _xyz(vector: Any) -> Array:
    return np.array([vector.x, vector.y, vector.z])


def _set_xyz(vector: Any, values: Array) -> None:
    vector.x, vector.y, vector.z = values.tolist()
