"""The object's usual silhouette, which brings back parts that were hidden for a while."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.window import Window, warp

SIDE = 96
REACH = 2.0  # anchor sizes
RATE = 0.1
HIDDEN = 0.7


class Shape:
    """A slow average of the posterior, in the anchor's coordinates."""

    def __init__(self, posterior: Array, window: Window, anchor: Box) -> None:
        self._average = self._aligned(posterior, window, anchor)

    def at(self, places: Array) -> Array:
        """The share of the time that each of K places was on the object."""
        columns, rows = np.clip(SIDE * (places / REACH + 0.5), 0, SIDE - 1).astype(np.intp).T
        return self._average[rows, columns]

    def box(self, anchor: Box) -> Box | None:
        box = Box.of_mask(self._average > 0.5)
        return box and _window(anchor).box_in_image(box)

    def visible(self, posterior: Array, window: Window, anchor: Box) -> Array:
        """Bools over the anchor: false where the object usually is, and this posterior has none of it."""
        within = _window(anchor).box_in_window(anchor).slices()
        return (self._average - self._aligned(posterior, window, anchor))[within] < HIDDEN

    def learn(self, posterior: Array, window: Window, anchor: Box) -> None:
        self._average += np.float32(RATE) * (
            self._aligned(posterior, window, anchor) + np.float32(1e-6) - self._average
        )

    @staticmethod
    def _aligned(posterior: Array, window: Window, anchor: Box) -> Array:
        padded = np.pad(posterior, 1)
        to_padded = np.array([[1, 0, 1], [0, 1, 1], [0, 0, 1]]) @ window.from_image @ _window(anchor).to_image
        return warp(padded, to_padded, (SIDE, SIDE))


def _window(anchor: Box) -> Window:
    return Window(anchor.grown(REACH), SIDE, SIDE)
