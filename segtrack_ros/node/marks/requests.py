"""Marks, as the ~/init service and the parameters give them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from segtrack_ros.camera.encodings import encoding_named
from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.mark import Mark
from segtrack_ros.node.input.capture import ReceivedCapture
from segtrack_ros.node.input.decoding import DecodedCapture, image_decoder
from segtrack_ros.node.marks.targets import Request
from segtrack_ros.node_settings import NodeSettings
from segtrack_ros.recordings.files.box_text import parse_box
from segtrack_ros.recordings.files.mask_files import painted_object, read_marks


def read_request(request: Any, current: DecodedCapture | None) -> Request:
    """An InitTarget request. An image that comes with it is taken to be from the camera of the `current` frame."""
    box = request.box.x, request.box.y, request.box.w, request.box.h
    mark = Mark(
        mask=_painted(request, "mask"),
        box=box if any(box) else None,
        object_strokes=_painted(request, "object_strokes"),
        background_strokes=_painted(request, "background_strokes"),
        id=request.id or None,
    )
    images = request.mask, request.object_strokes, request.background_strokes, request.image
    stamps = map(nanoseconds, (request.stamp, *(image.header.stamp for image in images)))
    stamp = next(filter(None, stamps), 0)
    if not _is_set(request.image):
        return Request(mark, stamp)
    picture = ReceivedCapture(stamp, request.image, arrived=0.0)
    if current is not None:
        picture = replace(current.capture, stamp=stamp, left=request.image, partner=None)
    return Request(mark, stamp, picture)


def initial_marks(settings: NodeSettings) -> list[Mark]:
    if settings.initial_mask and settings.initial_box:
        raise InputError("give initial_mask or initial_box, not both")
    if settings.initial_box:
        return [Mark(box=parse_box(settings.initial_box))]
    return read_marks(Path(settings.initial_mask).expanduser()) if settings.initial_mask else []


def _is_set(image: Any) -> bool:
    return bool(image.width or image.height or len(image.data))


def _painted(request: Any, field: str) -> Array | None:
    image = getattr(request, field)
    try:
        if not _is_set(image):
            return None
        decoder = image_decoder()
        is_plain_mask = field == "mask" and encoding_named(image.encoding).channels < 4
        return painted_object(decoder.image(image)) if is_plain_mask else decoder.mask(image)
    except InputError as error:
        raise InputError(f"{field}: {error}") from error
