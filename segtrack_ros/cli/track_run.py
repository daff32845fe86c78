"""`segtrack track`: the run, with reading and writing beside the tracker."""

import argparse
import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

import yaml
from tqdm import tqdm

from segtrack_ros import __version__
from segtrack_ros.camera.depth_images import ASSUMED_UNITS
from segtrack_ros.camera.preparation import CANNOT_RECTIFY
from segtrack_ros.cli.track_marks import MarkQueue, check_marks, given_marks, labels_of, selected_marks
from segtrack_ros.cli.track_settings import run_settings
from segtrack_ros.cli.track_summary import Summary
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import TrackResult
from segtrack_ros.core.tracker import Tracker
from segtrack_ros.node_settings import NodeSettings
from segtrack_ros.recordings.background import read_ahead, write_behind
from segtrack_ros.recordings.bags.wanted_topics import WantedTopics
from segtrack_ros.recordings.files.marks_file import MarkEntry, write_marks_file
from segtrack_ros.recordings.files.mask_files import write_labels
from segtrack_ros.recordings.recording import RecordedFrame, Recording, open_recording
from segtrack_ros.recordings.results import result_folder
from segtrack_ros.recordings.results.result_writer import ResultWriter
from segtrack_ros.recordings.whole_files import write_whole

RESULT_FORMAT = 1
_COMPILING_AFTER = 3.0  # seconds


def track(args: argparse.Namespace) -> int:
    """Nothing in the output folder is touched until the first frame has been tracked."""
    settings, config = run_settings(args)
    entries = given_marks(args)
    result_folder.check_free(args.out, args.overwrite, _inputs(args, entries))
    topics = WantedTopics(args.left_topic, args.right_topic, args.depth_topic, mono=settings.depth_source == "none")
    more = {"depth": args.depth, "topics": topics, "settings": settings}
    with (
        open_recording(args.input, args.right, args.calib, args.fps, **more) as recording,
        closing(recording.recorded_frames(args.start, args.end)) as frames,
    ):
        _Run(args, settings, config, recording).track(entries, next(frames), frames)
    return int(recording.notes.has_faults)


class _Run:
    def __init__(self, args: argparse.Namespace, settings: NodeSettings, config: TrackerConfig, recording: Recording):
        self._args, self._settings, self._config, self._recording = args, settings, config, recording
        self._rectified = False

    def track(self, entries: list[MarkEntry], first: RecordedFrame, later: Iterator[RecordedFrame]) -> None:
        args, recording = self._args, self._recording
        self._introduce(first)
        # Bad marks are refused before the slow start, and a selection is not drawn for a start that fails.
        check_marks(entries, first, recording)
        tracker = ready_tracker(self._config, self._settings)
        if args.select:
            selected = selected_marks(Frame(first.picture) if first.rectifier else first.frame, self._config)
            entries = [MarkEntry(first.number, "--select", mark) for mark in selected]
        marks = MarkQueue(entries)
        result = tracker.step(first.frame, marks.due_on(first))
        self._summary = Summary(expects_position=first.is_half or recording.partner is not None)
        started = time.perf_counter() - result.ms / 1000
        with result_folder.claimed(args.out, args.overwrite, _inputs(args, entries)):
            try:
                with ResultWriter(args.out, recording.fps, args.overlay, args.posteriors, args.bag) as self._writer:
                    self._describe(is_complete=False)
                    if args.marks:
                        write_marks_file(args.out / result_folder.MARKS_FILE, entries)
                    if args.select:
                        selection = args.out / result_folder.SELECTION
                        write_labels(selection, labels_of(selected, first.frame.size))
                        print(f"to repeat this run, replace --select with --mask {selection}")
                    with read_ahead(later) as frames, write_behind(self._write) as write, self._progress() as progress:
                        steps = ((one, tracker.step(one.frame, marks.due_on(one))) for one in frames)
                        for step in chain([(first, result)], steps):
                            write(*step)
                            progress.update()
                marks.check_empty(last=step[0].number)
                self._describe(is_complete=not recording.notes.has_faults)
            finally:
                self._report(time.perf_counter() - started)

    def _introduce(self, first: RecordedFrame) -> None:
        """Says how the recording is read. Raises InputError where it cannot be read as asked."""
        recording = self._recording
        if recording.calibration:
            recording.calibration(first.picture.shape)
        if self._settings.rectify == "yes" and first.problem.startswith(CANNOT_RECTIFY):
            raise InputError(f"{first.problem}; rectifying needs each camera's calibration, as --calib gives it")
        if recording.topics:
            print(f"reading {' and '.join(recording.topics)}")
        if first.is_half:
            print("each image is a side-by-side pair; results line up with its left half")
        if first.rectifier:
            self._rectified = True
            print("rectifying the images; results line up with the raw left image")
        if recording.partner == "depth" and not self._settings.depth_scale:
            print(ASSUMED_UNITS)

    def _write(self, recorded: RecordedFrame, result: TrackResult) -> None:
        result = recorded.as_received(result)
        self._writer.write(recorded, result)
        self._summary.add(result)
        self._rectified |= recorded.rectifier is not None

    def _progress(self) -> tqdm:
        ends = [end for end in (self._recording.count, None if self._args.end is None else self._args.end + 1) if end]
        return tqdm(total=min(ends) - self._args.start if ends else None, unit="frame", disable=None, leave=False)

    def _describe(self, is_complete: bool) -> None:
        settings = {name: list(v) if isinstance(v, tuple) else v for name, v, _ in self._config.entries()}
        description = {
            "format": RESULT_FORMAT,
            "version": __version__,
            "complete": is_complete,
            "inputs": [os.fspath(path) for path in _inputs(self._args)],
            "topics": self._recording.topics,
            "start": self._args.start,
            "boxes": [list(box) for box in self._args.box or ()],
            "rectified": self._rectified,
            "depth_scale": self._settings.depth_scale,
            "settings": {"preset": self._settings.preset, **settings},
        }
        text = yaml.safe_dump(description, sort_keys=False, allow_unicode=True, encoding="utf-8")
        write_whole(self._args.out / result_folder.RUN, text)

    def _report(self, seconds: float) -> None:
        if self._summary.frames:
            print(*self._summary.lines(self._args.out, seconds), sep="\n", flush=True)
        for line in self._recording.notes.lines():
            print(f"segtrack: warning: {line}", file=sys.stderr)


def ready_tracker(config: TrackerConfig, node: NodeSettings | None = None) -> Tracker:
    """With its code compiled, so that no frame's time includes that. `node` says where and how a network runs."""
    network = None
    if config.needs_network:
        from segtrack_ros.deep import load_network

        node = node or NodeSettings()
        folder = Path(node.weights_folder).expanduser() if node.weights_folder else None
        network = load_network(folder, node.provider, config.threads, download=True)
    tracker = Tracker(config, network)
    notice = threading.Timer(_COMPILING_AFTER, print, ["compiling the tracker; later runs start at once"])
    notice.start()
    try:
        tracker.warm_up()
    finally:
        notice.cancel()
    return tracker


def _inputs(args: argparse.Namespace, entries: Iterable[MarkEntry] = ()) -> list[Path]:
    paths = [args.input, args.right, args.depth, *(args.calib or ()), args.mask, *(args.strokes or ()), args.marks]
    return [path for path in (*paths, args.config, *(entry.mask_file for entry in entries)) if path]
