"""The tracker's configuration: the source of the defaults, ROS parameters, YAML keys and reference page."""

from dataclasses import dataclass, field
from typing import Any

from segtrack_ros.core.errors import InputError
from segtrack_ros.core.settings import Settings, setting


@dataclass(frozen=True)
class CrfSettings(Settings):
    spatial: float = setting(1.0, "Weight of the border term. Higher gives smoother masks.", 0.0, 100.0)
    temporal: float = setting(0.5, "Weight of the temporal term. Higher keeps labels longer.", 0.0, 100.0)


@dataclass(frozen=True)
class TrackerConfig(Settings):
    """All settings of a tracker. Start from `TrackerConfig.preset(name)` and change with `updated`."""

    seed: int = setting(0, "Seed of all random choices.", 0, 2**31 - 1, fixed=True)
    threads: int = setting(2, "Threads that the tracker and its libraries may use.", 1, 64, fixed=True)
    crf: CrfSettings = field(default_factory=CrfSettings)

    @classmethod
    def preset(cls, name: str) -> "TrackerConfig":
        if name not in PRESETS:
            raise InputError(f"unknown preset {name!r}; choose from {', '.join(PRESETS)}")
        return cls().updated(PRESETS[name])


PRESETS: dict[str, dict[str, Any]] = {"default": {}, "deep": {}, "paper": {}, "dictionary": {}}
