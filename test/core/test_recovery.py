import pytest

from segtrack_ros import Box
from segtrack_ros.core.placement.extent import Extent
from segtrack_ros.core.presence.policy import exit_penalty
from segtrack_ros.core.presence.search import Search


@pytest.mark.parametrize(
    ("lefts", "is_entering"),
    [
        ([-50, -40, -30], True),
        ([590, 580, 570], True),
        ([*range(-50, -40)], True),  # slowly
        ([-30, -40, -50], False),  # on its way out
        ([-20, -50, 0], False),  # the next look-alike in a row
        ([-20, -50, 0, -30], False),
        ([250, 260, 270], False),  # there already
    ],
)
def test_only_a_steady_move_in_from_a_border_is_an_entry(lefts, is_entering):
    search = Search()
    for left in lefts:
        search.extend_trail(Box(left, 190, 100, 100))
    assert (exit_penalty(search.trail, (640, 480), 0.0) == 0) == is_entering


def test_a_hidden_object_that_coasts_past_a_border_has_left():
    box = Box(60, 200, 100, 100)
    placement = Extent(box, box, (640, 480), is_framed=False)
    moved = box.moved(-40, 0)
    placement.update(moved, moved, None, mask_share=0.0, elapsed=0.1)
    assert not placement.has_left
    for _ in range(10):
        placement.coast(0.1)
    assert placement.has_left


def test_a_leaking_mask_does_not_resize_a_marked_box():
    box = Box(200, 200, 100, 100)
    placement = Extent(box, box, (640, 480), is_framed=True)
    placement.update(box, Box(200, 200, 200, 100), None, mask_share=1.0, elapsed=0.1)
    assert placement.anchor == Box(250, 200, 100, 100)
