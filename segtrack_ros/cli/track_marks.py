"""The marks that a run starts from."""

import argparse
from pathlib import Path

import numpy as np

from segtrack_ros.camera.preparation import PreparedFrame
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.recordings.files.mask_files import read_marks, read_mask


def given_marks(args: argparse.Namespace, first: PreparedFrame) -> list[Mark]:
    """From --mask, --strokes or --box, checked against the frame that they are on."""
    if args.mask:
        marks, source = read_marks(args.mask), str(args.mask)
    elif args.strokes:
        marks, source = [_strokes(*args.strokes)], " and ".join(map(str, args.strokes))
    else:
        marks, source = [Mark(box=box) for box in args.box], "--box"
    for mark in marks:
        try:
            first.cropped(mark).check(*first.frame.size)
        except InputError as error:
            raise InputError(f"{source}{f', object {mark.id}' if mark.id and marks[1:] else ''}: {error}") from None
    return marks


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
