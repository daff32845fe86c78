"""From a box or strokes to a full mask.

A window around the mark is cut into regions. Cues from the mark give each a first guess, which rounds of
self-training refine. Several such partitions are averaged, and a minimum cut places the boundary between pixels.
"""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.mark import MIN_PIXELS, Mark
from segtrack_ros.core.outline.canvas import Canvas
from segtrack_ros.core.outline.cut import cut
from segtrack_ros.core.outline.evidence import Evidence
from segtrack_ros.core.outline.layout import Bounds, Layout
from segtrack_ros.core.outline.regions import SIDE, Regions
from segtrack_ros.core.outline.weights import WEIGHTS

_PARTITIONS = 3
_LEAST_OF_BOX = 0.05  # less than this share of a box is no finding


def outline(
    image: Array, mark: Mark, disparity: Array | None = None, seed: int = 0, later: Array | None = None
) -> Array:
    """H x W bool, never empty: the object that a checked mark's box, strokes or both point out.

    image: H x W x 3 (BGR) or H x W, uint8. disparity: H x W floats, NaN where unknown.
    later: the next image of the video, if there is one yet. It shows what moves against the background.
    The mask has every object stroke and no background stroke, and is otherwise within the box.
    """
    layout = Layout.of(mark, image.shape[1], image.shape[0])
    allowed = layout.allowed
    if not allowed.any():
        raise InputError("the background strokes cover the whole box")
    found = _found(Canvas.of(image, disparity, later, layout), layout.kind, seed)
    soft = cv2.GaussianBlur(found.view(np.uint8) * np.uint8(255), (0, 0), 0.7)
    patch = (cv2.resize(soft, allowed.shape[::-1]) > 127) & allowed | layout.on
    least = _LEAST_OF_BOX * np.count_nonzero(allowed) if layout.kind is Bounds.BOX else 0
    mask = np.zeros(image.shape[:2], bool)
    mask[layout.window] = patch if np.count_nonzero(patch) >= max(least, MIN_PIXELS) else allowed
    return mask


def _found(canvas: Canvas, kind: Bounds, seed: int) -> Array:
    if not canvas.allowed.any():
        return canvas.allowed
    smooth = cv2.GaussianBlur(canvas.lab, (0, 0), 0.8)
    first_offset = np.random.default_rng(seed).integers(SIDE, size=2)
    total = np.zeros(canvas.allowed.shape, np.float32)
    for turn in range(_PARTITIONS):
        offset = (first_offset + turn * SIDE // _PARTITIONS) % SIDE
        regions = Regions.cut(canvas.picture, smooth, canvas.allowed, offset)
        total += Evidence(canvas, regions, WEIGHTS[kind]).log_odds()[regions.labels]
    return cut(canvas, total / _PARTITIONS)
