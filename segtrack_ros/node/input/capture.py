"""The messages of one instant, not yet decoded."""

from dataclasses import dataclass
from typing import Any

from segtrack_ros.camera.capture import SECOND

MEGABYTE = 2**20

# What the message objects take beside their pixels, so that tiny images are bounded too.
_OVERHEAD_BYTES = 4096


@dataclass(eq=False)
class ReceivedCapture:
    stamp: int  # nanoseconds
    left: Any
    arrived: float  # time.monotonic()
    partner: Any = None  # the right, depth or disparity image
    left_info: Any = None
    partner_info: Any = None
    topic: str = ""  # the left image's
    partner_topic: str = ""
    partner_pose: Any = None  # a depth camera's, 4 x 4

    @property
    def nbytes(self) -> int:
        images = (picture_of(message) for message in (self.left, self.partner) if message is not None)
        return _OVERHEAD_BYTES + sum(len(image.data) for image in images)


def picture_of(message: Any) -> Any:
    """The image inside a DisparityImage; any other message as it is."""
    return getattr(message, "image", message)


def stamp_text(stamp: int) -> str:
    return f"{stamp / SECOND:.3f}"
