"""The pip install: the library and the command line. colcon builds from CMakeLists.txt, and adds the messages."""

from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent


def requirements(name: str) -> list[str]:
    lines = (ROOT / "requirements" / f"{name}.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


setup(
    name="segtrack_ros",
    version="0.2.0",
    description="Follow any object through stereo video at pixel accuracy, in real time, on a CPU",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=[*find_packages(include=["segtrack_ros", "segtrack_ros.*"]), "segtrack_ros.definitions"],
    package_dir={"segtrack_ros.definitions": "msg"},  # For writing bags, which needs no ROS.
    include_package_data=True,
    install_requires=[*requirements("distribution"), *requirements("robot"), "opencv-python-headless>=4.5"],
    extras_require={"deep": requirements("deep")},
    entry_points={"console_scripts": ["segtrack = segtrack_ros.cli.main:main"]},
)
