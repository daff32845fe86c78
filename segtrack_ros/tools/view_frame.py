"""Gives RViz a fixed frame: an upright one at the camera, whose own frame only its messages can tell.

It hangs below the camera's frame, so it fits into a robot's TF tree, and needs none.
"""

import argparse
import sys
from typing import Any

from geometry_msgs.msg import Quaternion, TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from segtrack_ros.msg import TrackedObjectArray
from segtrack_ros.tools.client import INTERRUPTED, Client, run_tool

_UPRIGHT = {"x": 0.5, "y": -0.5, "z": 0.5, "w": 0.5}  # x forward and z up, in an optical frame


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m segtrack_ros.tools.view_frame", description=__doc__)
    parser.add_argument("frame", help="the name of the new frame")
    status = run_tool("view_frame", parser, _publish, sends_images=False)
    return 0 if status == INTERRUPTED else status  # that is how a launch ends it


def _publish(client: Client, args: argparse.Namespace) -> None:
    node, received = client.node, list[Any]()
    subscription = node.create_subscription(TrackedObjectArray, f"{client.tracker}/objects", received.append, 1)
    publisher = node.create_publisher(
        TFMessage, "/tf_static", QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    )
    while not received:
        client.executor.spin_once(timeout_sec=0.2)
    node.destroy_subscription(subscription)
    view = TransformStamped(header=received[0].header, child_frame_id=args.frame)
    view.transform.rotation = Quaternion(**_UPRIGHT)
    if not view.header.frame_id:
        print("RViz cannot place markers and points: the left image's frame_id is empty", file=sys.stderr)
        return
    publisher.publish(TFMessage(transforms=[view]))
    while True:
        client.executor.spin_once(timeout_sec=0.2)


if __name__ == "__main__":
    sys.exit(main())
