#!/usr/bin/env python3
"""Times a network's whole training step from Java, beside PyTorch's with its fused optimisers."""

import itertools
import multiprocessing
import statistics
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from run import header, row

HERE = Path(__file__).resolve().parent
ROUNDS = 3
NETWORKS: list[tuple[str, int, tuple[int, ...]]] = [
    ("adam", 128, (784, 512, 256, 10)),
    ("sgd", 128, (784, 512, 256, 10)),
    ("adam", 32, (30, 64, 64, 3)),
    ("adam", 1000, (101, 300, 77, 19)),
]


def torch_seconds(rule: str, rows: int, widths: tuple[int, ...]) -> float:
    import torch

    layers = [part for sizes in itertools.pairwise(widths) for part in (torch.nn.Linear(*sizes), torch.nn.ReLU())]
    network = torch.nn.Sequential(*layers[:-1])
    adam = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    optimizer = adam if rule == "adam" else torch.optim.SGD(network.parameters(), 1e-2, 0.9, fused=True)
    batches = [(torch.randn(rows, widths[0]), torch.randint(widths[-1], (rows,))) for _ in range(16)]
    times = []
    for x, y in itertools.islice(itertools.cycle(batches), 400):
        start = time.perf_counter()
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(network(x), y)
        loss.backward()
        optimizer.step()
        loss.item()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def java_seconds(rule: str, rows: int, widths: tuple[int, ...]) -> float:
    command = ["java", "-cp", str(HERE.parent / "jvm/dist/*"), str(HERE / "Training.java"), rule]
    return float(subprocess.check_output([*command, *map(str, (rows, *widths))]))


def main() -> None:
    print(header("ms for a step", ["sdops", "PyTorch", "ratio"]))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as peer:
        for network in NETWORKS:
            rounds = [(java_seconds(*network), peer.submit(torch_seconds, *network).result()) for _ in range(ROUNDS)]
            own, other = map(min, zip(*rounds, strict=True))
            rule, rows, widths = network
            name = f"{'-'.join(map(str, widths))}, {rows} rows, {rule}"
            print(row(name, ["sdops", "PyTorch"], {"sdops": own, "PyTorch": other}, 1e-3))


if __name__ == "__main__":
    main()
