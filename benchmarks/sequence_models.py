"""The text and speech models that the benchmark times and the release check runs. They have seeded weights."""

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
import transformers
import vision_models
from onnxruntime import quantization
from sequence_feeds import KEY_HEADS, LAYERS, PAST, WORDS, Feeds, floats, tokens
from torch import nn


class Encoder(nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Any) -> Any:
        return self.model(x)[0]


class Decoder(nn.Module):  # type: ignore[misc]
    """In the style of Llama. With past keys and values, it also gives those for the next step."""

    def __init__(self) -> None:
        super().__init__()
        sizes = {"hidden_size": 512, "intermediate_size": 1376, "num_hidden_layers": LAYERS, "vocab_size": WORDS}
        heads = {"num_attention_heads": 8, "num_key_value_heads": KEY_HEADS}
        self.model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes, **heads))

    def forward(self, ids: Any, mask: Any, *past: Any) -> Any:
        if not past:
            return self.model(ids, mask, use_cache=False).logits
        cache = transformers.DynamicCache()
        for layer in range(LAYERS):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        logits = self.model(ids, mask, past_key_values=cache).logits
        return logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))


class Attention(nn.Module):  # type: ignore[misc]
    def forward(self, q: Any, k: Any, v: Any) -> Any:
        return (q @ k.transpose(-1, -2) / 8).softmax(-1) @ v


def vit() -> Any:
    sizes = {"hidden_size": 384, "intermediate_size": 1536, "num_hidden_layers": 12, "num_attention_heads": 6}
    return Encoder(transformers.ViTModel(transformers.ViTConfig(**sizes), add_pooling_layer=False))


MODELS: dict[str, tuple[Callable[[], Any], Feeds, Mapping[str, list[int]]]] = {
    "ViT": (vit, {"x": floats(2, 3, 224, 224)}, {"x": [0]}),
    "Whisper": (
        lambda: Encoder(transformers.WhisperModel(transformers.WhisperConfig()).encoder),
        {"x": floats(2, 80, 3000)},
        {"x": [0]},
    ),
    "Decoder": (Decoder, tokens(2, 9), {"ids": [0, 1], "mask": [0, 1]}),
    "Decoder-past": (Decoder, tokens(2, 3, 7), {"ids": [0, 1], "mask": [0, 1]} | {name: [0, 2] for name in PAST}),
    "Attention": (Attention, dict.fromkeys("qkv", floats(1, 6, 9, 64)), {name: [2] for name in "qkv"}),
    "LSTM": (lambda: Encoder(nn.LSTM(128, 256, 2, bidirectional=True)), {"x": floats(9, 2, 128)}, {"x": [0, 1]}),
}
"""How each is made, the feeds of its export, and their open axes."""


def seeded(name: str) -> Any:
    torch.manual_seed(1)
    return MODELS[name][0]().eval()


def export(name: str, file: Path, dynamo: bool = False, folds: bool = True) -> None:
    """Without `folds`, the weights keep their names."""
    _, feeds, axes = MODELS[name]
    named = {feed: {axis: f"{feed}_{axis}" for axis in own} for feed, own in axes.items()}
    options: dict[str, Any] = {"do_constant_folding": folds, "dynamic_axes": named, "opset_version": 18}
    if dynamo:
        shapes: list[Any] = [dict.fromkeys(own, torch.export.Dim.DYNAMIC) for own in axes.values()]
        options = {"optimize": folds, "dynamic_shapes": shapes if len(shapes) < 3 else [*shapes[:2], tuple(shapes[2:])]}
    inputs = tuple(torch.tensor(feed) for feed in feeds.values())
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            seeded(name),
            inputs,
            file,
            dynamo=dynamo,
            verbose=False,
            input_names=list(feeds),
            output_names=["y"],
            **options,
        )


class Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self) -> None:
        self.batches = iter(floats(4, 2, 3, 224, 224))

    def get_next(self) -> Feeds | None:
        return next(({"x": images} for images in self.batches), None)


UINT8 = {"activation_type": quantization.QuantType.QUInt8, "per_channel": True}
QUANTIZED: dict[str, dict[str, Any]] = {
    "ResNet-18-int8": {},
    "ResNet-18-uint8": UINT8,
    "ResNet-18-qlinear": UINT8 | {"quant_format": quantization.QuantFormat.QOperator},
    "MobileNetV2-int8": UINT8,
}
"""Vision models, and the options with which ONNX Runtime's tool quantises them statically."""


def write(name: str, file: Path) -> None:
    if name in MODELS:
        export(name, file)
        return
    vision_models.export(vision_models.seeded(name.rpartition("-")[0]), file)
    quantization.quant_pre_process(file, file, skip_symbolic_shape=True)
    quantization.quantize_static(file, file, Calibration(), **QUANTIZED[name])
