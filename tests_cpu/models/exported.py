"""Exports models from PyTorch, and compares outputs and all gradients with it, at sizes that the export did not see."""

import copy
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from binding import Graph
from torch import nn
from torch.nn import functional

TOLERANCE = 2e-5
"""Against PyTorch in float64, as a share of the largest element of the output, or of any gradient."""


class Block(nn.Module):
    def __init__(self, width, fused):
        super().__init__()
        self.fused = fused
        self.norm, self.qkv, self.out = nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)
        activation = nn.GELU("none" if fused else "tanh")
        self.mlp = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 100), activation, nn.Linear(100, width))

    def forward(self, x):
        batch, tokens, width = x.shape
        qkv = self.qkv(self.norm(x))
        q, k, v = (qkv[..., i * width : (i + 1) * width].view(batch, tokens, 4, -1).transpose(1, 2) for i in range(3))
        if self.fused:
            context = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        else:
            later = torch.ones(tokens, tokens).triu(1).bool()
            context = (q @ k.transpose(-2, -1) * 0.3).masked_fill(later, -torch.inf).softmax(-1) @ v
        x = x + self.out(context.transpose(1, 2).reshape(batch, tokens, width))
        return x + self.mlp(x)


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(50, 48), nn.Embedding(300, 48)
        self.blocks, self.gain = nn.Sequential(Block(48, True), Block(48, False)), nn.Parameter(torch.ones(48))

    def forward(self, x):
        x = self.blocks(self.words(x) + self.places(torch.arange(x.shape[1])))
        x = x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * self.gain
        return (x @ self.words.weight.T).log_softmax(-1)


class Tabular(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.BatchNorm1d(13), nn.Linear(13, 40), nn.SiLU(), nn.BatchNorm1d(40), nn.Dropout()),
            *(nn.Linear(40, 9), nn.PReLU(9), nn.Linear(9, 3), nn.Softmax(-1)),
        )

    def forward(self, x):
        return self.layers(x)


class GemPooling(nn.Module):
    def __init__(self):
        super().__init__()
        self.p, self.head = nn.Parameter(torch.full((1,), 3.0)), nn.Linear(6, 5)

    def forward(self, x):
        return functional.normalize(self.head(x.clamp(min=1e-6).pow(self.p).mean((-2, -1)).pow(1 / self.p)))


CASES = {
    Decoder: (lambda n, size: torch.randint(50, (n, size)), [0, 1]),
    Tabular: (lambda n, _: torch.randn(n, 13), [0]),
    GemPooling: (lambda n, size: torch.randn(n, 6, size, size + 3), [0, 2, 3]),
}
"""Each model's inputs, and their open axes."""


def error(model, graph, run, x):
    exact = copy.deepcopy(model).double()
    y = exact(x.double() if x.is_floating_point() else x)
    upstream = torch.randn(y.shape)
    parameters = dict(exact.named_parameters())
    gradients = torch.autograd.grad(y, [parameters[name] for name in graph.weights()], upstream.double())
    ours, *our_gradients = run({"x": x.numpy(), "upstream": upstream.numpy()})
    largest = max(gradient.abs().max().item() for gradient in gradients)
    errors = [np.abs(a - b.numpy()).max() / largest for a, b in zip(our_gradients, gradients, strict=True)]
    return np.max([np.abs(ours - y.detach().numpy()).max() / y.abs().max().item(), *errors])


def check(kind, opset, dynamo, folder):
    draw, axes = CASES[kind]
    model = kind().eval()
    for tensor in model.state_dict().values():
        if tensor.is_floating_point():
            tensor += torch.rand(tensor.shape) * 0.1
    # Folding would rename the weights.
    options = {"do_constant_folding": False, "dynamic_axes": {"x": {axis: f"open{axis}" for axis in axes}}}
    if dynamo:
        options = {"optimize": False, "dynamic_shapes": [dict.fromkeys(axes, torch.export.Dim.DYNAMIC)]}
    file = folder / "model.onnx"
    names = {"input_names": ["x"], "output_names": ["y"]}
    torch.onnx.export(model, (draw(2, 5),), file, opset_version=opset, dynamo=dynamo, verbose=False, **names, **options)
    Graph(file).save(folder / "model.fb")
    errors = []
    for graph in (Graph(file), Graph(folder / "model.fb")):
        assert sorted(graph.weights()) == sorted(dict(model.named_parameters())), graph.weights()
        run = graph.prepare(["y"], graph.weights(), [graph.weighted("y")])
        errors += [error(model, graph, run, draw(*size)) for size in [(1, 1), (3, 17), (7, 130), (3, 17)]]
    print(f"{kind.__name__}, opset {opset}{', by torch.export' if dynamo else ''}: error {np.max(errors):.1e}")
    return np.max(errors) <= TOLERANCE


def main():
    warnings.simplefilter("ignore")
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as folder:
        exports = [(14, False), (20, False), (20, True)]
        passed = [check(kind, *export, Path(folder)) for kind in CASES for export in exports]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
