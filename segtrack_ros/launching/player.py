"""The command that plays a bag to the tracker."""

from collections.abc import Collection
from pathlib import Path

import yaml

from segtrack_ros.launching.transport import temporary_file

# Not rosbag2's own name: the tracker resumes this node, and must not resume somebody else's player.
PLAYER = "segtrack_player"

_OPTIONS = ("--start-paused", "--clock", "100", "--wait-for-all-acked", "5000", "--disable-keyboard-controls")


def player_command(bag: Path, topics: Collection[str], namespace: str, rate: float, loop: bool) -> tuple[str, ...]:
    """Only these topics are played, and reliably, whatever their recorded publishers offered."""
    policies = {
        topic: {
            "reliability": "reliable",
            "durability": "transient_local" if topic == "/tf_static" else "volatile",
            "history": "keep_last",
            "depth": 200,
        }
        for topic in topics
    }
    return (
        *("ros2", "bag", "play", str(bag), "--rate", str(rate), *_OPTIONS, *["--loop"] * loop),
        *("--qos-profile-overrides-path", str(temporary_file(yaml.safe_dump(policies), ".yaml"))),
        *("--remap", f"__node:={PLAYER}", f"__ns:={namespace}"),
        *("--topics", *sorted(topics)),
    )
