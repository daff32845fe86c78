"""The executable `select`: marks objects with the mouse, on the live left image."""

import argparse
import sys
from functools import partial

import numpy as np

from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.tracker import preview
from segtrack_ros.marking.display import open_window
from segtrack_ros.marking.editor import Editor
from segtrack_ros.tools.client import Client, run_tool
from segtrack_ros.tools.live_tracker import LiveTracker


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="ros2 run segtrack_ros select", description="Mark, correct and remove objects in a window."
    )
    return run_tool("select", parser, _select)


def _select(client: Client, _args: argparse.Namespace) -> None:
    tracker = LiveTracker(client)
    editor = Editor(tracker, partial(preview, config=TrackerConfig()))
    window = open_window(editor, instead="`ros2 run segtrack_ros init` with --box X,Y,W,H or --mask FILE")
    tracker.connect()
    _warm_up()
    window.run()


def _warm_up() -> None:
    """Load or compile the preview's stereo kernels now, rather than with the window unable to respond."""
    noise = np.random.default_rng(0).integers(0, 255, (96, 128, 3), np.uint8)
    preview(Frame(noise, np.roll(noise, -4, axis=1)), Mark(box=(40, 30, 48, 36)), TrackerConfig())


if __name__ == "__main__":
    sys.exit(main())
