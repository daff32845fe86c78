"""What all tests share: a time limit, ROS kept to this machine, repeatable property tests, and the data sets."""

import faulthandler
import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from segtrack_ros.launching.transport import confine_to_this_machine
from test.harness.process import use_large_image_profile

TESTS = Path(__file__).parent
TIME_LIMIT = 300  # seconds for each of a test's set-up, body and clean-up; the first to track compiles the kernels
HAS_ROS = find_spec("rclpy") is not None

# Set before any test module is imported; the processes that tests start inherit it.
confine_to_this_machine()
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # Humble always checks what is put into a message
# Fast DDS reads its profile once in a process, in whichever test starts ROS first.
use_large_image_profile()

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, max_examples=40, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


def _within_time_limit():
    def give_up(*_):
        faulthandler.dump_traceback(sys.__stderr__)  # of every thread
        pytest.fail(f"not finished after {TIME_LIMIT} s")

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(TIME_LIMIT)
    try:
        return (yield)
    finally:
        signal.alarm(0)


pytest_runtest_setup = pytest_runtest_call = pytest_runtest_teardown = pytest.hookimpl(wrapper=True)(_within_time_limit)


@pytest.fixture(autouse=True)
def no_object_fails(caplog):
    """The tracker survives an exception in an object's step, which would hide it from a test."""
    yield
    assert not [record.message for record in caplog.get_records("call") if record.name == "segtrack_ros"]


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real sequences, which are not part of the repository."""
    folder = Path(os.environ.get("SEGTRACK_DATA") or TESTS.parent.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"no data sets in {folder}: set SEGTRACK_DATA")
    return folder


class NeedsRos(pytest.File):
    """Skips a folder. As a Directory, its conftest.py would still be imported."""

    def collect(self):
        pytest.skip("no ROS 2 here: run `scripts/ros-env pytest`")


def pytest_collect_directory(path, parent):
    if path == TESTS / "node" and not HAS_ROS:
        return NeedsRos.from_parent(parent, path=path)
