"""SLIC superpixels that keep their identity from frame to frame (Roscher et al., section 3.2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import SuperpixelSettings
from segtrack_ros.core.jit import kernel, unsigned
from segtrack_ros.core.segmentation import slic, superpixel_motion
from segtrack_ros.core.window import Window

FIRST_ITERATIONS = 4
MAX_COUNT = 8000  # half of what a label's bits in `slic.assign` can hold, since all may split


@dataclass(frozen=True, eq=False)
class Superpixels:
    """K superpixels of one window."""

    window: Window
    next_id: int
    labels: Array  # H x W int32, 0 to K - 1
    centres: Array  # K x 5: mean L, a, b, x, y
    areas: Array  # K
    predicted: Array  # K x 5: the centres that tracking expected
    parents: Array  # K: the index in the previous frame, or -1 for a newly seen region
    ids: Array  # K: kept for life; one half of a split keeps it
    filters: Array  # K x 3 x 5, see superpixel_motion

    def __len__(self) -> int:
        return len(self.areas)

    @property
    def positions(self) -> Array:
        return self.centres[:, 3:]

    @cached_property
    def borders(self) -> tuple[Array, Array]:
        """Pairs of neighbours (E x 2) and their borders' lengths."""
        return slic.borders(self.labels, len(self))

    def mean(self, image: Array) -> Array:
        """K means of an H x W float32 image, leaving out NaN; NaN where under a quarter is left."""
        return _mean(self.labels, image, self.areas)

    def mean_and_deviation(self, image: Array) -> Array:
        """K x 6 for an H x W x 3 uint8 image."""
        return _mean_and_deviation(self.labels, image, self.areas)

    def at_centres(self, image: Array) -> Array:
        columns, rows = (self.positions + 0.5).astype(np.intp).T
        return image[rows, columns]

    def paint(self, values: Array) -> Array:
        """H x W: each pixel's superpixel's value."""
        return values.take(self.labels, mode="clip")


def track_superpixels(
    lab: Array,
    window: Window,
    settings: SuperpixelSettings,
    previous: Superpixels | None = None,
    source: Array | None = None,
) -> Superpixels:
    """Superpixels of `lab` (3 x H x W float32), seeded by `previous` as moved by the flow's `source` map."""
    spacing = max(settings.spacing, int(np.sqrt(window.width * window.height / MAX_COUNT * 2)))
    if previous is None or source is None:
        seeds, parents, filters = np.empty((0, 5), np.float32), np.empty(0, np.intp), np.empty((0, 3, 5))
        ids, next_id, iterations = np.empty(0, np.int64), 0, FIRST_ITERATIONS
    else:
        filters = previous.filters.copy()
        seeds = superpixel_motion.advance(
            filters, previous.centres, previous.labels, source, previous.window.to_image, window.to_image
        )
        seeds, parents, is_new = _split_and_merge(seeds, previous.areas, window.size, spacing)
        ids, filters = np.where(is_new, -1, previous.ids[parents]), filters[parents]
        next_id, iterations = previous.next_id, settings.iterations
    born = slic.seeds_for_gaps(lab, seeds, spacing)
    none = np.full(len(born), -1)
    seeds, parents, ids = np.concatenate([seeds, born]), np.concatenate([parents, none]), np.concatenate([ids, none])
    filters = np.concatenate([filters, superpixel_motion.new_filters(len(born))])
    unnamed = np.flatnonzero(ids < 0)
    ids[unnamed] = next_id + np.arange(len(unnamed))

    centres = seeds
    for _ in range(iterations):
        labels = slic.assign(lab, centres, spacing, settings.compactness)
        centres, areas = slic.measure(lab, labels, len(centres))
        centres[areas == 0] = seeds[areas == 0]
    alive = areas > 0
    if not alive.all():
        labels = (np.cumsum(alive, dtype=np.int32) - np.int32(1)).take(labels, mode="clip")
    kept = (values[alive] for values in (centres, areas, seeds, parents, ids, filters))
    return Superpixels(window, next_id + len(unnamed), labels, *kept)


@kernel
def _split_and_merge(centres: Array, areas: Array, size: tuple[int, int], spacing: int) -> tuple[Array, Array, Array]:
    """Seeds, each one's parent, and which are new. An undersized superpixel gets none: its neighbours absorb it."""
    seeds = np.empty((2 * len(centres), 5), np.float32)
    parents, is_new = np.empty(len(seeds), np.intp), np.empty(len(seeds), np.bool_)
    count = 0
    for k in range(len(centres)):
        if areas[k] < 0.45 * spacing**2 or not (0 <= centres[k, 3] < size[0] and 0 <= centres[k, 4] < size[1]):
            continue
        halves = 2 if areas[k] > 1.7 * spacing**2 and count < MAX_COUNT else 1
        for half in range(halves):
            for column in range(5):
                seeds[count, column] = centres[k, column]
            seeds[count, 3 + k % 2] += (halves - 1) * (half - 0.5) * 0.7 * spacing
            parents[count], is_new[count] = k, half == 1
            count += 1
    return seeds[:count], parents[:count], is_new[:count]


@kernel
def _mean(labels: Array, image: Array, areas: Array) -> Array:
    sums, missing = np.zeros(len(areas), np.float32), np.zeros(len(areas), np.float32)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            if np.isnan(image[y, x]):
                missing[labels[y, x]] += 1
            else:
                sums[unsigned(labels[y, x])] += image[y, x]
    for k in range(len(areas)):
        sums[k] = sums[k] / (areas[k] - missing[k]) if missing[k] <= 0.75 * areas[k] else np.nan
    return sums


@kernel
def _mean_and_deviation(labels: Array, image: Array, areas: Array) -> Array:
    sums = np.zeros((len(areas), 6), np.int32)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            k = unsigned(labels[y, x])
            for channel in range(3):
                value = np.int32(image[y, x, channel])
                sums[k, channel] += value
                sums[k, 3 + channel] += value * value
    moments = np.empty((len(areas), 6), np.float32)
    for k in range(len(areas)):
        for channel in range(3):
            mean = sums[k, channel] / np.float64(areas[k])
            moments[k, channel] = mean
            moments[k, 3 + channel] = np.sqrt(max(sums[k, 3 + channel] / np.float64(areas[k]) - mean * mean, 0.0))
    return moments
