"""What pip and colcon install, and whether the lists of dependencies are true."""

import ast
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rosbags.typesys import get_types_from_msg

import segtrack_ros

# Where an import's name is not that of its ROS package, or of its line in requirements/.
ROS_NAMES = {"tf2_ros": "tf2_ros_py"}
PIP_NAMES = {"PIL": "pillow", "skimage": "scikit-image", "yaml": "pyyaml", "maxflow": "pymaxflow"}
ROSDEP_NAMES = {"pillow": "pil", "pyyaml": "yaml", "scikit-image": "skimage"}
# `compression` is standard from Python 3.14, and OpenCV is in setup.py.
NOT_IN_LISTS = {*sys.stdlib_module_names, "compression", "cv2", "segtrack_ros"}


def listed(repository, *names):
    lines = [line for name in names for line in (repository / "requirements" / f"{name}.txt").read_text().splitlines()]
    return {match[0].lower().replace("_", "-") for line in lines if (match := re.match(r"[\w-]+", line))}


def manifest(repository):
    return ElementTree.parse(repository / "package.xml").getroot()


def run_time_keys(repository):
    return {element.text for element in manifest(repository) if element.tag in ("depend", "exec_depend")}


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_import_is_a_dependency(repository):
    pip, ros = listed(repository, "distribution", "robot", "deep"), run_time_keys(repository)
    unlisted = {
        (name, file.name)
        for file in (repository / "segtrack_ros").rglob("*.py")
        for name in set(imported_by(file)) - NOT_IN_LISTS
        if PIP_NAMES.get(name, name).replace("_", "-") not in pip and ROS_NAMES.get(name, name) not in ros
    }
    assert not unlisted


def test_rosdep_installs_what_the_robots_pip_line_leaves_out(repository):
    keys = {f"python3-{ROSDEP_NAMES.get(name, name)}" for name in listed(repository, "distribution")}
    assert keys | {"python3-opencv"} <= run_time_keys(repository)


def test_rosdep_installs_the_players_storage_plugins(repository):
    assert {"rosbag2", "rosbag2_storage_mcap"} <= run_time_keys(repository)


def test_rosbags_reads_the_constants_as_ros_does(repository):
    (constants, _), *_ = get_types_from_msg((repository / "msg/TrackedObject.msg").read_text(), "a/msg/B").values()
    assert {name: value for name, _, value in constants} == {state.name: state.value for state in segtrack_ros.State}


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from a source archive, so that MANIFEST.in is tested too."""
    folder = tmp_path_factory.mktemp("wheel")
    for name in ("segtrack_ros", "msg", "requirements"):
        shutil.copytree(repository / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "pyproject.toml", "MANIFEST.in", "LICENSE"):
        shutil.copy(repository / name, folder)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=folder, check=True)
    return next(folder.glob("dist/*.whl"))


def test_the_wheel_has_the_package_and_the_definitions_and_nothing_else(repository, wheel):
    sources = (file for file in (repository / "segtrack_ros").rglob("*.*") if "__pycache__" not in file.parts)
    expected = {str(file.relative_to(repository)) for file in sources}
    expected |= {f"segtrack_ros/definitions/{file.name}" for file in (repository / "msg").iterdir()}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_there_is_one_version(repository, wheel):
    assert wheel.name.split("-")[1] == manifest(repository).findtext("version") == segtrack_ros.__version__


def test_colcon_installs_the_sources_over_the_messages_and_no_stand_in(tmp_path):
    packages = pytest.importorskip("ament_index_python", reason="no ROS 2 here: run `scripts/ros-env pytest`")
    prefix = Path(packages.get_package_prefix("segtrack_ros"))
    code = "import segtrack_ros.msg as m, segtrack_ros as s; print(s.__file__, s.Box(1, 2, 3, 4).w, m.Box().w)"
    folders = [one for one in os.environ["PYTHONPATH"].split(":") if not Path(one, "setup.py").exists()]
    environment = os.environ | {"PYTHONPATH": ":".join(folders)}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    assert printed.startswith(str(prefix)) and printed.endswith(" 3 0.0\n")
    assert not [*prefix.rglob("cv_bridge*"), *prefix.rglob("message_filters*")]
    for tool in ("lib/segtrack_ros/init", "lib/segtrack_ros/select", "bin/segtrack"):
        assert "usage:" in subprocess.check_output([prefix / tool, "--help"], text=True)


@pytest.mark.parametrize("has_home", [True, False])
def test_kernels_run_from_a_read_only_install(repository, tmp_path, has_home):
    """Files stand where folders would be made, because permissions do not stop root."""
    (tmp_path / "__pycache__").touch()
    (tmp_path / "twice.py").write_text(
        "from segtrack_ros.core.jit import kernel\n@kernel\ndef twice(x):\n    return 2 * x\nprint(twice(21))"
    )
    cache = tmp_path / ("cache" if has_home else "__pycache__/cache")
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"XDG_CACHE_HOME": str(cache), "PYTHONPATH": str(repository)}
    assert subprocess.check_output([sys.executable, tmp_path / "twice.py"], env=environment, text=True) == "42\n"
    assert any(tmp_path.rglob("*.nbi")) == has_home
