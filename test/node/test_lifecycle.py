"""Starting, stopping and parameters."""

import signal
from pathlib import Path

import numpy as np
import pytest
import yaml
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import DescribeParameters, GetParameters

from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.node.reference import generated_files
from segtrack_ros.node_settings import NodeSettings
from test.harness.client import image
from test.harness.process import wait_until

ROOT = Path(__file__).parents[2]
ENTRIES = [*NodeSettings().entries(), *TrackerConfig().entries()]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_busy_node_cleanly(start_node, connect, shots, number):
    with (
        start_node("--params-file", str(ROOT / "config" / "segtrack.yaml")) as process,
        connect(process.ready()) as rig,
    ):
        rig.record("mask")
        assert rig.state() == "active"
        rig.track(shots[:1])
        for index in range(1, 10):
            rig.send(shots[index].frame, rig.stamp(index))
        process.process.send_signal(number)  # a launch file and the terminal send one each
        assert process.stop(number) == 0
        assert "Traceback" not in process.log and "ERROR" not in process.log


def test_a_signal_while_the_tracker_is_compiled_ends_it_cleanly(start_node, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with start_node() as process:
        process.logged("Loading the tracker")
        assert process.stop(signal.SIGTERM) == 0
        assert "Traceback" not in process.log


@pytest.mark.parametrize(
    ("parameters", "reason"),
    [
        ({"baseline": -1}, "baseline must be from 0 to 100"),
        ({"initial_mask": "/no/such/mask.png"}, "/no/such/mask.png"),
        ({"preset": "deep", "weights_folder": "/no/such/folder"}, "/no/such/folder"),
    ],
)
def test_a_bad_start_is_refused_with_its_reason(start_node, parameters, reason):
    with start_node(**parameters) as process:
        assert process.ended() == 1
        assert reason in process.log and "Traceback" not in process.log


def test_objects_outlive_deactivation(rig, shots):
    rig.track(shots[:2])
    rig.withdraw()
    assert rig.transition("deactivate")
    assert rig.init(mask=image(shots[1].labels)).message == "the node is not active"
    assert rig.transition("activate")
    assert rig.follows(rig.play(shots[2:4], 2), shots[2:4])


def test_an_error_inside_rclpy_does_not_end_the_node(rig, shots):
    """Up to Jazzy, rclpy raises one for a transition that the state does not have. Later it refuses."""
    client = rig.node.create_client(ChangeState, "segtrack/change_state")
    assert client.wait_for_service(60)
    reply = client.call_async(ChangeState.Request(transition=Transition(id=Transition.TRANSITION_ACTIVATE)))
    wait_until(lambda: reply.done() or "Carrying on after an internal error" in rig.process.log, "a reaction")
    assert rig.follows(rig.track(shots[:3]), shots[:3])
    rig.restart()  # forgets the logged traceback


def test_every_setting_is_a_parameter_with_a_description_and_a_range(rig):
    names = [name for name, _, _ in ENTRIES]
    assert len(set(names)) == len(names)
    descriptors = rig.call("describe_parameters", DescribeParameters, names=names).descriptors
    for (name, value, rule), descriptor in zip(ENTRIES, descriptors, strict=True):
        assert descriptor.description == rule.description != "", name
        ranges = [
            (one.from_value, one.to_value) for one in (*descriptor.floating_point_range, *descriptor.integer_range)
        ]
        assert ranges == ([(rule.low, rule.high)] if type(value) in (int, float) else []), name
        assert all(choice in descriptor.additional_constraints for choice in rule.choices), name
    (left_topic,) = rig.call("get_parameters", GetParameters, names=["left_topic"]).values
    assert left_topic.string_value == f"{rig.process.namespace}/left/image_rect"


def test_an_invalid_value_is_refused(rig):
    for values, reason in (
        ({"baseline": -1}, "from 0 to 100"),
        ({"baseline": float("nan")}, ""),
        ({"baseline": "wide"}, "must be a number"),
        ({"reliability": "sometimes"}, "auto, reliable, best_effort"),
        ({"depth_source": "none"}, "cannot change while the node is configured"),
    ):
        result = rig.set(**values)
        assert not result.successful and reason in result.reason
    assert rig.set(baseline=1).successful


def test_a_tuning_parameter_takes_effect_at_run_time(restart, shots):
    untouched = restart().track(shots[:5])
    rig = restart()
    assert np.array_equal(rig.track(shots[:2]), untouched[:2])
    assert rig.set(**{"crf.spatial": 50}).successful
    assert not np.array_equal(rig.play(shots[2:5], 2), untouched[2:])


def test_the_parameter_file_and_the_reference_page_are_current():
    for path, text in generated_files(ROOT).items():
        assert path.read_text() == text, "run `python -m segtrack_ros.node.reference`"


def test_every_parameter_is_on_one_page():
    pages = "".join((ROOT / "docs" / name).read_text().rpartition("-->")[2] for name in ("reference.md", "tuning.md"))
    assert [name for name, _, _ in ENTRIES if pages.count(f"\n| `{name}` |") != 1] == []


def test_the_parameter_file_holds_the_defaults_once_uncommented(start_node, tmp_path):
    text = (ROOT / "config" / "segtrack.yaml").read_text().replace("    # ", "    ")
    defaults = {name: list(value) if isinstance(value, tuple) else value for name, value, _ in ENTRIES}
    listed = yaml.safe_load(text)["/**"]["ros__parameters"]
    assert listed == {name: defaults[name] for name in listed}
    assert {"depth_source", "threads", "recovery.patience"} <= listed.keys() and "crf.spatial" not in listed
    (tmp_path / "all.yaml").write_text(text)
    with start_node("--params-file", str(tmp_path / "all.yaml")) as process:
        assert "Unknown parameter" not in process.ready().log
