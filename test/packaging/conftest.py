from pathlib import Path

import pytest

from segtrack_ros.demo.scene import Scene
from segtrack_ros.recordings.bags.writer import write_camera_bag


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def shots():
    return list(Scene(320, 240, frames=12, pillar_width=0))


@pytest.fixture(scope="session")
def stereo_bag(tmp_path_factory, shots):
    """Its name would be trouble for a shell, and for launch's substitutions."""
    path = tmp_path_factory.mktemp("bags") / "it's a $(bag); {é}"
    write_camera_bag(path, (shot.frame for shot in shots))
    return path
