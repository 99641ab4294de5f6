#!/usr/bin/env python3
"""Times the graph workloads, forward plus backward, beside PyTorch and jax.jit, and checks them against PyTorch."""

import argparse
import math
import multiprocessing
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from binding import Graph
from cases import Array
from contenders import Run
from run import header, median_seconds, row
from workloads import WORKLOADS, Arrays

TOLERANCES = {"float32": 1e-5, "float64": 1e-11}
"""For sdops against PyTorch in float64, as a share of a result's largest element."""


def sdops(name: str, arrays: Arrays, build: Path) -> Run:
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run([build / "examples" / name, file.name], check=True)
        run = Graph(Path(file.name)).prepare(["loss"], WORKLOADS[name].gradients)
    return lambda: run(arrays)


def pytorch(name: str, arrays: Arrays, _build: Path) -> Run:
    import torch

    workload = WORKLOADS[name]
    tensors = {key: torch.from_numpy(array).requires_grad_(key in workload.gradients) for key, array in arrays.items()}

    def run() -> Sequence[Any]:
        loss = workload.loss(torch, torch.sigmoid, tensors)
        return [loss.detach(), *torch.autograd.grad(loss, [tensors[key] for key in workload.gradients])]

    return run


def jax(name: str, arrays: Arrays, _build: Path) -> Run:
    import jax as xla
    import jax.numpy as jnp

    xla.config.update("jax_enable_x64", True)
    workload = WORKLOADS[name]
    fixed = {key: jnp.asarray(array) for key, array in arrays.items()}
    varied = {key: fixed.pop(key) for key in workload.gradients}
    compiled = xla.jit(xla.value_and_grad(lambda a, b: workload.loss(jnp, xla.nn.sigmoid, {**a, **b})))

    def run() -> Sequence[Any]:
        loss, gradients = xla.block_until_ready(compiled(varied, fixed))
        return [loss, *(gradients[key] for key in workload.gradients)]

    return run


CONTENDERS = {"sdops": sdops, "PyTorch": pytorch, "JAX": jax}


def resident_mib(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(field + ":")[1].split()[0]) / 1024


def measure(library: str, name: str, build: Path, seconds: float) -> tuple[float, float, list[Array]]:
    """Nanoseconds for an element, the MiB that a first run adds at its peak, and the loss and gradients."""
    arrays = WORKLOADS[name].arrays(np.random.default_rng(1))
    run = CONTENDERS[library](name, arrays, build)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident_mib("VmRSS")
    results = run()
    peak = resident_mib("VmHWM") - before
    copies = [np.array(result) for result in results]
    return median_seconds(run, seconds) * 1e9 / arrays["x"].size, peak, copies


def reference(name: str, build: Path) -> list[Array]:
    arrays = WORKLOADS[name].arrays(np.random.default_rng(1))
    return [np.array(a) for a in pytorch(name, {key: a.astype(np.float64) for key, a in arrays.items()}, build)()]


def compare(name: str, options: argparse.Namespace) -> str:
    spawn = multiprocessing.get_context("spawn")
    processes = {library: ProcessPoolExecutor(1, spawn) for library in CONTENDERS}
    best: dict[str, float] = {}
    first: dict[str, tuple[float, list[Array]]] = {}
    for _ in range(options.rounds):
        for library, process in processes.items():
            nanoseconds, peak, results = process.submit(measure, library, name, options.build, options.seconds).result()
            best[library] = min(nanoseconds, best.get(library, math.inf))
            first.setdefault(library, (peak, results))
            time.sleep(0.25)  # PyTorch's idle threads spin for 0.2 s.
    exact = processes["PyTorch"].submit(reference, name, options.build).result()
    ours = first["sdops"][1]
    error = np.max([np.abs(a - b).max() / np.abs(b).max() for a, b in zip(ours, exact, strict=True)])
    if not error <= TOLERANCES[ours[0].dtype.name]:
        raise SystemExit(f"{name}: sdops is {error} away from PyTorch")
    return f"{row(name, list(CONTENDERS), best)} {first['sdops'][0]:.0f} | {first['PyTorch'][0]:.0f} | {error:.0e} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="only the workloads whose name matches this regular expression")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each library, workload and round")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "blasbuild/cpu")
    options = parser.parse_args()
    os.environ["SDOPS_LIBRARY"] = str(options.build.resolve() / "blas/libnd4jcpu.so")
    os.environ.update(OMP_NUM_THREADS=str(len(os.sched_getaffinity(0))))
    print(header("ns for an element", [*CONTENDERS, "ratio", "sdops MiB", "PyTorch MiB", "difference"]))
    for name in WORKLOADS:
        if re.search(options.match, name):
            print(compare(name, options), flush=True)


if __name__ == "__main__":
    main()
