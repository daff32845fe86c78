"""What scripts/ros-env supplies behaves as upstream does. Where upstream is installed, it meets the same tests."""

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="no ROS 2 here: run `scripts/ros-env pytest`")

from test.harness.client import PERIOD, image, stamp_of

DOT = np.zeros((1, 1), np.uint8)


def paired(messages, slop, callback=None):
    """The synchroniser, and the frame numbers of the pairs that it makes of (side, frame number)."""
    import message_filters

    sides, pairs = [message_filters.SimpleFilter() for _ in range(2)], []
    synchroniser = message_filters.ApproximateTimeSynchronizer(sides, 3, slop)
    synchroniser.registerCallback(callback or (lambda *pair: pairs.append([stamp_of(one) // PERIOD for one in pair])))
    try:
        for side, number in messages:
            sides[side].signalMessage(image(DOT, number * PERIOD))
    except ZeroDivisionError:
        pass
    return synchroniser, pairs


@pytest.mark.parametrize(
    ("messages", "slop", "pairs"),
    [
        ([(0, 1), (1, 1), (1, 2), (0, 2)], 0.01, [[1, 1], [2, 2]]),
        ([(0, 1), (1, 1)], 0.0, []),
        ([(0, 1), (1, 2), (0, 2)], 0.05, [[1, 2]]),
        ([(0, 7), (0, 8), (0, 9), (0, 1), (1, 1), (1, 2), (0, 2)], 0.01, []),
    ],
    ids=["equal stamps pair", "no slop, no pairs", "a wide slop pairs wrong frames", "stale frames stall it"],
)
def test_the_synchroniser_has_upstreams_weaknesses(messages, slop, pairs):
    assert paired(messages, slop)[1] == pairs


def test_an_exception_in_the_callback_leaves_the_lock_held():
    assert paired([(0, 1), (1, 1)], 0.01, lambda *_: 1 / 0)[0].lock.locked()


@pytest.mark.parametrize(("encoding", "channels", "dtype"), [("8UC3", (3,), "u1"), ("16UC2", (2,), "u2")])
def test_the_image_bridge_misreads_padded_rows_alone(encoding, channels, dtype):
    from cv_bridge import CvBridge

    pixels = np.random.default_rng(0).integers(0, 255, (4, 6, *channels)).astype(dtype)
    assert np.array_equal(CvBridge().imgmsg_to_cv2(image(pixels, encoding=encoding)), pixels)
    assert not np.array_equal(CvBridge().imgmsg_to_cv2(image(pixels, encoding=encoding, padding=2)), pixels)
