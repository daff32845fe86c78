"""`segtrack demo`: the built-in scene, tracked or written as a bag."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segtrack_ros.core.errors import InputError

if TYPE_CHECKING:
    from segtrack_ros.demo.scene import Scene

_BAG, _FIRST_MASK = "scene", "first_mask.png"
_BAG_START = 1000.0  # seconds; in ROS a stamp of 0 means "none"
_FEWEST_FRAMES, _MOST_FRAMES = 3, 100_000


def add_parser(subparsers: Any) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "demo",
        help="track a built-in stereo scene, or write it as a bag",
        description="Track a rendered stereo scene, write masks, tracks.csv and overlay.mp4, and score the result.",
    )
    add = parser.add_argument
    add("--out", type=Path, default=Path("segtrack-demo"), metavar="DIR", help="the folder (default: segtrack-demo)")
    add("--bag", action="store_true", help=f"track nothing: write the ROS 2 bag DIR/{_BAG}, and DIR/{_FIRST_MASK}")
    add("--objects", type=int, default=1, metavar="N", help="how many horses there are (default: 1)")
    add_frames_option(parser)
    add("--overwrite", action="store_true", help="replace an earlier result or bag in DIR")
    return parser


def add_frames_option(parser: argparse.ArgumentParser) -> None:
    def frames(text: str) -> int:
        if not _FEWEST_FRAMES <= int(text) <= _MOST_FRAMES:
            raise argparse.ArgumentTypeError(f"must be {_FEWEST_FRAMES} to {_MOST_FRAMES}, not {text}")
        return int(text)

    parser.add_argument("--frames", type=frames, default=150, metavar="N", help="the length, at 30 Hz (default: 150)")


def run(args: argparse.Namespace) -> int:
    from segtrack_ros.demo.scene import Scene

    (_write_bag if args.bag else _track)(Scene(objects=args.objects, frames=args.frames), args.out, args.overwrite)
    return 0


def _track(scene: "Scene", folder: Path, overwrite: bool) -> None:
    from tqdm import tqdm

    from segtrack_ros.cli.track_run import ready_tracker
    from segtrack_ros.core.config import TrackerConfig
    from segtrack_ros.demo.score import Score
    from segtrack_ros.recordings.recording import RecordedFrame
    from segtrack_ros.recordings.results import result_folder
    from segtrack_ros.recordings.results.result_writer import ResultWriter

    result_folder.check_free(folder, overwrite)
    tracker, score = ready_tracker(TrackerConfig.preset("default")), Score()
    with result_folder.claimed(folder, overwrite), ResultWriter(folder, scene.fps, overlay=True) as writer:
        for number, shot in enumerate(tqdm(scene, unit="frame", disable=None, leave=False)):
            result = tracker.step(shot.frame, () if number else shot.marks)
            writer.write(RecordedFrame.of(number, shot.frame), result)
            score.add(shot, result.labels, result.ms / 1000)
    print(score.lines("the tracker alone, on 640x480 pairs"))
    print(f"watch {folder / result_folder.OVERLAY}; the masks and {result_folder.TRACKS} are beside it")


def _write_bag(scene: "Scene", folder: Path, overwrite: bool) -> None:
    from shlex import quote

    from segtrack_ros.recordings.bags.writer import write_camera_bag
    from segtrack_ros.recordings.files.mask_files import write_labels

    bag, mask = folder / _BAG, folder / _FIRST_MASK
    if not overwrite and (bag.exists() or mask.exists()):
        raise InputError(f"{folder} has a {_BAG} or {_FIRST_MASK} already; choose another folder, or add --overwrite")
    if bag.exists():
        files = list(bag.iterdir())
        if others := [file for file in files if file.name not in ("metadata.yaml", f"{_BAG}.db3")]:
            raise InputError(f"{others[0]} is in the way, and is not from an earlier bag; choose another folder")
        for file in files:
            file.unlink()
        bag.rmdir()
    folder.mkdir(parents=True, exist_ok=True)
    write_labels(mask, scene[0].labels)
    write_camera_bag(bag, (replace(shot.frame, stamp=_BAG_START + shot.frame.stamp) for shot in scene))
    print(f"wrote {len(scene)} stereo pairs to {bag}. To track them:")
    print(f"  ros2 launch segtrack_ros bag.launch.py bag:={quote(str(bag))} mask:={quote(str(mask))} rviz:=true")
    print(f"  segtrack track {quote(str(bag))} --mask {quote(str(mask))} --overlay --out {quote(str(folder / 'out'))}")
