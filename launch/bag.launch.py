"""The tracker on a bag. `--show-args` lists the arguments, and docs/robot.md has examples."""

from launch import LaunchDescription

from segtrack_ros.launching.arguments import BAG
from segtrack_ros.launching.description import describe
from segtrack_ros.launching.plan import plan_bag


def generate_launch_description() -> LaunchDescription:
    return describe(BAG, plan_bag)
