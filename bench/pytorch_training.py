"""PyTorch's twins of training.go."""

import itertools
from collections.abc import Callable

import torch
from timing import Modes
from torch import Tensor
from torch.nn import Linear, ReLU

BATCHES = 7


def trainer(fused: bool | None = None, capturable: bool = False) -> Callable[[Tensor, Tensor], None]:
    net = torch.nn.Sequential(Linear(784, 256), ReLU(), Linear(256, 256), ReLU(), Linear(256, 10))
    optimiser = torch.optim.AdamW(net.parameters(), 1e-3, fused=fused, capturable=capturable)

    def step(images: Tensor, labels: Tensor) -> None:
        optimiser.zero_grad()
        torch.autograd.backward(torch.nn.functional.cross_entropy(net(images), labels))
        optimiser.step()

    return step


def batches(size: int) -> list[tuple[Tensor, Tensor]]:
    return [(torch.randn(size, 784), torch.randint(10, (size,))) for _ in range(BATCHES)]


def plain(size: int) -> Modes:
    data, usual, fused = itertools.cycle(batches(size)), trainer(), trainer(fused=True)
    return {"eager": lambda: usual(*next(data)), "fused AdamW": lambda: fused(*next(data))}


def replayed(size: int) -> Modes:
    """Each step's batch is copied to where the graph reads it, as PyTorch's graphs require."""
    data, step = itertools.cycle(batches(size)), trainer(fused=True, capturable=True)
    images, labels = batches(size)[0]
    side = torch.cuda.Stream()  # type: ignore[no-untyped-call]
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step(images, labels)
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step(images, labels)

    def replay(_network: object = step) -> None:  # the graph does not keep the network alive
        x, y = next(data)
        images.copy_(x)
        labels.copy_(y)
        graph.replay()

    return {"graph": replay}


WORKLOADS: dict[str, Callable[[int], Modes]] = {"mlp-step": plain, "mlp-step-replayed": replayed}
