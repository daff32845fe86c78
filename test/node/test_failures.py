"""Faults inside the node are reported, and stop neither the next frame nor a request."""

import pytest

from test.harness.client import image

# Runs in the node's process before the node does. Frames that are 16 pixels wide meet the fault.
FAULT = """
import logging, sys
from segtrack_ros.core.tracker import Tracker
from segtrack_ros.node import main, outputs
from segtrack_ros.node.input.decoding import CaptureDecoder

def break_when(owner, name, is_struck):
    sound = getattr(owner, name)
    setattr(owner, name, lambda self, *given: 1 / 0 if is_struck(*given) else sound(self, *given))

def tell(frame, *_):
    if frame.size[0] == 19:
        logging.getLogger("segtrack_ros").error("Object 1 failed", exc_info=ZeroDivisionError())

break_when(CaptureDecoder, "decode", lambda messages: messages.left.width == 16)
break_when(Tracker, "step", lambda frame, *_: frame.size[0] == 17 or tell(frame))
break_when(outputs.Outputs, "publish", lambda decoded, *_: decoded.frame.size[0] == 18)
sys.exit(main.main())
"""


@pytest.fixture(scope="module")
def faulty(start_node, connect):
    with start_node(program=("-c", FAULT), depth_source="none") as process, connect(process.ready()) as rig:
        rig.record("mask")
        yield rig


@pytest.mark.parametrize(
    ("width", "report"),
    [(16, "a frame after"), (17, "a frame after"), (18, "a frame's outputs after"), (19, "Object 1 failed")],
    ids=["decoding", "tracking", "publishing", "one object"],
)
def test_a_fault_is_reported_and_the_node_goes_on(faulty, shots, width, report):
    def send(frame, stamp):
        rig.send(frame, stamp, right=False)

    rig = faulty.restart(depth_source="none")
    rig.track(shots[:2], send)
    rig.publish("left/image_rect", image(shots[0].frame.left[:16, :width], rig.stamp(2)))
    assert rig.says("input", report).level == rig.statuses["input"].WARN
    rig.process.logged("ZeroDivisionError")
    assert rig.remove(1).success and rig.reset().success
    assert not rig.play(shots[3:4], 3, send)[0].any()
    assert rig.init(mask=image(shots[3].labels)).success
    assert rig.follows(rig.play(shots[4:6], 4, send), shots[4:6])
