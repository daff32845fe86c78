import pytest

from segtrack_ros import Box
from segtrack_ros.core.placement.extent import Placement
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
    search = Search(None, None, None, left_at=0.0)
    assert [search._is_entering(Box(left, 190, 100, 100), (640, 480)) for left in lefts][-1] == is_entering


def test_a_hidden_object_that_coasts_past_a_border_has_left():
    box = Box(60, 200, 100, 100)
    placement = Placement(box, box, (640, 480), is_framed=False)
    moved = box.moved(-40, 0)
    placement.update(moved, moved, None, pull=0.0, elapsed=0.1)
    assert not placement.has_left
    for _ in range(10):
        placement.coast(0.1)
    assert placement.has_left


def test_a_leaking_mask_does_not_resize_a_marked_box():
    box = Box(200, 200, 100, 100)
    placement = Placement(box, box, (640, 480), is_framed=True)
    placement.update(box, Box(200, 200, 200, 100), None, pull=1.0, elapsed=0.1)
    assert placement.anchor == Box(250, 200, 100, 100)
