"""tracks.csv: one row per frame and object."""

from collections.abc import Iterable
from pathlib import Path

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.core.result import TrackedObject, TrackResult
from segtrack_ros.recordings.whole_files import naming

HEADER = "frame,stamp,id,state,confidence,x,y,w,h,extent_x,extent_y,extent_w,extent_h,pos_x,pos_y,pos_z,ms"


class TracksTable:
    """Each frame's rows reach the file at once, and whole or not at all."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("xb", buffering=0)
        self._append(f"{HEADER}\n")

    def write(self, number: int, stamp: int, result: TrackResult) -> None:
        seconds, fraction = divmod(abs(stamp), SECOND)
        start = f"{number},{'-' if stamp < 0 else ''}{seconds}.{fraction:09d}"
        self._append("".join(f"{start},{_cells(tracked)},{result.ms:.2f}\n" for tracked in result.objects))

    def close(self) -> None:
        self._file.close()

    def _append(self, text: str) -> None:
        data, end = text.encode(), self._file.tell()
        with naming(self._path):
            try:
                while data:
                    data = data[self._file.write(data) :]
            except OSError:
                self._file.truncate(end)
                raise


def _cells(tracked: TrackedObject) -> str:
    box = _numbers(tracked.bbox, ".0f") if tracked.bbox else ",,,"
    position = _numbers(tracked.position.point, ".4f") if tracked.position else ",,"
    extent = _numbers(tracked.extent, ".2f")
    return f"{tracked.id},{tracked.state.value},{tracked.confidence:.3f},{box},{extent},{position}"


def _numbers(values: Iterable[float], layout: str) -> str:
    return ",".join(format(value, layout) for value in values)
