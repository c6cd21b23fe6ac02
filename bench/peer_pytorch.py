"""PyTorch's side of `weft bench`. The work is in pytorch_*.py, whose tensors go to the device being timed."""

from collections.abc import Callable

import torch
from timing import Modes, device, serve


def eager_and_compiled(work: Callable[..., object], *inputs: object) -> Modes:
    compiled = torch.compile(work)
    return {"eager": lambda: work(*inputs), "compiled": lambda: compiled(*inputs)}


def wait(_: object) -> None:
    if device() == "cuda":
        torch.cuda.synchronize()


def prepare(make: Callable[[], Modes]) -> Modes:
    torch.compiler.reset()
    with torch.device(device()):  # only here, since it slows every call
        modes = make()
    wait(None)
    return modes


if __name__ == "__main__":
    serve("pytorch", torch.__version__, prepare, wait)
