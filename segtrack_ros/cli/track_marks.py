"""The marks of a run, and the frames that they are due on."""

import argparse
from collections import deque
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from segtrack_ros.camera.preparation import PreparedFrame
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.recordings.errors import errors_about
from segtrack_ros.recordings.files.marks_file import MarkEntry, read_marks_file
from segtrack_ros.recordings.files.mask_files import read_marks, read_mask
from segtrack_ros.recordings.recording import RecordedFrame, Recording


class MarkQueue:
    """Hands out marks as their frames come. `entries` are in the order of their frames."""

    def __init__(self, entries: Iterable[MarkEntry]) -> None:
        self._waiting = deque(entries)

    def due_on(self, recorded: RecordedFrame) -> list[Mark]:
        marks = []
        while self._waiting and self._waiting[0].frame <= recorded.number:
            entry = self._waiting.popleft()
            if entry.frame < recorded.number:
                raise InputError(f"{entry.source}: frame {entry.frame} is unreadable; put the mark on another frame")
            marks.append(_placed(entry, recorded))
        return marks

    def check_empty(self, last: int) -> None:
        if self._waiting:
            entry = self._waiting[0]
            raise InputError(f"{entry.source}: frame {entry.frame} never came; the last readable frame is {last}")


def given_marks(args: argparse.Namespace) -> list[MarkEntry]:
    """From --marks, --mask, --strokes or --box. With --select there are none yet."""
    if args.marks:
        entries = read_marks_file(args.marks)
        for entry in entries:
            if entry.frame < args.start:
                raise InputError(f"{entry.source}: frame {entry.frame} is before --start {args.start}")
            if args.end is not None and entry.frame > args.end:
                raise InputError(f"{entry.source}: frame {entry.frame} is after --end {args.end}")
        return entries
    if args.mask:
        marks, source = read_marks(args.mask), str(args.mask)
    elif args.strokes:
        marks, source = [_strokes(*args.strokes)], " and ".join(map(str, args.strokes))
    else:
        marks, source = [Mark(box=box) for box in args.box or ()], "--box"
    return [
        MarkEntry(args.start, f"{source}, object {one.id}" if one.id and marks[1:] else source, one) for one in marks
    ]


def check_marks(entries: list[MarkEntry], first: RecordedFrame, recording: Recording) -> None:
    """Refuse now what would be refused later, as far as the first frame and the recording's length tell."""
    for entry in entries:
        _placed(entry, first)
    if entries and entries[-1].frame > first.number:
        with errors_about(entries[-1].source):
            recording.check_has_frame(entries[-1].frame)


def _placed(entry: MarkEntry, prepared: PreparedFrame) -> Mark:
    """The mark on the image that the tracker sees, checked."""
    with errors_about(entry.source):
        mark = prepared.rectified(entry.unpacked())
        mark.check(*prepared.frame.size)
    return mark


def _strokes(object_file: Path, background_file: Path | None = None) -> Mark:
    first, *others = read_marks(object_file)
    if others:
        raise InputError(f"{object_file} has {len(others) + 1} colours; put background strokes in a file of their own")
    on, off = np.asarray(first.mask), read_mask(background_file) if background_file else None
    if off is not None and off.shape == on.shape and off[on].mean() > 0.5:
        raise InputError(
            f"{background_file} covers the strokes on the object; paint it on black or on a layer of its own"
        )
    return Mark(object_strokes=on, background_strokes=off)


def selected_marks(frame: Frame, config: TrackerConfig) -> list[Mark]:
    """From the marking window, on the image as it was recorded."""
    from segtrack_ros.marking import select_marks

    marks = select_marks(frame, config)
    if not marks:
        raise InputError("the window was closed with nothing marked")
    return sorted(marks, key=lambda mark: mark.id or 0)


def labels_of(marks: list[Mark], size: tuple[int, int]) -> Array:
    """The id mask from which --mask starts the same objects."""
    labels = np.zeros(size[::-1], np.uint8)
    for mark in marks:
        labels[np.asarray(mark.mask) != 0] = mark.id
    return labels
