"""sdops on the memory of PyTorch's tensors: ops that are queued on its stream, graphs, and optimisers."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from binding import EXTRAS, TYPES, Handle, Owned, handle, library, refusal, texts

HOST = -1


class Arguments(ctypes.Structure):
    _fields_ = [
        field
        for name, kind in (("t", ctypes.c_double), ("i", ctypes.c_longlong), ("b", ctypes.c_bool), ("d", ctypes.c_int))
        for field in ((name, ctypes.POINTER(kind)), (name + "Count", ctypes.c_int))
    ]


class Rule(ctypes.Structure):
    _fields_ = [("kind", ctypes.c_int), ("numbers", ctypes.c_double * 6)]


def check(status: int) -> None:
    if status != 0:
        raise refusal()


def lists(t: Sequence[float] = (), i: Sequence[int] = (), b: Sequence[bool] = ()) -> list[Any]:
    """Each list of an op's arguments, and its length."""
    kinds: list[tuple[Any, Sequence[Any]]] = [(ctypes.c_double, t), (ctypes.c_longlong, i), (ctypes.c_bool, b)]
    return [part for kind, values in kinds for part in ((kind * len(values))(*values), len(values))]


def type_name(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def shape_info(tensor: Any) -> Any:
    words = [tensor.ndim, *tensor.shape, *tensor.stride(), EXTRAS[type_name(tensor)], 0, ord("c")]
    return (ctypes.c_longlong * len(words))(*words)


def wrap(tensor: Any) -> Handle:
    return handle("sdArrayWrap", Handle(tensor.data_ptr()), shape_info(tensor), 0 if tensor.is_cuda else HOST)


def queued_op(op: str, inputs: Sequence[Any], outputs: Sequence[Any], **arguments: Any) -> Callable[[], Sequence[Any]]:
    """A call of execCustomOp on PyTorch's default stream, which is CUDA's."""
    hashes = dict(record.split(":")[:2] for record in library().getAllCustomOps().decode().split(";") if record)
    stream = Handle()
    call: list[Any] = [(Handle * 2)(None, ctypes.addressof(stream)), ctypes.c_longlong(int(hashes[op]))]
    shapes = [[shape_info(tensor) for tensor in tensors] for tensors in (inputs, outputs)]
    for tensors, infos in zip((inputs, outputs), shapes, strict=True):
        sides = [x.data_ptr() if x.is_cuda == is_device else None for is_device in (False, True) for x in tensors]
        table = Handle * len(sides)
        call += [table(*sides), table(*map(ctypes.addressof, infos)), len(tensors)]
    call += [*lists(**arguments), False]
    execute = library().execCustomOp

    def run(_alive: object = (stream, shapes, inputs)) -> Sequence[Any]:
        check(execute(*call))
        return outputs

    return run


class Symbol:
    """A value of a graph that is being built."""

    def __init__(self, graph: "Graph", variable: Handle) -> None:
        self.graph, self.handle = graph, variable
        self.name: str = library().sdVariableName(variable).decode()

    def apply(self, op: str, *others: "Symbol", **arguments: Any) -> "Symbol":
        inputs, output = (Handle * (1 + len(others)))(*(one.handle for one in (self, *others))), Handle()
        given = ctypes.byref(Arguments(*lists(**arguments)))
        if (
            library().sdGraphApply(self.graph.handle, op.encode(), inputs, len(inputs), given, ctypes.byref(output), 1)
            < 1
        ):
            raise refusal()
        return Symbol(self.graph, output)

    def __add__(self, other: "Symbol") -> "Symbol":
        return self.apply("add", other)

    def __matmul__(self, other: "Symbol") -> "Symbol":
        return self.apply("matmul", other)


class Graph:
    """It runs where its first feed is."""

    def __init__(self, feeds: Mapping[str, Any], file: Path | None = None) -> None:
        self.handle = handle("sdGraphCreate") if file is None else handle("sdGraphLoad", bytes(file))
        check(library().sdGraphTo(self.handle, 0 if next(iter(feeds.values())).is_cuda else HOST))
        self.feeds = feeds
        self.fed = (texts(feeds)[0], (Handle * len(feeds))(*map(wrap, feeds.values())), len(feeds))

    def placeholder(self, name: str) -> Symbol:
        number = next(number for number, known in TYPES.items() if known == type_name(self.feeds[name]))
        shape = self.feeds[name].shape
        extents = (ctypes.c_longlong * len(shape))(*shape)
        return Symbol(self, handle("sdGraphPlaceholder", self.handle, name.encode(), number, extents, len(shape)))

    def variable(self, tensor: Any) -> Symbol:
        return Symbol(self, handle("sdGraphVariable", self.handle, None, wrap(tensor)))

    def number(self, value: float) -> Symbol:
        tensor = torch.tensor(value)
        return Symbol(self, handle("sdGraphConstant", self.handle, None, wrap(tensor)))

    def runner(self, output: str, gradients: Sequence[str] = ()) -> Callable[..., Sequence[Any]]:
        """A run waits for its results. It drops them, unless it is to copy them to the host."""
        prepared = handle("sdGraphPrepare", self.handle, *texts([output]), *texts(gradients), *texts([output]), True)
        results = (Handle * (1 + len(gradients)))()

        def run(copies: bool = False) -> Sequence[Any]:
            check(library().sdPreparedGraphRun(prepared, *self.fed, results, len(results)))
            copied = [Owned(handle("sdArrayTo", Handle(one), HOST).value or 0) for one in (results if copies else ())]
            for result in results:
                library().sdArrayDelete(Handle(result))
            return [torch.from_numpy(np.array(one.array())) for one in copied]

        return run

    def adam(self, loss: Symbol, rate: float) -> Callable[..., Sequence[Any]]:
        """A function that takes a step, and gives the loss before it."""
        library().sdRuleAdam.restype = Rule
        rule = library().sdRuleAdam(ctypes.c_double(rate), ctypes.c_double(0))
        optimizer, before = handle("sdOptimizerForGraph", loss.handle, ctypes.byref(rule)), ctypes.c_double()

        def step(copies: bool = False) -> Sequence[Any]:
            check(library().sdOptimizerStep(optimizer, *self.fed, ctypes.byref(before)))
            return [torch.tensor(before.value)] if copies else []

        return step
