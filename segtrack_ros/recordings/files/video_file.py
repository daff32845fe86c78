"""A video file as a sequence of frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from segtrack_ros.camera.capture import DEFAULT_FPS, SECOND, Capture
from segtrack_ros.camera.tone_map import ToneMap
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import check_image_size

_END_TOLERANCE = 1.5  # frame periods by which a sound file's streams may fall short of its stated duration


class VideoFile:
    """Stamps are the video's own, from 0, unless `fps` is given. `count` is what the file states, if anything."""

    def __init__(self, path: Path, fps: float | None) -> None:
        self.path = path
        self._has_own_stamps = fps is None
        self._reformatter = VideoReformatter()
        with self._opened() as (_, stream):
            self._stated_fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
            self.fps = fps or self._stated_fps
            self.count: int | None = stream.frames or None

    def exact_count(self) -> int | None:
        """Reads through the file without decoding it. None if the file is truncated."""
        with self._opened() as (container, stream):
            try:
                return sum(1 for packet in self._packets(container, stream) if packet.size and not packet.is_discard)
            except (EOFError, av.FFmpegError):
                return None

    def captures(self) -> Iterator[Capture]:
        """Raises InputError after the last readable frame of a truncated or damaged file."""
        first = None
        for number, picture in enumerate(self._pictures()):
            seconds = number / self.fps
            if self._has_own_stamps and picture.pts is not None:
                first = picture.pts if first is None else first
                seconds = (picture.pts - first) * picture.time_base
            yield Capture(round(seconds * SECOND), partial(self._to_array, picture))

    def images(self) -> Iterator[Array]:
        return map(ToneMap().to_8_bit, (capture.left() for capture in self.captures()))

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Any]]:
        # A file object, so that FFmpeg takes no name for a URL, nor follows a playlist to one.
        with self.path.open("rb") as file:
            try:
                container = av.open(file, "r", options={"protocol_whitelist": "file"}, metadata_errors="ignore")
            except (av.FFmpegError, OSError):
                raise InputError(
                    f"{self.path} is not a readable video: its format is unknown, or it is cut off before its index"
                ) from None
            with container:
                stream = container.streams.best("video")
                if stream is None or stream.codec_context is None or container.format.name == "tty":
                    raise InputError(f"{self.path} has no video in it")
                yield container, stream

    def _pictures(self) -> Iterator[Any]:
        with self._opened() as (container, stream):
            stream.thread_type = "AUTO"
            count = 0
            try:
                for picture in self._decoded(container, stream):
                    if picture.is_corrupt:
                        raise EOFError
                    yield picture
                    count += 1
            except (EOFError, av.FFmpegError):
                raise InputError(f"{self.path} is truncated or damaged after {count} readable frames") from None

    def _decoded(self, container: Any, stream: Any) -> Iterator[Any]:
        try:
            for packet in self._packets(container, stream):
                yield from packet.decode()
        except EOFError:
            yield from _without_gap(stream.codec_context.decode(None), stream, self._stated_fps)
            raise

    def _packets(self, container: Any, stream: Any) -> Iterator[Any]:
        """The stream's packets, the last of which flushes the decoder. EOFError if the file ends early."""
        count, end, flush = 0, 0.0, []
        for packet in container.demux():
            if packet.pts is not None:
                end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream.index != stream.index:
                continue
            if packet.is_corrupt:
                raise EOFError
            if packet.size:
                count += 1
                yield packet
            else:
                flush = [packet]
        stated_end = (container.duration or 0) / av.time_base
        if "avi" in container.format.name:  # FFmpeg shortens the duration of a cut AVI, but not its count
            stated_end = stream.frames / self._stated_fps
        if (count < stream.frames or not stream.frames) and 0 < end < stated_end - _END_TOLERANCE / self._stated_fps:
            raise EOFError
        yield from flush

    def _to_array(self, picture: Any) -> Array:
        check_image_size(picture.width, picture.height)
        name = picture.format.name
        layout = name if name == "gray" else "gray16le" if name.startswith("gray") else "bgr24"
        image = self._reformatter.reformat(picture, format=layout).to_ndarray()
        # Phones store frames as the sensor lies, with the turn that players apply.
        return np.ascontiguousarray(np.rot90(image, round(picture.rotation / 90)))


def _without_gap(pictures: list[Any], stream: Any, fps: float) -> Iterator[Any]:
    """A cut file's last pictures, up to where one is missing: frames are not stored in the order shown."""
    previous = None
    for picture in pictures:
        if previous is not None and picture.pts is not None and (picture.pts - previous) * stream.time_base > 1.5 / fps:
            return
        previous = picture.pts
        picture.time_base = stream.time_base
        yield picture
