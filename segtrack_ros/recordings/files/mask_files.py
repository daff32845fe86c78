"""Reads masks as people save them, and writes palette PNGs as DAVIS has them."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from segtrack_ros.camera.pixels import open_image
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import MAX_OBJECTS
from segtrack_ros.core.mark import Mark
from segtrack_ros.drawing import PALETTE
from segtrack_ros.recordings.files.painted_labels import (
    check_not_inverted,
    commonest_on_border,
    is_crisp,
    painted_labels,
    without_void,
)
from segtrack_ros.recordings.whole_files import write_whole

_PALETTE_BYTES = PALETTE.tobytes()


def read_labels(path: Path | str) -> Array:
    """H x W uint8: each object's id, else 0. A mask that only tells object from background gives id 1."""
    with _opened(path) as image:
        return _labels(image)


def read_mask(path: Path | str) -> Array:
    """H x W bool: where anything is painted."""
    return read_labels(path) > 0


def read_marks(path: Path | str) -> list[Mark]:
    """One mark for each object in the file, with its id."""
    with _opened(path) as image:
        return _marks(image)


def painted_object(image: Array) -> Array:
    """H x W bool, from a grey or BGR mask that is no file, by the same rules. All objects are one."""
    painted = np.asarray(np.atleast_3d(image > 0).any(axis=2))
    if painted.all() and np.ptp(image, axis=(0, 1)).any():
        marks = _marks(Image.fromarray(image if image.ndim == 2 else image.astype(np.uint8)))
        return np.any([np.asarray(mark.mask) for mark in marks], axis=0)
    check_not_inverted(painted, is_explicit=image.max() <= MAX_OBJECTS)
    return painted


def _marks(image: Image.Image) -> list[Mark]:
    labels = _labels(image)
    if labels.all():
        labels = np.where(labels == commonest_on_border(labels), 0, labels)
    ids = np.unique(labels[labels > 0]).tolist()
    if not ids:
        raise InputError("the mask is empty")
    if len(ids) > MAX_OBJECTS:
        raise InputError(f"the mask has {len(ids)} objects; the limit is {MAX_OBJECTS}")
    rgba = np.array(image.convert("RGBA"))
    has_ids = rgba[..., :3].max() <= MAX_OBJECTS or (image.mode == "P" and (rgba[..., :3] == PALETTE[labels]).all())
    check_not_inverted(labels > 0, is_explicit=has_ids or rgba[..., 3].min() < 255)
    return [Mark(mask=labels == label, id=label) for label in ids]


def read_annotation(path: Path | str) -> Array:
    """H x W uint8 ground truth as it is stored: the palette's index, or else the brightest channel."""
    with _opened(path) as image:
        return np.array(image) if image.mode in ("P", "L") else np.array(image.convert("RGB")).max(axis=2)


def write_labels(path: Path | str, labels: Array) -> None:
    write_whole(Path(path), encode_labels(labels))


def encode_labels(labels: Array) -> bytes:
    """H x W uint8 ids as a palette PNG."""
    image = Image.fromarray(labels)
    image.putpalette(_PALETTE_BYTES)
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return encoded.getvalue()


@contextmanager
def _opened(path: Path | str) -> Iterator[Image.Image]:
    """Errors get the file's name."""
    data = Path(path).read_bytes()
    try:
        image = open_image(data)
        image.load()
        yield ImageOps.exif_transpose(image) or image
    except (InputError, OSError, SyntaxError) as error:
        raise InputError(f"{path}: {error}") from None


def _labels(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):
        image = _as_8_bit(np.array(image))
    rgba = np.array(image.convert("RGBA"))
    if image.mode == "P" and (ids := _palette_ids(np.array(image), rgba)) is not None:
        return without_void(ids)
    grey = rgba[..., 0]
    if (rgba[..., 3] == 255).all() and (rgba[..., 1:3] == grey[..., None]).all():
        ids = without_void(grey)
        if ids.max() <= MAX_OBJECTS:
            return np.ascontiguousarray(ids)
    return painted_labels(rgba)


def _as_8_bit(values: Array) -> Image.Image:
    values = np.nan_to_num(np.maximum(values, 0), posinf=0)
    peak = values.max()
    if peak > 255 or (values % 1).any():
        values = np.round(values * (255 / peak))
    return Image.fromarray(values.astype(np.uint8))


def _palette_ids(indices: Array, rgba: Array) -> Array | None:
    """The indices where they are ids, and None where an editor only used a palette to store colours."""
    used, first = np.unique(indices, return_index=True)
    colours = rgba.reshape(-1, 4)[first]
    if (colours[:, :3] == PALETTE[used]).all():
        return np.where(rgba[..., 3] > 0, indices, 0).astype(np.uint8)
    is_grey = (colours[:, :3] == colours[:, :1]).all()
    is_blank = ~colours[:, :3].any(axis=1) | (colours[:, 3] < 128)
    zero_is_background = used[0] == 0 and not is_blank[1:].any() and (is_blank[0] or np.mean(indices == 0) > 0.5)
    return indices if zero_is_background and not is_grey and is_crisp(without_void(indices)) else None
