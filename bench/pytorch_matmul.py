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


WORKLOADS: dict[str, Callable[[int], Modes]] = {
    "bf16-4096-NN": product("NN", 1, 4096, 4096, 4096),
    "bf16-4096-NT": product("NT", 1, 4096, 4096, 4096),
    "bf16-4096-TN": product("TN", 1, 4096, 4096, 4096),
    "bf16-4096-TT": product("TT", 1, 4096, 4096, 4096),
    "bf16-8192-NN": product("NN", 1, 8192, 8192, 8192),
    "bf16-8192-NT": product("NT", 1, 8192, 8192, 8192),
    "bf16-8192-TN": product("TN", 1, 8192, 8192, 8192),
    "bf16-8192-TT": product("TT", 1, 8192, 8192, 8192),
    "bf16-4095x4097x4093": product("NN", 1, 4095, 4097, 4093),
    "bf16-1000x1000x1000": product("NN", 1, 1000, 1000, 1000),
    "bf16-8192x768x50257": product("NN", 1, 8192, 768, 50257),
    "bf16-768x8192x3072": product("NN", 1, 768, 8192, 3072),
    "bf16-16x4096x4096": product("NN", 1, 16, 4096, 4096),
    "bf16-1x8192x8192": product("NN", 1, 1, 8192, 8192),
    "bf16-512x128x64x128": product("NN", 512, 128, 64, 128),
}
