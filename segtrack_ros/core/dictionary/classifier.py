"""The discriminative likelihood: a linear model that tells the object from regions around it."""

import numpy as np

from segtrack_ros.core.arrays import Array

_RIDGE = 3e-4
_MIN_RATE = 0.003
_FIRST_STEPS, _STEPS = 40, 4


class Classifier:
    """Ridge regression of labels on vectors, over running means of their products."""

    def __init__(self, length: int) -> None:
        self.weights = np.zeros(length, np.float32)
        self._squares = np.zeros((length, length), np.float32)
        self._targets = np.zeros(length, np.float32)
        self._batches = 0

    def score(self, vectors: Array) -> Array:
        return vectors @ self.weights

    def learn(self, vectors: Array, labels: Array) -> None:
        """Add N x L float32 vectors with N labels, 1 on the object and 0 off it. Old batches fade slowly."""
        self._batches += 1
        rate = max(1 / self._batches, _MIN_RATE)
        weighted = vectors.T * np.float32(rate / len(vectors))
        self._squares *= 1 - rate
        self._squares += weighted @ vectors
        self._targets = (1 - rate) * self._targets + weighted @ labels.astype(np.float32)
        self._refine(_FIRST_STEPS if self._batches == 1 else _STEPS)

    def _refine(self, steps: int) -> None:
        """Conjugate gradients, from the last solution."""
        residual = self._targets - self._squares @ self.weights - _RIDGE * self.weights
        direction, energy = residual, float(residual @ residual)
        for _ in range(steps):
            if energy < 1e-16:
                break
            image = self._squares @ direction + _RIDGE * direction
            step = energy / float(direction @ image)
            self.weights += step * direction
            residual = residual - step * image
            previous, energy = energy, float(residual @ residual)
            direction = residual + energy / previous * direction
