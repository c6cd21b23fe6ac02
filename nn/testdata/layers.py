"""Writes layers.safetensors from PyTorch. Run it here: python layers.py

A case's tensors are CASE/in0, CASE/in1 and so on; CASE/out; CASE/weights; and CASE/grad0 and so on, the gradients of
the sum of out times weights.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor

SYMBOLS, LENGTH, WIDTH, HEADS, LAYERS = 7, 6, 8, 2, 2
saved: dict[str, Tensor] = {}


def case(name: str, f: Callable[..., Tensor], *given: Tensor) -> None:
    inputs = [x.clone().requires_grad_(x.is_floating_point()) for x in given]
    out = f(*inputs)
    weights = torch.randn(out.shape)
    torch.autograd.backward(out, weights)
    saved.update({f"{name}/out": out, f"{name}/weights": weights})
    for i, x in enumerate(inputs):
        saved[f"{name}/in{i}"] = x
        if x.grad is not None:
            saved[f"{name}/grad{i}"] = x.grad


def layers() -> None:
    x, images, labels = torch.randn(2, 3, 5) * 3, torch.randn(2, 4, 7, 6), torch.tensor([[0, 4, 2], [2, 2, 1]])
    weight, bias = torch.randn(5), torch.randn(5)
    activations: dict[str, Callable[[Tensor], Tensor]] = {
        "ReLU": F.relu,
        "GELU": F.gelu,
        "SiLU": F.silu,
        "ELU": F.elu,
        "LeakyReLU(0.1)": lambda x: F.leaky_relu(x, 0.1),
        "Softplus": F.softplus,
        "Softmax": lambda x: x.softmax(-1),
    }
    for name, f in activations.items():
        case(name, lambda x, w, b, f=f: f(x @ w + b), x, torch.randn(5, 4), torch.randn(4))
    case("LayerNorm", lambda x, w, b: F.layer_norm(x, [5], w, b), x, weight, bias)
    case("RMSNorm", lambda x, w: F.rms_norm(x, [5], w, 1e-5), x, weight)
    case("Embedding", F.embedding, labels, torch.randn(6, 5))
    case("Conv2D", lambda x, w, b: F.conv2d(x, w, b, 2, 1, groups=2), images, torch.randn(6, 2, 3, 3), torch.randn(6))
    for size, stride in (2, 2), (3, 2), (4, 1), (2, 3):
        case(f"MaxPool({size}, {stride})", lambda x, k=size, s=stride: F.max_pool2d(x, k, s), images)
        case(f"MeanPool({size}, {stride})", lambda x, k=size, s=stride: F.avg_pool2d(x, k, s), images)
    case("GlobalMeanPool", lambda x: x.mean((2, 3)), images)
    case("Flatten", lambda x: x.flatten(1), x)


def losses() -> None:
    x, target, labels = torch.randn(6, 5) * 3, torch.randn(6, 5), torch.tensor([0, 4, 2, 2, 3, 1])
    padded, weights = torch.tensor([0, -100, 2, 2, -100, 1]), torch.tensor([1.0, 2, 0.5, 3, 0])
    case("CrossEntropy", F.cross_entropy, x, labels)
    case("smoothed and padded", lambda x, y: F.cross_entropy(x, y, label_smoothing=0.1), x, padded)
    case("weighted", lambda x, y: F.cross_entropy(x, y, weights), x, padded)
    case("MSE", F.mse_loss, x, target)
    case("MAE", F.l1_loss, x, target)
    case("Huber", lambda x, y: F.huber_loss(x, y, delta=2), x, target)
    case("BinaryCrossEntropy", F.binary_cross_entropy_with_logits, x * 100 ** torch.rand(6, 5), torch.rand(6, 5))
    case("KLDivergence", lambda x, p: F.kl_div(x.log_softmax(-1), p, reduction="batchmean"), x, target.softmax(-1))


def transformer() -> None:
    """Its parameters are under model/, by weft's names, and their gradients under model gradient/."""
    parameters: dict[str, Tensor] = {}

    def parameter(name: str, *shape: int) -> Tensor:
        parameters[name] = (torch.randn(shape) / 2).requires_grad_()
        return parameters[name]

    def linear(name: str, x: Tensor, outputs: int) -> Tensor:
        return x @ parameter(f"{name}.Weight", x.shape[-1], outputs) + parameter(f"{name}.Bias", outputs)

    def norm(name: str, x: Tensor) -> Tensor:
        return F.layer_norm(x, [WIDTH], parameter(f"{name}.Weight", WIDTH), parameter(f"{name}.Bias", WIDTH))

    symbols = torch.randint(SYMBOLS, (3, LENGTH))
    x = parameter("Symbols.Weight", SYMBOLS, WIDTH)[symbols[:, :-1]] + parameter("Positions.Weight", LENGTH, WIDTH)[:-1]
    for block in (f"Blocks.{i}" for i in range(LAYERS)):
        packed = linear(f"{block}.Attention.In", norm(f"{block}.AttentionNorm", x), 3 * WIDTH)
        q, k, v = packed.reshape(3, LENGTH - 1, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        heads = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + linear(f"{block}.Attention.Out", heads.transpose(1, 2).flatten(2), WIDTH)
        x = x + linear(f"{block}.Feed.2", F.gelu(linear(f"{block}.Feed.0", norm(f"{block}.FeedNorm", x), 4 * WIDTH)), WIDTH)
    logits = norm("Norm", x) @ parameter("Head.Weight", WIDTH, SYMBOLS)
    torch.autograd.backward(F.cross_entropy(logits.flatten(0, 1), symbols[:, 1:].flatten()))
    saved.update({"Transformer/symbols": symbols, "Transformer/logits": logits})
    for name, p in parameters.items():
        assert p.grad is not None
        saved.update({f"model/{name}": p, f"model gradient/{name}": p.grad})


if __name__ == "__main__":
    torch.manual_seed(1)
    torch.set_default_dtype(torch.float64)
    layers()
    losses()
    transformer()
    save_file({name: x.detach().contiguous().clone() for name, x in saved.items()}, "layers.safetensors")
