"""The vision models that the benchmark times and the release check runs. They have seeded weights."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torchvision
from torch import nn


class Factorized(nn.Module):  # type: ignore[misc]
    """A residual block of 3x1 and 1x3 kernels, as in ERFNet."""

    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()

        def pair(step: int) -> list[Any]:
            down = nn.Conv2d(channels, channels, (3, 1), padding=(step, 0), dilation=(step, 1))
            across = nn.Conv2d(channels, channels, (1, 3), padding=(0, step), dilation=(1, step))
            return [down, nn.ReLU(), across, nn.BatchNorm2d(channels)]

        self.layers = nn.Sequential(*pair(1), nn.ReLU(), *pair(dilation))

    def forward(self, x: Any) -> Any:
        return (x + self.layers(x)).relu()


def factorized_network(width: int) -> Any:
    def halving(before: int, after: int) -> list[Any]:
        return [nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU()]

    return nn.Sequential(
        *(*halving(3, width), Factorized(width, 1)),
        *(*halving(width, 2 * width), Factorized(2 * width, 1), Factorized(2 * width, 1)),
        *(*halving(2 * width, 4 * width), *(Factorized(4 * width, dilation) for dilation in (1, 2, 4))),
        nn.ConvTranspose2d(4 * width, 8, 2, 2),
    )


class Segmenter(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.model = torchvision.models.segmentation.deeplabv3_mobilenet_v3_large(weights_backbone=None)

    def forward(self, x: Any) -> Any:
        return self.model(x)["out"]


MODELS: dict[str, Callable[[], Any]] = {
    "VGG-11": torchvision.models.vgg11,
    "ResNet-18": torchvision.models.resnet18,
    "ResNet-50": torchvision.models.resnet50,
    "MobileNetV2": torchvision.models.mobilenet_v2,
    "MobileNetV3": torchvision.models.mobilenet_v3_large,
    "EfficientNet-B0": torchvision.models.efficientnet_b0,
    "DeepLabV3": Segmenter,
    "Factorized-16": lambda: factorized_network(16),
    "Factorized-32": lambda: factorized_network(32),
}


def seeded(name: str) -> Any:
    """In inference mode, with the statistics of a random batch. Fresh ones would let a deep model's values vanish."""
    torch.manual_seed(1)
    model = MODELS[name]()
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0
            nn.init.uniform_(module.weight, 0.5, 1)
            nn.init.uniform_(module.bias, 0, 0.3)
    with torch.no_grad():
        model(torch.randn(4, 3, 128, 128))
    return model.eval()


def export(model: Any, file: Path, dynamo: bool = False, folds: bool = True, has_any_size: bool = True) -> None:
    """Without `folds`, the batch norms stay, and the weights keep their names."""
    axes = [0, 2, 3] if has_any_size else [0]
    options: dict[str, Any] = {"do_constant_folding": folds, "dynamic_axes": {"x": {a: f"open{a}" for a in axes}}}
    if dynamo:
        options = {"optimize": folds, "dynamic_shapes": [dict.fromkeys(axes, torch.export.Dim.DYNAMIC)]}
    names = {"input_names": ["x"], "output_names": ["y"]}
    x = torch.randn(2, 3, 224, 224, dtype=next(model.parameters()).dtype)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model, (x,), file, dynamo=dynamo, verbose=False, **names, **options)
