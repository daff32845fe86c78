"""Most tests share one node process. Its lifecycle takes it back to a fresh state for each."""

import os
from functools import cache, partial
from itertools import count

import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter

from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.demo.scene import Scene
from segtrack_ros.node_settings import NodeSettings
from test.harness.client import OUTPUTS, PERIOD, SECOND, Client, camera_infos, image, overlap, pixels_of, stamp_of
from test.harness.process import NodeProcess, wait_until

_namespaces = count()


class Rig(Client):
    """A client that records the node's outputs by stamp, and knows its process."""

    START = 1000 * SECOND

    def __init__(self, process):
        super().__init__(process.namespace)
        self.process = process
        self.received = {name: {} for name in OUTPUTS}
        self._changed = set()

    def record(self, *outputs):
        return [self.listen(name, partial(self._note, name)) for name in outputs]

    def _note(self, name, message):
        self.received[name][stamp_of(message)] = message

    def transition(self, label):
        return self.call("change_state", ChangeState, transition=Transition(label=label)).success

    def state(self):
        return self.call("get_state", GetState).current_state.label

    def set(self, **values):
        self._changed.update(values)
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        return self.call("set_parameters_atomically", SetParametersAtomically, parameters=parameters).result

    def restart(self, **values):
        """As if started anew with these parameters. Pairs are waited for patiently unless a test says otherwise."""
        self.withdraw()
        for state, label in (("active", "deactivate"), ("inactive", "cleanup")):
            assert self.state() != state or self.transition(label)
        wait_until(lambda: not self.node.count_publishers(f"{self.process.namespace}/segtrack/mask"), "the cleanup")
        defaults = {name: value for group in (NodeSettings(), TrackerConfig()) for name, value, _ in group.entries()}
        changed, self._changed = self._changed & set(defaults), set()
        assert self.set(**{name: defaults[name] for name in changed} | {"sync_timeout": 30.0} | values).successful
        self.process.lines.clear()
        self.statuses = {}
        for by_stamp in self.received.values():
            by_stamp.clear()
        assert self.transition("configure"), self.process.log
        assert self.transition("activate"), self.process.log
        return self

    def stamp(self, index):
        return self.START + index * PERIOD

    def send(self, frame, stamp, encode=image, right=True):
        self.publish("left/image_rect", encode(frame.left, stamp))
        if right:
            self.publish("right/image_rect", encode(frame.right, stamp))

    def send_infos(self, left, right=None):
        """Returns once the node has them."""
        for side, info in (("left", left), ("right", right)):
            if info is not None:
                self.publish(f"{side}/camera_info", info)
        self.counted("left info received", 1)
        self.counted("right info received", int(right is not None))

    def calibrate(self, frame):
        self.send_infos(*camera_infos(frame.camera, frame.size))

    def output(self, name, stamp):
        return wait_until(lambda: self.received[name].get(stamp), lambda: f"{name} of {stamp}:\n{self.process.log}")

    def mask(self, stamp):
        return pixels_of(self.output("mask", stamp))

    def objects(self, stamp):
        return self.output("objects", stamp).objects

    def play(self, shots, first=0, send=None):
        """Send each frame once the one before is answered, with stamps from number `first`. Returns the masks."""
        masks = []
        for index, shot in enumerate(shots, first):
            stamp = self.stamp(index)
            for by_stamp in self.received.values():
                by_stamp.pop(stamp, None)
            (send or self.send)(shot.frame, stamp)
            masks.append(self.mask(stamp))
        return masks

    def track(self, shots, send=None):
        """Mark the first shot's object and play them all. Returns the masks."""
        reply = self.init(mask=image(shots[0].labels > 0))
        assert reply.success, reply.message
        return self.play(shots, send=send)

    def follows(self, masks, shots):
        """Whether these masks end on the object, as a mask that stood still for two frames would not."""
        scores = [overlap(mask, shot.labels) for mask, shot in zip(masks, shots, strict=True)]
        assert scores[-1] > 0.75, scores
        return True

    def says(self, part, *texts):
        """Wait for a diagnostic whose message has all these texts."""

        def status():
            found = self.statuses.get(part)
            return found if found and all(text in found.message for text in texts) else None

        return wait_until(status, lambda: f"{texts} in {self.statuses.get(part)}")

    def counted(self, key, least, part="input"):
        """Wait for a diagnostic counter to reach a value, and return the part's values."""
        wait_until(lambda: int(self.values(part).get(key, 0)) >= least, lambda: f"{key} = {least}: {self.values(part)}")
        return self.values(part)


@pytest.fixture(scope="session")
def start_node():
    """Starts a node in a namespace of its own."""
    return lambda *arguments, **parameters: NodeProcess(
        f"/n{os.getpid()}_{next(_namespaces)}", *arguments, **parameters
    )


@pytest.fixture(scope="session")
def connect():
    return Rig


@pytest.fixture(scope="session")
def shared_rig(start_node):
    with start_node() as process, Rig(process.ready()) as rig:
        rig.record("mask", "objects")
        yield rig


@pytest.fixture
def restart(shared_rig):
    """Gives the shared node, fresh, with the given parameters."""
    yield shared_rig.restart
    assert shared_rig.process.process.poll() is None, shared_rig.process.log
    assert "Traceback" not in shared_rig.process.log


@pytest.fixture
def rig(restart):
    return restart()


@pytest.fixture(scope="session")
def scene():
    """Gives the first shots of the demo scene, with no pillar."""

    @cache
    def shots(frames, width=320, height=240, objects=1):
        return list(Scene(width, height, objects, frames, pillar_width=0))

    return shots


@pytest.fixture(scope="session")
def shots(scene):
    return scene(40)
