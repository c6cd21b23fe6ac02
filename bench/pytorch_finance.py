"""PyTorch's twins of finance.go."""

import math
from collections.abc import Callable

import torch
from peer_pytorch import eager_and_compiled
from timing import Modes
from torch import Tensor

STEPS, LENGTH, WINDOW = 252, 8192, 21


def asian_option(like: Tensor) -> tuple[Tensor, Tensor]:
    draws = torch.randn(len(like), STEPS, device=like.device)
    prices = 100 * (draws * (0.2 / math.sqrt(STEPS)) + 0.03 / STEPS).cumsum(1).exp()
    paid = (prices.mean(1) - 100).relu() * math.exp(-0.05)
    return paid.mean(), paid.std() / math.sqrt(len(like))


def two_passes(x: Tensor) -> Tensor:
    """Shifted slices, which the compiler fuses into one element-wise kernel."""
    slices = [x[:, i : LENGTH - WINDOW + 1 + i] for i in range(WINDOW)]
    mean = sum(slices[1:], slices[0]) / WINDOW
    squares = [(s - mean).square() for s in slices]
    return (sum(squares[1:], squares[0]) / (WINDOW - 1)).sqrt()


def rolling_std(rows: int) -> Modes:
    x = torch.randn(rows, LENGTH)
    modes = eager_and_compiled(lambda x: x.unfold(1, WINDOW, 1).std(2), x)
    return {**modes, "compiled slices": eager_and_compiled(two_passes, x)["compiled"]}


WORKLOADS: dict[str, Callable[[int], Modes]] = {
    "asian-option": lambda n: eager_and_compiled(asian_option, torch.empty(n)),
    "rolling-std": rolling_std,
}
