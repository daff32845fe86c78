"""Finds the camera's topics in a bag, where there is one sensible choice."""

import re
from dataclasses import dataclass
from typing import Any

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.bags.bag import Bag

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO_TYPE = "sensor_msgs/msg/CameraInfo"
_SIDES = (("left", "right"), ("infra1", "infra2"), ("cam0", "cam1"))
_OWN_OUTPUTS = ("mask", "labels", "posterior", "overlay")
_TRANSPORT = re.compile(r"/compressed(Depth)?$")


@dataclass(frozen=True)
class ImageTopic:
    name: str
    frame_id: str
    is_depth: bool

    @property
    def base(self) -> str:
        """The name without image_transport's ending."""
        return _TRANSPORT.sub("", self.name)

    @property
    def camera(self) -> str:
        """The name without the image's kind: /stereo/left/image_raw and /stereo/left/image_rect share it."""
        return re.sub(r"image(_(raw|rect|color|mono|gray))*$", "", self.base)

    @property
    def merit(self) -> tuple[bool, ...]:
        """Among one camera's topics: rectified over raw, colour over grey, uncompressed over compressed."""
        kind = self.base.removeprefix(self.camera)
        return "rect" in kind, "color" in kind, "mono" not in kind and "gray" not in kind, self.name == self.base


class BagTopics:
    def __init__(self, bag: Bag) -> None:
        self._bag = bag
        self._images = [self._described(name) for name, kind in sorted(bag.types.items()) if kind in _IMAGE_TYPES]
        self._pictures = [topic for topic in self._images if not topic.is_depth]
        if not self._images:
            others = f"; its topics are {', '.join(sorted(bag.types))}" if bag.types else ", nor any other messages"
            raise InputError(f"{bag.damage + ', and' if bag.damage else bag.path} has no images{others}")

    def named(self, name: str) -> ImageTopic:
        """The leading slash and the /compressed ending may be left out."""
        matches = [topic for topic in self._images if name.strip("/") in (topic.name.strip("/"), topic.base.strip("/"))]
        if not matches:
            raise InputError(f"{self._bag.path} has no images on {name}; it has {self._listed(self._images)}")
        return min(matches, key=lambda topic: len(topic.name))

    def only_camera(self, option: str) -> ImageTopic:
        """The one camera, or the left of the one pair. Otherwise an error that lists the choices for `option`."""
        rights = {self.right_of(topic) for topic in self._pictures}
        right_cameras = {topic.camera for topic in rights if topic}
        choices = [
            topic
            for topic in self._pictures
            if topic.camera not in right_cameras and topic.base.rpartition("/")[2] not in _OWN_OUTPUTS
        ]
        if len({topic.camera for topic in choices}) != 1:
            raise InputError(f"choose a camera in {self._bag.path} with {option}: {self._listed(self._images)}")
        return max(choices, key=lambda topic: (self.right_of(topic) is not None, topic.merit))

    def right_of(self, left: ImageTopic) -> ImageTopic | None:
        """The best topic of the pair's right camera that is rectified if the left is, and raw if it is raw."""
        cameras = {re.sub(rf"(?<![a-z]){one}(?![a-z0-9])", other, left.camera) for one, other in _SIDES} - {left.camera}
        choices = [topic for topic in self._pictures if topic.camera in cameras and topic.merit[0] == left.merit[0]]
        return max(choices, key=lambda topic: topic.merit, default=None)

    def depth_of(self, left: ImageTopic) -> ImageTopic | None:
        """A depth image that is registered to the left camera, which its frame says."""
        choices = [topic for topic in self._images if topic.is_depth and topic.frame_id == left.frame_id]
        if len({topic.camera for topic in choices}) > 1:
            raise InputError(f"choose a depth image with --depth-topic, or none with --mono: {self._listed(choices)}")
        return max(choices, key=lambda topic: topic.merit, default=None)

    def has_depth(self) -> bool:
        return any(topic.is_depth for topic in self._images)

    def info_of(self, image: ImageTopic) -> str | None:
        """The CameraInfo topic beside the image's, or else the only one in a frame that no other camera uses."""
        infos = {name.strip("/"): name for name, kind in self._bag.types.items() if kind == _INFO_TYPE}
        for prefix in (f"{image.base}/", image.camera, image.base[: image.base.rfind("/") + 1]):
            if name := infos.get(f"{prefix}camera_info".strip("/")):
                return name
        alike = [name for name in infos.values() if _frame_id(self._first(name)) == image.frame_id]
        cameras = {topic.camera for topic in self._pictures if topic.frame_id == image.frame_id}
        return alike[0] if len(alike) == len(cameras) == 1 else None

    def _described(self, name: str) -> ImageTopic:
        message = self._first(name)
        encoding = (getattr(message, "encoding", "") or getattr(message, "format", "")).lower()
        is_named_depth = "depth" in name.lower().replace("depthai", "")
        is_depth = encoding.startswith(("32f", "64f")) or "compresseddepth" in encoding
        is_depth |= is_named_depth and encoding.startswith(("16uc1", "mono16", "png"))
        return ImageTopic(name, _frame_id(message), is_depth and not name.endswith(_OWN_OUTPUTS))

    def _first(self, name: str) -> Any:
        return next((message for _, message in self._bag.readable(name)), None)

    def _listed(self, topics: list[ImageTopic]) -> str:
        return ", ".join(
            f"{topic.name} ({self._bag.counts[topic.name]}{', depth' if topic.is_depth else ''})" for topic in topics
        )


def _frame_id(message: Any) -> str:
    return message.header.frame_id.lstrip("/") if message else ""
