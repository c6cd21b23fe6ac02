"""PyTorch's side of `weft bench --wide`.

Usage: wide.py DEVICE FOLDER SECONDS BATCHES    The folder holds cases.json, and the operands of each size.
"""

import functools
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import torch
from peer_pytorch import wait
from timing import device, median
from torch import Tensor


@functools.lru_cache(1)
def operands(file: Path) -> dict[str, Any]:
    names: dict[str, Any] = {name: torch.from_numpy(array).to(device()) for name, array in numpy.load(file).items()}
    r, c = names["y"].shape
    host = names["y"].cpu().numpy().ravel()
    halves = {name: names[name].bfloat16() for name in ("half", "halfHeads")}
    return names | halves | {"r": r, "c": c, "host": host, "device": torch.device(device())}


def weights(like: Tensor) -> Tensor:
    return ((torch.arange(like.numel(), device=device()) % 1009).double() * 2.4).cos().reshape(like.shape)


def work_of(case: dict[str, Any], names: dict[str, Any]) -> Callable[[], object]:
    x = names["x"]
    if case["Layout"] == "transposed":
        x = x.T.contiguous().T
    elif case["Layout"] == "broadcast":
        x = x[:1].expand(x.shape)
    x = x.detach()
    scope = names | {"x": x, "torch": torch, "F": torch.nn.functional}
    forward: Callable[[], Any] = eval("lambda: " + case["Op"]["PyTorch"], scope)
    if not case["Backward"]:
        return forward
    y = forward()
    grad = weights(y).to(y.dtype)
    x.requires_grad_()

    def both() -> object:
        x.grad = None
        forward().backward(grad)
        return x.grad

    return both


def run(case: dict[str, Any], folder: Path) -> dict[str, float]:
    work = work_of(case, operands(folder / f"{case['Size']['Name']}.npz"))
    result, digest = work(), {}
    if isinstance(result, Tensor):
        values = result.detach().double()
        if "r" in case["Op"]["Marks"]:
            values = torch.zeros_like(values)  # Empty may hold NaN, which JSON cannot
        digest = {"Len": values.numel(), "Weighted": (values * weights(values)).sum().item(), "Norm": values.norm().item()}
    wait(None)
    return digest | {"Time": median(work, wait, float(sys.argv[3]), int(sys.argv[4]))}


def attempt(case: dict[str, Any], folder: Path) -> dict[str, float] | dict[str, str]:
    try:
        return run(case, folder)
    except RuntimeError as error:  # such as a full card, which should not cost the other cases
        return {"Failure": str(error).split("\n")[0]}


def main() -> None:
    torch.backends.cudnn.allow_tf32 = False  # float32 means float32 on both sides
    folder = Path(sys.argv[2])
    cases = json.loads((folder / "cases.json").read_text())
    json.dump({"Version": torch.__version__, "Cases": [attempt(case, folder) for case in cases]}, sys.stdout)


if __name__ == "__main__":
    main()
