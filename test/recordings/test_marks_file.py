import numpy as np
import pytest

from segtrack_ros.core.errors import InputError
from segtrack_ros.core.mark import Mark
from segtrack_ros.recordings.files.marks_file import read_marks_file, write_marks_file
from segtrack_ros.recordings.files.mask_files import write_labels

BOX = "box: [1, 2, 30, 40]"
LABELS = np.zeros((40, 60), np.uint8)
LABELS[5:15, 5:15], LABELS[20:30, 30:50] = 1, 3


@pytest.fixture
def read(tmp_path):
    write_labels(tmp_path / "two.png", LABELS)
    write_labels(tmp_path / "one.png", LABELS * (LABELS == 3))

    def read(*entries):
        (tmp_path / "marks.yaml").write_text("".join(f"- {{{entry}}}\n" for entry in entries), encoding="utf-8")
        return read_marks_file(tmp_path / "marks.yaml")

    return read


def test_a_mark_without_an_id_is_never_corrected_by_another_and_names_reach_every_entry(read):
    entries = read(f"frame: 0, {BOX}", f"frame: 9, id: 1, name: car, {BOX}", f"frame: 5, id: 1, {BOX}")
    assert [(one.frame, one.mark.id, one.mark.name) for one in entries] == [(0, 2, None), (5, 1, "car"), (9, 1, "car")]


def test_values_are_read_as_they_are_written(read):
    (entry,) = read("frame: 00120, id: 010, name: no, box: [010, 2.5, 30, 4e1], points: [[010, 3]], mask: null")
    mark = entry.mark
    assert (entry.frame, mark.id, mark.name, mark.box, mark.points) == (120, 10, "no", (10, 2.5, 30, 40), [(10, 3)])


def test_a_masks_own_ids_count_only_where_it_has_several(read):
    entries = read("frame: 0, mask: two.png", "frame: 1, id: 3, mask: two.png", "frame: 2, mask: one.png")
    assert [entry.mark.id for entry in entries] == [1, 3, 3, 2]
    assert np.array_equal([entry.unpacked().mask for entry in entries], [n == LABELS for n in (1, 3, 3, 3)])


def test_what_is_written_reads_back(read, tmp_path):
    entries = read("frame: 0, mask: two.png, name: 'null'", f"frame: 8, name: Fußgänger, {BOX}, points: [[1.5, 2]]")
    write_marks_file(tmp_path / "copy/marks.yaml", entries)
    copies = read_marks_file(tmp_path / "copy/marks.yaml")
    before, after = ([(one.frame, vars(one.mark), one.mask_png) for one in marks] for marks in (entries, copies))
    assert before == after


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (f"fram: 1, {BOX}", "did you mean 'frame'"),
        (f"frame: 1, {BOX}, background-points: [[1, 2]]", "did you mean 'background_points'"),
        (BOX, "frame is missing"),
        (f"frame: -1, {BOX}", "whole number"),
        (f"frame: 1.5, {BOX}", "whole number"),
        (f"frame: 1, id: 0, {BOX}", "1 to 255"),
        (f"frame: 1, name: [a], {BOX}", "one line of text"),
        ("frame: 1, background_points: [[1, 2]]", "nothing is marked"),
        ("frame: 1, box: [1, 2, 3]", "four numbers"),
        ("frame: 1, points: [41, 20]", "x, y pairs"),
        ("frame: 1, points: [[41, 20, 1]]", "x, y pairs"),
        ("frame: 1, id: 2, mask: two.png", "objects 1, 3, but not 2"),
        (f"frame: 0, id: 1, {BOX}", "already has a mark on frame 0"),
        (f"frame: 1, id: 1, name: bus, {BOX}", "'bus' here, but 'car' before"),
    ],
)
def test_an_error_names_its_entry(read, entry, reason):
    with pytest.raises(InputError, match=f"marks.yaml, entry 2: .*{reason}"):
        read(f"frame: 0, id: 1, name: car, {BOX}", entry)


def test_no_marks_and_too_many_objects_are_refused(read):
    with pytest.raises(InputError, match="a YAML list"):
        read()
    with pytest.raises(InputError, match="entry 33: at most 32"):
        read(*(f"frame: {frame}, {BOX}" for frame in range(300)))


def test_clicks_are_small_strokes_that_keep_their_own_pixels():
    on, off = Mark(points=np.array([[10.9, 5]]), background_points=[(11, 5), (0, 0)]).strokes(60, 40)
    assert on[5, 10] and off[5, 11] and off[0, 0] and not (on & off).any() and 9 <= on.sum() <= 25


@pytest.mark.parametrize(
    ("mark", "reason"),
    [
        (Mark(points=[(60, 0)]), "outside"),
        (Mark(points=[(np.nan, 0)]), "outside"),
        (Mark(points=(3, 4)), "x, y pairs"),
        (Mark(points=[], background_points=[(3, 4)]), "nothing is marked"),
        (Mark(points=[(3, 4)], background_points=[(3, 4)]), "on both"),
        (Mark(points=[(3, 4)], mask=LABELS), "not both"),
        (Mark(points=[(3, 4)], name=7), "must be text"),
    ],
)
def test_clicks_and_names_are_checked(mark, reason):
    with pytest.raises(InputError, match=reason):
        mark.check(60, 40)
