"""One instant of a camera, before its images are decoded."""

from collections.abc import Callable
from dataclasses import dataclass

from segtrack_ros.camera.calibration import Calibrations
from segtrack_ros.core.arrays import Array

SECOND = 1_000_000_000
DEFAULT_FPS = 30.0
DEFAULT_FRAME_ID = "left_optical_frame"

Load = Callable[[], Array]


@dataclass(frozen=True, eq=False)
class Capture:
    """Images are loaded on demand, so that skipping one is cheap, in their own sample type. Times are nanoseconds."""

    stamp: int
    left: Load
    partner: Load | None = None  # the right, depth or disparity image of the same instant
    calibrations: Calibrations = (None, None)
    frame_id: str = ""
    logged: int | None = None  # when a bag recorded the left image
    topic: str = ""  # the left image's; files have none
    baseline: float = 0.0  # that of a disparity image, which carries its own
    # These tell whether a depth image is registered, and how to register it.
    partner_topic: str = ""
    partner_frame_id: str = ""
    partner_pose: Array | None = None  # 4 x 4, in the left camera's frame
