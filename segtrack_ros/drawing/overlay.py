"""A result drawn over its image."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import size_text
from segtrack_ros.core.result import State, TrackedObject, TrackResult
from segtrack_ros.drawing.id_colours import bgr_of

Colour = tuple[int, int, int]

_TINT = 0.35
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_overlay(image: Array, result: TrackResult) -> Array:
    """A BGR copy of the H x W (x 3) uint8 image with each object's mask, extent and caption."""
    if image.shape[:2] != result.labels.shape:
        raise InputError(f"the image is {size_text(image)} but the result is {size_text(result.labels)}")
    canvas = colour_copy(image)
    for tracked in result.objects:
        if tracked.bbox is not None:
            region = tracked.bbox.slices()
            paint_mask(canvas, result.labels[region] == tracked.id, bgr_of(tracked.id), region)
    next_free_row = 0
    for tracked in result.objects:
        colour = bgr_of(tracked.id)
        if tracked.state is State.LOST:  # it is not at its last extent, so list it in the corner
            next_free_row += draw_caption(canvas, caption(tracked), (0, next_free_row), colour, above=False)
        else:
            draw_box(canvas, tracked.extent, colour)
            draw_caption(canvas, caption(tracked), (round(tracked.extent.x), round(tracked.extent.y)), colour)
    return canvas


def caption(tracked: TrackedObject) -> str:
    """Id, state, confidence and distance from the camera, such as "1 tracking 93% 4.1 m"."""
    text = f"{tracked.id} {tracked.state.value} {tracked.confidence:.0%}"
    return text if tracked.position is None else f"{text} {np.linalg.norm(tracked.position.point):.1f} m"


def colour_copy(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()


def paint_mask(canvas: Array, mask: Array, colour: Colour, region: tuple[slice, slice] = np.s_[0:, 0:]) -> None:
    """Tint and outline the pixels of `canvas[region]` where the bool mask, of that region's size, is set."""
    if not mask.any():
        return
    inside = mask.view(np.uint8)
    blend = np.column_stack([np.eye(3) * (1 - _TINT), np.array(colour) * _TINT])
    cv2.copyTo(cv2.transform(canvas[region], blend), inside, canvas[region])
    corner = region[1].start, region[0].start
    contours = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner)[0]
    cv2.drawContours(canvas, contours, -1, colour, _line_width(canvas))


def draw_box(canvas: Array, box: Box, colour: Colour) -> None:
    first, last = (round(box.x), round(box.y)), (round(box.x + box.w) - 1, round(box.y + box.h) - 1)
    cv2.rectangle(canvas, first, last, colour, _line_width(canvas))


def draw_caption(canvas: Array, text: str, corner: tuple[int, int], colour: Colour, above: bool = True) -> int:
    """Write on a plate above or below the corner, moved into the picture if need be. Returns the plate's height."""
    height, width = canvas.shape[:2]
    scale, weight = max(0.35, min(width, height) / 1000), _line_width(canvas)
    (text_width, text_height), descent = cv2.getTextSize(text, _FONT, scale, weight)
    margin = max(2, text_height // 4)
    plate_width, plate_height = text_width + 2 * margin, text_height + descent + margin
    x = max(min(corner[0], width - plate_width), 0)
    y = max(min(corner[1] - above * plate_height, height - plate_height), 0)
    cv2.rectangle(canvas, (x, y), (x + plate_width - 1, y + plate_height - 1), colour, cv2.FILLED)
    ink = (0, 0, 0) if np.dot(colour, (0.114, 0.587, 0.299)) > 140 else (255, 255, 255)
    cv2.putText(canvas, text, (x + margin, y + margin // 2 + text_height), _FONT, scale, ink, weight, cv2.LINE_AA)
    return plate_height


def _line_width(canvas: Array) -> int:
    return max(1, round(min(canvas.shape[:2]) / 450))
