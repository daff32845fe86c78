"""All that is measured in one object's window in one frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.cues.cues import Cues
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.segmentation.superpixels import Superpixels

# From an H x W x 3 BGR window to feature maps, each h x w x C, whose cell (0, 0) is centred on pixel (0, 0).
Network = Callable[[Array], list[Array]]


@dataclass(frozen=True, eq=False)
class Observation:
    """The first frame has no `cues`, `disparities` or `depth_offsets`."""

    picture: Picture
    superpixels: Superpixels
    pose: Pose
    feature_maps: list[Array] | None = None  # the network's
    cues: Cues | None = None
    disparities: Array | None = None  # H x W
    depth_offsets: Array | None = None  # H x W, see `Range.offsets`

    @cached_property
    def lab_moments(self) -> Array:
        """K x 6: mean and deviation."""
        return self.superpixels.mean_and_deviation(self.picture.lab)

    @cached_property
    def image_positions(self) -> Array:
        """K x 2: the superpixels' centres in the image."""
        to_image = self.picture.window.to_image.astype(np.float32)
        return self.superpixels.positions * to_image.diagonal()[:2] + to_image[:2, 2]

    @cached_property
    def places(self) -> Array:
        """K x 2: the centres relative to the anchor, whose edges are at -0.5 and 0.5."""
        anchor = self.pose.anchor
        return (self.image_positions - np.array(anchor.centre, np.float32)) / np.array(anchor[2:], np.float32)

    @cached_property
    def distances(self) -> Array:
        """K: window pixels from each centre to the carried mask."""
        positions = self.superpixels.positions
        return self.cues.previous.distance(positions) if self.cues else np.zeros(len(positions), np.float32)

    @cached_property
    def depth_misfit(self) -> Array | None:
        """H x W: below zero at the object's depth, and up to 6 away from it."""
        if self.depth_offsets is None:
            return None
        misfit = np.minimum(self.depth_offsets**2 - np.float32(0.5), np.float32(6))
        misfit[np.isnan(misfit)] = 0.5  # unmatched pixels are mostly background that the object shadows
        return misfit
