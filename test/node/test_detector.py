"""A detector that repeats itself, and is a few frames late, with the real node."""

from types import SimpleNamespace as Fields

import pytest

from segtrack_ros.core.box import Box
from segtrack_ros.msg import Box as BoxMessage
from segtrack_ros.node.bridge.target_requests import TargetRequests
from test.harness.client import header, overlap, pixels_of
from test.harness.process import wait_until

LATE = 3


def detection(box, stamp):
    """It has the fields of a vision_msgs/Detection2D, of which there is no wheel."""
    x, y = box.centre
    bbox = Fields(center=Fields(position=Fields(x=x, y=y), theta=0.0), size_x=float(box.w), size_y=float(box.h))
    return Fields(header=header(stamp), id="horse", bbox=bbox)


def stream(rig, shots, detected):
    """Frames come without waiting for results, each followed by the detection of an earlier one."""
    rig.play(shots[:LATE])
    for index in range(LATE, len(shots)):
        rig.send(shots[index].frame, rig.stamp(index))
        detected(Box.of_mask(shots[index - LATE].labels), rig.stamp(index - LATE))
        wait_until(lambda due=index - 1: max(rig.received["mask"]) >= rig.stamp(due), "output at most a frame late")


def test_the_bridge_asks_once_and_output_never_stops(rig, shots):
    reports = []
    requests = TargetRequests(rig.node, "segtrack", reports.append)
    subscription = rig.listen("objects", requests.on_objects)
    wait_until(requests._init.service_is_ready, "the service")
    stream(rig, shots, lambda *seen: rig.between_spins(requests.on_detection, detection(*seen)))
    rig.unlisten(subscription)
    assert rig.process.log.count("init: ") == 1 and not reports
    assert overlap(rig.mask(rig.stamp(39)), shots[39].labels) > 0.5


@pytest.mark.parametrize("every_frame", [False, True])
def test_no_series_of_requests_holds_the_output_or_the_object_back(restart, shots, every_frame):
    rig = restart(every_frame=every_frame)

    def ask(box, stamp):
        fields = {name: float(value) for name, value in box._asdict().items()}
        assert rig.init(box=BoxMessage(**fields), stamp=header(stamp).stamp, id=1).success

    stream(rig, shots[:16], ask)
    shown = [pixels_of(mask).any() for stamp, mask in rig.received["mask"].copy().items() if stamp >= rig.stamp(11)]
    assert shown and all(shown)
