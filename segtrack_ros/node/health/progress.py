"""What the tracking thread has done, for the diagnostics."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.core.result import TrackedObject


class Timing(NamedTuple):
    """Seconds, up to the publication of a frame's outputs."""

    processing: float  # from the start of decoding
    latency: float  # from the left image's arrival
    age: float  # from its stamp, on the ROS clock


@dataclass
class Progress:
    """Each field has one writing thread."""

    processed: int = 0
    skipped: int = 0  # for a newer frame
    overflowed: int = 0  # for want of memory
    history_span: int = 0  # nanoseconds
    history_bytes: int = 0
    objects: tuple[TrackedObject, ...] = ()
    geometry_problem: str = ""  # why the calibration gives no position
    timings: deque[Timing] = field(default_factory=lambda: deque(maxlen=30))

    def note_frame(self, processing: float, latency: float, age_ns: int) -> None:
        self.processed += 1
        self.timings.append(Timing(processing, latency, age_ns / SECOND))
