"""Catching up from an old mark, without a node around it."""

from types import SimpleNamespace

import numpy as np
import pytest

from segtrack_ros import InputError, Mark, Tracker
from segtrack_ros.node.input.capture import MEGABYTE, Capture
from segtrack_ros.node.input.decoding import View
from segtrack_ros.node.marks.targets import Request, Targets
from test.harness.client import PERIOD, SECOND, overlap


class Scripted(Targets):
    """Follows object 1 for 20 frames, and has then been sent object 2's mask on the first."""

    def __init__(self, shots):
        self._shots, self.index = shots, -1
        super().__init__(Tracker(), self._decoded, pytest.fail)
        self.add(Request(shots[0].marks[0]), 0)
        for _ in range(20):
            self.next_frame()
        self.add(Request(shots[0].marks[1], SECOND), 0)

    def next_frame(self):
        self.index += 1
        message = SimpleNamespace(data=b"", frame=self._shots[self.index].frame)
        self.history.append(Capture(SECOND + self.index * PERIOD, message, 0.0), 5.0, MEGABYTE)
        assert self.advance()

    def follows(self, object_id):
        return overlap(self.tracker.result.labels == object_id, self._shots[self.index].labels == object_id) > 0.75

    def _decoded(self, capture):
        return View(capture, capture.left.frame.left, capture.left.frame)


@pytest.fixture
def targets(scene):
    return Scripted(scene(40, objects=2))


def test_new_frames_are_tracked_while_a_mark_catches_up(targets):
    while not targets.catch_up():
        targets.next_frame()
        assert targets.tracker.ids == (1,) and targets.follows(1)
    assert targets.index == 37 and targets.follows(1) and targets.follows(2)


def test_a_mark_that_is_catching_up_keeps_its_id_and_can_be_removed(targets):
    targets.catch_up()
    assert targets.add(Request(Mark(box=(10, 10, 30, 30))), 0)[0] == 3
    targets.remove(2)
    assert targets.catch_up() and not targets.catching_up and targets.tracker.ids == (1, 3)


@pytest.mark.parametrize("stamp", [0, SECOND + 25 * PERIOD])
def test_a_newer_mark_replaces_one_that_is_catching_up(targets, scene, stamp):
    targets.catch_up()
    targets.add(Request(scene(40, objects=2)[19].marks[1], stamp), SECOND + 19 * PERIOD)
    assert not targets.catching_up


def test_a_box_is_checked_before_the_answer_and_outlined_after_it(targets):
    targets.remove(2)
    with pytest.raises(InputError, match="cover the whole box"):
        targets.add(Request(Mark(box=(10, 10, 30, 30), background_strokes=np.ones((240, 320), bool))), 0)
    assert targets.add(Request(Mark(box=(10, 10, 30, 30))), 0)[0] == 2 and targets.tracker.ids == (1,)
    assert targets.catch_up() and targets.tracker.result.objects[1].extent == (10, 10, 30, 30)
