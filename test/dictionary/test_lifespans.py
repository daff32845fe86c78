import numpy as np
import pytest
from sklearn.decomposition import DictionaryLearning
from sklearn.linear_model import Ridge

from segtrack_ros.core.dictionary.classifier import _RIDGE, Classifier
from segtrack_ros.core.dictionary.coding import sparse_codes
from segtrack_ros.core.dictionary.lifespans import PRIOR, LongDictionary, MiddleDictionary, ShortDictionary


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


def batch_solve(codes, samples, prior_atoms):
    """Least squares over all samples at once, with the prior templates as further samples."""
    design = np.vstack([*codes, np.sqrt(PRIOR) * np.eye(len(prior_atoms))])
    return unit(np.linalg.lstsq(design, np.vstack([*samples, np.sqrt(PRIOR) * prior_atoms]), rcond=None)[0])


def explained(atoms, samples):
    return sparse_codes(atoms, samples, 0.05, steps=500)[1].mean()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_online_update_equals_a_batch_solve(rng):
    start, frames = unit(rng.random((5, 30))), unit(rng.random((200, 4, 30)))
    dictionary = LongDictionary(start, 0.05)
    codes = [dictionary.learn(frame) for frame in frames]
    assert dictionary.atoms == pytest.approx(batch_solve(codes, frames, start), abs=1e-4)


def test_the_middle_dictionary_equals_a_batch_solve_over_the_later_half(rng):
    frames = unit(rng.random((300, 4, 30)))
    dictionary, codes, first = MiddleDictionary(unit(rng.random((5, 30))), 0.05), [], 1
    for frame in frames:
        before = dictionary.atoms.copy()
        codes.append(dictionary.learn(frame))
        if dictionary.blocks[0].first_frame != first:
            first, prior = dictionary.blocks[0].first_frame, before
    assert 0.42 * 300 <= first <= 150
    assert dictionary.atoms == pytest.approx(batch_solve(codes[first - 1 :], frames[first - 1 :], prior), abs=1e-4)


def test_the_middle_dictionarys_memory_is_bounded(rng):
    dictionary, frame = MiddleDictionary(unit(rng.random((2, 4))), 0.05), unit(rng.random((1, 4)))
    for _ in range(5000):
        dictionary.learn(frame)
        assert len(dictionary.blocks) <= 6


def test_the_learner_fits_as_well_as_scikit_learns(rng):
    truth = unit(rng.standard_normal((4, 30)))
    samples = unit(truth[rng.integers(4, size=600)] + 0.04 * rng.standard_normal((600, 30)))
    start = unit(truth + 0.3 * rng.standard_normal(truth.shape))
    dictionary = LongDictionary(start, 0.05)
    dictionary.learn(samples)
    peer = DictionaryLearning(4, alpha=0.05, fit_algorithm="cd", positive_code=True, max_iter=15, random_state=0)
    peer.set_params(transform_algorithm="lasso_cd", dict_init=start.astype(float), code_init=np.zeros((200, 4)))
    reference = explained(unit(peer.fit(samples[:200].astype(float)).components_), samples)
    assert explained(start, samples) < 0.5 < 0.9 < reference
    assert explained(dictionary.atoms, samples) > reference - 0.02


def test_each_dictionary_remembers_its_own_span(rng):
    poses = np.eye(4, 30) + 0.15 * np.eye(1, 30, 29)
    start = unit(poses + 0.3 * poses.sum(axis=0))
    dictionaries = [kind(start, 0.05) for kind in (ShortDictionary, MiddleDictionary, LongDictionary)]
    for pose in [0] * 30 + [1] * 69 + [2]:
        for dictionary in dictionaries:
            dictionary.learn(unit(poses[pose] + 0.01 * rng.standard_normal((4, 30))))
    short, middle, long = ([explained(d.atoms, unit(poses[[pose]])) for pose in range(3)] for d in dictionaries)
    assert short[2] > 0.95 and max(short[:2]) < 0.1
    assert middle[1] > 0.95
    assert min(long[:2]) > 0.95


def test_the_classifier_converges_to_scikit_learns_ridge_regression(rng):
    vectors, labels = unit(rng.standard_normal((5, 40, 20))), rng.random((5, 40))
    classifier = Classifier(20)
    for batch in zip(vectors, labels, strict=True):
        classifier.learn(*batch)
    peer = Ridge(_RIDGE * 200, fit_intercept=False).fit(vectors.reshape(200, 20), labels.ravel())
    assert classifier.weights == pytest.approx(peer.coef_, abs=0.01)
