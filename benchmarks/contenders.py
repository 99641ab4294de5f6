"""Each library's way to run a case. Only the library that is asked for gets imported."""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import binding
import ml_dtypes
import numpy as np
from cases import PERCENTILE_Q, Array, Case

Run = Callable[[], Sequence[Any]]
"""Runs the case once and returns its outputs. A library that lacks the op gives None instead of a Run."""


def result_arrays(case: Case, inputs: list[Array]) -> list[Array]:
    x = inputs[0]
    if case.reduces:
        return [np.empty(np.delete(x.shape, case.layout.y), x.dtype)]
    if case.op.endswith("_bp"):
        return [np.empty_like(operand) for operand in inputs[:2]]
    return [np.empty(np.broadcast_shapes(x.shape, inputs[1].shape), x.dtype)]


def with_number(case: Case, arrays: list[Any]) -> list[Any]:
    """x and y as a peer's user passes them."""
    return arrays[:2] if case.exponent is None else [arrays[0], case.exponent]


def summed_to(terms: Any, shape: tuple[int, ...]) -> Any:
    padded = (1,) * (terms.ndim - len(shape)) + shape
    axes = tuple(axis for axis, extent in enumerate(padded) if extent != terms.shape[axis])
    return terms.sum(axes).reshape(shape) if axes else terms


def gradient_formula(case: Case, xp: Any) -> Callable[..., Sequence[Any]]:
    """The backward pass alone, given the forward result z."""

    def gradients(x: Any, y: Any, g: Any, z: Any) -> Sequence[Any]:
        if case.exponent is not None:
            return [g * case.exponent * x ** (case.exponent - 1)]
        if case.op == "multiply_bp":
            return summed_to(g * y, x.shape), summed_to(g * x, y.shape)
        return summed_to(g * y * x ** (y - 1), x.shape), summed_to(g * z * xp.log(xp.where(x > 0, x, 1)), y.shape)

    return gradients


def bound_call(
    op: str,
    inputs: list[Array],
    outputs: list[Array],
    t: Sequence[float] = (),
    i: Sequence[int] = (),
    b: Sequence[bool] = (),
) -> Run:
    """A call of execCustomOp."""
    library = binding.library()

    def table(arrays: list[Array]) -> Any:
        return (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))

    shapes = [[binding.shape_info(array) for array in arrays] for arrays in (inputs, outputs)]
    arguments: list[Any] = [None, binding.op_hash(op)]
    arguments += [table(inputs), table(shapes[0]), len(inputs), table(outputs), table(shapes[1]), len(outputs)]
    arguments += [(ctypes.c_double * len(t))(*t), len(t), (ctypes.c_longlong * len(i))(*i), len(i)]
    arguments += [(ctypes.c_bool * len(b))(*b), len(b), False]

    def run(_alive: object = (inputs, outputs, shapes)) -> Sequence[Any]:
        if library.execCustomOp(*arguments) != 0:
            raise RuntimeError(library.lastErrorMessage().decode())
        return outputs

    return run


def sdops(case: Case, inputs: list[Array]) -> Run | None:
    outputs = result_arrays(case, inputs)
    # As for the peers, a number has no gradient.
    wanted = [True, False] if case.exponent is not None and len(outputs) == 2 else []
    floats, integers = [PERCENTILE_Q, 0] if case.op == "percentile" else [], case.layout.y if case.reduces else ()
    run = bound_call(case.op, inputs, outputs, floats, integers, wanted)
    return (lambda: run()[:1]) if wanted else run


def numpy(case: Case, inputs: list[Array]) -> Run | None:
    import scipy.special

    if case.op == "percentile":
        return lambda: [np.percentile(inputs[0], PERCENTILE_Q, case.layout.y, method="lower")]
    if case.op == "reduce_sum":
        return lambda: [inputs[0].sum(case.layout.y)]
    functions = {"Pow": np.power, "add": np.add, "multiply": np.multiply, "tf_atan2": np.arctan2}
    forward = {**functions, "floormod": np.remainder, "igamma": scipy.special.gammainc}[case.op.removesuffix("_bp")]
    if case.op.endswith("_bp"):
        z = forward(*inputs[:2])
        return lambda: gradient_formula(case, np)(*inputs, z)
    out = result_arrays(case, inputs)[0]
    operands = with_number(case, inputs)
    return lambda: [forward(*operands, out=out)]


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
    if case.op == "reduce_sum":
        return lambda: [tensors[0].sum(case.layout.y)]
    functions = {"Pow": torch.pow, "add": torch.add, "multiply": torch.mul, "tf_atan2": torch.atan2}
    forward: Any = {**functions, "floormod": torch.remainder, "igamma": torch.igamma}[case.op.removesuffix("_bp")]
    if case.op.endswith("_bp"):
        varied = [operand.requires_grad_() for operand in tensors[: 2 if case.exponent is None else 1]]
        z = forward(*with_number(case, tensors))
        return lambda: torch.autograd.grad(z, varied, tensors[2], retain_graph=True)
    out = tensor(result_arrays(case, inputs)[0])
    operands = with_number(case, tensors)
    return lambda: [forward(*operands, out=out)]


def jax(case: Case, inputs: list[Array]) -> Run | None:
    import jax as xla
    import jax.numpy as jnp
    from jax.scipy.special import gammainc

    if case.op == "percentile":
        return None  # It sorts, which takes over ten times as long as the others.
    xla.config.update("jax_platforms", "cpu")
    xla.config.update("jax_enable_x64", True)
    if case.op == "reduce_sum":
        terms, summed = jnp.asarray(inputs[0]), xla.jit(lambda x: [x.sum(case.layout.y)])
        return lambda: xla.block_until_ready(summed(terms))
    functions = {"Pow": jnp.power, "add": jnp.add, "multiply": jnp.multiply, "tf_atan2": jnp.arctan2}
    forward: Any = {**functions, "floormod": jnp.remainder, "igamma": gammainc}[case.op.removesuffix("_bp")]
    # JAX has no strides: a transposed operand is stored as its transpose and turned inside the compiled function.
    turn = jnp.transpose if case.layout.transposed else jnp.asarray
    arrays = [jnp.asarray(array.T if i == 1 and case.layout.transposed else array) for i, array in enumerate(inputs)]
    if case.op.endswith("_bp"):
        arrays.append(forward(arrays[0], turn(arrays[1])))
        formula = gradient_formula(case, jnp)
        compiled = xla.jit(lambda x, y, g, z: formula(x, turn(y), g, z))
    else:
        compiled = xla.jit(lambda x, y: [forward(*with_number(case, [x, turn(y)]))])
    return lambda: xla.block_until_ready(compiled(*arrays))


def dense_pow(function: Any, inputs: list[Array], *mode: Any) -> Run:
    """For a C function of a count, the two inputs and the output."""
    out = np.empty_like(inputs[0])
    arguments = [ctypes.c_long(out.size), *(array.ctypes.data_as(ctypes.c_void_p) for array in [*inputs, out]), *mode]

    def run() -> Sequence[Any]:
        function(*arguments)
        return [out]

    return run


def mkl(_case: Case, inputs: list[Array]) -> Run | None:
    high_accuracy = ctypes.c_longlong(2)
    return dense_pow(ctypes.CDLL(f"{sys.prefix}/lib/libmkl_rt.so").vmsPow, inputs, high_accuracy)


def native_peers() -> ctypes.CDLL:
    return ctypes.CDLL(f"{Path(os.environ['SDOPS_LIBRARY']).parents[1]}/benchmarks/libnative_peers.so")


def libmvec(_case: Case, inputs: list[Array]) -> Run | None:
    return dense_pow(native_peers().vectorPow, inputs)


def plain_copy(case: Case, inputs: list[Array]) -> Run | None:
    """memcpy on all threads, over as much memory as the case's arrays take."""
    half = sum(array.nbytes for array in [*inputs, *result_arrays(case, inputs)]) // 2
    source, target = np.ones(half, np.uint8), np.ones(half, np.uint8)
    copy = native_peers().plainCopy

    def run() -> Sequence[Any]:
        copy(ctypes.c_long(half), source.ctypes, target.ctypes)
        return []

    return run


FRAMEWORKS = {"PyTorch": pytorch, "JAX": jax, "NumPy": numpy}
VECTOR_LIBRARIES = {"MKL": mkl, "libmvec": libmvec}
"""These run only float32 Pow, on dense arrays of one shape."""
CONTENDERS = {"sdops": sdops, **FRAMEWORKS, **VECTOR_LIBRARIES, "copy": plain_copy}
