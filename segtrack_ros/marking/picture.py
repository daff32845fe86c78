"""The picture that the window shows."""

import dataclasses

import cv2

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.drawing.overlay import draw_box, draw_overlay, paint_mask
from segtrack_ros.marking.editor import Editor
from segtrack_ros.marking.sketch import scaled_size
from segtrack_ros.marking.subject import Snapshot

MASK_COLOUR, OBJECT_COLOUR, BACKGROUND_COLOUR = (255, 255, 0), (255, 255, 255), (200, 0, 200)  # BGR
_CHOSEN_COLOUR = 255, 255, 255


def render(editor: Editor, snapshot: Snapshot, scale: float) -> Array:
    """BGR: the snapshot resized by `scale`, with its objects, the mask to be sent and the drawing."""
    size = scaled_size(*snapshot.frame.size, scale)

    def resized(mask: Array) -> Array:
        return cv2.resize(mask.view("uint8"), size, interpolation=cv2.INTER_NEAREST_EXACT)

    def scaled(box: Box) -> Box:
        return Box(*(value * scale for value in box))

    replaced = editor.chosen if editor.mask is not None else None
    objects = tuple(
        dataclasses.replace(tracked, bbox=tracked.bbox and scaled(tracked.bbox), extent=scaled(tracked.extent))
        for tracked in snapshot.result.objects
        if tracked.id != replaced
    )
    image = cv2.resize(snapshot.frame.left, size, interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR)
    canvas = draw_overlay(
        image, dataclasses.replace(snapshot.result, labels=resized(snapshot.result.labels), objects=objects)
    )
    for tracked in objects:
        if tracked.id == editor.chosen:
            draw_box(canvas, tracked.extent, _CHOSEN_COLOUR)
    if editor.mask is not None:
        paint_mask(canvas, resized(editor.mask) > 0, MASK_COLOUR)
    if editor.sketch is not None:
        for painted, colour in zip(editor.sketch.strokes(scale), (OBJECT_COLOUR, BACKGROUND_COLOUR), strict=True):
            paint_mask(canvas, painted, colour)
        if editor.sketch.box is not None:
            draw_box(canvas, scaled(editor.sketch.box), MASK_COLOUR)
    return canvas
