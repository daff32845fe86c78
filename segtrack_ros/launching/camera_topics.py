"""Where the camera's messages are: from the launch arguments and a file of ready names."""

import os
import posixpath
import re
from pathlib import Path
from typing import Any

from segtrack_ros.core.errors import InputError
from segtrack_ros.launching.arguments import Arguments
from segtrack_ros.recordings.yaml_files import read_yaml

# Each role's topic in the node.
_INPUTS = {
    "left": "left/image_rect",
    "right": "right/image_rect",
    "depth": "depth/image_rect",
    "disparity": "disparity",
    "left_info": "left/camera_info",
    "right_info": "right/camera_info",
    "depth_info": "depth/camera_info",
}
DEPTH_SOURCES = {"right": "stereo", "depth": "depth", "disparity": "disparity"}
_TRANSPORTS = {"compressed": "image_transport", "compressedDepth": "depth_transport"}
_DISTRIBUTIONS = ("humble", "jazzy", "kilted")
_TOPIC = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


def given_topics(arguments: Arguments, cameras: Path) -> tuple[dict[str, str], str]:
    """Topics by role, and the camera file's advice. Arguments win over it, also in where depth comes from."""
    advice = ""
    topics = {role: arguments.text(role) for role in _INPUTS if arguments.text(role)}
    if arguments.text("camera"):
        ready, advice = _read_camera(arguments.text("camera"), cameras, arguments.text("camera_prefix"))
        replaced = DEPTH_SOURCES.keys() if topics.keys() & DEPTH_SOURCES else ()
        topics = {role: name for role, name in ready.items() if role not in replaced} | topics
    elif arguments.text("camera_prefix"):
        raise InputError("camera_prefix goes with camera")
    for role, name in topics.items():
        if not _TOPIC.fullmatch(name):
            raise InputError(f"{role}: {name!r} is not a ROS topic name")
    if len(sources := sorted(topics.keys() & DEPTH_SOURCES)) > 1 and not arguments.text("depth_source"):
        raise InputError(f"{' and '.join(sources)} each give depth: leave one, or choose with depth_source")
    return topics, advice


def remappings(topics: dict[str, str]) -> list[tuple[str, str]]:
    """A CameraInfo that is not named is beside its image."""
    names = {role: _without_transport(name) for role, name in topics.items()}
    for side in names.keys() & {"left", "right"}:
        names.setdefault(f"{side}_info", posixpath.join(posixpath.dirname(names[side]), "camera_info"))
    return [(own, names[role]) for role, own in _INPUTS.items() if role in names]


def implied_parameters(topics: dict[str, str]) -> dict[str, Any]:
    endings = {posixpath.basename(name) for name in topics.values()}
    values = {parameter: ending for ending, parameter in _TRANSPORTS.items() if ending in endings}
    if source := next((source for role, source in DEPTH_SOURCES.items() if role in topics), None):
        values["depth_source"] = source
    elif "right_info" in topics:  # the right image is then half of the left topic's
        values["depth_source"] = "stereo"
    return values


def _without_transport(name: str) -> str:
    base, ending = posixpath.split(name)
    return base if base and ending in _TRANSPORTS else name


def _read_camera(name: str, cameras: Path, prefix: str) -> tuple[dict[str, str], str]:
    known = {file.stem: file for file in sorted(cameras.glob("*.yaml"))}
    path = known.get(name) or Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"camera must be a file or one of {', '.join(known)}, not {name!r}")
    topics = read_yaml(path)
    own_prefix, advice = (str(topics.pop(key, None) or "") for key in ("prefix", "advice"))
    changes = {key: topics.pop(key) for key in _DISTRIBUTIONS if isinstance(topics.get(key), dict)}
    topics |= changes.get(os.environ.get("ROS_DISTRO", ""), {})
    for role in topics:
        if role not in _INPUTS:
            keys = ", ".join(("prefix", "advice", *_INPUTS))
            raise InputError(
                f"{path} has the key {role!r}; the keys are {keys}, and a distribution with its own topics"
            )
    prefix = prefix or own_prefix
    ready = {role: posixpath.join(prefix, str(topic)) for role, topic in topics.items() if topic}
    return ready, advice.replace("{prefix}", prefix)
