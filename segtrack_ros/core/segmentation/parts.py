"""One object a mask: parts that stand apart from the object are something else, however like it they look."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box

STEP = 2  # window pixels between those that are looked at
BRIDGE = np.ones((3, 3), np.uint8)  # parts this close, in steps, are one
LEAST_INSIDE = 0.6  # of a part, for it to stay
DROPPED_LOGIT = -3.0


def drop_strays(logits: Array, expected: Box) -> None:
    """In H x W log-odds, keep the part with the most pixels in the expected box, and those that lie mostly in it."""
    mask = np.ascontiguousarray(logits[::STEP, ::STEP] > 0)
    count, parts = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), BRIDGE))
    if count <= 2:
        return
    region = Box(*(side / STEP for side in expected)).slices()
    areas, inside = (np.bincount(parts[each][mask[each]], minlength=count) for each in (..., region))
    is_kept = inside >= LEAST_INSIDE * areas
    is_kept[(inside + 1e-3 * areas).argmax()] = True
    if not is_kept[1:].all():
        is_kept[0] = True
        strays = cv2.resize(
            (~is_kept).view(np.uint8).take(np.asarray(parts, np.intp)),
            logits.shape[::-1],
            interpolation=cv2.INTER_NEAREST,
        )
        np.minimum(logits, np.float32(DROPPED_LOGIT), out=logits, where=strays.view(bool))
