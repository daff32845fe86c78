"""What is kept of one object's result and truth in one frame: a few numbers, and no image."""

from dataclasses import dataclass

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.result import State, TrackResult
from segtrack_ros.evaluation.clip import Truth
from segtrack_ros.evaluation.measures import boundary_f, jaccard, reliability


@dataclass
class Outcome:
    true_box: Box | None
    true_depth: float | None
    is_foreign: bool
    state: State
    extent: Box
    bbox: Box | None
    centroid: tuple[float, float] | None  # of the mask
    depth: float | None
    confidence: float  # 0 unless the state is `tracking`
    is_scored: bool
    is_in_view: bool
    true_pixels: int = 0
    is_wrong: bool = False  # `tracking`, with no more than half of the mask on the object
    j: float = 0.0
    f: float = 0.0
    reliability: Array | None = None

    @classmethod
    def of(cls, result: TrackResult, truth: Truth, object_id: int = 1, in_detail: bool = True) -> "Outcome":
        """F and the posterior's reliability are measured only `in_detail`, and the latter only for a lone object."""
        tracked = next(tracked for tracked in result.objects if tracked.id == object_id)
        mask, truth, is_tracking = result.labels == object_id, truth.of(object_id), tracked.state is State.TRACKING
        bbox = Box.of_mask(mask)
        seen = cls(
            true_box=truth.box,
            true_depth=truth.depth,
            is_foreign=truth.is_foreign,
            state=tracked.state,
            extent=tracked.extent,
            bbox=bbox,
            centroid=bbox and _centroid(mask, bbox),
            depth=None if tracked.position is None else float(tracked.position.point[2]),
            confidence=tracked.confidence * is_tracking,
            is_scored=truth.is_scored,
            is_in_view=truth.is_in_view,
        )
        if truth.mask is not None:
            seen.true_pixels, seen.j = int(np.count_nonzero(truth.mask)), jaccard(mask, truth.mask)
            seen.is_wrong = is_tracking and bool(2 * np.count_nonzero(mask & truth.mask) <= np.count_nonzero(mask))
            if in_detail:
                seen.f = boundary_f(mask, truth.mask)
                seen.reliability = reliability(result.posterior, truth.mask) if len(result.objects) == 1 else None
        return seen


def _centroid(mask: Array, box: Box) -> tuple[float, float]:
    moments = cv2.moments(mask[box.slices()].astype(np.uint8), binaryImage=True)
    return box.x + moments["m10"] / moments["m00"] + 0.5, box.y + moments["m01"] / moments["m00"] + 0.5
