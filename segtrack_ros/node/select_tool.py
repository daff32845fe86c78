"""The executable `select`: marks objects with the mouse, on the live left image."""

import argparse
import sys
from functools import partial

from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.tracker import preview
from segtrack_ros.marking.display import open_window
from segtrack_ros.marking.editor import Editor
from segtrack_ros.node.client import Client, run_tool
from segtrack_ros.node.live_tracker import LiveTracker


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
    window.run()


if __name__ == "__main__":
    sys.exit(main())
