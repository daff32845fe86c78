"""What a track begins with: a mask, and after a correction what the earlier track knew."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.cues.palette import Palette
from segtrack_ros.core.memory.memory import Inheritance
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.presence import policy
from segtrack_ros.core.presence.look_alikes import LookAlikes
from segtrack_ros.core.window import Window

COMPARED_SIDE = 96


class Legacy(NamedTuple):
    """`body` is where the earlier track had the object, or None if that was not in view."""

    inheritance: Inheritance
    look_alikes: LookAlikes
    body: Box | None

    def for_mark(self, image: Array, mask: Array, body: Box) -> "Legacy | None":
        """A track that was elsewhere had strayed, or followed another object: only its marks of like colours count."""
        keyframes = self.inheritance.keyframes
        if self.body is not None and not self.body.overlap(body):
            window = Window.covering(body, COMPARED_SIDE)
            picture = Picture(image, window, keyframes[0].sighting.seen.observation.picture.is_grey)
            palette = Palette([(picture.lab, window.crop_nearest(mask.view(np.uint8)).astype(np.float32))])
            marked = ((each, each.sighting.seen) for each in keyframes if each.is_marked)
            keyframes = [
                each
                for each, seen in marked
                if palette.likeness(seen.observation.picture.lab, seen.logits)[0] > policy.SAME_COLOURS
            ]
        if not keyframes:
            return None
        others = tuple(each for each in self.look_alikes.known if each not in self.look_alikes.at(body))
        return Legacy(
            self.inheritance._replace(keyframes=keyframes), replace(self.look_alikes, known=others), self.body
        )


class Start(NamedTuple):
    mask: Array  # H x W bool
    certainty: float  # its expected overlap with the object
    framing: Box | None  # the box that was marked
    legacy: Legacy | None
