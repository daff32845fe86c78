"""A pretrained network's feature maps at each superpixel, each scaled to a fixed length."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.segmentation.observation import Observation

MEMORY = 3
PERMANENT = True
_LENGTHS = (0.45, 0.55, 0.65)  # from the finest map to the coarsest


def features(observation: Observation) -> Array | None:
    if observation.feature_maps is None:
        return None
    positions, width = observation.superpixels.positions, observation.picture.window.width
    return np.hstack(
        [
            _sample(np.ascontiguousarray(feature_map), positions * np.float32(feature_map.shape[1] / width), length)
            for feature_map, length in zip(observation.feature_maps, _LENGTHS, strict=True)
        ]
    )


@kernel
def _sample(feature_map: Array, points: Array, length: float) -> Array:
    height, width, channels = feature_map.shape
    values = np.empty((len(points), channels), np.float32)
    for k in range(len(points)):
        x, y = min(points[k, 0], width - 1.001), min(points[k, 1], height - 1.001)
        column, row = int(x), int(y)
        fx, fy = np.float32(x - column), np.float32(y - row)
        for c in range(channels):
            upper = feature_map[row, column, c] + fx * (feature_map[row, column + 1, c] - feature_map[row, column, c])
            lower = feature_map[row + 1, column, c] + fx * (
                feature_map[row + 1, column + 1, c] - feature_map[row + 1, column, c]
            )
            values[k, c] = upper + fy * (lower - upper)
        values[k] *= np.float32(length / np.sqrt((values[k] ** 2).sum() + 1e-6))
    return values
