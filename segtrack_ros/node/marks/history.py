"""Recent frames, for marks that were drawn on them."""

from collections import deque
from collections.abc import Iterator

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.camera.pairing import frame_period
from segtrack_ros.node.input.capture import ReceivedCapture

# Partners are given up before the history gets shorter than this.
_ESSENTIAL_SPAN = 3 * SECOND
_LEAST_REACH = SECOND // 10


class History:
    """Captures in order of stamp, bounded in time and in bytes. The newest is always kept whole."""

    def __init__(self) -> None:
        self.captures: deque[ReceivedCapture] = deque()
        self.nbytes = 0

    @property
    def span(self) -> int:
        """Nanoseconds from the oldest to the newest."""
        return self.captures[-1].stamp - self.captures[0].stamp if self.captures else 0

    @property
    def reach(self) -> int:
        """How far from a frame a stamp may be, and still mean that frame: a frame period, or more for a fast camera."""
        return max(_LEAST_REACH, frame_period(capture.stamp for capture in self.captures) or 0)

    def append(self, capture: ReceivedCapture, seconds: float, max_bytes: int) -> None:
        """A stamp that goes back starts a new history."""
        if self.captures and capture.stamp < self.captures[-1].stamp:
            self.clear()
        self.captures.append(capture)
        self.nbytes += capture.nbytes
        while self.span > seconds * SECOND:
            self.discard(self.captures[0])
        while self.nbytes > max_bytes and len(self.captures) > 1:
            spare_frame = capture.stamp - self.captures[1].stamp >= _ESSENTIAL_SPAN
            if spare_frame or not self._shed_partner():
                self.discard(self.captures[0])

    def discard(self, capture: ReceivedCapture) -> None:
        self.captures.remove(capture)
        self.nbytes -= capture.nbytes

    def clear(self) -> None:
        self.captures.clear()
        self.nbytes = 0

    def nearest(self, stamp: int) -> ReceivedCapture:
        """Of several as near, the newest."""
        return min(reversed(self.captures), key=lambda capture: abs(capture.stamp - stamp))

    def after(self, stamp: int, limit: int) -> Iterator[ReceivedCapture]:
        """The later captures, thinned evenly to at most `limit`.

        The history may change meanwhile: each is fewer frames behind the newest than the last, down to none.
        """
        later = sum(capture.stamp > stamp for capture in self.captures)
        count, last = min(later, limit), None
        for step in range(1, count + 1):
            behind = min(later - step * later // count, len(self.captures) - 1)
            if self.captures and self.captures[-1 - behind] is not last:
                last = self.captures[-1 - behind]
                yield last

    def _shed_partner(self) -> bool:
        oldest = next((capture for capture in self.captures if capture.partner is not None), None)
        if oldest is None or oldest is self.captures[-1]:
            return False
        self.nbytes -= oldest.nbytes
        oldest.partner = None
        self.nbytes += oldest.nbytes
        return True
