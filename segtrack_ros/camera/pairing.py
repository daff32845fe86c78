"""Which left image and partner (a right, depth or disparity image) are of one instant. Times are nanoseconds.

The node takes its tolerance from here, and has message_filters match the messages as they come.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from segtrack_ros.camera.capture import SECOND

LEFT, PARTNER = 0, 1
MAX_OFFSET = SECOND // 50  # between the stamps of a pair

_SHARE_OF_PERIOD = 0.4  # from a half up, different instants would pair
_MAX_LAG = 2 * SECOND  # between the arrivals of a pair
_MAX_WAITING_BYTES = 100 << 20  # on each side


@dataclass(frozen=True, eq=False)
class Arrival:
    side: int
    stamp: int
    time: int  # on a clock that never goes back, as stamps do when a bag loops
    content: Any
    nbytes: int = 0


def frame_period(stamps: Iterable[Any]) -> Any:
    """The lower quartile of the steps forward, as dropped frames lengthen many. None if there is no step."""
    steps = sorted(later - earlier for earlier, later in pairwise(stamps) if later > earlier)
    return steps[len(steps) // 4] if steps else None


def pair_tolerance(period: float, most: float = MAX_OFFSET) -> float:
    """By how much the stamps of a pair may differ, where the faster camera has this period."""
    return min(_SHARE_OF_PERIOD * period, most)


def pair_by_stamp(arrivals: Iterable[Arrival], tolerance: float) -> Iterator[tuple[Arrival, Arrival | None]]:
    """Each left image once and in order, as soon as its partner has come or can no longer come."""
    lefts: deque[Arrival] = deque()
    partners: deque[Arrival] = deque()
    for new in arrivals:
        while _is_overdue(lefts, new.time):
            yield lefts.popleft(), None
        while _is_overdue(partners, new.time):
            partners.popleft()
        own, others = (lefts, partners) if new.side == LEFT else (partners, lefts)
        own.append(new)
        # The newest, since an older one with that stamp is from before a jump back in time.
        if match := next((other for other in reversed(others) if abs(other.stamp - new.stamp) <= tolerance), None):
            left, partner = (new, match) if new.side == LEFT else (match, new)
            while (older := lefts.popleft()) is not left:
                yield older, None
            while partners.popleft() is not partner:
                pass
            yield left, partner
    yield from ((left, None) for left in lefts)


def _is_overdue(waiting: deque[Arrival], now: int) -> bool:
    is_full = len(waiting) > 2 and sum(one.nbytes for one in waiting) > _MAX_WAITING_BYTES
    return is_full or (bool(waiting) and now - waiting[0].time > _MAX_LAG)
