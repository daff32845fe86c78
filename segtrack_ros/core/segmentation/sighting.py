"""The object as it was accepted in some frame. Later frames are segmented from these."""

from copy import copy
from dataclasses import dataclass, replace

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.light.change import Light
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.segmentation import slic
from segtrack_ros.core.segmentation.segmentation import Segmentation
from segtrack_ros.core.window import Window, box_to_box

ANCHOR_TOLERANCE = 1.15  # a mask within the anchor grown by this counts as inside it


@dataclass(frozen=True, eq=False)
class Sighting:
    seen: Segmentation
    pose: Pose

    @property
    def fill(self) -> float:
        """The share of the anchor that the mask covers."""
        return max(self.seen.area_within(self.pose.anchor.grown(ANCHOR_TOLERANCE)), 1.0) / self.pose.anchor.area

    def without_cues(self) -> "Sighting":
        """In less memory."""
        observation = replace(self.seen.observation, cues=None, disparities=None)
        return Sighting(replace(self.seen, observation=observation), self.pose)

    def relit(self, light: Light) -> "Sighting":
        """The same in another light. Its features are out of date, and so left out."""
        observation = self.seen.observation
        picture, superpixels = (
            observation.picture.recoloured(light.on(observation.picture.bgr)),
            observation.superpixels,
        )
        superpixels = replace(
            superpixels, centres=slic.measure(picture.planes, superpixels.labels, len(superpixels))[0]
        )
        observation = replace(observation, picture=picture, superpixels=superpixels, cues=None)
        return Sighting(replace(self.seen, observation=observation, features={}), self.pose)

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
