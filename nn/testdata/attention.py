"""Writes attention.safetensors from PyTorch. Run it here: python attention.py

Each case has its input x, its parameters under weft's names, its result y, and the gradients of sum(y * g) + any loss.
"""

from collections.abc import Callable

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention

Tensors = dict[str, Tensor]
WIDTH, HEADS, SIZE, LATENT, EXPERTS = 8, 4, 2, 3, 4


def linear(name: str, inputs: int, outputs: int) -> dict[str, tuple[int, ...]]:
    return {name + ".Weight": (inputs, outputs), name + ".Bias": (outputs,)}


def apply(t: Tensors, name: str, x: Tensor) -> Tensor:
    return x @ t[name + ".Weight"] + t[name + ".Bias"]


def by_head(x: Tensor) -> Tensor:
    return torch.unflatten(x, -1, (-1, SIZE)).transpose(1, 2)


def attend(t: Tensors, q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensors:
    y = scaled_dot_product_attention(by_head(q), by_head(k), by_head(v), is_causal=causal, enable_gqa=True)
    return {"y": apply(t, "Out", y.transpose(1, 2).flatten(2))}


def self_attention(t: Tensors, groups: int, causal: bool) -> Tensors:
    q, k, v = apply(t, "In", t["x"]).tensor_split([WIDTH, WIDTH + groups * SIZE], -1)
    return attend(t, q, k, v, causal)


def latent_attention(t: Tensors) -> Tensors:
    latent = apply(t, "Down", t["x"])
    return attend(t, apply(t, "Query", t["x"]), latent @ t["Keys"], latent @ t["Values"], True)


def experts(t: Tensors, k: int) -> Tensors:
    """Runs every expert on every token, and weighs those not chosen by zero."""
    p = (t["x"] @ t["Gate.Weight"]).softmax(-1)
    chosen = torch.zeros_like(p).scatter(-1, p.topk(k).indices, 1)
    weights = p * chosen / ((p * chosen).sum(-1, keepdim=True) if k > 1 else 1)
    every = torch.stack([apply(t, f"Experts.{i}", t["x"]) for i in range(EXPERTS)], -1)
    return {"y": (every * weights.unsqueeze(-2)).sum(-1), "loss": EXPERTS * (chosen.mean((0, 1)) / k * p.mean((0, 1))).sum()}


def after_cache(t: Tensors) -> Tensors:
    """The op alone: fewer queries than keys, shared heads, wider values and a scale."""
    mask = causal_lower_right(3, 7)._materialize()
    return {"y": scaled_dot_product_attention(t["x"], t["k"], t["v"], mask, scale=0.3, enable_gqa=True)}


def case(name: str, shapes: dict[str, tuple[int, ...]], forward: Callable[[Tensors], Tensors]) -> Tensors:
    given = {key: (torch.randn(shape) / 2).requires_grad_() for key, shape in ({"x": (2, 5, WIDTH)} | shapes).items()}
    results = forward(given)
    g = torch.randn(results["y"].shape)
    grads = torch.autograd.grad((results["y"] * g).sum() + results.get("loss", 0), list(given.values()))
    found = given | results | {"g": g} | {"d" + key: grad for key, grad in zip(given, grads, strict=True)}
    return {f"{name}/{key}": value.detach().float().contiguous() for key, value in found.items()}


if __name__ == "__main__":
    torch.set_default_dtype(torch.float64)
    torch.default_generator.manual_seed(1)
    out = linear("Out", WIDTH, WIDTH)
    up: dict[str, tuple[int, ...]] = {"Keys": (LATENT, WIDTH), "Values": (LATENT, WIDTH)}
    mixture: dict[str, tuple[int, ...]] = {"Gate.Weight": (WIDTH, EXPERTS)}
    for i in range(EXPERTS):
        mixture |= linear(f"Experts.{i}", WIDTH, 3)
    save_file(
        case("op", {"x": (2, 4, 3, 2), "k": (2, 2, 7, 2), "v": (2, 2, 7, 3)}, after_cache)
        | case("plain", linear("In", WIDTH, 3 * WIDTH) | out, lambda t: self_attention(t, HEADS, False))
        | case("grouped", linear("In", WIDTH, 2 * WIDTH) | out, lambda t: self_attention(t, 2, True))
        | case("latent", linear("Query", WIDTH, WIDTH) | linear("Down", WIDTH, LATENT) | up | out, latent_attention)
        | case("top1", mixture, lambda t: experts(t, 1))
        | case("top2", mixture, lambda t: experts(t, 2)),
        "attention.safetensors",
    )
