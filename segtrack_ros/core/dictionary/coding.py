"""Algorithm 1: sparse coding and the online update. Templates are the rows of `atoms`, the slides' D transposed."""

import math

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel

_STEPS = 24


def sparse_codes(atoms: Array, vectors: Array, sparsity: float, steps: int = _STEPS) -> tuple[Array, Array]:
    """For each y, the c >= 0 that minimises |y - Dc|^2 / 2 + sparsity |c|_1, and |y|^2 - |y - Dc|^2.

    atoms: K x L float32; vectors: N x L float32. Returns N x K codes and the N explained energies.
    """
    codes, explained = np.empty((len(vectors), len(atoms)), np.float32), np.empty(len(vectors), np.float32)
    _descend_all(atoms @ atoms.T, vectors @ atoms.T, sparsity, steps, codes, explained)
    return codes, explained


@kernel
def _descend_all(gram: Array, products: Array, sparsity: float, steps: int, codes: Array, explained: Array) -> None:
    for n in range(len(products)):
        explained[n] = _descend(gram, products[n], sparsity, steps, codes[n])


@kernel
def _descend(gram: Array, products: Array, sparsity: float, steps: int, code: Array) -> float:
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


@kernel
def update_atoms(samples: Array, sparsity: float, atoms: Array, inverse: Array, products: Array, codes: Array) -> None:
    """In place, for each sample: find its code, then update C (`inverse`), Y (`products`) and D (`atoms`)."""
    count, length = atoms.shape
    gram, matches, gain = np.empty((count, count), np.float32), np.empty(count, np.float32), np.empty(count)
    for n in range(len(samples)):
        sample, code = samples[n], codes[n]
        for i in range(count):
            matches[i] = _dot(atoms[i], sample)
            for j in range(i + 1):
                gram[i, j] = gram[j, i] = _dot(atoms[i], atoms[j])
        _descend(gram, matches, sparsity, _STEPS, code)

        divisor = 1.0
        for i in range(count):
            gain[i] = 0
            for j in range(count):
                gain[i] += inverse[i, j] * code[j]
            divisor += gain[i] * code[i]
        for i in range(count):
            for j in range(count):
                inverse[i, j] -= gain[i] * gain[j] / divisor
            for index in range(length):
                products[i, index] += code[i] * sample[index]
        _solve_atoms(inverse, products, atoms)


@kernel
def _solve_atoms(inverse: Array, products: Array, atoms: Array) -> None:
    """D = Y C, scaled to unit norm. The slides print the factors the other way round."""
    count, length = atoms.shape
    atom = np.empty(length)
    for i in range(count):
        atom[:] = 0
        for j in range(count):
            factor = inverse[i, j]
            for index in range(length):
                atom[index] += factor * products[j, index]
        energy = 1e-20
        for index in range(length):
            energy += atom[index] * atom[index]
        scale = 1 / math.sqrt(energy)
        for index in range(length):
            atoms[i, index] = atom[index] * scale


@kernel
def _dot(first: Array, second: Array) -> float:
    total = np.float32(0)
    for index in range(len(first)):
        total += first[index] * second[index]
    return float(total)
