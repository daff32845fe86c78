"""What is known about one input topic."""

from collections import deque
from dataclasses import dataclass, field


@dataclass
class Stream:
    topic: str  # resolved
    publishers: int = 0
    reliability: str = ""
    obstacle: str = ""  # why its publishers cannot be heard
    count: int = 0
    last_arrival: float = 0.0
    stamps: deque[int] = field(default_factory=lambda: deque(maxlen=32))

    def note(self, stamp: int, now: float) -> None:
        self.count += 1
        self.last_arrival = now
        self.stamps.append(stamp)
