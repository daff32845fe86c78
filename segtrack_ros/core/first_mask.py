"""The full mask that a mark stands for."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.outline import outline


def first_mask(frame: Frame, mark: Mark, seed: int) -> Array:
    """H x W bools, never empty."""
    if mark.mask is not None:
        return np.ascontiguousarray(mark.mask != 0)
    return outline(frame.left, mark, None, seed)
