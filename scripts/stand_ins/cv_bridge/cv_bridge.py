"""A stand-in for the part of `cv_bridge` that the node uses. For development only; never installed.

Like upstream, it misreads rows whose step is no multiple of the pixel size, gives `8UC3` and its kin no colour
meaning, and divides 16 bits by 257 whatever their range. It refuses big-endian data, as upstream does under NumPy 2.
"""

import re

import cv2
import numpy as np
from sensor_msgs.msg import Image

_DEPTHS = {"8U": "u1", "8S": "i1", "16U": "u2", "16S": "i2", "32S": "i4", "32F": "f4", "64F": "f8"}
_CHANNELS = {"GRAY": 1, "RGB": 3, "BGR": 3, "RGBA": 4, "BGRA": 4, "YUV": 2}
_COLOURS = {
    "mono": "GRAY",
    "rgb": "RGB",
    "bgr": "BGR",
    "rgba": "RGBA",
    "bgra": "BGRA",
    "bayer_rggb": "BayerBG",
    "bayer_bggr": "BayerRG",
    "bayer_gbrg": "BayerGR",
    "bayer_grbg": "BayerGB",
}
_YUV_ORDERS = {"yuv422": "_UYVY", "yuv422_yuy2": "_YUY2"}


class CvBridgeError(TypeError):
    pass


def _describe(encoding):
    """OpenCV's name for the colour space (None if it has none), the sample type and the number of channels."""
    if encoding in _YUV_ORDERS:
        return "YUV", np.dtype("u1"), 2
    if (match := re.fullmatch(r"([a-z_]+)(8|16)", encoding)) and match[1] in _COLOURS:
        colour = _COLOURS[match[1]]
        return colour, np.dtype(_DEPTHS[match[2] + "U"]), _CHANNELS.get(colour, 1)
    if (match := re.fullmatch(r"(\d+[USF])(?:C(\d+))?", encoding)) and match[1] in _DEPTHS:
        return None, np.dtype(_DEPTHS[match[1]]), int(match[2] or 1)
    raise CvBridgeError(f"Unrecognized image encoding [{encoding}]")


def _convert(pixels, source, target):
    (colour, _, _), (target_colour, target_type, _) = _describe(source), _describe(target)
    if source == target:
        return pixels
    if colour is None or target_colour is None:
        raise CvBridgeError(f"[{source}] to [{target}]: one of them is not a color format")
    if colour != target_colour:
        code = getattr(cv2, f"COLOR_{colour}2{target_colour}{_YUV_ORDERS.get(source, '')}", None)
        if code is None:
            raise CvBridgeError(f"Unsupported conversion from [{source}] to [{target}]")
        pixels = cv2.cvtColor(pixels, code)
    if pixels.dtype != target_type:
        pixels = np.rint(pixels * (np.iinfo(target_type).max / np.iinfo(pixels.dtype).max)).astype(target_type)
    return pixels


class CvBridge:
    def imgmsg_to_cv2(self, img_msg, desired_encoding="passthrough"):
        _, dtype, channels = _describe(img_msg.encoding)
        if img_msg.is_bigendian:
            raise CvBridgeError("big-endian data cannot be read")
        columns = img_msg.step // (dtype.itemsize * channels)
        rows = np.ndarray((img_msg.height, columns, channels), dtype, buffer=img_msg.data)[:, : img_msg.width]
        pixels = np.ascontiguousarray(rows[..., 0] if channels == 1 else rows)
        return pixels if desired_encoding == "passthrough" else _convert(pixels, img_msg.encoding, desired_encoding)

    def cv2_to_imgmsg(self, cvim, encoding="passthrough", header=None):
        channels = 1 if cvim.ndim == 2 else cvim.shape[2]
        if encoding == "passthrough":
            encoding = next(f"{name}C{channels}" for name, dtype in _DEPTHS.items() if cvim.dtype == dtype)
        if _describe(encoding)[1:] != (cvim.dtype, channels):
            raise CvBridgeError(f"encoding specified as {encoding}, but the image has another type")
        message = Image(height=cvim.shape[0], width=cvim.shape[1], encoding=encoding, step=cvim[0].nbytes)
        if header is not None:
            message.header = header
        message.data.frombytes(cvim.tobytes())
        return message
