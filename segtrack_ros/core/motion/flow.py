"""Dense optical flow between an object's windows in two frames."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import FlowSettings
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.window import warp


def source_map(
    grey: Array, previous_grey: Array, guess: Array, settings: FlowSettings, hint: Array | None = None
) -> Array:
    """H x W x 2 float32: where each pixel of `grey` was in `previous_grey`, as x and y.

    `guess` is the 3 x 3 matrix that holds for the object as a whole; only the rest is left to the flow.
    `hint` is a shift beside that, in x and y, for the flow to try as well.
    """
    aligned = warp(previous_grey, guess, (grey.shape[1], grey.shape[0]))
    flow = _tvl1(grey, aligned) if settings.method == "tvl1" else _dis(grey, aligned, settings, hint)
    return _compose(flow, guess.astype(np.float32))


def _dis(grey: Array, other: Array, settings: FlowSettings, hint: Array | None) -> Array:
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(settings.level)
    dis.setPatchSize(settings.patch)
    dis.setPatchStride(settings.stride)
    dis.setGradientDescentIterations(settings.descent)
    dis.setVariationalRefinementIterations(settings.refinements)
    start = None
    if hint is not None and hint.any():
        start = cv2.merge([np.full(grey.shape, shift, np.float32) for shift in hint])
    return dis.calc(grey, other, start)  # type: ignore[arg-type]


def _tvl1(grey: Array, other: Array) -> Array:
    from skimage.registration import optical_flow_tvl1  # slow to import, and only the paper preset needs it

    down, right = optical_flow_tvl1(grey, other)
    return np.dstack([right, down]).astype(np.float32)


@kernel
def _compose(flow: Array, matrix: Array) -> Array:
    for y in range(flow.shape[0]):
        for x in range(flow.shape[1]):
            u, v = np.float32(x) + flow[y, x, 0], np.float32(y) + flow[y, x, 1]
            flow[y, x, 0] = matrix[0, 0] * u + matrix[0, 1] * v + matrix[0, 2]
            flow[y, x, 1] = matrix[1, 0] * u + matrix[1, 1] * v + matrix[1, 2]
    return flow
