"""What an object looks like: the dictionaries of all lifespans, side by side."""

from collections.abc import Sequence

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import DictionarySettings
from segtrack_ros.core.dictionary.affine import states_of, units_of
from segtrack_ros.core.dictionary.coding import sparse_codes
from segtrack_ros.core.dictionary.lifespans import DICTIONARIES
from segtrack_ros.core.dictionary.patches import ALL_VISIBLE, CELLS, CHANNELS, describe, normalise, visible_cells

_JITTER = np.array([0.015, 0.015, 0.015, 0.01, 0.02, 0.0])  # of the learned samples around the object's state
_MIN_VISIBLE_TO_COMPARE = CELLS // 8
_MIN_VISIBLE_TO_LEARN = CELLS // 2


class TemplateModel:
    """Images are H x W x 3 (BGR) or H x W uint8. `visible` maps the box at any size: zero where it is hidden."""

    def __init__(self, image: Array, box: Box, settings: DictionarySettings, rng: np.random.Generator) -> None:
        self._settings, self._rng = settings, rng
        self._atoms = describe(image, self._around(states_of([box])[0], settings.atoms))
        self._first = self._atoms[:1]
        kinds = (kind for name, kind in DICTIONARIES.items() if name in settings.lifespans)
        self._dictionaries = [kind(self._atoms, settings.sparsity) for kind in kinds]

    def similarity(self, image: Array, boxes: Sequence[Box] | Array, visible: Array | None = None) -> Array:
        """For each box, the share from 0 to 1 of its visible cells' energy that the templates explain."""
        cells = visible_cells(visible)
        if cells.sum() < _MIN_VISIBLE_TO_COMPARE:
            return np.zeros(len(boxes), np.float32)
        return self._explained(self._visible_atoms(cells), describe(image, states_of(boxes), cells))

    def identity(self, vector: Array) -> float:
        """The share of one vector's energy that the dictionary of the longest lifespan explains."""
        atoms = self._dictionaries[-1].atoms if self._dictionaries else self._first
        return float(self._explained(atoms, vector[None])[0])

    def agreement(self, vectors: Array) -> Array:
        """Like `similarity`, but each dictionary explains the vectors alone, and the shares are averaged.

        Together they would explain a drifting box well, since the short one has just learned it.
        """
        parts = [dictionary.atoms for dictionary in self._dictionaries] or [self._atoms]
        return np.mean([self._explained(atoms, vectors) for atoms in parts], axis=0)

    def learn(self, image: Array, box: Box, visible: Array | None = None) -> None:
        """Hidden cells are filled in from the templates. Nothing is learned when most are hidden."""
        self.learn_state(image, states_of([box])[0], visible_cells(visible))

    def learn_state(self, image: Array, state: Array, cells: Array = ALL_VISIBLE) -> None:
        if not self._dictionaries or cells.sum() < _MIN_VISIBLE_TO_LEARN:
            return
        samples = describe(image, self._around(state, self._settings.samples), cells)
        if not samples.any():
            return
        if not cells.all():
            samples = self._completed(samples, cells)
        for dictionary in self._dictionaries:
            dictionary.learn(samples)
        self._atoms = np.concatenate([self._first, *(dictionary.atoms for dictionary in self._dictionaries)])

    def _explained(self, atoms: Array, vectors: Array) -> Array:
        """One minus the squared error of each vector's sparse reconstruction."""
        return sparse_codes(atoms, vectors, self._settings.sparsity)[1].clip(0, 1)

    def _around(self, state: Array, count: int) -> Array:
        """The state itself, then slightly displaced ones."""
        steps = self._rng.standard_normal((count, 6)) * _JITTER * units_of(state)
        steps[0] = 0
        return state + steps

    def _visible_atoms(self, cells: Array) -> Array:
        if cells is ALL_VISIBLE:
            return self._atoms
        atoms = self._atoms.copy()
        normalise(atoms, cells)
        return atoms

    def _completed(self, samples: Array, cells: Array) -> Array:
        codes = sparse_codes(self._visible_atoms(cells), samples, self._settings.sparsity)[0]
        filling = codes @ self._atoms
        normalise(filling, ALL_VISIBLE)
        completed = samples * np.sqrt(cells.mean()) + filling * np.tile(1 - cells, CHANNELS)
        normalise(completed, ALL_VISIBLE)
        return completed
