"""Quality of service, large images, and what the node says while it waits."""

import sys
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_srvs.srv import Empty, Trigger

from segtrack_ros.node.paused_player import PausedPlayer
from test.harness.client import BEST_EFFORT, RELIABLE, SECOND, camera_infos, image
from test.harness.process import wait_until

CAMERAS = ("left/image_rect", "right/image_rect")
SWAPS = ("left", "right"), ("right", "left")


def flows(rig, frame, indices):
    """Whether a pair gets through. The first may be lost while the node subscribes anew."""
    first = next(indices)

    def send_one():
        rig.send(frame, rig.stamp(next(indices)))
        return max(rig.received["mask"], default=0) > rig.stamp(first)

    return wait_until(send_one, "a mask")


def test_the_node_follows_a_camera_that_restarts_with_the_other_policy(rig, shots):
    indices = count()
    for qos, name in ((BEST_EFFORT, "best_effort"), (RELIABLE, "reliable"), (BEST_EFFORT, "best_effort")):
        for topic in CAMERAS:
            rig.advertise(topic, Image, qos)
        wait_until(lambda name=name: rig.values("input").get("right reliability") == name, name)
        assert flows(rig, shots[0].frame, indices)


def test_a_camera_that_was_there_first_is_heard(start_node, connect, shots):
    with start_node(autostart="false") as process, connect(process) as rig:
        rig.record("mask")
        cameras = [rig.node.create_publisher(Image, topic, BEST_EFFORT) for topic in CAMERAS]
        latching = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        info = camera_infos(shots[0].frame.camera, (320, 240))[0]
        rig.node.create_publisher(CameraInfo, "left/camera_info", latching).publish(info)
        assert rig.state() == "unconfigured"
        assert rig.transition("configure") and rig.transition("activate")
        assert rig.counted("left info received", 1)["left reliability"] == "best_effort"
        stamps = count(SECOND, SECOND // 30)

        def send_one():
            message = image(shots[0].frame.left, next(stamps))
            for camera in cameras:
                camera.publish(message)
            return rig.received["mask"]

        wait_until(send_one, "a mask")


def test_a_parameter_overrides_the_policy(restart, shots):
    rig = restart(reliability="best_effort")
    assert flows(rig, shots[0].frame, count())
    assert rig.counted("paired", 1)["left reliability"] == "best_effort"
    rig.advertise("left/image_rect", Image, BEST_EFFORT)
    assert rig.set(reliability="reliable").successful
    rig.says("input", "left/image_rect", "best-effort", "the parameter reliability")


@pytest.mark.parametrize("size", [(480, 640), (720, 1280)])
def test_large_best_effort_pairs_arrive(rig, size):
    """Without the Fast DDS profile most are lost. The benchmark measures this at 30 Hz."""
    for topic in CAMERAS:
        rig.advertise(topic, Image, BEST_EFFORT)
    wait_until(lambda: rig.values("input").get("right reliability") == "best_effort", "a new subscription")
    pixels = np.zeros((*size, 3), np.uint8)
    for index in range(20):
        for topic in CAMERAS:
            rig.publish(topic, image(pixels, rig.stamp(index)))
        assert rig.mask(rig.stamp(index)).shape == size


def test_a_misspelt_topic_a_missing_clock_and_a_missing_mask_are_named(start_node, connect):
    remapping = ("-r", "left/image_rect:=lfet/image_rect")
    with start_node(*remapping, use_sim_time="true", basline=0.1) as process, connect(process.ready()) as rig:
        space = process.namespace
        rig.node.create_publisher(Image, "left/image_rect", RELIABLE)
        rig.publish("right/image_rect", image(np.zeros((16, 16), np.uint8)))
        texts = [f"nobody publishes {space}/lfet/image_rect", f"there is {space}/left/image_rect", "Waiting for /clock"]
        status = rig.says("input", *texts, f"Received 0 on {space}/lfet/image_rect and 1 on {space}/right/image_rect")
        assert status.level == status.WARN
        rig.says("tracking", "Waiting for a target", f"{space}/segtrack/init")
        for text in (texts[0], "Waiting for /clock", "Waiting for a target", "did you mean 'baseline'"):
            process.logged(text)


def test_a_topic_of_another_type_is_named(restart):
    rig = restart(image_transport="compressed")
    rig.advertise("left/image_rect/compressed", Image, heard=False)
    rig.says("input", "it carries sensor_msgs/msg/Image, not CompressedImage")


@pytest.mark.parametrize("transport", ["raw", "compressed"])
def test_the_cameras_can_be_swapped_by_remapping(start_node, connect, transport):
    swaps = [f"{one}/{name}:={other}/{name}" for name in ("image_rect", "camera_info") for one, other in SWAPS]
    options = [word for swap in swaps for word in ("-r", swap)]
    with start_node(*options, image_transport=transport) as process, connect(process.ready()) as rig:
        kind, ending = (Image, "") if transport == "raw" else (CompressedImage, "/compressed")
        rig.advertise(f"right/image_rect{ending}", kind, BEST_EFFORT)  # heard only if the node looks at this topic
        rig.publish("right/camera_info", CameraInfo())
        wait_until(lambda: rig.publish(f"right/image_rect{ending}", kind()) or received(rig, "left"), "a left image")
        values = rig.counted("left info received", 1)
        assert values["left topic"] == f"{process.namespace}/right/image_rect{ending}"
        assert (values["right received"], values["right info received"]) == ("0", "0")


def received(rig, name):
    return int(rig.values("input").get(f"{name} received", 0))


@pytest.mark.parametrize("told_by", ["parameter", "bridge"])
def test_a_paused_player_is_resumed_once_no_frame_can_be_lost(start_node, connect, tmp_path, monkeypatch, told_by):
    """The wheels lack rosbag2's services, so two others with empty requests take their names."""
    (tmp_path / "rosbag2_interfaces").mkdir()
    (tmp_path / "rosbag2_interfaces/__init__.py").touch()
    (tmp_path / "rosbag2_interfaces/srv.py").write_text("from std_srvs.srv import Empty as Resume, Trigger as IsPaused")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.setitem(sys.modules, "rosbag2_interfaces.srv", SimpleNamespace(Resume=Empty, IsPaused=Trigger))
    given = {"paused_player": "player"} if told_by == "parameter" else {}
    with start_node(depth_source="none", **given) as process, connect(process.ready()) as rig:
        rig.record("mask")
        rig.says("input", "Waiting for images")
        if told_by == "bridge":
            PausedPlayer(rig.node, "player", next_node="segtrack")
        with connect(process) as player:  # new, so that nothing is discovered yet
            camera, frames = player.node.create_publisher(Image, "left/image_rect", RELIABLE), [SECOND]

            def resume(_, answer):
                if frames:
                    camera.publish(image(np.zeros((16, 16), np.uint8), frames.pop()))
                return answer

            player.node.create_service(Trigger, "player/is_paused", lambda _, answer: answer)
            player.node.create_service(Empty, "player/resume", resume)
            rig.mask(SECOND)
