"""The encodings of sensor_msgs/Image: how each is laid out, and how it becomes BGR."""

from typing import NamedTuple

import cv2
import numpy as np

from segtrack_ros.core.errors import InputError

_SAMPLE_TYPES = {"8U": np.uint8, "16U": np.uint16, "32F": np.float32, "64F": np.float64}


class Encoding(NamedTuple):
    sample: str  # as OpenCV names it
    channels: int
    to_bgr: int | None = None  # a cv2.cvtColor code; None where it is BGR or grey already
    has_chroma_plane: bool = False  # of half the height, below the brightness

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(_SAMPLE_TYPES[self.sample])

    @property
    def plain_name(self) -> str:
        """The name of the same layout with no meaning of colour, which every decoder knows."""
        return f"{self.sample}C{self.channels}"


_COLOUR_LAYOUTS = {
    "mono": (1, None),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    # OpenCV names a mosaic by its second row and column, ROS by its first.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}

ENCODINGS = {
    **{f"{name}{bits}": Encoding(f"{bits}U", *layout) for name, layout in _COLOUR_LAYOUTS.items() for bits in (8, 16)},
    **{
        f"{bits}uc{channels}": Encoding(f"{bits}U", *_COLOUR_LAYOUTS[name])
        for channels, name in ((1, "mono"), (3, "bgr"), (4, "bgra"))
        for bits in (8, 16)
    },
    **dict.fromkeys(("yuv422", "uyvy"), Encoding("8U", 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), Encoding("8U", 2, cv2.COLOR_YUV2BGR_YUY2)),
    "nv12": Encoding("8U", 1, cv2.COLOR_YUV2BGR_NV12, has_chroma_plane=True),
    "nv21": Encoding("8U", 1, cv2.COLOR_YUV2BGR_NV21, has_chroma_plane=True),
    "32fc1": Encoding("32F", 1),
    "64fc1": Encoding("64F", 1),
}


def encoding_named(name: str) -> Encoding:
    encoding = ENCODINGS.get(name.strip().lower())
    if encoding is None:
        raise InputError(f"unknown image encoding {name!r}; use rgb8, bgr8, mono8, mono16, Bayer, YUV 4:2:2 or nv12")
    return encoding
