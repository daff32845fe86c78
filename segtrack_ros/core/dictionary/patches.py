"""The vector y that describes the image inside an affine state.

The region is resampled to 32 x 32 pixels and pooled into 8 x 8 cells of colour and of gradient orientation.
"""

import math

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel

GRID, CELL = 8, 4
SIDE, CELLS = GRID * CELL, GRID * GRID
COLOURS, ORIENTATIONS = 3, 6
CHANNELS = COLOURS + ORIENTATIONS
LENGTH = CHANNELS * CELLS
ALL_VISIBLE = np.ones(CELLS, np.float32)

_MAX_TAPS = 4
_CHROMA_GAIN = 1.5
_COLOUR_SHARE = 0.35  # of a vector's energy; gradients have the rest
_GRADIENT_FLOOR = 0.5  # of the patch's mean: weaker cells are not amplified
_PADDED = SIDE + 2


def describe(image: Array, states: Array, visible: Array = ALL_VISIBLE) -> Array:
    """N x LENGTH float32 vectors for N x 6 states, of unit norm, or zero where the image is flat.

    image: H x W x 3 or H x W uint8; beyond its border the edge pixels repeat.
    visible: CELLS weights, from `visible_cells`.
    """
    pixels = np.ascontiguousarray(image).reshape(*image.shape[:2], -1)
    pixels.flags.writeable = False  # one compiled version serves read-only and writable images
    vectors = np.zeros((len(states), LENGTH), np.float32)
    _describe(pixels, states, vectors)
    normalise(vectors, visible)
    return vectors


def visible_cells(visible: Array | None) -> Array:
    """CELLS float32: 1 where a map over the box, of any size and non-zero where visible, mostly is."""
    if visible is None:
        return ALL_VISIBLE
    rows, columns = (max(side // SIDE, 1) for side in visible.shape)
    coarse = (visible[rows // 2 :: rows, columns // 2 :: columns] != 0).astype(np.float32)
    return (cv2.resize(coarse, (GRID, GRID), interpolation=cv2.INTER_AREA) > 0.6).astype(np.float32).ravel()


@kernel
def normalise(vectors: Array, visible: Array) -> None:
    """In place: zero the hidden cells, centre each channel on the others, and scale to unit norm."""
    count = np.float32(1e-6)
    for cell in range(CELLS):
        count += visible[cell]
    for n in range(len(vectors)):
        vector = vectors[n]
        for first, last, share in ((0, COLOURS, _COLOUR_SHARE), (COLOURS, CHANNELS, 1 - _COLOUR_SHARE)):
            energy = np.float32(0)
            for channel in range(first, last):
                values = vector[channel * CELLS :]
                total = np.float32(0)
                for cell in range(CELLS):
                    total += values[cell] * visible[cell]
                for cell in range(CELLS):
                    values[cell] = (values[cell] - total / count) * visible[cell]
                    energy += values[cell] * values[cell]
            gain = np.float32(math.sqrt(share / energy) if energy > 1e-5 else 0.0)
            values = vector[first * CELLS : last * CELLS]
            for index in range(len(values)):
                values[index] *= gain


@kernel
def _describe(image: Array, states: Array, vectors: Array) -> None:
    patch = np.empty(_PADDED * _PADDED, np.float32)
    for n in range(len(states)):
        x, y, size, aspect, rotation, skew = states[n]
        width, height = math.exp(size + aspect) / SIDE, math.exp(size - aspect) / SIDE
        across = width * math.cos(rotation), width * math.sin(rotation)
        down = -height * math.sin(rotation + skew), height * math.cos(rotation + skew)
        corner = x - SIDE / 2 * (across[0] + down[0]), y - SIDE / 2 * (across[1] + down[1])
        taps = min(int(max(width, height) + 0.4), _MAX_TAPS)
        if taps > 1:
            _average_green(image, corner, across, down, taps, patch)
        else:
            _interpolate_green(image, corner, across, down, patch)
        _pool_colours(image, corner, across, down, patch, vectors[n])
        _pool_gradients(patch, vectors[n, COLOURS * CELLS :])


Pair = tuple[float, float]


@kernel
def _interpolate_green(image: Array, corner: Pair, across: Pair, down: Pair, patch: Array) -> None:
    """Green stands for brightness, at a third of the reads."""
    height, width, depth = image.shape
    green = image.reshape(-1)[depth // 2 :]
    right, below = np.uint64(depth), np.uint64(width * depth)
    offsets = np.empty(_PADDED * _PADDED, np.uint32)
    parts_x, parts_y = np.empty(_PADDED * _PADDED, np.float32), np.empty(_PADDED * _PADDED, np.float32)
    for row in range(_PADDED):
        x0 = corner[0] + (row - 0.5) * down[0] - 0.5 * across[0] - 0.5
        y0 = corner[1] + (row - 0.5) * down[1] - 0.5 * across[1] - 0.5
        for column in range(_PADDED):
            x = min(max(x0 + column * across[0], 0.0), width - 1.001)
            y = min(max(y0 + column * across[1], 0.0), height - 1.001)
            index = np.uint64(row * _PADDED + column)
            offsets[index] = (np.int32(y) * width + np.int32(x)) * depth
            parts_x[index], parts_y[index] = x - np.int32(x), y - np.int32(y)
    for pixel in range(_PADDED * _PADDED):
        at = np.uint64(offsets[pixel])
        a, b = np.float32(green[at]), np.float32(green[at + right])
        c, d = np.float32(green[at + below]), np.float32(green[at + below + right])
        top, bottom = a + parts_x[pixel] * (b - a), c + parts_x[pixel] * (d - c)
        patch[pixel] = top + parts_y[pixel] * (bottom - top)


@kernel
def _average_green(image: Array, corner: Pair, across: Pair, down: Pair, taps: int, patch: Array) -> None:
    """Each patch pixel is the mean of taps x taps image pixels, so that large regions do not alias."""
    height, width, depth = image.shape
    green = image.reshape(-1)[depth // 2 :]
    offsets = np.empty(_PADDED * taps, np.uint32)
    step_x, step_y = across[0] / taps, across[1] / taps
    patch[:] = 0
    for line in range(_PADDED * taps):
        v, u = (line + 0.5) / taps - 1, 0.5 / taps - 1
        x0, y0 = corner[0] + v * down[0] + u * across[0], corner[1] + v * down[1] + u * across[1]
        for tap in range(_PADDED * taps):
            x, y = min(max(x0 + tap * step_x, 0.0), width - 1.0), min(max(y0 + tap * step_y, 0.0), height - 1.0)
            offsets[tap] = (np.int32(y) * width + np.int32(x)) * depth
        row = patch[line // taps * _PADDED :]
        for tap in range(taps):
            for column in range(_PADDED):
                row[column] += np.float32(green[offsets[np.uint64(column * taps + tap)]])
    for pixel in range(_PADDED * _PADDED):
        patch[pixel] /= np.float32(taps * taps)


@kernel
def _pool_colours(image: Array, corner: Pair, across: Pair, down: Pair, patch: Array, cells: Array) -> None:
    """Brightness, blue minus green and red minus green, from four samples a cell."""
    height, width, depth = image.shape
    for row in range(2 * GRID):
        for column in range(2 * GRID):
            cell = np.uint64(row // 2 * GRID + column // 2)
            u, v = 2 * column + 1, 2 * row + 1
            at = v * _PADDED + u
            cells[cell] += (patch[at] + patch[at + 1] + patch[at + _PADDED] + patch[at + _PADDED + 1]) / 4
            if depth == 3:
                x = np.uint64(min(max(corner[0] + u * across[0] + v * down[0], 0.0), width - 1.0))
                y = np.uint64(min(max(corner[1] + u * across[1] + v * down[1], 0.0), height - 1.0))
                green = np.float32(image[y, x, 1])
                cells[np.uint64(CELLS) + cell] += _CHROMA_GAIN * (image[y, x, 0] - green)
                cells[np.uint64(2 * CELLS) + cell] += _CHROMA_GAIN * (image[y, x, 2] - green)


@kernel
def _pool_gradients(patch: Array, cells: Array) -> None:
    """Gradient strength along each unsigned orientation, divided by the cell's whole strength."""
    dx, dy, cut = (
        np.empty(SIDE * SIDE, np.float32),
        np.empty(SIDE * SIDE, np.float32),
        np.empty(SIDE * SIDE, np.float32),
    )
    for row in range(SIDE):
        above, level, below = patch[row * _PADDED :], patch[(row + 1) * _PADDED :], patch[(row + 2) * _PADDED :]
        for column in range(SIDE):
            at = np.uint64(row * SIDE + column)
            dx[at], dy[at] = level[column + 2] - level[column], below[column + 1] - above[column + 1]
    for pixel in range(SIDE * SIDE):
        cut[pixel] = np.float32(math.cos(math.pi / ORIENTATIONS)) * np.sqrt(dx[pixel] ** 2 + dy[pixel] ** 2)
    response, strength = np.empty(SIDE * SIDE, np.float32), np.zeros(CELLS, np.float32)
    for orientation in range(ORIENTATIONS):
        angle = math.pi * orientation / ORIENTATIONS
        cos, sin = np.float32(math.cos(angle)), np.float32(math.sin(angle))
        for pixel in range(SIDE * SIDE):
            response[pixel] = max(abs(dx[pixel] * cos + dy[pixel] * sin) - cut[pixel], np.float32(0))
        for cell in range(CELLS):
            total = np.float32(0)
            for row in range(CELL):
                for column in range(CELL):
                    total += response[np.uint64((cell // GRID * CELL + row) * SIDE + cell % GRID * CELL + column)]
            cells[orientation * CELLS + cell] = total
            strength[cell] += total
    floor = np.float32(1.0)
    for cell in range(CELLS):
        floor += np.float32(_GRADIENT_FLOOR / CELLS) * strength[cell]
    for orientation in range(ORIENTATIONS):
        for cell in range(CELLS):
            cells[orientation * CELLS + cell] /= strength[cell] + floor
