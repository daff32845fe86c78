import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import fractional_matrix_power
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel

from segtrack_ros.core.arrays import sigmoid
from segtrack_ros.core.config import LearnerSettings
from segtrack_ros.core.segmentation.ivm import ImportVectorMachine, gaussian_kernel

SETTINGS = LearnerSettings(regularisation=1e-3, import_vectors=32)
GAP, SPREAD = 0.8, 0.4


def two_gaussians(count, seed=0, centre=0.0):
    labels = np.arange(count) % 2 == 0
    samples = np.random.default_rng(seed).normal(centre, SPREAD, (count, 2))
    samples[:, 0] += GAP * (labels - 0.5)
    return samples.astype(np.float32), labels


def machine_for(samples, labels, settings=SETTINGS):
    return ImportVectorMachine(samples, labels, settings, np.random.default_rng(0))


def converge(machine):
    for _ in range(15):
        machine.improve(candidates=0, additions=0)


def logistic_regression_posterior(machine, samples, labels):
    vectors = machine.import_vectors.astype(float)
    design = rbf_kernel(samples, vectors, gamma=1) @ fractional_matrix_power(rbf_kernel(vectors, gamma=1), -0.5)
    strength = 1 / (len(samples) * SETTINGS.regularisation)
    model = LogisticRegression(C=strength, fit_intercept=False, tol=1e-9, max_iter=5000).fit(design, labels)
    return model.predict_proba(design)[:, 1]


def test_the_kernel_is_gaussian():
    samples, _ = two_gaussians(40)
    assert gaussian_kernel(samples[:7], samples) == pytest.approx(rbf_kernel(samples[:7], samples, gamma=1), abs=1e-5)


def test_with_fixed_import_vectors_it_is_logistic_regression():
    samples, labels = two_gaussians(400)
    machine = machine_for(samples, labels)
    converge(machine)
    expected = logistic_regression_posterior(machine, samples, labels)
    assert sigmoid(machine.logits(samples)) == pytest.approx(expected, abs=2e-3)


def test_a_converged_incremental_fit_is_the_batch_fit():
    samples, labels = two_gaussians(600)
    machine = machine_for(samples[:100], labels[:100])
    for start in range(100, 600, 100):
        machine.update(samples[start : start + 100], labels[start : start + 100], capacity=600)
    converge(machine)
    posterior = sigmoid(machine.logits(samples))
    assert posterior == pytest.approx(logistic_regression_posterior(machine, samples, labels), abs=2e-3)
    assert np.abs(posterior - sigmoid(machine_for(samples, labels).logits(samples))).mean() < 0.02


def test_two_gaussians_get_their_true_posterior_from_few_import_vectors():
    machine = machine_for(*two_gaussians(3000))
    unseen, _ = two_gaussians(500, seed=1)
    truth = sigmoid(GAP * unseen[:, 0] / SPREAD**2)
    assert np.abs(sigmoid(machine.logits(unseen)) - truth).mean() < 0.03
    assert len(machine.import_vectors) <= 15


@pytest.mark.parametrize("forget", ["random", "cook"])
def test_it_follows_a_drift_in_bounded_memory(forget):
    machine = machine_for(*two_gaussians(200), SETTINGS.updated({"forget": forget}))
    for step in range(1, 61):
        machine.update(*two_gaussians(100, seed=step, centre=0.1 * step), capacity=300)
        assert len(machine.samples) <= 300
        assert len(machine.import_vectors) <= SETTINGS.import_vectors
    unseen, labels = two_gaussians(500, seed=99, centre=6.0)
    assert ((machine.logits(unseen) > 0) == labels).mean() > 0.75  # Bayes: 0.84
    assert np.median(machine.import_vectors) > 3  # those of the first frames have made way


def test_permanent_training_vectors_stay():
    samples, labels = two_gaussians(50)
    machine = machine_for(samples, labels)
    for step in range(1, 10):
        machine.update(*two_gaussians(100, seed=step), capacity=150, permanent=50)
    assert np.array_equal(machine.samples[:50], samples)


@given(seed=st.integers(0, 999), scale=st.sampled_from([0.0, 1e-3, 1.0, 30.0]), share=st.floats(0, 1))
def test_any_data_gives_finite_logits(seed, scale, share):
    rng = np.random.default_rng(seed)
    samples, labels = (scale * rng.normal(size=(60, 3))).astype(np.float32), rng.random(60) < share
    machine = machine_for(samples, labels)
    machine.update(samples, ~labels, capacity=80)
    assert np.isfinite(machine.logits(samples)).all()
