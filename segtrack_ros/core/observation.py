"""All that is measured in one object's window in one frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.superpixels import Superpixels

# From an H x W x 3 BGR window to feature maps, each h x w x C.
Network = Callable[[Array], list[Array]]


@dataclass(frozen=True, eq=False)
class Observation:
    picture: Picture
    superpixels: Superpixels
    extent: Box  # where the whole object is expected, in the image
    expected: Array  # K: each superpixel's share of the object, before any classification
    source: Array | None  # H x W x 2: each pixel's place in the previous window; None on the first frame
    depth_offsets: Array | None  # H x W, see `ranging.depth_offsets`

    @cached_property
    def lab_moments(self) -> Array:
        """K x 6: mean and deviation."""
        return self.superpixels.mean_and_deviation(self.picture.lab)

    @cached_property
    def image_positions(self) -> Array:
        """K x 2: the superpixels' centres in the image."""
        to_image = self.picture.window.to_image.astype(np.float32)
        return self.superpixels.positions * to_image.diagonal()[:2] + to_image[:2, 2]
