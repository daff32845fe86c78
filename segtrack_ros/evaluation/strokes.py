"""Strokes as a hurried person would draw them, generated from a true mask."""

import cv2
import numpy as np
from skimage.graph import MCP_Geometric

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.mark import Mark

_BRUSH = 5  # pixels
_MARGIN = 0.2  # of the square root of the object's area
_MIN_MARGIN = 8  # pixels


def generated_strokes(mask: Array) -> Mark:
    """One stroke along the object in an H x W mask, and one loop around its convex hull."""
    mask = (mask != 0).astype(np.uint8)
    return Mark(object_strokes=_stroke_along(mask), background_strokes=_loop_around(mask))


def _stroke_along(mask: Array) -> Array:
    """The path through the middle between two far ends of the object's thick part."""
    depth = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    thick = depth >= depth.max() / 4
    end = np.unravel_index(depth.argmax(), depth.shape)
    ends = []
    for _ in range(2):
        distance = MCP_Geometric(np.where(mask, 1.0, np.inf)).find_costs([end])[0]
        end = np.unravel_index(np.where(thick & np.isfinite(distance), distance, -1).argmax(), depth.shape)
        ends.append(end)
    paths = MCP_Geometric(np.where(mask, 1 / np.maximum(depth, 0.5) ** 2, np.inf))
    paths.find_costs(ends[:1])
    stroke = np.zeros_like(mask)
    stroke[tuple(np.transpose(paths.traceback(ends[1])))] = 1
    return (cv2.dilate(stroke, np.ones((_BRUSH, _BRUSH), np.uint8)) & mask).astype(bool)


def _loop_around(mask: Array) -> Array:
    outside = np.ones_like(mask)
    cv2.fillConvexPoly(outside, cv2.convexHull(cv2.findNonZero(mask)), (0,))
    distance = cv2.distanceTransform(outside, cv2.DIST_L2, 5)
    margin = max(_MARGIN * np.sqrt(mask.sum()), _MIN_MARGIN)
    return (distance > margin) & (distance <= margin + _BRUSH)
