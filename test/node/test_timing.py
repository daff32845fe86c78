"""Stamps that differ, jump or stop, cameras that die, and more input than can be processed."""

import random
import time

import numpy as np
import pytest

from test.harness.client import PERIOD, SECOND, image
from test.harness.process import wait_until

MILLISECOND = 10**6
CASES = {
    "0.1 ms": (lambda chance: MILLISECOND // 10, lambda chance, side, index: False),
    "5 ms": (lambda chance: 5 * MILLISECOND, lambda chance, side, index: False),
    "jitter": (lambda chance: chance.uniform(-5, 5) * MILLISECOND, lambda chance, side, index: False),
    "15% dropped": (lambda chance: -5 * MILLISECOND, lambda chance, side, index: chance.random() < 0.15),
    "every third": (lambda chance: 0, lambda chance, side, index: side == "right" and index % 3 == 1),
}


@pytest.mark.parametrize("case", CASES)
def test_pairs_form_and_never_from_different_instants(restart, case):
    """Each instant has its own image size, so the node would report a wrong pair."""
    rig, chance, (offset, dropped) = restart(every_frame=True), random.Random(1), CASES[case]
    sent = {"left": set(), "right": set()}
    for index in range(60):
        for side in chance.sample(list(sent), 2):
            if index in (0, 59) or not dropped(chance, side, index):
                stamp = rig.stamp(index) + (int(offset(chance)) if side == "right" else 0)
                rig.publish(f"{side}/image_rect", image(np.zeros((16, 16 + index), np.uint8), stamp))
                sent[side].add(index)
        if all(index in indices for indices in sent.values()):
            rig.mask(rig.stamp(index))
    assert set(rig.received["mask"]) == set(map(rig.stamp, sent["left"]))
    values = rig.counted("paired", len(sent["left"] & sent["right"]))
    assert int(values["unpaired"]) == len(sent["left"] - sent["right"])
    assert "unusable" not in rig.process.log


def test_stamps_that_never_match_are_reported_with_their_offset(restart, shots):
    rig, indices = restart(sync_timeout=0.25), iter(range(10**6))

    def send_one():
        stamp = rig.START + next(indices) * SECOND // 10
        rig.publish("right/image_rect", image(shots[0].frame.right, stamp + 40 * MILLISECOND))
        rig.send(shots[0].frame, stamp, right=False)
        rig.mask(stamp)
        return "input" in rig.statuses and "+40.0 ms" in rig.statuses["input"].message

    wait_until(send_one, "the offset")
    assert f"{rig.process.namespace}/right/image_rect are +40.0 ms" in rig.process.logged(
        "left camera alone: the stamps"
    )
    assert rig.values("input")["paired"] == "0"


@pytest.mark.parametrize("stamp", [0, -SECOND])
def test_unstamped_images_are_paired_by_arrival(restart, shots, stamp):
    rig = restart(sync_timeout=0.25)

    def send_one():
        rig.send(shots[0].frame, stamp)
        time.sleep(0.03)
        return int(rig.values("input").get("paired", 0)) > 5

    wait_until(send_one, "pairs")
    assert list(rig.received["mask"]) == [stamp]
    assert float(rig.values("tracking")["history (s)"]) > 0.1


def test_tracking_goes_on_without_the_right_camera_and_takes_it_up_again(restart, shots):
    rig = restart()
    rig.calibrate(shots[0].frame)
    rig.track(shots[:4])
    rig.withdraw("right/image_rect")
    assert rig.set(sync_timeout=0.25).successful
    assert rig.follows(rig.play(shots[4:10], 4, lambda frame, stamp: rig.send(frame, stamp, right=False)), shots[4:10])
    rig.process.logged("Tracking with the left camera alone: nothing has arrived")
    assert rig.objects(rig.stamp(9))[0].state == "tracking"

    assert rig.set(sync_timeout=30.0).successful
    assert rig.follows(rig.play(shots[10:15], 10), shots[10:15])
    rig.process.logged("Pairs form again")
    assert rig.objects(rig.stamp(14))[0].position.z == pytest.approx(shots[14].positions[1][2], abs=0.3)


def test_a_bag_that_loops_without_its_last_right_images(restart, shots):
    rig = restart()
    rig.track(shots[:12])
    for _ in range(2):
        for index in range(12, 52):  # more than the synchroniser's queue holds
            rig.send(shots[11].frame, rig.stamp(index), right=False)
            time.sleep(0.002)
        masks = rig.play(shots[:12])
        assert rig.follows(masks[-3:], shots[9:12])
    assert rig.counted("paired", 36)["paired"] == "36"


def test_a_paused_bag_is_waited_for_and_may_seek_back(rig, shots):
    rig.track(shots[:6])
    rig.says("input", "Waiting for images: nothing has arrived")
    assert rig.follows(rig.play(shots[6:20], 6), shots[6:20])
    assert rig.follows(rig.play(shots[2:12], 2)[-3:], shots[9:12])


def flood(rig, shots, count):
    """Hold right images back, and send the last alone: all these frames then reach the tracker at one moment."""
    for index in range(1, count):
        rig.send(shots[index].frame, rig.stamp(index), right=False)
    rig.counted("left received", count)
    rig.send(shots[count].frame, rig.stamp(count))


def test_the_newest_frame_wins(rig, shots):
    rig.track(shots[:1])
    flood(rig, shots, 6)
    rig.mask(rig.stamp(6))
    assert sorted(rig.received["mask"]) == [rig.stamp(0), rig.stamp(6)]
    assert rig.counted("processed", 2, "tracking")["dropped for a newer frame"] == "5"


def test_services_answer_under_more_input_than_can_be_processed(rig, shots):
    rig.track(shots[:1])
    for index in range(1, 400):
        rig.send(shots[index % 2].frame, rig.stamp(index))
        if index % 100 == 0:
            assert rig.init(mask=image(shots[0].labels > 0), id=1).success
    rig.mask(rig.stamp(399))
    assert len(rig.received["mask"]) < 300


def test_every_frame_is_processed_when_asked(restart, shots):
    rig = restart(every_frame=True)
    rig.track(shots[:1])
    for index in range(1, 40):
        rig.send(shots[index].frame, rig.stamp(index))
    assert rig.follows([rig.mask(rig.stamp(index)) for index in range(40)], shots)
    assert list(rig.received["mask"]) == list(range(rig.START, rig.stamp(40), PERIOD))


def test_a_backlog_past_its_bound_is_reported(restart, shots):
    rig = restart(every_frame=True, backlog_megabytes=1)
    rig.track(shots[:1])
    flood(rig, shots, 6)
    rig.mask(rig.stamp(6))
    rig.process.logged("Play the bag slower")
    assert rig.stamp(1) not in rig.received["mask"]
