"""Chooses what to read from a bag, or from one bag for each camera."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from segtrack_ros.camera.capture import DEFAULT_FPS, SECOND
from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.camera.pairing import frame_period
from segtrack_ros.camera.transforms import Transforms
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.bags.bag import Bag
from segtrack_ros.recordings.bags.topics import BagTopics
from segtrack_ros.recordings.bags.wanted_topics import WantedTopics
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


@dataclass(frozen=True)
class Sources:
    left: Source
    partner: Source | None = None
    partner_is_depth: bool = False
    right_info_topic: str | None = None  # of a right camera that shares the left's topic
    transforms: tuple[Transforms, list[str]] | None = None  # what first places a depth camera, and on which topics


def choose_sources(
    path: Path, right_path: Path | None, wanted: WantedTopics, notes: Notes, resources: ExitStack
) -> Sources:
    bag = Bag(path, resources)
    topics = BagTopics(bag)
    left_topic = topics.named(wanted.left) if wanted.left else topics.only_camera("--left-topic")
    left = Source(bag, left_topic.name, topics.info_of(left_topic))
    if wanted.mono:
        return Sources(left)
    if right_path and not right_path.samefile(path):
        bag = Bag(right_path, resources)
        topics = BagTopics(bag)
        right = topics.named(wanted.right) if wanted.right else topics.only_camera("--right-topic")
        return Sources(left, Source(bag, right.name, topics.info_of(right)))
    if left_topic in [topics.named(name) for name in (wanted.right, wanted.depth) if name]:
        raise InputError(f"{left_topic.name} is the left image; name another topic with --left-topic")
    if not wanted.depth and (found := topics.named(wanted.right) if wanted.right else topics.right_of(left_topic)):
        return Sources(left, Source(bag, found.name, topics.info_of(found)))
    if found := topics.named(wanted.depth) if wanted.depth else topics.depth_of(left_topic):
        depth = Source(bag, found.name, topics.info_of(found))
        return Sources(left, depth, partner_is_depth=True, transforms=topics.transforms(found, left_topic))
    if infos := topics.side_by_side_infos(left_topic):
        return Sources(Source(bag, left.topic, infos[0]), right_info_topic=infos[1])
    if topics.has_depth():
        notes.warn(
            f"no depth image is registered to {left.topic}, nor has the CameraInfo and TF to register it; record the "
            "driver's (RealSense: align_depth.enable:=true), or if one is, give --depth-topic and --depth-registered"
        )
    return Sources(left)
