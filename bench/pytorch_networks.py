"""PyTorch's twins of networks.go."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from peer_pytorch import eager_and_compiled
from timing import Modes, device
from torch import Tensor, nn

NORM_LENGTH = 4096
SYMBOLS, WIDTH, HEADS, LAYERS = 96, 384, 6, 6


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return F.layer_norm(x, [NORM_LENGTH], weight, bias)


def norm_operands(rows: int) -> list[Tensor]:
    return [torch.randn(rows, NORM_LENGTH), torch.randn(NORM_LENGTH), torch.randn(NORM_LENGTH)]


def layer_norm_gradients(rows: int) -> Modes:
    inputs, g = [x.requires_grad_() for x in norm_operands(rows)], torch.randn(rows, NORM_LENGTH)

    def gradients(forward: Callable[..., Tensor]) -> Callable[[], object]:
        return lambda: torch.autograd.grad(forward(*inputs), inputs, g)

    return {"eager": gradients(layer_norm), "compiled": gradients(torch.compile(layer_norm))}


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.packed = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.out = nn.Linear(WIDTH, WIDTH)
        self.feed = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in self.packed(x).split(WIDTH, -1))
        x = x + self.out(F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2))
        result: Tensor = x + self.feed(x)
        return result


class Transformer(nn.Module):
    """nn.Transformer's model and loss. As there, the residual stream is bfloat16 too."""

    def __init__(self, length: int) -> None:
        super().__init__()
        self.symbols, self.positions = nn.Embedding(SYMBOLS, WIDTH), nn.Parameter(torch.randn(length, WIDTH))
        self.rest = nn.Sequential(*(Block() for _ in range(LAYERS)), nn.LayerNorm(WIDTH), nn.Linear(WIDTH, SYMBOLS, False))

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        with torch.autocast(x.device.type, torch.bfloat16):
            return F.cross_entropy(self.rest((self.symbols(x) + self.positions).bfloat16()).flatten(0, 1), y.flatten())


def transformer_step(tokens: int) -> Modes:
    length = min(tokens, 256)
    model, x = Transformer(length), torch.randint(SYMBOLS, (tokens // length, length))
    y = (x + 1) % SYMBOLS
    optimiser = torch.optim.AdamW(model.parameters(), 3e-4, fused=True, capturable=device() == "cuda")

    def step(loss: Callable[[Tensor, Tensor], Tensor]) -> Callable[[], object]:
        def run() -> None:
            optimiser.zero_grad()
            torch.autograd.backward(loss(x, y))
            optimiser.step()

        return run

    compiled = step(torch.compile(model))
    return {"eager": step(model), "compiled": compiled, "graph": graphed(compiled)}


def graphed(work: Callable[[], object]) -> Callable[[], object]:
    """Returns the replay of a whole step, optimiser included. It is captured at the first call, once work is warm."""
    graphs: list[torch.cuda.CUDAGraph] = []

    def replay() -> None:
        if not graphs:
            graphs.append(torch.cuda.CUDAGraph())
            side = torch.cuda.Stream()  # type: ignore[no-untyped-call]
            torch.cuda.synchronize()
            with torch.cuda.stream(side):  # the stream that captures must have run the step
                work()
            with torch.cuda.graph(graphs[0], stream=side):
                work()
        graphs[0].replay()

    return replay if device() == "cuda" else work


WORKLOADS: dict[str, Callable[[int], Modes]] = {
    "layer-norm": lambda n: eager_and_compiled(layer_norm, *norm_operands(n)),
    "layer-norm-gradients": layer_norm_gradients,
    "transformer-step": transformer_step,
}
