"""What the trials take from one sequence of a mask data set."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, takewhile
from pathlib import Path

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.mark import MIN_PIXELS
from segtrack_ros.drawing.overlay import colour_copy
from segtrack_ros.evaluation.clip import Clip, Kind
from segtrack_ros.evaluation.datasets import find_clips
from segtrack_ros.evaluation.staged.layers import Sprite

WIDTH, HEIGHT = SIZE = 640, 360
_FRAMES = 30


@dataclass(frozen=True, eq=False)
class Source:
    """A sequence's first frames at SIZE. They take about 22 MB."""

    images: list[Array]
    packed_masks: list[Array]

    def mask(self, index: int) -> Array:
        return np.unpackbits(self.packed_masks[index], axis=1).view(bool)

    @cached_property
    def sprites(self) -> list[Sprite]:
        """The object in each frame, for as long as its area stays near the first."""
        masks = [self.mask(index) for index in range(len(self.images))]
        steady = takewhile(lambda mask: 0.7 < np.count_nonzero(mask) / np.count_nonzero(masks[0]) < 1.4, masks)
        return [Sprite.cut_out(image, mask) for image, mask in zip(self.images, steady, strict=False)]

    @cached_property
    def backdrop(self) -> Array:
        """The first frame without the object: each row's gap shows the pixels beside it, or else is painted in."""
        image, hole = self.images[0].copy(), cv2.dilate(self.mask(0).view(np.uint8), np.ones((9, 9), np.uint8))
        x, _, width, _ = cv2.boundingRect(hole)
        rows, columns = np.nonzero(hole)
        if max(x, WIDTH - x - width) < width:
            return cv2.inpaint(image, hole, 3, cv2.INPAINT_TELEA)
        image[rows, columns] = image[rows, columns + (-width if x >= width else width)]
        return image


@cache
def mask_clips(folder: Path, split: str | None = None) -> dict[str, Clip]:
    """A data set's sequences by name. Several objects in one count as one."""
    clips = {clip.name: clip for clip in find_clips(folder, split) if clip.kind is Kind.MASKS}
    if not clips:
        raise InputError(f"staging takes its objects from sequences with masks, and {folder} has none")
    return clips


@cache
def read_source(folder: Path, split: str | None, name: str) -> Source:
    """Each process decodes a sequence once."""
    images, masks = [], []
    for frame, truth in islice(mask_clips(folder, split)[name].shots(), _FRAMES):
        assert truth.mask is not None
        images.append(cv2.resize(colour_copy(frame.left), SIZE, interpolation=cv2.INTER_AREA))
        masks.append(cv2.resize(truth.mask * np.uint8(255), SIZE, interpolation=cv2.INTER_AREA) > 127)
        images[-1].flags.writeable = False
    if np.count_nonzero(masks[0]) < MIN_PIXELS:
        raise InputError(f"{name}: the first mask has fewer than {MIN_PIXELS} pixels at {WIDTH}x{HEIGHT}")
    return Source(images, [np.packbits(mask, axis=1) for mask in masks])
