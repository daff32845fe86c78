"""The steps of SLIC (Achanta et al.), from given seeds. A centre is a row of L, a, b, x, y."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel, unsigned

MAX_NEIGHBOURS = 16


@kernel
def assign(lab: Array, centres: Array, spacing: int, compactness: float) -> Array:
    """H x W int32: each pixel's nearest centre within `spacing`. `lab` is 3 x H x W float32."""
    _, height, width = lab.shape
    # The distance's float bits above the label, so that one integer minimum keeps both.
    unreached = np.int32(0x7FFFFFFF)
    label_bits = np.int32(0x3FFF)
    best = np.full((height, width), unreached, np.int32)
    weight = np.float32((compactness / spacing) ** 2)
    for k in range(len(centres)):
        light, red, yellow, cx, cy = centres[k, 0], centres[k, 1], centres[k, 2], centres[k, 3], centres[k, 4]
        span = min(2 * spacing + 2, width)
        left = min(max(int(cx) - spacing, 0), width - span)
        for y in range(max(int(cy + 0.5) - spacing, 0), min(int(cy + 0.5) + spacing + 1, height)):
            vertical = weight * (np.float32(y) - cy) ** 2
            for step in range(span):
                x = unsigned(left + step)
                distance = (lab[0, y, x] - light) ** 2 + (lab[1, y, x] - red) ** 2 + (lab[2, y, x] - yellow) ** 2
                distance += vertical + weight * (np.float32(np.int32(left + step)) - cx) ** 2
                key = np.int32((np.float32(distance).view(np.int32) & ~label_bits) | np.int32(k))
                best[y, x] = min(best[y, x], key)
    label = np.int32(0)
    for y in range(height):
        if y > 0:
            label = best[y - 1, 0]
        for x in range(width):
            if best[y, x] != unreached:
                label = np.int32(best[y, x] & label_bits)
            best[y, x] = label
    return best


@kernel
def measure(lab: Array, labels: Array, count: int) -> tuple[Array, Array]:
    """Each superpixel's centre (count x 5) and area."""
    sums = np.zeros((count, 6), np.float32)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            k = unsigned(labels[y, x])
            sums[k, 0] += lab[0, y, x]
            sums[k, 1] += lab[1, y, x]
            sums[k, 2] += lab[2, y, x]
            sums[k, 3] += np.float32(x)
            sums[k, 4] += np.float32(y)
            sums[k, 5] += np.float32(1)
    centres, areas = np.empty((count, 5), np.float32), np.empty(count, np.float32)
    for k in range(count):
        areas[k] = sums[k, 5]
        for column in range(5):
            centres[k, column] = sums[k, column] / max(sums[k, 5], np.float32(1))
    return centres, areas


@kernel
def seeds_for_gaps(lab: Array, centres: Array, spacing: int) -> Array:
    """New centres on the grid points that have no centre nearby: all of them, given none."""
    _, height, width = lab.shape
    rows, columns = max(round(height / spacing), 1), max(round(width / spacing), 1)
    step_y, step_x = height / rows, width / columns
    covered = np.zeros((rows, columns), np.bool_)
    for k in range(len(centres)):
        u, v = centres[k, 3] / step_x - 0.5, centres[k, 4] / step_y - 0.5
        for row in range(max(int(v), 0), min(int(v) + 2, rows)):
            for column in range(max(int(u), 0), min(int(u) + 2, columns)):
                covered[row, column] |= (row - v) ** 2 + (column - u) ** 2 < 0.8
    seeds, count = np.empty((rows * columns, 5), np.float32), 0
    for row in range(rows):
        for column in range(columns):
            if not covered[row, column]:
                x, y = int((column + 0.5) * step_x), int((row + 0.5) * step_y)
                for channel in range(3):
                    seeds[count, channel] = lab[channel, y, x]
                seeds[count, 3], seeds[count, 4] = x, y
                count += 1
    return seeds[:count]


@kernel
def borders(labels: Array, count: int) -> tuple[Array, Array]:
    """The pairs of touching superpixels (E x 2 int32) and their borders' lengths in pixels."""
    height, width = labels.shape
    # A small hash table for each superpixel, of its neighbours with a higher index.
    neighbours = np.full((count, MAX_NEIGHBOURS), -1, np.int32)
    lengths = np.zeros((count, MAX_NEIGHBOURS), np.float32)
    lows, highs = np.empty(2 * width + 1, np.int32), np.empty(2 * width + 1, np.int32)
    for y in range(height):
        found, below = 0, min(y + 1, height - 1)
        for x in range(width):
            for other in (labels[y, min(x + 1, width - 1)], labels[below, x]):
                lows[found], highs[found] = min(labels[y, x], other), max(labels[y, x], other)
                found += labels[y, x] != other
        for i in range(found):
            low, high = lows[i], highs[i]
            for probe in range(MAX_NEIGHBOURS):
                slot = ((high * 40503 >> 8) + probe) & (MAX_NEIGHBOURS - 1)
                if neighbours[low, slot] == high or neighbours[low, slot] < 0:
                    neighbours[low, slot] = high
                    lengths[low, slot] += 1
                    break
    pairs, pair_lengths = np.empty((lengths.size + 1, 2), np.int32), np.empty(lengths.size + 1, np.float32)
    found = 0
    for k in range(count):
        for slot in range(MAX_NEIGHBOURS):
            pairs[found, 0], pairs[found, 1], pair_lengths[found] = k, neighbours[k, slot], lengths[k, slot]
            found += neighbours[k, slot] >= 0
    return pairs[:found], pair_lengths[:found]
