"""One instant of a recording, before and after its images are decoded."""

from collections.abc import Callable
from dataclasses import dataclass

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.frame import Frame

SECOND = 1_000_000_000
DEFAULT_FPS = 30.0
DEFAULT_FRAME_ID = "left_optical_frame"

Load = Callable[[], Array]
Calibrations = tuple[Calibration | None, Calibration | None]


@dataclass(frozen=True, eq=False)
class Capture:
    """Images are loaded on demand, so that skipping one is cheap. Times are nanoseconds."""

    stamp: int
    left: Load
    partner: Load | None = None  # the right image or the depth image of the same instant
    calibrations: Calibrations = (None, None)
    frame_id: str = DEFAULT_FRAME_ID
    logged: int | None = None  # when a bag recorded the left image


@dataclass(frozen=True, eq=False)
class RecordedFrame:
    number: int  # 0-based, among the recording's left images
    frame: Frame
    stamp: int
    logged: int
    frame_id: str = DEFAULT_FRAME_ID
    calibrations: Calibrations = (None, None)
    camera_problem: str = ""

    @classmethod
    def of(cls, number: int, frame: Frame) -> "RecordedFrame":
        """For a frame that comes from no file."""
        stamp = round(frame.stamp * SECOND)
        return cls(number, frame, stamp, stamp)


@dataclass(frozen=True)
class Topics:
    """What to read from a bag. A topic that is not named is looked for; `mono` reads the left image alone."""

    left: str | None = None
    right: str | None = None
    depth: str | None = None
    mono: bool = False
