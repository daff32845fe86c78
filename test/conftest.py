"""What all tests share: ROS traffic kept to this machine, repeatable property tests, and the data sets."""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from segtrack_ros.launching.transport import confine_to_this_machine
from test.harness.process import use_large_image_profile

TESTS = Path(__file__).parent
HAS_ROS = find_spec("rclpy") is not None

# Set before any test module is imported; the processes that tests start inherit it.
confine_to_this_machine()
# Fast DDS reads its profile once in a process, in whichever test starts ROS first.
use_large_image_profile()

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, max_examples=40, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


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
