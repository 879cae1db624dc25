"""CuPy programs."""

import cupy as cp
import numpy as np
from common import FIXED, dispatch, main_part


def cupy_logistic() -> float:
    """Iterates a map with the memory pool turned off."""
    if not FIXED:
        cp.cuda.set_allocator(None)
    x = cp.linspace(0.1, 0.9, 1 << 23, dtype=cp.float32)
    float((2.9 * x * (1 - x)).sum())
    with main_part():
        for _ in range(200):
            x = 2.9 * x * (1 - x)
        return float(x.sum())


def cupy_spectral() -> float:
    """Diffuses a large field in Fourier space."""
    field = cp.asarray(np.random.default_rng(0).random((4096, 4096), dtype=np.float32))
    damping = cp.full((4096, 2049), 0.999, dtype=cp.float32)

    def advance(field: cp.ndarray, steps: int) -> float:
        for _ in range(steps):
            field = cp.tanh(cp.fft.irfft2(cp.fft.rfft2(field) * damping))
        return float(field[0, 0])

    advance(field, 2)
    with main_part():
        return advance(field, 600)


def cupy_power_method() -> float:
    """Finds an eigenvalue in a set number of steps."""
    matrix = cp.asarray(np.random.default_rng(0).random((8192, 8192), dtype=np.float32))

    def iterate(steps: int) -> float:
        vector = cp.ones(8192, dtype=cp.float32)
        for _ in range(steps):
            vector = matrix @ vector
            largest = vector.max()
            vector /= largest if FIXED else float(largest)
        return float(largest)

    iterate(2)
    with main_part():
        return iterate(1500)


dispatch(cupy_logistic, cupy_spectral, cupy_power_method)
