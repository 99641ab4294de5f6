#!/usr/bin/env python3
"""Times a network's whole training step from Java, beside PyTorch's with its fused optimisers."""

import itertools
import multiprocessing
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from run import header, row

HERE = Path(__file__).resolve().parent
ROUNDS = 3
Network = tuple[int, ...] | str
"""The widths of a perceptron's layers, or the name of a vision model."""
ROWS: list[tuple[str, int, Network]] = [
    ("adam", 128, (784, 512, 256, 10)),
    ("sgd", 128, (784, 512, 256, 10)),
    ("adam", 32, (30, 64, 64, 3)),
    ("adam", 1000, (101, 300, 77, 19)),
    ("sgd", 16, "ResNet-18"),
    ("sgd", 16, "MobileNetV2"),
]


def median_step(rule: str, model: Any, batches: list[Any], steps: int) -> float:
    import torch

    adam = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
    optimizer = adam if rule == "adam" else torch.optim.SGD(model.parameters(), 1e-2, 0.9, fused=True)
    times = []
    for x, y in itertools.islice(itertools.cycle(batches), steps):
        start = time.perf_counter()
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        loss.item()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def torch_seconds(rule: str, rows: int, network: Network) -> float:
    """Images take the faster of PyTorch's two layouts."""
    import torch
    import vision_models

    if isinstance(network, str):
        model, x, y = vision_models.seeded(network).train(), torch.randn(rows, 3, 224, 224), torch.arange(rows)
        layouts = (torch.contiguous_format, torch.channels_last)
        return min(median_step(rule, model.to(memory_format=f), [(x.to(memory_format=f), y)], 5) for f in layouts)
    layers = [part for sizes in itertools.pairwise(network) for part in (torch.nn.Linear(*sizes), torch.nn.ReLU())]
    batches = [(torch.randn(rows, network[0]), torch.randint(network[-1], (rows,))) for _ in range(16)]
    return median_step(rule, torch.nn.Sequential(*layers[:-1]), batches, 400)


def export(name: str, file: str) -> None:
    import vision_models

    vision_models.export(vision_models.seeded(name), Path(file), folds=False)


def java_seconds(*arguments: object) -> float:
    command = ["java", "-cp", HERE.parent / "jvm/dist/*", HERE / "Training.java", *arguments]
    return float(subprocess.check_output(list(map(str, command))))


def main() -> None:
    print(header("ms for a step", ["sdops", "PyTorch", "ratio"]))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as peer, tempfile.TemporaryDirectory() as folder:
        for rule, rows, network in ROWS:
            words = [f"{folder}/model.onnx"] if isinstance(network, str) else list(map(str, network))
            if isinstance(network, str):
                peer.submit(export, network, words[0]).result()
            rounds = [
                (java_seconds(rule, rows, *words), peer.submit(torch_seconds, rule, rows, network).result())
                for _ in range(ROUNDS)
            ]
            own, other = map(min, zip(*rounds, strict=True))
            name = f"{network if isinstance(network, str) else '-'.join(words)}, {rows} rows, {rule}"
            print(row(name, ["sdops", "PyTorch"], {"sdops": own, "PyTorch": other}, 1e-3), flush=True)


if __name__ == "__main__":
    main()
