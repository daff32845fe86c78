"""Tells the formats apart."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from segtrack_ros.camera.calibration import Calibrations, CalibrationSource, Shape
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.calibration import other_tools, ros
from segtrack_ros.recordings.errors import errors_about
from segtrack_ros.recordings.yaml_files import parse_yaml, read_small_file

_TEXT_FORMATS = {r"\[LEFT_CAM_\w+\]": other_tools.zed, r"P(_rect_0)?[0-3]:?[ \t]+[-\d]": other_tools.kitti}


def read_calibration(*paths: Path | str) -> CalibrationSource:
    """From one file, or two in either order. The source raises InputError for images that they do not serve."""
    names = " and ".join(map(str, paths))
    stereo: list[Callable[[Shape], Calibrations]] = []
    cameras, camera_names, opencv_entries = [], [], {}
    for path in paths:
        data = read_small_file(path)
        text = data.decode("utf-8-sig", "replace")
        if reader := next((read for start, read in _TEXT_FORMATS.items() if _has_line(text, start)), None):
            stereo.append(partial(reader, text))
            continue
        for content in ros.ost_cameras(text) if _has_line(text, r"\[image\]") else [parse_yaml(data, path)]:
            entries = other_tools.opencv_entries(content)
            if "cam0" in content:
                stereo.append(partial(other_tools.kalibr, content))
            elif entries.keys() & {"M1", "M2", "T"} and "projection_matrix" not in content:
                opencv_entries.update(entries)
            else:
                with errors_about(path):
                    cameras.append(ros.camera(content))
                camera_names.append(str(content.get("camera_name")))
    if opencv_entries:
        stereo.append(partial(other_tools.opencv, opencv_entries))
    with errors_about(names):
        if len(stereo) + bool(cameras) > 1:
            raise InputError("one of these describes both cameras; give it alone")
        pair = ros.in_order(cameras, camera_names, [Path(path).name for path in paths]) if cameras else (None, None)

    @lru_cache(maxsize=2)
    def source(shape: Shape) -> Calibrations:
        with errors_about(names):
            return stereo[0](shape) if stereo else pair

    return source


def _has_line(text: str, start: str) -> bool:
    return any(re.match(start, line.strip(), re.IGNORECASE) for line in text.splitlines())
