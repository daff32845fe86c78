"""Streams a bag's left images, each with the right or depth image of its instant and the calibration."""

import heapq
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Any

from rosbags.image import image_to_cvimage

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.capture import DEFAULT_FPS, DEFAULT_FRAME_ID, SECOND, Capture
from segtrack_ros.camera.image_message import ImageDecoder, nanoseconds
from segtrack_ros.camera.pairing import LEFT, PARTNER, Arrival, frame_period, pair_by_stamp, pair_tolerance
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.bags.bag import Bag
from segtrack_ros.recordings.bags.salvage import RawMessage
from segtrack_ros.recordings.notes import Notes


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
        """Nanoseconds between frames, from the first few."""
        stamps = (stamp if self.is_stamped else logged for stamp, logged in self._first_times)
        return frame_period(stamps) or SECOND / DEFAULT_FPS

    def first_calibration(self) -> Calibration | None:
        """It also serves the images that were recorded before it."""
        infos = self.bag.readable(self.info_topic) if self.info_topic else ()
        return next((Calibration.from_camera_info(info) for _, info in infos), None)


class BagCaptures:
    def __init__(self, left: Source, partner: Source | None, partner_is_depth: bool, notes: Notes) -> None:
        self._sources = [left, partner] if partner else [left]
        self._notes = notes
        self._decoder = ImageDecoder(image_to_cvimage)
        self._decode_partner = self._decoder.depth if partner_is_depth else self._decoder.picture
        self._partner_stamps: deque[int] = deque(maxlen=128)
        self.fps = SECOND / left.period()

    def __iter__(self) -> Iterator[Capture]:
        """Raises InputError after the last readable frame of a damaged bag."""
        if len(self._sources) == 1:
            yield from (left.content for left in self._arrivals())
        else:
            tolerance = pair_tolerance(min(source.period() for source in self._sources))
            for left, partner in pair_by_stamp(self._arrivals(), tolerance):
                yield replace(left.content, partner=partner.content) if partner else self._alone(left.content)
        for source in self._sources:
            if source.bag.damage:
                raise InputError(source.bag.damage)

    def _arrivals(self) -> Iterator[Arrival]:
        """A left image's content is its capture, and a partner's is what loads it."""
        calibrations = {side: source.first_calibration() for side, source in enumerate(self._sources)}
        stamps: dict[int, int] = {}
        for side, raw in self._messages():
            source, message = self._sources[side], None
            with suppress(InputError):
                message = source.bag.decode(raw)
            if raw.topic == source.info_topic:
                calibrations[side] = Calibration.from_camera_info(message) if message else calibrations[side]
                continue
            if message:
                stamps[side] = nanoseconds(message.header.stamp) if source.is_stamped else raw.logged
            stamp = stamps.get(side, raw.logged)
            decode = self._decoder.picture if side == LEFT else self._decode_partner
            # An invalid message is decoded again, so that its error is raised as its frame's.
            content: Any = partial(decode, message) if message else partial(source.bag.decode, raw)
            if side == LEFT:
                frame_id = (message and message.header.frame_id) or DEFAULT_FRAME_ID
                cameras = calibrations[LEFT], calibrations.get(PARTNER)
                content = Capture(stamp, content, None, cameras, frame_id, raw.logged, source.topic)
            else:
                self._partner_stamps.append(stamp)
            yield Arrival(side, stamp, raw.logged, content, len(raw.data))

    def _messages(self) -> Iterator[tuple[int, RawMessage]]:
        """In the order recorded, each with its side. A bag is read once for both."""
        sides: dict[Bag, dict[str, int]] = {}
        for side, source in enumerate(self._sources):
            for topic in filter(None, (source.topic, source.info_topic)):
                sides.setdefault(source.bag, {}).setdefault(topic, side)

        def read(bag: Bag) -> Iterator[tuple[int, RawMessage]]:
            return ((sides[bag][raw.topic], raw) for raw in bag.messages(sides[bag]))

        return heapq.merge(*map(read, sides), key=lambda item: item[1].logged)

    def _alone(self, left: Capture) -> Capture:
        offsets = [stamp - left.stamp for stamp in self._partner_stamps]
        nearest = f", where the nearest is {min(offsets, key=abs) / 1e6:+.1f} ms off" if offsets else ""
        kind = f"frames tracked from the left image alone, as {self._sources[PARTNER].topic} has none of that instant"
        self._notes.warn(kind, f"stamp {left.stamp / SECOND:.3f}{nearest}")
        return left
