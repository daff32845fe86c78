"""The cues that the mark and one image give each open region, before anything is believed of the object."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.outline.linear import Cues
from segtrack_ros.core.outline.partition import Partition

_LEVEL = 12  # working pixels up or down, within which two regions are level


def guess_cues(partition: Partition) -> Cues:
    canvas, background = partition.canvas, ~partition.open
    inset = partition.mean(_distance_from(np.pad(~canvas.bounds, 1, constant_values=True))[1:-1, 1:-1])
    size, walled_off = inset.max() + 1e-3, partition.walled_off_from(background)
    heights = partition.centres[:, 1].astype(np.float32)
    is_level = np.abs(heights[partition.open, None] - heights[background]) < _LEVEL
    cues: Cues = {
        "bias": 1.0,
        "inside": np.log(inset / size + 0.05),
        "walled_off": walled_off,
        "evenly_walled_off": partition.overall(walled_off),  # low where much of the bounds is open background
        "barrier": np.log(partition.mean(canvas.barrier) + 3),
        "rough": partition.mean(canvas.grain[..., 0]),  # roughness alone raises the barrier
        "only_inside": partition.vote(partition.alike, partition.open),
        "like_background": np.log(partition.alike @ (partition.mass * background) + 0.01),
        # Ground, walls and sky run across the image, so the background beside a region says most.
        "like_beside": np.log((partition.alike[:, background] * is_level) @ partition.mass[background] + 0.003),
    }
    if canvas.box:
        places = box_places(partition)
        from_sides = np.vstack([places, 1 - places]) + np.array(canvas.sides_at_edge)[:, None]
        cues["off_centre"] = np.square(2 * places - 1).sum(axis=0)
        cues["within_sides"] = np.log(from_sides.min(axis=0).clip(0, 0.5) + 0.03)
    elif partition.on.any():
        stroke = partition.mass * partition.on
        cues["like_stroke"] = np.log(partition.alike @ stroke / stroke.sum() + 1e-3)
        cues["walled_off_from_stroke"] = partition.walled_off_from(partition.on)
        cues["far_from_stroke"] = np.log(partition.mean(_distance_from(canvas.on)) / size + 0.05)
    return cues


def box_places(partition: Partition) -> Array:
    """2 x M: how far across and down the marked box each open region lies, from 0 to 1."""
    box = partition.canvas.box
    assert box is not None
    return ((partition.centres[partition.open] + 0.5 - box[:2]) / box[2:]).clip(0, 1).T


def _distance_from(mask: Array) -> Array:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)
