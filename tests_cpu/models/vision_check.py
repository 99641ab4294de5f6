"""Runs PP-OCRv4 and torchvision's models at sizes that their exports did not see. Its argument is a folder with the
two OCR models. Outputs are compared with ONNX Runtime's, and gradients with PyTorch's."""

import copy
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
import vision
import vision_models
from binding import Graph
from exports import runs_of
from minilm import onnx_runtime

TOLERANCE = 1e-4
"""As a share of the output's largest element, or of the norm of all gradients."""

SIZES = [(1, 3, 97, 131), (3, 3, 64, 64), (1, 3, 257, 200)]
OCR_SIZES = {
    "OCR detector": [(1, 3, 96, 224), (2, 3, 352, 160)],
    "OCR recogniser": [(1, 3, 48, 173), (3, 3, 48, 41)],
}


def passes(what, error, tolerance=TOLERANCE):
    print(f"{what}: error {error:.1e}{'' if error <= tolerance else ' FAILS'}", flush=True)
    return error <= tolerance


def output_error(file, shapes, folder):
    peer, errors = onnx_runtime(file, False), []
    for run in runs_of(file, folder):
        for feeds in ({"x": vision.images(shape)} for shape in shapes):
            expected = peer(feeds)[0]
            errors.append(np.abs(run(feeds)[0] - expected).max() / np.abs(expected).max())
    return np.max(errors)


def torch_gradients(model, names, x, upstream):
    parameters = dict(model.named_parameters())
    y = model(torch.from_numpy(x).to(parameters[names[0]].dtype))
    return torch.autograd.grad(y, [parameters[name] for name in names], torch.from_numpy(upstream).to(y.dtype))


def gradient_errors(model, file, shape, training):
    """Of sdops, and of PyTorch in the model's type, against PyTorch in float64."""
    graph = Graph(file)
    graph.set_training_mode(training)
    names = graph.weights()
    assert sorted(names) == sorted(dict(model.named_parameters())), names
    model = copy.deepcopy(model)
    for module in model.modules():
        module.training = training and isinstance(module, torch.nn.BatchNorm2d)
    random, dtype = np.random.default_rng(1), next(model.parameters()).detach().numpy().dtype
    x = random.standard_normal(shape, dtype)
    upstream = random.standard_normal(graph.prepare(["y"])({"x": x})[0].shape, dtype)
    ours = graph.prepare([], names, [graph.weighted("y", dtype.name)])({"x": x, "upstream": upstream})
    theirs = torch_gradients(model, names, x, upstream)
    exact = torch_gradients(model.double(), names, x, upstream)
    size = np.linalg.norm([np.linalg.norm(part) for part in exact])
    return [
        np.linalg.norm([np.linalg.norm(np.subtract(a, b.numpy())) for a, b in zip(parts, exact, strict=True)]) / size
        for parts in (ours, [part.numpy() for part in theirs])
    ]


def check(name, dynamo, folder):
    model, file = vision_models.seeded(name), folder / "model.onnx"
    what = f"{name}{', by torch.export' if dynamo else ''}"
    # Only a fixed size exports VGG's adaptive pooling.
    has_any_size = name != "VGG-11"
    shapes = SIZES if has_any_size else [(3, 3, 224, 224)]
    # When onnxscript 0.5.6 folds ResNet-50, two layers of different widths get one bias. sdops refuses that file.
    vision_models.export(model, file, dynamo, (name, dynamo) != ("ResNet-50", True), has_any_size)
    yield passes(what, output_error(file, shapes, folder))
    # In float32, rounding turns some ReLUs on or off. That moves PyTorch's gradients too, by up to a few percent.
    for dtype, tolerance in ((torch.float32, TOLERANCE), (torch.float64, 1e-6)):
        vision_models.export(model.to(dtype), file, dynamo, folds=False, has_any_size=has_any_size)
        for training in (False, True) if has_any_size else (False,):
            ours, theirs = gradient_errors(model, file, (4, 3, 67, 80) if has_any_size else (1, 3, 224, 224), training)
            case = f"{what}, gradients in {dtype}{' and training mode' if training else ''} (PyTorch: {theirs:.1e})"
            yield passes(case, ours, max(tolerance, 3 * theirs))


def main():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as work:
        passed = [
            passes(name, output_error(Path(sys.argv[1]) / vision.OCR_FILES[name], shapes, Path(work)))
            for name, shapes in OCR_SIZES.items()
        ]
        for name in ("ResNet-18", "ResNet-50", "VGG-11", "MobileNetV2", "EfficientNet-B0", "DeepLabV3"):
            passed += [*check(name, False, Path(work)), *check(name, True, Path(work))]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
