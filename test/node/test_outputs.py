"""The main path: stereo topics and a mask in, every output out."""

from dataclasses import replace

import numpy as np
import pytest
from rclpy.lifecycle import LifecycleNode
from sensor_msgs.msg import Image

from segtrack_ros import Tracker
from segtrack_ros.core.box import Box
from segtrack_ros.core.result import TrackResult
from segtrack_ros.node.input.capture import ReceivedCapture
from segtrack_ros.node.input.decoding import DecodedCapture
from segtrack_ros.node.outputs import Outputs
from test.harness.client import BEST_EFFORT, OUTPUTS, SECOND, header, image, overlap, pixels_of
from test.harness.process import wait_until


@pytest.fixture
def listening(rig):
    subscriptions = rig.record(*(set(OUTPUTS) - {"mask", "objects"}))
    yield rig.restart()
    for subscription in subscriptions:
        rig.unlisten(subscription)


def test_every_output_describes_the_left_image(listening, shots):
    rig, shot, stamp = listening, shots[7], listening.stamp(7)
    rig.calibrate(shot.frame)
    assert rig.follows(rig.track(shots[:8]), shots[:8])
    outputs = {name: rig.output(name, stamp) for name in OUTPUTS}
    assert all(message.header == header(stamp) for name, message in outputs.items() if name != "markers")

    mask, labels, posterior, overlay = (pixels_of(outputs[name]) for name in ("mask", "labels", "posterior", "overlay"))
    assert set(np.unique(mask)) == {0, 255}
    assert np.array_equal(labels, mask // 255)
    assert posterior.dtype == np.float32 and 0 <= posterior.min() < posterior.max() <= 1
    assert overlap(posterior > 0.5, mask) > 0.9
    assert (overlay != shot.frame.left).any(axis=2)[mask > 0].mean() > 0.9

    (tracked,) = outputs["objects"].objects
    assert (tracked.id, tracked.state, tracked.has_position, tracked.has_velocity) == (1, "tracking", True, True)
    assert (tracked.bbox.x, tracked.bbox.y, tracked.bbox.w, tracked.bbox.h) == Box.of_mask(mask)
    position = tracked.position
    assert [position.x, position.y, position.z] == pytest.approx(shot.positions[1], abs=0.3)
    assert outputs["pose"].pose.pose.position == position
    points = np.frombuffer(outputs["points"].data, np.float32).reshape(-1, 4)
    assert np.median(points[:, 2]) == pytest.approx(position.z, abs=0.3)
    _, box, label, arrow = outputs["markers"].markers
    centre, size = (np.array([one.x, one.y, one.z]) for one in (box.pose.position, box.scale))
    assert (np.abs(points[:, :3] - centre) <= size / 2 + 1e-5).all(axis=1).mean() > 0.95
    assert size[:2] == pytest.approx([tracked.size.x, tracked.size.y], rel=0.2)
    assert arrow.pose.position == position
    assert len({(one.color.r, one.color.g, one.color.b) for one in (box, label, arrow)}) == 3


def test_the_node_gives_the_masks_of_the_python_interface(rig, shots):
    rig.calibrate(shots[0].frame)
    masks, tracker = rig.track(shots[:10]), Tracker()
    for index, (shot, mask) in enumerate(zip(shots, masks, strict=False)):
        frame = replace(shot.frame, stamp=rig.stamp(index) / SECOND)
        assert np.array_equal(mask, tracker.step(frame, marks=[] if index else shot.marks).mask)


def test_a_best_effort_subscriber_receives_outputs(rig, shots):
    received = []
    subscription = rig.listen("labels", received.append, BEST_EFFORT)
    indices = iter(range(10**6))
    wait_until(lambda: rig.play(shots[:1], next(indices)) and received, "labels")
    rig.unlisten(subscription)
    assert received[0].width == 320


def test_objects_are_labelled_posed_and_removed_by_id(listening, scene):
    rig, shots = listening, scene(6, objects=2)
    rig.calibrate(shots[0].frame)
    rig.play(shots[:1])
    assert rig.init(mask=image(shots[0].labels == 1)).id == 1
    assert rig.init(mask=image(shots[0].labels == 2), id=7).id == 7
    assert rig.set(pose_id=7).successful
    rig.play(shots[1:3], 1)
    labels = pixels_of(rig.output("labels", rig.stamp(2)))
    assert min(overlap(labels == 1, shots[2].labels == 1), overlap(labels == 7, shots[2].labels == 2)) > 0.4
    assert rig.output("pose", rig.stamp(2)).pose.pose.position == rig.objects(rig.stamp(2))[1].position
    rig.says("object 7", "tracking")

    refused = rig.remove(3)
    assert not refused.success and "3" in refused.message
    assert rig.remove(1).success
    rig.play(shots[3:4], 3)
    assert [one.id for one in rig.objects(rig.stamp(3))] == [7]
    assert rig.reset().success
    wait_until(lambda: not rig.objects(rig.stamp(3)), "the last frame again, without objects")
    assert not rig.play(shots[4:5], 4)[0].any()


def test_diagnostics_count_and_time_the_frames(rig, shots):
    rig.track(shots[:5])
    tracking, inputs = rig.counted("processed", 5, "tracking"), rig.counted("paired", 5)
    assert (inputs["left received"], inputs["right received"], inputs["unpaired"]) == ("5", "5", "0")
    assert 0 < float(tracking["processing time (ms)"]) <= float(tracking["latency (ms)"])
    assert float(tracking["output age (ms)"]) > 1e12  # the stamps are of 1970
    assert rig.values("object 1")["state"] == "tracking"


def test_with_no_target_and_no_listener_frames_are_not_decoded(start_node, connect, shots):
    with start_node(sync_timeout=30, every_frame="true") as process, connect(process.ready()) as rig:
        for index in range(30):
            rig.send(shots[index].frame, rig.stamp(index))
        rig.counted("paired", 30)
        assert int(rig.values("tracking")["processed"]) < 10
        assert "1000.967" in rig.init(mask=image(shots[29].labels > 0)).message


def test_only_outputs_with_a_listener_are_computed(rig, shots):
    node = LifecycleNode("outputs", namespace=rig.process.namespace, context=rig.node.context)
    outputs, frame = Outputs(node, depth=1), shots[0].frame
    assert not outputs.wanted()
    node.create_subscription(Image, "~/mask", print, 1)
    wait_until(outputs.wanted, "the listener")
    result = TrackResult(0.0, shots[0].labels, (), 0.0)
    outputs.publish(
        DecodedCapture(None, frame, capture=ReceivedCapture(0, image(frame.left), 0.0)), result, 0
    )  # no picture for an overlay
    node.destroy_node()
    assert "mask" in vars(result) and "posterior" not in vars(result)


def test_fields_are_checked_here_as_on_humble():
    with pytest.raises((AssertionError, TypeError)):
        Image(width=1.5)
