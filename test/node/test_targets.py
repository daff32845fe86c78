"""Catching up from an old mark, without a node around it."""

from types import SimpleNamespace

import numpy as np
import pytest

from segtrack_ros import InputError, Mark, Tracker
from segtrack_ros.node.input.capture import MEGABYTE, ReceivedCapture
from segtrack_ros.node.input.decoding import DecodedCapture
from segtrack_ros.node.marks.targets import Request, Targets
from test.harness.client import PERIOD, SECOND, overlap


class Scripted(Targets):
    """Follows object 1 for 20 frames, and has then been sent object 2's mask on the first."""

    def __init__(self, shots):
        self._shots, self.index = shots, -1
        self.reports = []
        super().__init__(Tracker(), self._decoded, lambda text, *_: self.reports.append(text))
        self.add(Request(shots[0].marks[0]), 0)
        for _ in range(20):
            self.next_frame()
        self.add(Request(shots[0].marks[1], SECOND), 0)

    def next_frame(self, step=1):
        self.index += step
        message = SimpleNamespace(data=b"", frame=self._shots[self.index].frame)
        self.history.append(ReceivedCapture(SECOND + self.index * PERIOD, message, 0.0), 5.0, MEGABYTE)
        assert self.advance()

    def follows(self, object_id):
        return overlap(self.tracker.result.labels == object_id, self._shots[self.index].labels == object_id) > 0.75

    def _decoded(self, capture):
        return DecodedCapture(capture.left.frame.left, capture.left.frame, capture=capture)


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


def test_a_mask_on_the_newest_frame_replaces_one_that_is_catching_up(targets, scene):
    targets.catch_up()
    targets.add(Request(scene(40, objects=2)[19].marks[1]), SECOND + 19 * PERIOD)
    assert not targets.catching_up and targets.follows(2)


@pytest.mark.parametrize("ahead", [-3, 2])
def test_a_mark_on_every_frame_does_not_keep_its_object_from_starting(targets, scene, ahead):
    targets.remove(2)
    while 2 not in targets.tracker.ids:
        index = targets.index + ahead
        targets.add(Request(scene(40, objects=2)[index].marks[1], SECOND + index * PERIOD), SECOND + index * PERIOD)
        assert len(targets.catching_up + targets.waiting) <= 2 and targets.index < 24
        if targets.catching_up:
            targets.catch_up()
        targets.next_frame()
    assert targets.follows(2) and not targets.reports


def test_a_mark_that_fails_after_the_answer_is_reported_until_it_is_replaced(targets, scene):
    def failing(*_):
        yield
        raise MemoryError

    targets.remove(2)
    targets.tracker.add_gradually = failing
    targets.add(Request(scene(40, objects=2)[5].marks[1], SECOND + 5 * PERIOD), 0)
    assert not targets.catch_up() and targets.catch_up()
    assert targets.reports == [targets.failures[2]] and "object 2 met an internal error: Memory" in targets.reports[0]
    del targets.tracker.add_gradually
    targets.add(Request(scene(40, objects=2)[19].marks[1]), 0)
    assert not targets.failures and targets.follows(2)


def test_a_mark_is_not_moved_across_a_gap_between_frames(targets, scene):
    mark = scene(40, objects=2)[29].marks[1]
    targets.add(Request(mark, SECOND + 29 * PERIOD), SECOND + 19 * PERIOD)
    targets.next_frame(step=20)
    assert "in a gap" in targets.failures[2] and targets.tracker.ids == (1,)
    with pytest.raises(InputError, match="in a gap between the frames held"):
        targets.add(Request(mark, SECOND + 29 * PERIOD), 0)


def test_a_box_is_checked_before_the_answer_and_outlined_after_it(targets):
    targets.remove(2)
    with pytest.raises(InputError, match="cover the whole box"):
        targets.add(Request(Mark(box=(10, 10, 30, 30), background_strokes=np.ones((240, 320), bool))), 0)
    assert targets.add(Request(Mark(box=(10, 10, 30, 30))), 0)[0] == 2 and targets.tracker.ids == (1,)
    assert targets.catch_up() and targets.tracker.result.objects[1].extent == (10, 10, 30, 30)
