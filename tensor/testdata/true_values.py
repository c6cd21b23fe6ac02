"""Writes true_values.npz: real functions to more digits than a float64 has. Run it here: python true_values.py

Each array has a row for each operand, then the nearest float64 to each result, then the rest in units of its last place.
"""

import importlib
import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

mpmath = importlib.import_module("mpmath")  # it has no type annotations
Floats = NDArray[np.float64]
COUNT = 100
rng = np.random.default_rng(0)


def between(*ends: float) -> Floats:
    """Draws as many points between each end and the next."""
    return np.concatenate([rng.uniform(low, high, COUNT) for low, high in pairwise(ends)])


def sizes(*ends: float) -> Floats:
    return 10.0 ** between(*ends)


def truths(f: Callable[..., Any], *operands: Floats) -> Floats:
    values = [f(*map(mpmath.mpf, point)) for point in zip(*operands, strict=True)]
    rests = [round(float((v - float(v)) / math.ulp(float(v))) * 256) / 256 for v in values]
    return np.array([*operands, [float(v) for v in values], rests])


def cases() -> dict[str, Floats]:
    m = mpmath
    bases = sizes(-300, -1, 1, 300)
    return {
        "Exp": truths(m.exp, between(-745, -2, 2, 709.7)),
        "Exp2": truths(lambda x: 2**x, between(-1074, -2, 2, 1023.9)),
        "Expm1": truths(m.expm1, between(-50, -1, 1, 709)),
        "Log": truths(m.log, sizes(-323, -0.3, 0.3, 308)),
        "Log2": truths(lambda x: m.log(x, 2), sizes(-323, -0.3, 0.3, 308)),
        "Log10": truths(m.log10, sizes(-323, -0.3, 0.3, 308)),
        "Log1p": truths(m.log1p, between(-1, -1e-9, 1e-9, 3)),
        "Pow": truths(m.power, bases, between(-700, -5, 5, 700)[rng.permutation(3 * COUNT)] / np.log(bases)),
        "Rsqrt": truths(lambda x: 1 / m.sqrt(x), sizes(-320, 308)),
        "Hypot": truths(m.hypot, between(-9, 9), between(-9, 9)),
        "Sigmoid": truths(m.sigmoid, between(-740, -4, 4, 40)),
        "Softplus": truths(lambda x: m.log1p(m.exp(x)), between(-740, -4, 4, 40)),
        "Tanh": truths(m.tanh, between(-20, -0.5, 0.5, 3)),
        "Sinh": truths(m.sinh, between(-709, -1, 1, 4)),
        "Cosh": truths(m.cosh, between(-709, -1, 4)),
        "Asinh": truths(m.asinh, sizes(-20, -1, 1, 150)),
        "Acosh": truths(m.acosh, 1 + sizes(-15, -1, 1, 17)),
        "Atanh": truths(m.atanh, between(-1, -0.3, 0.3, 1)),
        "Sin": truths(m.sin, between(-1e9, -7, 7, 1000)),
        "Cos": truths(m.cos, between(-1e9, -7, 7, 1000)),
        "Tan": truths(m.tan, between(-1e9, -7, 7, 1000)),
        "Asin": truths(m.asin, between(-1, -0.999, 1)),
        "Acos": truths(m.acos, between(-1, 0.999, 1)),
        "Atan": truths(m.atan, between(-50, -1.5, 1.5)),
        "Atan2": truths(m.atan2, between(-3, 0, 3), rng.normal(size=2 * COUNT)),
        "Erf": truths(m.erf, between(-6, -1.5, 0, 1.5)),
        "Erfc": truths(m.erfc, between(-3, 0, 3, 27)),
        "NormCDF": truths(m.ncdf, between(-38, -5, 0, 5)),
        "Erfinv": truths(m.erfinv, between(-0.999, -0.9, 0, 0.9)),
    }


if __name__ == "__main__":
    mpmath.mp.prec = 200
    np.savez_compressed("true_values.npz", allow_pickle=False, **cases())
