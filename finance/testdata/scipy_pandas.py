"""Writes scipy_pandas.json. Run it in this folder, with conda-forge's scipy and pandas."""

import json
import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import scipy
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import ndtr


def texts(values: Iterable[float]) -> list[str]:
    """JSON has no NaN."""
    return [f"{v:.14g}" for v in values]


def density(z: float) -> float:
    return math.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def closed_forms(w: float, s: float, k: float, t: float, r: float, q: float, vol: float) -> dict[str, float]:
    v = vol * math.sqrt(t)
    d1 = (math.log(s / k) + (r - q) * t) / v + v / 2
    d2, carry, cash = d1 - v, math.exp(-q * t), k * math.exp(-r * t)
    n1, n2, vega = float(ndtr(w * d1)), float(ndtr(w * d2)), s * carry * density(d1) * math.sqrt(t)
    return {
        "Price": w * (s * carry * n1 - cash * n2),
        "Delta": w * carry * n1,
        "Vega": vega,
        "Theta": -vega * vol / (2 * t) - w * r * cash * n2 + w * q * s * carry * n1,
        "Rho": w * t * cash * n2,
        "DividendRho": -w * t * s * carry * n1,
        "DualDelta": -w * cash / k * n2,
        "Gamma": carry * density(d1) / (s * v),
        "Vanna": -carry * density(d1) * d2 / vol,
        "Charm": w * q * carry * n1 - carry * density(d1) * ((r - q) / v - d2 / (2 * t)),
        "Volga": vega * d1 * d2 / vol,
        "Veta": vega * (q + (r - q) * d1 / v - (1 + d1 * d2) / (2 * t)),
    }


def chain(random: np.random.Generator) -> dict[str, list[str]]:
    ranges = {"Spot": (50, 150), "Strike": (50, 150), "Years": (0.02, 3), "Rate": (-0.02, 0.08), "Dividend": (-0.01, 0.05)}
    inputs = {"Type": [1.0, -1.0] * 12}
    for name, (low, high) in {**ranges, "Vol": (0.1, 0.9)}.items():
        inputs[name] = [round(random.uniform(low, high), 3) for _ in range(24)]
    rows = list(zip(*inputs.values(), strict=True))
    results = [closed_forms(*row) for row in rows]
    quotes = [result["Price"] * 1.01 + 0.05 for result in results]

    def implied(row: tuple[float, ...], quote: float) -> float:
        w, s, k, t, r, q, _ = row
        return float(brentq(lambda vol: closed_forms(w, s, k, t, r, q, vol)["Price"] - quote, 1e-3, 20, xtol=1e-15))

    columns = {**inputs, **{name: [result[name] for result in results] for name in results[0]}}
    columns |= {"Quote": quotes, "Implied": [implied(row, quote) for row, quote in zip(rows, quotes, strict=True)]}
    return {name: texts(values) for name, values in columns.items()}


def windows(random: np.random.Generator) -> dict[str, list[str]]:
    values = random.normal(0, 0.02, 70).round(5)
    whole = pd.Series(values.copy())
    values[[0, 9, 30, 31, 32, 33, 34, 35, 50]] = math.nan
    values[60] = math.inf
    x = pd.Series(values)
    results = {
        "x": x,
        "whole": whole,
        "std": x.rolling(5).std(),
        "population": x.rolling(12, min_periods=3).std(ddof=0),
        "any count": x.rolling(4, min_periods=0).std(),
        "longer than the series": x.rolling(100, min_periods=10).std(ddof=2),
        "monthly vol": x.rolling(5).std() * math.sqrt(12),
        "ewma": x.ewm(alpha=0.06).mean(),
        "ewma of 20": x.ewm(alpha=0.5, min_periods=20).mean(),
        "riskmetrics": (whole.pow(2).ewm(alpha=0.06, adjust=False).mean() * 252).pow(0.5),
    }
    return {name: texts(series) for name, series in results.items()}


def oil() -> dict[str, list[str]]:
    prices = pd.read_csv("../../dataset/wti.csv.gz", na_values=".").dropna()["DCOILWTICO"]
    returns = prices.map(math.log).diff().iloc[1:]
    results = {
        "returns": returns,
        "month": returns.rolling(21).std() * math.sqrt(252),
        "two years": returns.rolling(504).std() * math.sqrt(252),
        "ewma": (returns.pow(2).ewm(alpha=0.06).mean() * 252).pow(0.5),
    }
    tail = [-float(returns.quantile(0.025)), -float(returns.nsmallest(len(returns) // 40).mean())]
    return {name: texts(series.iloc[::400]) for name, series in results.items()} | {"tail": texts(tail)}


def two_dates() -> dict[str, list[str]]:
    """A call struck at 100 that dies at 98 or below, watched after half a year and a year, by integration."""

    def price(spot: float) -> float:
        drift, v = (0.05 - 0.02) / 2, 0.2 * math.sqrt(0.5)

        def later(z: float) -> float:
            return density(z) * closed_forms(1, spot * math.exp(drift + v * z), 100, 0.5, 0.05, 0, 0.2)["Price"]

        return math.exp(-0.025) * float(quad(later, (math.log(98 / spot) - drift) / v, 12, epsabs=1e-12, epsrel=1e-12)[0])

    down, here, up = price(99.99), price(100), price(100.01)
    return {"price, delta, gamma": texts([here, (up - down) / 0.02, (up - 2 * here + down) / 1e-4])}


def main() -> None:
    random = np.random.default_rng(22)
    groups = {"chain": chain(random), "windows": windows(random), "oil": oil(), "two dates": two_dates()}
    lines = [f'"{group}/{name}": {json.dumps(" ".join(values))}' for group, g in groups.items() for name, values in g.items()]
    versions = f'"versions": "SciPy {scipy.__version__}, pandas {pd.__version__}"'
    Path("scipy_pandas.json").write_text("{\n" + ",\n".join([versions, *lines]) + "\n}\n")


if __name__ == "__main__":
    main()
