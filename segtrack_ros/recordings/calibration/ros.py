"""What `camera_calibration` writes: one YAML file a camera, or ost.txt with one camera or both."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from segtrack_ros.camera.calibration import IDENTITY, Calibration, Calibrations
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.calibration.numbers import DISTORTION_LENGTHS, numbers, pixels

_OST_KEYS = {
    "width": "image_width",
    "height": "image_height",
    "camera matrix": "camera_matrix",
    "projection": "projection_matrix",
    "distortion": "distortion_coefficients",
    "rectification": "rectification_matrix",
}
_KEYS = (*_OST_KEYS.values(), "camera_name", "distortion_model")
_REQUIRED = _KEYS[:4]


def camera(content: dict[Any, Any]) -> Calibration:
    _check_keys(content)
    content = {"rectification_matrix": IDENTITY, "distortion_coefficients": (), **content}
    return Calibration(
        width=pixels(content["image_width"], "image_width"),
        height=pixels(content["image_height"], "image_height"),
        k=numbers(content, "camera_matrix", 9),
        p=numbers(content, "projection_matrix", 12),
        r=numbers(content, "rectification_matrix", 9),
        d=numbers(content, "distortion_coefficients", *DISTORTION_LENGTHS),
        model=str(content.get("distortion_model") or "plumb_bob").strip().lower(),
    )


def ost_cameras(text: str) -> list[dict[str, Any]]:
    """Each camera of an ost.txt, as its YAML file would have it."""
    cameras: list[dict[str, Any]] = []
    values: list[str] = []
    for line in (" ".join(line.partition("#")[0].lower().split()) for line in text.splitlines()):
        if line == "[image]":
            cameras.append({})
        elif cameras and line.startswith("["):
            cameras[-1]["camera_name"], values = line.strip("[]"), []
        elif cameras and line in _OST_KEYS:
            values = cameras[-1][_OST_KEYS[line]] = []
        else:
            values += line.split()
    for content in cameras:
        content.update({key: " ".join(content[key]) for key in ("image_width", "image_height") if key in content})
        # The format names no model. Only a fisheye calibration has four coefficients.
        content["distortion_model"] = "equidistant" if len(content.get("distortion_coefficients", ())) == 4 else ""
    return cameras


def in_order(cameras: Sequence[Calibration], *namings: Sequence[str]) -> Calibrations:
    """Left and right, by the first names that tell; failing that, the left is the one at the pair's origin."""
    if len(cameras) > 2:
        raise InputError(f"there are {len(cameras)} cameras; give one or two")
    if len(cameras) == 1:
        return cameras[0], None
    one, other = cameras
    for names in namings:
        sides = [re.findall("left|right", name.lower())[-1:] for name in names]
        if sorted(sides) == [["left"], ["right"]]:
            return (one, other) if sides[0] == ["left"] else (other, one)
    return (other, one) if abs(other.offset) < abs(one.offset) else (one, other)


def _check_keys(content: dict[Any, Any]) -> None:
    """Other tools add keys of their own: only one that resembles a missing key is an error."""
    missing = [key for key in _KEYS if key not in content]
    for key in content:
        if key not in _KEYS and (close := difflib.get_close_matches(str(key).lower(), missing, n=1, cutoff=0.8)):
            raise InputError(f"unknown key {key!r}; did you mean {close[0]!r}?")
    if lacking := [key for key in _REQUIRED if key in missing]:
        raise InputError(
            f"{lacking[0]} is missing; give the files of camera_calibration, Kalibr, KITTI, "
            "OpenCV's stereo sample or a ZED"
        )
