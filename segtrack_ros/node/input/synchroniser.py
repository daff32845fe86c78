"""Matching left images with their partners by stamp."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from message_filters import ApproximateTimeSynchronizer, SimpleFilter
from std_msgs.msg import Header

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.camera.pairing import LEFT, PARTNER, frame_period, pair_tolerance

_QUEUE_SIZE = 32
_SLOP_BEFORE_RATE_IS_KNOWN = 0.006
_SLOP_DRIFT = 0.15
_LEAST_SLOP = 1e-6  # a slop of 0 does not even match equal stamps


@dataclass(eq=False)
class _Stamped:
    """A message under the stamp that the node goes by, which need not be its own."""

    header: Header
    stamp: int
    message: Any


class Synchroniser:
    """An ApproximateTimeSynchronizer that is replaced whenever it would go wrong.

    It evicts its smallest stamps, so after a bag loops the old messages would block the new ones for good.
    And with a slop of half the frame period or more it would pair different instants.
    """

    def __init__(self) -> None:
        self.slop = 0.0
        self._unmatched: tuple[deque[_Stamped], ...] = (deque(maxlen=_QUEUE_SIZE), deque(maxlen=_QUEUE_SIZE))
        self._stamps: tuple[deque[int], ...] = (deque(maxlen=17), deque(maxlen=17))
        self._inputs: list[SimpleFilter] = []
        self._pairs: list[tuple[int, Any]] = []

    def add(self, side: int, stamp: int, message: Any, tolerance: float) -> list[tuple[int, Any]]:
        """Returns the pairs that this message completes: the left image's stamp, and its partner."""
        stamps = self._stamps[side]
        went_back = bool(stamps) and stamp < stamps[-1]
        if went_back:
            self._unmatched[side].clear()
        stamps.append(stamp)
        slop = self._safe_slop(tolerance)
        if went_back or self.slop > max(tolerance, _LEAST_SLOP) or abs(slop - self.slop) > _SLOP_DRIFT * slop:
            self._rebuild(slop)
        stamped = _Stamped(Header(), stamp, message if side == PARTNER else None)
        stamped.header.stamp.sec, stamped.header.stamp.nanosec = divmod(stamp, SECOND)
        self._unmatched[side].append(stamped)
        self._inputs[side].signalMessage(stamped)
        pairs, self._pairs = self._pairs, []
        return pairs

    def _safe_slop(self, tolerance: float) -> float:
        period = min(filter(None, map(frame_period, self._stamps)), default=None)
        slop = pair_tolerance(period / SECOND, tolerance) if period else min(tolerance, _SLOP_BEFORE_RATE_IS_KNOWN)
        return max(slop, _LEAST_SLOP)

    def _rebuild(self, slop: float) -> None:
        self.slop = slop
        self._inputs = [SimpleFilter(), SimpleFilter()]
        synchronizer = ApproximateTimeSynchronizer(self._inputs, _QUEUE_SIZE, slop)
        synchronizer.registerCallback(self._on_pair)
        for side in (PARTNER, LEFT):
            for message in list(self._unmatched[side]):
                self._inputs[side].signalMessage(message)

    def _on_pair(self, *pair: _Stamped) -> None:
        """Runs under the synchronizer's lock, which an exception would leave held: so it only takes note."""
        if pair[PARTNER].message is not None:
            self._pairs.append((pair[LEFT].stamp, pair[PARTNER].message))
        for unmatched, matched in zip(self._unmatched, pair, strict=True):
            # Older ones will find no partner. The synchronizer keeps them, so it is left with their stamps only.
            while matched in unmatched:
                unmatched.popleft().message = None
