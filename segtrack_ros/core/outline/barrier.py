"""The minimum barrier distance, which unlike a sum of steps does not grow along a textured way."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel

_UNREACHED = 1e9
_SWEEPS = 4


@kernel
def barrier_distance(image: Array, sources: Array) -> Array:
    """h x w: the least range of an image's values on any way from the bool sources, as raster sweeps estimate it."""
    rows, columns = image.shape
    distance, highest, lowest = np.where(sources, 0.0, _UNREACHED), image.copy(), image.copy()
    for sweep in range(_SWEEPS):
        step = 1 - 2 * (sweep % 2)
        for y in range(rows) if step > 0 else range(rows - 1, -1, -1):
            for x in range(columns) if step > 0 else range(columns - 1, -1, -1):
                for v, u in ((y - step, x), (y, x - step)):
                    if 0 <= v < rows and 0 <= u < columns and distance[v, u] < _UNREACHED:
                        high, low = max(highest[v, u], image[y, x]), min(lowest[v, u], image[y, x])
                        if high - low < distance[y, x]:
                            distance[y, x], highest[y, x], lowest[y, x] = high - low, high, low
    return distance
