#!/usr/bin/env python3
"""Times all-MiniLM-L6-v2 beside ONNX Runtime and PyTorch, after checking its outputs and gradients against theirs."""

import argparse
import functools
import math
import multiprocessing
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from binding import Array, Graph
from graphs import resident_mib
from run import header, median_seconds, row

Model = Callable[[Mapping[str, Array]], Sequence[Any]]
WIDTH = 384
THREADS = len(os.sched_getaffinity(0))
TOLERANCE = 1e-4
"""For outputs; and for gradients, as a share of the largest element in any."""


def batch(sentences: int, tokens: int, trains: bool = False) -> dict[str, Array]:
    """All but the first sentence are padded."""
    random = np.random.default_rng(1)
    lengths = np.append(tokens, random.integers(1, tokens + 1, sentences - 1))
    mask = (np.arange(tokens) < lengths[:, None]).astype(np.int64)
    feeds = {"input_ids": random.integers(1000, 30000, mask.shape) * mask, "attention_mask": mask}
    upstream = {"upstream": random.standard_normal((*mask.shape, WIDTH), np.float32)} if trains else {}
    return {**feeds, "token_type_ids": np.zeros_like(mask), **upstream}


def trained(names: Any) -> list[str]:
    return sorted(name for name in names if not name.startswith("pooler."))


def sdops(file: Path, trains: bool) -> Model:
    graph = Graph(file)
    outputs = graph.outputs()
    if not trains:
        return graph.prepare(outputs)
    return graph.prepare(outputs[:1], trained(graph.weights()), [graph.weighted(outputs[0])])


def onnx_runtime(file: Path, _trains: bool, exact: bool = False) -> Model:
    """With `exact`, its integer products do not saturate on a CPU without VNNI."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.log_severity_level = 3
    options.add_session_config_entry("session.x64quantprecision", str(int(exact)))
    return functools.partial(onnxruntime.InferenceSession(file, options).run, None)


def pytorch(file: Path, trains: bool) -> Model:
    import torch
    from bert import Bert

    bert = Bert(file)
    weights = {name: bert.weights[name].requires_grad_(trains) for name in trained(bert.weights)}

    def step(feeds: Mapping[str, Array]) -> Sequence[Any]:
        tokens = bert(feeds)[0]
        gradients = torch.autograd.grad(tokens, list(weights.values()), torch.from_numpy(feeds["upstream"]))
        return [tokens.detach(), *map(bert.as_in_file, weights, gradients)]

    return step if trains else torch.inference_mode()(bert)


CONTENDERS: dict[str, Callable[[Path, bool], Model]] = {
    "sdops": sdops,
    "ONNX Runtime": onnx_runtime,
    "PyTorch": pytorch,
}


@functools.cache
def model_of(library: str, file: Path, trains: bool) -> Model:
    return CONTENDERS[library](file, trains)


def results(library: str, file: Path, feeds: Mapping[str, Array]) -> list[Array]:
    return [np.array(np.asarray(result)) for result in model_of(library, file, "upstream" in feeds)(feeds)]


def milliseconds(library: str, file: Path, feeds: Mapping[str, Array], seconds: float) -> float:
    return 1e3 * median_seconds(functools.partial(model_of(library, file, "upstream" in feeds), feeds), seconds)


def first_result(library: str, file: Path) -> tuple[float, float]:
    """Milliseconds from the file to a result, and the MiB that it and some larger runs add at their peak."""
    import onnxruntime  # noqa: F401  An import is no part of a load.

    before, start = resident_mib("VmRSS"), time.perf_counter()
    model = model_of(library, file, False)
    model(batch(1, 16))
    elapsed = time.perf_counter() - start
    for shape in [(1, 16), (1, 128), (16, 64), (16, 64)]:
        model(batch(*shape))
    return 1e3 * elapsed, resident_mib("VmHWM") - before


def stream(file: Path, lengths: range, rounds: int) -> str:
    """Each run after a change of length, against the next run, of the same length."""
    model = model_of("sdops", file, False)
    for _ in range(2):
        model(batch(2, lengths[-1]))
    batches = [batch(1, int(tokens)) for tokens in np.random.default_rng(1).permutation(lengths)]
    times = np.empty((rounds + 1, len(batches), 2))
    memory = [resident_mib("VmRSS")]
    for index in np.ndindex(times.shape):
        start = time.perf_counter()
        model(batches[index[1]])
        times[index] = time.perf_counter() - start
        memory.append(resident_mib("VmRSS"))
    first, later = (part[..., 0].sum() / part[..., 1].sum() for part in (times[0], times[1:]))
    growth = np.diff([memory[0], memory[times[0].size], memory[-1]])
    return (
        f"Lengths {lengths[0]} to {lengths[-1]}, against repeated ones: {first:.2f} times and {growth[0]:+.1f} MiB "
        f"when new; {later:.2f} times and {growth[1]:+.1f} MiB afterwards"
    )


def process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def compare(name: str, feeds: Mapping[str, Array], processes: Mapping[str, Any], options: argparse.Namespace) -> str:
    trains = "upstream" in feeds
    libraries = ["sdops", "PyTorch"] if trains else list(CONTENDERS)
    ours, *others = (
        processes[library].submit(results, library, options.model, feeds).result() for library in libraries
    )
    scale = max(np.abs(result).max() for result in ours) if trains else 1
    error = np.max([np.abs(a - b).max() for theirs in others for a, b in zip(ours, theirs, strict=True)]) / scale
    if not error <= TOLERANCE:
        raise SystemExit(f"{name}: sdops is {error} away from a peer")
    best = dict.fromkeys(libraries, math.inf)
    for _ in range(options.rounds):
        for library in libraries:
            time.sleep(0.3)  # The peers' idle threads spin.
            timed = processes[library].submit(milliseconds, library, options.model, feeds, options.seconds)
            best[library] = min(best[library], timed.result())
    return f"{row(name, list(CONTENDERS), best)} {error:.0e} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="all-minilm-l6-v2.onnx")
    parser.add_argument("--match", default="", help="only the rows whose name matches this regular expression")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each library, row and round")
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS=str(THREADS))
    shapes = [(1, 16), (1, 128), (16, 64), (1, 7), (3, 41), (1, 512), (100, 11)]
    rows = {f"forward {n}x{t}": batch(n, t) for n, t in shapes} | {"gradients 8x64": batch(8, 64, True)}
    processes = {library: process() for library in CONTENDERS}
    print(header("ms", [*CONTENDERS, "ratio", "difference"]))
    for name, feeds in rows.items():
        if re.search(options.match, name):
            print(compare(name, feeds, processes, options), flush=True)
    for library in ["sdops", "ONNX Runtime"] if re.search(options.match, "load") else []:
        elapsed, peak = min(process().submit(first_result, library, options.model).result() for _ in range(3))
        print(f"{library}: load and first result {elapsed:.0f} ms; peak memory {peak:.0f} MiB")
    for lengths in [range(4, 41), range(4, 129), range(4, 257)] if re.search(options.match, "stream") else []:
        print(process().submit(stream, options.model, lengths, options.rounds).result())


if __name__ == "__main__":
    main()
