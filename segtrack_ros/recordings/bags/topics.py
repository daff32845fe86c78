"""Finds the camera's topics in a bag, where there is one sensible choice."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.image_message import image_shape
from segtrack_ros.camera.transforms import Transforms
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.bags.bag import Bag

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO_TYPE = "sensor_msgs/msg/CameraInfo"
_TRANSFORM_TYPE = "tf2_msgs/msg/TFMessage"
_TRANSFORMS_TRIED = 2000  # messages of a topic
_SIDES = (("left", "right"), ("infra1", "infra2"), ("cam0", "cam1"))
_OWN_OUTPUTS = ("mask", "labels", "posterior", "overlay")
_TRANSPORT = re.compile(r"/(compressed|compressedDepth|zstd)$")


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
        """Among one camera's topics: rectified over raw, colour over grey, and then the transport that loses least."""
        kind, transport = self.base.removeprefix(self.camera), self.name.removeprefix(self.base)
        own_transport = "/compressedDepth" if self.is_depth else "/compressed"
        is_grey = "mono" in kind or "gray" in kind
        return "rect" in kind, "color" in kind, not is_grey, not transport, transport == own_transport


class BagTopics:
    def __init__(self, bag: Bag) -> None:
        self._bag = bag
        images = [self._described(name) for name, kind in sorted(bag.types.items()) if kind in _IMAGE_TYPES]
        # A recorder subscribes to every transport of a topic, also to those that cannot carry it.
        depths = {topic.base for topic in images if topic.is_depth}
        self._images = [replace(topic, is_depth=topic.base in depths) for topic in images]
        self._pictures = [topic for topic in self._images if not topic.is_depth]
        if not self._images:
            others = f"; its topics are {', '.join(sorted(bag.types))}" if bag.types else ", nor any other messages"
            raise InputError(f"{bag.damage + ', and' if bag.damage else bag.path} has no images{others}")

    def named(self, name: str) -> ImageTopic:
        """The leading slash and the /compressed ending may be left out."""
        matches = [topic for topic in self._images if name.strip("/") in (topic.name.strip("/"), topic.base.strip("/"))]
        if not matches:
            raise InputError(f"{self._bag.path} has no images on {name}; it has {self._listed(self._images)}")
        return max(matches, key=lambda topic: (topic.name.strip("/") == name.strip("/"), topic.merit))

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
        cameras = _right_names(left.camera)
        choices = [topic for topic in self._pictures if topic.camera in cameras and topic.merit[0] == left.merit[0]]
        return max(choices, key=lambda topic: topic.merit, default=None)

    def depth_of(self, left: ImageTopic) -> ImageTopic | None:
        """A depth image that is registered to the left camera, which its frame says; or else one that can be."""
        depths = [topic for topic in self._images if topic.is_depth]
        choices = [topic for topic in depths if topic.frame_id == left.frame_id]
        if not choices:
            placed = [topic for topic in depths if self.info_of(topic) and self.transforms(topic, left)]
            # A robot's other depth cameras are joined by TF too, but look elsewhere.
            choices = [topic for topic in placed if topic.base.split("/")[:-2] == left.base.split("/")[:-2]]
        if len({topic.camera for topic in choices}) > 1:
            raise InputError(f"choose a depth image with --depth-topic, or none with --mono: {self._listed(choices)}")
        return max(choices, key=lambda topic: topic.merit, default=None)

    def transforms(self, depth: ImageTopic, left: ImageTopic) -> tuple[Transforms, list[str]] | None:
        """TF as it first joins the two cameras, and the topics that this took: /tf only if /tf_static does not."""
        transforms, read = Transforms(), []
        names = [name for name, kind in self._bag.types.items() if kind == _TRANSFORM_TYPE]
        for name in sorted(names, key=lambda name: "static" not in name) if depth.frame_id != left.frame_id else ():
            read.append(name)
            for _, message in islice(self._bag.readable(name), _TRANSFORMS_TRIED):
                transforms.add(message.transforms)
                if transforms.pose(depth.frame_id, left.frame_id) is not None:
                    return transforms, read
        return None

    def side_by_side_infos(self, image: ImageTopic) -> tuple[str, str] | None:
        """The CameraInfo topics of the one pair of cameras that each fit half of the image."""
        infos = [name for name, kind in self._bag.types.items() if kind == _INFO_TYPE]
        pairs = [(left, right) for left in infos for right in infos if right in _right_names(left)]
        with suppress(InputError):
            if len(pairs) == 1 and (message := self._bag.first(image.name)) and (info := self._bag.first(pairs[0][0])):
                height, width = image_shape(message)
                return (
                    pairs[0] if info.width and Calibration.from_camera_info(info).fits((width // 2, height)) else None
                )
        return None

    def has_depth(self) -> bool:
        return any(topic.is_depth for topic in self._images)

    def info_of(self, image: ImageTopic) -> str | None:
        """The CameraInfo topic beside the image's, or else the only one in a frame that no other camera uses."""
        infos = {name.strip("/"): name for name, kind in self._bag.types.items() if kind == _INFO_TYPE}
        for prefix in (f"{image.base}/", image.camera, image.base[: image.base.rfind("/") + 1]):
            if name := infos.get(f"{prefix}camera_info".strip("/")):
                # A depth image may lie beside the colour camera's.
                return None if image.is_depth and _frame_id(self._bag.first(name)) not in ("", image.frame_id) else name
        alike = [name for name in infos.values() if _frame_id(self._bag.first(name)) == image.frame_id]
        cameras = {topic.camera for topic in self._pictures if topic.frame_id == image.frame_id}
        return alike[0] if len(alike) == 1 and len(cameras) == (not image.is_depth) else None

    def _described(self, name: str) -> ImageTopic:
        message = self._bag.first(name)
        encoding = (getattr(message, "encoding", "") or getattr(message, "format", "")).lower()
        is_named_depth = "depth" in name.lower().replace("depthai", "")
        is_depth = encoding.startswith(("32f", "64f")) or (
            encoding.startswith("16uc1") and "compresseddepth" in encoding
        )
        is_depth |= is_named_depth and encoding.startswith(("16uc1", "mono16", "png", "compresseddepth"))
        return ImageTopic(name, _frame_id(message), is_depth and not name.endswith(_OWN_OUTPUTS))

    def _listed(self, topics: list[ImageTopic]) -> str:
        return ", ".join(
            f"{topic.name} ({self._bag.counts[topic.name]}{', depth' if topic.is_depth else ''})" for topic in topics
        )


def _right_names(left: str) -> set[str]:
    return {re.sub(rf"(?<![a-z]){one}(?![a-z0-9])", other, left) for one, other in _SIDES} - {left}


def _frame_id(message: Any) -> str:
    return message.header.frame_id.lstrip("/") if message else ""
