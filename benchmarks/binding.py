"""sdops's graphs from Python, through SdGraph.h. SDOPS_LIBRARY names the library."""

import ctypes
import functools
import os
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

Array = np.ndarray[Any, Any]
Handle = ctypes.c_void_p

TYPES = {1: "bool", 3: "float16", 5: "float32", 6: "float64", 17: np.dtype(ml_dtypes.bfloat16).name}
TYPES |= dict(enumerate(["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"], 7))
"""By libnd4j's numbers."""
EXTRAS = {"bfloat16": 1 << 11, "float16": 1 << 12, "float32": 1 << 13, "float64": 1 << 14, "bool": 1 << 19}
EXTRAS |= {f"int{8 << i}": 1 << (15 + i) for i in range(4)} | {
    f"uint{8 << i}": 1 << (15 + i) | 1 << 23 for i in range(4)
}
"""Their bits in a shapeInfo."""
TYPE_BITS = functools.reduce(int.__or__, EXTRAS.values())
TYPE_OF_BITS = {bits: np.dtype(name) for name, bits in EXTRAS.items()}


class Refusal(Exception):
    pass


@functools.cache
def library() -> Any:
    default = Path(__file__).resolve().parents[1] / "blasbuild/cpu/blas/libnd4jcpu.so"
    loaded = ctypes.CDLL(os.environ.get("SDOPS_LIBRARY", str(default)))
    loaded.lastErrorMessage.restype = loaded.sdVariableName.restype = loaded.getAllCustomOps.restype = ctypes.c_char_p
    loaded.sdArrayShapeInfo.restype = ctypes.POINTER(ctypes.c_longlong)
    loaded.sdArrayData.restype = ctypes.c_void_p
    return loaded


def op_hash(name: str) -> ctypes.c_longlong:
    hashes = dict(record.split(":")[:2] for record in library().getAllCustomOps().decode().split(";") if record)
    return ctypes.c_longlong(int(hashes[name]))


def refusal() -> Refusal:
    return Refusal(library().lastErrorMessage().decode(errors="replace"))


def handle(function: str, *arguments: Any) -> Handle:
    made = getattr(library(), function)
    made.restype = Handle
    if not (address := made(*arguments)):
        raise refusal()
    return Handle(address)


def texts(names: Iterable[str]) -> tuple[Any, int]:
    encoded = [name.encode() for name in names]
    return (ctypes.c_char_p * len(encoded))(*encoded), len(encoded)


def shape_info(array: Array) -> Array:
    strides = [stride // array.itemsize for stride in array.strides]
    return np.array([array.ndim, *array.shape, *strides, EXTRAS[array.dtype.name], 0, ord("c")], np.int64)


class Owned:
    """An sdops array, which NumPy sees without a copy."""

    def __init__(self, address: int) -> None:
        self.handle, self.delete = Handle(address), library().sdArrayDelete
        words = library().sdArrayShapeInfo(self.handle)
        rank = words[0]
        self.type = TYPE_OF_BITS[words[2 * rank + 1] & TYPE_BITS]
        self.__array_interface__ = {
            "version": 3,
            "typestr": f"<u{self.type.itemsize}",
            "shape": tuple(words[1 : rank + 1]),
            "strides": tuple(stride * self.type.itemsize for stride in words[rank + 1 : 2 * rank + 1]),
            "data": (library().sdArrayData(self.handle) or address, False),
        }

    def array(self) -> Array:
        return np.asarray(self).view(self.type)

    def __del__(self) -> None:
        self.delete(self.handle)


class Graph:
    def __init__(self, file: Path) -> None:
        self.delete = library().sdGraphDelete
        self.handle = Handle()
        self.handle = handle("sdGraphLoad", bytes(file))

    def __del__(self) -> None:
        self.delete(self.handle)

    def names(self, function: str, kind: int | None = None) -> list[str]:
        count = getattr(library(), function)(self.handle, None, 0)
        if count < 0:
            raise refusal()
        variables = (Handle * count)()
        getattr(library(), function)(self.handle, variables, count)
        names = []
        for variable in map(Handle, variables):
            if kind in (None, library().sdVariableType(variable)):
                names.append(library().sdVariableName(variable).decode())
            library().sdVariableDelete(variable)
        return names

    def has(self, name: str) -> bool:
        return bool(library().sdGraphHas(self.handle, name.encode()) & 0xFF)

    def inputs(self) -> list[str]:
        return self.names("sdGraphInputs")

    def outputs(self) -> list[str]:
        return self.names("sdGraphOutputs")

    def set_outputs(self, names: Sequence[str]) -> None:
        if library().sdGraphSetOutputs(self.handle, *texts(names)) != 0:
            raise refusal()

    def weights(self) -> list[str]:
        return self.names("sdGraphVariables", kind=0)

    def set_training_mode(self, training: bool) -> None:
        if library().sdGraphSetTrainingMode(self.handle, training) != 0:
            raise refusal()

    def allow_bfloat16(self) -> None:
        if library().sdGraphSetBFloat16Products(self.handle, True) != 0:
            raise refusal()

    def save(self, file: Path) -> None:
        if library().sdGraphSave(self.handle, bytes(file)) != 0:
            raise refusal()

    def weighted(self, output: str, dtype: str = "float32") -> str:
        """Adds the output times a new placeholder, `upstream`, as a loss, and gives its name."""
        number = next(number for number, name in TYPES.items() if name == dtype)
        upstream = handle("sdGraphPlaceholder", self.handle, b"upstream", number, None, -1)
        factors, loss = (Handle * 2)(handle("sdGraphFind", self.handle, output.encode()), upstream), Handle()
        if library().sdGraphApply(self.handle, b"multiply", factors, 2, None, ctypes.byref(loss), 1) != 1:
            raise refusal()
        return str(library().sdVariableName(loss).decode())

    def prepare(
        self, outputs: Sequence[str], gradients: Sequence[str] = (), losses: Sequence[str] = ()
    ) -> Callable[[Mapping[str, Array]], list[Array]]:
        """A function from feeds to the outputs, and then the gradients."""
        prepared = handle("sdGraphPrepare", self.handle, *texts(outputs), *texts(gradients), *texts(losses), True)

        def run(feeds: Mapping[str, Array]) -> list[Array]:
            wrapped = [handle("sdArrayWrap", a.ctypes, shape_info(a).ctypes, -1) for a in feeds.values()]
            arrays, results = (Handle * len(feeds))(*wrapped), (Handle * (len(outputs) + len(gradients)))()
            status = library().sdPreparedGraphRun(prepared, texts(feeds)[0], arrays, len(feeds), results, len(results))
            for array in wrapped:
                library().sdArrayDelete(array)
            if status != 0:
                raise refusal()
            return [Owned(result or 0).array() for result in results]

        weakref.finalize(run, library().sdPreparedGraphDelete, prepared)
        return run
