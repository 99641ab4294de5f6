#!/usr/bin/env python3
"""Times ops and whole graphs on a GPU beside PyTorch, torch.compile and JAX, after checking them against PyTorch.

The libraries share one process, and take turns. A figure is the median of their rounds, each timed by two CUDA events.
"""

import argparse
import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gpu_graphs
import gpu_ops
import numpy as np
import torch
from contenders import Run
from run import header
from workloads import WORKLOADS

TOLERANCES = {torch.float64: 1e-9, torch.float32: 1e-3, torch.float16: 4e-3, torch.bfloat16: 3e-2}
"""As a share of a result's largest element. They leave room for the peers' sums of millions of terms in float32."""
QUEUED_CALLS = 10
WARMING_CALLS = 4


class Timer:
    def __init__(self, options: argparse.Namespace) -> None:
        self.on_gpu, self.rounds = not options.trial, options.rounds
        self.wrong: list[str] = []

    def wait(self, results: Sequence[Any]) -> None:
        for result in results:
            if hasattr(result, "block_until_ready"):
                result.block_until_ready()
        if self.on_gpu:
            torch.cuda.synchronize()

    def microseconds(self, run: Run, waits_each_time: bool) -> float:
        """For one call. JAX has a stream of its own, so the second event is recorded once the results are there."""
        events = [torch.cuda.Event(enable_timing=True) for _ in range(2 if self.on_gpu else 0)]
        start = time.perf_counter()
        for event in events[:1]:
            event.record()
        for call in range(1, QUEUED_CALLS + 1):
            results = run()
            if waits_each_time or call == QUEUED_CALLS:
                self.wait(results)
        if not events:
            return 1e6 * (time.perf_counter() - start) / QUEUED_CALLS
        events[1].record()
        events[1].synchronize()
        return 1e3 * float(events[0].elapsed_time(events[1])) / QUEUED_CALLS

    def agrees(self, found: Sequence[Any], expected: Sequence[Any]) -> bool:
        def difference(a: Any, b: Any) -> float:
            a = a if torch.is_tensor(a) else torch.from_numpy(np.array(a))
            return float((a.to(b.device, torch.float64) - b).abs().max() / b.abs().max())

        return all(difference(a, b) <= TOLERANCES[b.dtype] for a, b in zip(found, expected, strict=True))

    def compare(self, name: str, makers: Mapping[str, Callable[[], Run | None]], is_graph: bool) -> dict[str, float]:
        """PyTorch comes first. A peer that fails or differs is named, and left out."""
        runs: dict[str, Run] = {}
        expected: list[Any] = []
        torch.compiler.reset()
        for library, make in makers.items():
            try:
                if (run := make()) is None:
                    continue
                results = partial(run, True)() if is_graph and library == "sdops" else run()  # type: ignore[call-arg]
                self.wait(results)
                expected = expected or [result.clone() for result in results]
                if not self.agrees(results, expected):
                    raise ValueError("its results differ from PyTorch's")
                del results
                for _ in range(WARMING_CALLS):
                    self.wait(run())
                runs[library] = run
            except Exception as error:
                print(f"{name}: {library} failed: {str(error)[:300]}", file=sys.stderr, flush=True)
                self.wrong += [name] if library in ("sdops", "PyTorch") else []
        rounds = [
            {library: self.microseconds(run, is_graph) for library, run in runs.items()} for _ in range(self.rounds)
        ]
        return {library: statistics.median(one[library] for one in rounds) for library in runs}


def cells(name: str, peers: Sequence[str], times: Mapping[str, float]) -> str:
    """sdops's time, and each peer's over that."""
    own = times.get("sdops", float("nan"))
    return (
        f"| {name} | {own:.1f} | {' | '.join(f'{times[peer] / own:.2f}' if peer in times else '-' for peer in peers)} |"
    )


def op_table(timer: Timer, options: argparse.Namespace, device: str) -> None:
    peers = [library for library in gpu_ops.CONTENDERS if library != "sdops"]
    print(header("Op", ["sdops, µs", *peers, "share of the best copy's bandwidth"]))
    best_copy = 0.0
    for op in gpu_ops.ops(256 if options.trial else 8192, device):
        if best_copy and not re.search(options.match, op.name):
            continue
        times = timer.compare(
            op.name, {library: partial(make, op) for library, make in gpu_ops.CONTENDERS.items()}, False
        )
        moved = sum(tensor.nbytes for tensor in [*op.tensors(), *gpu_ops.pytorch(op)()])
        best_copy = best_copy or moved / min(times.values())
        print(
            f"{cells(op.name, peers, times)} {moved / times.get('sdops', float('nan')) / best_copy:.0%} |", flush=True
        )


def graph_table(timer: Timer, options: argparse.Namespace, device: str) -> None:
    peers = ["PyTorch", "torch.compile", "with CUDA Graphs", "JAX"]
    print(header("Graph", ["sdops, µs", *peers]))
    graphs: dict[str, Callable[[str], gpu_graphs.Makers]]
    graphs = {name: partial(gpu_graphs.workload, name, options.workloads) for name in WORKLOADS}
    for name, makers in (graphs | {"training step": gpu_graphs.training_step, "MiniLM": gpu_graphs.minilm}).items():
        if re.search(options.match, name):
            print(cells(name, peers, timer.compare(name, makers(device), True)), flush=True)


def main() -> None:
    root = Path(__file__).resolve().parents[1]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["ops", "graphs"])
    parser.add_argument("--match", default="", help="only the rows whose name matches this regular expression")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--library", type=Path, default=root / "blas/libnd4jcuda.so.2")
    parser.add_argument("--workloads", type=Path, default=root / "workloads", help="has the examples' graph files")
    parser.add_argument("--trial", action="store_true", help="try the benchmark itself on the host, with small ops")
    options = parser.parse_args()
    os.environ.update(
        SDOPS_LIBRARY=str(options.library.resolve()), XLA_PYTHON_CLIENT_PREALLOCATE="false", JAX_ENABLE_X64="true"
    )

    timer = Timer(options)
    print("A peer's figure is its time over that of sdops.\n")
    (op_table if options.table == "ops" else graph_table)(timer, options, "cpu" if options.trial else "cuda")
    if timer.wrong:
        raise SystemExit(f"These rows failed: {', '.join(timer.wrong)}")


if __name__ == "__main__":
    main()
