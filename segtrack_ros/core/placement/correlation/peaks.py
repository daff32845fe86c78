"""Peaks of sampled responses."""

import numpy as np

from segtrack_ros.core.arrays import Array


def refined_peak(values: Array, index: int) -> float:
    """Where the parabola through a maximum of a 1D array and its two neighbours peaks."""
    if not 0 < index < len(values) - 1:
        return float(index)
    before, peak, after = values[index - 1 : index + 2].tolist()
    curvature = 2 * peak - before - after
    return index + (float(np.clip((after - before) / (2 * curvature), -0.5, 0.5)) if curvature > 0 else 0.0)
