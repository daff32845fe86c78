import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.core.errors import InputError
from segtrack_ros.launching.arguments import BAG, ROBOT, Arguments
from segtrack_ros.launching.plan import plan_bag, plan_robot
from segtrack_ros.launching.transport import profile_environment
from segtrack_ros.node_settings import NodeSettings
from segtrack_ros.recordings.bags.writer import BagWriter


@pytest.fixture
def robot(repository):
    return lambda at="/", **texts: plan_robot(Arguments(texts), repository / "config", at)


@pytest.fixture
def bag(repository):
    return lambda path, **texts: plan_bag(Arguments({"bag": str(path), **texts}), repository / "config", "/")


@pytest.fixture
def free(monkeypatch):
    """Sets the megabytes that /dev/shm has left."""
    return lambda megabytes: monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=megabytes << 20))


def bag_of(path, *topics, distortion=0.0):
    lens = Calibration.pinhole(8, 6, 10, 10, 4, 3)
    with BagWriter(path, "sqlite3") as writer:
        header = writer.messages.header(10**9, "eye")
        for topic in topics:
            if topic.endswith("camera_info"):
                message = writer.messages.camera_info(header, lens)
                message.d = np.array([distortion, 0, 0, 0, 0], float)
            elif topic in ("/tf", "/tf_static", "/clock", "/cmd_vel"):  # only their names matter
                message = header
            else:
                message = writer.messages.image(header, np.zeros((6, 8), np.float32 if "depth" in topic else np.uint8))
            writer.write(topic, message, 10**9)
    return path


def test_no_arguments_change_nothing(robot):
    plan = robot()
    assert not any((plan.remappings, plan.defaults, plan.parameters, plan.clock, plan.player, plan.rviz_layout))
    assert plan.bridge is None


def test_camera_info_is_beside_its_image_unless_named(robot):
    plan = robot(left="/a/l/image/compressed", right="r/image/compressed", right_info="/info")
    assert dict(plan.remappings) == {
        "left/image_rect": "/a/l/image",
        "left/camera_info": "/a/l/camera_info",
        "right/image_rect": "r/image",
        "right/camera_info": "/info",
    }
    assert plan.defaults == {"depth_source": "stereo", "image_transport": "compressed"}


def test_every_ready_camera_has_a_left_image_its_info_and_depth(robot, repository):
    names = [file.stem for file in (repository / "config" / "cameras").iterdir()]
    assert {"stereo_image_proc", "realsense", "zed", "oak_d"} <= set(names)
    for name in names:
        plan = robot(camera=name)
        partner = {"stereo": "right/image_rect", "depth": "depth/image_rect"}[plan.defaults["depth_source"]]
        assert {"left/image_rect", "left/camera_info", partner} <= dict(plan.remappings).keys()


@pytest.mark.parametrize(("distribution", "left"), [("jazzy", "oak/rgb/image_rect"), ("kilted", "oak/rgb/image_raw")])
def test_an_oak_has_the_topics_of_the_distributions_driver(robot, monkeypatch, distribution, left):
    monkeypatch.setenv("ROS_DISTRO", distribution)
    assert dict(robot(camera="oak_d").remappings)["left/image_rect"] == left


def test_a_realsenses_user_is_told_what_its_driver_needs(robot):
    assert "align_depth.enable:=true" in robot(camera="realsense").advice
    assert (
        "set /front depth_module.emitter_enabled 0" in robot(camera="realsense_infrared", camera_prefix="/front").advice
    )


def test_arguments_win_over_a_ready_camera(robot):
    plan = robot(camera="realsense", camera_prefix="/front", disparity="d")
    assert dict(plan.remappings) == {
        "left/image_rect": "/front/color/image_raw",
        "left/camera_info": "/front/color/camera_info",
        "disparity": "d",
    }
    assert plan.defaults == {"depth_source": "disparity"}


def test_parameters_get_their_types_and_paths_become_absolute(robot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1e3").touch()
    plan = robot(mask="1e3", baseline="1", rectify="True", preset="deep")
    expected = {"baseline": 1.0, "rectify": "True", "preset": "deep", "initial_mask": str(tmp_path / "1e3")}
    assert plan.parameters == {**expected, "initial_box": ""}
    assert NodeSettings().updated(plan.parameters).rectify == "yes"


def test_a_fixed_frame_starts_the_bridge(robot):
    assert robot(fixed_frame="odom").bridge == {"fixed_frame": "odom"}
    assert robot(bridge="true").bridge == {}
    assert robot(fixed_frame="odom", bridge="false").bridge is None


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({"camera": "kinect"}, "one of oak_d, realsense"),
        ({"camera_prefix": "front"}, "goes with camera"),
        ({"left": "a b"}, "not a ROS topic name"),
        ({"left": "a:=b"}, "not a ROS topic name"),
        ({"right": "r", "depth": "d"}, "depth and right each give depth"),
        ({"rviz": "yes"}, "true or false"),
        ({"baseline": "12cm"}, "must be a number"),
        ({"baseline": "-1"}, "from 0 to"),
        ({"preset": "fast"}, "takes default"),
        ({"params_file": "absent.yaml"}, "absent.yaml does not exist"),
        ({"mask": "absent.png"}, "absent.png does not exist"),
        ({"mask": "a.png", "box": "1,2,3,4"}, "not both"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(robot, texts, cause):
    with pytest.raises(InputError, match=cause):
        robot(**texts)


@pytest.mark.parametrize("key", ["/**", "**", "/**/segtrack", "/*/segtrack", "/robot/segtrack", "robot/segtrack"])
def test_a_parameter_file_for_this_node_is_taken(robot, tmp_path, key):
    (file := tmp_path / "p.yaml").write_text(yaml.dump({key: {"ros__parameters": {"threads": 1}}}))
    assert robot(at="/robot", params_file=str(file)).params_file == file


@pytest.mark.parametrize("content", [{"segtrack": {"ros__parameters": {"threads": 1}}}, {"threads": 1}])
def test_a_parameter_file_that_ros_would_ignore_is_refused(robot, tmp_path, content):
    (file := tmp_path / "p.yaml").write_text(yaml.dump(content))
    with pytest.raises(InputError, match="the node is /robot/segtrack"):
        robot(at="/robot", params_file=str(file))


def test_the_shipped_parameter_file_is_taken(robot, repository):
    assert robot(at="/robot", params_file=str(repository / "config" / "segtrack.yaml")).params_file


def test_a_bag_plays_on_its_own_clock_and_its_path_is_one_word(bag, stereo_bag):
    plan = bag(stereo_bag, rate="0.5")
    assert plan.player[:6] == ("ros2", "bag", "play", str(stereo_bag), "--rate", "0.5")
    assert "--clock" in plan.player and "--loop" not in plan.player
    assert plan.clock == {"use_sim_time": True}
    assert (plan.defaults["depth_source"], plan.defaults["every_frame"]) == ("stereo", True)
    assert dict(plan.remappings)["right/camera_info"] == "/right/camera_info"


def test_the_player_waits_for_the_tracker_and_the_mark_names_the_first_frame(bag, tmp_path):
    plan = bag(bag_of(tmp_path / "b", "/image"), box="1,1,4,4")
    assert "--start-paused" in plan.player and "--delay" not in plan.player
    assert f"__node:={plan.parameters['paused_player']}" in plan.player
    assert yaml.safe_load(plan.defaults["initial_stamp"]) == 1.0
    bridged = bag(tmp_path / "b", fixed_frame="odom")  # the bridge must not miss the first transforms either
    assert "paused_player" in bridged.bridge and "paused_player" not in bridged.parameters


def test_only_the_camera_and_tf_are_played_and_reliably(bag, tmp_path):
    wanted = ["/c/left/camera_info", "/c/left/image", "/c/right/image", "/tf", "/tf_static"]
    player = bag(bag_of(tmp_path / "b", *wanted, "/clock", "/cmd_vel", "/segtrack/mask")).player
    assert list(player[player.index("--topics") + 1 :]) == wanted
    policies = yaml.safe_load(Path(player[player.index("--qos-profile-overrides-path") + 1]).read_text())
    assert [policies[topic]["reliability"] for topic in wanted] == ["reliable"] * 5
    assert [topic for topic in wanted if policies[topic]["durability"] == "transient_local"] == ["/tf_static"]


def test_planning_leaves_the_environment_that_rviz_inherits_alone(repository, stereo_bag):
    """Every wheel of OpenCV changes LD_LIBRARY_PATH on import, and those with a GUI also Qt's variables."""
    code = """
import os, pathlib, sys
before = dict(os.environ)
from segtrack_ros.launching import arguments, plan
assert "cv2" not in sys.modules
plan.plan_bag(arguments.Arguments({"bag": sys.argv[1]}), pathlib.Path("config"), "/")
assert os.environ == before
"""
    subprocess.run([sys.executable, "-c", code, stereo_bag], cwd=repository, check=True)


def test_a_looping_bag_builds_no_backlog(bag, stereo_bag):
    plan = bag(stereo_bag, loop="true")
    assert "--loop" in plan.player and not plan.defaults["every_frame"]


def test_a_bags_camera_is_found(bag, tmp_path):
    plan = bag(bag_of(tmp_path / "b", "/c/rgb/image_raw", "/c/rgb/camera_info", "/c/depth/image"))
    assert dict(plan.remappings) == {
        "left/image_rect": "/c/rgb/image_raw",
        "left/camera_info": "/c/rgb/camera_info",
        "depth/image_rect": "/c/depth/image",
    }
    assert plan.defaults["depth_source"] == "depth"
    assert bag(bag_of(tmp_path / "mono", "/image")).defaults["depth_source"] == "none"


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({}, "choose a camera .* with left:=TOPIC"),
        ({"left": "/rear/image"}, "no images on /rear/image"),
        ({"left": "/front/image", "left_info": "/info"}, "nothing on /info"),
        ({"left": "/front/image", "rate": "0"}, "rate must be positive"),
        ({"bag": ""}, "bag:=PATH"),
    ],
)
def test_a_bag_that_cannot_be_played_as_asked_is_refused(bag, tmp_path, texts, cause):
    with pytest.raises(InputError, match=cause):
        bag(bag_of(tmp_path / "b", "/front/image", "/back/image"), **texts)


@pytest.mark.parametrize(
    ("environment", "variable", "file"),
    [
        ({"ROS_DISTRO": "jazzy"}, "FASTRTPS", "fastdds.xml"),
        ({"ROS_DISTRO": "kilted"}, "FASTDDS", "fastdds.xml"),
        ({"ROS_DISTRO": "kilted", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, "FASTDDS", "fastdds_localhost.xml"),
        ({"ROS_DISTRO": "kilted", "ROS_LOCALHOST_ONLY": "1"}, "FASTDDS", "fastdds.xml"),
        ({"ROS_DISTRO": "jazzy", "ROS_LOCALHOST_ONLY": "1"}, "FASTRTPS", "fastdds_localhost.xml"),
        ({"ROS_DISTRO": "humble", "ROS_LOCALHOST_ONLY": "1"}, "FASTRTPS", "fastdds_localhost.xml"),
        ({"ROS_DISTRO": "humble", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, "FASTRTPS", "fastdds.xml"),
    ],
)
def test_the_transport_profile_fits_the_distribution_and_its_reach(repository, free, environment, variable, file):
    config = repository / "config"
    free(1000)
    assert profile_environment(config, environment) == {f"{variable}_DEFAULT_PROFILES_FILE": str(config / file)}
    assert (config / file).is_file()


def test_three_segments_fit_into_dockers_shared_memory(repository, free):
    free(64)
    (file,) = profile_environment(repository / "config", {}).values()
    assert 8 << 20 < int(ElementTree.parse(file).findtext(".//{*}segment_size")) < 16 << 20
    free(3)
    assert profile_environment(repository / "config", {}) == {}


def test_a_users_own_transport_settings_are_kept(tmp_path, monkeypatch):
    for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS"):
        assert profile_environment(tmp_path, {name: "mine"}) == {}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert profile_environment(tmp_path, {}) == {}


def test_the_manual_names_every_argument_and_camera(repository):
    manual = (repository / "docs" / "robot.md").read_text()
    cameras = [file.stem for file in (repository / "config" / "cameras").iterdir()]
    assert [name for name in (*ROBOT, *BAG, *cameras) if f"`{name}`" not in manual] == []


def test_rviz_shows_the_nodes_outputs_and_the_posterior_from_0_to_1(repository):
    layout = yaml.safe_load((repository / "config" / "segtrack.rviz").read_text())
    shown = {one["Topic"]["Value"]: one for one in layout["Visualization Manager"]["Displays"] if "Topic" in one}
    assert shown.keys() == {f"segtrack/{name}" for name in ("overlay", "mask", "posterior", "markers", "points")}
    assert [shown["segtrack/posterior"][key] for key in ("Normalize Range", "Min Value", "Max Value")] == [False, 0, 1]
    panels = bytes.fromhex(layout["Window Geometry"]["QMainWindow State"])  # without it, their order is by chance
    assert all(name.encode("utf-16-be") in panels for name in ("Overlay", "Mask", "Posterior"))
