"""From a measured surface to metres."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.depth import stereo
from segtrack_ros.core.depth.surface import Surface
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import Position

MAX_RELATIVE_ERROR = 0.15


def position_of(frame: Frame, surface: Surface) -> tuple[Position, Array] | str:
    """The position, without a velocity, and N x 3 surface points, or why there are none."""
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
    return Position(point, covariance, size, None), points.astype(np.float32)
