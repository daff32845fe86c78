import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Lasso

from segtrack_ros.core.dictionary.coding import sparse_codes


def problem(seed, count, likeness):
    rng = np.random.default_rng(seed)
    atoms = rng.standard_normal((count, 60)) + likeness * rng.standard_normal(60)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    vector = rng.standard_normal(count).clip(-0.2, None) @ atoms + 0.03 * rng.standard_normal(60)
    return atoms.astype(np.float32), (vector / np.linalg.norm(vector)).astype(np.float32)


def lasso(atoms, vector, sparsity):
    model = Lasso(sparsity / len(vector), positive=True, fit_intercept=False, tol=1e-10, max_iter=100_000)
    return model.fit(atoms.T.astype(float), vector.astype(float)).coef_


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 1000), st.integers(1, 25), st.floats(0, 2), st.floats(0.01, 0.3))
def test_converged_codes_are_scikit_learns(seed, count, likeness, sparsity):
    atoms, vector = problem(seed, count, likeness)
    codes, explained = sparse_codes(atoms, vector[None], sparsity, steps=20_000)
    assert codes[0] == pytest.approx(lasso(atoms, vector, sparsity), abs=1e-3)
    assert explained[0] == pytest.approx(1 - np.square(vector - codes[0] @ atoms).sum(), abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_the_default_steps_come_close_on_templates_that_are_alike(seed):
    atoms, vector = problem(seed, 25, likeness=3)
    best = 1 - np.square(vector - lasso(atoms, vector, 0.05) @ atoms).sum()
    assert sparse_codes(atoms, vector[None], 0.05)[1][0] == pytest.approx(best, abs=0.03)


def test_orthogonal_templates_give_soft_thresholding():
    codes, _ = sparse_codes(np.eye(3, dtype=np.float32), np.float32([[0.8, 0.05, -0.5]]), 0.1)
    assert codes[0] == pytest.approx([0.7, 0, 0], abs=1e-6)


def test_blank_templates_explain_nothing():
    codes, explained = sparse_codes(np.zeros((2, 3), np.float32), np.float32([[1, 0, 0]]), 0.0)
    assert not codes.any() and explained[0] == 0
