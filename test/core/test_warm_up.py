import gc
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from numba.core.dispatcher import Dispatcher

from segtrack_ros import Mark, Tracker
from segtrack_ros.demo.scene import Scene


def compiled():
    kernels = (each for each in gc.get_objects() if issubclass(type(each), Dispatcher))
    return {f"{kernel.__name__}{signature}" for kernel in kernels for signature in kernel.signatures}


def variants(shot):
    frame = shot.frame
    read_only = np.frombuffer(frame.left.tobytes(), np.uint8).reshape(frame.left.shape)
    grey_with_depth = replace(frame, left=frame.left[:, :, 0], right=None, depth=shot.depth.astype(float))
    return frame, grey_with_depth, replace(frame, left=read_only, right=frame.right[:, :, 0].copy())


def main():
    tracker, shots = Tracker(), list(Scene(160, 120, frames=4))
    tracker.warm_up()
    before, mask = compiled(), shots[0].labels
    for frames in zip(*map(variants, shots), strict=True):
        tracker.step(frames[0], [Mark(mask, id=1), Mark(box=(50, 40, 60, 50), id=2), Mark(object_strokes=mask, id=3)])
        for frame in frames[1:] + frames:
            tracker.step(frame)
    assert len(before) > 20
    assert compiled() == before, compiled() - before


def test_after_warming_up_no_frame_waits_for_the_compiler():
    subprocess.run(
        [sys.executable, __file__], check=True, env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    )


if __name__ == "__main__":  # a fresh process, in which nothing is loaded yet
    main()
