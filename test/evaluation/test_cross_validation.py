from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from segtrack_ros.core.config import TrackerConfig


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return import_module("cross_validation")


def test_a_sequence_has_no_say_in_the_settings_that_it_is_scored_with(script):
    scores = np.array([[0.5, 0.5, 0.5], [0.9, 0.4, 0.4]])
    held_out, chosen = script.cross_validate(scores, folds=3)
    assert chosen.tolist() == [0, 1, 1] and held_out.tolist() == [0.5, 0.4, 0.4]


@pytest.mark.parametrize(("grid", "count"), [(False, 4), (True, 6)])
def test_each_configuration_is_tried_once_and_the_current_one_first(script, grid, count):
    config = TrackerConfig()
    options = dict(script.values_to_try(text, config) for text in ("dictionary.atoms", "seed=[0, 1]"))
    changes = list(script.candidates(config, options, grid).values())
    assert len(changes) == count and changes[0] == {}
