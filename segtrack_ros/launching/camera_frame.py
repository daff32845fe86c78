"""Starts RViz with the camera's frame as its fixed frame, which only the camera's messages can tell.

python -m segtrack_ros.launching.camera_frame RVIZ ARGUMENTS...
"""

import os
import sys
import time
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from segtrack_ros.launching.plan import TRACKER
from segtrack_ros.msg import TrackedObjectArray

_PATIENCE = 10.0  # seconds


def _camera_frame() -> str:
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = rclpy.create_node("segtrack_camera_frame")
        received: list[Any] = []
        node.create_subscription(TrackedObjectArray, f"{TRACKER}/objects", received.append, 1)
        deadline = time.monotonic() + _PATIENCE
        while not received and time.monotonic() < deadline:
            rclpy.spin_once(node, timeout_sec=0.1)
        node.destroy_node()
        return received[0].header.frame_id if received else ""
    finally:
        rclpy.try_shutdown()


def main() -> None:
    rviz, *arguments = sys.argv[1:]
    try:
        frame = _camera_frame()
    except KeyboardInterrupt:
        return
    if not frame:
        print("The camera's frame is not known: set RViz's Fixed Frame to see markers and points.", flush=True)
    os.execv(rviz, [rviz, *(["-f", frame] if frame else []), *arguments])


if __name__ == "__main__":
    main()
