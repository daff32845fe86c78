"""What is known about one input topic."""

from collections import deque
from dataclasses import dataclass, field

from segtrack_ros.camera.capture import SECOND


@dataclass
class Stream:
    topic: str  # resolved
    publishers: int = 0
    reliability: str = ""
    obstacle: str = ""  # why its publishers cannot be heard
    count: int = 0
    last_arrival: float = 0.0
    stamps: deque[int] = field(default_factory=lambda: deque(maxlen=32))
    _unstamped: bool = False

    def note(self, stamp: int, now: float) -> int:
        """Returns the stamp to go by. Some drivers leave them all at zero; the time of arrival then stands in."""
        was_unstamped, self._unstamped = self._unstamped, stamp <= 0
        stamp = round(now * SECOND) if was_unstamped and self._unstamped else max(stamp, 0)
        self.count += 1
        self.last_arrival = now
        self.stamps.append(stamp)
        return stamp
