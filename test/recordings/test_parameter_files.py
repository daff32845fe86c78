import pytest

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.parameter_files import read_parameters


def read(tmp_path, text):
    (tmp_path / "c.yaml").write_text(text)
    return read_parameters(tmp_path / "c.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "crf.spatial: 2e-3",
        "crf: {spatial: 0.002}",
        "/**: {ros__parameters: {crf: {spatial: 0.002}}}",
        "renamed: {ros__parameters: {crf.spatial: 0.002}}",
        "robot: {segtrack: {ros__parameters: {crf.spatial: 0.002}}, camera: {ros__parameters: {gain: 3}}}",
        "/robot/segtrack: {ros__parameters: {crf.spatial: 0.002}}\n/**: {ros__parameters: {crf.spatial: 5}}",
    ],
)
def test_plain_and_ros_forms(tmp_path, text):
    assert read(tmp_path, text) == {"crf.spatial": 0.002}


@pytest.mark.parametrize("text", ["", "# nothing\n", "/**:\n  ros__parameters:\n    # seed: 1\n"])
def test_a_file_that_sets_nothing(tmp_path, text):
    assert read(tmp_path, text) == {}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("segtrack: {ros_parameters: {seed: 1}}", "did you mean 'ros__parameters'"),
        ("segtrack: {ros__parameters: {}, seed: 1}", "segtrack.seed is outside"),
        ("a: {ros__parameters: {seed: 1}}\nb: {ros__parameters: {seed: 2}}", "one section for the node segtrack"),
        ("crf.spatial: 1\ncrf: {spatial: 2}", "given twice"),
        ("segtrack:\n  ros__parameters:\n    seed:3", "not 'seed:3'"),
        ("- seed", "name: value"),
        ("a: &a {b: *a}", "its aliases stand for more than"),
    ],
)
def test_an_unclear_file_is_refused(tmp_path, text, reason):
    with pytest.raises(InputError, match=reason):
        read(tmp_path, text)
