from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.core.errors import InputError
from segtrack_ros.node.inbox import Inbox
from segtrack_ros.node.input.capture import MEGABYTE, ReceivedCapture
from segtrack_ros.node.marks.history import History
from segtrack_ros.node_settings import NodeSettings


def capture(stamp, nbytes=100):
    picture = SimpleNamespace(data=range(nbytes))
    return ReceivedCapture(stamp, picture, 0.0, partner=picture)


def filled(rate, nbytes, seconds=10):
    history, settings = History(), NodeSettings()
    for index in range(rate * seconds):
        history.append(
            capture(index * SECOND // rate, nbytes), settings.history_seconds, settings.history_megabytes * MEGABYTE
        )
    return history


def test_three_seconds_of_720p_pairs_are_kept_whole():
    history = filled(30, 1280 * 720 * 3)
    assert history.span >= 3 * SECOND
    assert all(one.partner for one in history.captures)


def test_right_images_are_given_up_before_the_history_gets_short():
    history = filled(30, 1280 * 720 * 4)
    assert history.span >= 3 * SECOND
    assert history.nbytes <= 512 * MEGABYTE
    assert history.captures[0].partner is None
    assert history.captures[-1].partner is not None


def test_small_images_are_bounded_in_time():
    assert filled(30, 100).span == 5 * SECOND


@given(st.lists(st.tuples(st.integers(0, 10 * SECOND), st.integers(0, 50_000)), max_size=60), st.booleans())
def test_any_stream_stays_ordered_and_bounded(stream, in_order):
    history = History()
    for stamp, nbytes in sorted(stream) if in_order else stream:
        newest = capture(stamp, nbytes)
        history.append(newest, 5.0, 120_000)
        stamps = [one.stamp for one in history.captures]
        assert stamps == sorted(stamps)
        assert history.captures[-1] is newest and newest.partner
        assert history.nbytes == sum(one.nbytes for one in history.captures) <= 120_000


def test_later_frames_are_thinned_evenly_up_to_the_newest():
    history = History()
    for stamp in range(13):
        history.append(capture(stamp), 5.0, MEGABYTE)
    assert [one.stamp for one in history.after(0, limit=4)] == [3, 6, 9, 12]
    assert [one.stamp for one in history.after(10, limit=4)] == [11, 12]
    assert not list(history.after(12, limit=4))


def test_later_frames_reach_the_newest_while_more_come():
    history, taken = History(), []
    for stamp in range(13):
        history.append(capture(stamp), 5.0, MEGABYTE)
    for one in history.after(0, limit=4):
        taken.append(one.stamp)
        history.append(capture(history.captures[-1].stamp + 1), 5.0, MEGABYTE)
    assert taken == [3, 7, 11, 15]


def test_later_frames_end_on_the_newest_after_a_jump_back():
    history = History()
    for stamp in range(5, 13):
        history.append(capture(stamp), 5.0, MEGABYTE)
    later = history.after(5, limit=7)
    assert next(later).stamp == 6
    history.append(capture(1), 5.0, MEGABYTE)
    assert [one.stamp for one in later] == [1]


def test_a_job_does_not_wait_behind_a_backlog():
    inbox = Inbox(every_frame=True)
    inbox.put([capture(stamp) for stamp in range(5)], MEGABYTE)
    inbox.put_job(print)
    captures, job = inbox.take()
    assert ([one.stamp for one in captures], job, len(inbox)) == ([0], print, 4)


def test_a_frame_does_not_wait_behind_a_backlog_of_jobs_which_is_bounded():
    inbox = Inbox(every_frame=False)
    with pytest.raises(InputError, match="busy"):
        for _ in range(1000):
            inbox.put_job(print)
    assert inbox.take() == ([], print)
    inbox.put([newest := capture(1)], MEGABYTE)
    assert inbox.take() == ([newest], print)


def test_a_full_inbox_drops_its_oldest():
    inbox = Inbox(every_frame=False)
    assert inbox.put([capture(stamp) for stamp in range(5)], 2 * capture(0).nbytes) == 3
    assert [one.stamp for one in inbox.take()[0]] == [3, 4]
