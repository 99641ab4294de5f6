#!/usr/bin/env python3
"""Shows how the time and the memory of an imported model grow with ten times its nodes, weights, inputs or turns."""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from binding import Graph, library
from run import header

FIGURES = ["Load, ms", "Prepare, ms", "First run, ms", "Later run, ms", "Peak, MiB"]


class Model(NamedTuple):
    """It takes `x0`, and gives `z`."""

    nodes: str
    """In ONNX's text format."""
    weights: dict[str, tuple[int, ...]]
    shape: tuple[int, ...]


def dense(layers: int, width: int, batch: int) -> Model:
    nodes = [f"p{i} = MatMul(x{i}, w{i}) t{i} = Tanh(p{i}) x{i + 1} = Add(x{i}, t{i})" for i in range(layers)]
    weights: dict[str, tuple[int, ...]] = {f"w{i}": (width, width) for i in range(layers)}
    return Model(f"{' '.join(nodes)} z = Identity(x{layers})", weights, (batch, width))


def images(side: int) -> Model:
    nodes = """
        a = Conv<pads=[1,1,1,1]>(x0, w) b = Relu(a) c = MaxPool<kernel_shape=[2,2], strides=[2,2]>(b)
        d = Conv<pads=[1,1,1,1], group=32>(c, v) twice = Constant<value_floats=[1.0,1.0,2.0,2.0]>()
        z = Resize<mode="linear">(d, , twice)"""
    return Model(nodes, {"w": (32, 32, 3, 3), "v": (32, 1, 3, 3)}, (1, 32, side, side))


def attention(tokens: int) -> Model:
    nodes = "q = MatMul(x0, w) k = Transpose<perm=[0,1,3,2]>(x0) s = MatMul(q, k) p = Softmax(s) z = MatMul(p, x0)"
    return Model(nodes, {"w": (64, 64)}, (1, 4, tokens, 64))


def lstm(tokens: int) -> Model:
    return Model("z = LSTM<hidden_size=128>(x0, w, r)", {"w": (1, 512, 128), "r": (1, 512, 128)}, (tokens, 4, 128))


def loop(turns: int) -> Model:
    """It keeps each turn's state."""
    body = "turn (int64 i, bool c, float[8,64] h) => (bool c, float[8,64] g, float[8,64] kept)"
    nodes = f"""
        n = Constant<value_int={turns}>()
        last, z = Loop<body={body} {{ p = MatMul(h, w) g = Tanh(p) kept = Identity(g) }}>(n, , x0)"""
    return Model(nodes, {"w": (64, 64)}, (8, 64))


class Growth(NamedTuple):
    model: Callable[..., Model]
    small: tuple[int, ...]
    large: tuple[int, ...]
    trains: bool = True


GROWTHS = {
    "nodes": Growth(dense, (1_000, 16, 8), (10_000, 16, 8)),
    "weights": Growth(dense, (8, 512, 8), (8, 1_619, 8)),
    "batch": Growth(dense, (8, 256, 2_000), (8, 256, 20_000)),
    "pixels": Growth(images, (300,), (948,)),
    "tokens of attention, whose work grows 100×": Growth(attention, (500,), (5_000,)),
    "tokens of an LSTM": Growth(lstm, (1_000,), (10_000,)),
    "turns of a loop": Growth(loop, (5_000,), (50_000,), trains=False),
}


def write(model: Model, file: Path) -> None:
    import onnx

    axes = ",".join("?" * len(model.shape))
    head = f'<ir_version: 9, opset_import: ["": 19]> model (float[{axes}] x0) => (float[] z)'
    proto = onnx.parser.parse_model(f"{head} {{ {model.nodes} }}")
    for name, shape in model.weights.items():
        weight = np.random.default_rng(1).standard_normal(shape, np.float32) / shape[-1] ** 0.5
        proto.graph.initializer.append(onnx.numpy_helper.from_array(weight, name))
    onnx.save(proto, file)


def measure(file: Path, shape: tuple[int, ...], trains: bool) -> list[float]:
    feeds = {"x0": np.ones(shape, np.float32)}
    library()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    moments = [time.perf_counter()]
    graph = Graph(file)
    moments.append(time.perf_counter())
    run = graph.prepare(["z"], graph.weights(), ["z"]) if trains else graph.prepare(["z"])
    moments.append(time.perf_counter())
    for _ in range(2):
        run(feeds)
        moments.append(time.perf_counter())
    return [*np.diff(moments) * 1e3, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024]


def main() -> None:
    print(header("Small; large over small", FIGURES))
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        for name, growth in GROWTHS.items():
            models = {Path(folder, "small.onnx"): growth.model(*growth.small)}
            models[Path(folder, "large.onnx")] = growth.model(*growth.large)
            for file, model in models.items():
                fresh.submit(write, model, file).result()
            for trains in sorted({False, growth.trains}):
                small, large = (
                    np.min([fresh.submit(measure, file, model.shape, trains).result() for _ in range(3)], axis=0)
                    for file, model in models.items()
                )
                cells = [f"{one:.3g}; {other / one:.1f}×" for one, other in zip(small, large, strict=True)]
                print(f"| Ten times the {name}{', with gradients' * trains} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
