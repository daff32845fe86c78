"""From a box or strokes to a full mask."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.mark import Mark

_AREA = 120 * 120


def outline(image: Array, mark: Mark, disparity: Array | None = None, seed: int = 0) -> Array:
    """H x W bool: the object that a checked mark's box, strokes or both point out."""
    height, width = image.shape[:2]
    on, off = (
        np.zeros((height, width), bool) if strokes is None else strokes != 0
        for strokes in (mark.object_strokes, mark.background_strokes)
    )
    stroked = Box.of_mask(on) or Box(0, 0, width, height)
    box = Box(*mark.box) if mark.box is not None else Box.around(*stroked.centre, *[1.5 * max(stroked[2:])] * 2)
    allowed = np.zeros((height, width), bool)
    allowed[box.slices()] = True
    allowed = (allowed & ~off) | on
    scale = min(1, (_AREA / (width * height)) ** 0.5)
    size = max(round(width * scale), 4), max(round(height * scale), 4)
    small = cv2.resize(np.dstack([image] * 3) if image.ndim == 2 else image, size, interpolation=cv2.INTER_AREA)
    labels = np.where(on, cv2.GC_FGD, allowed * cv2.GC_PR_FGD).astype(np.uint8)
    labels = cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST)
    if min(np.count_nonzero(labels), np.count_nonzero(labels == 0)) < 10:
        return allowed
    cv2.setRNGSeed(seed)
    cv2.grabCut(small, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    mask = (cv2.resize((labels & 1) * np.uint8(255), (width, height)) > 127) & allowed | on
    return mask if mask.sum() > 0.1 * allowed.sum() else allowed
