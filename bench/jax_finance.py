"""JAX's twins of finance.go."""

import math
from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array
from peer_jax import jit, rand
from timing import Modes

STEPS, LENGTH, WINDOW = 252, 8192, 21


def asian_option(paths: int) -> Modes:
    """A scan, with some steps unrolled into each kernel."""

    def step(state: tuple[Array, Array], key: Array) -> tuple[tuple[Array, Array], None]:
        log = state[0] + jax.random.normal(key, (paths,)) * (0.2 / math.sqrt(STEPS)) + 0.03 / STEPS
        return (log, state[1] + jnp.exp(log)), None

    def price(key: Array) -> tuple[Array, Array]:
        (_, total), _ = jax.lax.scan(step, (jnp.zeros(paths), jnp.zeros(paths)), jax.random.split(key, STEPS), unroll=12)
        paid = jnp.maximum(total * (100 / STEPS) - 100, 0) * math.exp(-0.05)
        return paid.mean(), paid.std() / math.sqrt(paths)

    return jit(price, jax.random.key(0))


def rolling_std(x: Array) -> Array:
    """Two passes over shifted slices, which fuse into one kernel."""
    slices = [x[:, i : LENGTH - WINDOW + 1 + i] for i in range(WINDOW)]
    mean = sum(slices[1:], slices[0]) / WINDOW
    squares = [jnp.square(s - mean) for s in slices]
    return jnp.sqrt(sum(squares[1:], squares[0]) / (WINDOW - 1))


WORKLOADS: dict[str, Callable[[int], Modes]] = {
    "asian-option": asian_option,
    "rolling-std": lambda n: jit(rolling_std, rand(n, LENGTH)),
}
