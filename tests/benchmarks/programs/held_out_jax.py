"""A held-out JAX program. Do not read it while you work on the rules that it scores."""

import jax
import jax.numpy as jnp
import numpy as np
from common import dispatch, main_part


def react(_: int, u: jax.Array) -> jax.Array:
    around = sum(jnp.roll(u, shift, axis) for shift in (-1, 1) for axis in (0, 1))
    return u + 0.1 * (around - 4 * u) + 0.01 * u * (1 - u)


def jax_reaction() -> float:
    """Runs a large stencil in a compiled loop."""
    advance = jax.jit(lambda u: jax.lax.fori_loop(0, 100, react, u))
    u = jax.device_put(np.random.default_rng(0).random((8192, 8192), np.float32))
    u = advance(u).block_until_ready()
    with main_part():
        for _ in range(15):
            u = advance(u)
        u.block_until_ready()
    return float(np.asarray(u).mean())


dispatch(jax_reaction)
