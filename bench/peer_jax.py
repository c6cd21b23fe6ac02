"""JAX's side of `weft bench`. The work is in jax_*.py."""

from collections.abc import Callable

import jax
from jax import Array
from timing import Modes, device, serve


def rand(*shape: int, seed: int = 0) -> Array:
    return jax.random.uniform(jax.random.key(seed), shape)


def jit(work: Callable[..., object], *inputs: Array) -> Modes:
    compiled = jax.jit(work)
    for x in inputs:
        x.block_until_ready()
    return {"JAX": lambda: compiled(*inputs)}


if __name__ == "__main__":
    with jax.default_device(jax.devices(device())[0]):
        serve("jax", jax.__version__, lambda make: make(), jax.block_until_ready)
