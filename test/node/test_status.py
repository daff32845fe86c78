import pytest

from segtrack_ros.node.health.notices import Throttle
from segtrack_ros.node.health.status import InputFacts, input_problems
from segtrack_ros.node.input.stream import Stream

MILLISECOND = 10**6


def stream(topic, offset_ms=0, last_arrival=10.0):
    made = Stream(topic, publishers=1)
    for index in range(20):
        made.note((100_000 + index * 100 + offset_ms) * MILLISECOND, last_arrival)
    return made


def problems(right, alone=True, lateness=None, now=10.0):
    return input_problems(InputFacts(now, stream("/left"), right, alone, 0.02, lateness, False, list))


@pytest.mark.parametrize(
    ("right", "lateness", "cause"),
    [
        (stream("/right", 30), None, "+30.0 ms"),
        (stream("/right", -60_000), None, "-60000.0 ms"),
        (stream("/right"), 0.4, "comes 0.4 s after the left image; raise sync_timeout"),
        (stream("/right", last_arrival=8.0), None, "nothing has arrived on /right for 2.0 s"),
        (Stream("/right", publishers=1), None, "/right has a publisher, but nothing has arrived"),
        (Stream("/right", publishers=1, obstacle="it carries text"), None, "it carries text"),
    ],
)
def test_the_reason_for_no_pairs_is_given(right, lateness, cause):
    (problem,) = problems(right, lateness=lateness)
    assert "left camera alone" in problem and cause in problem


def test_flowing_pairs_are_no_problem():
    assert problems(stream("/right"), alone=False) == []


def test_a_stopped_left_camera_comes_before_all_else():
    (problem,) = problems(stream("/right"), now=14.0)
    assert problem.startswith("Waiting for images: nothing has arrived on /left for 4.0 s")


def test_a_line_is_throttled_although_its_numbers_change():
    throttle = Throttle(10.0)
    lines = [("silent for 1.5 s", 0), ("silent for 12.5 s", 9), ("another", 9), ("silent for 2 s", 10)]
    assert [throttle.passes(*line) for line in lines] == [True, False, True, True]
