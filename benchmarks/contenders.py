"""Each library's way to run a case. Only the library that is asked for gets imported."""

import ctypes
import os
from collections.abc import Callable, Sequence
from typing import Any

import ml_dtypes
import numpy as np
from cases import PERCENTILE_Q, Array, Case

Run = Callable[[], Sequence[Any]]
"""Runs the case once and returns its outputs. A library that lacks the op gives None instead of a Run."""

EXTRAS = {"bfloat16": 2048, "float16": 4096, "float32": 8192, "float64": 16384}


def result_arrays(case: Case, inputs: list[Array]) -> list[Array]:
    x = inputs[0]
    if case.op == "percentile":
        return [np.empty(np.delete(x.shape, case.layout.y), x.dtype)]
    if case.op.endswith("_bp"):
        return [np.empty_like(operand) for operand in inputs[:2]]
    return [np.empty(np.broadcast_shapes(x.shape, inputs[1].shape), x.dtype)]


def summed_to(terms: Any, shape: tuple[int, ...]) -> Any:
    padded = (1,) * (terms.ndim - len(shape)) + shape
    axes = tuple(axis for axis, extent in enumerate(padded) if extent != terms.shape[axis])
    return terms.sum(axes).reshape(shape) if axes else terms


def gradient_formula(op: str, xp: Any) -> Callable[..., Sequence[Any]]:
    """The backward pass alone, given the forward result z."""

    def gradients(x: Any, y: Any, g: Any, z: Any) -> Sequence[Any]:
        if op == "multiply_bp":
            return summed_to(g * y, x.shape), summed_to(g * x, y.shape)
        return summed_to(g * y * x ** (y - 1), x.shape), summed_to(g * z * xp.log(xp.where(x > 0, x, 1)), y.shape)

    return gradients


def sdops(case: Case, inputs: list[Array]) -> Run | None:
    library = ctypes.CDLL(os.environ["SDOPS_LIBRARY"])
    library.getAllCustomOps.restype = library.lastErrorMessage.restype = ctypes.c_char_p
    hashes = dict(record.split(":")[:2] for record in library.getAllCustomOps().decode().split(";") if record)
    outputs = result_arrays(case, inputs)

    def shape_info(array: Array) -> Array:
        strides = [stride // array.itemsize for stride in array.strides]
        return np.array([array.ndim, *array.shape, *strides, EXTRAS[case.dtype], 0, ord("c")], np.int64)

    def table(arrays: list[Array]) -> Any:
        return (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))

    shapes = [[shape_info(array) for array in arrays] for arrays in (inputs, outputs)]
    floats, integers = ([PERCENTILE_Q, 0], case.layout.y) if case.op == "percentile" else ([], ())
    arguments: list[Any] = [None, ctypes.c_longlong(int(hashes[case.op]))]
    arguments += [table(inputs), table(shapes[0]), len(inputs), table(outputs), table(shapes[1]), len(outputs)]
    arguments += [(ctypes.c_double * len(floats))(*floats), len(floats)]
    arguments += [(ctypes.c_longlong * len(integers))(*integers), len(integers), None, 0, False]

    def run(_alive: object = (inputs, shapes)) -> Sequence[Any]:
        if library.execCustomOp(*arguments) != 0:
            raise RuntimeError(library.lastErrorMessage().decode())
        return outputs

    return run


def numpy(case: Case, inputs: list[Array]) -> Run | None:
    import scipy.special

    if case.op == "percentile":
        return lambda: [np.percentile(inputs[0], PERCENTILE_Q, case.layout.y, method="lower")]
    functions = {"Pow": np.power, "add": np.add, "multiply": np.multiply, "tf_atan2": np.arctan2}
    forward = {**functions, "floormod": np.remainder, "igamma": scipy.special.gammainc}[case.op.removesuffix("_bp")]
    if case.op.endswith("_bp"):
        z = forward(*inputs[:2])
        return lambda: gradient_formula(case.op, np)(*inputs, z)
    out = result_arrays(case, inputs)[0]
    return lambda: [forward(*inputs, out=out)]


def pytorch(case: Case, inputs: list[Array]) -> Run | None:
    import torch

    def tensor(array: Array) -> Any:
        if array.dtype == ml_dtypes.bfloat16:
            return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(array)

    tensors = [tensor(array) for array in inputs]
    if case.op == "percentile":
        # kthvalue selects, where quantile would sort.
        x, axis = (tensors[0], case.layout.y[0]) if len(case.layout.y) == 1 else (tensors[0].flatten(), 0)
        return lambda: [x.kthvalue(int(PERCENTILE_Q * (x.shape[axis] - 1) / 100) + 1, axis).values]
    functions = {"Pow": torch.pow, "add": torch.add, "multiply": torch.mul, "tf_atan2": torch.atan2}
    forward: Any = {**functions, "floormod": torch.remainder, "igamma": torch.igamma}[case.op.removesuffix("_bp")]
    if case.op.endswith("_bp"):
        operands = [operand.requires_grad_() for operand in tensors[:2]]
        z = forward(*operands)
        return lambda: torch.autograd.grad(z, operands, tensors[2], retain_graph=True)
    out = tensor(result_arrays(case, inputs)[0])
    return lambda: [forward(*tensors, out=out)]


def jax(case: Case, inputs: list[Array]) -> Run | None:
    import jax as xla
    import jax.numpy as jnp
    from jax.scipy.special import gammainc

    if case.op == "percentile":
        return None  # It sorts, and takes over ten times as long as the others.
    xla.config.update("jax_enable_x64", True)
    functions = {"Pow": jnp.power, "add": jnp.add, "multiply": jnp.multiply, "tf_atan2": jnp.arctan2}
    forward: Any = {**functions, "floormod": jnp.remainder, "igamma": gammainc}[case.op.removesuffix("_bp")]
    # JAX has no strides: a transposed operand is stored as its transpose and turned inside the compiled function.
    turn = jnp.transpose if case.layout.transposed else jnp.asarray
    arrays = [jnp.asarray(array.T if i == 1 and case.layout.transposed else array) for i, array in enumerate(inputs)]
    if case.op.endswith("_bp"):
        arrays.append(forward(arrays[0], turn(arrays[1])))
        formula = gradient_formula(case.op, jnp)
        compiled = xla.jit(lambda x, y, g, z: formula(x, turn(y), g, z))
    else:
        compiled = xla.jit(lambda x, y: [forward(x, turn(y))])
    return lambda: xla.block_until_ready(compiled(*arrays))


CONTENDERS = {"sdops": sdops, "PyTorch": pytorch, "JAX": jax, "NumPy": numpy}
