"""Streams a bag's left images, each with the right or depth image of its instant and the calibration."""

import heapq
import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, pairwise
from typing import Any

from rosbags.image import image_to_cvimage

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.capture import DEFAULT_FPS, DEFAULT_FRAME_ID, SECOND, Capture
from segtrack_ros.camera.image_message import ImageDecoder, nanoseconds
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.bags.bag import Bag
from segtrack_ros.recordings.bags.salvage import RawMessage
from segtrack_ros.recordings.notes import Notes

_MAX_LAG = 2 * SECOND  # between the recording of the two images of one instant
_MAX_WAITING_BYTES = 100 << 20  # on each side
_MAX_OFFSET, _SHARE_OF_PERIOD = SECOND // 50, 0.4  # between the stamps of a pair, as in the node by default


@dataclass(frozen=True)
class Source:
    """One camera in a bag."""

    bag: Bag
    topic: str
    info_topic: str | None

    @cached_property
    def _first_times(self) -> list[tuple[int, int]]:
        first = islice(self.bag.readable(self.topic), 16)
        return [(nanoseconds(message.header.stamp), logged) for logged, message in first]

    @cached_property
    def is_stamped(self) -> bool:
        """Some drivers leave every stamp at zero; the time of recording then stands in."""
        return len({stamp for stamp, _ in self._first_times}) > 1 or len(self._first_times) < 2

    def period(self) -> float:
        """Nanoseconds between frames, from the first few. Dropped frames lengthen some steps."""
        stamps = [stamp if self.is_stamped else logged for stamp, logged in self._first_times]
        steps = [later - earlier for earlier, later in pairwise(stamps) if later > earlier]
        return sorted(steps)[len(steps) // 4] if steps else SECOND / DEFAULT_FPS

    def first_calibration(self) -> Calibration | None:
        """It also serves the images that were recorded before it."""
        infos = self.bag.readable(self.info_topic) if self.info_topic else ()
        return next((Calibration.from_camera_info(info) for _, info in infos), None)


@dataclass(frozen=True, eq=False)
class _Image:
    stamp: int
    logged: int
    size: int
    message: Any  # or the InputError that reading it gave
    jumped: int = -(2**62)  # when its camera's stamps last jumped back, as they do in a recording of a looping bag

    def offset_from(self, other: "_Image") -> float:
        """Infinite where only one of the cameras has made a recent jump: equal stamps are then different instants."""
        is_recent = max(self.jumped, other.jumped) > min(self.logged, other.logged) - _MAX_LAG
        return math.inf if is_recent and abs(self.jumped - other.jumped) > _MAX_LAG else self.stamp - other.stamp


class BagCaptures:
    """Holds each left image until its partner has come or can no longer come."""

    def __init__(self, left: Source, partner: Source | None, partner_is_depth: bool, notes: Notes) -> None:
        self._sources = [left, partner] if partner else [left]
        self._notes = notes
        self._decoder = ImageDecoder(image_to_cvimage)
        self._decode_partner = self._decoder.depth if partner_is_depth else self._decoder.picture
        periods = [source.period() for source in self._sources]
        self.fps = SECOND / periods[0]
        self._tolerance = min(_SHARE_OF_PERIOD * min(periods), _MAX_OFFSET)

    def __iter__(self) -> Iterator[Capture]:
        """Raises InputError after the last readable frame of a damaged bag."""
        calibrations = [self._sources[0].first_calibration(), self._sources[-1].first_calibration()]
        lefts: deque[_Image] = deque()
        partners: deque[_Image] = deque()
        newest: dict[int, _Image] = {}
        for side, raw in self._messages():
            source = self._sources[side]
            if raw.topic == source.topic:
                newest[side] = self._read(source, raw, newest.get(side))
                (partners if side else lefts).append(newest[side])
            while lefts and self._is_settled(lefts, partners, raw.logged):
                yield self._capture(lefts.popleft(), partners, calibrations)
            oldest = lefts[0].logged if lefts else raw.logged
            while partners and (partners[0].logged < oldest - _MAX_LAG or _is_full(partners)):
                partners.popleft()
            if raw.topic == source.info_topic:
                with suppress(InputError):
                    calibrations[side] = Calibration.from_camera_info(source.bag.decode(raw))
        while lefts:
            yield self._capture(lefts.popleft(), partners, calibrations)
        for source in self._sources:
            if source.bag.damage:
                raise InputError(source.bag.damage)

    def _messages(self) -> Iterator[tuple[int, RawMessage]]:
        """In the order recorded, each with its side: 0 for the left. A bag is read once for both."""
        sides: dict[Bag, dict[str, int]] = {}
        for side, source in enumerate(self._sources):
            for topic in filter(None, (source.topic, source.info_topic)):
                sides.setdefault(source.bag, {}).setdefault(topic, side)

        def read(bag: Bag) -> Iterator[tuple[int, RawMessage]]:
            return ((sides[bag][raw.topic], raw) for raw in bag.messages(sides[bag]))

        return heapq.merge(*map(read, sides), key=lambda item: item[1].logged)

    def _read(self, source: Source, raw: RawMessage, previous: _Image | None) -> _Image:
        image = _read_image(source, raw, previous.stamp if previous else raw.logged)
        if previous is None:
            return image
        has_jumped = image.stamp < previous.stamp - 1.5 * SECOND / self.fps
        return replace(image, jumped=image.logged if has_jumped else previous.jumped)

    def _is_settled(self, lefts: deque[_Image], partners: deque[_Image], now: int) -> bool:
        left = lefts[0]
        if len(self._sources) == 1 or now > left.logged + _MAX_LAG or _is_full(lefts):
            return True
        if any(abs(partner.offset_from(left)) <= self._tolerance for partner in partners):
            return True
        # Stamps far ahead are from before a jump back in time, and say nothing about this image.
        return bool(partners) and partners[-1].logged > left.logged and 0 < partners[-1].offset_from(left) < _MAX_LAG

    def _capture(self, left: _Image, partners: deque[_Image], calibrations: list[Calibration | None]) -> Capture:
        partner = self._take_partner(left, partners) if len(self._sources) > 1 else None
        frame_id = "" if isinstance(left.message, InputError) else left.message.header.frame_id
        return Capture(
            stamp=left.stamp,
            left=partial(_load, self._decoder.picture, left.message),
            partner=partial(_load, self._decode_partner, partner.message) if partner else None,
            calibrations=(calibrations[0], calibrations[1] if len(self._sources) > 1 else None),
            frame_id=frame_id or DEFAULT_FRAME_ID,
            logged=left.logged,
        )

    def _take_partner(self, left: _Image, partners: deque[_Image]) -> _Image | None:
        nearest = min(partners, key=lambda partner: abs(partner.offset_from(left)), default=None)
        if nearest and abs(nearest.offset_from(left)) <= self._tolerance:
            while partners.popleft() is not nearest:
                pass
            return nearest
        offset = f", where the nearest is {(nearest.stamp - left.stamp) / 1e6:+.1f} ms off" if nearest else ""
        kind = f"frames tracked from the left image alone, as {self._sources[1].topic} has none of that instant"
        self._notes.warn(kind, f"stamp {left.stamp / SECOND:.3f}{offset}")
        return None


def _read_image(source: Source, raw: RawMessage, fallback_stamp: int) -> _Image:
    try:
        message = source.bag.decode(raw)
    except InputError as error:
        return _Image(fallback_stamp, raw.logged, 0, error)
    stamp = nanoseconds(message.header.stamp) if source.is_stamped else raw.logged
    return _Image(stamp, raw.logged, len(raw.data), message)


def _is_full(images: deque[_Image]) -> bool:
    return len(images) > 2 and sum(image.size for image in images) > _MAX_WAITING_BYTES


def _load(decode: Any, message: Any) -> Array:
    if isinstance(message, InputError):
        raise message
    return decode(message)
