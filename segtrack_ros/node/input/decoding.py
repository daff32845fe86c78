"""From a capture's messages to the tracker's frame."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from cv_bridge import CvBridge

from segtrack_ros.camera.calibration import Calibration, camera_for
from segtrack_ros.camera.capture import SECOND
from segtrack_ros.camera.image_message import ImageDecoder
from segtrack_ros.camera.rectifier import Rectifier
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.result import State, TrackResult
from segtrack_ros.node.input.capture import Capture
from segtrack_ros.node_settings import NodeSettings


def image_decoder() -> ImageDecoder:
    return ImageDecoder(CvBridge().imgmsg_to_cv2)


@dataclass(frozen=True, eq=False)
class View:
    """A decoded capture, and the way between the image that came in and the one that the tracker sees."""

    capture: Capture
    picture: Array  # the left image as it came in
    frame: Frame
    rectifier: Rectifier | None = None
    problem: str = ""  # why the calibration gives no position

    def rectified(self, mark: Mark) -> Mark:
        return self.rectifier.mark(mark) if self.rectifier else mark

    def as_received(self, result: TrackResult) -> TrackResult:
        if self.problem:
            objects = (
                replace(one, position_problem=self.problem) if one.state is State.TRACKING and not one.position else one
                for one in result.objects
            )
            result = replace(result, objects=tuple(objects))
        return self.rectifier.result(result) if self.rectifier else result


class CaptureDecoder:
    """A left image that cannot be used raises InputError. Such a partner is reported, and left out."""

    def __init__(self, settings: Callable[[], NodeSettings], report: Callable[[str], None]) -> None:
        self._settings, self._report = settings, report
        self._images = image_decoder()
        self._rectifier = lru_cache(maxsize=2)(Rectifier)

    def decode(self, capture: Capture) -> View:
        settings, picture = self._settings(), self._images.picture(capture.left)
        frame = self._with_partner(Frame(picture, stamp=capture.stamp / SECOND), capture)
        left, right = (info and Calibration.from_camera_info(info) for info in (capture.left_info, capture.right_info))
        rectifier = None
        if settings.rectify:
            try:
                if left is None:
                    raise InputError("there is no calibration of the left camera")
                rectifier = self._rectifier(left, right, frame.size)
            except InputError as error:
                return View(capture, picture, Frame(picture, stamp=frame.stamp), problem=f"cannot rectify: {error}")
            if settings.depth_source == "stereo" and right is None:
                problem = "cannot rectify: there is no calibration of the right camera"
                return View(capture, picture, rectifier.frame(replace(frame, right=None)), rectifier, problem)
            frame = rectifier.frame(frame)
        if settings.depth_source == "none":
            return View(capture, picture, frame, rectifier)
        # A DisparityImage carries its baseline, and has the difference in cx taken out.
        own_baseline = abs(capture.partner.t) if frame.disparity is not None else 0.0
        needs_baseline = settings.depth_source == "stereo" or frame.disparity is not None
        camera, problem = camera_for(left, right, frame.size, settings.baseline or own_baseline, needs_baseline)
        return View(capture, picture, replace(frame, camera=camera), rectifier, problem)

    def _with_partner(self, frame: Frame, capture: Capture) -> Frame:
        if capture.partner is None:
            return frame
        source = self._settings().depth_source
        try:
            if source == "depth":
                return replace(frame, depth=self._images.depth(capture.partner))
            if source == "disparity":
                return replace(frame, disparity=self._images.disparity(capture.partner))
            return replace(frame, right=self._images.picture(capture.partner))
        except InputError as error:
            self._report(f"Tracking a left image alone, as its partner is unusable: {error}")
            return frame
