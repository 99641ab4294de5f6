#!/usr/bin/env python3
"""Shows how the time and the memory of an imported model grow with ten times its nodes, weights or batch."""

import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from binding import Graph, library
from run import header

SMALL_AND_LARGE = {
    "nodes": ((1_000, 16, 8), (10_000, 16, 8)),
    "weights": ((8, 512, 8), (8, 1_619, 8)),
    "batch": ((8, 256, 2_000), (8, 256, 20_000)),
}
"""The layers, their width and the batch. A layer is three nodes."""
FIGURES = ["Load, ms", "Prepare, ms", "First run, ms", "Later run, ms", "Peak, MiB"]


def write_model(file: Path, layers: int, width: int) -> None:
    import onnx
    from onnx import helper, numpy_helper

    weight = np.random.default_rng(1).standard_normal((width, width), np.float32) / width
    nodes = []
    for i in range(layers):
        nodes.append(helper.make_node("MatMul", [f"x{i}", f"w{i}"], [f"product{i}"]))
        nodes.append(helper.make_node("Tanh", [f"product{i}"], [f"change{i}"]))
        nodes.append(helper.make_node("Add", [f"x{i}", f"change{i}"], [f"x{i + 1}"]))
    ends = [[helper.make_tensor_value_info(f"x{i}", onnx.TensorProto.FLOAT, [None, width])] for i in (0, layers)]
    weights = [numpy_helper.from_array(weight, f"w{i}") for i in range(layers)]
    onnx.save(helper.make_model(helper.make_graph(nodes, "layers", ends[0], ends[1], weights)), file)


def measure(file: Path, width: int, batch: int, trains: bool) -> list[float]:
    feeds = {"x0": np.ones((batch, width), np.float32)}
    library()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    moments = [time.perf_counter()]
    graph = Graph(file)
    moments.append(time.perf_counter())
    outputs = graph.outputs()
    run = graph.prepare(outputs, graph.weights(), outputs) if trains else graph.prepare(outputs)
    moments.append(time.perf_counter())
    for _ in range(2):
        run(feeds)
        moments.append(time.perf_counter())
    return [*np.diff(moments) * 1e3, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024]


def main() -> None:
    print(header("Small; large over small", FIGURES))
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        for name, sizes in SMALL_AND_LARGE.items():
            files = [Path(folder, f"{i}.onnx") for i in range(2)]
            for file, (layers, width, _) in zip(files, sizes, strict=True):
                fresh.submit(write_model, file, layers, width).result()
            for trains in (False, True):
                small, large = (
                    np.min([fresh.submit(measure, file, *size[1:], trains).result() for _ in range(3)], axis=0)
                    for file, size in zip(files, sizes, strict=True)
                )
                cells = [f"{one:.3g}; {other / one:.1f}×" for one, other in zip(small, large, strict=True)]
                print(f"| Ten times the {name}{', with gradients' * trains} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
