import importlib

import pytest

from segtrack_ros import InputError, Tracker, TrackerConfig
from segtrack_ros.core.config import PRESETS


def test_a_dotted_name_changes_one_value_of_a_copy():
    config = TrackerConfig()
    changed = config.updated({"crf.spatial": 7})
    assert [
        (name, value) for name, value, rule in changed.entries() if (name, value, rule) not in config.entries()
    ] == [("crf.spatial", 7.0)]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"crf.spacial": 1.0}, "did you mean 'crf.spatial'"),
        ({"crf.spatial": -1}, "crf.spatial must be from 0 to 100"),
        ({"crf.spatial": float("nan")}, "crf.spatial must be from"),
        ({"threads": 1.5}, "threads must be a whole number"),
        ({"threads": True}, "threads must be a whole number"),
        ({"flow.method": "lk"}, "flow.method takes dis, tvl1"),
        ({f"views.{name}": 0 for name in vars(TrackerConfig().views)}, "at least one view"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(InputError, match=message):
        TrackerConfig().updated(values)


def test_presets_differ_and_an_unknown_one_lists_them():
    assert len({TrackerConfig.preset(name) for name in PRESETS}) == len(PRESETS)
    with pytest.raises(InputError, match="default, deep, paper, dictionary"):
        TrackerConfig.preset("best")


def test_every_view_weight_has_its_module():
    for name in vars(TrackerConfig().views):
        assert importlib.import_module(f"segtrack_ros.core.segmentation.views.{name}").MEMORY > 0


def test_a_fixed_setting_cannot_change_in_a_tracker():
    tracker = Tracker()
    with pytest.raises(InputError, match="seed cannot change"):
        tracker.config = tracker.config.updated({"seed": 1})


def test_the_deep_preset_without_a_network_is_an_error():
    with pytest.raises(InputError, match="needs a network"):
        Tracker(TrackerConfig.preset("deep"))
