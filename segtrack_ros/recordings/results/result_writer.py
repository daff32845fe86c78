"""Writes a run's results frame by frame."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import cv2

from segtrack_ros.camera.capture import DEFAULT_FPS
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.result import TrackResult
from segtrack_ros.drawing import draw_overlay
from segtrack_ros.recordings.files.mask_files import write_labels
from segtrack_ros.recordings.recording import RecordedFrame
from segtrack_ros.recordings.results.result_folder import BAG, MASKS, OVERLAY, POSTERIORS, TRACKS
from segtrack_ros.recordings.results.tracks_table import TracksTable
from segtrack_ros.recordings.whole_files import write_whole


class ResultWriter:
    """Masks and tracks.csv, and the optional outputs, in a folder that holds no earlier result.

    A frame's rows are written last, so every frame in tracks.csv has all of its files.
    """

    def __init__(
        self, folder: Path, fps: float = DEFAULT_FPS, overlay: bool = False, posteriors: bool = False, bag: bool = False
    ) -> None:
        self._folder = folder
        self._posteriors = posteriors
        self._video = self._bag = None
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as files:
            self._tracks = files.enter_context(closing(TracksTable(folder / TRACKS)))
            for name in (MASKS, POSTERIORS) if posteriors else (MASKS,):
                (folder / name).mkdir(exist_ok=True)
            # These two libraries are slow to import, and most runs need neither.
            if overlay:
                from segtrack_ros.recordings.results.video_writer import VideoWriter

                self._video = files.enter_context(VideoWriter(folder / OVERLAY, fps))
            if bag:
                from segtrack_ros.recordings.bags.writer import BagWriter

                self._bag = files.enter_context(BagWriter(folder / BAG))
            self._files = files.pop_all()

    def write(self, recorded: RecordedFrame, result: TrackResult) -> None:
        name = f"{recorded.number:05d}.png"
        if self._video or self._bag:
            overlay = draw_overlay(recorded.picture, result)
            if self._bag:
                _write_topics(self._bag, recorded, result, overlay)
            if self._video:
                self._video.write(overlay)
        if self._posteriors:
            encoded = cv2.imencode(".png", cv2.convertScaleAbs(result.posterior, alpha=255))[1]
            write_whole(self._folder / POSTERIORS / name, encoded.data)
        write_labels(self._folder / MASKS / name, result.labels)
        self._tracks.write(recorded.number, recorded.stamp, result)

    def close(self) -> None:
        self._files.close()

    def __enter__(self) -> "ResultWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _write_topics(bag: Any, recorded: RecordedFrame, result: TrackResult, overlay: Array) -> None:
    """The node's topics, at the time at which the left image was recorded."""
    messages = bag.messages
    header = messages.header(recorded.stamp, recorded.frame_id)
    images = {"mask": result.mask, "labels": result.labels, "posterior": result.posterior, "overlay": overlay}
    topics = {name: messages.image(header, image) for name, image in images.items()}
    topics.update(
        objects=messages.objects(header, result),
        markers=messages.markers(header, result),
        points=messages.points(header, result),
    )
    if result.objects and result.objects[0].position:
        topics["pose"] = messages.pose(header, result.objects[0])
    for name, message in topics.items():
        bag.write(f"/segtrack/{name}", message, recorded.logged)
