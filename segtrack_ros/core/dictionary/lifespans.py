"""Algorithm 1, over three spans of frames. Arrays hold one template a row: the slides' D and Y transposed."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.dictionary.coding import update_atoms

PRIOR = 1.0  # the starting templates count as this many samples each, which keeps the sum of c c' invertible
_BLOCK_GROWTH = 2**0.25


class LongDictionary:
    """Learned from every frame. `atoms` is K x L float32, with rows of unit norm."""

    def __init__(self, atoms: Array, sparsity: float) -> None:
        self.atoms = atoms.copy()
        self._sparsity = sparsity
        self._restart(atoms, PRIOR)

    def learn(self, samples: Array) -> Array:
        """Learn one frame's M x L float32 samples, and return the M x K codes that they were given."""
        codes = np.empty((len(samples), len(self.atoms)), np.float32)
        update_atoms(samples, self._sparsity, self.atoms, self._inverse, self._products, codes)
        return codes

    def _restart(self, atoms: Array, weight: float) -> None:
        self._inverse: Array = np.eye(len(atoms)) / weight  # C
        self._products = np.multiply(atoms, weight, dtype=np.float64)  # Y


class ShortDictionary(LongDictionary):
    """Learned from the last frame alone, starting from that frame's own samples."""

    def learn(self, samples: Array) -> Array:
        self.atoms[:] = samples[np.arange(len(self.atoms)) % len(samples)]
        self._restart(self.atoms, PRIOR)
        return super().learn(samples)


@dataclass
class _Block:
    """The sums of c c' and c y' over consecutive frames."""

    first_frame: int
    squares: Array
    products: Array


class MiddleDictionary(LongDictionary):
    """Learned from frames t/2 to t.

    Sums are kept in blocks, each a fifth longer than the last, and a block is forgotten once it lies wholly before
    t/2. So the span starts between 0.42 t and t/2, and six blocks suffice for any t.
    """

    def __init__(self, atoms: Array, sparsity: float) -> None:
        super().__init__(atoms, sparsity)
        self.blocks: deque[_Block] = deque()
        self._frames = 0

    def learn(self, samples: Array) -> Array:
        self._frames += 1
        if not self.blocks or self._frames >= self.blocks[-1].first_frame * _BLOCK_GROWTH:
            count = len(self.atoms)
            self.blocks.append(_Block(self._frames, np.zeros((count, count)), np.zeros(self.atoms.shape)))
        if len(self.blocks) > 1 and self.blocks[1].first_frame <= self._frames / 2:
            self._forget_oldest_block()
        codes = super().learn(samples)
        self.blocks[-1].squares += codes.T @ codes
        self.blocks[-1].products += codes.T @ samples
        return codes

    def _forget_oldest_block(self) -> None:
        self.blocks.popleft()
        self._restart(self.atoms, PRIOR)
        self._products += sum(block.products for block in self.blocks)
        self._inverse = np.linalg.inv(PRIOR * np.eye(len(self.atoms)) + sum(block.squares for block in self.blocks))


DICTIONARIES = {"short": ShortDictionary, "middle": MiddleDictionary, "long": LongDictionary}
