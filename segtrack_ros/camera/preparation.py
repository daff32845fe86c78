"""From a capture to the tracker's frame, and from its result back: one way for the node and for recordings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from segtrack_ros.camera.calibration import camera_for
from segtrack_ros.camera.capture import SECOND, Calibrations, Capture
from segtrack_ros.camera.raw_images import RawImages
from segtrack_ros.camera.rectifier import Rectifier
from segtrack_ros.camera.settings import CameraSettings
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.result import State, TrackResult

CANNOT_RECTIFY = "cannot rectify"
_FIELDS = {"stereo": "right", "depth": "depth", "disparity": "disparity"}


@dataclass(frozen=True, eq=False)
class PreparedFrame:
    picture: Array  # the left image before rectifying, which marks and results line up with
    frame: Frame
    rectifier: Rectifier | None = None
    problem: str = ""  # why there will be no position
    partner_error: str = ""  # why the right, depth or disparity image was left out

    def rectified(self, mark: Mark) -> Mark:
        return self.rectifier.mark(mark) if self.rectifier else mark

    def as_received(self, result: TrackResult) -> TrackResult:
        if problem := self.partner_error or self.problem:
            objects = (
                replace(one, position_problem=problem) if one.state is State.TRACKING and not one.position else one
                for one in result.objects
            )
            result = replace(result, objects=tuple(objects))
        return self.rectifier.result(result) if self.rectifier else result


class FramePreparer:
    """For one camera. `tell` hears what had to be assumed."""

    def __init__(self, tell: Callable[[str], None], calibrations: Calibrations | None = None) -> None:
        self._calibrations = calibrations
        self._raw_images = RawImages(tell)
        self._rectifier = lru_cache(maxsize=2)(Rectifier)

    def prepare(self, capture: Capture, settings: CameraSettings) -> PreparedFrame:
        """Raises InputError if the left image cannot be used. A partner that cannot is left out."""
        picture, source = capture.left(), settings.depth_source
        frame, partner_error = Frame(picture, stamp=capture.stamp / SECOND), ""
        try:
            if capture.partner:
                frame = replace(frame, **{_FIELDS[source]: capture.partner()})  # type: ignore[arg-type]
        except InputError as error:
            partner_error = str(error)

        left, right = self._calibrations or capture.calibrations
        rectifier = None
        try:
            if self._raw_images.need_rectifying(frame, (left, right), capture.topic, settings):
                if left is None:
                    raise InputError("there is no calibration of the left camera")
                rectifier = self._rectifier(left, right, frame.size)
                frame = rectifier.frame(frame)
        except InputError as error:
            alone = Frame(picture, stamp=frame.stamp)
            alone = rectifier.frame(alone) if rectifier else alone
            return PreparedFrame(picture, alone, rectifier, f"{CANNOT_RECTIFY}: {error}", partner_error)

        camera, problem = camera_for(left, right, frame.size, settings.baseline or capture.baseline, source != "depth")
        problem = "" if source == "none" else problem
        return PreparedFrame(picture, replace(frame, camera=camera), rectifier, problem, partner_error)
