"""Nearby pixels of like colour vote on a pixel's label."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel, unsigned

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
DOUBT = 0.05  # votes that each side starts with


def spiral(count: int, radius: float) -> Array:
    """count x 2 offsets that fill a disc, more densely near its centre."""
    steps = np.arange(count)
    distances = 1 + (radius - 1) * (steps / (count - 1)) ** 1.2
    offsets = distances * np.array([np.cos(GOLDEN_ANGLE * steps), np.sin(GOLDEN_ANGLE * steps)])
    return np.ascontiguousarray(np.round(offsets).T, np.int64)


def vote_logits(planes: Array, voters: Array, opinions: Array, offsets: Array, tolerance: float) -> Array:
    """H x W log-odds of the object among the voters at `offsets` whose colour is within about `tolerance`.

    planes, voters: 3 x H x W colours. opinions: H x W probabilities.
    """
    odds = _vote_odds(planes, voters, opinions, offsets, tolerance)
    return np.log(odds, out=odds)


@kernel
def _vote_odds(planes: Array, voters: Array, opinions: Array, offsets: Array, tolerance: float) -> Array:
    height, width = opinions.shape
    odds = np.empty((height, width), np.float32)
    yes, total = np.empty(width, np.float32), np.empty(width, np.float32)
    one, sharpness, doubt = np.float32(1), np.float32(1 / tolerance**2), np.float32(DOUBT)
    for y in range(height):
        yes[:] = 0
        total[:] = 0
        for i in range(len(offsets)):
            dx, row = offsets[i, 0], min(max(y + offsets[i, 1], 0), height - 1)
            first = max(-dx, 0)
            for step in range(width - abs(dx)):
                x, other = unsigned(first + step), unsigned(first + dx + step)
                distance = (planes[0, y, x] - voters[0, row, other]) ** 2
                distance += (planes[1, y, x] - voters[1, row, other]) ** 2
                distance += (planes[2, y, x] - voters[2, row, other]) ** 2
                weight = one / (one + sharpness * distance) ** 2
                yes[x] += weight * opinions[row, other]
                total[x] += weight
        for x in range(width):
            odds[y, x] = (yes[x] + doubt) / (max(total[x] - yes[x], np.float32(0)) + doubt)
    return odds
