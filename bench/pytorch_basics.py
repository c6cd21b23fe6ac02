"""PyTorch's twins of basics.go."""

from collections.abc import Callable

import torch
from peer_pytorch import eager_and_compiled
from timing import OPTION_RANGES, ROW_LENGTH, SOFTMAX_LENGTH, Modes
from torch import Tensor

DIGITS = 1438


def call_price(spot: Tensor, strike: Tensor, years: Tensor, rate: Tensor, vol: Tensor) -> Tensor:
    spread = vol * years.sqrt()
    d1 = ((spot / strike).log() + (rate + vol * vol * 0.5) * years) / spread
    d2 = d1 - spread
    price: Tensor = spot * torch.special.ndtr(d1) - strike * (-rate * years).exp() * torch.special.ndtr(d2)
    return price


def options(n: int) -> list[Tensor]:
    return [torch.rand(n) * (high - low) + low for low, high in OPTION_RANGES]


def total_price(*inputs: Tensor) -> Tensor:
    return call_price(*inputs).sum()


def digits_step(hidden: int) -> Modes:
    net = torch.nn.Sequential(torch.nn.Linear(64, hidden), torch.nn.ReLU(), torch.nn.Linear(hidden, 10))
    optimiser = torch.optim.Adam(net.parameters(), 0.01, fused=True)

    def step(images: Tensor, labels: Tensor) -> None:
        optimiser.zero_grad()
        torch.autograd.backward(torch.nn.functional.cross_entropy(net(images), labels))
        optimiser.step()

    return eager_and_compiled(step, torch.rand(DIGITS, 64), torch.randint(10, (DIGITS,)))


WORKLOADS: dict[str, Callable[[int], Modes]] = {
    "black-scholes": lambda n: eager_and_compiled(call_price, *options(n)),  # first, as in weft
    "black-scholes-gradients": lambda n: eager_and_compiled(torch.func.grad(total_price, (0, 1, 2, 3, 4)), *options(n)),
    "copy": lambda n: eager_and_compiled(lambda x: x.clone(), torch.randn(n)),
    "add": lambda n: eager_and_compiled(lambda x, y: x + y, torch.randn(n), torch.randn(n)),
    "add-small": lambda n: eager_and_compiled(lambda x, y: x + y, torch.randn(n), torch.randn(n)),
    "sum": lambda n: eager_and_compiled(lambda x: x.sum(), torch.rand(n)),
    "sum-rows": lambda n: eager_and_compiled(lambda x: x.sum(1), torch.rand(n, ROW_LENGTH)),
    "sum-columns": lambda n: eager_and_compiled(lambda x: x.sum(0), torch.rand(n, ROW_LENGTH)),
    "sum-middle": lambda n: eager_and_compiled(lambda x: x.sum(1), torch.rand(n // 60, 60, ROW_LENGTH)),
    "max-rows": lambda n: eager_and_compiled(lambda x: x.amax(1), torch.randn(n, ROW_LENGTH)),
    "transpose": lambda n: eager_and_compiled(lambda x: x.T.contiguous(), torch.randn(n, n)),
    "softmax": lambda n: eager_and_compiled(lambda x: x.softmax(1), torch.randn(n, SOFTMAX_LENGTH)),
    "matmul": lambda n: eager_and_compiled(lambda a, b: a @ b, torch.rand(n, n), torch.rand(n, n)),
    "digits-step": digits_step,
}
