"""One object's segmentation in one frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segtrack_ros.core.arrays import Array, sigmoid
from segtrack_ros.core.box import Box
from segtrack_ros.core.result import Patch
from segtrack_ros.core.segmentation.observation import Observation
from segtrack_ros.core.window import Window, warp

NEGLIGIBLE = 0.02


@dataclass(frozen=True, eq=False)
class Segmentation:
    observation: Observation
    features: dict[str, Array]  # K x D for each view
    superpixel_logits: Array  # K
    logits: Array  # H x W float32, in the window
    view_logits: dict[str, Array]  # K for each view

    @property
    def window(self) -> Window:
        return self.observation.picture.window

    @cached_property
    def mask(self) -> Array:
        return self.logits > 0

    @cached_property
    def posterior(self) -> Array:
        return sigmoid(self.logits)

    def area_within(self, box: Box) -> float:
        """The mask's, in image pixels."""
        return np.count_nonzero(self.mask[self.window.box_in_window(box).slices()]) * self.window.pixel_area

    @cached_property
    def box(self) -> Box | None:
        """The mask's, in the image."""
        box = Box.of_mask(self.mask)
        return box and self.window.box_in_image(box)

    def mask_in(self, size: tuple[int, int], to_image: Array) -> Array:
        """H x W bools in another image, from which the 2 x 3 matrix leads to the one that was segmented."""
        to_padded = np.array([[1, 0, 1], [0, 1, 1]]) @ self.window.from_image @ np.vstack([to_image, (0, 0, 1)])
        return warp(np.pad(self.posterior, 1), to_padded, size) > 0.5

    def patch(self) -> Patch | None:
        """The posterior at the image's resolution, wherever it is not negligible."""
        window, posterior = self.window, self.posterior
        box = Box.of_mask(posterior > NEGLIGIBLE)
        if box is None:
            return None
        rows, columns = window.box_in_image(box).slices()
        size = (columns.stop - columns.start, rows.stop - rows.start)
        to_window = window.from_image @ np.array([[1, 0, columns.start], [0, 1, rows.start], [0, 0, 1]])
        return Patch(columns.start, rows.start, warp(posterior, to_window, size)) if min(size) > 0 else None
