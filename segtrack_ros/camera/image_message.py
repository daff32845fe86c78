"""Checks, repairs and decodes image messages, alike for the node and for bags."""

import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from segtrack_ros.camera.encodings import ENCODINGS, Encoding, encoding_named
from segtrack_ros.camera.pixels import decompress, open_image
from segtrack_ros.camera.tone_map import ToneMap
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import check_image_size

_DEPTH_HEADER = struct.Struct("<iff")  # compressedDepth: a format code, then the two terms of inverse depth


@dataclass(frozen=True, eq=False)
class PlainImage:
    """A look-alike of sensor_msgs/Image with tight rows, this machine's byte order and a plain encoding."""

    header: Any
    height: int
    width: int
    encoding: str
    is_bigendian: bool
    step: int
    data: Array


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec) * 1_000_000_000 + int(stamp.nanosec)


def image_shape(message: Any) -> tuple[int, int]:
    """The height and width of an Image or a CompressedImage, without decoding it."""
    if hasattr(message, "format"):
        return open_image(memoryview(message.data)).size[::-1]
    return message.height, message.width


def check(message: Any) -> tuple[Encoding, int, int]:
    """A raw image's encoding, rows of data and step. Raises InputError unless they agree with its size and data."""
    width, rows, step = message.width, message.height, message.step
    check_image_size(width, rows)
    encoding = encoding_named(message.encoding)
    if encoding.has_chroma_plane:
        if width % 2 or rows % 2:
            raise InputError(f"a {message.encoding} image must have even sides, not {width}x{rows}")
        # Some drivers state the step that makes step times height the size of the data.
        is_overstated = 2 * step == 3 * width and len(message.data) == step * rows
        rows, step = rows * 3 // 2, width if is_overstated else step
    row = width * encoding.channels * encoding.dtype.itemsize
    if step < row:
        raise InputError(
            f"the image's step is {step}, but a row of {width} {message.encoding} pixels takes {row} bytes"
        )
    if len(message.data) < step * (rows - 1) + row:
        raise InputError(f"the image's data is truncated: {len(message.data)} bytes for {rows} rows of {step}")
    if len(message.data) >= step * (rows + 1):
        raise InputError(f"the image's data is too long: {len(message.data)} bytes for {rows} rows of {step}")
    if encoding.channels == 2 and width % 2:
        raise InputError(f"a {message.encoding} image must have an even width, not {width}")
    return encoding, rows, step


def repaired(message: Any) -> PlainImage:
    """A checked raw image in the one form that every decoder reads rightly. A sound image is not copied."""
    encoding, height, step = check(message)
    samples = message.width * encoding.channels
    stored = encoding.dtype.newbyteorder(">" if message.is_bigendian else "<")
    rows: Array = np.ndarray((height, samples), stored, message.data, strides=(step, stored.itemsize))
    data = np.ascontiguousarray(rows, encoding.dtype).view(np.uint8).ravel()
    return PlainImage(
        header=message.header,
        height=height,
        width=message.width,
        encoding=encoding.plain_name,
        is_bigendian=sys.byteorder == "big",
        step=samples * stored.itemsize,
        data=data,
    )


class ImageDecoder:
    """Turns Image and CompressedImage messages into arrays, which may share the message's memory.

    `to_array` is the library's decoder: cv_bridge's `imgmsg_to_cv2` or rosbags-image's `image_to_cvimage`.
    """

    def __init__(self, to_array: Callable[[Any], Array]) -> None:
        self._to_array = to_array
        self._tone_map = ToneMap()

    def image(self, message: Any) -> Array:
        """H x W x 3 BGR or H x W, in the sample type that was sent."""
        samples, to_bgr = self._samples(message)
        return samples if to_bgr is None else cv2.cvtColor(samples, to_bgr)

    def picture(self, message: Any) -> Array:
        """The same as uint8."""
        return self._tone_map.to_8_bit(self.image(message))

    def disparity(self, message: Any) -> Array:
        """A stereo_msgs/DisparityImage as H x W float32 pixels; NaN where unknown."""
        values = self.image(message.image)
        if values.ndim != 2 or values.dtype.kind != "f":
            raise InputError(f"a disparity image must be 32FC1, not {message.image.encoding}")
        least = message.min_disparity
        # A ZED states the limits of its nearest and its farthest depth in that order, and before 5.4 negates values.
        if abs(least) > abs(message.max_disparity) > 0 and least * message.max_disparity > 0:
            values, least = np.abs(values), 0.0
        elif _is_negated(values[::4, ::4]):
            values, least = -values, 0.0
        return np.where(values >= least, values, np.nan).astype(np.float32, copy=False)

    def mask(self, message: Any) -> Array:
        """H x W bool: where the image is neither zero nor transparent."""
        painted = self._samples(message)[0] > 0
        if painted.ndim == 2:
            return painted
        return np.asarray(painted[..., :3].any(axis=2) & painted[..., 3:].all(axis=2))

    def _samples(self, message: Any) -> tuple[Array, int | None]:
        """The samples as the camera sent them, and the conversion that makes them BGR."""
        if hasattr(message, "format"):
            return _decompressed(message.format.lower(), memoryview(message.data))
        return self._to_array(repaired(message)), encoding_named(message.encoding).to_bgr


def _is_negated(disparities: Array) -> bool:
    """One negative value throughout is only the mark for "unknown"."""
    known = disparities[np.isfinite(disparities)]
    return bool(len(known)) and known.max() <= 0 and np.ptp(known[known < 0] if known.any() else known) > 0


def _decompressed(description: str, data: memoryview) -> tuple[Array, int | None]:
    """`description` is "jpeg", or as image_transport writes it: "rgb8; jpeg compressed bgr8"."""
    original = description.partition(";")[0].strip()
    if "compresseddepth" in description:
        return _decompressed_depth(description, original, data), None
    samples = decompress(data)
    if samples.ndim == 2 and original.startswith("bayer") and original in ENCODINGS:
        return samples, ENCODINGS[original].to_bgr
    is_rgb = samples.ndim == 3 and "compressed rgb" in description
    return samples, cv2.COLOR_RGB2BGR if is_rgb else None


def _decompressed_depth(description: str, original: str, data: memoryview) -> Array:
    if "rvl" in description:
        raise InputError("compressedDepth in the RVL format is not supported; set the publisher's format to png")
    samples = decompress(data[_DEPTH_HEADER.size :])
    if original != "32fc1":
        return samples
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return np.where(samples > 0, scale / (samples.astype(np.float32) - offset), np.nan).astype(np.float32)
