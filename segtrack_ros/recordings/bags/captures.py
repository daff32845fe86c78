"""Streams a bag's left images, each with the right or depth image of its instant and the calibration."""

import heapq
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import repeat

from rosbags.image import image_to_cvimage

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.capture import SECOND, Capture
from segtrack_ros.camera.image_message import ImageDecoder, nanoseconds
from segtrack_ros.camera.pairing import LEFT, PARTNER, Arrival, pair_by_stamp, pair_tolerance
from segtrack_ros.camera.transforms import Transforms
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.bags.bag import Bag
from segtrack_ros.recordings.bags.salvage import RawMessage
from segtrack_ros.recordings.bags.sources import Sources
from segtrack_ros.recordings.notes import Notes


class BagCaptures:
    def __init__(self, sources: Sources, notes: Notes) -> None:
        self._sources = [sources.left, sources.partner] if sources.partner else [sources.left]
        self._infos = {side: (one.bag, one.info_topic) for side, one in enumerate(self._sources) if one.info_topic}
        if sources.right_info_topic:
            self._infos[PARTNER] = sources.left.bag, sources.right_info_topic
        self._transforms, self._transform_topics = sources.transforms or (Transforms(), list[str]())
        self._notes = notes
        self._decoder = ImageDecoder(image_to_cvimage)
        self._partner_stamps: deque[int] = deque(maxlen=128)
        self.fps = SECOND / sources.left.period()

    def __iter__(self) -> Iterator[Capture]:
        """Raises InputError after the last readable frame of a damaged bag."""
        if len(self._sources) == 1:
            yield from (left.content for left in self._arrivals())
        else:
            tolerance = pair_tolerance(min(source.period() for source in self._sources))
            for left, partner in pair_by_stamp(self._arrivals(), tolerance):
                yield self._joined(left.content, partner.content) if partner else self._alone(left.content)
        for source in self._sources:
            if source.bag.damage:
                raise InputError(source.bag.damage)

    def _arrivals(self) -> Iterator[Arrival]:
        """Each image as a capture of its own. The first CameraInfo also serves those that were recorded before it."""
        infos = {side: bag.first(topic) for side, (bag, topic) in self._infos.items()}
        calibrations = {side: Calibration.from_camera_info(info) for side, info in infos.items() if info}
        stamps: dict[int, int] = {}
        for bag, raw in self._messages():
            message = None
            with suppress(InputError):
                message = bag.decode(raw)
            if message and raw.topic in self._transform_topics:
                self._transforms.add(message.transforms)
            for side, info in self._infos.items():
                if message and info == (bag, raw.topic):
                    calibrations[side] = Calibration.from_camera_info(message)
            for side, source in enumerate(self._sources):
                if (source.bag, source.topic) != (bag, raw.topic):
                    continue
                if message:
                    stamps[side] = nanoseconds(message.header.stamp) if source.is_stamped else raw.logged
                capture = Capture(
                    stamp=stamps.get(side, raw.logged),
                    # An invalid message is decoded again, so that its error is raised as its frame's.
                    left=partial(self._decoder.image, message) if message else partial(bag.decode, raw),
                    calibrations=(calibrations.get(LEFT), calibrations.get(PARTNER)),
                    frame_id=message.header.frame_id if message else "",
                    logged=raw.logged,
                    topic=raw.topic,
                )
                if side == PARTNER:
                    self._partner_stamps.append(capture.stamp)
                yield Arrival(side, capture.stamp, raw.logged, capture, len(raw.data))

    def _messages(self) -> Iterator[tuple[Bag, RawMessage]]:
        """In the order recorded. A bag is read once for both cameras."""
        wanted = [(source.bag, source.topic) for source in self._sources] + list(self._infos.values())
        wanted += [(self._sources[LEFT].bag, topic) for topic in self._transform_topics]
        bags = dict.fromkeys(bag for bag, _ in wanted)
        streams = (zip(repeat(bag), bag.messages({topic for own, topic in wanted if own is bag})) for bag in bags)
        return heapq.merge(*streams, key=lambda item: item[1].logged)

    def _joined(self, left: Capture, partner: Capture) -> Capture:
        pose = self._transforms.pose(partner.frame_id, left.frame_id)
        return replace(
            left,
            partner=partner.left,
            partner_topic=partner.topic,
            partner_frame_id=partner.frame_id,
            partner_pose=pose,
        )

    def _alone(self, left: Capture) -> Capture:
        offsets = [stamp - left.stamp for stamp in self._partner_stamps]
        nearest = f", where the nearest is {min(offsets, key=abs) / 1e6:+.1f} ms off" if offsets else ""
        kind = f"frames tracked from the left image alone, as {self._sources[PARTNER].topic} has none of that instant"
        self._notes.warn(kind, f"stamp {left.stamp / SECOND:.3f}{nearest}")
        return left
