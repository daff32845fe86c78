"""`segtrack eval`: score the tracker on data sets with ground truth."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segtrack_ros.core.errors import InputError

if TYPE_CHECKING:
    from segtrack_ros.evaluation.clip import Clip
    from segtrack_ros.evaluation.followers import Contender


def add_parser(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "eval",
        help="score the tracker on a data set",
        description="Score the tracker in one pass from the first frame's ground truth, and print a table.",
    )
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="a sequence's folder, a folder of those (such as OTB), or DAVIS's root"
    )
    parser.add_argument("--sequences", nargs="+", default=[], metavar="NAME", help="only these")
    parser.add_argument("--every-sequence", type=_whole, default=1, metavar="N", help="only each Nth sequence")
    parser.add_argument("--split", metavar="NAME", help="a list in DAVIS's ImageSets, such as val or 2016/val")
    parser.add_argument("--csrt", action="store_true", help="run OpenCV's CSRT on the same frames")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results to this new file")
    parser.add_argument("--strips", type=Path, metavar="FOLDER", help="write pictures of the worst runs to this folder")
    parser.add_argument("--worst", type=_whole, default=3, metavar="N", help="how many, for each trial (default: 3)")
    parser.add_argument("--overwrite", action="store_true", help="replace that file, or those pictures, if they exist")
    parser.add_argument(
        "--jobs", type=_whole, default=1, metavar="N", help="sequences at once; more than 1 distorts the times"
    )

    staged = parser.add_argument_group("staged from the masks in DATA")
    kinds = staged.add_mutually_exclusive_group()
    kinds.add_argument(
        "--trials",
        nargs="*",
        metavar="NAME",
        help="everyday disturbances, such as twin or exposure; all if none is named",
    )
    kinds.add_argument("--scenes", type=Path, metavar="DRIVE", help="stereo scenes, composited into this sequence")
    staged.add_argument(
        "--trial-seed", type=partial(_whole, least=0), metavar="N", help="draws the trials (default: 0)"
    )

    tracker = parser.add_argument_group("the tracker")
    tracker.add_argument("--preset", metavar="NAME", help="as for `segtrack track` (default: default)")
    tracker.add_argument("--config", type=Path, metavar="FILE", help="a YAML file of settings")
    tracker.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="one setting, such as threads=1; may repeat"
    )
    tracker.add_argument("--seeds", type=int, nargs="+", metavar="SEED", help="average over these seeds")
    tracker.add_argument("--weights", type=Path, metavar="FOLDER", help="where the deep preset's weights are")

    given = parser.add_argument_group("what it is given")
    given.add_argument(
        "--init",
        choices=("mask", "box", "strokes"),
        help="start from the true mask (the default, where there is one), its box, or strokes generated from it",
    )
    given.add_argument("--every", type=_whole, default=1, metavar="N", help="only each Nth frame")
    given.add_argument("--until", type=_whole, metavar="FRAME", help="stop after this 0-based frame")
    given.add_argument("--grey", action="store_true", help="no colour")
    given.add_argument("--mono", action="store_true", help="no right camera")
    given.add_argument(
        "--followed-by", type=Path, metavar="DATA", help="append 200 frames of another sequence from this data set"
    )
    return parser


def run(args: argparse.Namespace) -> int:
    import json
    from dataclasses import asdict

    from segtrack_ros.evaluation.datasets import find_clips
    from segtrack_ros.evaluation.protocol import Protocol
    from segtrack_ros.evaluation.report import summarise
    from segtrack_ros.evaluation.runner import evaluate
    from segtrack_ros.evaluation.strips import worst_clips, write_strip
    from segtrack_ros.recordings.whole_files import write_whole

    if args.json:
        _prepare_output(args.json, args.overwrite)
    clips = _clips(args)
    if args.strips:
        _prepare_folder(args.strips, args.overwrite)
    others = _others(clips, find_clips(args.followed_by)) if args.followed_by else None
    protocol = Protocol(args.init, args.every, args.until, args.grey, args.mono)
    contenders = _contenders(args)
    runs = evaluate(clips, contenders, protocol, others, args.jobs)
    reports = summarise(runs)
    print("\n\n".join(f"{label}\n\n{report.text()}" for label, report in reports.items()))
    if args.json:
        document = {
            "options": {name: value for name, value in vars(args).items() if not callable(value)},
            "settings": {name: value for name, value, _ in contenders[0].config.entries()},
            "results": {label: asdict(report) for label, report in reports.items()},
        }
        write_whole(args.json, json.dumps(document, indent=1, default=str).encode())
    if args.strips:
        worst = worst_clips([run for run in runs if run.label == contenders[0].label], args.worst)
        for clip in protocol.applied_to_all(clips, others):
            if clip.name in worst:
                write_strip(args.strips, clip, contenders[0], args.init)
    return 0


def _clips(args: argparse.Namespace) -> "list[Clip]":
    from segtrack_ros.evaluation.datasets import choose_clips, find_clips
    from segtrack_ros.evaluation.staged.scenes import scene_clips
    from segtrack_ros.evaluation.staged.trials import trial_clips

    if args.trials is not None:
        return trial_clips(
            args.data, args.trials, args.trial_seed or 0, args.every_sequence, args.sequences, args.split
        )
    if args.trial_seed is not None:
        raise InputError("--trial-seed needs --trials; the tracker's own seeds are --seeds")
    if args.scenes:
        return scene_clips(args.data, args.scenes, args.sequences, args.every_sequence, args.split)
    return choose_clips(find_clips(args.data, args.split), args.sequences)[:: args.every_sequence]


def _whole(text: str, least: int = 1) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"expected a whole number from {least}, not {text!r}")
    return int(text)


def _prepare_output(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder; --json takes a file's name")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; give another name, or --overwrite")
    path.parent.mkdir(parents=True, exist_ok=True)


def _prepare_folder(path: Path, overwrite: bool) -> None:
    if path.is_file():
        raise InputError(f"{path} is a file; --strips takes a folder's name")
    if any(path.glob("*.png")) and not overwrite:
        raise InputError(f"{path} already holds pictures; give another name, or --overwrite")
    path.mkdir(parents=True, exist_ok=True)


def _others(clips: "list[Clip]", pool: "list[Clip]") -> "list[Clip]":
    """For each clip, the one half-way round the pool, since neighbours by name often show the same thing."""
    names = [clip.name for clip in pool]
    if len(pool) == 1 and names[0] in [clip.source for clip in clips]:
        raise InputError(f"{names[0]} cannot follow itself; give --followed-by other sequences")
    places = [names.index(clip.source) if clip.source in names else index for index, clip in enumerate(clips)]
    return [pool[(place + len(pool) // 2) % len(pool)] for place in places]


def _contenders(args: argparse.Namespace) -> "list[Contender]":
    from segtrack_ros.cli.track_settings import read_settings
    from segtrack_ros.evaluation.followers import Contender

    config = read_settings(args.config, args.preset)[1].updated(dict(map(parse_assignment, args.set)))
    seeds = args.seeds or [config.seed]
    contenders = [Contender("segtrack", config.updated({"seed": seed}), args.weights) for seed in seeds]
    return [*contenders, Contender.csrt(config.threads)] if args.csrt else contenders


def parse_assignment(text: str) -> tuple[str, Any]:
    """NAME=VALUE, with the value written as in a YAML file."""
    import yaml

    from segtrack_ros.recordings.yaml_files import Loader

    name, equals, value = text.partition("=")
    try:
        if equals:
            return name.strip(), yaml.load(value, Loader)
    except (yaml.YAMLError, ValueError):
        pass
    raise InputError(f"expected NAME=VALUE, such as threads=1 or a list in [brackets], not {text!r}")
