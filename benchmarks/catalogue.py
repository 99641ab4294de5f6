#!/usr/bin/env python3
"""Times every op beside PyTorch and NumPy, and prints each family's ratios to the faster of them."""

import argparse
import ctypes
import math
import multiprocessing
import os
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cases import MOST_DRAWN, Array
from catalogue_rows import ROWS, Row, Shape
from contenders import Run, bound_call
from run import digest, digits, header, median_seconds, print_families

Layouts = list[tuple[Shape, str]]
"""The shape and type of each output."""


def arrays_of(row: Row, dtype: str) -> list[Array]:
    random = np.random.default_rng(1)

    def uniform(shape: Shape, low: float, high: float) -> Array:
        return np.resize(random.uniform(low, high, min(math.prod(shape), MOST_DRAWN)).astype(dtype), shape)

    words = {
        "np": np,
        "uniform": uniform,
        "indices": lambda shape, limit: random.integers(limit, size=shape),
    }
    return [eval(expression, words) for expression in row.inputs]


def sdops(row: Row, inputs: list[Array], layouts: Layouts) -> Run:
    if not row.inplace:
        outputs = [np.empty(*layout) for layout in layouts]
        return bound_call(row.op, inputs, outputs, row.t, row.i, row.b)
    step, weights = np.empty_like(inputs[0]), np.ones_like(inputs[0])
    calls = [bound_call(row.op, inputs, [step, *inputs[1:]], row.t)]
    if row.label:
        calls.append(bound_call("subtract", [weights, step], [weights]))
    return lambda: [call() for call in calls][:0]


def peer(library: str, row: Row, inputs: list[Array], layouts: Layouts) -> Run:
    """Without `layouts`, it makes its own results."""
    words: dict[str, Any] = dict(zip("xywvu", inputs, strict=False), out=np.empty(*layouts[0]) if layouts else None)
    if row.inplace:
        words.update(v=words.get("w"), w=np.ones_like(inputs[0]), step=np.ones((), np.float32))
    if library == "NumPy":
        import scipy.special

        def copied(view: Array) -> Any:
            np.copyto(words["out"], view)
            return words["out"]

        words.update(np=np, special=scipy.special, COPY=copied)
    else:
        import torch
        import torchvision

        words = {name: torch.from_numpy(array) for name, array in words.items() if array is not None}
        words.setdefault("out", torch.empty(0, dtype=words["x"].dtype if row.inputs else None))
        copy = words["out"].copy_ if layouts else torch.clone
        words.update(torch=torch, F=torch.nn.functional, aten=torch.ops.aten, vision=torchvision.ops, COPY=copy)
    form = row.numpy if library == "NumPy" else row.torch
    # Given no output, these functions choose its type.
    function = eval(
        "lambda: " + (form.replace(", out=out)", ")") if not layouts and "aten" not in form else form), words
    )

    def run() -> list[Any]:
        results = function()
        return [] if row.inplace else results if isinstance(results, list) else [results]

    return run


def one_dnn(row: Row, inputs: list[Array], layouts: Layouts) -> Run:
    """Its `dnnl_sgemm`, on each matrix of a batch."""
    sgemm = ctypes.CDLL(f"{sys.prefix}/lib/libdnnl.so").dnnl_sgemm
    extent: list[Any] = [ctypes.c_int64]
    matrix: list[Any] = [ctypes.c_void_p, ctypes.c_int64]
    sgemm.argtypes = [*[ctypes.c_char] * 2, *extent * 3, ctypes.c_float, *matrix * 2, ctypes.c_float, *matrix]
    out = np.empty(*layouts[0])
    problem = (*(b"T" if turned else b"N" for turned in row.i), *out.shape[-2:], row.terms // out.size)
    calls = [
        (*problem, 1, x.ctypes.data, x.shape[1], y.ctypes.data, y.shape[1], 0, z.ctypes.data, z.shape[1])
        for x, y, z in zip(*(array.reshape(-1, *array.shape[-2:]) for array in (*inputs, out)), strict=True)
    ]
    return lambda: [] if any(sgemm(*call) for call in calls) else [out]


def layouts_of(row: Row, dtype: str) -> Layouts:
    results = peer("PyTorch", row, arrays_of(row, dtype), [])()
    return [(tuple(result.shape), result.cpu().numpy().dtype.name) for result in results]


def measure(library: str, row: Row, dtype: str, layouts: Layouts, seconds: float) -> tuple[float, list[float]]:
    inputs = arrays_of(row, dtype)
    run = {"sdops": sdops, "oneDNN": one_dnn}.get(library, partial(peer, library))(row, inputs, layouts)
    digests = [digest(output, library) for output in run()]
    return median_seconds(run, seconds), digests


def compare(row: Row, processes: dict[str, ProcessPoolExecutor], options: argparse.Namespace) -> dict[str, float]:
    """Each library's best round, in seconds."""
    layouts = processes["PyTorch"].submit(layouts_of, row, options.dtype).result()
    libraries = ["PyTorch", "sdops", *(["NumPy"] if row.numpy else [])]
    if row.terms and options.dtype == "float32":
        libraries.append("oneDNN")
    best: dict[str, float] = {}
    for _ in range(options.rounds):
        digests = {}
        for library in libraries:
            call = processes[library].submit(measure, library, row, options.dtype, layouts, options.seconds)
            seconds, digests[library] = call.result()
            best[library] = min(seconds, best.get(library, math.inf))
            time.sleep(0.25 if library == "NumPy" and row.terms else 0.01)  # Its BLAS threads go on spinning.
        if not all(np.allclose(theirs, digests["sdops"], rtol=1e-3, atol=1e-9) for theirs in digests.values()):
            raise SystemExit(f"{row}: the results differ: {digests}")
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--match", default="", help="only the rows whose family or name matches this regular expression"
    )
    parser.add_argument("--dtype", choices=["float32", "float64"], default="float32")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.04, help="for each library, row and round")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "blasbuild/cpu")
    parser.add_argument("--library", default="blas/libnd4jcpu.so", help="within the build")
    options = parser.parse_args()

    os.environ["SDOPS_LIBRARY"] = str(options.build.resolve() / options.library)
    # PyTorch's idle threads would otherwise spin for 0.2 s, into the next library's turn.
    os.environ.update(OMP_NUM_THREADS=str(len(os.sched_getaffinity(0))), KMP_BLOCKTIME="5")
    libraries = ["sdops", "PyTorch", "NumPy"]
    spawn = multiprocessing.get_context("spawn")
    processes = {library: ProcessPoolExecutor(1, spawn) for library in [*libraries, "oneDNN"]}
    ratios: dict[str, list[float]] = {}
    print(header(f"Microseconds in {options.dtype}", [*libraries, "ratio"]))
    for row in ROWS:
        if re.search(options.match, f"{row.family} {row}"):
            times = compare(row, processes, options)
            ratio = min(times["PyTorch"], times.get("NumPy", math.inf)) / times["sdops"]
            ratios.setdefault(row.family, []).append(ratio)
            cells = [f"{times[library] * 1e6:.0f}" if library in times else "-" for library in libraries]
            share = f", {times['oneDNN'] / times['sdops']:.0%} of oneDNN's" if "oneDNN" in times else ""
            rate = f" ({2e-9 * row.terms / times['sdops']:.0f} GFLOP/s{share})" if row.terms else ""
            print(f"| {row}{rate} | {' | '.join(cells)} | {digits(ratio)} |", flush=True)
    print_families(ratios)


if __name__ == "__main__":
    main()
