"""What the peers' scripts share: their command line, and the method of evidence.Time.

Usage: SCRIPT DEVICE NAME=SIZE...    It prints the times as JSON, in seconds.
"""

import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

ROW_LENGTH = 4000
SOFTMAX_LENGTH = 4096
OPTION_RANGES = [(50, 150), (50, 150), (0.1, 2), (0, 0.1), (0.1, 0.6)]

# The ways in which a library can do one piece of work, such as eager and compiled, by name.
Modes = dict[str, Callable[[], object]]
Wait = Callable[[object], object]


def device() -> str:
    return sys.argv[1]


def batch(work: Callable[[], object], wait: Wait, n: int) -> float:
    start = time.perf_counter()
    for _ in range(n - 1):
        work()
    wait(work())
    return time.perf_counter() - start


def median(work: Callable[[], object], wait: Wait, least: float, batches: int) -> float:
    """Returns the time of one run, from batches that take at least so many seconds."""
    n = 1
    while (took := batch(work, wait, n)) < least:
        n *= 2
    batches = min(batches, max(3, int(1 / took)))  # about a second at most
    return statistics.median(batch(work, wait, n) / n for _ in range(batches))


def measure(mode: str, work: Callable[[], object], wait: Wait) -> dict[str, str | float]:
    try:
        first = batch(work, wait, 1)
    except Exception as error:  # noqa: BLE001 - a card may lack one of a peer's kernels, which should cost only that figure
        return {"Mode": mode, "Failure": repr(error).split("\\n")[0][:100]}
    if mode != "eager" or first < 0.5:
        batch(work, wait, 3)  # a training step compiles again once its optimiser has state
    compiles = mode in ("compiled", "JAX")
    return {"Mode": mode, "First": first if compiles else 0, "Time": median(work, wait, 0.01, 15)}


def serve(library: str, version: str, prepare: Callable[[Callable[[], Modes]], Modes], wait: Wait) -> None:
    """Times the workloads on the command line that the library's topics have twins of, in that order."""
    twins: dict[str, Callable[[int], Modes]] = {}
    for topic in sorted(Path(__file__).parent.glob(f"{library}_*.py")):
        twins |= importlib.import_module(topic.stem).WORKLOADS

    def times(name: str, size: int) -> list[dict[str, str | float]]:
        return [measure(mode, work, wait) for mode, work in prepare(lambda: twins[name](size)).items()]

    asked = (arg.split("=") for arg in sys.argv[2:])
    json.dump({"Version": version, "Times": {name: times(name, int(size)) for name, size in asked if name in twins}}, sys.stdout)
