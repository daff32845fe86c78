"""The node's own settings. Its parameters are these and the tracker's; `segtrack track --config` reads the same."""

from dataclasses import dataclass
from pathlib import Path

from segtrack_ros.camera.settings import CameraSettings
from segtrack_ros.core.config import PRESETS
from segtrack_ros.core.settings import setting


@dataclass(frozen=True)
class NodeSettings(CameraSettings):
    preset: str = setting(
        "default",
        "The tracker to run: the usual one, one helped by a network, or the method of either paper.",
        choices=tuple(PRESETS),
        fixed=True,
    )
    weights_folder: str = setting(
        "", "Where the deep preset's network is. Empty is where `segtrack weights` puts it.", fixed=True
    )
    provider: str = setting(
        "CPUExecutionProvider", "The ONNX Runtime provider that runs the deep preset's network.", fixed=True
    )
    autostart: bool = setting(True, "Configure and activate without waiting for a lifecycle manager.", fixed=True)
    calibration_file: str = setting(
        "", "A calibration file in place of the CameraInfo: the left camera's, or one that has both.", fixed=True
    )
    right_calibration_file: str = setting("", "The second file, where the calibration has two.", fixed=True)
    image_transport: str = setting(
        "raw",
        "With `compressed`, left and right images come from the /compressed topics below their names.",
        choices=("raw", "compressed"),
        fixed=True,
    )
    depth_transport: str = setting(
        "raw",
        "With `compressedDepth`, depth images come from the /compressedDepth topic below their name.",
        choices=("raw", "compressedDepth"),
        fixed=True,
    )
    reliability: str = setting(
        "auto",
        "Reliability of the subscriptions. `auto` follows what each topic's publishers offer.",
        choices=("auto", "reliable", "best_effort"),
    )
    every_frame: bool = setting(
        False,
        "Track every frame in order, as suits a bag. Otherwise frames are skipped to keep up with the camera.",
        fixed=True,
    )
    backlog_megabytes: int = setting(
        2048, "With `every_frame`, the memory for frames that wait their turn. Past it the oldest is dropped.", 1, 65536
    )
    sync_tolerance: float = setting(
        0.02,
        "Seconds by which the stamps of a left image and its right or depth image may differ. "
        "At most 0.4 of the time between frames is used.",
        0.0,
        1.0,
    )
    sync_timeout: float = setting(
        0.25,
        "Seconds that a left image waits for its right or depth image before it is tracked without depth.",
        0.0,
        60.0,
    )
    history_seconds: float = setting(
        5.0,
        "Seconds of past frames that are kept, so that a mark can arrive after the frame it was drawn on.",
        0.0,
        600.0,
    )
    history_megabytes: int = setting(512, "The most memory that the frames of `history_seconds` may take.", 1, 65536)
    pose_id: int = setting(
        0, "The id of the object whose position is published on ~/pose. 0 takes the lowest id.", 0, 255
    )
    initial_mask: str = setting("", "A mask file that marks objects in the first frame.", fixed=True)
    initial_box: str = setting("", "A box X,Y,W,H that marks an object in the first frame.", fixed=True)
    initial_stamp: float = setting(
        0.0,
        "The stamp, in seconds, of the frame that those two mark. 0 is the first to arrive.",
        0.0,
        2.0**31,
        fixed=True,
    )
    paused_player: str = setting(
        "", "The node of a `ros2 bag play --start-paused`, to be resumed once no frame can be missed."
    )

    @property
    def calibration_files(self) -> list[Path]:
        return [Path(name).expanduser() for name in (self.calibration_file, self.right_calibration_file) if name]
