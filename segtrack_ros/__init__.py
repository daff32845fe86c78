"""Follow any object through a stereo video at pixel accuracy."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# In a checkout, the generated `msg` and `srv` packages live in the build's copy of this package.
__path__ = extend_path(__path__, __name__)
__version__ = "0.2.0"

if TYPE_CHECKING:
    from segtrack_ros.core.box import Box as Box
    from segtrack_ros.core.camera import Camera as Camera
    from segtrack_ros.core.config import TrackerConfig as TrackerConfig
    from segtrack_ros.core.errors import InputError as InputError
    from segtrack_ros.core.frame import Frame as Frame
    from segtrack_ros.core.mark import Mark as Mark
    from segtrack_ros.core.result import State as State
    from segtrack_ros.core.result import TrackedObject as TrackedObject
    from segtrack_ros.core.result import TrackResult as TrackResult
    from segtrack_ros.core.tracker import Tracker as Tracker

_MODULE_OF = {
    "Box": "box",
    "Camera": "camera",
    "Frame": "frame",
    "InputError": "errors",
    "Mark": "mark",
    "State": "result",
    "TrackResult": "result",
    "TrackedObject": "result",
    "Tracker": "tracker",
    "TrackerConfig": "config",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    """Import on first use, so that `segtrack --help` and users of the messages do not load Numba."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"segtrack_ros.core.{_MODULE_OF[name]}"), name)
