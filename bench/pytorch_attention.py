"""PyTorch's twins of attention.go, on its FlashAttention-2 and cuDNN kernels, or the one that it has for float32."""

from collections.abc import Callable
from functools import partial

import torch
from timing import Modes
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

BACKENDS = {
    torch.bfloat16: {"FlashAttention-2": SDPBackend.FLASH_ATTENTION, "cuDNN": SDPBackend.CUDNN_ATTENTION},
    torch.float32: {"eager": SDPBackend.EFFICIENT_ATTENTION},
}


def attention(
    batch: int,
    heads: int,
    groups: int,
    size: int,
    queries: int,
    keys: int,
    gradients: bool = False,
    dtype: torch.dtype = torch.bfloat16,
) -> Modes:
    def draw(count: int, length: int) -> Tensor:
        return torch.randn(batch, count, length, size, dtype=dtype, requires_grad=gradients)

    q, k, v, grad = draw(heads, queries), draw(groups, keys), draw(groups, keys), draw(heads, queries).detach()

    def run(backend: SDPBackend) -> object:
        with sdpa_kernel(backend):
            # One query after a cache sees every key.
            y = scaled_dot_product_attention(q, k, v, is_causal=queries > 1, enable_gqa=groups < heads)
        return torch.autograd.grad(y, (q, k, v), grad) if gradients else y

    return {name: partial(run, backend) for name, backend in BACKENDS[dtype].items()}


WORKLOADS: dict[str, Callable[[int], Modes]] = {
    "attention": lambda n: attention(4, 16, 16, 128, n, n),
    "attention-gradients": lambda n: attention(4, 16, 16, 128, n, n, gradients=True),
    "attention-small-gradients": lambda n: attention(64, 6, 6, 64, n, n, gradients=True),
    "attention-float32": lambda n: attention(8, 12, 12, 64, n, n, dtype=torch.float32),
    "attention-float32-gradients": lambda n: attention(8, 12, 12, 64, n, n, gradients=True, dtype=torch.float32),
    "attention-decode": lambda n: attention(8, 32, 8, 128, 1, n),
}
