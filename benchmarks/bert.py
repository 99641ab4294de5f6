"""A BERT encoder in PyTorch's fastest eager form, on the weights of its ONNX export."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
from torch.nn import functional

HEAD_WIDTH = 32
EPSILON = 1e-12


class Bert:
    def __init__(self, file: Path) -> None:
        graph = onnx.load(file).graph
        arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self.weights = {name: torch.tensor(array) for name, array in arrays.items() if array.dtype.kind == "f"}
        # The export left the matrices without their names. Each is known by the bias that follows it.
        matrices = {node.output[0]: node.input[1] for node in graph.node if node.op_type == "MatMul"}
        self.matrix_of = {
            node.input[0].removesuffix(".bias"): matrices[node.input[1]]
            for node in graph.node
            if node.op_type == "Add" and node.input[1] in matrices
        }
        # PyTorch's layers hold them transposed.
        for name in self.matrix_of.values():
            self.weights[name] = self.weights[name].T.contiguous()

    def dense(self, x: Any, name: str) -> Any:
        return functional.linear(
            x, self.weights[self.matrix_of.get(name, name + ".weight")], self.weights[name + ".bias"]
        )

    def norm(self, x: Any, name: str) -> Any:
        gain, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(x, gain.shape, gain, bias, EPSILON)

    def layer(self, x: Any, mask: Any, name: str) -> Any:
        q, k, v = (
            self.dense(x, f"{name}.attention.self.{part}").unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        context = functional.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2)
        x = self.norm(self.dense(context, f"{name}.attention.output.dense") + x, f"{name}.attention.output")
        hidden = functional.gelu(self.dense(x, f"{name}.intermediate.dense"))
        return self.norm(self.dense(hidden, f"{name}.output.dense") + x, f"{name}.output")

    def __call__(self, feeds: Mapping[str, Any]) -> list[Any]:
        """The tokens' vectors, and the pooled one."""
        ids, mask, types = (torch.from_numpy(feeds[name]) for name in ("input_ids", "attention_mask", "token_type_ids"))
        tables = {"word": ids, "token_type": types, "position": torch.arange(ids.shape[1])}
        x = sum(functional.embedding(at, self.weights[f"embeddings.{t}_embeddings.weight"]) for t, at in tables.items())
        x = self.norm(x, "embeddings")
        for layer in range(sum(name.endswith(".query") for name in self.matrix_of)):
            x = self.layer(x, mask.bool()[:, None, None], f"encoder.layer.{layer}")
        return [x, self.dense(x[:, 0], "pooler.dense").tanh()]

    def as_in_file(self, name: str, gradient: Any) -> Any:
        return gradient.T if name in self.matrix_of.values() else gradient
