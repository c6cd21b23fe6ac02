"""JAX's twins of basics.go."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array
from jax.scipy.special import ndtr
from peer_jax import jit, rand
from timing import OPTION_RANGES, ROW_LENGTH, SOFTMAX_LENGTH, Modes


def call_price(spot: Array, strike: Array, years: Array, rate: Array, vol: Array) -> Array:
    spread = vol * jnp.sqrt(years)
    d1 = (jnp.log(spot / strike) + (rate + vol * vol * 0.5) * years) / spread
    return spot * ndtr(d1) - strike * jnp.exp(-rate * years) * ndtr(d1 - spread)


def options(n: int) -> list[Array]:
    return [rand(n, seed=i) * (high - low) + low for i, (low, high) in enumerate(OPTION_RANGES)]


WORKLOADS: dict[str, Callable[[int], Modes]] = {
    "black-scholes": lambda n: jit(call_price, *options(n)),
    "black-scholes-gradients": lambda n: jit(jax.grad(lambda *x: call_price(*x).sum(), (0, 1, 2, 3, 4)), *options(n)),
    "copy": lambda n: jit(jnp.copy, rand(n)),
    "add": lambda n: jit(jnp.add, rand(n), rand(n, seed=1)),
    "add-small": lambda n: jit(jnp.add, rand(n), rand(n, seed=1)),
    "sum": lambda n: jit(jnp.sum, rand(n)),
    "sum-rows": lambda n: jit(lambda x: x.sum(1), rand(n, ROW_LENGTH)),
    "sum-columns": lambda n: jit(lambda x: x.sum(0), rand(n, ROW_LENGTH)),
    "sum-middle": lambda n: jit(lambda x: x.sum(1), rand(n // 60, 60, ROW_LENGTH)),
    "max-rows": lambda n: jit(lambda x: x.max(1), rand(n, ROW_LENGTH)),
    "transpose": lambda n: jit(jnp.transpose, rand(n, n)),
    "softmax": lambda n: jit(jax.nn.softmax, rand(n, SOFTMAX_LENGTH)),
    "matmul": lambda n: jit(lambda a, b: jnp.matmul(a, b, precision="highest"), rand(n, n), rand(n, n, seed=1)),  # not TF32
}
