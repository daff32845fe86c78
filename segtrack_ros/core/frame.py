"""One instant of input."""

import math
from dataclasses import dataclass

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.camera import Camera
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import check_image_size

DEFAULT_PERIOD = 1 / 30  # seconds between frames whose stamps do not tell


@dataclass(frozen=True, eq=False)
class Frame:
    """The left image and at most one source of depth, all of one size. Arrays are not copied.

    left, right: H x W x 3 uint8 in BGR order, or H x W uint8 grey; rectified. The two may differ in this.
    stamp: seconds, on any clock.
    depth: H x W floats, metres along the left camera's axis; zero or not finite where unknown.
    disparity: H x W floats, pixels; negative or not finite where unknown.
    camera: without it there is no metric position.
    """

    left: Array
    right: Array | None = None
    stamp: float = 0.0
    depth: Array | None = None
    disparity: Array | None = None
    camera: Camera | None = None

    def __post_init__(self) -> None:
        _check_picture("left", self.left)
        check_image_size(*self.size)
        if not math.isfinite(self.stamp):
            raise InputError(f"the stamp must be finite, not {self.stamp}")
        sources = {"right": self.right, "depth": self.depth, "disparity": self.disparity}
        given = {name: image for name, image in sources.items() if image is not None}
        if len(given) > 1:
            raise InputError(f"give one source of depth, not {' and '.join(given)}")
        for name, image in given.items():
            (_check_picture if name == "right" else _check_measurements)(name, image)
            if image.shape[:2] != self.left.shape[:2]:
                raise InputError(f"the {name} image is {size_text(image)} but the left is {size_text(self.left)}")

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.left.shape[1], self.left.shape[0]


def size_text(image: Array) -> str:
    return f"{image.shape[1]}x{image.shape[0]}"


def _check_picture(name: str, image: Array) -> None:
    is_array = isinstance(image, np.ndarray)
    if not (is_array and image.dtype == np.uint8 and image.ndim >= 2 and image.shape[2:] in ((), (3,))):
        raise InputError(f"the {name} image must be a uint8 array, H x W x 3 (BGR) or H x W, not {_describe(image)}")


def _check_measurements(name: str, image: Array) -> None:
    if not (isinstance(image, np.ndarray) and image.dtype.kind == "f" and image.ndim == 2):
        raise InputError(f"the {name} image must be an H x W array of floats, not {_describe(image)}")


def _describe(value: object) -> str:
    return f"{value.dtype} of shape {value.shape}" if isinstance(value, np.ndarray) else type(value).__name__
