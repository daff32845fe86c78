"""What the benchmarks share."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from segtrack_ros.cli.eval_command import parse_assignment
from segtrack_ros.core.config import PRESETS, TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.evaluation.datasets import choose_clips, find_clips
from segtrack_ros.evaluation.followers import Contender
from segtrack_ros.evaluation.protocol import Protocol
from segtrack_ros.evaluation.report import summarise, table
from segtrack_ros.evaluation.runner import evaluate


def parser_for(description, preset="default"):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--preset", default=preset, choices=list(PRESETS))
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting")
    return parser


def add_data_options(parser, sequences=()):
    parser.add_argument("data", type=Path, help="a data set, as for `segtrack eval`")
    parser.add_argument("--sequences", nargs="+", default=sequences, metavar="NAME")
    parser.add_argument("--frames", type=int, help="only each sequence's first frames")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--jobs", type=int, default=1, help="sequences at once; more than 1 distorts the times")


def config_of(args):
    return TrackerConfig.preset(args.preset).updated(dict(map(parse_assignment, args.set)))


def first_frames(clip, count):
    return clip if count is None else Protocol(until=clip.first + count - 1).applied(clip)


def score_variants(args, variants):
    """A report for each label in `variants`, whose values are changes to the settings. Frames are decoded once."""
    clips = [first_frames(clip, args.frames) for clip in choose_clips(find_clips(args.data), args.sequences)]
    contenders = [
        Contender(label, config_of(args).updated({**changes, "seed": seed}))
        for label, changes in variants.items()
        for seed in args.seeds
    ]
    return summarise(evaluate(clips, contenders, jobs=args.jobs))


def left_only(frames):
    return [replace(frame, right=None) for frame in frames]


def show(title, header, rows):
    """Print a Markdown table. Numbers get three significant digits."""

    def cell(value):
        return (f"{value:.0f}" if value >= 100 else f"{value:#.3g}") if isinstance(value, float) else str(value)

    print(f"\n{title}\n\n{table(header, [[cell(value) for value in row] for row in rows])}", flush=True)


def process_megabytes(field, pid="self"):
    """VmRSS or VmHWM of a running process."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(field)), 0.0)


def run(main):
    try:
        sys.exit(main())
    except InputError as error:
        sys.exit(f"error: {error}")
