"""The working window cut into small regions, as a graph."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.sparse import csr_matrix

from segtrack_ros.core.arrays import Array

SIDE = 8  # of a typical region, in working pixels


@dataclass(frozen=True, eq=False)
class Regions:
    """N regions, and the E pairs of them that touch."""

    labels: Array  # h x w: each pixel's region
    areas: Array  # N, in pixels
    pairs: Array  # 2 x E
    borders: Array  # E: the length of a pair's border
    edges: Array  # E: the mean step of colour across it

    @classmethod
    def cut(cls, picture: Array, lab: Array, zone: Array, offset: Array) -> "Regions":
        """Watershed basins from a grid of seeds at `offset`, split at the edge of the h x w bool `zone`."""
        seeds = np.zeros(np.add(picture.shape[:2], 2), np.int32)  # the watershed spoils a frame of one pixel
        grid = seeds[1 + offset[0] : -1 : SIDE, 1 + offset[1] : -1 : SIDE]
        grid[:] = np.arange(1, grid.size + 1).reshape(grid.shape)
        basins = cv2.watershed(cv2.copyMakeBorder(picture, 1, 1, 1, 1, cv2.BORDER_REPLICATE), seeds)[1:-1, 1:-1]
        basins = np.where(basins > 0, basins, cv2.dilate(basins.clip(0).astype(np.uint16), np.ones((3, 3), np.uint8)))
        keys: Array = 2 * basins + zone
        counts = np.bincount(keys.ravel())
        labels = (np.cumsum(counts > 0) - 1)[keys]
        areas = counts[counts > 0]

        first, second = (np.concatenate([labels[:, part].ravel(), labels[part].ravel()]) for part in np.s_[:-1, 1:])
        crossing = first != second
        steps = np.concatenate([step.ravel() for step in colour_steps(lab)])[crossing]
        first, second = first[crossing], second[crossing]
        keys = np.minimum(first, second) * len(areas) + np.maximum(first, second)
        keys, pair, borders = np.unique(keys, return_inverse=True, return_counts=True)
        return cls(labels, areas, np.array(np.divmod(keys, len(areas))), borders, np.bincount(pair, steps) / borders)

    def mean(self, image: Array) -> Array:
        """N: of an h x w image."""
        return np.bincount(self.labels.ravel(), image.ravel()) / self.areas

    def means(self, image: Array) -> Array:
        """N x C: of an h x w x C image."""
        return np.column_stack([self.mean(channel) for channel in np.moveaxis(image, 2, 0)])

    def touched_by(self, strokes: Array) -> Array:
        """N bool: the regions on which h x w bool strokes lie, but for those that they only graze."""
        painted = self.mean(strokes)
        return painted > 0.15 * painted.max()

    def matrix(self, values: Array) -> csr_matrix:
        """N x N, symmetric, with the E values at the pairs."""
        numbers = self._pair_numbers
        return csr_matrix((values[numbers.data], numbers.indices, numbers.indptr), shape=numbers.shape)

    @cached_property
    def _pair_numbers(self) -> csr_matrix:
        places = np.hstack([self.pairs, self.pairs[::-1]])
        return csr_matrix((np.tile(np.arange(len(self.borders)), 2), tuple(places)), shape=(len(self.areas),) * 2)


def colour_steps(lab: Array) -> tuple[Array, Array]:
    """The difference in colour from each pixel to the next on its right, and to the next below."""
    across, down = (np.sqrt(np.square(np.diff(lab, axis=axis)) @ np.ones(3, np.float32)) for axis in (1, 0))
    return across, down
