"""PyTorch's twins of matmul.go. Its eager product is a call to cuBLAS."""

from collections.abc import Callable

import torch
from timing import Modes
from torch import Tensor


def operand(batch: int, rows: int, columns: int, order: str) -> Tensor:
    x = torch.randn(batch, columns, rows).mT if order == "T" else torch.randn(batch, rows, columns)
    return x.bfloat16().squeeze(0)


def product(orders: str, *shape: int) -> Callable[[int], Modes]:
    def prepare(size: int) -> Modes:
        batch, m, k, n = (min(side, size) for side in shape)
        a, b = operand(batch, m, k, orders[0]), operand(batch, k, n, orders[1])
        return {"cuBLAS": lambda: a @ b}

    return prepare


SHAPES = [(4095, 4097, 4093), (1000, 1000, 1000), (8192, 768, 50257), (768, 8192, 3072), (16, 4096, 4096), (1, 8192, 8192)]

WORKLOADS: dict[str, Callable[[int], Modes]] = {
    **{f"bf16-{n}-{orders}": product(orders, 1, n, n, n) for n in (4096, 8192) for orders in ("NN", "NT", "TN", "TT")},
    **{f"bf16-{m}x{k}x{n}": product("NN", 1, m, k, n) for m, k, n in SHAPES},
    "bf16-512x128x64x128": product("NN", 512, 128, 64, 128),
}
