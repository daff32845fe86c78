"""Resampling of image regions, at a cost that depends on the output's size alone."""

import math
from collections.abc import Sequence

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.jit import kernel


def sample(image: Array, regions: Sequence[Box] | Array, width: int, height: int) -> Array:
    """N boxes of a BGR or grey uint8 image, as N x 3 x height x width float32. The image's edge is repeated."""
    rows = np.ascontiguousarray(image).reshape(image.shape[0], -1)
    rows.flags.writeable = False  # One compiled version then serves read-only and writable images.
    patches = np.empty((len(regions), 3, height, width), np.float32)
    _resample(rows, rows.shape[1] // image.shape[1], np.array(regions, np.float64), patches)
    return patches


@kernel
def _taps(start: float, length: float, limit: int, stride: int, taps: Array, weights: Array) -> None:
    """Two source positions for each output position, and the weight of the second.

    Enlarging interpolates linearly. Reducing spreads the two over the output pixel, which lessens aliasing.
    """
    step = length / len(weights)
    gap = max(int(step / 2 + 0.5), 1)
    for i in range(len(weights)):
        position = start + (i + 0.5) * step - 0.5
        first = math.floor(position - (gap - 1) / 2)
        weights[i] = (position - first) / gap
        taps[0, i] = min(max(first, 0), limit - 1) * stride
        taps[1, i] = min(max(first + gap, 0), limit - 1) * stride


@kernel
def _resample(rows: Array, channels: int, regions: Array, patches: Array) -> None:
    height, width = patches.shape[2:]
    xs, ys = np.empty((2, width), np.uint32), np.empty((2, height), np.uint32)
    across, down = np.empty(width, np.float32), np.empty(height, np.float32)
    corners = np.empty((4, width), np.int32)
    for n in range(len(regions)):
        _taps(regions[n, 0], regions[n, 2], rows.shape[1] // channels, channels, xs, across)
        _taps(regions[n, 1], regions[n, 3], rows.shape[0], 1, ys, down)
        green, red = np.uint32(channels // 3), np.uint32(channels // 3 * 2)
        for y in range(height):
            # Gathering whole pixels first leaves arithmetic that the compiler vectorises.
            for corner in range(4):
                row, columns = rows[ys[corner // 2, y]], xs[corner % 2]
                for x in range(width):
                    at = columns[x]
                    corners[corner, x] = row[at] | row[np.uint32(at + green)] << 8 | row[np.uint32(at + red)] << 16
            _blend(corners, across, down[y], 0, patches[n, 0, y])
            _blend(corners, across, down[y], 8, patches[n, 1, y])
            _blend(corners, across, down[y], 16, patches[n, 2, y])


@kernel
def _blend(corners: Array, across: Array, down: float, shift: int, out: Array) -> None:
    """Interpolate one byte of 4 x W packed pixels: upper left and right, then lower left and right."""
    mask, scale = np.int32(255 << shift), np.float32(1 / (1 << shift))
    for x in range(len(out)):
        a, b = np.float32(np.int32(corners[0, x] & mask)), np.float32(np.int32(corners[1, x] & mask))
        c, d = np.float32(np.int32(corners[2, x] & mask)), np.float32(np.int32(corners[3, x] & mask))
        upper, lower = a + (b - a) * across[x], c + (d - c) * across[x]
        out[x] = (upper + (lower - upper) * down) * scale
