"""The tracker on a live camera. `--show-args` lists the arguments, and docs/robot.md has examples."""

from launch import LaunchDescription

from segtrack_ros.launching.arguments import ROBOT
from segtrack_ros.launching.description import describe
from segtrack_ros.launching.plan import plan_robot


def generate_launch_description() -> LaunchDescription:
    return describe(ROBOT, plan_robot)
