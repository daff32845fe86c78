"""Checks and unpacks JPEG, PNG and the like."""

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
