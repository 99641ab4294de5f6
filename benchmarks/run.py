#!/usr/bin/env python3
"""Times sdops's C API beside PyTorch, JAX and NumPy, and prints its speed as a ratio to the fastest of them.

Each library runs in a process of its own, one at a time, on the same arrays and the same cores.
"""

import argparse
import math
import multiprocessing
import os
import re
import statistics
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from cases import MOST_DRAWN, SUITES, Case
from contenders import CONTENDERS, FRAMEWORKS, VECTOR_LIBRARIES, Run
from sizes import call_nanoseconds

TOLERANCES = {"bfloat16": 2e-2, "float16": 2e-3, "float32": 5e-3, "float64": 1e-9}
"""Wide enough for the peers that add up millions of terms in float32."""
ON_OPENMP = ("PyTorch", "copy", *VECTOR_LIBRARIES)
"""Their idle threads spin for 0.2 s, which would fall in the next library's turn."""


def median_seconds(run: Run, seconds: float) -> float:
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def digest(output: Any, library: str) -> float:
    if library == "PyTorch":
        output = output.float() if output.element_size() == 2 else output
    values = np.asarray(output).ravel()
    return float(np.log1p(np.abs(values[:: 1 + 2 * (values.size // MOST_DRAWN)].astype(np.float64))).mean())


def measure(library: str, case: Case, seconds: float) -> tuple[float, list[float]] | None:
    """The median nanoseconds for an element, and a digest of each output."""
    inputs = case.arrays()
    run = CONTENDERS[library](case, inputs)
    if run is None:
        return None
    digests = [digest(output, library) for output in run()]
    elements = math.prod(np.broadcast_shapes(*(array.shape for array in inputs)))
    return median_seconds(run, seconds) * 1e9 / elements, digests


def compare(case: Case, processes: dict[str, ProcessPoolExecutor], rounds: int, seconds: float) -> dict[str, float]:
    """Each library's time. They take turns, so that a noisy spell falls on all of them, and keep their best round."""
    best: dict[str, float] = {}
    digests: dict[str, list[float]] = {}
    for _ in range(rounds):
        for library, process in processes.items():
            if (result := process.submit(measure, library, case, seconds).result()) is not None:
                best[library] = min(result[0], best.get(library, math.inf))
                digests[library] = result[1]
            time.sleep(0.25 if library in ON_OPENMP else 0.02)
    for library, theirs in digests.items():
        # PyTorch's dy is NaN at a negative base, where the others give 0.
        compared = 1 if case.values == "half negative" else len(theirs)
        if not np.allclose(theirs[:compared], digests["sdops"][:compared], rtol=TOLERANCES[case.dtype], atol=0):
            raise SystemExit(f"{case}: {library} gives {theirs}, but sdops {digests['sdops']}")
    return best


def digits(figure: float) -> str:
    return f"{figure:.{3 if figure < 0.2 else 2}f}"


def row(case: Case | str, libraries: list[str], times: dict[str, float], unit: float = 1) -> str:
    peers = [nanoseconds for library, nanoseconds in times.items() if library not in ("sdops", "copy")]
    cells = [digits(times[library] / unit) if library in times else "-" for library in libraries]
    ratio = f"{min(peers) / times['sdops']:.2f}" if peers else "-"
    return f"| {case} | {' | '.join(cells)} | {ratio} |"


def header(first: str, columns: list[str]) -> str:
    return f"| {first} | {' | '.join(columns)} |\n| --- {'| ---: ' * len(columns)}|"


def print_families(ratios: dict[str, list[float]]) -> None:
    print("\n" + header("Family", ["Rows", "Lowest", "Geometric mean", "Highest"]))
    for family, own in ratios.items():
        figures = (digits(figure) for figure in (min(own), statistics.geometric_mean(own), max(own)))
        print(f"| {family} | {len(own)} | {' | '.join(figures)} |")


def small_call(build: Path) -> str:
    ours = call_nanoseconds(build, "add", 8)[1]
    names = {"add": np.add, **{name: np.ones(8, np.float32) for name in "xyz"}}
    theirs = min(
        statistics.median(timeit.repeat(call, globals=names, number=20000, repeat=51)) / 20000 * 1e9
        for call in ("add(x, y)", "add(x, y, z)")
    )
    return f"add on 8 elements: {ours:.0f} ns from C; numpy.add {theirs:.0f} ns from Python; ratio {theirs / ours:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", action="append", choices=[*SUITES, "small"], help="may be repeated (default: all)")
    parser.add_argument("--match", default="", help="only the cases whose name matches this regular expression")
    parser.add_argument("--peers", nargs="*", choices=list(FRAMEWORKS), default=list(FRAMEWORKS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.2, help="for each library, case and round")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "blasbuild/cpu")
    parser.add_argument("--library", default="blas/libnd4jcpu.so", help="within the build")
    options = parser.parse_args()

    threads = len(os.sched_getaffinity(0))
    os.environ.update(SDOPS_LIBRARY=str(options.build.resolve() / options.library), OMP_NUM_THREADS=str(threads))
    spawn = multiprocessing.get_context("spawn")
    pools = {library: ProcessPoolExecutor(1, spawn) for library in CONTENDERS}
    for suite in options.suite or [*SUITES, "small"]:
        peers = VECTOR_LIBRARIES if suite == "vector" else options.peers
        yardsticks = ["copy"] if suite == "memory" else []
        processes = {library: pools[library] for library in ["sdops", *peers, *yardsticks]}
        print(f"\n{suite}, on {threads} threads\n")
        if suite == "small":
            print(small_call(options.build))
            continue
        print(header("ns for an element", [*processes, "ratio"]))
        for case in SUITES[suite]:
            if re.search(options.match, str(case)):
                print(row(case, list(processes), compare(case, processes, options.rounds, options.seconds)), flush=True)


if __name__ == "__main__":
    main()
