"""Writes optimisers.json from PyTorch. Run it here: python optimisers.py"""

import json
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.optim import SGD, Adam, AdamW, Optimizer
from torch.optim import lr_scheduler as schedules

STEPS = 8


@dataclass
class Case:
    make: Callable[[list[Tensor]], Optimizer]
    schedule: Callable[[Optimizer], schedules.LRScheduler] | None = None
    clip_norm: float = 0
    clip_value: float = 0


def warm_cosine(o: Optimizer) -> schedules.LRScheduler:
    parts = [schedules.LinearLR(o, 1 / 3, 1, 2), schedules.CosineAnnealingLR(o, 6, 0.01)]
    return schedules.SequentialLR(o, parts, [3])


def sparing_the_bias(p: list[Tensor]) -> Optimizer:
    groups: list[dict[str, object]] = [{"params": [p[0], p[2]]}, {"params": [p[1]], "weight_decay": 0}]
    return AdamW(groups, 0.1)


CASES = {
    "SGD": Case(lambda p: SGD(p, 0.1)),
    "momentum": Case(lambda p: SGD(p, 0.1, momentum=0.9)),
    "Nesterov with decay": Case(lambda p: SGD(p, 0.1, momentum=0.9, nesterov=True, weight_decay=0.2)),
    "Adam": Case(lambda p: Adam(p, 0.1)),
    "Adam with decay": Case(lambda p: Adam(p, 0.1, betas=(0.0, 0.95), eps=1e-3, weight_decay=0.2)),
    "AdamW": Case(lambda p: AdamW(p, 0.1)),
    "AdamW but for the bias": Case(sparing_the_bias),
    "clipped norm": Case(lambda p: SGD(p, 0.1), clip_norm=1.6),
    "clipped value": Case(lambda p: SGD(p, 0.1), clip_value=0.3),
    "warm-up and cosine": Case(lambda p: SGD(p, 0.1), warm_cosine),
    "linear decay": Case(lambda p: SGD(p, 0.1), lambda o: schedules.LinearLR(o, 1, 0.2, 5)),
    "step decay": Case(lambda p: SGD(p, 0.1), lambda o: schedules.StepLR(o, 3, 0.5)),
}


def train(case: Case) -> list[float]:
    """Returns three parameters after some steps. The third has a gradient only at every other one."""
    starts = [[[1, -2, 0.5], [0, 3, -1]], [0.5, 0, -0.25], [2, -1, 1]]
    params = [torch.tensor(start, dtype=torch.float64, requires_grad=True) for start in starts]
    optimiser = case.make(params)
    schedule = case.schedule(optimiser) if case.schedule else None
    for step in range(STEPS):
        optimiser.zero_grad()
        logits = params[0] + params[1]
        torch.autograd.backward(
            torch.nn.functional.cross_entropy(logits * params[2] if step % 2 else logits, torch.tensor([1, 2]))
        )
        if case.clip_norm:
            torch.nn.utils.clip_grad_norm_(params, case.clip_norm)
        if case.clip_value:
            torch.nn.utils.clip_grad_value_(params, case.clip_value)
        optimiser.step()
        if schedule:
            schedule.step()
    return torch.cat([p.flatten() for p in params]).tolist()


if __name__ == "__main__":
    with open("optimisers.json", "w") as out:
        out.write("{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(train(case))}" for name, case in CASES.items()) + "\n}\n")
