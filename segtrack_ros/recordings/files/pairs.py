"""Pairs the frames of two folders or videos, and refuses where that would be a guess."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import zip_longest
from pathlib import Path

from segtrack_ros.camera.capture import DEFAULT_FPS, SECOND, Capture
from segtrack_ros.camera.pairing import LEFT, PARTNER, Arrival, frame_period, pair_by_stamp, pair_tolerance
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.files.image_folder import ImageFolder, natural_order
from segtrack_ros.recordings.files.sequences import Sequence
from segtrack_ros.recordings.files.video_file import VideoFile
from segtrack_ros.recordings.notes import Notes


def paired(left: Sequence, other: Sequence, notes: Notes) -> Iterator[Capture]:
    """Two folders pair by the numbers in their files' names; anything else by position."""
    if isinstance(left, ImageFolder) and isinstance(other, ImageFolder):
        partners = _partners(left, other, notes)
        return (
            replace(capture, partner=partial(other.load, file) if file else None)
            for capture, file in zip(left.captures(), partners, strict=True)
        )
    counts = left.exact_count(), other.exact_count()
    if None not in counts and counts[0] != counts[1]:
        raise InputError(
            f"{left.path} has {counts[0]} frames but {other.path} has {counts[1]}, "
            "and nothing says which are missing; cut them to the same frames"
        )
    return _by_position(left, other)


def _by_position(left: Sequence, other: Sequence) -> Iterator[Capture]:
    are_videos = isinstance(left, VideoFile) and isinstance(other, VideoFile)
    for number, (capture, partner) in enumerate(zip_longest(left.captures(), other.captures())):
        if capture is None or partner is None:
            raise InputError(f"{(left if partner else other).path} ends after {number} frames, before the other side")
        apart = abs(capture.stamp - partner.stamp) / SECOND
        if are_videos and apart > 0.5 / left.fps:
            raise InputError(
                f"frame {number} of {left.path} and of {other.path} are {apart * 1000:.0f} ms apart; "
                "if the videos' stamps are wrong and their frames do pair, give --fps"
            )
        yield replace(capture, partner=partner.left)


def _partners(left: ImageFolder, other: ImageFolder, notes: Notes) -> list[Path | None]:
    numbers, other_numbers = _frame_numbers(left.files), _frame_numbers(other.files)
    partners: list[Path | None]
    if numbers and other_numbers:
        partners = _by_number((numbers, other_numbers), other.files)
    elif len(left.files) == len(other.files) == 1:
        partners = [other.files[0]]
    else:
        by_name = {_neutral_name(file): file for file in other.files}
        partners = [by_name.get(_neutral_name(file)) for file in left.files]
    if not any(partners):
        raise InputError(
            f"the images in {left.path} and {other.path} do not pair by name "
            f"({left.files[0].name}, {other.files[0].name}, ...); number them alike"
        )
    if numbers and other_numbers and _is_shifted_count(numbers, other_numbers):
        raise InputError(
            f"{left.path} is numbered from {numbers[0]} but {other.path} from {other_numbers[0]}, with as many images, "
            "so it is unclear which belong together; number them alike"
        )
    for file, partner in zip(left.files, partners, strict=True):
        if partner is None:
            notes.warn(f"frames tracked from the left image alone, as {other.path} has none of that number", file.name)
    for unused in sorted(set(other.files) - set(partners), key=natural_order):
        notes.warn(f"images in {other.path} left out, as {left.path} has none of that number", unused.name)
    return partners


def _frame_numbers(files: list[Path]) -> list[Decimal]:
    """The one number that changes from name to name (cam0_017 gives 17); empty if there is no such one."""
    columns = zip_longest(*map(natural_order, files))
    changing = [column for column in columns if len(set(column)) > 1]
    numbers = [part for column in changing for part in column if isinstance(part, Decimal)]
    return numbers if len(changing) == 1 and len(numbers) == len(files) else []


def _is_shifted_count(numbers: list[Decimal], other_numbers: list[Decimal]) -> bool:
    """As when one tool counted from 0 and the other from 1."""
    shifts = {b - a for a, b in zip(numbers, other_numbers, strict=False)}
    return len(numbers) == len(other_numbers) and {numbers[0], other_numbers[0]} == {0, 1} and len(shifts) == 1


def _by_number(numbers: tuple[list[Decimal], list[Decimal]], files: list[Path]) -> list[Path | None]:
    """Names that are stamps differ a little between cameras, and names that count frames do not."""
    period = round(SECOND / DEFAULT_FPS)  # whatever the names' unit is
    unit = period / min(map(frame_period, numbers))
    stamps = [[round((number - numbers[LEFT][0]) * unit) for number in side] for side in numbers]
    arrivals = [Arrival(LEFT, stamp, stamp, None) for stamp in stamps[LEFT]]
    arrivals += [Arrival(PARTNER, stamp, stamp, file) for stamp, file in zip(stamps[PARTNER], files, strict=True)]
    pairs = pair_by_stamp(sorted(arrivals, key=lambda arrival: arrival.time), pair_tolerance(period))
    return [partner.content if partner else None for _, partner in pairs]


def _neutral_name(file: Path) -> str:
    return file.stem.lower().replace("right", "left")
