#!/usr/bin/env python3
"""Times vision models beside ONNX Runtime and OpenVINO, after checking their outputs against ONNX Runtime's."""

import argparse
import functools
import itertools
import math
import os
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import openvino_c
from binding import Array, Graph
from graphs import resident_mib
from minilm import THREADS, TOLERANCE, onnx_runtime, process
from run import header, median_seconds, row

Shape = tuple[int, ...]
LIBRARIES = ["sdops", "ONNX Runtime", "OpenVINO"]
OCR_FILES = {"OCR detector": "ch_PP-OCRv4_det_infer.onnx", "OCR recogniser": "ch_PP-OCRv4_rec_infer.onnx"}
ROWS = [
    *((name, (8, 3, 224, 224)) for name in ("VGG-11", "ResNet-18")),
    *((name, (1, 3, 224, 224)) for name in ("ResNet-18", "ResNet-50", "MobileNetV2", "MobileNetV3", "EfficientNet-B0")),
    ("DeepLabV3", (1, 3, 320, 320)),
    ("OCR detector", (1, 3, 640, 640)),
    ("OCR recogniser", (1, 3, 48, 320)),
    ("OCR recogniser", (6, 3, 48, 320)),
    ("Factorized-16", (1, 3, 128, 256)),
    ("Factorized-32", (1, 3, 256, 256)),
    ("ResNet-50", (3, 3, 170, 300)),
    ("MobileNetV2", (5, 3, 131, 97)),
]


def images(shape: Shape) -> Array:
    """Lines of dark strokes on a light ground, in which the detector finds something, under noise."""
    random = np.random.default_rng(1)
    strokes = random.random((shape[0], 1, shape[2] // 3 + 1, shape[3] // 3 + 1)) < 0.4
    ink = (
        strokes.repeat(3, 2).repeat(3, 3)[:, :, : shape[2], : shape[3]] & (np.arange(shape[2]) % 48 // 16 == 1)[:, None]
    )
    return np.asarray(1 - 2 * ink + 0.1 * random.standard_normal(shape), np.float32)


@functools.lru_cache(1)
def model_of(library: str, file: Path) -> Callable[[Array], Any]:
    if library == "sdops":
        graph = Graph(file)
        run = graph.prepare(graph.outputs())
    else:
        run = onnx_runtime(file, False)  # type: ignore[assignment]
    return lambda x: run({"x": x})[0]


@functools.lru_cache(1)
def runner(library: str, file: Path, shape: Shape) -> Callable[[], Any]:
    if library == "OpenVINO":
        feeds = {"x": images(shape)}
        model = openvino_c.compiled(file, feeds, THREADS)
        return lambda: model(feeds)[0]
    return functools.partial(model_of(library, file), images(shape))


def result(library: str, file: Path, shape: Shape) -> Array:
    return np.array(runner(library, file, shape)()).ravel()


def milliseconds(library: str, file: Path, shape: Shape, seconds: float) -> float:
    return 1e3 * median_seconds(runner(library, file, shape), seconds)


def compare(name: str, file: Path, shape: Shape, options: argparse.Namespace) -> str:
    processes: Mapping[str, Any] = {library: process() for library in LIBRARIES}
    ours, expected, other = (processes[library].submit(result, library, file, shape).result() for library in LIBRARIES)
    error, others = (np.abs(own - expected).max() / np.abs(expected).max() for own in (ours, other))
    if not (error <= TOLERANCE and others <= 10 * TOLERANCE):
        raise SystemExit(f"{name}: sdops is {error} away from ONNX Runtime, and OpenVINO {others}")
    best = dict.fromkeys(LIBRARIES, math.inf)
    for _ in range(options.rounds):
        for library in LIBRARIES:
            time.sleep(0.1)  # The peers' idle threads spin.
            timed = processes[library].submit(milliseconds, library, file, shape, options.seconds)
            best[library] = min(best[library], timed.result())
    return f"{row(name, LIBRARIES, best)} {error:.0e} |"


def first_result(library: str, file: Path, shape: Shape) -> tuple[float, float]:
    """Milliseconds from the file to a result, and the MiB that it and some more runs add at their peak."""
    import onnxruntime  # noqa: F401  An import is no part of a load.

    x = images(shape)
    before, start = resident_mib("VmRSS"), time.perf_counter()
    model_of(library, file)(x)
    elapsed = time.perf_counter() - start
    for _ in range(3):
        model_of(library, file)(x)
    return 1e3 * elapsed, resident_mib("VmHWM") - before


def stream(file: Path, largest: Shape, count: int) -> str:
    """Each run at a size that is new, against the next run, of the same size."""
    model = model_of("sdops", file)
    for _ in range(2):
        model(images(largest))
    step = 32 if "det" in file.name else 1
    heights, widths = (range(extent // 2, extent + 1, step) for extent in largest[2:])
    choices = [(48, w) for w in widths] if "rec" in file.name else list(itertools.product(heights, widths))
    sizes = np.random.default_rng(1).permutation(choices)[:count]
    times, memory = np.empty((len(sizes), 2)), []
    for index in np.ndindex(times.shape):
        x = images((*largest[:2], *sizes[index[0]]))
        start = time.perf_counter()
        model(x)
        times[index] = time.perf_counter() - start
        memory.append(resident_mib("VmRSS"))
    growth = memory[-1] - memory[len(memory) // 2]
    ratio = times[:, 0].sum() / times[:, 1].sum()
    return f"{len(sizes)} new sizes take {ratio:.2f} times as long; {growth:+.1f} MiB in the second half"


def exported(name: str, file: Path) -> None:
    import vision_models

    vision_models.export(vision_models.seeded(name), file, has_any_size=name != "VGG-11")


def file_of(name: str, folder: Path) -> Path:
    file = folder / OCR_FILES.get(name, f"{name}.onnx")
    if name not in OCR_FILES and not file.exists():
        process().submit(exported, name, file).result()
    return file


def set_up_timing(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Parses the command line with the options of timing, and sets the threads of the processes to come."""
    parser.add_argument("--match", default="", help="only the rows whose name matches this regular expression")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=0.4, help="for each library, row and round")
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS=str(THREADS), OPENBLAS_NUM_THREADS="1")
    return options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has PP-OCRv4's two models, and gets the exported ones")
    parser.add_argument("table", choices=["speed", "load", "stream"])
    options = set_up_timing(parser)
    if options.table == "speed":
        print(header("ms", [*LIBRARIES, "ratio", "difference"]))
    if options.table == "load":
        print(header("Load and first result", ["sdops, ms", "ONNX Runtime", "sdops, peak MiB", "ONNX Runtime"]))
    for model, shape in ROWS:
        name = f"{model}, {shape[0]} of {shape[2]}x{shape[3]}"
        if not re.search(options.match, name):
            continue
        file = file_of(model, options.folder)
        if options.table == "speed":
            print(compare(name, file, shape, options), flush=True)
        elif options.table == "load":
            best = [
                min(process().submit(first_result, one, file, shape).result() for _ in range(3))
                for one in LIBRARIES[:2]
            ]
            print(f"| {name} | {' | '.join(f'{figure:.0f}' for figure in np.transpose(best).ravel())} |", flush=True)
        elif shape[0] == 1:
            print(f"{model}: {process().submit(stream, file, (*shape[:3], 2 * shape[3]), 300).result()}", flush=True)


if __name__ == "__main__":
    main()
