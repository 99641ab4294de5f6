#!/usr/bin/env python3
"""Times sorting, indexing and linear algebra beside NumPy and PyTorch. Each call makes its own results."""

import argparse
import ctypes
import math
import multiprocessing
import os
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import binding
import numpy as np
from array_rows import RESIDUALS, ROWS
from cases import Array
from catalogue_rows import Row, Shape
from contenders import Run
from run import digest, digits, header, print_families

LIBRARIES = ["sdops", "NumPy", "PyTorch"]
Timer = Callable[[], float]
"""Makes one call, and gives its seconds."""


class Arguments(ctypes.Structure):
    _fields_ = tuple(field for name in "tibd" for field in ((name, ctypes.c_void_p), (f"{name}Count", ctypes.c_int)))


def arrays_of(row: Row, dtype: str) -> list[Array]:
    random = np.random.default_rng(1)

    def normal(*shape: int) -> Array:
        return random.standard_normal(shape).astype(dtype)

    def positive(*shape: int) -> Array:
        factor = normal(*shape)
        return np.asarray(factor @ factor.mT / shape[-1] + np.eye(shape[-1], dtype=dtype))

    def indices(shape: Shape, limit: int) -> Array:
        return random.integers(limit, size=shape)

    words = {"np": np, "normal": normal, "positive": positive, "indices": indices}
    return [eval(expression, words) for expression in row.inputs]


def sdops(row: Row, inputs: list[Array]) -> tuple[Run, Timer]:
    library = binding.library()
    timer = ctypes.CDLL(
        str(Path(os.environ["SDOPS_LIBRARY"]).parents[1] / "benchmarks/libevaluation_timer.so")
    ).secondsOfEvaluation
    timer.restype = ctypes.c_double
    wrapped = [binding.handle("sdArrayWrap", x.ctypes, binding.shape_info(x).ctypes, -1) for x in inputs]
    lists = [np.array(row.t, np.float64), np.array(row.i, np.int64), np.array(row.b, np.bool_)]
    arguments = Arguments(*(field for own in lists for field in (own.ctypes.data, len(own))))
    outputs = (binding.Handle * 4)()
    handles = (binding.Handle * len(wrapped))(*wrapped)
    call = [binding.op_hash(row.op), handles, len(wrapped), ctypes.byref(arguments)]

    def results() -> list[Array]:
        if (count := library.sdEvaluate(*call, False, outputs, len(outputs))) < 0:
            raise binding.refusal()
        return [binding.Owned(output or 0).array() for output in outputs[:count]]

    def seconds(_alive: object = (inputs, lists)) -> float:
        return float(timer(*call))

    return results, seconds


def peer(library: str, row: Row, inputs: list[Array]) -> tuple[Run, Timer]:
    words: dict[str, Any] = dict(zip("xyw", inputs, strict=False))
    if library == "NumPy":

        def at(function: np.ufunc, table: Array, places: Any, updates: Array) -> Array:
            function.at(table, places, updates)
            return table

        words.update(np=np, at=at)
    else:
        import torch

        words = {name: torch.from_numpy(array) for name, array in words.items()} | {"torch": torch}
    run = eval("lambda: " + (row.numpy if library == "NumPy" else row.torch), words)

    def seconds() -> float:
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    return lambda: list(results) if isinstance(results := run(), tuple) else [results], seconds


def measure(library: str, row: Row, dtype: str, seconds: float) -> tuple[float, float]:
    """The median seconds; and a digest of the first result, or for a factorisation its relative residual."""
    inputs = arrays_of(row, dtype)
    results, timer = sdops(row, inputs) if library == "sdops" else peer(library, row, inputs)
    if row.op in RESIDUALS:
        a, *rest = (np.asarray(array, np.float64) for array in (*inputs, *results()))
        check = float(np.linalg.norm(RESIDUALS[row.op](a, *rest)) / np.linalg.norm(a))
    else:
        check = digest(results()[0], library)
    times = [timer() for _ in range(3)]
    times += [timer() for _ in range(int(seconds / min(times)))]
    return statistics.median(times), check


def compare(
    row: Row, dtype: str, processes: dict[str, ProcessPoolExecutor], options: argparse.Namespace
) -> tuple[float, str]:
    """The ratio of the faster peer's time to ours, and the table's cells."""
    best: dict[str, float] = {}
    checks: dict[str, float] = {}
    for _ in range(options.rounds):
        for library, form in zip(LIBRARIES, (row.op, row.numpy, row.torch), strict=True):
            if form:
                seconds, checks[library] = (
                    processes[library].submit(measure, library, row, dtype, options.seconds).result()
                )
                best[library] = min(seconds, best.get(library, math.inf))
                time.sleep(0.02)
    if row.op not in RESIDUALS and not np.allclose(list(checks.values()), checks["sdops"], rtol=1e-3):
        raise SystemExit(f"{row}: the results differ: {checks}")
    ratio = min(seconds for library, seconds in best.items() if library != "sdops") / best["sdops"]
    cells = [f"{best[library] * 1e6:.1f}" if library in best else "-" for library in LIBRARIES]
    # NumPy factors a float32 matrix in float64, so only PyTorch's LAPACK works in the same type.
    residual = digits(checks["sdops"] / checks["PyTorch"]) if row.op in RESIDUALS else "-"
    return ratio, " | ".join([*cells, digits(ratio), residual])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--match", default="", help="only the rows whose family, name or type matches this regular expression"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.03, help="for each library, row and round")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "blasbuild/cpu")
    options = parser.parse_args()

    os.environ["SDOPS_LIBRARY"] = str(options.build.resolve() / "blas/libnd4jcpu.so")
    # The peers' idle threads would otherwise spin into the next library's turn.
    os.environ.update(OMP_NUM_THREADS=str(len(os.sched_getaffinity(0))), KMP_BLOCKTIME="5", PYTHONWARNINGS="ignore")
    processes = {library: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) for library in LIBRARIES}
    ratios: dict[str, list[float]] = {}
    print(header("Microseconds", [*LIBRARIES, "ratio", "residual over LAPACK's"]))
    for row in ROWS:
        for dtype in ("float32", "float64"):
            if re.search(options.match, f"{row.family} {row} {dtype}"):
                ratio, cells = compare(row, dtype, processes, options)
                ratios.setdefault(row.family, []).append(ratio)
                print(f"| {row} {dtype} | {cells} |", flush=True)
    print_families(ratios)


if __name__ == "__main__":
    main()
