from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.outline import Outliner
from segtrack_ros.core.outline.barrier import barrier_distance
from segtrack_ros.core.outline.first_mask import Given, outliner_for
from segtrack_ros.core.outline.motion import Motion
from segtrack_ros.demo.scene import Scene
from segtrack_ros.evaluation.measures import jaccard
from segtrack_ros.evaluation.strokes import generated_strokes
from segtrack_ros.recordings.files.mask_files import read_annotation
from segtrack_ros.recordings.files.sequences import open_sequence

MARKS = {
    "box": lambda truth: Mark(box=Box.of_mask(truth)),
    "loose box": lambda truth: Mark(box=Box.of_mask(truth).grown(1.3)),
    "loop": generated_strokes,
    "stroke": lambda truth: Mark(object_strokes=generated_strokes(truth).object_strokes),
}


def outline(image, mark, disparity=None, later=None):
    return Outliner(image, mark, disparity).mask(later)


def line(shape, *points, width=3):
    return cv2.polylines(np.zeros(shape[:2], np.uint8), [np.array(points)], False, 1, width) > 0


@pytest.mark.parametrize("kind", MARKS)
@pytest.mark.parametrize("is_grey", [False, True])
def test_a_plain_object_is_outlined_closely(picture, kind, is_grey):
    image = cv2.cvtColor(picture.image, cv2.COLOR_BGR2GRAY) if is_grey else picture.image
    truth = picture.discs["right"]
    assert jaccard(outline(image, MARKS[kind](truth)), truth) > 0.93


@pytest.mark.parametrize("kind", ["box", "loop"])
def test_the_horse_is_told_from_its_cluttered_background(kind):
    shot = Scene()[0]
    assert jaccard(outline(shot.frame.left, MARKS[kind](shot.labels)), shot.labels > 0) > 0.8


@pytest.mark.parametrize("slacks", [(0.2, 0.2, 0.2, 0.2), (0.3, 0.05, 0.1, 0.25)])
def test_motion_or_depth_tells_the_horse_from_a_like_poster_in_a_loose_box(slacks):
    scene = Scene()
    frame, truth = scene[0].frame, scene[0].labels > 0
    x, y, w, h = Box.of_mask(truth)
    left, top, right, bottom = np.multiply(slacks, (w, h, w, h))
    mark = Mark(box=(x - left, y - top, w + left + right, h + top + bottom))
    for outliner, later in ((Outliner(frame.left, mark), scene[1].frame.left), (outliner_for(frame, mark, 0), None)):
        overlap = jaccard(outliner.mask(later), truth)
        assert overlap > 0.8
        assert outliner.expected_overlap == pytest.approx(overlap, abs=0.1)


def test_little_is_expected_of_a_box_around_nothing(picture):
    noise = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 255, (200, 320, 3), np.uint8), (0, 0), 2)
    mark = MARKS["loose box"](picture.discs["right"])
    outliners = [Outliner(image, mark) for image in (picture.image, noise, np.full_like(noise, 90))]
    for outliner in outliners:
        outliner.mask()
    disc, *nothing = (outliner.expected_overlap for outliner in outliners)
    assert disc > 0.85
    assert max(nothing) < 0.6
    assert Given(picture.discs["right"]).expected_overlap == 1


def test_disparity_finds_what_colour_cannot():
    rng = np.random.default_rng(0)
    image = cv2.GaussianBlur(rng.integers(0, 255, (200, 200, 3), np.uint8), (0, 0), 2)
    truth = line(image.shape, (60, 60), (60, 140), (140, 140), width=35)
    disparity = np.where(truth, 20, 10) + rng.normal(0, 0.3, truth.shape).astype(np.float32)
    disparity[rng.random(truth.shape) < 0.3] = np.nan
    mark = MARKS["box"](truth)
    assert jaccard(outline(image, mark), truth) < 0.7
    assert jaccard(outline(image, mark, disparity), truth) > 0.85


def test_own_motion_is_told_from_a_pan():
    noises = np.random.default_rng(0).integers(0, 255, (2, 200, 200), np.uint8)
    backdrop, coat = (cv2.GaussianBlur(noise, (0, 0), 2) for noise in noises)
    truth, allowed = line(coat.shape, (60, 60), (60, 140), (140, 140), width=35), np.pad(np.ones((130, 130), bool), 35)
    panned = np.roll(backdrop, 2, axis=1)
    later = np.where(np.roll(truth, 3, axis=0), np.roll(coat, 3, axis=0), panned)
    moving, still = (
        Motion.between(np.dstack([first] * 3), np.dstack([second] * 3), allowed)
        for first, second in ((np.where(truth, coat, backdrop), later), (backdrop, panned))
    )
    assert jaccard(moving.clarity * moving.stir > 0.4, truth) > 0.85
    assert (still.clarity * still.stir).max() < 0.1


def test_the_barrier_is_the_highest_wall_on_the_way_however_many_there_are():
    image, edge = np.zeros((21, 21), np.float32), np.pad(np.zeros((19, 19), bool), 1, constant_values=True)
    for inset, height in ((2, 5), (4, 9), (6, 7)):
        cv2.rectangle(image, (inset, inset), (20 - inset, 20 - inset), height)
    assert barrier_distance(image, edge)[10, :11].tolist() == [0, 0, 5, 5, 9, 9, 9, 9, 9, 9, 9]


def test_a_later_image_in_which_nothing_moved_changes_nothing(picture):
    mark = MARKS["box"](picture.discs["left"])
    assert np.array_equal(outline(picture.image, mark, later=picture.image), outline(picture.image, mark))


@pytest.mark.parametrize("value", [np.nan, 12.0])
def test_disparity_that_says_nothing_changes_nothing(picture, value):
    mark, disparity = MARKS["box"](picture.discs["left"]), np.full((200, 320), value, np.float32)
    assert np.array_equal(outline(picture.image, mark, disparity), outline(picture.image, mark))


def test_a_scribble_in_a_box_takes_away_its_surface_and_no_other(picture):
    box, discs = (25, 35, 250, 120), picture.discs
    assert jaccard(outline(picture.image, Mark(box=box)), discs["left"] | discs["right"]) > 0.9
    scribble = line(picture.image.shape, (210, 105), (260, 105), (210, 135), (260, 135), width=5)
    corrected = Mark(box=box, background_strokes=scribble)
    assert jaccard(outline(picture.image, corrected), discs["left"]) > 0.9


def test_a_loop_may_have_a_gap(picture):
    shape = picture.image.shape
    loop = line(shape, (250, 75), (185, 75), (185, 165), (285, 165), (285, 100))
    mark = Mark(object_strokes=line(shape, (233, 120), (237, 120)), background_strokes=loop)
    assert picture.overlap(outline(picture.image, mark), "right") > 0.93


def test_with_nothing_to_see_the_mask_is_the_middle_of_the_box():
    assert outline(np.full((100, 100), 90, np.uint8), Mark(box=(30, 20, 40, 50)))[33:57, 40:60].all()


def test_a_box_painted_over_is_refused():
    with pytest.raises(InputError, match="cover the whole box"):
        Mark(box=(10, 10, 5, 5), background_strokes=np.ones((200, 320), bool)).check(320, 200)


POINTS = st.tuples(st.integers(-5, 70), st.integers(-5, 45))
PATHS = st.none() | st.lists(POINTS, min_size=2, max_size=5)
BOXES = st.none() | st.tuples(st.floats(-9, 60), st.floats(-9, 36), st.floats(3, 80), st.floats(3, 50))


@settings(max_examples=20)
@given(BOXES, PATHS, PATHS, st.sampled_from([(40, 64), (40, 64, 3), (16, 900)]), st.sampled_from([1, 256]))
def test_any_valid_mark_is_honoured_and_gives_the_same_mask_again(box, on_path, off_path, shape, shades):
    image = np.random.default_rng(0).integers(0, shades, shape, np.uint8)
    on, off = (line(shape, *path, width=1) if path else np.zeros(shape[:2], bool) for path in (on_path, off_path))
    mark, later = Mark(box=box, object_strokes=on, background_strokes=off), np.roll(image, 1, axis=1) if box else None
    try:
        mark.check(*shape[1::-1])
    except InputError:
        assume(False)
    with np.errstate(divide="raise", invalid="raise"):
        outliner = Outliner(image, mark)
        mask = outliner.mask(later)
    assert 0 <= outliner.expected_overlap <= 1
    assert mask.any()
    assert mask[on].all()
    assert not mask[off & ~on].any()
    if box:
        assert (mask & ~on).sum() == (mask & ~on)[Box(*box).slices()].sum()
    if shades > 1 and not box:
        assert np.array_equal(mask, outline(image, mark, later=later))


def test_first_frames_of_real_sequences(shared_data):
    overlaps = []
    for folder in sorted((shared_data / "masks").iterdir())[::3]:
        truth = read_annotation(folder / "masks" / "00000.png") > 0
        image, later = islice(open_sequence(folder / "video.mp4").images(), 2)
        box, loop = MARKS["box"](truth), MARKS["loop"](truth)
        masks = outline(image, box), outline(image, box, later=later), outline(image, loop)
        overlaps.append([jaccard(mask, truth) for mask in masks])
    from_box, with_motion, from_loop = np.mean(overlaps, axis=0)
    assert from_box > 0.7
    assert with_motion > from_box + 0.02
    assert from_loop > 0.77
