"""The object as it was accepted in some frame. Later frames are segmented from these."""

from copy import copy
from dataclasses import dataclass, replace

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.segmentation.segmentation import Segmentation
from segtrack_ros.core.window import Window, box_to_box


@dataclass(frozen=True, eq=False)
class Sighting:
    seen: Segmentation
    pose: Pose

    def map_from(self, window: Window, anchor: Box) -> Array:
        """The 3 x 3 map from another frame's window into this one's, which takes that anchor to this."""
        return self.seen.window.from_image @ box_to_box(anchor, self.pose.anchor) @ window.to_image

    def rescaled(self, before: Box, image: Box) -> "Sighting":
        """The same, had the image been of another size."""
        observation, window, pose = self.seen.observation, self.seen.window, self.pose
        picture = copy(observation.picture)
        picture.window = replace(window, box=window.box.mapped(before, image))
        superpixels = replace(observation.superpixels, window=picture.window)
        seen = replace(self.seen, observation=replace(observation, picture=picture, superpixels=superpixels))
        range = pose.range and replace(pose.range, disparity=pose.range.disparity * image.w / before.w)
        return Sighting(seen, Pose(pose.anchor.mapped(before, image), pose.body.mapped(before, image), range))
