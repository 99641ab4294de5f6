#!/usr/bin/env python3
"""Times calls and a graph on a busy machine, as a multiple of their time on one thread under the same load."""

import argparse
import os
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
WORKS = ("Pow on 16K", "Pow on 1M", "add on 256K", "A graph with its gradient")


@dataclass(frozen=True)
class Load:
    name: str
    processes: int = 1
    threads: int = CORES
    spinners: int = 0


LOADS = (
    Load("Quiet"),
    Load("A process for each core", processes=CORES),
    Load("Two for each core", processes=2 * CORES),
    Load("32 threads for each core", threads=32 * CORES),
    Load("Another pool spins on all cores but one", spinners=CORES - 1),
    Load("Another pool spins on all cores", spinners=CORES),
)


def microseconds(build: Path, work: str, load: Load, threads: int, seconds: float) -> list[float]:
    """The slowest process's mean and 99th percentile."""
    command = [str(build / "benchmarks/busy_call"), work, str(seconds), str(load.spinners)]
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
    processes = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(load.processes)]
    figures = [[float(word) for word in process.communicate()[0].split()] for process in processes]
    if any(process.returncode != 0 for process in processes):
        raise SystemExit(f"{work} failed")
    return [max(column) for column in zip(*figures, strict=True)]


def cell(options: argparse.Namespace, work: str, load: Load) -> str:
    ratios = []
    for _ in range(options.rounds):
        alone, together = (microseconds(options.build, work, load, n, options.seconds) for n in (1, load.threads))
        ratios.append([many / one for one, many in zip(alone, together, strict=True)])
    mean, tail = (statistics.median(column) for column in zip(*ratios, strict=True))
    return f"{mean:.2f} ({tail:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each load, work, thread count and round")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "blasbuild/cpu")
    options = parser.parse_args()
    print(f"| Mean time over one thread's (99th percentile) | {' | '.join(WORKS)} |\n| --- {'| ---: ' * len(WORKS)}|")
    for load in LOADS:
        print(f"| {load.name} | {' | '.join(cell(options, work, load) for work in WORKS)} |", flush=True)


if __name__ == "__main__":
    main()
