"""Times of the less common paths, each against the step of plain 640x480 stereo. Run it on an idle machine.

python benchmarks/other_cases.py [--frames 20]
"""

import time
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import cv2
import numpy as np
from common import config_of, left_only, parser_for, run, show
from rosbags.image import image_to_cvimage

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.encodings import ENCODINGS
from segtrack_ros.camera.image_message import ImageDecoder
from segtrack_ros.camera.rectifier import Rectifier
from segtrack_ros.core.box import Box
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.demo.scene import Scene
from segtrack_ros.drawing import draw_overlay
from segtrack_ros.evaluation.followers import Contender, ready_tracker
from segtrack_ros.evaluation.strokes import generated_strokes


def milliseconds(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return 1000 * (time.perf_counter() - started)


def typical(function, *arguments):
    return float(np.median([milliseconds(function, *arguments) for _ in range(9)]))


def zoomed(image, centre, factor):
    matrix = np.array([[factor, 0, 320 - factor * centre[0]], [0, factor, 240 - factor * centre[1]]])
    return cv2.warpAffine(image, matrix, (640, 480), borderMode=cv2.BORDER_REPLICATE)


def steps(new_tracker, shots):
    def mean_step(frames, mask):
        tracker = new_tracker()
        tracker.step(frames[0], [Mark(mask=mask)])
        return float(np.mean([milliseconds(tracker.step, frame) for frame in frames[1:]]))

    frames, mask, camera = [shot.frame for shot in shots], shots[0].labels, shots[0].frame.camera
    depths = [replace(shot.frame, right=None, depth=shot.depth) for shot in shots]
    disparities = [replace(f, depth=None, disparity=camera.fx * camera.baseline / f.depth) for f in depths]
    grey = partial(cv2.cvtColor, code=cv2.COLOR_BGR2GRAY)
    yield "stereo", mean_step(frames, mask)
    yield "one camera", mean_step(left_only(frames), mask)
    yield "grey stereo", mean_step([replace(f, left=grey(f.left), right=grey(f.right)) for f in frames], mask)
    yield "depth image", mean_step(depths, mask)
    yield "disparity image", mean_step(disparities, mask)
    box = Box.of_mask(mask)
    for name, width in (("an object 16 pixels wide", 16), ("an object wider than the image", 900)):
        zoom = partial(zoomed, centre=box.centre, factor=width / box.w)
        yield name, mean_step([Frame(zoom(frame.left), stamp=frame.stamp) for frame in frames], zoom(mask))
    large = list(Scene(3840, 2160, frames=min(len(shots), 8)))
    yield "3840x2160, one camera", mean_step(left_only(shot.frame for shot in large), large[0].labels)
    yield "3840x2160, stereo", mean_step([shot.frame for shot in large], large[0].labels)
    yield "no object", typical(new_tracker().step, frames[0])


def starts(new_tracker, shots):
    def add(mark, stepped, **options):
        tracker = new_tracker()
        tracker.step(stepped)
        return milliseconds(tracker.add, mark, **options)

    frames, mask = [shot.frame for shot in shots], shots[0].labels
    marks = {"a mask": Mark(mask=mask), "a box": Mark(box=Box.of_mask(mask)), "strokes": generated_strokes(mask)}
    for name, mark in marks.items():
        yield f"from {name}", min(add(mark, frames[0]) for _ in range(3))
    yield (
        f"catching up {len(frames) - 1} frames",
        add(marks["a mask"], frames[-1], drawn_on=frames[0], since=frames[1:]),
    )


def inputs(frame):
    """Decoding is timed with the decoder for bags; the node's shares all but the final view of the bytes."""
    width, height = frame.size
    for name, encoding in ENCODINGS.items():
        samples = np.resize(frame.left, (height, width, encoding.channels)).astype(encoding.dtype)
        layout = {"width": width, "height": height, "step": samples.strides[0], "is_bigendian": False}
        message = SimpleNamespace(header=None, encoding=name, data=samples.view(np.uint8).ravel(), **layout)
        decoder = ImageDecoder(image_to_cvimage)
        yield name, typical(decoder.depth if encoding.dtype.kind == "f" else decoder.picture, message)
    for kind in ("jpeg", "png"):
        message = SimpleNamespace(format=kind, data=cv2.imencode(f".{kind}", frame.left)[1].ravel())
        yield kind, typical(ImageDecoder(image_to_cvimage).picture, message)


def rectification(frame, result):
    camera = frame.camera
    lens = partial(Calibration.pinhole, *frame.size, camera.fx, camera.fy, camera.cx, camera.cy)
    left, right = (replace(lens(baseline), d=(-0.2, 0.05, 0.0, 0.0, 0.0)) for baseline in (0.0, camera.baseline))
    rectifier = Rectifier(left, right, frame.size)
    yield "both images", typical(rectifier.frame, frame)
    yield "the result, back to the raw image", typical(rectifier.result, result)


def outputs(frame, result):
    yield "mask", typical(lambda: replace(result).mask)
    yield "posterior", typical(lambda: replace(result).posterior)
    yield "overlay", typical(draw_overlay, frame.left, result)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--frames", type=int, default=20)
    args = parser.parse_args()
    new_tracker = partial(ready_tracker, Contender("segtrack", config_of(args)))
    shots = list(Scene(frames=args.frames))
    frame = shots[0].frame
    result = new_tracker().step(frame, shots[0].marks)
    groups = {
        "A step": dict(steps(new_tracker, shots)),
        "Adding an object": dict(starts(new_tracker, shots)),
        "Decoding one image": dict(inputs(frame)),
        "Rectifying": dict(rectification(frame, result)),
        "Making an output": dict(outputs(frame, result)),
    }
    for title, times in groups.items():
        rows = [[name, f"{ms:.2f}", f"{ms / groups['A step']['stereo']:.2f}"] for name, ms in times.items()]
        show(title, ["case", "ms", "stereo steps"], rows)


if __name__ == "__main__":
    run(main)
