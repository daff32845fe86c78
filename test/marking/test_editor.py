import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.marking.editor import Editor
from segtrack_ros.marking.picture import render
from segtrack_ros.marking.sketch import Tool
from segtrack_ros.marking.still import Still
from segtrack_ros.marking.subject import Snapshot

FRAME = Frame(np.zeros((60, 80), np.uint8))


def literal(frame, mark):
    """A preview that takes the drawing at its word."""
    mask = np.zeros(frame.left.shape, bool)
    if mark.box:
        mask[mark.box.slices()] = True
    if mark.object_strokes is not None:
        mask |= mark.object_strokes
    return mask if mark.background_strokes is None else mask & ~mark.background_strokes


class Camera(Still):
    """Has a new snapshot whenever it is asked."""

    live, refusal, sent_with = True, "", None

    def newest(self):
        return Snapshot(FRAME, super().newest().result)

    def submit(self, snapshot, mask, object_id):
        if self.refusal:
            raise InputError(self.refusal)
        self.sent_with = snapshot
        return super().submit(snapshot, mask, object_id)


def editor_of(kind=Still):
    editor = Editor(kind(FRAME), literal)
    editor.refresh()
    return editor


def drag(editor, *points, tool=None):
    editor.press(points[0], 2, tool)
    for point in points[1:]:
        editor.move(point)
    editor.release()


def add_box(editor, *corners):
    drag(editor, *corners)
    editor.confirm()
    editor.refresh()


def boxes(editor):
    return {mark.id: Box.of_mask(mark.mask) for mark in editor.subject.marks}


def test_a_box_may_be_dragged_backwards_and_off_the_image():
    editor = editor_of()
    drag(editor, (30, 20), (-9, 10))
    assert Box.of_mask(editor.mask) == (0, 10, 31, 11)


def test_a_stray_click_keeps_the_box():
    editor = editor_of()
    drag(editor, (10, 10), (29, 29))
    drag(editor, (50, 50))
    assert Box.of_mask(editor.mask) == (10, 10, 20, 20)


def test_undo_goes_back_one_drag_at_a_time():
    editor = editor_of()
    drag(editor, (10, 10), (29, 29))
    boxed = editor.mask
    drag(editor, (20, 0), (20, 50), tool=Tool.BACKGROUND)
    assert not editor.mask[15, 20]
    editor.undo()
    assert np.array_equal(editor.mask, boxed)
    editor.undo()
    assert editor.mask is None


def test_a_later_stroke_covers_an_earlier_one():
    editor = editor_of()
    drag(editor, (20, 0), (20, 50), tool=Tool.BACKGROUND)
    assert "strokes on the object" in editor.message
    drag(editor, (0, 30), (50, 30), tool=Tool.OBJECT)
    assert editor.mask[30, 20]


def test_drawing_freezes_the_view_and_the_mask_is_sent_with_that_view():
    editor = editor_of(Camera)
    drawn_on = editor.snapshot
    drag(editor, (10, 10), (29, 29))
    editor.toggle_freeze()
    assert not editor.refresh()
    editor.confirm()
    assert editor.subject.sent_with is drawn_on
    assert editor.refresh()
    assert editor.ids == [1]


def test_a_refusal_is_shown_and_keeps_the_drawing():
    editor = editor_of(Camera)
    editor.subject.refusal = "the node is not active"
    add_box(editor, (10, 10), (29, 29))
    assert "the node is not active" in editor.message
    editor.subject.refusal = ""
    editor.confirm()
    assert boxes(editor) == {1: (10, 10, 20, 20)}


def test_strokes_retouch_the_chosen_object_and_a_box_replaces_it():
    editor = editor_of()
    add_box(editor, (10, 10), (29, 29))
    editor.choose_next()
    drag(editor, (25, 20), (50, 20), tool=Tool.OBJECT)
    drag(editor, (15, 15), tool=Tool.BACKGROUND)
    assert editor.mask[28, 11] and editor.mask[20, 45] and not editor.mask[15, 15]
    add_box(editor, (60, 40), (69, 49))
    assert not editor.subject.marks[0].mask[28, 11]
    assert editor.ids == [1]


def test_a_removed_objects_id_is_free_again():
    editor = editor_of()
    add_box(editor, (0, 0), (9, 9))
    add_box(editor, (20, 20), (29, 29))
    editor.remove()
    assert list(boxes(editor)) == [1, 2]
    editor.choose_next()
    editor.remove()
    add_box(editor, (40, 40), (49, 49))
    assert boxes(editor) == {1: (40, 40, 10, 10), 2: (20, 20, 10, 10)}


def test_a_new_mask_takes_the_overlap_but_may_not_swallow_an_object():
    editor = editor_of()
    add_box(editor, (0, 0), (19, 9))
    add_box(editor, (10, 0), (29, 9))
    add_box(editor, (8, 0), (39, 19))
    assert "covers object 2" in editor.message
    assert boxes(editor) == {1: (0, 0, 10, 10), 2: (10, 0, 20, 10)}


@pytest.mark.parametrize(("kind", "finishes"), [(Still, True), (Camera, False)])
def test_confirming_nothing_finishes_only_a_recording_with_an_object(kind, finishes):
    editor = editor_of(kind)
    editor.confirm()
    assert not editor.finished
    drag(editor, (0, 0), (9, 9))
    editor.confirm()
    editor.confirm()
    assert editor.finished == finishes


POINTS = st.tuples(st.integers(-30, 110), st.integers(-30, 90))
BUTTONS = st.sampled_from(["release", "undo", "confirm", "discard", "remove", "choose_next", "toggle_freeze"])


@given(st.lists(st.tuples(POINTS, POINTS, st.sampled_from(Tool), BUTTONS, st.booleans()), max_size=12))
def test_any_order_of_input_leaves_valid_disjoint_masks_and_a_picture(steps):
    editor = editor_of()
    for start, end, tool, button, lets_go in steps:
        editor.press(start, 2, tool)
        editor.move(end)
        if lets_go:
            editor.release()
        getattr(editor, button)()
        editor.refresh()
        assert render(editor, editor.snapshot, 1.5).shape == (90, 120, 3)
    for mark in editor.subject.marks:
        mark.check(*FRAME.size)
    assert np.max(sum(mark.mask.astype(int) for mark in editor.subject.marks)) <= 1
