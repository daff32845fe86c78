import numpy as np
import pytest

from segtrack_ros.core.config import LearnerSettings, ViewWeights
from segtrack_ros.core.segmentation.cotraining import CoTraining

LABELS = np.arange(1000) < 200


def trained(logits):
    """The `colour` features tell the labels; those of `layout` do not."""
    rng = np.random.default_rng(0)
    noise = rng.normal(0, 0.2, (2, 1000, 1)).astype(np.float32)
    features = {"colour": noise[0] + np.float32(1.5) * LABELS[:, None], "layout": noise[1]}
    models = CoTraining(ViewWeights(colour=0.5, layout=1.0), rng)
    models.learn(features, logits, LearnerSettings(), np.ones(1000))
    return models, features


def test_only_a_discriminating_view_counts():
    models, features = trained(np.where(LABELS, 5.0, -5.0))
    by_view = models.logits(features)
    assert not by_view["layout"].any()
    assert np.array_equal(by_view["colour"] > 0, LABELS)
    assert models.joint(by_view) == pytest.approx(0.5 * by_view["colour"])


def test_only_confident_predictions_are_learned():
    wrong_but_unsure = np.arange(1000) % 3 > 0
    models, features = trained(np.where(LABELS, 5.0, -5.0) * np.where(wrong_but_unsure, -0.1, 1))
    assert np.array_equal(models.logits(features)["colour"] > 0, LABELS)


def test_a_view_says_nothing_where_it_has_no_features():
    models, features = trained(np.where(LABELS, 5.0, -5.0))
    features["colour"][:10] = np.nan
    assert not models.logits(features)["colour"][:10].any()
