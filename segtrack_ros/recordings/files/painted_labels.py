"""Finds the objects in a mask that someone painted: any colours, soft edges, compression noise."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import MAX_OBJECTS
from segtrack_ros.core.mark import MIN_PIXELS
from segtrack_ros.drawing import PALETTE

_SAME_PAINT = 48  # in a noisy mask, colours this near in every channel are one paint
_BLACK = 0
_VOID = 255
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def is_crisp(values: Array) -> bool:
    """Whether each non-zero value is a region of its own, and none a speck or the soft rim of another."""
    paints = np.unique(values[values != 0])
    if len(paints) > MAX_OBJECTS:
        return False
    flat = _flat(values)
    for paint in paints:
        own = values == paint
        if len(paints) > 1 and np.count_nonzero(own) < MIN_PIXELS:
            return False
        if np.count_nonzero(own & flat) < 0.1 * np.count_nonzero(own) and _share_near_others(values, own, 2) > 0.5:
            return False
    return True


def without_void(ids: Array) -> Array:
    """Data sets outline objects with 255 for "not labelled"; that band is no object."""
    band = ids == _VOID
    return np.where(band, 0, ids).astype(np.uint8) if band.any() and _share_near_others(ids, band, 5) > 0.5 else ids


def painted_labels(rgba: Array) -> Array:
    """H x W uint8 ids from H x W x 4 uint8. Transparent is background; so is black, or else the border's colour."""
    rgb, alpha = rgba[..., :3], rgba[..., 3]
    colours = _packed(rgb)
    opaque = alpha > alpha.max() // 2
    _refuse_too_many(np.where(opaque, colours, _BLACK))
    if not opaque.all():
        return _layer_labels(colours, opaque)
    canvas = commonest_on_border(colours)
    has_black = np.count_nonzero(rgb.max(axis=2) <= _SAME_PAINT) >= MIN_PIXELS
    if not has_black or max(_unpacked(canvas)) <= _SAME_PAINT:
        colours = np.where(colours == canvas, _BLACK, colours)
        rgb = np.abs(rgb.astype(np.int16) - _unpacked(canvas)).astype(np.uint8)
    return _crisp_labels(colours) if is_crisp(colours) else _noisy_labels(rgb, _packed(rgb))


def commonest_on_border(values: Array) -> int:
    found, counts = np.unique(_border(values), return_counts=True)
    return int(found[counts.argmax()])


def check_not_inverted(mask: Array, is_explicit: bool) -> None:
    """Black on white cannot be told from a large white object, unless ids or transparency say which is meant."""
    on_border = _border(mask).mean()
    if not mask.all() and (on_border == 1 or (not is_explicit and min(on_border, mask.mean()) > 0.5)):
        raise InputError(
            "the mask looks inverted, as most of it and of its border is object; the background must be black"
            + "; if the object is that large, give it the value 1" * bool(on_border < 1)
        )


def _border(values: Array) -> Array:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _refuse_too_many(colours: Array) -> None:
    """Where nearly every colour fills a patch, each is an object, however alike they are."""
    counts = np.unique(colours[_flat(colours) & (colours != _BLACK)], return_counts=True)[1]
    patches = np.count_nonzero(counts >= MIN_PIXELS)
    if patches > MAX_OBJECTS + bool(colours.all()) and patches > 0.8 * len(np.unique(colours)):
        raise InputError(f"the mask has {patches} objects; the limit is {MAX_OBJECTS}")


def _layer_labels(colours: Array, opaque: Array) -> Array:
    """Flat paints on a layer are one object each; anything else, such as a cut-out photograph, is one object."""
    colours = np.where(opaque, colours, _BLACK)
    is_painted = colours.any() and np.count_nonzero(_flat(colours) & opaque) > 0.5 * np.count_nonzero(opaque)
    if is_painted and is_crisp(colours):
        return _crisp_labels(colours)
    paints = _paints(colours[_flat(colours)]) if is_painted else []
    if len(paints) < 2:
        return opaque.view(np.uint8)
    return np.array(_ids(paints), np.uint8)[_nearest_paint(colours, paints)] * opaque


def _crisp_labels(colours: Array) -> Array:
    labels = np.zeros(colours.shape, np.uint8)
    paints = np.unique(colours[colours != _BLACK]).tolist()
    for paint, label in zip(paints, _ids(paints), strict=True):
        labels[colours == paint] = label
    return labels


def _noisy_labels(rgb: Array, colours: Array) -> Array:
    """Each pixel belongs to the nearest patch of a paint, if it is at least half as strong as that paint."""
    strength = rgb.max(axis=2)
    peak = int(strength.max())
    paints = _paints(colours[_flat(colours)])
    if len(paints) < 2:
        if np.mean((strength > 0.2 * peak) & (strength < 0.8 * peak) & ~_flat(strength // 16)) > 0.15:
            raise InputError("this looks like a photograph; paint the object on black or on a transparent layer")
        full = max(_unpacked(paints[0])) if paints else peak
        return (strength > full // 2).view(np.uint8)
    nearest = _nearest_paint(colours, paints)
    full_strength = np.array([max(_unpacked(paint)) for paint in paints])
    return np.where(strength > full_strength[nearest] // 2, np.array(_ids(paints))[nearest], 0).astype(np.uint8)


def _nearest_paint(colours: Array, paints: list[int]) -> Array:
    """H x W: the index of the paint that has the nearest flat patch."""
    is_seed = np.isin(colours, paints) & _flat(colours)
    nearest = cv2.distanceTransformWithLabels(
        (~is_seed).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    return np.searchsorted(paints, colours[is_seed])[nearest.astype(np.intp) - 1]


def _paints(flat_colours: Array) -> list[int]:
    """The distinct colours that fill a fair area, black left out."""
    colours, counts = np.unique(flat_colours, return_counts=True)
    paints, least = [_BLACK], float(MIN_PIXELS)
    for index in np.argsort(-counts)[: 8 * MAX_OBJECTS]:
        colour = int(colours[index])
        is_new = all(np.abs(np.subtract(_unpacked(colour), _unpacked(known))).max() > _SAME_PAINT for known in paints)
        if is_new and counts[index] >= least:
            paints.append(colour)
            least = max(least, 0.01 * counts[index])
    if len(paints) > MAX_OBJECTS + 1:
        raise InputError(f"the mask has more than {MAX_OBJECTS} colours of paint")
    return sorted(paints[1:])


def _ids(paints: list[int]) -> list[int]:
    """Several greys keep their values and DAVIS's colours their ids; other paints are numbered from 1."""
    if len(paints) > 1 and all(paint % 0x010101 == 0 for paint in paints):
        return [paint & 0xFF for paint in paints]
    davis = _packed(PALETTE[: MAX_OBJECTS + 1]).tolist()
    if len(paints) > 1 and all(paint in davis for paint in paints):
        return [davis.index(paint) for paint in paints]
    return list(range(1, len(paints) + 1))


def _flat(values: Array) -> Array:
    """Where a pixel equals its eight neighbours. Packed colours are exact in float32."""
    return cv2.morphologyEx(values.astype(np.float32), cv2.MORPH_GRADIENT, _NEIGHBOURS) == 0


def _share_near_others(values: Array, own: Array, reach: int) -> float:
    others = cv2.dilate(((values != 0) & ~own).view(np.uint8), _NEIGHBOURS, iterations=reach)
    return float(others[own].mean())


def _packed(rgb: Array) -> Array:
    return rgb[..., 0].astype(np.int32) << 16 | rgb[..., 1].astype(np.int32) << 8 | rgb[..., 2]


def _unpacked(colour: int) -> tuple[int, int, int]:
    return colour >> 16, colour >> 8 & 0xFF, colour & 0xFF
