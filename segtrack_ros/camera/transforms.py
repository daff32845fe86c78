"""Where one camera is from another, by TF's newest word on each link."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from segtrack_ros.core.arrays import Array


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Any]] = {}  # by child frame: its parent, and the Transform

    def add(self, stamped: Iterable[Any]) -> None:
        """The `transforms` of a TFMessage."""
        for one in stamped:
            self._links[one.child_frame_id.lstrip("/")] = one.header.frame_id.lstrip("/"), one.transform

    def pose(self, frame: str, within: str) -> Array | None:
        """The 4 x 4 matrix that takes points of `frame` into `within`; None if nothing joins the two."""
        if frame == within:
            return np.eye(4)
        own, other = self._ancestors(frame.lstrip("/")), self._ancestors(within.lstrip("/"))
        return next((np.linalg.inv(other[name]) @ pose for name, pose in own.items() if name in other), None)

    def _ancestors(self, frame: str) -> dict[str, Array]:
        """The frame's pose in itself and in each frame above it."""
        poses = {frame: np.eye(4)}
        while frame in self._links and self._links[frame][0] not in poses:
            parent, transform = self._links[frame]
            poses[parent] = _matrix(transform) @ poses[frame]
            frame = parent
        return poses


def _matrix(transform: Any) -> Array:
    from scipy.spatial.transform import Rotation  # slow to import, and seldom needed

    turn, shift, matrix = transform.rotation, transform.translation, np.eye(4)
    quaternion = np.nan_to_num([turn.x, turn.y, turn.z, turn.w])
    matrix[:3, :3] = Rotation.from_quat(quaternion).as_matrix() if quaternion.any() else np.eye(3)
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return matrix
