"""OpenVINO's CPU plug-in through its C API, with static shapes where it can have them."""

import ctypes
import functools
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from binding import Array, Handle, texts


class Shape(ctypes.Structure):
    _fields_ = [("rank", ctypes.c_int64), ("extents", Handle)]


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


def elements_of(tensor: Handle, dtype: Any = np.float32) -> Array:
    address = ctypes.cast(made("ov_tensor_data", tensor), ctypes.POINTER(np.ctypeslib.as_ctypes_type(dtype)))
    return np.ctypeslib.as_array(address, (made("ov_tensor_get_size", tensor).value or 0,))


def shaped(tensor: Handle) -> Array:
    shape = Shape()
    call("ov_tensor_get_shape", tensor, ctypes.byref(shape))
    return elements_of(tensor).reshape((ctypes.c_int64 * shape.rank).from_address(shape.extents)[:])


def listed(shape: tuple[int, ...]) -> tuple[Any, Any]:
    return ctypes.c_int64(len(shape)), (ctypes.c_int64 * len(shape))(*shape)


def compiled(
    file: Path, like: Mapping[str, Array], threads: int, precision: str = "f32"
) -> Callable[[Mapping[str, Array]], list[Array]]:
    """A function that gives the model's outputs, which are float32. The inputs in `like` keep their shapes for good."""
    core = made("ov_core_create")
    model = made("ov_core_read_model", core, bytes(file), None)
    shapes = (PartialShape * len(like))()
    for shape, feed in zip(shapes, like.values(), strict=True):
        call("ov_partial_shape_create_static", *listed(feed.shape), ctypes.byref(shape))
    if like:
        call("ov_model_reshape", model, texts(like)[0], shapes, ctypes.c_size_t(len(like)))
    settings = (b"INFERENCE_PRECISION_HINT", precision.encode(), b"INFERENCE_NUM_THREADS", b"%d" % threads)
    ready = made("ov_core_compile_model", core, model, b"CPU", ctypes.c_size_t(len(settings)), after=settings)
    request = made("ov_compiled_model_create_infer_request", ready)
    outputs = range(made("ov_model_outputs_size", model).value or 0)
    held: dict[str, Array] = {}

    def run(feeds: Mapping[str, Array]) -> list[Array]:
        for name, feed in feeds.items():
            if held.get(name) is not feed:
                tensor = made("ov_infer_request_get_tensor", request, name.encode())
                rank, extents = listed(feed.shape)
                if name not in like:
                    call("ov_tensor_set_shape", tensor, Shape(rank, ctypes.addressof(extents)))
                elements_of(tensor, feed.dtype)[:] = feed.ravel()
                held[name] = feed
        call("ov_infer_request_infer", request)
        return [
            shaped(made("ov_infer_request_get_output_tensor_by_index", request, ctypes.c_size_t(i))) for i in outputs
        ]

    return run
