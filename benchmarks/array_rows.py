"""The rows of arrays.py. Their inputs are expressions over `normal`, `positive` and `indices`."""

from collections.abc import Callable

from cases import Array
from catalogue_rows import Row, Shape, text


def order_rows() -> list[Row]:
    rows = []
    for shape in [(1000,), (1_000_000,), (64, 16), (32768, 32), (1000, 1000)]:
        x, k, label = f"normal{shape}", min(10, shape[-1] // 4), text(shape)
        largest = f"np.sort(np.take_along_axis(x, np.argpartition(x, -{k})[..., -{k}:], -1))"
        rows += [
            Row("Order", "sort", (x,), "x.sort()", "np.sort(x)", label=label),
            Row("Order", "argsort", (x,), "x.argsort()", "x.argsort()", label=label),
            Row("Order", "top_k", (x,), f"x.topk({k})", largest, i=(k,), label=label),
            Row("Order", "quantile", (x,), "x.quantile(0.5, -1)", "np.median(x, -1)", i=(0, -1), label=label),
            Row(
                "Order",
                "searchsorted",
                (f"np.sort({x})", x),
                "torch.searchsorted(x, y)",
                "x.searchsorted(y)" if len(shape) == 1 else "",
                label=label,
            ),
        ]
    for length, distinct in [(1000, 30), (1_000_000, 30), (1_000_000, 100_000)]:
        x, label = f"(normal({length}) * {distinct}).round()", f"[{length}], spread {distinct}"
        rows += [
            Row("Order", "unique_values", (x,), "x.unique()", "np.unique(x)", label=label),
            Row(
                "Order",
                "unique_counts",
                (x,),
                "x.unique(return_counts=True)",
                "np.unique(x, return_counts=True)",
                label=label,
            ),
        ]
    return rows


def index_rows() -> list[Row]:
    rows = []
    for height, width in [(32, 32), (16384, 64)]:
        size, few = height * width, height // 8
        x, flat, label = f"normal({height}, {width})", f"normal({size})", text((height, width))
        slices, places = f"indices({height}, {height})", f"indices({size}, {size})"
        columns, pairs = f"indices(({height}, {width}), {width})", f"indices(({size}, 2), {width})"
        ids, start = f"indices({height}, {few})", f"({few}, {width})"
        table: list[tuple[str, str, tuple[str, ...], tuple[int, ...], str, str]] = [
            ("gather", "rows", (x, slices), (), "x.index_select(0, y)", "x.take(y, 0)"),
            ("gather", "elements", (flat, places), (), "x.index_select(0, y)", "x.take(y)"),
            ("gather_elements", "", (x, columns), (1,), "x.gather(1, y)", "np.take_along_axis(x, y, 1)"),
            ("gather_nd", "", (x, pairs), (), "x[y[:, 0], y[:, 1]]", "x[y[:, 0], y[:, 1]]"),
            ("scatter_add", "rows", (x, slices, x), (), "x.index_add(0, y, w)", "at(np.add, x.copy(), y, w)"),
            ("scatter_add", "elements", (flat, places, flat), (), "x.index_add(0, y, w)", "at(np.add, x.copy(), y, w)"),
            (
                "scatter_slices",
                "assign",
                (x, f"{slices}.argsort()", x),
                (0,),
                "x.index_copy(0, y, w)",
                "(z := x.copy(), z.__setitem__(y, w))[0]",
            ),
            ("scatter_elements", "add", (x, columns, x), (1, 1), "x.scatter_add(1, y, w)", ""),
            ("scatter_elements", "max", (x, columns, x), (4, 1), "x.scatter_reduce(1, y, w, 'amax')", ""),
            (
                "scatter_tuples",
                "add",
                (x, pairs, flat),
                (),
                "x.index_put((y[:, 0], y[:, 1]), w, True)",
                "at(np.add, x.copy(), (y[:, 0], y[:, 1]), w)",
            ),
            (
                "segment_reduce",
                "sum",
                (x, ids),
                (1, few),
                f"x.new_zeros({start}).index_add_(0, y, x)",
                f"at(np.add, np.zeros({start}, x.dtype), y, x)",
            ),
            (
                "segment_reduce",
                "sum of elements",
                (flat, f"indices({size}, {few})"),
                (1, few),
                f"x.new_zeros({few}).index_add_(0, y, x)",
                f"np.bincount(y, x, {few})",
            ),
            (
                "segment_reduce",
                "max",
                (x, f"{slices}.argsort() % {few}"),
                (4, few),
                f"x.new_full({start}, -torch.inf).index_reduce_(0, y, x, 'amax')",
                f"at(np.maximum, np.full({start}, -np.inf, x.dtype), y, x)",
            ),
            ("nonzero", "half", (f"{x}.clip(0)",), (), "x.nonzero().T", "np.array(x.nonzero())"),
            ("nonzero", "of few bools", (f"{flat} > 2",), (), "x.nonzero().T", "x.nonzero()"),
        ]
        rows += [
            Row("Indices", op, inputs, torch, numpy, i=i, label=f"{kind} {label}".strip())
            for op, kind, inputs, i, torch, numpy in table
        ]
    return rows


def einsum_rows() -> list[Row]:
    table: list[tuple[str, list[Shape]]] = [
        ("bhqd,bhkd->bhqk", [(2, 4, 16, 16)] * 2),
        ("bhqd,bhkd->bhqk", [(8, 12, 128, 64)] * 2),
        ("bhqk,bkhd->bqhd", [(2, 4, 16, 16), (2, 16, 4, 16)]),
        ("bhqk,bkhd->bqhd", [(8, 12, 128, 128), (8, 128, 12, 64)]),
        ("ij,jk,kl->il", [(16, 16)] * 3),
        ("ij,jk,kl->il", [(512, 512)] * 3),
        ("ij,jk,kl->il", [(1024, 64), (64, 1024), (1024, 16)]),
        ("bi,ij,bj->b", [(16, 16)] * 3),
        ("bi,ij,bj->b", [(4096, 256), (256, 256), (4096, 256)]),
        ("bi,oij,bj->bo", [(256, 64), (32, 64, 64), (256, 64)]),
    ]
    rows = []
    for equation, shapes in table:
        call = f"einsum('{equation}', {', '.join('xyw'[: len(shapes)])}"
        numpy = f"np.{call}, optimize={max(map(max, shapes)) > 16})"
        inputs = tuple(f"normal{shape}" for shape in shapes)
        rows.append(
            Row(
                "einsum",
                "einsum",
                inputs,
                f"torch.{call})",
                numpy,
                i=tuple(equation.encode()),
                label=f"{equation} {text(shapes[0])}",
            )
        )
    return rows


def matrix_rows() -> list[Row]:
    rows = []
    for shape in [(64, 64), (256, 256), (1024, 1024), (10000, 4, 4)]:
        general, definite, sides = f"normal{shape}", f"positive{shape}", f"normal{(*shape[:-1], 1)}"
        for family, op, inputs, call in [
            ("Solves", "solve", (general, sides), "solve(x, y)"),
            ("Solves", "cholesky", (definite,), "cholesky(x)"),
            ("Solves", "qr", (general,), "qr(x)"),
            ("Spectra", "singular_system", (general,), "svd(x)"),
            ("Spectra", "eigh", (definite,), "eigh(x)"),
        ]:
            rows.append(Row(family, op, inputs, f"torch.linalg.{call}", f"np.linalg.{call}", label=text(shape)))
    return rows


def other_rows() -> list[Row]:
    x, whole, square = "normal(1000, 1000)", "indices(1000000, 1000)", "normal(256, 256)"
    table: list[tuple[str, tuple[str, ...], tuple[int, ...], str, str]] = [
        ("histogram_bins", (x,), (100,), "x.histogram(100)", "np.histogram(x, 100)"),
        ("bin_counts", (whole,), (), "x.bincount()", "np.bincount(x)"),
        ("roll_along", (x,), (1, 7, 1), "x.roll(7, 1)", "np.roll(x, 7, 1)"),
        ("repeat_along", (x,), (3, 1), "x.repeat_interleave(3, 1)", "x.repeat(3, 1)"),
        ("diag_embed", ("normal(1000)",), (), "x.diag()", "np.diag(x)"),
        ("cumprod", (f"1 + {x} / 1000",), (0, 0, 1), "x.cumprod(1)", "x.cumprod(1)"),
        ("log10", (f"abs({x}) + 1",), (), "x.log10()", "np.log10(x)"),
        ("bitwise_xor", (whole, whole), (), "x ^ y", "x ^ y"),
        ("shift_bits", (whole, f"{whole} % 8"), (), "x << y", "x << y"),
        ("matrix_inverse", (square,), (), "x.inverse()", "np.linalg.inv(x)"),
        ("matrix_determinant", ("normal(10000, 4, 4)",), (), "x.det()", "np.linalg.det(x)"),
        (
            "least_squares",
            ("normal(10000, 50)", "normal(10000, 1)"),
            (),
            "torch.linalg.lstsq(x, y, driver='gelsd')",
            "np.linalg.lstsq(x, y)",
        ),
    ]
    return [Row("Others", op, inputs, torch, numpy, i=i) for op, inputs, i, torch, numpy in table]


RESIDUALS: dict[str, Callable[..., Array]] = {
    "solve": lambda a, b, z: (a @ z - b) / abs(z).max(-2, keepdims=True),
    "cholesky": lambda a, lower: lower @ lower.mT - a,
    "qr": lambda a, q, r: q @ r - a,
    "singular_system": lambda a, u, values, vt: u * values[..., None, :] @ vt - a,
    "eigh": lambda a, values, vectors: a @ vectors - vectors * values[..., None, :],
}
"""What is left of each op's defining equation, from its inputs and results."""

ROWS = [*order_rows(), *index_rows(), *einsum_rows(), *matrix_rows(), *other_rows()]
