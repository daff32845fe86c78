"""From the regions' log-odds to a boundary between pixels."""

import cv2
import maxflow
import numpy as np
from scipy.special import expit

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.outline.canvas import Canvas
from segtrack_ros.core.outline.linear import Weights
from segtrack_ros.core.outline.regions import colour_steps

_BLUR = 1.0  # working pixels over which the regions' borders are in doubt
_BINS = 16  # of each colour channel
_FORBIDDEN = 1e3


def cut(canvas: Canvas, log_odds: Array, weights: Weights) -> Array:
    """h x w bool: the minimum cut of the h x w log-odds, each pixel's own colour, and a cost of border."""
    log_odds = cv2.GaussianBlur(log_odds, (0, 0), _BLUR)
    log_odds = log_odds + weights["bias"] + weights["colour"] * _colour_log_odds(canvas.picture, expit(log_odds))
    log_odds[~canvas.allowed], log_odds[canvas.on] = -_FORBIDDEN, _FORBIDDEN
    reach = Box.of_mask(canvas.allowed)
    assert reach is not None
    rows, columns = Box.around(*reach.centre, reach.w + 2, reach.h + 2).slices()  # all beyond is background
    found, log_odds = np.zeros(log_odds.shape, bool), log_odds[rows, columns]
    graph = maxflow.GraphFloat(log_odds.size, 2 * log_odds.size)
    nodes = graph.add_grid_nodes(log_odds.shape)
    for steps, neighbour, padding in zip(colour_steps(canvas.lab), (5, 7), ((0, 1), (1, 0)), strict=True):
        ties = weights["border"] / (1 + np.square(steps / (steps.mean() + 1e-3)))
        ties = np.pad(ties, [(0, extra) for extra in padding])[rows, columns]
        structure = (np.arange(9) == neighbour).reshape(3, 3)
        graph.add_grid_edges(nodes, ties, structure, symmetric=True)
    graph.add_grid_tedges(nodes, np.maximum(-log_odds, 0), np.maximum(log_odds, 0))
    graph.maxflow()
    found[rows, columns] = graph.get_grid_segments(nodes)
    return found


def _colour_log_odds(picture: Array, belief: Array) -> Array:
    bins = (picture // (256 // _BINS)) @ (_BINS ** np.arange(3))
    on, off = (np.bincount(bins.ravel(), share.ravel()) + 2 for share in (belief, 1 - belief))
    return np.log(on / off)[bins]
