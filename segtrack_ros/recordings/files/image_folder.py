"""A folder of images as a sequence of frames."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from itertools import pairwise
from pathlib import Path

from segtrack_ros.camera.capture import DEFAULT_FPS, SECOND, Capture
from segtrack_ros.camera.pixels import decompress
from segtrack_ros.camera.tone_map import ToneMap
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.notes import Notes

SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".pgm", ".ppm", ".pnm", ".webp"}
_NUMBER = re.compile(r"([0-9]+(?:\.[0-9]+)?)")


def natural_order(path: Path) -> list[str | Decimal]:
    """A sort key that puts 2.png before 10.png."""
    return [Decimal(part) if index % 2 else part.lower() for index, part in enumerate(_NUMBER.split(path.stem))]


def image_files(folder: Path) -> list[Path]:
    named = (path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and not path.name.startswith("."))
    return sorted((path for path in named if not path.is_dir()), key=natural_order)


class ImageFolder:
    """The frames are the images that are named alike, in the order of the numbers in their names."""

    def __init__(self, path: Path, fps: float | None, notes: Notes) -> None:
        self.path = path
        self.fps = fps or DEFAULT_FPS
        self.files = _frame_files(path, notes)
        self.count: int | None = len(self.files)

    def exact_count(self) -> int | None:
        return self.count

    def captures(self) -> Iterator[Capture]:
        for number, file in enumerate(self.files):
            yield Capture(round(number * SECOND / self.fps), partial(self.load, file))

    def images(self) -> Iterator[Array]:
        return map(ToneMap().to_8_bit, map(self.load, self.files))

    def load(self, file: Path) -> Array:
        try:
            return decompress(file.read_bytes())
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}") from None


def _frame_files(folder: Path, notes: Notes) -> list[Path]:
    files = image_files(folder)
    if not files:
        inner = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
        holds = f"; it holds {', '.join(inner[:6])}{', ...' if len(inner) > 6 else ''}" if inner else ""
        raise InputError(f"{folder} has no images{holds}")
    by_pattern = defaultdict(list)
    for file in files:
        by_pattern[_NUMBER.sub("#", file.stem.lower())].append(file)
    frames, *others = sorted(by_pattern.values(), key=len, reverse=True)
    if len(frames) == 1:  # no two are named alike
        numbered = [file for file in files if _NUMBER.search(file.stem)]
        frames = numbered if len(numbered) == 1 else files
    elif others and len(others[0]) > max(len(frames) / 2, 1):
        raise InputError(
            f"{folder} holds two series of images, like {frames[0].name} and {others[0][0].name}; "
            "give each a folder of its own"
        )
    for one, other in pairwise(frames):
        if natural_order(one) == natural_order(other):
            raise InputError(f"{folder} has two images for one frame: {one.name} and {other.name}")
    for stray in sorted(set(files) - set(frames)):
        notes.warn(f"images in {folder} left out, as they are not named like the frames", stray.name)
    return frames
