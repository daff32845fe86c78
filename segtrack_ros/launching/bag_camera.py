"""Completes the camera's topics from a bag, by the rules of `segtrack track`."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from segtrack_ros.core.errors import InputError
from segtrack_ros.launching.camera_topics import DEPTH_SOURCES
from segtrack_ros.recordings.bags.bag import Bag
from segtrack_ros.recordings.bags.topics import BagTopics, ImageTopic


@dataclass(frozen=True)
class BagCamera:
    topics: dict[str, str]  # by role, as the bag names them
    frame_id: str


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
        for side in images.keys() & {"left", "right"}:
            if info := found.info_of(images[side]):
                topics[f"{side}_info"] = info
        for role in given.keys() - images.keys():
            topics[role] = "/" + given[role].lstrip("/")
            if topics[role] not in bag.types:
                raise InputError(f"{role}: {path} has nothing on {topics[role]}; it has {', '.join(sorted(bag.types))}")
    return BagCamera(topics, left.frame_id)


def _partner(found: BagTopics, left: ImageTopic) -> dict[str, ImageTopic]:
    if right := found.right_of(left):
        return {"right": right}
    try:
        depth = found.depth_of(left)
    except InputError:
        raise InputError("the bag has several depth images: choose with depth:=TOPIC or depth_source:=none") from None
    return {"depth": depth} if depth else {}
