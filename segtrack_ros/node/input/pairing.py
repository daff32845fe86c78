"""When a left image goes on to the tracker: with its partner, or alone."""

from collections import deque
from typing import Any

from segtrack_ros.node.input.capture import ReceivedCapture

_MISSES_BEFORE_ALONE = 2
_REMEMBERED = 64


class Pairing:
    """Holds left images until their partners come. Each goes on exactly once, and in order.

    After two in a row have waited in vain, the rest go on at once, until a pair forms in time again.
    Every method returns the captures that may go on. `now` and `timeout` are seconds on any one clock.
    """

    def __init__(self) -> None:
        self.paired = 0
        self.unpaired = 0
        self.lateness: float | None = None  # of the last pair, if it formed too late to be used
        self._misses = 0
        self._waiting: deque[tuple[ReceivedCapture, float]] = deque()
        self._gone_alone: deque[tuple[int, float]] = deque(maxlen=_REMEMBERED)

    @property
    def alone(self) -> bool:
        return self._misses >= _MISSES_BEFORE_ALONE

    def hold(self, capture: ReceivedCapture, now: float) -> None:
        self._waiting.append((capture, now))

    def pair(self, stamp: int, partner: Any, now: float, timeout: float) -> list[ReceivedCapture]:
        """The left image of this stamp has its partner. Older ones will get none."""
        for index in reversed(range(len(self._waiting))):
            capture = self._waiting[index][0]
            if capture.stamp == stamp:
                capture.partner = partner
                self._misses, self.lateness = 0, None
                return self._release(index + 1)
        for gone_stamp, since in reversed(self._gone_alone):
            if gone_stamp == stamp:
                if now - since < timeout:
                    self._misses, self.lateness = 0, None
                else:
                    self.lateness = now - since
                break
        return []

    def expire(self, now: float, timeout: float) -> list[ReceivedCapture]:
        overdue = sum(now - since >= timeout for _, since in self._waiting)
        self._misses += overdue
        return self._release(len(self._waiting) if self.alone else overdue)

    def flush(self) -> list[ReceivedCapture]:
        """Time went back: no partner will come for those that wait."""
        return self._release(len(self._waiting))

    def _release(self, count: int) -> list[ReceivedCapture]:
        released = [self._waiting.popleft() for _ in range(count)]
        alone = [(capture.stamp, since) for capture, since in released if capture.partner is None]
        self._gone_alone.extend(alone)
        self.unpaired += len(alone)
        self.paired += count - len(alone)
        return [capture for capture, _ in released]
