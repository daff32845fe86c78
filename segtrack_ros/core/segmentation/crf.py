"""The conditional random field over superpixels (Roscher et al., equations 1 and 3).

Unary terms are logits: the energy of the background label minus that of the object label.
"""

import maxflow
import numpy as np

from segtrack_ros.core.arrays import Array, sigmoid
from segtrack_ros.core.config import CrfSettings
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.segmentation.superpixels import Superpixels


class Crf:
    """The terms of one frame that do not depend on the models."""

    def __init__(self, superpixels: Superpixels, previous_labels: Array | None, settings: CrfSettings) -> None:
        self._pairs, lengths = superpixels.borders
        self._costs = np.float32(settings.spatial / typical_length(lengths)) * lengths
        if settings.contrast > 0:
            self._costs *= _colour_affinities(superpixels.centres, self._pairs, settings.contrast)
        self._temporal: Array = np.zeros(len(superpixels), np.float32)
        if previous_labels is not None:
            self._temporal = np.float32(settings.temporal) * temporal_logits(superpixels, previous_labels)

    def classify(self, logits: Array) -> Array:
        """Each superpixel's log-odds given its neighbours' optimal labels. The sign is its own optimal label."""
        costs = self._costs * np.float32(discrimination(logits))
        unary = (logits + self._temporal).astype(np.float32)
        return _local_marginals(unary, self._pairs, costs, minimum_cut(unary, self._pairs, costs))


def discrimination(logits: Array) -> float:
    """w_dis, from the highest posterior."""
    highest = sigmoid(logits.max())
    return float(1 - 4 * highest * (1 - highest))


def typical_length(lengths: Array) -> float:
    """The mode of a beta distribution fitted by moments; the mean where it has no inner mode."""
    if len(lengths) == 0:
        return 1.0
    limit = float(lengths.max()) + 1
    mean, variance = float(lengths.mean()) / limit, float(lengths.var()) / limit**2
    total = mean * (1 - mean) / max(variance, 1e-9) - 1
    mode = (mean * total - 1) / (total - 2) if min(mean, 1 - mean) * total > 1 else mean
    return limit * max(mode, mean / 2)


def temporal_logits(superpixels: Superpixels, previous_labels: Array) -> Array:
    """Equation 3, with both centres taken relative to the window's mean centre, so that the cosine can vary."""
    origin = superpixels.centres[:, :3].mean(axis=0)
    return _temporal_logits(superpixels.centres, superpixels.predicted, origin, superpixels.parents, previous_labels)


def minimum_cut(unary: Array, pairs: Array, costs: Array) -> Array:
    """The labels (K bools) of least energy. Only nodes that their neighbours could sway enter the graph."""
    labels, open_nodes, open_unary, open_pairs, open_costs = _reduce(unary, pairs, costs)
    if len(open_nodes):
        graph = maxflow.GraphFloat(len(open_nodes), len(open_pairs))
        nodes = graph.add_nodes(len(open_nodes))
        graph.add_grid_tedges(nodes, np.maximum(-open_unary, 0), np.maximum(open_unary, 0))
        graph.add_edges(open_pairs[:, 0], open_pairs[:, 1], open_costs, open_costs)
        graph.maxflow()
        labels[open_nodes] = graph.get_grid_segments(nodes)
    return labels


@kernel
def _temporal_logits(centres: Array, predicted: Array, origin: Array, parents: Array, previous: Array) -> Array:
    logits = np.zeros(len(centres), np.float32)
    for k in range(len(centres)):
        if parents[k] >= 0:
            product = now = expected = 1e-6
            for channel in range(3):
                a, b = centres[k, channel] - origin[channel], predicted[k, channel] - origin[channel]
                product, now, expected = product + a * b, now + a * a, expected + b * b
            preference = 2 * abs(product) / np.sqrt(now * expected) - 1
            logits[k] = preference if previous[parents[k]] else -preference
    return logits


@kernel
def _colour_affinities(centres: Array, pairs: Array, contrast: float) -> Array:
    """1 between equal colours, and a half at `contrast` times the mean squared difference."""
    differences = np.zeros(len(pairs), np.float32)
    total = 1e-6
    for e in range(len(pairs)):
        for channel in range(3):
            differences[e] += (centres[pairs[e, 0], channel] - centres[pairs[e, 1], channel]) ** 2
        total += differences[e]
    for e in range(len(pairs)):
        differences[e] = 1 / (1 + differences[e] * len(pairs) / (contrast * total))
    return differences


@kernel
def _reduce(unary: Array, pairs: Array, costs: Array) -> tuple[Array, Array, Array, Array, Array]:
    """Settle each node whose unary term outweighs all its edges, and fold it into its neighbours' terms."""
    sway = np.zeros(len(unary))
    for e in range(len(pairs)):
        sway[pairs[e, 0]] += costs[e]
        sway[pairs[e, 1]] += costs[e]
    labels, index = np.empty(len(unary), np.bool_), np.full(len(unary), -1, np.int32)
    open_nodes, open_unary, count = np.empty(len(unary), np.intp), np.empty(len(unary)), 0
    for k in range(len(unary)):
        labels[k] = unary[k] > 0
        if abs(unary[k]) < sway[k]:
            index[k], open_nodes[count], open_unary[count] = count, k, unary[k]
            count += 1
    open_pairs, open_costs, edges = np.empty_like(pairs), np.empty(len(pairs)), 0
    for e in range(len(pairs)):
        a, b = pairs[e, 0], pairs[e, 1]
        if index[a] >= 0 and index[b] >= 0:
            open_pairs[edges, 0], open_pairs[edges, 1], open_costs[edges] = index[a], index[b], costs[e]
            edges += 1
        elif index[a] >= 0:
            open_unary[index[a]] += costs[e] if labels[b] else -costs[e]
        elif index[b] >= 0:
            open_unary[index[b]] += costs[e] if labels[a] else -costs[e]
    return labels, open_nodes[:count], open_unary[:count], open_pairs[:edges], open_costs[:edges]


@kernel
def _local_marginals(unary: Array, pairs: Array, costs: Array, labels: Array) -> Array:
    logits = unary.copy()
    for e in range(len(pairs)):
        a, b = pairs[e, 0], pairs[e, 1]
        logits[a] += costs[e] if labels[b] else -costs[e]
        logits[b] += costs[e] if labels[a] else -costs[e]
    return logits
