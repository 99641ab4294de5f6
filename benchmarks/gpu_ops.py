"""The ops that the GPU benchmark times, and each library's way to run them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from contenders import Run, summed_to
from gpu_binding import queued_op
from torch.nn import functional


@dataclass(frozen=True)
class Op:
    name: str
    op: str
    inputs: Sequence[Any]
    """A Python number travels as an argument in every library."""
    eager: Callable[..., Any]
    """PyTorch's form."""
    formula: Callable[..., Any] | None = None
    """The compilers' form. It takes a namespace like numpy's first."""
    arguments: dict[str, Any] = field(default_factory=dict)

    @property
    def is_gradient(self) -> bool:
        return self.op.endswith("_bp")

    def tensors(self) -> list[Any]:
        return [one for one in self.inputs if torch.is_tensor(one)]

    def compiled_form(self, xp: Any) -> Callable[..., Any]:
        """The formula as a function of the tensors alone."""

        def function(*arrays: Any) -> Any:
            assert self.formula is not None
            given = iter(arrays)
            return self.formula(xp, *(next(given) if is_tensor else one for one, is_tensor in operands))

        operands = [(None, True) if torch.is_tensor(one) else (one, False) for one in self.inputs]
        return function


def as_list(results: Any) -> list[Any]:
    return list(results) if isinstance(results, list | tuple) else [results]


def pow_gradients(xp: Any, x: Any, y: Any, g: Any) -> list[Any]:
    weighted = g * x ** (y - 1)
    return [weighted * y] + ([] if isinstance(y, float) else [summed_to(weighted * x * xp.log(x), tuple(y.shape))])


def ops(side: int, device: str) -> Iterator[Op]:
    """On side * side elements. The first is the plain copy."""

    def uniform(shape: Sequence[int], low: float, high: float) -> Any:
        return torch.rand(shape, device=device) * (high - low) + low

    x, y, g = (uniform((side, side), *span) for span in ((0.1, 4), (-2.5, 2.5), (0.5, 1.5)))
    for name, a, b in (("float32", y, x), ("float16", y.half(), x.half())):
        yield Op(f"copy {name}", "identity", [a], torch.clone)
        yield Op(f"add {name}", "add", [a, b], torch.add, lambda _, a, b: a + b)
        yield Op(f"add {name}, a column", "add", [a, b[:, :1].contiguous()], torch.add, lambda _, a, b: a + b)
        yield Op(f"relu {name}", "relu", [a], torch.relu, lambda xp, a: xp.maximum(a, 0))

    exponents = {"an array": y, "a row": y[0], "a scalar": y[0, 0].abs() + 0.01}
    for name, exponent in (exponents | {f"to the {number:g}": number for number in (1.7, 2.0, 3.0, -2.0, 7.0)}).items():
        yield Op(f"Pow, {name}", "Pow", [x, exponent], torch.pow, lambda _, a, b: a**b)
    yield Op("Pow float16", "Pow", [x.half(), y.half()], torch.pow, lambda _, a, b: a**b)
    for name, exponent in (exponents | {"to the 3": 3.0}).items():
        wanted = [True, torch.is_tensor(exponent)]
        yield Op(f"Pow_bp, {name}", "Pow_bp", [x, exponent, g], torch.pow, pow_gradients, {"b": wanted})

    for axes in ((0,), (1,), (0, 1)):
        yield Op(
            f"sum over {axes}",
            "reduce_sum",
            [x],
            lambda a, axes=axes: a.sum(axes),
            lambda _, a, axes=axes: a.sum(axes),
            {"i": axes},
        )
    for length, rows in ((side // 64, y), (side // 8, y), (side, y), (side // 8, y.bfloat16())):
        a, label = rows.view(-1, length), f"{str(rows.dtype).removeprefix('torch.')}, rows of {length}"
        gain, norm = x[0, :length].to(a.dtype), {"t": [1e-5], "i": [1], "b": [False]}
        yield Op(f"softmax {label}", "softmax", [a], lambda a: a.softmax(-1))
        yield Op(
            f"layer_norm {label}",
            "layer_norm",
            [a, gain, gain],
            lambda a, w, b: functional.layer_norm(a, w.shape, w, b),
            None,
            norm,
        )
        yield Op(
            f"rms_norm {label}",
            "rms_norm",
            [a, gain],
            lambda a, w: functional.rms_norm(a, w.shape, w, 1e-5),
            None,
            norm,
        )
    for length in (side // 128, side // 8):
        table = x.view(-1, length)
        indices = torch.randint(len(table), (len(table),), device=device)
        yield Op(
            f"gather rows of {length}",
            "gather",
            [table, indices],
            lambda a, at: a.index_select(0, at),
            None,
            {"i": [0]},
        )

    yield Op("transpose", "identity", [x.T], lambda a: a.contiguous())
    yield Op("tanh", "tanh", [y], torch.tanh, lambda xp, a: xp.tanh(a))
    yield Op("max over (1,)", "reduce_max", [x], lambda a: a.amax(1), lambda _, a: a.max(1), {"i": [1]})
    for a in (y[: side // 2, : side // 2].contiguous(), y[: side // 2, : side // 2].bfloat16()):
        yield Op(f"matmul {str(a.dtype).removeprefix('torch.')}", "matmul", [a, a], torch.matmul)


def pytorch(op: Op) -> Run:
    if not op.is_gradient:
        return lambda: [op.eager(*op.inputs)]
    operands = [one.detach().requires_grad_() if torch.is_tensor(one) else one for one in op.inputs[:2]]
    z, varied = op.eager(*operands), [one for one in operands if torch.is_tensor(one)]
    return lambda: torch.autograd.grad(z, varied, op.inputs[2], retain_graph=True)


def compiled(op: Op) -> Run | None:
    """A single op's forward pass leaves a compiler nothing to fuse."""
    if not op.is_gradient:
        return None
    function, tensors = torch.compile(op.compiled_form(torch), dynamic=False), op.tensors()
    return lambda: function(*tensors)


def jax(op: Op) -> Run | None:
    """Each call donates the last call's results, so none allocates."""
    import jax as xla

    if op.formula is None:
        return None
    formula = op.compiled_form(xla.numpy)
    arrays = [xla.numpy.asarray(tensor.cpu().numpy()) for tensor in op.tensors()]
    results = as_list(formula(*arrays))
    function = xla.jit(lambda _spare, *given: as_list(formula(*given)), donate_argnums=0, keep_unused=True)

    def run() -> Sequence[Any]:
        results[:] = function(results, *arrays)
        return results

    return run


def sdops(op: Op) -> Run:
    outputs = [torch.empty_like(one, memory_format=torch.contiguous_format) for one in pytorch(op)()]
    inputs = [one if torch.is_tensor(one) else torch.tensor(one) for one in op.inputs]
    # A gradient that is not wanted still has a place.
    unwanted = [torch.empty((), device=outputs[0].device)] if op.is_gradient and len(outputs) == 1 else []
    run = queued_op(op.op, inputs, outputs + unwanted, **op.arguments)
    return lambda: run()[: len(outputs)]


CONTENDERS: dict[str, Callable[[Op], Run | None]] = {
    "PyTorch": pytorch,
    "sdops": sdops,
    "torch.compile": compiled,
    "JAX": jax,
}
