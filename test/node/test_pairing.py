"""The pairing policy and the synchroniser, without DDS."""

import random
import weakref

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from segtrack_ros.camera.pairing import LEFT, PARTNER
from segtrack_ros.node.input.capture import ReceivedCapture
from segtrack_ros.node.input.pairing import Pairing
from segtrack_ros.node.input.synchroniser import Synchroniser
from test.harness.client import PERIOD, SECOND

TIMEOUT = 0.25


def holding(*stamps, now=0.0, pairing=None):
    pairing = pairing or Pairing()
    for stamp in stamps:
        pairing.hold(ReceivedCapture(stamp, "left", 0.0), now)
    return pairing


def contents(captures):
    return [(capture.stamp, capture.partner) for capture in captures]


def test_a_pair_takes_older_left_images_along():
    assert contents(holding(1, 2, 3).pair(2, "right", 0.0, TIMEOUT)) == [(1, None), (2, "right")]


def test_one_missing_partner_does_not_end_the_waiting():
    pairing = holding(1)
    assert pairing.expire(0.2, TIMEOUT) == []
    assert contents(pairing.expire(0.3, TIMEOUT)) == [(1, None)]
    assert holding(2, now=0.3, pairing=pairing).expire(0.3, TIMEOUT) == []


def test_left_images_go_on_at_once_until_a_pair_forms_in_time():
    pairing = holding(1, 2)
    pairing.expire(0.3, TIMEOUT)
    assert contents(holding(3, now=0.3, pairing=pairing).expire(0.3, TIMEOUT)) == [(3, None)]
    assert pairing.pair(2, "right", 0.4, TIMEOUT) == []
    assert (pairing.alone, pairing.lateness) == (True, 0.4)
    assert pairing.pair(3, "right", 0.4, TIMEOUT) == []
    assert (pairing.alone, pairing.lateness) == (False, None)


def instants_paired(synchroniser, arrivals):
    """Of (side, instant, stamp) in order of arrival."""
    instant_of = {stamp: instant for side, instant, stamp in arrivals if side == LEFT}
    return [
        (instant_of[left_stamp], right)
        for side, instant, stamp in arrivals
        for left_stamp, right in synchroniser.add(side, int(stamp), instant, 0.02)
    ]


@given(st.sampled_from([5, 10, 30, 60, 120]), st.floats(0, 1), st.integers(0, 3), st.integers(0, 2**16))
def test_pairs_are_exactly_the_instants_that_both_sides_sent(rate, jitter, lag, seed):
    chance, period = random.Random(seed), SECOND // rate
    most = jitter * min(5e6, period / 8)
    sent = [{instant for instant in range(80) if chance.random() > 0.15} for _ in range(2)]
    arrivals = [(LEFT, instant, SECOND + instant * period) for instant in sent[LEFT]]
    arrivals += [
        (PARTNER, instant, SECOND + instant * period + chance.uniform(-most, most)) for instant in sent[PARTNER]
    ]
    arrivals.sort(key=lambda arrival: arrival[1] + lag * arrival[0] + chance.uniform(0, 0.5))
    assert instants_paired(Synchroniser(), arrivals) == [(instant, instant) for instant in sorted(sent[0] & sent[1])]


def test_a_long_tail_without_right_images_does_not_block_the_next_pass():
    one_pass = [
        (side, instant, instant * PERIOD) for instant in range(90) for side in (LEFT, PARTNER)[: 1 + (instant < 20)]
    ]
    assert instants_paired(Synchroniser(), one_pass * 3) == [(instant, instant) for instant in range(20)] * 3


def test_images_that_were_passed_over_are_not_kept():
    synchroniser, images = Synchroniser(), weakref.WeakValueDictionary()
    for instant in range(30):
        for side in ((LEFT, PARTNER), (LEFT,), (PARTNER,))[(instant + 1) % 3]:
            synchroniser.add(side, instant * PERIOD, images.setdefault((side, instant), np.zeros(1)), 0.02)
    assert not images


def test_a_tolerance_of_zero_pairs_equal_stamps():
    synchroniser = Synchroniser()
    synchroniser.add(LEFT, SECOND, "left", 0.0)
    assert synchroniser.add(PARTNER, SECOND, "right", 0.0) == [(SECOND, "right")]
