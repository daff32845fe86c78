"""A pretrained network's feature maps at each superpixel, each scaled to unit length."""


import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.observation import Observation
from segtrack_ros.core.xp import X

MEMORY = int(X("nm", 6))
PERMANENT = True
_SCALES = [X("w0", 0.5), X("w1", 0.6), X("w2", 0.7)]


def features(observation: Observation) -> Array | None:
    if observation.feature_maps is None:
        return None
    sampled = []
    for feature_map, scale in zip(observation.feature_maps, _SCALES):
        stride = round(observation.picture.window.width / feature_map.shape[1])
        values = _sample(np.ascontiguousarray(feature_map), observation.superpixels.positions / np.float32(stride))
        if X("ncen", 0):
            values -= values.mean(axis=0)
        sampled.append(values * (np.float32(scale * X("ns", 1)) / np.sqrt(np.einsum("kc,kc->k", values, values) + np.float32(1e-6)))[:, None])
    return np.hstack(sampled)


@kernel
def _sample(feature_map: Array, points: Array) -> Array:
    height, width, channels = feature_map.shape
    values = np.empty((len(points), channels), np.float32)
    for k in range(len(points)):
        x, y = min(points[k, 0], width - 1.001), min(points[k, 1], height - 1.001)
        column, row = int(x), int(y)
        fx, fy = np.float32(x - column), np.float32(y - row)
        for c in range(channels):
            upper = feature_map[row, column, c] + fx * (feature_map[row, column + 1, c] - feature_map[row, column, c])
            lower = feature_map[row + 1, column, c] + fx * (feature_map[row + 1, column + 1, c] - feature_map[row + 1, column, c])
            values[k, c] = upper + fy * (lower - upper)
    return values
