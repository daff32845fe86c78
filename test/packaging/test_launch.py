"""The launch files under the real `ros2 launch`."""

import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

pytest.importorskip("ros2launch", reason="needs a ROS distribution with ros2launch")

from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python

from segtrack_ros.recordings.files.mask_files import write_labels
from test.harness.client import SECOND, Client, overlap, pixels_of, stamp_of
from test.harness.process import wait_until

COMPILING = 600


def command(file, **arguments):
    words = [f"{name}:={value}" for name, value in arguments.items()]
    return [shutil.which("ros2"), "launch", "--noninteractive", *["segtrack_ros"] * isinstance(file, str), file, *words]


@contextmanager
def launched(file, **arguments):
    with subprocess.Popen(command(file, **arguments)) as process:
        try:
            yield
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def test_a_bag_is_tracked_from_its_first_frame_to_its_last(stereo_bag, shots, tmp_path):
    mask = tmp_path / "$(env HOME) #1: [é] {x}.png"
    write_labels(mask, shots[0].labels)
    masks = []
    with Client("/played") as client:
        client.listen("mask", masks.append)
        with launched("bag.launch.py", bag=stereo_bag, mask=mask, namespace="played"):
            wait_until(lambda: len(masks) >= len(shots), "a mask for each frame", COMPILING)
    assert [stamp_of(one) for one in masks] == [round(shot.frame.stamp * SECOND) for shot in shots]
    assert overlap(pixels_of(masks[0]), shots[0].labels) > 0.9
    assert overlap(pixels_of(masks[-1]), shots[-1].labels) > 0.5


@pytest.mark.parametrize("key", ["/**", "/robot/segtrack"])
def test_arguments_win_over_the_parameter_file_and_that_over_the_camera(tmp_path, key):
    file = tmp_path / "my parameters.yaml"
    file.write_text(f"{key}:\n  ros__parameters: {{depth_source: none, baseline: 0.3, pose_id: 4}}\n")
    arguments = {
        "namespace": "robot",
        "camera": "zed_before_5_1",
        "params_file": file,
        "baseline": 1,
        "box": "1,2,30,40",
    }
    expected = {"depth_source": "none", "baseline": 1.0, "pose_id": 4, "initial_box": "1,2,30,40"}
    with launched("robot.launch.py", **arguments), Client("/robot") as client:
        wait_until(lambda: client.node.count_subscribers("/robot/zed/zed_node/rgb/image_rect_color"), "it", COMPILING)
        values = client.call("get_parameters", GetParameters, names=list(expected)).values
        assert list(map(parameter_value_to_python, values)) == list(expected.values())


@pytest.mark.parametrize(("arguments", "cause"), [({"camera": "kinect"}, "one of oak_d"), ({"box": "1,2"}, "X,Y,W,H")])
def test_a_launch_that_cannot_work_ends_and_says_why(arguments, cause):
    ended = subprocess.run(command("robot.launch.py", **arguments), capture_output=True, text=True, timeout=COMPILING)
    assert ended.returncode != 0
    assert cause in ended.stdout + ended.stderr


DRIVER = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo
from launch.substitutions import LaunchConfiguration
def generate_launch_description():
    return LaunchDescription([
        *(DeclareLaunchArgument(name, default_value="/drivers/own") for name in ("params_file", "rviz_config")),
        DeclareLaunchArgument("use_sim_time", default_value="false", choices=["true", "false"]),
        LogInfo(msg=["the driver has ", LaunchConfiguration("params_file")]),
    ])
"""


@pytest.mark.parametrize("order", [1, -1], ids=["after a driver", "before it"])
def test_an_included_launch_file_shares_no_arguments_with_a_driver(tmp_path, capfd, order):
    (driver := tmp_path / "driver.launch.py").write_text(DRIVER)
    includes = [
        f'<include file="{driver}"/>',
        '<include file="$(find-pkg-share segtrack_ros)/launch/robot.launch.py">'
        '<arg name="left" value="eye"/></include>',
    ]
    (both := tmp_path / "both.launch.xml").write_text(f"<launch>{''.join(includes[::order])}</launch>")
    with Client("/") as client, launched(both):
        wait_until(lambda: client.node.count_subscribers("/eye"), "the tracker", COMPILING)
    assert "the driver has /drivers/own" in capfd.readouterr().out
