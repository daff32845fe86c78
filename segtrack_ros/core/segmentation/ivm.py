"""The import vector machine (Zhu and Hastie) and its incremental form (Roscher et al., section 2.1).

Kernel logistic regression on a few import vectors: minimise mean cross-entropy + (lambda / 2) a'Ra, where R is
the kernel among them. The kernel is exp(-|x - y|^2), so features come scaled.
"""

import numpy as np

from segtrack_ros.core.arrays import Array, sigmoid
from segtrack_ros.core.config import LearnerSettings
from segtrack_ros.core.jit import kernel

CHANCE = float(np.log(2))  # the objective of a model that knows nothing
BATCH_CANDIDATES = 150
BATCH_ROUNDS = 30
MIN_RELATIVE_GAIN = 1e-3
# Added to the Hessian alone: it steadies float32 steps without moving the optimum.
DAMPING = 1e-6


def gaussian_kernel(rows: Array, columns: Array) -> Array:
    """len(rows) x len(columns) float32."""
    products = rows @ columns.T
    _to_exponents(products, rows, columns)
    return np.exp(products, out=products)


class ImportVectorMachine:
    """A two-class model in bounded memory. Samples are N x D float32; labels are N bools."""

    def __init__(self, samples: Array, labels: Array, settings: LearnerSettings, rng: np.random.Generator) -> None:
        """The batch learner: rounds of greedy selection until they gain nothing."""
        self.settings, self._rng = settings, rng
        self.samples, self.targets = samples, labels.astype(np.float32)
        self.import_vectors, self.weights = samples[:0], np.zeros(0, np.float32)
        self.objective = CHANCE
        for _ in range(BATCH_ROUNDS):
            if self.improve(BATCH_CANDIDATES, settings.additions) < MIN_RELATIVE_GAIN:
                break

    def logits(self, samples: Array) -> Array:
        return self.weights @ gaussian_kernel(self.import_vectors, samples)

    def update(self, samples: Array, labels: Array, capacity: int, permanent: int = 0) -> None:
        """The four incremental steps. The first `permanent` training vectors are never removed."""
        self.samples = np.concatenate([self.samples, samples])
        self.targets = np.concatenate([self.targets, labels.astype(np.float32)])
        self.improve(self.settings.candidates, self.settings.additions)
        self._forget(capacity, permanent, newest=len(samples))

    def improve(self, candidates: int, additions: int) -> float:
        """One IRLS step that also adds and removes import vectors. Returns the objective's relative fall."""
        held = len(self.weights)
        responses = gaussian_kernel(self.import_vectors, self.samples)
        logits = self.weights @ responses
        probabilities = sigmoid(logits)
        errors = probabilities - self.targets
        # Badly fitted samples are the likeliest to help.
        drawn = self.samples[np.argsort(-np.abs(errors) * self._rng.random(len(errors), np.float32))[:candidates]]
        vectors = np.concatenate([self.import_vectors, drawn])
        responses = np.concatenate([responses, gaussian_kernel(drawn, self.samples)])
        penalty = np.float32(self.settings.regularisation) * gaussian_kernel(vectors, vectors)
        weights = np.concatenate([self.weights, np.zeros(len(drawn), np.float32)])

        scaled = responses * np.sqrt(probabilities * (1 - probabilities) / len(logits))
        hessian = (scaled @ scaled.T + penalty).astype(np.float64)
        gradient = responses @ errors / len(logits) + penalty @ weights
        before = self._objective(logits, weights, penalty)
        proposal = _select(
            hessian, gradient, weights, held, additions, self.settings.import_vectors, MIN_RELATIVE_GAIN * before
        )
        after = self._objective(proposal @ responses, proposal, penalty)
        for _ in range(4):  # a Newton step can overshoot where new samples contradict a confident model
            if after <= 1.02 * before:
                break
            proposal = np.where(proposal != 0, 0.5 * (proposal + weights), proposal)
            after = self._objective(proposal @ responses, proposal, penalty)
        if after > 1.02 * before:
            proposal = 0.8 * weights
            after = self._objective(0.8 * logits, proposal, penalty)
        self.import_vectors, self.weights = vectors[proposal != 0], proposal[proposal != 0]
        self.objective = after
        return 1 - after / before

    def _objective(self, logits: Array, weights: Array, penalty: Array) -> float:
        losses = np.log1p(np.exp(-np.abs(logits))) + np.maximum(logits, 0) - self.targets * logits
        return float(losses.sum() / len(losses) + 0.5 * weights @ penalty @ weights) + 1e-9

    def _forget(self, capacity: int, permanent: int, newest: int) -> None:
        excess = len(self.samples) - capacity
        if excess <= 0:
            return
        worth = self._cooks_distances() if self.settings.forget == "cook" else self._rng.random(len(self.samples))
        worth[len(worth) - newest :] += 1e6
        worth[:permanent] = np.inf
        kept = worth >= np.partition(worth, excess)[excess]
        kept[np.flatnonzero(kept)[capacity:]] = False  # ties
        self.samples, self.targets = self.samples[kept], self.targets[kept]

    def _cooks_distances(self) -> Array:
        """How far the fit would move without each training vector."""
        responses = gaussian_kernel(self.import_vectors, self.samples).astype(np.float64)
        probabilities = sigmoid(self.weights @ responses)
        variances = probabilities * (1 - probabilities)
        penalty = self.settings.regularisation * gaussian_kernel(self.import_vectors, self.import_vectors)
        hessian = (responses * variances) @ responses.T + len(variances) * (penalty + DAMPING * np.eye(len(penalty)))
        influence = (responses * np.linalg.solve(hessian, responses)).sum(axis=0)
        return (self.targets - probabilities) ** 2 * influence / (1 - variances * influence) ** 2


@kernel
def _to_exponents(products: Array, rows: Array, columns: Array) -> None:
    """Turn dot products into minus squared distances, bounded so that no denormal numbers follow."""
    norms = np.zeros(len(columns), np.float32)
    for j in range(len(columns)):
        for d in range(columns.shape[1]):
            norms[j] += columns[j, d] ** 2
    for i in range(len(rows)):
        norm = np.float32(0)
        for d in range(rows.shape[1]):
            norm += rows[i, d] ** 2
        for j in range(len(columns)):
            products[i, j] = max(np.float32(2) * products[i, j] - norm - norms[j], np.float32(-25))


@kernel
def _select(
    hessian: Array, gradient: Array, weights: Array, held: int, additions: int, most: int, min_gain: float
) -> Array:
    """The Newton step's weights, zero for vectors not chosen. The first `held` are the present import vectors.

    Sweeping a vector into the system extends the bordered inverse. What a candidate would gain and what an import
    vector's removal would cost can then both be read off its diagonal entry and its right-hand side.
    """
    size = len(weights)
    system = np.empty((size, size + 1))
    for i in range(size):
        hessian[i, i] += DAMPING
        system[i, size] = -gradient[i]
        for j in range(size):
            system[i, j] = hessian[i, j]
            system[i, size] += hessian[i, j] * weights[j]
    chosen = np.zeros(size, np.bool_)
    for i in range(held):
        if system[i, i] > DAMPING / 2:
            _sweep(system, chosen, i)
    for _ in range(additions):
        best, best_gain = -1, min_gain
        for i in range(held, size):
            gain = system[i, size] ** 2 / (2 * system[i, i])
            if not chosen[i] and system[i, i] > 4 * DAMPING and gain > best_gain:
                best, best_gain = i, gain
        if best >= 0:
            _sweep(system, chosen, best)
    while True:
        worst, least_loss, count = -1, np.inf, 0
        for i in range(size):
            count += chosen[i]
            if chosen[i] and system[i, size] ** 2 / (2 * system[i, i]) < least_loss:
                worst, least_loss = i, system[i, size] ** 2 / (2 * system[i, i])
        if worst < 0 or (count <= most and (additions == 0 or least_loss >= min_gain / 2)):
            break
        _sweep(system, chosen, worst)
    proposal = np.zeros(size, np.float32)
    for i in range(size):
        if chosen[i]:
            proposal[i] = system[i, size]
    return proposal


@kernel
def _sweep(system: Array, chosen: Array, pivot: int) -> None:
    """Gauss-Jordan exchange: takes a vector into the solved part of the system, or out again."""
    inverse = 1 / system[pivot, pivot]
    system[pivot, pivot] = 1.0
    row = system[pivot] * inverse
    for i in range(len(system)):
        factor = system[i, pivot]
        system[i, pivot] = 0.0
        for j in range(len(row)):
            system[i, j] -= factor * row[j]
    for j in range(len(row)):
        system[pivot, j] = row[j]
    chosen[pivot] = not chosen[pivot]
