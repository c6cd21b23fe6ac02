"""Writes with_quantlib.json. Run it in this folder, with Debian's quantlib-python."""

import importlib
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

ql: Any = importlib.import_module("QuantLib")  # it has no type stubs

TODAY = ql.Date(15, 1, 2025)
DAYS = ql.Actual360()  # so that 360 days are a year
EXPIRY = ql.EuropeanExercise(TODAY + 360)
RATE, DIVIDEND, VOL, STRIKE = 0.05, 0.02, 0.25, 105.0


def flat(rate: float) -> Any:
    return ql.YieldTermStructureHandle(ql.FlatForward(TODAY, rate, DAYS))


def quote(value: float) -> Any:
    return ql.QuoteHandle(ql.SimpleQuote(value))


def gbm(spot: float = 100, vol: float = VOL) -> Any:
    surface = ql.BlackVolTermStructureHandle(ql.BlackConstantVol(TODAY, ql.NullCalendar(), vol, DAYS))
    return ql.BlackScholesMertonProcess(quote(spot), flat(DIVIDEND), flat(RATE), surface)


def priced(option: Any, engine: Any) -> Any:
    option.setPricingEngine(engine)
    return option


def european(payoff: Any) -> list[float]:
    o = priced(ql.VanillaOption(payoff, EXPIRY), ql.AnalyticEuropeanEngine(gbm()))
    return [o.NPV(), o.delta(), o.gamma(), o.vega(), o.theta(), o.rho()]


def bumped(price: Callable[[float, float], float], vol: float = VOL) -> list[float]:
    """The price, delta, gamma and vega of a function of the spot and the vol."""
    down, here, up = price(99.99, vol), price(100, vol), price(100.01, vol)
    return [here, (up - down) / 0.02, (up - 2 * here + down) / 1e-4, (price(100, vol + 1e-4) - price(100, vol - 1e-4)) / 2e-4]


def barrier(kind: int, level: float, side: int) -> list[float]:
    option = ql.BarrierOption(kind, level, 0, ql.PlainVanillaPayoff(side, STRIKE), EXPIRY)
    return bumped(lambda spot, vol: priced(option, ql.AnalyticBarrierEngine(gbm(spot, vol))).NPV())


def asian(average: int) -> Any:
    dates, payoff = [TODAY + 30 * month for month in range(1, 13)], ql.PlainVanillaPayoff(ql.Option.Call, STRIKE)
    return ql.DiscreteAveragingAsianOption(average, float(average == ql.Average.Geometric), 0, dates, payoff, EXPIRY)


def geometric(spot: float, vol: float) -> float:
    return float(priced(asian(ql.Average.Geometric), ql.AnalyticDiscreteGeometricAveragePriceAsianEngine(gbm(spot, vol))).NPV())


def arithmetic() -> list[float]:
    engine = ql.MCDiscreteArithmeticAPEngine(gbm(), "pseudorandom", controlVariate=True, requiredSamples=4_000_000, seed=1)
    option = priced(asian(ql.Average.Arithmetic), engine)
    return [option.NPV(), option.errorEstimate()]


def heston(spot: float, vol: float) -> float:
    process = ql.HestonProcess(flat(RATE), flat(DIVIDEND), quote(spot), vol * vol, 1.5, 0.05, 0.35, -0.7)
    option = ql.VanillaOption(ql.PlainVanillaPayoff(ql.Option.Call, STRIKE), EXPIRY)
    return float(priced(option, ql.AnalyticHestonEngine(ql.HestonModel(process), 1e-13, 100_000)).NPV())


def bond() -> dict[str, list[float]]:
    """4.5% twice a year, for 7.25 years more."""
    days, calendar = ql.Thirty360(ql.Thirty360.BondBasis), ql.NullCalendar()
    dates = ql.MakeSchedule(ql.Date(15, 10, 2024), ql.Date(15, 4, 2032), ql.Period(ql.Semiannual), calendar=calendar)
    b, rate = ql.FixedRateBond(0, 100, dates, [0.045], days), ql.InterestRate(0.052, days, ql.Compounded, ql.Semiannual)
    f, accrued = ql.BondFunctions, b.accruedAmount()
    knots = [TODAY + ql.Period(years, ql.Years) for years in (0, 1, 2, 5, 10)]
    curve = ql.ZeroCurve(knots, [0.03, 0.032, 0.035, 0.041, 0.039], days)
    risk = [f.cleanPrice(b, rate) + accrued, f.duration(b, rate), f.duration(b, rate, ql.Duration.Macaulay), f.convexity(b, rate)]
    return {
        "bond/accrued": [accrued],
        "bond/pv, duration, macaulay, convexity": risk,
        "bond/yield at 97 clean": [f.bondYield(b, 97, days, ql.Compounded, ql.Semiannual, TODAY, 1e-14)],
        "bond/z-spread at 97 clean": [f.zSpread(b, 97, curve, days, ql.Continuous, ql.Annual, TODAY, 1e-14)],
    }


def main() -> None:
    ql.Settings.instance().evaluationDate = TODAY
    results = {
        "call": european(ql.PlainVanillaPayoff(ql.Option.Call, STRIKE)),
        "put": european(ql.PlainVanillaPayoff(ql.Option.Put, STRIKE)),
        "digital call": european(ql.CashOrNothingPayoff(ql.Option.Call, STRIKE, 1)),
        "digital put": european(ql.CashOrNothingPayoff(ql.Option.Put, 80, 1)),
        "up and out call": barrier(ql.Barrier.UpOut, 135, ql.Option.Call),
        "down and in put": barrier(ql.Barrier.DownIn, 85, ql.Option.Put),
        "down and out call, near": barrier(ql.Barrier.DownOut, 99, ql.Option.Call),
        "down and out call, nearer": barrier(ql.Barrier.DownOut, 99.9, ql.Option.Call),
        "geometric asian": bumped(geometric),
        "asian, and its error": arithmetic(),
        "heston": bumped(heston, math.sqrt(0.04)),
        **bond(),
    }
    texts = {name: " ".join(f"{v:.14g}" for v in values) for name, values in results.items()}
    Path("with_quantlib.json").write_text(json.dumps({"versions": f"QuantLib {ql.__version__}", **texts}, indent=0) + "\n")


if __name__ == "__main__":
    main()
