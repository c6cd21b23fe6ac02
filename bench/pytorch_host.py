"""PyTorch's twins of host.go."""

from collections.abc import Callable

import torch
from peer_pytorch import eager_and_compiled
from pytorch_basics import call_price, options
from timing import Modes

WORKLOADS: dict[str, Callable[[int], Modes]] = {
    "add-16": lambda n: eager_and_compiled(lambda x, y: x + y, torch.randn(n), torch.randn(n)),
    "matmul-float64": lambda n: eager_and_compiled(lambda a, b: a @ b, torch.rand(n, n).double(), torch.rand(n, n).double()),
    "black-scholes-float64": lambda n: eager_and_compiled(lambda *x: call_price(*x), *(x.double() for x in options(n))),
    "convolution": lambda n: eager_and_compiled(torch.conv2d, torch.randn(n, 32, 30, 30), torch.randn(64, 32, 3, 3)),
}
