"""The launch arguments. Each is text, and an empty one is not given."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from segtrack_ros.core.errors import InputError
from segtrack_ros.node_settings import NodeSettings

# Parameters of the node that are also arguments.
_PARAMETERS = ("preset", "depth_source", "image_transport", "rectify", "baseline", "every_frame")
_SETTINGS = {name: (default, rule) for name, default, rule in NodeSettings().entries() if name in _PARAMETERS}
_FLAGS = {"true": True, "1": True, "false": False, "0": False}

SHARED = {
    "namespace": "The namespace of the nodes, and of relative topic names.",
    "camera": "Ready topic names: a name from config/cameras, or a file like those.",
    "camera_prefix": "Replaces what that file puts before its topic names.",
    "left": "The left image's topic.",
    "right": "The right image's topic.",
    "depth": "The depth image's topic.",
    "disparity": "The topic of a stereo_msgs/DisparityImage.",
    "left_info": "The left CameraInfo's topic, if it is not beside the image's.",
    "right_info": "The right CameraInfo's topic, if it is not beside the image's.",
    "depth_info": "The depth image's CameraInfo's topic, if it is not beside the image's.",
    "params_file": "A ROS parameter file. Arguments win over it.",
    "mask": "A mask file that marks objects in the first frame.",
    "box": "X,Y,W,H of an object in the first frame.",
    **{name: rule.description for name, (_, rule) in _SETTINGS.items()},
    "rviz": "true opens RViz.",
    "rviz_config": "Another layout for RViz.",
    "bridge": "true also publishes vision_msgs and TF.",
    "fixed_frame": "The frame of the bridge's 3D outputs, such as odom. It starts the bridge.",
}
ROBOT = {**SHARED, "use_sim_time": "true follows /clock, as under a simulator."}
BAG = {
    "bag": "The bag to play. Required.",
    "rate": "The speed of playback; 1 is as recorded.",
    "loop": "true plays the bag again and again.",
    **SHARED,
}
# Camera drivers' launch files have arguments of these names too, and what they hold is not meant for the tracker.
NEVER_INHERITED = frozenset({"params_file", "rviz_config"})


class Arguments:
    """Raises InputError for a value that cannot be used."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts

    def text(self, name: str) -> str:
        return self._texts.get(name, "")

    def flag(self, name: str, default: bool = False) -> bool:
        text = self.text(name)
        if text and text.lower() not in _FLAGS:
            raise InputError(f"{name} must be true or false, not {text!r}")
        return _FLAGS.get(text.lower(), default)

    def number(self, name: str, default: float) -> float:
        try:
            return float(self.text(name) or default)
        except ValueError:
            raise InputError(f"{name} must be a number, not {self.text(name)!r}") from None

    def path(self, name: str) -> Path | None:
        """Absolute, so that no program reads it as an option or a number."""
        if not self.text(name):
            return None
        path = Path(self.text(name)).expanduser().absolute()
        if not path.exists():
            raise InputError(f"{name}: {path} does not exist")
        return path

    def parameters(self) -> dict[str, Any]:
        """Those of the node's parameters that are given."""
        values: dict[str, Any] = {}
        for name, (default, _) in _SETTINGS.items():
            if text := self.text(name):
                kind = type(default)
                values[name] = self.flag(name) if kind is bool else self.number(name, 0) if kind is float else text
        NodeSettings().updated(values)
        if self.text("mask") and self.text("box"):
            raise InputError("give mask or box, not both")
        if self.text("mask") or self.text("box"):
            # Both, so that this replaces whichever a parameter file has.
            values.update(initial_mask=str(self.path("mask") or ""), initial_box=self.text("box"))
        return values
