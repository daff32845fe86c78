"""A coarse search for how the object and the background have shifted, which reaches farther than the flow can."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel, unsigned
from segtrack_ros.core.window import warp

SHRINK = 6
REACH = 12  # shrunk pixels
# Costs run from 0 for equal images to 1.
UNRELATED, ALIGNED = 0.6, 0.2
FARTHEST_PENALTY = 0.15
_STEPS = np.arange(-REACH, REACH + 1)
_PENALTIES = 1 + FARTHEST_PENALTY * np.hypot(*np.meshgrid(_STEPS, _STEPS)) / REACH
_ENLARGE = np.diag([SHRINK, SHRINK, 1.0])


def align_layers(grey: Array, previous_grey: Array, previous_mask: Array, guess: Array) -> tuple[Array, Array]:
    """`guess`, the object's 3 x 3 map into the previous window, corrected; and the background's x and y beside it."""
    size = grey.shape[1] // SHRINK, grey.shape[0] // SHRINK
    now, before = _detail(grey, _ENLARGE, size), _detail(previous_grey, guess @ _ENLARGE, size)
    on_object = warp(previous_mask.view(np.uint8), guess @ _ENLARGE, size).astype(np.float32)
    layers = np.array([1 - on_object, on_object])
    if _costs(now, before, layers, 0).max() < ALIGNED:
        return guess, np.zeros(2)
    costs = _costs(now, before, layers, REACH)
    background, own = (_best_shift(layer) for layer in costs)
    return guess @ np.array([[1, 0, own[0]], [0, 1, own[1]], [0, 0, 1]]), background - own


def _detail(grey: Array, to_source: Array, size: tuple[int, int]) -> Array:
    small = warp(cv2.blur(grey, (SHRINK + 1, SHRINK + 1)), to_source, size).astype(np.float32)
    return small - cv2.blur(small, (7, 7))


def _best_shift(costs: Array) -> Array:
    """In window pixels, from a pixel to its source. A single step is left to the flow."""
    steps = REACH - np.array(cv2.minMaxLoc(costs * _PENALTIES)[2])
    return SHRINK * steps * (np.abs(steps).max() > 1)


@kernel
def _costs(now: Array, before: Array, layers: Array, reach: int) -> Array:
    """2 x S x S: each layer's mean cost when `before` is shifted by up to `reach`.

    The rows lie end to end with gaps between them, so that each shift is one vectorised loop.
    """
    height, width = now.shape
    stride = width + reach
    start, count = reach * stride + reach, height * stride
    target, source = np.zeros((2, count + 2 * start), np.float32), np.zeros((3, count), np.float32)
    for y in range(height):
        for x in range(width):
            i = y * stride + x
            target[0, start + i], target[1, start + i] = now[y, x], 1
            source[0, i], source[1, i], source[2, i] = before[y, x], layers[0, y, x], layers[1, y, x]
    costs = np.empty((2, 2 * reach + 1, 2 * reach + 1), np.float32)
    for row in range(2 * reach + 1):
        for column in range(2 * reach + 1):
            off_cost = on_cost = off = on = np.float32(0)
            for i in range(count):
                j = unsigned(row * stride + column + i)
                a, b, inside = target[0, j], source[0, i], target[1, j]
                cost = inside * abs(a - b) / (abs(a) + abs(b) + np.float32(4))
                off_cost, on_cost = off_cost + cost * source[1, i], on_cost + cost * source[2, i]
                off, on = off + inside * source[1, i], on + inside * source[2, i]
            # Where little overlaps, the cost tends to that of unrelated images.
            costs[0, row, column] = (off_cost + 50 * UNRELATED) / (off + 50)
            costs[1, row, column] = (on_cost + 20 * UNRELATED) / (on + 20)
    return costs
