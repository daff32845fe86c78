"""The environment that sets up DDS: the profile for large images, and traffic kept to this machine."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

_OLD_VARIABLE, _VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
_TRANSPORT_VARIABLES = (_OLD_VARIABLE, _VARIABLE, "FASTDDS_BUILTIN_TRANSPORTS")
_FAST_DDS_2 = ("humble", "iron", "jazzy")
_SHARED_MEMORY = Path("/dev/shm")
_SEGMENT_BYTES = 32 << 20  # as in the profiles
_SHARE_OF_FREE = 6  # the tracker, the camera and a tool each take one, and every process a little
_FILES_READ_UNASKED = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")


def profile_environment(config_folder: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """The variables to add to `environment`: none if the user has set up Fast DDS's transports."""
    if any(environment.get(name) for name in _TRANSPORT_VARIABLES):
        return {}
    if any(Path(name).exists() for name in _FILES_READ_UNASKED):
        return {}
    distribution = environment.get("ROS_DISTRO")
    # Each profile fits only if ROS heeds the variable: Humble knows the first alone, and Kilted the second.
    confined = (distribution in _FAST_DDS_2 and environment.get("ROS_LOCALHOST_ONLY") == "1") or (
        distribution != "humble" and environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    )
    profile = _fitted(config_folder / ("fastdds_localhost.xml" if confined else "fastdds.xml"))
    return {_OLD_VARIABLE if distribution in _FAST_DDS_2 else _VARIABLE: str(profile)} if profile else {}


def _fitted(profile: Path) -> Path | None:
    """With a smaller segment where shared memory is short, as in Docker. None if that is no gain over Fast DDS's."""
    room = shutil.disk_usage(_SHARED_MEMORY).free // _SHARE_OF_FREE if _SHARED_MEMORY.is_dir() else _SEGMENT_BYTES
    if room >= _SEGMENT_BYTES:
        return profile
    text = profile.read_text(encoding="utf-8").replace(f">{_SEGMENT_BYTES}<", f">{room}<")
    return temporary_file(text, ".xml") if room > 1 << 20 else None


def temporary_file(text: str, suffix: str) -> Path:
    """For other processes to read while this one lasts."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="segtrack-", suffix=suffix, delete=False) as file:
        file.write(text)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return Path(file.name)


def confine_to_this_machine() -> None:
    """For this process and its children: localhost discovery, a domain of their own, and none of the user's set-up."""
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "CYCLONEDDS_URI", *_TRANSPORT_VARIABLES):
        os.environ.pop(name, None)
    os.environ.update(ROS_DOMAIN_ID=str(30 + os.getpid() % 70), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
