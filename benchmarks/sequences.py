#!/usr/bin/env python3
"""Times text and speech models beside ONNX Runtime and OpenVINO, after checking them against ONNX Runtime."""

import argparse
import functools
import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import openvino_c
from binding import Array, Graph
from graphs import resident_mib
from minilm import THREADS, TOLERANCE, batch, onnx_runtime, process
from run import header, median_seconds, row
from sequence_feeds import PAST, Feeds, floats, tokens
from vision import LIBRARIES, images, set_up_timing

MINILM, INT8_MINILM = "all-minilm-l6-v2", "all-minilm-l6-v2-q"
LEAST_COSINE = {"f32": 0.99, "bf16": 0.9995}
"""For a quantised model, and for bfloat16 products."""


@dataclass(frozen=True)
class Case:
    model: str
    size: str
    feeds: Feeds
    precision: str = "f32"
    """Of the products in sdops and OpenVINO."""

    def __str__(self) -> str:
        return f"{self.model}{' in bfloat16' if self.precision == 'bf16' else ''}, {self.size}"


def sentences(model: str, sizes: Sequence[tuple[int, int]], precision: str = "f32") -> list[Case]:
    return [Case(model, f"{count}x{length}", batch(count, length), precision) for count, length in sizes]


USUAL = [(1, 16), (1, 128), (16, 64)]
CASES = [
    *sentences(INT8_MINILM, [*USUAL, (3, 41), (1, 512)]),
    *(
        Case(name, "1 image", {"x": images((1, 3, 224, 224))})
        for name in ("ResNet-18-int8", "ResNet-18-uint8", "ResNet-18-qlinear")
    ),
    Case("ResNet-18-int8", "5 images", {"x": images((5, 3, 224, 224))}),
    Case("MobileNetV2-int8", "1 image", {"x": images((1, 3, 224, 224))}),
    *sentences(MINILM, USUAL, "bf16"),
    *sentences(MINILM, [(1, 512)]),
    Case("ViT", "1 image", {"x": floats(1, 3, 224, 224)}),
    Case("Whisper", "30 seconds", {"x": floats(1, 80, 3000)}),
    Case("Decoder", "1x256", tokens(1, 256)),
    Case("Decoder", "3x700", tokens(3, 700)),
    *(Case("LSTM", f"{count} of 100 steps", {"x": floats(100, count, 128)}) for count in (1, 5, 32)),
]


def model_of(library: str, file: Path, like: Feeds, precision: str = "f32") -> Callable[[Feeds], Sequence[Any]]:
    if library == "ONNX Runtime":
        return onnx_runtime(file, False)
    if library == "OpenVINO":
        return openvino_c.compiled(file, like, THREADS, precision)
    graph = Graph(file)
    if precision == "bf16":
        graph.allow_bfloat16()
    return graph.prepare(graph.outputs())


@functools.lru_cache(1)
def runner(library: str, file: Path, index: int) -> Callable[[], Sequence[Any]]:
    case = CASES[index]
    return functools.partial(model_of(library, file, case.feeds, case.precision), case.feeds)


def result(library: str, file: Path, index: int) -> Array:
    """A padded token's output means nothing."""
    feeds = CASES[index].feeds
    first = (onnx_runtime(file, False, True)(feeds) if library == "ONNX Runtime" else runner(library, file, index)())[0]
    mask = feeds.get("attention_mask", feeds.get("mask"))
    return np.array(first if mask is None else first[mask == 1], np.float64)


def milliseconds(library: str, file: Path, index: int, seconds: float) -> float:
    return 1e3 * median_seconds(runner(library, file, index), seconds)


def cosine(a: Array, b: Array) -> float:
    a, b = a.astype(np.float64).ravel(), b.astype(np.float64).ravel()
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


def agreement(case: Case, ours: Array, expected: Array, others: Array) -> str:
    """Roundings spread through a quantised model, so sdops need be no closer to ONNX Runtime than OpenVINO is."""
    if case.precision == "f32" and not re.search("-q|int8", case.model):
        text, agrees = f"{np.abs(ours - expected).max():.0e}", np.abs(ours - expected).max() <= TOLERANCE
    else:
        own, theirs = cosine(ours, expected), cosine(others, expected)
        text, agrees = f"cosine {own:.4f}; {theirs:.4f}", own >= min(LEAST_COSINE[case.precision], theirs - 0.001)
    if not agrees:
        raise SystemExit(f"{case}: sdops differs from ONNX Runtime: {text}")
    return text


def best_times(timers: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    best = dict.fromkeys(timers, math.inf)
    for _ in range(rounds):
        for library, timer in timers.items():
            time.sleep(0.1)  # The peers' idle threads spin.
            best[library] = min(best[library], timer())
    return best


def compare(index: int, file: Path, options: argparse.Namespace) -> str:
    case = CASES[index]
    # OpenVINO lacks some of ONNX Runtime's own ops, which the operator form has.
    processes = {library: process() for library in LIBRARIES[: 2 if "qlinear" in case.model else 3]}

    def call(library: str, function: Any, *more: float) -> Any:
        return processes[library].submit(function, library, file, index, *more).result()

    text = agreement(case, *(call(library, result) for library in [*LIBRARIES[:2], list(processes)[-1]]))
    timers = {library: functools.partial(call, library, milliseconds, options.seconds) for library in processes}
    return f"{row(str(case), LIBRARIES, best_times(timers, options.rounds))} {text} |"


def decoding(library: str, file: Path, first: int, count: int) -> tuple[float, float]:
    """Milliseconds for a token, each with a past that is one longer; and for the same token again."""
    model = model_of(library, file, {})
    for _ in range(3):
        model(tokens(1, 1, first - 1))
    feeds, times = tokens(1, 1, first), np.empty((count, 2))
    for step in range(count):
        for again in range(2):
            start = time.perf_counter()
            logits, *past = model(feeds)
            times[step, again] = time.perf_counter() - start
        feeds = {"ids": np.argmax(logits, -1), "mask": np.ones((1, first + step + 2), np.int64)}
        feeds |= {name: np.array(part) for name, part in zip(PAST, past, strict=True)}
    new, repeated = 1e3 * np.median(times, 0)
    return new, repeated


def compare_decoding(file: Path, first: int, options: argparse.Namespace) -> str:
    times: dict[str, list[tuple[float, float]]] = {library: [] for library in LIBRARIES}
    for _ in range(options.rounds):
        for library in LIBRARIES:
            times[library].append(process().submit(decoding, library, file, first, 128).result())
    new, repeated = min(times["sdops"])
    best = {library: min(own)[0] for library, own in times.items()}
    return f"{row(f'128 tokens after {first}', LIBRARIES, best)} {1 - repeated / new:.0%} |"


def attention_mib(file: Path) -> float:
    """What a run adds at its peak, with its result."""
    feeds = dict.fromkeys("qkv", floats(1, 6, 5120, 64))
    model = model_of("sdops", file, feeds)
    Path("/proc/self/clear_refs").write_text("5")  # It resets the peak.
    before = resident_mib("VmRSS")
    model(feeds)
    return resident_mib("VmHWM") - before


def exported(name: str, file: Path) -> None:
    import sequence_models

    sequence_models.write(name, file)


def file_of(name: str, folder: Path) -> Path:
    file = folder / f"{name}.onnx"
    if not file.exists() and name not in (MINILM, INT8_MINILM):
        process().submit(exported, name, file).result()
    return file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has MiniLM's two models, and gets the exported ones")
    parser.add_argument("table", choices=["speed", "decoding", "memory"])
    options = set_up_timing(parser)
    if options.table == "speed":
        print(header("ms", [*LIBRARIES, "ratio", "difference"]))
        for index, case in enumerate(CASES):
            if re.search(options.match, str(case)):
                print(compare(index, file_of(case.model, options.folder), options), flush=True)
    elif options.table == "decoding":
        print(header("ms for a token", [*LIBRARIES, "ratio", "planning"]))
        for first in (16, 512):
            print(compare_decoding(file_of("Decoder-past", options.folder), first, options), flush=True)
    else:
        mib = process().submit(attention_mib, file_of("Attention", options.folder)).result()
        print(f"Six heads on 5,120 tokens: {mib:.0f} MiB")


if __name__ == "__main__":
    main()
