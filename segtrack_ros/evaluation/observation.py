"""What is kept of one frame's result and its truth: a few numbers, and no image."""

from dataclasses import dataclass

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.result import State, TrackResult
from segtrack_ros.evaluation.clip import Truth
from segtrack_ros.evaluation.measures import boundary_f, jaccard, reliability


@dataclass
class Observation:
    true_box: Box | None
    true_depth: float | None
    is_foreign: bool
    state: State
    extent: Box
    bbox: Box | None
    centroid: tuple[float, float] | None  # of the mask
    depth: float | None
    true_pixels: int = 0
    j: float = 0.0
    f: float = 0.0
    reliability: Array | None = None

    @classmethod
    def of(cls, result: TrackResult, truth: Truth) -> "Observation":
        tracked, mask = result.objects[0], result.labels > 0
        bbox = Box.of_mask(mask)
        centroid = bbox and _centroid(mask, bbox)
        depth = None if tracked.position is None else float(tracked.position.point[2])
        seen = cls(truth.box, truth.depth, truth.is_foreign, tracked.state, tracked.extent, bbox, centroid, depth)
        if truth.mask is not None:
            seen.true_pixels = int(np.count_nonzero(truth.mask))
            seen.j, seen.f = jaccard(mask, truth.mask), boundary_f(mask, truth.mask)
            seen.reliability = reliability(result.posterior, truth.mask)
        return seen


def _centroid(mask: Array, box: Box) -> tuple[float, float]:
    moments = cv2.moments(mask[box.slices()].astype(np.uint8), binaryImage=True)
    return box.x + moments["m10"] / moments["m00"] + 0.5, box.y + moments["m01"] / moments["m00"] + 0.5
