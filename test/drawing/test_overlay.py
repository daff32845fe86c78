import numpy as np
import pytest

from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.result import Position, State, TrackedObject, TrackResult
from segtrack_ros.drawing import PALETTE, bgr_of, draw_overlay, rgb_of
from segtrack_ros.drawing.overlay import caption

GREY = np.full((200, 300), 100, np.uint8)


def result_of(*objects):
    labels = np.zeros(GREY.shape, np.uint8)
    for tracked in objects:
        if tracked.bbox:
            labels[tracked.bbox.slices()] = tracked.id
    return TrackResult(0.0, labels, objects, 1.0)


def test_the_palette_is_that_of_davis():
    expected = {0: (0, 0, 0), 1: (128, 0, 0), 2: (0, 128, 0), 4: (0, 0, 128), 9: (192, 0, 0), 255: (224, 224, 192)}
    assert {index: tuple(PALETTE[index]) for index in expected} == expected


def test_every_id_has_its_own_colour():
    assert len({rgb_of(object_id) for object_id in range(256)}) == 256


def test_masks_are_tinted_and_outlined_and_extents_drawn():
    first = TrackedObject(1, State.TRACKING, 0.9, Box(20, 60, 40, 40), Box(10, 50, 80, 80))
    second = TrackedObject(2, State.TRACKING, 0.9, Box(200, 60, 40, 40), Box(200, 60, 40, 40))
    picture = draw_overlay(GREY, result_of(first, second))
    assert tuple(picture[80, 40]) == (65, 65, 154)
    assert tuple(picture[80, 220]) == (65, 154, 65)
    assert tuple(picture[80, 20]) == tuple(picture[129, 50]) == bgr_of(1)
    assert (picture[105:125, 15:85] == 100).all()


def test_the_image_is_left_as_it_was():
    image = np.dstack([GREY] * 3)
    draw_overlay(image, result_of(TrackedObject(1, State.TRACKING, 1, Box(0, 0, 50, 50), Box(0, 0, 50, 50))))
    assert (image == 100).all()


def test_a_lost_object_is_listed_but_not_boxed():
    picture = draw_overlay(GREY, result_of(TrackedObject(1, State.LOST, 0, None, Box(100, 100, 50, 50))))
    assert tuple(picture[0, 0]) == bgr_of(1)
    assert (picture[40:] == 100).all()


def test_a_caption_stays_in_view_when_the_extent_is_outside():
    picture = draw_overlay(GREY, result_of(TrackedObject(1, State.OCCLUDED, 0, None, Box(900, -500, 50, 50))))
    assert tuple(picture[0, -1]) == bgr_of(1)


def test_the_caption_gives_the_distance_from_the_camera():
    position = Position(np.array([3.0, 0, 4]), np.eye(3), np.ones(3), None)
    assert caption(TrackedObject(7, State.TRACKING, 0.934, None, Box(0, 0, 1, 1), position)) == "7 tracking 93% 5.0 m"


def test_an_image_of_another_size_is_refused():
    with pytest.raises(InputError, match="300x100"):
        draw_overlay(GREY[:100], result_of())
