"""Whether a run rectifies its images, and with what."""

from functools import lru_cache

from segtrack_ros.camera.capture import RecordedFrame
from segtrack_ros.camera.raw_images import pair_is_raw
from segtrack_ros.camera.rectifier import Rectifier
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.recording import Recording

_rectifier = lru_cache(maxsize=2)(Rectifier)


def should_rectify(choice: str, first: RecordedFrame, recording: Recording) -> bool:
    """For `auto`: a stereo pair is judged by its images, and anything else by its topic's name."""
    left, right = first.calibrations
    if choice != "auto":
        if choice == "yes" and (left is None or (recording.partner == "right" and right is None)):
            raise InputError("rectifying needs each camera's calibration; give it with --calib")
        return choice == "yes"
    if recording.partner is None or left is None or first.frame.camera is None:
        return False
    if not (left.is_raw or (right and right.is_raw)):
        return False
    is_named_raw = bool(recording.topics) and "rect" not in recording.topics[0]
    if recording.partner == "depth":
        return is_named_raw
    if right is None or (recording.topics and not is_named_raw):
        return False
    is_raw = None if first.frame.right is None else pair_is_raw(first.frame.left, first.frame.right, (left, right))
    if is_raw is None:
        taken = (
            "raw; if they are not, give --rectify no"
            if is_named_raw
            else "rectified; if they are not, give --rectify yes"
        )
        recording.notes.warn(
            f"the first pair does not show whether it is rectified, so the images were taken as {taken}"
        )
        return is_named_raw
    return is_raw


def rectifier_for(recorded: RecordedFrame) -> Rectifier:
    """Built anew only when the calibration or the image size changes."""
    left, right = recorded.calibrations
    assert left is not None
    return _rectifier(left, right, recorded.frame.size)
