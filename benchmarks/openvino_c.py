"""OpenVINO's CPU plug-in through its C API, in float32 and with static shapes."""

import ctypes
import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from binding import Array, Handle


class PartialShape(ctypes.Structure):
    _fields_ = [("rank", ctypes.c_int64 * 2), ("dimensions", Handle)]


@functools.cache
def openvino() -> Any:
    return ctypes.CDLL(str(min((Path(sys.prefix) / "lib").glob("libopenvino_c.so*"))))


def call(function: str, *arguments: Any) -> None:
    if status := getattr(openvino(), function)(*arguments):
        raise RuntimeError(f"{function} gives the status {status}")


def made(function: str, *arguments: Any, after: tuple[bytes, ...] = ()) -> Handle:
    result = Handle()
    call(function, *arguments, ctypes.byref(result), *after)
    return result


def elements_of(tensor: Handle) -> Array:
    address = ctypes.cast(made("ov_tensor_data", tensor), ctypes.POINTER(ctypes.c_float))
    return np.ctypeslib.as_array(address, (made("ov_tensor_get_size", tensor).value or 0,))


def compiled(file: Path, x: Array, threads: int) -> Callable[[], Array]:
    """A function that gives the model's first output for x, flattened."""
    core, shape = made("ov_core_create"), PartialShape()
    model = made("ov_core_read_model", core, bytes(file), None)
    call(
        "ov_partial_shape_create_static",
        ctypes.c_int64(x.ndim),
        (ctypes.c_int64 * x.ndim)(*x.shape),
        ctypes.byref(shape),
    )
    call("ov_model_reshape_single_input", model, shape)
    settings = (b"INFERENCE_PRECISION_HINT", b"f32", b"INFERENCE_NUM_THREADS", b"%d" % threads)
    ready = made("ov_core_compile_model", core, model, b"CPU", ctypes.c_size_t(len(settings)), after=settings)
    request = made("ov_compiled_model_create_infer_request", ready)
    elements_of(made("ov_infer_request_get_input_tensor", request))[:] = x.ravel()
    output = elements_of(made("ov_infer_request_get_output_tensor_by_index", request, ctypes.c_size_t(0)))

    def run() -> Array:
        call("ov_infer_request_infer", request)
        return output

    return run
