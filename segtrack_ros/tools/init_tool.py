"""The executable `init`: marks an object from the command line."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import MAX_OBJECT_ID
from segtrack_ros.core.mark import Mark
from segtrack_ros.recordings.files.box_text import parse_box
from segtrack_ros.recordings.files.mask_files import read_marks, read_mask
from segtrack_ros.tools.client import Client, run_tool


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="ros2 run segtrack_ros init", description="Start to track an object in the tracker's newest frame."
    )
    how = parser.add_mutually_exclusive_group(required=True)
    how.add_argument("--mask", type=Path, metavar="FILE", help="a mask image; one with ids starts all its objects")
    how.add_argument("--box", metavar="X,Y,W,H", help="a box in 0-based pixels")
    how.add_argument("--strokes", type=Path, nargs="+", metavar="FILE", help="strokes on the object, and around it")
    parser.add_argument("--id", type=int, help="the object's id; that of a tracked object corrects it")
    return run_tool("init", parser, _send)


def _send(client: Client, args: argparse.Namespace) -> None:
    marks = _read_marks(args)
    if args.id is not None:
        if not 1 <= args.id <= MAX_OBJECT_ID:
            raise InputError(f"--id must be 1 to {MAX_OBJECT_ID}, not {args.id}")
        if len(marks) > 1:
            raise InputError(f"--id is for one object, but {args.mask} has {len(marks)}")
        marks = [replace(marks[0], id=args.id)]
    for mark in marks:
        print(client.init(mark)[1])


def _read_marks(args: argparse.Namespace) -> list[Mark]:
    if args.mask is not None:
        marks = read_marks(args.mask)
        is_plain = [mark.id for mark in marks] == [1]  # it names no id, so it must not replace a tracked object 1
        return [replace(marks[0], id=None)] if is_plain else marks
    if args.box is not None:
        return [Mark(box=parse_box(args.box))]
    if len(args.strokes) > 2:
        raise InputError("--strokes takes the object's file and, optionally, the background's")
    on, *off = map(read_mask, args.strokes)
    return [Mark(object_strokes=on, background_strokes=off[0] if off else None)]


if __name__ == "__main__":
    sys.exit(main())
