import cv2
import numpy as np
import pytest

from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.evaluation.clip import Kind
from segtrack_ros.evaluation.datasets import choose_clips, find_clips
from segtrack_ros.evaluation.protocol import Protocol
from segtrack_ros.recordings.files.mask_files import write_labels


def write_images(folder, count, size=(32, 24)):
    """Each image's blue value is its number."""
    folder.mkdir(parents=True)
    for index in range(count):
        cv2.imwrite(str(folder / f"{index:05d}.png"), np.full((*size[::-1], 3), (index % 256, 9, 99), np.uint8))


def write_masks(folder, count):
    folder.mkdir(parents=True)
    for index in range(count):
        write_labels(folder / f"{index:05d}.png", np.pad(np.ones((4, 6), np.uint8), ((2, 18), (index, 26 - index))))


def write_otb(folder, images, text, name="groundtruth_rect.txt", **size):
    write_images(folder / "img", images, **size)
    (folder / name).write_bytes(text.encode())


def numbers(clip):
    return [int(frame.left.flat[0]) for frame, _ in clip.shots()]


@pytest.mark.parametrize(
    ("listing", "line", "split"),
    [
        ("480p/val.txt", "/JPEGImages/480p/cow/00000.jpg /Annotations/480p/cow/00000.png \n", "val"),
        ("2016/val.txt", "cow\n", "2016/val"),
    ],
)
def test_davis_as_distributed(tmp_path, listing, line, split):
    for name in ("bear", "cow"):
        write_images(tmp_path / "JPEGImages/480p" / name, 3)
        write_masks(tmp_path / "Annotations/480p" / name, 3)
    (tmp_path / "ImageSets" / listing).parent.mkdir(parents=True)
    (tmp_path / "ImageSets" / listing).write_text(line)
    assert [clip.name for clip in find_clips(tmp_path)] == ["bear", "cow"]
    [cow] = find_clips(tmp_path, split)
    assert cow.name == "cow" and [truth.box for _, truth in cow.shots()] == [Box(x, 2, 6, 4) for x in range(3)]
    with pytest.raises(InputError, match=f"no split 'test'; it has {listing[:-4]}"):
        find_clips(tmp_path, "test")


@pytest.mark.parametrize(
    ("values", "split", "ids"),
    [((1, 3), "2017/val", [1, 3]), ((1, 3), None, [1, 3]), ((1, 3), "2016/val", [1]), ((9, 250), None, [1])],
)
def test_objects_keep_their_ids_except_in_davis_2016_and_soft_edges_are_none(tmp_path, values, split, ids):
    write_images(tmp_path / "JPEGImages/480p/cow", 1)
    labels = np.pad(np.repeat(np.uint8([values] * 4), 3, axis=1), ((2, 18), (0, 26)))
    for folder in ("Annotations/480p/cow", "ImageSets/2016", "ImageSets/2017"):
        (tmp_path / folder).mkdir(parents=True)
    write_labels(tmp_path / "Annotations/480p/cow/00000.png", labels)
    for year in ("2016", "2017"):
        (tmp_path / "ImageSets" / year / "val.txt").write_text("cow")
    [(_, marks, truth)] = find_clips(tmp_path, split)[0].steps()
    assert [(mark.id, mark.mask.sum()) for mark in marks] == [(label, 24 / len(ids)) for label in ids]
    assert np.array_equal(truth.mask, labels > 0)


def test_nan_is_an_absent_object_and_an_empty_box_an_unlabelled_one(tmp_path):
    write_otb(tmp_path, 3, "1,1,5,5\nNaN,NaN,NaN,NaN\n0,0,0,0\n")
    flags = [(truth.is_scored, truth.is_in_view) for _, truth in find_clips(tmp_path)[0].shots()]
    assert flags == [(True, True), (True, False), (False, True)]


def test_otb_boxes_are_one_based_with_any_separator(tmp_path):
    write_otb(tmp_path, 4, "\ufeff1,2,5,6\r\n2\t2\t5\t6\r\n3 2 5 6\r\n0,0,0,0\r\n\r\n")
    [clip] = find_clips(tmp_path)
    assert [truth.box for _, truth in clip.shots()] == [Box(0, 1, 5, 6), Box(1, 1, 5, 6), Box(2, 1, 5, 6), None]


def test_otbs_irregular_sequences(tmp_path):
    two = "1,1,5,5\n" * 2
    write_otb(tmp_path / "David", 301, two)
    write_otb(tmp_path / "Diving", 3, two)
    for name, other in (("Human4", ""), ("Jogging", two)):
        write_otb(tmp_path / name, 2, two, "groundtruth_rect.2.txt")
        (tmp_path / name / "groundtruth_rect.1.txt").write_text(other)
    found = {clip.name: numbers(clip) for clip in find_clips(tmp_path)}
    assert found.pop("David") == [299 % 256, 300 % 256]
    assert found == {name: [0, 1] for name in ("Diving", "Human4", "Jogging.1", "Jogging.2")}


@pytest.mark.parametrize(
    ("images", "text", "message"),
    [
        (2, "1,1,5,5\n" * 3, "has 2 frames, but its ground truth has 3"),
        (3, "1,1,5,5\n" * 2, "more frames than the 2"),
        (2, "1,1,5,5\n1,1,5\n", "line 2: expected four numbers"),
        (2, "", "no sequence in"),
    ],
)
def test_ground_truth_that_does_not_fit_is_refused(tmp_path, images, text, message):
    write_otb(tmp_path, images, text)
    with pytest.raises(InputError, match=message):
        numbers(Protocol().applied(find_clips(tmp_path)[0]))


def test_a_misspelt_sequence_gets_a_suggestion(tmp_path):
    write_otb(tmp_path / "Lemming", 2, "1,1,5,5\n" * 2)
    with pytest.raises(InputError, match="closest are Lemming"):
        choose_clips(find_clips(tmp_path), ["lemming"])


def test_a_drives_objects_start_once_they_are_unoccluded_and_tall_enough(tmp_path):
    write_images(tmp_path / "left", 6)
    rows = ["frame id type occlusion x0 y0 x1 y1 Z", "0 7 Car 0 0 0 9 24 40", "1 7 Car 1 0 0 9 25 30"]
    rows += ["2 7 Car 0 1 0 9 25 20", "3 7 Car 2 0 0 9 30 10", "2 8 Tram 0 0 0 9 30 9", "3 8 Tram 0 0 0 9 30 9"]
    (tmp_path / "objects.tsv").write_text("\n".join(rows).replace(" ", "\t"))
    [clip] = find_clips(tmp_path)
    assert clip.name.endswith("/car7") and clip.kind is Kind.DRIVE and numbers(clip) == [2, 3, 4, 5]
    assert [truth.depth for _, truth in clip.shots()] == [20, 10, None, None]
    assert numbers(Protocol(until=4).applied(clip)) == [2, 3, 4]


def test_the_protocol_withholds_frames_colour_and_the_right_camera(tmp_path):
    write_images(tmp_path / "left", 7)
    write_images(tmp_path / "right", 7)
    write_masks(tmp_path / "masks", 7)
    [clip] = find_clips(tmp_path)
    shots = list(Protocol(every=3, grey=True).applied(clip).shots())
    assert [frame.stamp for frame, _ in shots] == pytest.approx([0, 0.1, 0.2])
    assert [truth.box.x for _, truth in shots] == [0, 3, 6]
    assert all(frame.left.ndim == frame.right.ndim == 2 for frame, _ in shots)
    assert all(frame.right is None for frame, _ in Protocol(mono=True).applied(clip).shots())


def test_another_sequence_follows_at_the_same_size_and_rate(tmp_path):
    write_otb(tmp_path / "a", 2, "1,1,5,5\n" * 2)
    write_otb(tmp_path / "b", 3, "1,1,5,5\n" * 3, size=(64, 64))
    joined = Protocol().applied(*find_clips(tmp_path))
    shots = list(joined.shots())
    assert numbers(joined)[:8] == [0, 1, 0, 1, 2, 1, 0, 1]
    assert [truth.is_foreign for _, truth in shots] == [False] * 2 + [True] * 200
    assert {frame.size for frame, _ in shots} == {(32, 24)} and shots[-1][0].stamp == pytest.approx(201 / 30)


def test_the_public_data_is_found(shared_data):
    assert [len(find_clips(shared_data / name)) for name in ("masks", "boxes")] == [30, 14]
    [cyclist] = choose_clips(find_clips(shared_data / "stereo"), ["kitti_0001/cyclist10"])
    frame, truth = next(cyclist.shots())
    assert (cyclist.first, truth.depth) == (33, 37.57) and frame.camera.baseline == pytest.approx(0.53, abs=0.01)
