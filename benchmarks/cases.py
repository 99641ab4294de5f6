"""What the benchmark measures, and the arrays that every library gets."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Layout:
    x: Shape
    y: Shape
    transposed: bool = False
    """Whether y lies in memory in Fortran order."""

    def __str__(self) -> str:
        x, y = (str(list(shape)).replace(" ", "") if shape else "scalar" for shape in (self.x, self.y))
        return f"{x} with {y}{' transposed' if self.transposed else ''}"


@dataclass(frozen=True)
class Case:
    op: str
    dtype: str
    layout: Layout
    values: str = "positive"
    exponent: float | None = None
    """A scalar y, which the peers get as a Python number, and which has no gradient."""

    @property
    def reduces(self) -> bool:
        """If so, the layout's second shape lists the axes."""
        return self.op in ("percentile", "reduce_sum")

    def __str__(self) -> str:
        layout = str(self.layout)
        if self.reduces:
            layout = f"{layout.split()[0]} over axes {self.layout.y}"
        if self.exponent is not None:
            layout = f"{layout.split()[0]} to the {self.exponent:g}"
        return f"{self.op} {self.dtype} {layout}{'' if self.values == 'positive' else ', ' + self.values}"

    def arrays(self) -> list[Array]:
        """The op's inputs: x, y and, for a gradient, g."""
        random = np.random.default_rng(1)

        def draw(shape: Shape, values: Callable[[int], Array]) -> Array:
            drawn = values(min(math.prod(shape), MOST_DRAWN))
            return np.resize(drawn.astype(ml_dtypes.bfloat16 if self.dtype == "bfloat16" else self.dtype), shape)

        def bases(count: int) -> Array:
            factors = {"half zeros": [0, 1], "half negative": [-1, 1]}.get(self.values, [1])
            return np.asarray(random.uniform(x_range[0], x_range[1], count) * random.choice(factors, count))

        def exponents(count: int) -> Array:
            y: Array = random.uniform(y_range[0], y_range[1], count)
            if self.exponent is not None:
                return np.full(count, self.exponent)
            if self.values != "positive":
                return np.abs(y) + 1 if self.values == "half zeros" else np.rint(y * 2)
            return y

        x_range, y_range = RANGES.get(self.op.removesuffix("_bp"), ((0.1, 4.0), (-2.5, 2.5)))
        x = draw(self.layout.x, bases)
        if self.reduces:
            return [x]
        y = draw(self.layout.y, exponents)
        inputs = [x, np.asfortranarray(y) if self.layout.transposed else y]
        if self.op.endswith("_bp"):
            inputs.append(draw(np.broadcast_shapes(x.shape, y.shape), lambda count: random.uniform(0.5, 1.5, count)))
        return inputs


MOST_DRAWN = 1 << 22
"""Longer arrays repeat their values."""
RANGES = {
    "tf_atan2": ((-4.0, 4.0), (-4.0, 4.0)),
    "floormod": ((-100.0, 100.0), (0.5, 7.0)),
    "igamma": ((0.1, 30.0), (0.1, 30.0)),
}

SQUARE = (2048, 2048)
EQUAL = Layout(SQUARE, SQUARE)
ROW = Layout(SQUARE, (2048,))
TRIPLES = Layout((1398101, 3), (3,))
OTHER_LAYOUTS = [
    Layout((160, 512, 7, 7), (512, 1, 1)),
    Layout(SQUARE, (2048, 1)),
    Layout((2048, 1), (2048,)),
    Layout((2097152, 2), (2097152, 1)),
    Layout((838860, 5), (838860, 1)),
    Layout((246723, 17), (246723, 1)),
    Layout((87381, 16, 3), (87381, 1, 3)),
    Layout((65536, 64), (64,)),
    Layout(SQUARE, SQUARE, transposed=True),
    Layout((1398101, 3), (1398101, 3), transposed=True),
]
FLOATS = ("float32", "float64")


def grid(ops: list[str], layouts: list[Layout], dtypes: tuple[str, ...] = FLOATS) -> list[Case]:
    return [Case(op, dtype, layout) for op in ops for dtype in dtypes for layout in layouts]


def powers(op: str, dtypes: tuple[str, ...], shapes: list[Shape], exponents: tuple[float, ...]) -> list[Case]:
    """Whole exponents get bases of either sign."""
    return [
        Case(op, dtype, Layout(shape, ()), "half negative" if y % 1 == 0 else "positive", exponent=y)
        for dtype in dtypes
        for shape in shapes
        for y in exponents
    ]


SHORT_EXPONENTS = (0, 1, 2, 3, -1, -2, 0.5, -0.5, 4, 5, 6, 7, 8, -3, -4, 1.5, -1.5)
SUMS = [
    *(Layout(shape, (axis,)) for shape in ((3000, 700), (200000, 10)) for axis in (0, 1)),
    *(Layout((64, 128, 384), axes) for axes in ((0,), (1,), (2,), (0, 1, 2))),
]
SUITES = {
    "pow": grid(["Pow", "Pow_bp"], [EQUAL, ROW, Layout(SQUARE, ()), TRIPLES]),
    "exponents": [
        *powers("Pow", FLOATS, [(512, 600), SQUARE], SHORT_EXPONENTS),
        *powers("Pow_bp", FLOATS, [SQUARE], (2, 3, -1, 0.5, -0.5)),
    ],
    "vector": grid(["Pow"], [EQUAL], ("float32",)),
    "layouts": grid(["Pow", "Pow_bp"], OTHER_LAYOUTS),
    "values": [
        Case(op, dtype, EQUAL, values)
        for op in ("Pow", "Pow_bp")
        for dtype in FLOATS
        for values in ("half zeros", "half negative")
    ],
    "memory": grid(["add", "multiply_bp"], [EQUAL, ROW, TRIPLES, *OTHER_LAYOUTS]),
    "sums": grid(["reduce_sum"], SUMS),
    "math": [
        *grid(["tf_atan2", "floormod"], [EQUAL]),
        *grid(["igamma"], [Layout((1024, 1024), (1024, 1024))]),
        *grid(["Pow"], [EQUAL], ("float16", "bfloat16")),
        *grid(["percentile"], [Layout(SQUARE, axes) for axes in ((0, 1), (1,), (0,))] + [Layout((65536, 64), (1,))]),
    ],
}
PERCENTILE_Q = 30.0
