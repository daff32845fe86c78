from segtrack_ros import Box
from segtrack_ros.core.placement.extent import Extent


def test_a_hidden_object_that_coasts_past_a_border_has_left():
    box = Box(60, 200, 100, 100)
    placement = Extent(box, box, (640, 480), mask_weight=1.0)
    moved = box.moved(-40, 0)
    placement.update(moved, moved, None, mask_share=0.0, elapsed=0.1)
    assert not placement.has_left
    for _ in range(10):
        placement.coast(0.1)
    assert placement.has_left


def test_a_leaking_mask_without_weight_does_not_resize_the_anchor():
    box = Box(200, 200, 100, 100)
    placement = Extent(box, box, (640, 480), mask_weight=0.0)
    placement.update(box, Box(200, 200, 200, 100), None, mask_share=1.0, elapsed=0.1)
    assert placement.anchor == Box(250, 200, 100, 100)
