"""From a capture's messages to the tracker's frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from cv_bridge import CvBridge

from segtrack_ros.camera.calibration import Calibration, Calibrations, CalibrationSource
from segtrack_ros.camera.capture import Capture
from segtrack_ros.camera.image_message import ImageDecoder
from segtrack_ros.camera.preparation import FramePreparer, PreparedFrame
from segtrack_ros.node.input.capture import ReceivedCapture
from segtrack_ros.node_settings import NodeSettings
from segtrack_ros.recordings.calibration.files import read_calibration


def image_decoder() -> ImageDecoder:
    return ImageDecoder(CvBridge().imgmsg_to_cv2)


def calibration_source(settings: NodeSettings) -> CalibrationSource | None:
    return read_calibration(*settings.calibration_files) if settings.calibration_files else None


def calibrations_of(left_info: Any, partner_info: Any) -> Calibrations:
    left, partner = (info and Calibration.from_camera_info(info) for info in (left_info, partner_info))
    return left, partner


@dataclass(frozen=True, eq=False, kw_only=True)
class DecodedCapture(PreparedFrame):
    capture: ReceivedCapture


class CaptureDecoder:
    """A left image that cannot be used raises InputError. Such a partner is reported, and left out."""

    def __init__(self, settings: Callable[[], NodeSettings], report: Callable[[str], None]) -> None:
        self._settings, self._report = settings, report
        self._images = image_decoder()
        self._preparer = FramePreparer(report, calibration_source(settings()))

    def decode(self, capture: ReceivedCapture) -> DecodedCapture:
        settings, partner = self._settings(), capture.partner
        decode = self._images.disparity if settings.depth_source == "disparity" else self._images.image
        loadable = Capture(
            stamp=capture.stamp,
            left=partial(self._images.image, capture.left),
            partner=partner and partial(decode, partner),
            calibrations=calibrations_of(capture.left_info, capture.partner_info),
            frame_id=capture.left.header.frame_id,
            topic=capture.topic,
            baseline=abs(getattr(partner, "t", 0.0)),
            partner_topic=capture.partner_topic,
            partner_frame_id=partner.header.frame_id if partner else "",
            partner_pose=capture.partner_pose,
        )
        prepared = self._preparer.prepare(loadable, settings)
        if prepared.partner_error:
            self._report(f"Tracking a left image alone, as its partner is unusable: {prepared.partner_error}")
        return DecodedCapture(**vars(prepared), capture=capture)
