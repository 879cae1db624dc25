"""JAX programs."""

from typing import List

import jax
import jax.numpy as jnp
import numpy as np
from common import dispatch, main_part


def loss(layers: List[jax.Array], x: jax.Array) -> jax.Array:
    y = x
    for layer in layers:
        y = jnp.tanh(y @ layer)
    return jnp.mean((y - x) ** 2)


@jax.jit
def update(layers: List[jax.Array], x: jax.Array) -> List[jax.Array]:
    return [layer - 0.1 * slope for layer, slope in zip(layers, jax.grad(loss)(layers, x))]


def normal(*shape: int) -> jax.Array:
    return jax.device_put(np.random.default_rng(0).standard_normal(shape, np.float32) / 50)


def jax_training() -> float:
    """Trains wide layers with a compiled step."""
    layers, x = [normal(2048, 2048) for _ in range(3)], normal(16384, 2048)
    layers = jax.block_until_ready(update(layers, x))
    with main_part():
        for _ in range(80):
            layers = update(layers, x)
        jax.block_until_ready(layers)
    return float(np.asarray(layers[0]).sum())


def jax_springs() -> float:
    """Steps a few springs with no jit."""
    x, v = normal(512), normal(512)
    (x - 0.01 * jnp.sin(x) + v).block_until_ready()
    with main_part():
        for _ in range(2000):
            v = v - 0.01 * jnp.sin(x)
            x = x + 0.01 * v
        return float(np.asarray(x).sum())


def count_words(lines: List[str]) -> np.ndarray:
    counts = np.zeros((len(lines), 512), np.float32)
    for row, line in enumerate(lines):
        for word in line.split():
            counts[row, sum(word.encode()) % 512] += 1
    return counts


def jax_bag_of_words() -> float:
    """Turns text into features for each step."""
    lines = [" ".join(f"w{i * j}" for j in range(60)) for i in range(1024)]
    layers = jax.block_until_ready(update([normal(512, 512)] * 2, count_words(lines[:512])))
    with main_part():
        for i in range(60):
            layers = update(layers, count_words(lines[8 * i : 8 * i + 512]))
        return float(np.asarray(layers[0]).sum())


dispatch(jax_training, jax_springs, jax_bag_of_words)
