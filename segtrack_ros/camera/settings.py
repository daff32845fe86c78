"""How a camera's images become frames: the same settings for the node and for recordings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from segtrack_ros.core.settings import Settings, setting

S = TypeVar("S", bound="CameraSettings")

_SWITCH = {"true": "yes", "1": "yes", "false": "no", "0": "no"}


@dataclass(frozen=True)
class CameraSettings(Settings):
    depth_source: str = setting(
        "stereo",
        "Where depth comes from: the right image, the right half of the left topic's image, a depth image, "
        "a disparity image, or nowhere.",
        choices=("stereo", "side_by_side", "depth", "disparity", "none"),
        fixed=True,
    )
    rectify: str = setting(
        "auto",
        "Whether the images are raw, and need rectifying; `true` and `false` work too. "
        "Outputs line up with the raw left image.",
        choices=("auto", "yes", "no"),
        fixed=True,
    )
    baseline: float = setting(0.0, "Metres between the cameras. 0 reads it from the calibration.", 0.0, 100.0)
    depth_scale: float = setting(
        0.0, "Metres in one unit of a depth image. 0 reads 16 bits as millimetres and floats as metres.", 0.0, 1000.0
    )
    depth_registered: bool = setting(
        False, "Take the depth image as registered to the left one, whatever its frame and CameraInfo say."
    )

    def updated(self: S, values: Mapping[str, Any]) -> S:
        """YAML reads `yes` and `no` as booleans, and a launch argument is text."""
        if choice := _SWITCH.get(str(values.get("rectify")).lower()):
            values = {**values, "rectify": choice}
        return Settings.updated(self, values)
