"""Chooses what to read from a bag, or from one bag for each camera."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from segtrack_ros.camera.capture import Topics
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.bags.bag import Bag
from segtrack_ros.recordings.bags.captures import Source
from segtrack_ros.recordings.bags.topics import BagTopics
from segtrack_ros.recordings.notes import Notes


@dataclass(frozen=True)
class Sources:
    left: Source
    partner: Source | None = None
    partner_is_depth: bool = False


def choose_sources(path: Path, right_path: Path | None, wanted: Topics, notes: Notes, resources: ExitStack) -> Sources:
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
    if wanted.depth:
        return Sources(left, Source(bag, topics.named(wanted.depth).name, None), partner_is_depth=True)
    if found := topics.named(wanted.right) if wanted.right else topics.right_of(left_topic):
        return Sources(left, Source(bag, found.name, topics.info_of(found)))
    if found := topics.depth_of(left_topic):
        return Sources(left, Source(bag, found.name, None), partner_is_depth=True)
    if topics.has_depth():
        notes.warn(f"no depth image is in the frame of {left_topic.name}; if one is registered, give --depth-topic")
    return Sources(left)
