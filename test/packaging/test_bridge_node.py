"""The bridge in its own process, over DDS. The test plays the tracker and the robot."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

pytest.importorskip("vision_msgs", reason="needs a ROS distribution with vision_msgs")
pytest.importorskip("tf2_ros", reason="needs a ROS distribution with tf2_ros")

from geometry_msgs.msg import Point, TransformStamped
from rclpy.qos import qos_profile_sensor_data
from tf2_msgs.msg import TFMessage
from tf2_ros import StaticTransformBroadcaster
from vision_msgs.msg import Detection2D, Detection2DArray, Detection3DArray

from segtrack_ros.msg import Box, TrackedObject, TrackedObjectArray
from segtrack_ros.srv import InitTarget
from test.harness.client import SECOND, Client, header, stamp_of
from test.harness.process import wait_until

PATIENCE = 60
OUTPUTS = {"detections_2d": Detection2DArray, "detections_3d": Detection3DArray, "objects": TrackedObjectArray}


@contextmanager
def bridge(namespace, *parameters):
    options = [word for parameter in parameters for word in ("-p", parameter)]
    command = [sys.executable, "-m", "segtrack_ros.node.bridge.main", "--ros-args", "-r", f"__ns:={namespace}"]
    with subprocess.Popen(command + options, stderr=subprocess.PIPE, text=True) as process, Client(namespace) as client:
        try:
            client.received = {name: [] for name in (*OUTPUTS, "tf")}
            for name, kind in OUTPUTS.items():
                client.node.create_subscription(kind, f"segtrack_bridge/{name}", client.received[name].append, 200)
            client.node.create_subscription(TFMessage, "/tf", client.received["tf"].append, 200)
            wait_until(lambda: client.node.count_subscribers("segtrack_bridge/target"), "the bridge", PATIENCE)
            yield client
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]
        assert process.returncode == 0


def objects(stamp, z=2.0):
    box = Box(x=10.0, y=20.0, w=30.0, h=40.0)
    one = TrackedObject(id=3, state="tracking", bbox=box, extent=box, has_position=True, position=Point(z=z))
    return TrackedObjectArray(header=header(stamp), objects=[one])


def repeat_until(action, condition):
    """Discovery may lose the first messages."""
    return wait_until(lambda: action() or condition(), "the bridge's answer", PATIENCE)


def transform(stamp, parent, child, z):
    message = TransformStamped(header=header(stamp), child_frame_id=child)
    message.header.frame_id, message.transform.translation.z = parent, z
    return message


def test_detections_and_frames_follow_the_objects():
    with bridge("/plain") as client:
        stamps = iter(range(SECOND, 2 * SECOND))
        got = client.received
        repeat_until(lambda: client.publish("segtrack/objects", objects(next(stamps))), lambda: all(got.values()))
        assert got["detections_2d"][0].detections[0].bbox.center.position.x == 25
        assert got["detections_3d"][0].detections[0].bbox.center.position.z == 2
        (frame,) = got["tf"][0].transforms
        assert (frame.header.frame_id, frame.child_frame_id) == ("left_optical", "plain/segtrack/object_3")
        assert frame.transform.translation.z == 2


def test_a_resting_object_rests_in_odom_while_the_robot_drives_and_after_a_bag_loops():
    with bridge("/driving", "fixed_frame:=odom") as client:
        mount = StaticTransformBroadcaster(client.node)
        mount.sendTransform(transform(0, "base", "left_optical", 0.5))

        def drive(start):
            steps = iter(range(10**6))

            def step():
                stamp, z = start + (index := next(steps)) * SECOND // 100, index / 100
                client.publish("segtrack/objects", objects(stamp, 9 - z))
                client.publish("/tf", TFMessage(transforms=[transform(stamp, "odom", "base", z)]))

            def with_velocity():
                ours = (one for one in client.received["objects"] if 0 <= stamp_of(one) - start < 500 * SECOND)
                return next((one for one in ours if one.objects[0].has_velocity), None)

            return repeat_until(step, with_velocity)

        for start in (2000 * SECOND, 1000 * SECOND):
            placed = drive(start)
            assert placed.header.frame_id == "odom"
            assert (placed.objects[0].position.z, placed.objects[0].velocity.z) == pytest.approx((9.5, 0), abs=1e-6)


def test_a_detection_becomes_a_target_once():
    with bridge("/detecting") as client:
        requests = []

        def init(request, reply):
            requests.append(request)
            reply.success, reply.id = True, 3
            return reply

        def detect(x):
            detection = Detection2D(header=header(SECOND))
            box = detection.bbox
            box.center.position.x, box.center.position.y, box.size_x, box.size_y = x, 40.0, 30.0, 40.0
            client.publish("segtrack_bridge/target", detection)

        empty = TrackedObjectArray(header=header(SECOND))
        repeat_until(lambda: client.publish("segtrack/objects", empty), lambda: client.received["objects"])
        client.node.create_service(InitTarget, "segtrack/init", init)
        client.advertise("segtrack_bridge/target", Detection2D, qos_profile_sensor_data)
        repeat_until(lambda: detect(25.0), lambda: requests)
        for _ in range(20):  # the tracker answers first, and shows the object later
            detect(25.0)
        client.publish("segtrack/objects", objects(SECOND))
        repeat_until(lambda: detect(25.0) or detect(215.0), lambda: requests[-1].box.x == 200)
        first = requests[0]
        assert (first.id, first.box, first.stamp.sec) == (0, Box(x=10.0, y=20.0, w=30.0, h=40.0), 1)
        assert {request.id for request in requests[1:]} == {3}
        assert sum(request.box.x == 10 for request in requests) == 1
