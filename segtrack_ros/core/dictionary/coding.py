"""Sparse coding: step 1 of Algorithm 1. Templates are the rows of `atoms`, the slides' D transposed."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel

STEPS = 24


def sparse_codes(atoms: Array, vectors: Array, sparsity: float, steps: int = STEPS) -> tuple[Array, Array]:
    """For each y, the c >= 0 that minimises |y - Dc|^2 / 2 + sparsity |c|_1, and |y|^2 - |y - Dc|^2.

    atoms: K x L float32; vectors: N x L float32. Returns N x K codes and the N explained energies.
    """
    codes, explained = np.empty((len(vectors), len(atoms)), np.float32), np.empty(len(vectors), np.float32)
    _descend_all(atoms @ atoms.T, vectors @ atoms.T, sparsity, steps, codes, explained)
    return codes, explained


@kernel
def _descend_all(gram: Array, products: Array, sparsity: float, steps: int, codes: Array, explained: Array) -> None:
    for n in range(len(products)):
        explained[n] = descend(gram, products[n], sparsity, steps, codes[n])


@kernel
def descend(gram: Array, products: Array, sparsity: float, steps: int, code: Array) -> float:
    """Greedy coordinate descent from D'D and D'y. Fills `code` and returns the explained energy."""
    slopes = products.copy()  # D'(y - Dc)
    code[:] = 0
    for _ in range(steps):
        best, best_change, best_size = 0, 0.0, 1e-12
        for atom in range(len(code)):
            change = max((slopes[atom] - sparsity) / (gram[atom, atom] + 1e-9), -code[atom])
            size = change * change * gram[atom, atom]
            if size > best_size:
                best, best_change, best_size = atom, change, size
        if best_change == 0:
            break
        code[best] += best_change
        for atom in range(len(code)):
            slopes[atom] -= np.float32(best_change) * gram[best, atom]
    explained = 0.0
    for atom in range(len(code)):
        explained += code[atom] * (products[atom] + slopes[atom])
    return explained
