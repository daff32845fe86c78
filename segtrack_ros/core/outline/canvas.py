"""The window's pixels and the mark, at the working size."""

from dataclasses import dataclass

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.outline.barrier import barrier_distance
from segtrack_ros.core.outline.layout import Bounds, Layout

_CHROMA = 3.0  # how much more a step in hue counts than one in lightness, which shading changes
_TEXTURE = 22.0
_DISPARITY = 120.0  # per e-fold
_DISPARITY_NOISE = 6.0  # pixels; added before the logarithm, so that steps between far surfaces count little
_DISPARITY_REACH = 0.5  # e-folds either side of the middle's; all beyond is equally different


@dataclass(frozen=True, eq=False)
class Canvas:
    """The arrays are h x w."""

    picture: Array  # x 3 uint8, BGR
    lab: Array  # x 3 float32
    smooth: Array  # the same, blurred
    look: Array  # x C float32: colour, texture and any disparity, scaled so that like steps matter alike
    grain: Array  # x 3 float32: the roughness around each pixel, and how much its edges run each way
    barrier: Array  # the range of lightness, and of any disparity, on the easiest way from the known background
    bounds: Array  # bool
    allowed: Array  # bool: the rest is known to be background
    on: Array  # bool: known to be object
    box: Box | None  # the bounds, if they are a marked box

    @classmethod
    def of(cls, image: Array, disparity: Array | None, layout: Layout) -> "Canvas":
        picture = working_picture(image, layout)
        lab = cv2.cvtColor(picture, cv2.COLOR_BGR2Lab) * np.array([100 / 255, 1, 1], np.float32)
        bounds, on = layout.covered(layout.bounds, 0.5), layout.covered(layout.on, 0.1)
        allowed = bounds & ~layout.covered(layout.off, 0.1) | on
        if allowed.all():  # the image's edge is the best guess at background that is left
            allowed[[0, -1]] = allowed[:, [0, -1]] = False
        across, down = (cv2.Sobel(lab[..., 0], cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
        slope = np.hypot(across, down)
        look = [lab[..., 0], _CHROMA * lab[..., 1], _CHROMA * lab[..., 2], _TEXTURE * np.log1p(slope)]
        if disparity is not None:
            look += _nearness(
                cv2.resize(disparity[layout.window], layout.size, interpolation=cv2.INTER_NEAREST), allowed
            )
        barrier = sum(barrier_distance(cv2.GaussianBlur(each, (0, 0), 1), ~allowed) for each in (look[0], *look[4:]))
        smooth, grain = cv2.GaussianBlur(lab, (0, 0), 0.8), _grain(lab[..., 0], across, down)
        box = Box.of_mask(bounds) if layout.kind is Bounds.BOX else None
        return cls(
            picture, lab, smooth, np.dstack(look), grain, np.asarray(barrier), bounds, allowed, on & allowed, box
        )

    @property
    def nearness(self) -> Array | None:
        """The look's channel of disparity."""
        return self.look[..., 4] if self.look.shape[2] > 4 else None

    @property
    def sides_at_edge(self) -> tuple[bool, ...]:
        """Whether the bounds meet the image's left, top, right and bottom edge, where an object may be cut off."""
        return tuple(
            bool(side.any()) for side in (self.bounds[:, 0], self.bounds[0], self.bounds[:, -1], self.bounds[-1])
        )


def working_picture(image: Array, layout: Layout) -> Array:
    picture = layout.resampled(image[layout.window])
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR) if picture.ndim == 2 else picture


def _grain(lightness: Array, across: Array, down: Array) -> Array:
    roughness = 2 * np.log1p(np.abs(cv2.Laplacian(lightness, cv2.CV_32F)))
    scale = 3 / np.square(np.hypot(across, down) + 1.5)
    return cv2.GaussianBlur(np.dstack([roughness, scale * (across**2 - down**2), scale * 2 * across * down]), (0, 0), 2)


def _nearness(disparity: Array, allowed: Array) -> list[Array]:
    """A channel of the look, or none where too little is measured. A gap takes the nearest measurement."""
    known = np.isfinite(disparity) & (disparity >= 0)
    if not (allowed.any() and known[allowed].mean() > 0.3):
        return []
    unknown = (~known).view(np.uint8)
    nearest = cv2.distanceTransformWithLabels(unknown, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
    nearness = np.log(disparity[known].astype(np.float32) + _DISPARITY_NOISE)[nearest - 1]
    return [_DISPARITY * np.clip(nearness - np.median(nearness[allowed]), -_DISPARITY_REACH, _DISPARITY_REACH)]
