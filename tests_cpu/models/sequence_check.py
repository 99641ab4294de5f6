"""Runs text and speech models at sizes that their exports did not see. Its argument is a folder with the int8 MiniLM
and Silero VAD. Outputs are compared with ONNX Runtime's, and gradients with PyTorch's."""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import sequence_models
import torch
from binding import Graph
from exports import runs_of
from minilm import batch, onnx_runtime
from sequence_feeds import floats, tokens
from sequences import INT8_MINILM, cosine
from vision import images
from vision_check import passes

FEEDS = {
    "ViT": [{"x": floats(1, 3, 224, 224)}, {"x": floats(3, 3, 224, 224)}],
    "Whisper": [{"x": floats(1, 80, 3000)}],
    "Decoder": [tokens(3, 41), tokens(1, 300)],
    "Decoder-past": [tokens(3, 2, 30), tokens(1, 1, 77), tokens(1, 20, 1)],
    "LSTM": [{"x": floats(23, 5, 128)}, {"x": floats(1, 1, 128)}, {"x": floats(200, 1, 128)}],
}


def distance(file, all_feeds, folder, measure=lambda a, b: np.abs(a - b).max()):
    peer = onnx_runtime(file, False, exact=True)
    runs = runs_of(file, folder, exact=True)
    return np.max(
        [measure(a, b) for feeds in all_feeds for run in runs for a, b in zip(run(feeds), peer(feeds), strict=True)]
    )


def cosine_distance(file, all_feeds, folder):
    return distance(file, all_feeds, folder, lambda a, b: 1 - cosine(a, b))


def stream_error(file, rate, folder):
    """Each library feeds its own state back, over tones that swell and fade in noise."""
    width = 576 if rate == 16000 else 288
    time = np.arange(200 * width).reshape(200, 1, width) / rate
    voice = sum(np.sin(2 * np.pi * k * (140 * time + 9 * np.sin(5 * time))) / k for k in range(1, 12))
    frames = (0.3 * np.sin(4 * time).clip(0) * voice + 0.003 * floats(200, 2, width)).astype(np.float32)
    histories = []
    for run in [onnx_runtime(file, False), *runs_of(file, folder)]:
        state, history = np.zeros((2, 2, 128), np.float32), []
        for frame in frames:
            probability, state = run({"input": frame, "state": state, "sr": np.array(rate)})
            history.append(np.array(probability))
        histories.append(history)
    assert np.ptp(histories[0]) > 0.1
    return np.abs(np.subtract(histories[1:], histories[0])).max()


def gradient_error(name, file):
    """For all weights, as a share of the norm of all gradients."""
    model, graph, feeds = sequence_models.seeded(name), Graph(file), FEEDS[name][0]
    parameters = {key: value for key, value in model.named_parameters() if value.requires_grad}
    y = model(*map(torch.from_numpy, feeds.values()))
    y = y[0] if isinstance(y, tuple) else y
    # A padded token's output means nothing, and exports differ from PyTorch there.
    upstream = floats(*y.shape) * (feeds["mask"][:, -y.shape[1] :, None].astype(np.float32) if "mask" in feeds else 1)
    theirs = torch.autograd.grad(y, list(parameters.values()), torch.from_numpy(upstream))
    assert set(parameters) <= set(graph.weights()), set(parameters) - set(graph.weights())
    ours = graph.prepare([], list(parameters), [graph.weighted("y")])(feeds | {"upstream": upstream})
    errors = [np.linalg.norm(a - b.numpy()) for a, b in zip(ours, theirs, strict=True)]
    return np.linalg.norm(errors) / np.linalg.norm([np.linalg.norm(part) for part in theirs])


def checks(downloads, folder):
    file = folder / "model.onnx"
    sentences = [batch(1, 5), batch(7, 33), batch(2, 400)]
    yield passes("int8 MiniLM, 1 - cosine", cosine_distance(downloads / f"{INT8_MINILM}.onnx", sentences, folder), 0.01)
    for rate in (16000, 8000):
        yield passes(f"Silero VAD at {rate} Hz", stream_error(downloads / "silero_vad.onnx", rate, folder))
    for name in sequence_models.QUANTIZED:
        sequence_models.write(name, file)
        sizes = [{"x": images(shape)} for shape in ((1, 3, 224, 224), (3, 3, 97, 131))]
        yield passes(f"{name}, 1 - cosine", cosine_distance(file, sizes, folder), 0.01)
    for name, all_feeds in FEEDS.items():
        # PyTorch 2.10 cannot give an LSTM open axes by torch.export.
        for dynamo in (False,) if name == "LSTM" else (False, True):
            what = f"{name}{', by torch.export' if dynamo else ''}"
            sequence_models.export(name, file, dynamo)
            yield passes(what, distance(file, all_feeds, folder))
            sequence_models.export(name, file, dynamo, folds=False)
            yield passes(f"{what}, gradients", gradient_error(name, file))


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as work:
        passed = list(checks(Path(sys.argv[1]), Path(work)))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
