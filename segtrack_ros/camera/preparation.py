"""From a capture to the tracker's frame, and from its result back: one way for the node and for recordings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from segtrack_ros.camera import depth_images
from segtrack_ros.camera.calibration import Calibrations, CalibrationSource, calibrations_for, camera_for
from segtrack_ros.camera.capture import SECOND, Capture
from segtrack_ros.camera.raw_images import RawImages
from segtrack_ros.camera.rectifier import Rectifier
from segtrack_ros.camera.settings import CameraSettings
from segtrack_ros.camera.tone_map import ToneMap
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.result import State, TrackResult

CANNOT_RECTIFY = "cannot rectify"
_NOT_RAW = (
    "the calibration is for the raw images, but these are taken as rectified; "
    "give the raw images, or the calibration that the rectified ones came with"
)


@dataclass(frozen=True, eq=False)
class PreparedFrame:
    picture: Array  # the left image before rectifying, which marks and results line up with
    frame: Frame
    rectifier: Rectifier | None = None
    problem: str = ""  # why there will be no position
    partner_error: str = ""  # why the right, depth or disparity image was left out
    is_half: bool = False  # of a side-by-side image

    def cropped(self, mark: Mark) -> Mark:
        """A mark may be drawn on the whole of a side-by-side image."""
        height, width = self.picture.shape[:2]
        images = {name: getattr(mark, name) for name in ("mask", "object_strokes", "background_strokes")}
        whole = {name: image for name, image in images.items() if np.shape(image) == (height, 2 * width)}
        return replace(mark, **{name: image[:, :width] for name, image in whole.items() if self.is_half})

    def rectified(self, mark: Mark) -> Mark:
        return self.rectifier.mark(self.cropped(mark)) if self.rectifier else self.cropped(mark)

    def as_received(self, result: TrackResult) -> TrackResult:
        if problem := self.partner_error or self.problem:
            objects = (
                replace(one, position_problem=problem) if one.state is State.TRACKING and not one.position else one
                for one in result.objects
            )
            result = replace(result, objects=tuple(objects))
        return self.rectifier.result(result) if self.rectifier else result


def is_side_by_side(size: tuple[int, int], calibrations: Calibrations, settings: CameraSettings) -> bool:
    """For an image that has no partner. Unless told, it is where a stereo calibration fits each of its halves."""
    left, right = calibrations
    if settings.depth_source != "stereo" or left is None or not (right or settings.baseline):
        return settings.depth_source == "side_by_side"
    return left.width > 0 and left.fits((size[0] // 2, size[1]))


class FramePreparer:
    """For one camera. `tell` hears what had to be assumed. `calibration` replaces that of the captures."""

    def __init__(self, tell: Callable[[str], None], calibration: CalibrationSource | None = None) -> None:
        self._calibration = calibration
        self._tone_map = ToneMap()
        self._raw_images = RawImages(tell)
        self._rectifier = lru_cache(maxsize=2)(Rectifier)

    def prepare(self, capture: Capture, settings: CameraSettings) -> PreparedFrame:
        """Raises InputError if the left image cannot be used. A partner that cannot is left out."""
        image, source = capture.left(), settings.depth_source
        own = capture.calibrations[0], None if source == "depth" else capture.calibrations[1]
        (left, right), problem = calibrations_for(self._calibration, image.shape, own)
        is_half = capture.partner is None and is_side_by_side(image.shape[1::-1], (left, right), settings)
        if is_half:
            half, source = image.shape[1] // 2, "stereo"
            capture, image = replace(capture, partner=image[:, -half:].copy), image[:, :half].copy()
        picture = self._tone_map.to_8_bit(image)
        alone = Frame(picture, stamp=capture.stamp / SECOND)

        partner_error, frame, unregistered = "", alone, None
        try:
            if capture.partner and source == "depth":
                frame, unregistered, problem = _with_depth(alone, capture.partner(), capture, settings, problem)
            elif capture.partner and source == "disparity":
                frame = replace(alone, disparity=capture.partner())
            elif capture.partner:
                frame = replace(alone, right=self._tone_map.right_to_8_bit(capture.partner()))
        except InputError as error:
            partner_error = str(error)

        rectifier = None
        try:
            if self._raw_images.need_rectifying(frame, (left, right), capture.topic, source, settings.rectify):
                if left is None:
                    raise InputError(problem or "there is no calibration of the left camera")
                rectifier = self._rectifier(left, right, frame.size)
                frame = rectifier.frame(frame)
            elif left and left.is_for_raw_only:
                problem, left = _NOT_RAW, None
        except InputError as error:
            problem, frame, left = f"{CANNOT_RECTIFY}: {error}", rectifier.frame(alone) if rectifier else alone, None

        camera, unusable = camera_for(left, right, frame.size, settings.baseline or capture.baseline, source != "depth")
        frame, problem = replace(frame, camera=camera), "" if source == "none" else problem or unusable
        if unregistered is not None and camera:
            try:
                turn = rectifier.rotation if rectifier else np.eye(3)
                frame = replace(frame, depth=depth_images.registered(unregistered, capture, camera, frame.size, turn))
            except InputError as error:
                problem = str(error)
        return PreparedFrame(picture, frame, rectifier, problem, partner_error, is_half)


def _with_depth(
    frame: Frame, samples: Array, capture: Capture, settings: CameraSettings, problem: str
) -> tuple[Frame, Array | None, str]:
    """The frame, the depth if it has yet to be registered, and why there will be no position."""
    depth = depth_images.to_metres(samples, settings.depth_scale)
    if not settings.depth_scale and (wrong_unit := depth_images.unit_problem(depth)):
        return frame, None, wrong_unit
    if settings.depth_registered or depth_images.is_registered(capture, depth, frame.size):
        return replace(frame, depth=depth), None, problem
    return frame, depth, problem
