"""Calibration files as `camera_calibration` writes them."""

import difflib
import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from segtrack_ros.camera.calibration import IDENTITY, Calibration, Numbers
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.yaml_files import read_yaml

_KEYS = (
    "image_width",
    "image_height",
    "camera_name",
    "camera_matrix",
    "distortion_model",
    "distortion_coefficients",
    "rectification_matrix",
    "projection_matrix",
)


def read_calibration(path: Path | str) -> Calibration:
    return _parsed(read_yaml(path), path)


def read_stereo_calibration(first: Path | str, second: Path | str) -> tuple[Calibration, Calibration]:
    """The left and the right camera, whichever is given first.

    The cameras' or files' names decide; failing that, the left is the one at the pair's origin.
    """
    contents = read_yaml(first), read_yaml(second)
    one, other = _parsed(contents[0], first), _parsed(contents[1], second)
    for names in ([str(content.get("camera_name")) for content in contents], [Path(first).name, Path(second).name]):
        sides = [re.findall("left|right", name.lower())[-1:] for name in names]
        if sorted(sides) == [["left"], ["right"]]:
            return (one, other) if sides[0] == ["left"] else (other, one)
    return (other, one) if abs(other.offset) < abs(one.offset) else (one, other)


def _parsed(content: dict[Any, Any], path: Path | str) -> Calibration:
    try:
        _check_keys(content)
        return Calibration(
            width=_side(content, "image_width"),
            height=_side(content, "image_height"),
            k=_numbers(content, "camera_matrix", (9,)),
            p=_numbers(content, "projection_matrix", (12,)),
            r=_numbers(content, "rectification_matrix", (9,), IDENTITY),
            d=_numbers(content, "distortion_coefficients", (0, 4, 5, 8, 12, 14), ()),
            model=str(content.get("distortion_model") or "plumb_bob").strip().lower(),
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _check_keys(content: dict[Any, Any]) -> None:
    """Other tools add keys of their own: only one that resembles a missing key is an error."""
    missing = [key for key in _KEYS if key not in content]
    for key in content:
        if key not in _KEYS and (close := difflib.get_close_matches(str(key).lower(), missing, n=1, cutoff=0.8)):
            raise InputError(f"unknown key {key!r}; did you mean {close[0]!r}?")
    for key in ("image_width", "image_height", "camera_matrix", "projection_matrix"):
        if key in missing:
            raise InputError(f"{key} is missing; give one camera's file as camera_calibration writes it")


def _side(content: dict[Any, Any], key: str) -> int:
    if not re.fullmatch(r"[0-9]{1,6}(\.0*)?", str(content[key])):
        raise InputError(f"{key} must be a whole number of pixels, not {content[key]!r}")
    return int(float(content[key]))


def _numbers(content: dict[Any, Any], key: str, lengths: tuple[int, ...], default: Numbers = ()) -> Numbers:
    if key not in content:
        return default
    entry = content[key]
    try:
        values = tuple(np.array(entry["data"] if isinstance(entry, dict) else entry, float).ravel().tolist())
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{key} must have `data`, a list of numbers") from None
    if len(values) not in lengths:
        raise InputError(f"{key} has {len(values)} numbers instead of {' or '.join(map(str, lengths))}")
    if not all(map(math.isfinite, values)):
        raise InputError(f"{key} holds a number that is not finite")
    return values
