"""From a capture's messages to the tracker's frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cv_bridge import CvBridge

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.capture import Capture
from segtrack_ros.camera.image_message import ImageDecoder
from segtrack_ros.camera.preparation import FramePreparer, PreparedFrame
from segtrack_ros.node.input.capture import ReceivedCapture
from segtrack_ros.node_settings import NodeSettings


def image_decoder() -> ImageDecoder:
    return ImageDecoder(CvBridge().imgmsg_to_cv2)


@dataclass(frozen=True, eq=False, kw_only=True)
class DecodedCapture(PreparedFrame):
    capture: ReceivedCapture


class CaptureDecoder:
    """A left image that cannot be used raises InputError. Such a partner is reported, and left out."""

    def __init__(self, settings: Callable[[], NodeSettings], report: Callable[[str], None]) -> None:
        self._settings, self._report = settings, report
        self._images = image_decoder()
        self._preparer = FramePreparer(report)

    def decode(self, capture: ReceivedCapture) -> DecodedCapture:
        settings, images, partner = self._settings(), self._images, capture.partner
        decode = {"depth": images.depth, "disparity": images.disparity}.get(settings.depth_source, images.picture)
        left, right = (info and Calibration.from_camera_info(info) for info in (capture.left_info, capture.right_info))
        loadable = Capture(
            stamp=capture.stamp,
            left=partial(images.picture, capture.left),
            partner=partner and partial(decode, partner),
            calibrations=(left, right),
            topic=capture.topic,
            baseline=abs(getattr(partner, "t", 0.0)),
        )
        prepared = self._preparer.prepare(loadable, settings)
        if prepared.partner_error:
            self._report(f"Tracking a left image alone, as its partner is unusable: {prepared.partner_error}")
        return DecodedCapture(**vars(prepared), capture=capture)
