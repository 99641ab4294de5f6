"""The whole graphs that the GPU benchmark times. Each gives the libraries' runs, which are made only on demand."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from contenders import Run
from gpu_binding import Graph, Symbol
from torch.nn import functional
from workloads import WORKLOADS

Makers = dict[str, Callable[[], Run | None]]


def with_pytorch(make: Callable[[Callable[[Any], Any]], Run]) -> Makers:
    """`make` takes what to apply to its module: nothing, or a compiler."""
    return {
        "PyTorch": partial(make, lambda function: function),
        "torch.compile": partial(make, partial(torch.compile, dynamic=False)),
        "with CUDA Graphs": partial(make, partial(torch.compile, dynamic=False, mode="reduce-overhead")),
    }


def workload(name: str, folder: Path, device: str) -> Makers:
    """The loss and its gradients. sdops runs the example's own graph, from the folder."""
    own = WORKLOADS[name]
    arrays = own.arrays(np.random.default_rng(1))
    tensors = {key: torch.from_numpy(array).to(device) for key, array in arrays.items()}

    def pytorch(compiler: Callable[[Any], Any]) -> Run:
        given = {key: tensor.detach().requires_grad_(key in own.gradients) for key, tensor in tensors.items()}
        function = compiler(lambda a: own.loss(torch, torch.sigmoid, a))

        def run() -> Sequence[Any]:
            torch.compiler.cudagraph_mark_step_begin()
            loss = function(given)
            return [loss.detach(), *torch.autograd.grad(loss, [given[key] for key in own.gradients])]

        return run

    def jax() -> Run:
        import jax as xla

        fixed = {key: xla.numpy.asarray(array) for key, array in arrays.items()}
        varied = {key: fixed.pop(key) for key in own.gradients}

        def results_of(_spare: Any, a: Any, b: Any) -> list[Any]:
            loss, gradients = xla.value_and_grad(lambda a: own.loss(xla.numpy, xla.nn.sigmoid, {**a, **b}))(a)
            return [loss, *(gradients[key] for key in own.gradients)]

        function = xla.jit(results_of, donate_argnums=0, keep_unused=True)
        results = function([], varied, fixed)

        def run() -> Sequence[Any]:
            results[:] = function(results, varied, fixed)
            return list(results)

        return run

    return with_pytorch(pytorch) | {
        "sdops": lambda: Graph(tensors, folder / f"{name}.fb").runner("loss", own.gradients),
        "JAX": jax,
    }


class Encoder(torch.nn.Module):  # type: ignore[misc]
    """The shape of all-MiniLM-L6-v2, with random weights."""

    WIDTH, HEADS, EPSILON = 384, 12, 1e-12

    def __init__(self) -> None:
        super().__init__()
        width, nn = self.WIDTH, torch.nn
        self.tables = nn.ModuleList(nn.Embedding(rows, width) for rows in (30522, 2, 512))
        self.norms = nn.ModuleList(nn.LayerNorm(width, self.EPSILON) for _ in range(13))
        sizes = [(width, width)] * 4 + [(width, 4 * width), (4 * width, width)]
        self.layers = nn.ModuleList(nn.ModuleList(nn.Linear(*size) for size in sizes) for _ in range(6))

    def forward(self, ids: Any, types: Any, positions: Any, mask: Any) -> Any:
        x = self.norms[0](sum(table(at) for table, at in zip(self.tables, (ids, types, positions), strict=True)))
        for number, (*projections, output, up, down) in enumerate(self.layers):
            q, k, v = (one(x).unflatten(-1, (self.HEADS, -1)).transpose(1, 2) for one in projections)
            context = functional.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2)
            x = self.norms[2 * number + 1](output(context) + x)
            x = self.norms[2 * number + 2](down(functional.gelu(up(x))) + x)
        return x

    def add_to(self, graph: Graph) -> Symbol:
        def norm(number: int, x: Symbol) -> Symbol:
            weights = map(graph.variable, self.norms[number].parameters())
            return x.apply("layer_norm", *weights, t=[self.EPSILON], i=[2], b=[False])

        def heads(x: Symbol, order: Sequence[int]) -> Symbol:
            return x.apply("reshape", i=[1, -1, self.HEADS, self.WIDTH // self.HEADS]).apply("permute", i=order)

        *indices, mask = map(graph.placeholder, graph.feeds)
        rows = [
            graph.variable(table.weight).apply("gather", at, i=[0])
            for table, at in zip(self.tables, indices, strict=True)
        ]
        x = norm(0, rows[0] + rows[1] + rows[2])
        scale = graph.number((self.WIDTH // self.HEADS) ** -0.5)
        for number, (query, key, value, output, up, down) in enumerate(self.layers):
            scores = heads(dense(x, query), (0, 2, 1, 3)) @ heads(dense(x, key), (0, 2, 3, 1))
            shares = (scores.apply("multiply", scale) + mask).apply("softmax")
            context = (shares @ heads(dense(x, value), (0, 2, 1, 3))).apply("permute", i=(0, 2, 1, 3))
            x = norm(2 * number + 1, dense(context.apply("reshape", i=[1, -1, self.WIDTH]), output) + x)
            x = norm(2 * number + 2, dense(dense(x, up).apply("gelu_erf"), down) + x)
        return x


def dense(x: Symbol, layer: Any) -> Symbol:
    weight = layer.weight.detach().T.contiguous()
    return x @ x.graph.variable(weight) + x.graph.variable(layer.bias)


def minilm(device: str) -> Makers:
    tokens = 128
    model = Encoder().to(device).requires_grad_(False)
    positions = torch.arange(tokens, device=device)[None]
    feeds = {"ids": positions * 199, "types": positions * 0, "positions": positions}
    feeds["mask"] = torch.where(positions < 100, 0.0, -1e9)[None, None]

    def pytorch(compiler: Callable[[Any], Any]) -> Run:
        function = compiler(model)
        return lambda: [function(**feeds)]

    def sdops() -> Run:
        graph = Graph(feeds)
        return graph.runner(model.add_to(graph).name)

    return with_pytorch(pytorch) | {"sdops": sdops}


def training_step(device: str) -> Makers:
    """Adam on a network of 784, 512, 256 and 10 units, with 128 rows. Each library starts from the same weights."""
    feeds = {"x": torch.randn(128, 784, device=device), "labels": torch.randint(10, (128,), device=device)}

    def layers() -> list[Any]:
        torch.manual_seed(1)
        return [torch.nn.Linear(*sizes).to(device) for sizes in itertools.pairwise((784, 512, 256, 10))]

    def pytorch(compiler: Callable[[Any], Any]) -> Run:
        network = torch.nn.Sequential(*[part for layer in layers() for part in (layer, torch.nn.ReLU())][:-1])
        optimizer = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
        function = compiler(lambda x, labels: functional.cross_entropy(network(x), labels))

        def step() -> Sequence[Any]:
            torch.compiler.cudagraph_mark_step_begin()
            optimizer.zero_grad()
            loss = function(**feeds)
            loss.backward()
            optimizer.step()
            return [loss.detach()]

        return step

    def sdops() -> Run:
        graph = Graph(feeds)
        x = graph.placeholder("x")
        for number, layer in enumerate(layers()):
            x = dense(x if number == 0 else x.apply("relu"), layer)
        return graph.adam(x.apply("cross_entropy", graph.placeholder("labels")).apply("reduce_mean"), 1e-3)

    return with_pytorch(pytorch) | {"sdops": sdops}
