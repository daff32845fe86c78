"""One instant of a camera, before its images are decoded."""

from collections.abc import Callable
from dataclasses import dataclass

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.core.arrays import Array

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
    partner: Load | None = None  # the right, depth or disparity image of the same instant
    calibrations: Calibrations = (None, None)
    frame_id: str = DEFAULT_FRAME_ID
    logged: int | None = None  # when a bag recorded the left image
    topic: str = ""  # the left image's; files have none
    baseline: float = 0.0  # that of a disparity image, which carries its own


@dataclass(frozen=True)
class Topics:
    """What to read from a bag. A topic that is not named is looked for; `mono` reads the left image alone."""

    left: str | None = None
    right: str | None = None
    depth: str | None = None
    mono: bool = False
