import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segtrack_ros.core.config import CrfSettings
from segtrack_ros.core.segmentation.crf import Crf, discrimination, minimum_cut, temporal_logits, typical_length


def energy(labels, unary, pairs, costs):
    return -unary[labels].sum() + costs[labels[pairs[:, 0]] != labels[pairs[:, 1]]].sum()


@given(seed=st.integers(0, 9999), nodes=st.integers(2, 9), strength=st.floats(0, 4))
def test_the_cut_has_the_least_energy_of_all_labellings(seed, nodes, strength):
    rng = np.random.default_rng(seed)
    pairs = np.array(list(itertools.combinations(range(nodes), 2)), np.int32)
    pairs = pairs[rng.random(len(pairs)) < 0.5]
    unary, costs = rng.normal(0, 2, nodes).astype(np.float32), (strength * rng.random(len(pairs))).astype(np.float32)
    least = min(energy(np.array(each), unary, pairs, costs) for each in itertools.product([False, True], repeat=nodes))
    assert energy(minimum_cut(unary, pairs, costs), unary, pairs, costs) == pytest.approx(least, abs=1e-4)


class Chain(SimpleNamespace):
    borders = np.array([[0, 1], [1, 2]], np.int32), np.array([4, 4], np.float32)

    def __len__(self):
        return 3


def test_a_posterior_is_conditioned_on_the_neighbours_labels():
    crf = Crf(Chain(), None, CrfSettings(spatial=1.0, temporal=0.0, contrast=0.0))
    assert crf.classify(np.array([30, -0.5, 30], np.float32)) == pytest.approx([31, 1.5, 31], abs=1e-3)


def test_the_temporal_term_keeps_the_label_of_an_unchanged_superpixel_only():
    centres = np.array([[9, 0, 0, 0, 0], [-9, 0, 0, 0, 0], [0, 9, 0, 0, 0], [0, -9, 0, 0, 0]], np.float32)
    predicted = centres[[0, 1, 0, 3]]
    superpixels = SimpleNamespace(centres=centres, predicted=predicted, parents=np.array([0, 1, 0, -1]))
    assert temporal_logits(superpixels, np.array([True, False])) == pytest.approx([1, -1, -1, 0], abs=1e-4)


def test_the_spatial_term_fades_where_nothing_discriminates():
    assert discrimination(np.zeros(5)) == 0
    assert discrimination(np.array([-3.0, np.log(9)])) == pytest.approx(0.64)


def test_the_typical_border_length_is_the_beta_mode():
    assert typical_length(100 * np.random.default_rng(0).beta(3, 2, 50_000)) == pytest.approx(100 * 2 / 3, abs=1.5)
