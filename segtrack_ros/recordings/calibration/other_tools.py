"""The stereo calibrations of Kalibr, OpenCV, KITTI and ZED. Each reader takes the shape of the camera's images."""

import configparser
import re
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from segtrack_ros.camera.calibration import Calibration, Calibrations, Numbers, Shape, rectified_pair
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.calibration.numbers import DISTORTION_LENGTHS, numbers, pixels, size

_KALIBR_MODELS = {"radtan": "plumb_bob", "none": "plumb_bob", "equidistant": "equidistant", "equi": "equidistant"}
# The names of OpenCV's sample, each with what other programs call it: in lower case, without underscores.
_OPENCV_NAMES = {
    **{
        f"{name}{number}": rf"({words})({number}|{side}|{side[0]})|{side}({words})"
        for name, words in (("M", "m|k|cm|cameramatrix"), ("D", "d|dist|distcoeffs|distortion(coefficients)?"))
        for number, side in ((1, "left"), (2, "right"))
    },
    "R": "r|rot|rotation(matrix)?",
    "T": "t|trans|translation(vector)?",
    "width": "(image)?width",
    "height": "(image)?height",
    "size": "(image)?size",
}
_OPENCV_MAX_BASELINE = 1.0  # T is in the unit of the board's squares, so more is not taken for metres
_ZED_SIZES = {
    (2208, 1242): "2K",
    (1920, 1200): "FHD1200",
    (1920, 1080): "FHD",
    (1280, 720): "HD",
    (960, 600): "SVGA",
    (672, 376): "VGA",
}


def kalibr(content: dict[Any, Any], _: Shape) -> Calibrations:
    """cam0 and cam1 of a camchain, whichever of them is on the left."""
    first = _kalibr_camera(content, "cam0")
    if "cam1" not in content:
        return first, None
    second = _kalibr_camera(content, "cam1")

    def poses(key: str, *cameras: str) -> list[Array]:
        return [np.reshape(numbers(content[name], key, 16), (4, 4)) for name in cameras]

    if "T_cn_cnm1" in content["cam1"] or not {"T_cam_imu", "T_imu_cam"} & content["cam1"].keys():
        (pose,) = poses("T_cn_cnm1", "cam1")
    elif "T_cam_imu" in content["cam1"]:
        one, other = poses("T_cam_imu", "cam0", "cam1")
        pose = other @ np.linalg.pinv(one)
    else:
        one, other = poses("T_imu_cam", "cam0", "cam1")
        pose = np.linalg.pinv(other) @ one
    if pose[0, 3] > 0:
        first, second, pose = second, first, np.linalg.pinv(pose)
    return rectified_pair(first, second, pose[:3, :3], pose[:3, 3])


def _kalibr_camera(content: dict[Any, Any], name: str) -> Calibration:
    camera = content[name] if isinstance(content[name], dict) else {}
    keys = "camera_model", "distortion_model"
    projection, distortion = (str(camera.get(key) or f"(no {key})").strip().lower() for key in keys)
    if projection != "pinhole" or distortion not in _KALIBR_MODELS:
        raise InputError(f"{name} is {projection}-{distortion}; only pinhole-radtan and pinhole-equi can be used")
    lens = Calibration.pinhole(*size(camera, "resolution"), *numbers(camera, "intrinsics", 4))
    return replace(lens, d=numbers(camera, "distortion_coeffs", 0, 4, 5), model=_KALIBR_MODELS[distortion])


def opencv_entries(content: dict[Any, Any]) -> dict[str, Any]:
    """Those of a stereo calibration, under the names of OpenCV's sample."""
    plain = {str(key).lower().replace("_", ""): value for key, value in content.items()}
    return {name: plain[key] for name, names in _OPENCV_NAMES.items() for key in plain if re.fullmatch(names, key)}


def opencv(entries: dict[str, Any], shape: Shape) -> Calibrations:
    if lacking := [key for key in ("M1", "D1", "M2", "D2", "R", "T") if key not in entries]:
        raise InputError(
            f"{lacking[0]} is missing; OpenCV's sample writes intrinsics.yml and extrinsics.yml: give both"
        )
    if "width" in entries and "height" in entries:
        sides = pixels(entries["width"], "image_width"), pixels(entries["height"], "image_height")
    else:
        sides = size(entries, "size") if "size" in entries else _size_around(numbers(entries, "M1", 9)[2], shape)
    left, right = (
        _lens(sides, numbers(entries, f"M{side}", 9), numbers(entries, f"D{side}", *DISTORTION_LENGTHS))
        for side in "12"
    )
    turn = np.array(numbers(entries, "R", 3, 9))
    rotation = turn.reshape(3, 3) if len(turn) == 9 else cv2.Rodrigues(turn)[0]
    left, right = rectified_pair(left, right, rotation, np.array(numbers(entries, "T", 3)))
    return left, replace(right, max_baseline=_OPENCV_MAX_BASELINE)


def kitti(text: str, shape: Shape) -> Calibrations:
    """The colour cameras for colour images, and the grey ones for grey."""
    rows = [line.replace(":", " ").split() for line in text.splitlines()]
    content = {row[0]: row[1:] for row in rows if row}
    name = "P_rect_0{}" if any(key.startswith("P_rect") for key in content) else "P{}"
    pairs = ((2, 3), (0, 1)) if len(shape) == 3 else ((0, 1), (2, 3))
    pair = next((pair for pair in pairs if all(name.format(one) in content for one in pair)), pairs[0])

    def camera(number: int) -> Calibration:
        p, raw, rectified = numbers(content, name.format(number), 12), f"S_0{number}", f"S_rect_0{number}"
        if raw in content and size(content, raw) == shape[1::-1] != size(content, rectified):
            lens = _lens(size(content, raw), numbers(content, f"K_0{number}", 9), numbers(content, f"D_0{number}", 5))
            return replace(lens, p=p, r=numbers(content, f"R_rect_0{number}", 9), is_for_raw_only=True)
        sides = size(content, rectified) if rectified in content else _size_around(p[2], shape)
        return Calibration(*sides, k=(*p[:3], *p[4:7], *p[8:11]), p=p)

    return camera(pair[0]), camera(pair[1])


def zed(text: str, shape: Shape) -> Calibrations:
    """The factory's file has a section for each resolution, and lengths in millimetres."""
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        parser.read_string("\n".join(line.strip().upper() for line in text.splitlines()))
    except configparser.Error as error:
        raise InputError(" ".join(str(error).split())) from None
    content = {f"{section} {key}": value for section in parser for key, value in parser[section].items()}
    held = {sides: mode for sides, mode in _ZED_SIZES.items() if f"LEFT_CAM_{mode}" in parser}
    sides = next((sides for sides in held if shape[0] == sides[1] and shape[1] in (sides[0], 2 * sides[0])), None)
    if sides is None:
        sizes = ", ".join(f"{width}x{height}" for width, height in held)
        raise InputError(f"the calibration is for {sizes} images, not {shape[1]}x{shape[0]}")

    def number(*keys: str, is_optional: bool = False) -> float:
        key = next((key for key in keys if key in content), keys[0])
        return 0.0 if is_optional and key not in content else numbers(content, key, 1)[0]

    def camera(side: str) -> Calibration:
        section = f"{side}_CAM_{held[sides]}"
        lens = Calibration.pinhole(*sides, *(number(f"{section} {key}") for key in ("fx", "fy", "cx", "cy")))
        d = (number(f"{section} {key}", is_optional=key not in ("k1", "k2")) for key in ("k1", "k2", "p1", "p2", "k3"))
        return replace(lens, d=tuple(d))

    def stereo(*keys: str) -> list[float]:
        mode = held[sides].lower()
        return [number(f"STEREO {key}_{mode}", f"STEREO {key}", is_optional=key[0] == "t") for key in keys]

    rotation = cv2.Rodrigues(np.array(stereo("rx", "cv", "rz")))[0]
    return rectified_pair(camera("LEFT"), camera("RIGHT"), rotation, np.array(stereo("baseline", "ty", "tz")) / -1000)


def _lens(sides: tuple[int, int], k: Numbers, d: Numbers) -> Calibration:
    return Calibration(*sides, k, (*k[:3], 0.0, *k[3:6], 0.0, *k[6:], 0.0), d=d)


def _size_around(cx: float, shape: Shape) -> tuple[int, int]:
    """Where a file states no size: the image's or that of its halves, whichever has the principal point inside."""
    for width in (shape[1], shape[1] // 2):
        if abs(cx / width - 0.5) < 0.14:
            return width, shape[0]
    raise InputError(f"the calibration states no size, and its cx of {cx:g} is not for images {shape[1]} pixels wide")
