"""`segtrack track`: its options."""

import argparse
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from segtrack_ros.core.config import PRESETS
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.files.box_text import parse_box

_USAGE = """segtrack track INPUT [--right INPUT] [--calib FILE [FILE]]
                      (--mask FILE | --box X,Y,W,H | --strokes OBJECT.png [BACKGROUND.png] | --select | --marks FILE)
                      [--start FRAME] [--fps RATE] [--preset NAME] [--config FILE] [options] --out DIR"""


def add_parser(subparsers: Any) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "track",
        help="follow objects through a folder of images, a video or a bag",
        description="Follow objects through a recording, and write their masks and a table of boxes and positions.",
        usage=_USAGE,
    )
    _add_input(parser.add_argument_group("input").add_argument)
    objects = parser.add_argument_group("the objects: on the first frame, or with --marks on any")
    _add_marks(objects.add_mutually_exclusive_group(required=True))
    tracker = parser.add_argument_group("tracker").add_argument
    tracker("--preset", choices=list(PRESETS), help="the method (default: the --config file's, else default)")
    tracker("--config", type=Path, metavar="FILE", help="settings in YAML; a ROS parameter file works too")
    _add_output(parser.add_argument_group("output").add_argument)
    return parser


def run(args: argparse.Namespace) -> int:
    for option, files in (("--calib", args.calib), ("--strokes", args.strokes)):
        if files and len(files) > 2:
            raise InputError(f"{option} takes one or two files, not {len(files)}")
    if args.end is not None and args.end < args.start:
        raise InputError(f"--end {args.end} is before --start {args.start}")
    if args.mono + args.side_by_side + bool(args.right or args.right_topic) + bool(args.depth or args.depth_topic) > 1:
        raise InputError("give only one of a right camera, a depth image, --side-by-side and --mono")

    from segtrack_ros.cli.track_run import track

    return track(args)


def _add_input(add: Callable[..., Any]) -> None:
    add("input", type=Path, metavar="INPUT", help="a folder of images, a video, or a ROS 1 or ROS 2 bag")
    add("--right", type=Path, metavar="INPUT", help="the right camera's folder, video or bag")
    add("--side-by-side", action="store_true", help="each image is a stereo pair; a calibration tells this too")
    add("--depth", type=Path, metavar="DIR", help="registered depth images: 16-bit millimetres, or float metres")
    add("--depth-scale", type=partial(_positive, least=1e-9), metavar="METRES", help="another unit of depth images")
    add("--depth-registered", action="store_true", help="a bag's depth is registered, whatever its frame says")
    add("--calib", type=Path, nargs="+", metavar="FILE", help="the calibration: one file, or two in either order")
    add("--baseline", type=_positive, metavar="METRES", help="the cameras' distance, in place of the calibration's")
    add("--rectify", choices=("auto", "yes", "no"), help="whether the images are raw (default: auto)")
    add("--start", type=_frame, default=0, metavar="FRAME", help="the first frame, 0-based")
    add("--end", type=_frame, metavar="FRAME", help="the last frame")
    add("--fps", type=_positive, metavar="RATE", help="frames a second (default: 30 for a folder, a video's own)")
    for side in ("left", "right", "depth"):
        add(f"--{side}-topic", metavar="TOPIC", help=f"a bag's {side} image, where there are several choices")
    add("--mono", action="store_true", help="read the left image alone from a bag")


def _add_marks(group: Any) -> None:
    add = group.add_argument
    add("--mask", type=Path, metavar="FILE", help="an image of the object; several ids or colours start several")
    add("--box", type=_box, action="append", metavar="X,Y,W,H", help="in 0-based pixels; repeat for more objects")
    add("--strokes", type=Path, nargs="+", metavar="PNG", help="strokes on the object, then any on the background")
    add("--select", action="store_true", help="mark it in a window; the mask is saved as DIR/selection.png")
    add("--marks", type=Path, metavar="FILE", help="a YAML list of boxes, masks and clicks, each with its frame")


def _add_output(add: Callable[..., Any]) -> None:
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for masks/ and tracks.csv")
    add("--overlay", action="store_true", help="also write overlay.mp4")
    add("--posteriors", action="store_true", help="also write posteriors/, each pixel's probability of object")
    add("--bag", action="store_true", help="also write segtrack_bag/, a ROS 2 bag of the node's topics")
    add("--overwrite", action="store_true", help="replace an earlier result in DIR")


def _box(text: str) -> tuple[float, float, float, float]:
    try:
        return parse_box(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _frame(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"a frame is a whole number from 0 up, not {text!r}")
    return int(text)


def _positive(text: str, least: float = 1e-3) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not least <= value <= 1e6:
        raise argparse.ArgumentTypeError(f"must be a number from {least:g} to 1000000, not {text!r}")
    return value
