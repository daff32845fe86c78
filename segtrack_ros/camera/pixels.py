"""From encoded bytes and 16-bit samples to the arrays that the tracker takes."""

import io
import warnings
from contextlib import suppress

import cv2
import numpy as np
from PIL import Image

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import MAX_IMAGE_SIDE, check_image_size

_END_OF_JPEG = b"\xff\xd9"
_STRAY_SHARE = 0.001  # so few samples above the range are hot pixels: they saturate, and do not widen it


class BitDepth:
    """Reduces one camera's 16-bit images to 8 bits, whether it uses 8, 10, 12, 14 or all 16.

    The range only ever widens, so a dark frame stays dark instead of being stretched.
    """

    def __init__(self) -> None:
        self._shift = 0

    def to_8_bit(self, image: Array) -> Array:
        if image.dtype == np.uint8:
            return image
        if image.dtype != np.uint16:
            raise InputError(f"a picture must have 8- or 16-bit unsigned samples, not {image.dtype}")
        sample = image[::3, ::3]
        while self._shift < 8 and np.count_nonzero(sample >= 256 << self._shift) > _STRAY_SHARE * sample.size:
            self._shift += 2
        return cv2.convertScaleAbs(image >> self._shift)


def open_image(data: bytes | memoryview) -> Image.Image:
    """Read an encoded image's header, and refuse a size past the limit before any pixel is unpacked."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image = Image.open(io.BytesIO(data))
    except Image.DecompressionBombError:
        raise InputError(f"the image is too large; each side must be at most {MAX_IMAGE_SIDE} pixels") from None
    except (OSError, ValueError):
        raise InputError("the data is not an image in a known format") from None
    check_image_size(*image.size)
    return image


def decompress(data: bytes | memoryview) -> Array:
    """A JPEG, PNG, TIFF or the like as H x W or H x W x 3 (BGR), in its own sample type."""
    encoded, image = open_image(data), None
    with suppress(OSError, SyntaxError, cv2.error):
        _verify(encoded, data)
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    if image is None:
        raise InputError(f"the {encoded.format} data is truncated or damaged")
    return image


def _verify(encoded: Image.Image, data: bytes | memoryview) -> None:
    """OpenCV prints its own complaint about a cut PNG, and version 4 makes up the rest of a cut JPEG."""
    if encoded.format == "JPEG" and bytes(data[-2:]) != _END_OF_JPEG:
        encoded.draft("L", (1, 1))  # some cameras pad their frames; the smallest scale reads through fastest
        encoded.load()
    else:
        encoded.verify()


def to_metres(depth: Array) -> Array:
    """H x W float32 from the two ROS conventions: unsigned 16-bit millimetres, or floats in metres."""
    if depth.ndim != 2 or not (depth.dtype == np.uint16 or depth.dtype.kind == "f"):
        channels = depth.shape[2] if depth.ndim == 3 else 1
        raise InputError(f"depth must be 16UC1 (millimetres) or 32FC1 (metres), not {channels} x {depth.dtype}")
    if depth.dtype == np.uint16:
        return np.multiply(depth, np.float32(0.001), dtype=np.float32)
    return depth.astype(np.float32, copy=False)
