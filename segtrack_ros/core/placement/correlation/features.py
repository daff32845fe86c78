"""Features of square cells: histograms of oriented gradients, and colour."""

import math

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel

CELL = 4
_DIRECTIONS = 16
_ORIENTATIONS = _DIRECTIONS // 2
GRADIENT_CHANNELS = _DIRECTIONS + _ORIENTATIONS
COLOUR_CHANNELS = 3
_CLIP = np.float32(0.2)
_NOISE_ENERGY = np.float32(200.0)


def gradient_cells(patches: Array) -> Array:
    """N x 3 x H x W patches -> N x H/CELL x W/CELL x GRADIENT_CHANNELS: by direction, then by orientation."""
    count, _, height, width = patches.shape
    padded = np.zeros((count, height // CELL + 2, width // CELL + 2, _DIRECTIONS), np.float32)
    cells = np.empty((count, height // CELL, width // CELL, GRADIENT_CHANNELS), np.float32)
    _accumulate(patches, padded)
    _normalise(padded, cells)
    return cells


def colour_cells(patches: Array) -> Array:
    """N x 3 x H x W patches -> N x H/CELL x W/CELL x COLOUR_CHANNELS: brightness and two opponent colours."""
    count, _, height, width = patches.shape
    cells = np.empty((count, height // CELL, width // CELL, COLOUR_CHANNELS), np.float32)
    _colours(patches, cells)
    return cells


@kernel
def _row_gradients(patch: Array, y: int, strengths: Array, directions: Array) -> None:
    """The gradient of each pixel's steepest channel; its direction runs from 0 to _DIRECTIONS."""
    width = len(strengths)
    above, below = max(y - 1, 0), min(y + 1, patch.shape[1] - 1)
    for x in range(width):
        best = dx = dy = np.float32(0)
        for channel in range(3):
            across = patch[channel, y, x + 2] - patch[channel, y, x]
            down = patch[channel, below, x + 1] - patch[channel, above, x + 1]
            squared = across * across + down * down
            if squared > best:
                best, dx, dy = squared, across, down
        strengths[x] = math.sqrt(best)
        # An arc tangent in quarter turns, good to a third of a degree.
        ratio = min(abs(dx), abs(dy)) / (max(abs(dx), abs(dy)) + np.float32(1e-6))
        turn = ratio * (np.float32(0.6738) - np.float32(0.1738) * ratio)
        turn = np.float32(1) - turn if abs(dy) > abs(dx) else turn
        turn = np.float32(2) - turn if dx < 0 else turn
        turn = np.float32(4) - turn if dy < 0 else turn
        directions[x] = turn * np.float32(_DIRECTIONS / 4)


@kernel
def _accumulate(patches: Array, padded: Array) -> None:
    """Share each gradient between the two nearest directions and the four nearest cells."""
    count, _, height, width = patches.shape
    strengths, directions = np.empty(width - 2, np.float32), np.empty(width - 2, np.float32)
    rows = padded.reshape(count, padded.shape[1], -1)
    line = np.empty(rows.shape[2], np.float32)
    for n in range(count):
        for y in range(height):
            _row_gradients(patches[n], y, strengths, directions)
            line[:] = 0
            for x in range(width - 2):
                whole = np.uint32(directions[x])
                second = strengths[x] * (directions[x] - np.float32(whole))
                first = strengths[x] - second
                shifted = np.uint32(x + 1 + CELL // 2)
                right = (np.float32(shifted % CELL) + np.float32(0.5)) / np.float32(CELL)
                a = np.uint32(shifted // CELL * _DIRECTIONS + whole % _DIRECTIONS)
                b = np.uint32(shifted // CELL * _DIRECTIONS + (whole + 1) % _DIRECTIONS)
                line[a] += first - first * right
                line[b] += second - second * right
                line[a + _DIRECTIONS] += first * right
                line[b + _DIRECTIONS] += second * right
            upper, lower = rows[n, (y + CELL // 2) // CELL], rows[n, (y + CELL // 2) // CELL + 1]
            share = np.float32(((y + CELL // 2) % CELL + 0.5) / CELL)
            for i in range(len(line)):
                upper[i] += line[i] - line[i] * share
                lower[i] += line[i] * share


@kernel
def _normalise(padded: Array, cells: Array) -> None:
    """Divide by the gradient energy of each of the four 2 x 2 blocks around a cell, clip, and average."""
    count, height, width, _ = padded.shape
    energy, scale = np.empty((height, width), np.float32), np.empty((height - 1, width - 1), np.float32)
    for n in range(count):
        for y in range(height):
            for x in range(width):
                total = np.float32(0)
                for k in range(_ORIENTATIONS):
                    both = padded[n, y, x, k] + padded[n, y, x, k + _ORIENTATIONS]
                    total += both * both
                energy[y, x] = total
        for y in range(height - 1):
            for x in range(width - 1):
                block = energy[y, x] + energy[y, x + 1] + energy[y + 1, x] + energy[y + 1, x + 1]
                scale[y, x] = np.float32(1) / math.sqrt(block + _NOISE_ENERGY)
        for y in range(height - 2):
            for x in range(width - 2):
                a, b, c, d = scale[y, x], scale[y, x + 1], scale[y + 1, x], scale[y + 1, x + 1]
                out, bins = cells[n, y, x], padded[n, y + 1, x + 1]
                for k in range(_DIRECTIONS):
                    out[k] = bins[k]
                for k in range(_ORIENTATIONS):
                    out[_DIRECTIONS + k] = bins[k] + bins[k + _ORIENTATIONS]
                for k in range(cells.shape[3]):
                    v = out[k]
                    clipped = min(v * a, _CLIP) + min(v * b, _CLIP) + min(v * c, _CLIP) + min(v * d, _CLIP)
                    out[k] = clipped * np.float32(0.5)


@kernel
def _colours(patches: Array, cells: Array) -> None:
    count, height, width, _ = cells.shape
    sums = np.empty((3, width * CELL), np.float32)
    for n in range(count):
        for y in range(height):
            sums[:] = 0
            for channel in range(3):
                for row in range(y * CELL, (y + 1) * CELL):
                    for x in range(width * CELL):
                        sums[channel, x] += patches[n, channel, row, x]
            for x in range(width):
                blue = green = red = 0.0
                for column in range(x * CELL, (x + 1) * CELL):
                    blue, green, red = blue + sums[0, column], green + sums[1, column], red + sums[2, column]
                full = 255.0 * CELL * CELL
                grey = (blue + green + red) / (3 * full)
                red_green, blue_yellow = (red - green) / full, (blue - (red + green) / 2) / full
                # Weak colours count for more, and shadows for less.
                gain = 1 / (0.05 + 0.25 * grey + math.sqrt(red_green**2 + blue_yellow**2))
                cells[n, y, x, 0] = grey - 0.5
                cells[n, y, x, 1] = red_green * gain
                cells[n, y, x, 2] = blue_yellow * gain
