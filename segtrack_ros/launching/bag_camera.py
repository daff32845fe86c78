"""Completes the camera's topics from a bag, by the rules of `segtrack track`."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.core.errors import InputError
from segtrack_ros.launching.camera_topics import DEPTH_SOURCES
from segtrack_ros.recordings.bags.bag import Bag
from segtrack_ros.recordings.bags.topics import BagTopics, ImageTopic

_TF_TOPICS = ("/tf", "/tf_static")


@dataclass(frozen=True)
class BagCamera:
    topics: dict[str, str]  # by role, as the bag names them
    transforms: list[str]  # those of TF's topics that the bag has
    first_stamp: float  # of the left images, in seconds


def find_camera(path: Path, given: dict[str, str], wants_depth: bool) -> BagCamera:
    """Raises InputError where a given topic is not in the bag, or the choice is not clear."""
    if path.suffix.lower() == ".bag" and path.is_file():
        raise InputError(f"{path} is a ROS 1 bag: convert it with rosbags-convert, or use `segtrack track`")
    with ExitStack() as resources:
        bag = Bag(path, resources)
        found = BagTopics(bag)
        images = {role: found.named(name) for role, name in given.items() if role in ("left", "right", "depth")}
        left = images["left"] = images.get("left") or found.only_camera("left:=TOPIC")
        if wants_depth and not given.keys() & DEPTH_SOURCES:
            images |= _partner(found, left)
        topics = {role: image.name for role, image in images.items()}
        for side in images:
            if info := found.info_of(images[side]):
                topics[f"{side}_info"] = info
        if wants_depth and len(images) == 1 and (infos := found.side_by_side_infos(left)):
            topics["left_info"], topics["right_info"] = infos
        for role in given.keys() - images.keys():
            topics[role] = "/" + given[role].lstrip("/")
            if topics[role] not in bag.types:
                raise InputError(f"{role}: {path} has nothing on {topics[role]}; it has {', '.join(sorted(bag.types))}")
        first = next((nanoseconds(image.header.stamp) for _, image in bag.readable(left.name)), 0)
    return BagCamera(topics, [name for name in _TF_TOPICS if name in bag.types], max(first, 0) / SECOND)


def _partner(found: BagTopics, left: ImageTopic) -> dict[str, ImageTopic]:
    if right := found.right_of(left):
        return {"right": right}
    try:
        depth = found.depth_of(left)
    except InputError:
        raise InputError("the bag has several depth images: choose with depth:=TOPIC or depth_source:=none") from None
    return {"depth": depth} if depth else {}
