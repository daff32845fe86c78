"""The photographs inside scikit-image's wheel, which need no download."""

from functools import cache

import cv2
import numpy as np
import skimage.data

from segtrack_ros.core.arrays import Array

Colour = tuple[int, int, int]


@cache
def photograph(name: str) -> Array:
    """H x W x 3 uint8, BGR."""
    picture = getattr(skimage.data, name)()
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR if picture.ndim == 2 else cv2.COLOR_RGB2BGR)


def resized(picture: Array, width: float, height: float) -> Array:
    size = max(round(width), 2), max(round(height), 2)
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if height < len(picture) else cv2.INTER_CUBIC)


def dyed(picture: Array, dark: Colour, light: Colour) -> Array:
    """The picture with its shades replaced by those between two BGR colours."""
    grey: Array = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    levels = np.percentile(grey, (1, 99))
    shades = np.column_stack([np.interp(np.arange(256), levels, ends) for ends in zip(dark, light, strict=True)])
    return shades.astype(np.uint8)[grey]


def mirrored(picture: Array) -> Array:
    """Twice as wide, so that it repeats without a seam."""
    return np.hstack([picture, picture[:, ::-1]])
