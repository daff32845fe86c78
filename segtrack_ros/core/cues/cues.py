"""What earlier frames say about each pixel of this one, and the weighted sum of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import PixelSettings, PriorSettings
from segtrack_ros.core.cues.backdrop import Backdrop
from segtrack_ros.core.cues.keyframe import KeyframeMatch
from segtrack_ros.core.cues.previous_frame import PreviousFrame


@dataclass(frozen=True, eq=False)
class Cues:
    """`maps` holds H x W log-odds under the names of their weights. A cue that has no weight is not measured."""

    maps: dict[str, Array]
    previous: PreviousFrame
    backdrop: Backdrop | None
    keyframe: KeyframeMatch | None

    def logits(self, weights: PriorSettings | PixelSettings) -> Array:
        total = np.zeros_like(self.previous.logits)
        for name, logits in self.maps.items():
            if weight := getattr(weights, name, 0.0):
                cv2.scaleAdd(logits, weight, total, dst=total)
        return total
