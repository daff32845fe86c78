"""A stand-in for the part of `cv_bridge` that the node uses. For development only; never installed.

It has the weaknesses of upstream's releases on purpose: it misreads padded rows, and fails on big-endian data.
"""

import re

import numpy as np

_DEPTHS = {"8U": "u1", "8S": "i1", "16U": "u2", "16S": "i2", "32S": "i4", "32F": "f4", "64F": "f8"}


class CvBridgeError(TypeError):
    pass


class CvBridge:
    def imgmsg_to_cv2(self, img_msg):
        """Without conversion, and for OpenCV's own encodings, such as 8UC3."""
        match = re.fullmatch(rf"({'|'.join(_DEPTHS)})C([1-4])", img_msg.encoding)
        if not match:
            raise CvBridgeError(f"Unrecognized image encoding [{img_msg.encoding}]")
        if img_msg.is_bigendian:
            raise CvBridgeError("big-endian data cannot be read")
        channels = () if match[2] == "1" else (int(match[2]),)
        return np.ndarray((img_msg.height, img_msg.width, *channels), _DEPTHS[match[1]], buffer=img_msg.data)
