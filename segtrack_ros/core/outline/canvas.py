"""The window's pixels and the mark, at the working size."""

from dataclasses import dataclass

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.outline.layout import Layout

_CHROMA = 3.0  # how much more a step in hue counts than one in lightness, which shading changes
_TEXTURE = 22.0
_DISPARITY = 120.0  # per e-fold
_DISPARITY_NOISE = 6.0  # pixels; added before the logarithm, so that steps between far surfaces count little
_DISPARITY_REACH = 0.5  # e-folds either side of the middle's; all beyond is equally different


@dataclass(frozen=True, eq=False)
class Canvas:
    """All are h x w."""

    picture: Array  # x 3 uint8, BGR
    lab: Array  # x 3 float32
    look: Array  # x C float32: colour, texture and any disparity, scaled so that like steps matter alike
    bounds: Array  # bool
    allowed: Array  # bool: the rest is known to be background
    on: Array  # bool: known to be object

    @classmethod
    def of(cls, image: Array, disparity: Array | None, layout: Layout) -> "Canvas":
        picture = working_picture(image, layout)
        lab = cv2.cvtColor(picture, cv2.COLOR_BGR2Lab) * np.array([100 / 255, 1, 1], np.float32)
        bounds, on = layout.covered(layout.bounds, 0.5), layout.covered(layout.on, 0.1)
        allowed = bounds & ~layout.covered(layout.off, 0.1) | on
        if allowed.all():  # the image's edge is the best guess at background that is left
            allowed[[0, -1]] = allowed[:, [0, -1]] = False
        slope = np.hypot(*(cv2.Sobel(lab[..., 0], cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))))
        look = [lab[..., 0], _CHROMA * lab[..., 1], _CHROMA * lab[..., 2], _TEXTURE * np.log1p(slope)]
        if disparity is not None:
            look += _nearness(
                cv2.resize(disparity[layout.window], layout.size, interpolation=cv2.INTER_NEAREST), allowed
            )
        return cls(picture, lab, np.dstack(look), bounds, allowed, on & allowed)


def working_picture(image: Array, layout: Layout) -> Array:
    picture = layout.resampled(image[layout.window])
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR) if picture.ndim == 2 else picture


def _nearness(disparity: Array, allowed: Array) -> list[Array]:
    """A channel of the look, or none where too little is measured. A gap takes the nearest measurement."""
    known = np.isfinite(disparity) & (disparity >= 0)
    if not (allowed.any() and known[allowed].mean() > 0.3):
        return []
    unknown = (~known).view(np.uint8)
    nearest = cv2.distanceTransformWithLabels(unknown, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
    nearness = np.log(disparity[known].astype(np.float32) + _DISPARITY_NOISE)[nearest - 1]
    return [_DISPARITY * np.clip(nearness - np.median(nearness[allowed]), -_DISPARITY_REACH, _DISPARITY_REACH)]
