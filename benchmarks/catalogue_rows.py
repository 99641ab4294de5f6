"""A row or several for each op: its arrays and arguments, and how the peers' users would write it."""

from dataclasses import dataclass

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Row:
    family: str
    op: str
    inputs: tuple[str, ...]
    """Expressions over `uniform(shape, low, high)` and `indices(shape, limit)`."""
    torch: str
    """An expression over the inputs x, y, w, v and u. If it names `out`, that is an array like the first result."""
    numpy: str = ""
    t: tuple[float, ...] = ()
    i: tuple[int, ...] = ()
    b: tuple[bool, ...] = ()
    label: str = ""
    terms: int = 0
    """The multiply-adds of a product."""
    inplace: bool = False
    """Whether the states are overwritten, so that the peers' results are not compared."""

    def __str__(self) -> str:
        return f"{self.op} {self.label}".strip()


LONG = (2048, 1024)


def uniform(shape: Shape, low: float = -4, high: float = 4) -> str:
    return f"uniform({shape}, {low}, {high})"


def text(shape: Shape) -> str:
    return str(list(shape)).replace(" ", "")


def elementwise(family: str, table: str, shape: Shape = LONG) -> list[Row]:
    """Each line has the op, the range of x, and the two peers' forms. A bare name is a function with `out`."""
    rows = []
    for line in table.strip().splitlines():
        op, span, *forms = (cell.strip() for cell in line.split("|"))
        names = "x, y" if family == "Two inputs" else "x"
        inputs = (uniform(shape, *map(float, span.split())), *([uniform(shape, 1, 4)] if names != "x" else []))
        torch, numpy = (
            f"{module}{form}({names}, out=out)" if form.replace(".", "").isidentifier() else form
            for module, form in zip(("torch.", "" if "special." in forms[1] else "np."), forms, strict=True)
        )
        rows.append(Row(family, op, inputs, torch, numpy, t=ATTRIBUTES.get(op, ())))
    return rows


ATTRIBUTES: dict[str, tuple[float, ...]] = {"axpy": (0.5,), "clipbyvalue": (-1, 2), "thresholdedrelu": (1,)}
SMOOTH = """
    tanh | | tanh | tanh
    sin | | sin | sin
    cos | | cos | cos
    tan | | tan | tan
    asin | -1 1 | asin | arcsin
    acos | -1 1 | acos | arccos
    atan | | atan | arctan
    sinh | | sinh | sinh
    cosh | | cosh | cosh
    asinh | | asinh | arcsinh
    acosh | 1 9 | acosh | arccosh
    atanh | -0.99 0.99 | atanh | arctanh
    erf | | erf | special.erf
    erfc | | erfc | special.erfc
    lgamma | 0.1 20 | lgamma | special.gammaln
    digamma | 0.1 20 | digamma | special.digamma
    rsqrt | 0.1 4 | rsqrt |
    reciprocal | 0.1 4 | reciprocal | reciprocal
    cube | | torch.pow(x, 3, out=out) |
    timesoneminus | | torch.neg(x, out=out).add_(1).mul_(x) |
    exp | | exp | exp
    expm1 | | expm1 | expm1
    log | 0.1 4 | log | log
    log1p | 0.1 4 | log1p | log1p
    log2 | 0.1 4 | log2 | log2
    sqrt | 0.1 4 | sqrt | sqrt
    sigmoid | | sigmoid | special.expit
    relu | | torch.clamp_min(x, 0, out=out) | np.maximum(x, 0, out=out)
    relu6 | | torch.clamp(x, 0, 6, out=out) | np.clip(x, 0, 6, out=out)
    lrelu | | aten.leaky_relu.out(x, out=out) |
    thresholdedrelu | | aten.threshold.out(x, 1, 0, out=out) |
    elu | | aten.elu.out(x, out=out) |
    selu | | aten.elu.out(x, 1.6732632423543772, 1.0507009873554805, out=out) |
    softplus | | aten.softplus.out(x, out=out) |
    softsign | | F.softsign(x) |
    logsigmoid | | aten.log_sigmoid.out(x, out=out) | special.log_expit
    swish | | aten.silu.out(x, out=out) |
    mish | | aten.mish.out(x, out=out) |
    hardswish | | F.hardswish(x) |
    hardsigmoid | | torch.mul(x, 0.2, out=out).add_(0.5).clamp_(0, 1) |
    hardtanh | | torch.clamp(x, -1, 1, out=out) | np.clip(x, -1, 1, out=out)
    gelu_erf | | aten.gelu.out(x, out=out) |
    gelu_tanh | | aten.gelu.out(x, approximate="tanh", out=out) |
    gelu | | torch.mul(x, 1.702, out=out).sigmoid_().mul_(x) |
    precise_gelu | | torch.add(x, x**3, alpha=0.044715**3, out=out).mul_(1.5957691216057308).sigmoid_().mul_(x) |
"""
EXACT = """
    floor | | floor | floor
    ceil | | ceil | ceil
    round | | round | rint
    rint | | round | rint
    sign | | sign | sign
    isnan | | x.isnan() | isnan
    isinf | | x.isinf() | isinf
    isfinite | | x.isfinite() | isfinite
    boolean_not | | logical_not | logical_not
    clipbyvalue | | torch.clamp(x, -1, 2, out=out) | np.clip(x, -1, 2, out=out)
    identity | | x.clone() | positive
    stop_gradient | | x.clone() | positive
    neg | | neg | negative
    abs | | abs | abs
    square | | square | square
"""
TWO_INPUTS = """
    add | | add | add
    subtract | | sub | subtract
    reversesubtract | | torch.sub(y, x, out=out) |
    multiply | | mul | multiply
    squaredsubtract | | torch.sub(x, y, out=out).square_() |
    axpy | | torch.add(y, x, alpha=0.5, out=out) |
    divide | | div | divide
    reversedivide | 1 4 | torch.div(y, x, out=out) |
    realdiv | | div | divide
    divide_no_nan | | torch.where(y == 0, 0, x / y) |
    floordiv | | floor_divide | floor_divide
    truncatediv | | torch.div(x, y, rounding_mode="trunc", out=out) |
    floormod | | remainder | remainder
    mod | | remainder | remainder
    reversemod | 1 4 | torch.remainder(y, x, out=out) |
    maximum | | maximum | maximum
    minimum | | minimum | minimum
    assign | | y.clone() | np.positive(y, out=out)
    Pow | 0.1 4 | pow | power
    PowDerivative | 0.1 4 | y * x ** (y - 1) |
    tf_atan2 | | atan2 | arctan2
    igamma | 0.1 4 | igamma |
    igammac | 0.1 4 | igammac |
    prelu | | torch.where(x < 0, x * y, x) |
    polygamma | 1 1 | torch.polygamma(1, y, out=out) |
    equals | | eq | equal
    not_equals | | ne | not_equal
    less | | lt | less
    less_equal | | le | less_equal
    greater | | gt | greater
    greater_equal | | ge | greater_equal
    boolean_and | | logical_and | logical_and
    boolean_or | | logical_or | logical_or
    boolean_xor | | logical_xor | logical_xor
"""

AXES = [((3000, 700), 1), ((3000, 700), 0), ((64, 128, 256), 1), ((200000, 10), 1)]
ALONG_AN_AXIS = """
    reduce_sum | x.sum(A) | x.sum(A)
    reduce_mean | x.mean(A) | x.mean(A)
    reduce_max | x.amax(A) | x.max(A)
    reduce_min | x.amin(A) | x.min(A)
    reduce_prod | x.prod(A) | x.prod(A)
    reduce_norm1 | torch.linalg.vector_norm(x, 1, A) |
    reduce_norm2 | torch.linalg.vector_norm(x, 2, A) | np.linalg.norm(x, axis=A)
    reduce_sqnorm | torch.linalg.vector_norm(x, 2, A).square() |
    reduce_variance | x.var(A, correction=0) | x.var(A)
    reduce_stdev | x.std(A, correction=0) | x.std(A)
    reduce_logsumexp | x.logsumexp(A) |
    all | x.all(A) | x.all(A)
    any | x.any(A) | x.any(A)
    argmax | x.argmax(A) | x.argmax(A)
    argmin | x.argmin(A) | x.argmin(A)
    softmax | torch.softmax(x, A, out=out) |
    log_softmax | torch.log_softmax(x, A, out=out) |
    standardize | F.layer_norm(x.movedim(A, -1), x.shape[A : A + 1], eps=0).movedim(-1, A) |
    cumsum | torch.cumsum(x, A, out=out) | np.cumsum(x, A, out=out)
"""


def along_axes(cases: list[tuple[Shape, int]]) -> list[Row]:
    rows = []
    for line in ALONG_AN_AXIS.strip().splitlines():
        op, *forms = (cell.strip() for cell in line.split("|"))
        for shape, axis in cases:
            torch, numpy = (form.replace("A", str(axis)) for form in forms)
            x = uniform(shape, 0.9, 1.1) if op == "reduce_prod" else uniform(shape, -3, 5)
            i = (0, 0, axis) if op == "cumsum" else (axis,)
            rows.append(Row("Along an axis", op, (x,), torch, numpy, i=i, label=f"{text(shape)} axis {axis}"))
    for shape in (shape for shape, axis in cases if axis == len(shape) - 1):
        x, weight = uniform(shape), uniform(shape[1:])
        for op, inputs, form in (
            ("layer_norm", (x, weight, weight), "F.layer_norm(x, y.shape, y, w, 1e-5)"),
            ("rms_norm", (x, weight), "F.rms_norm(x, y.shape, y, 1e-5)"),
        ):
            rows.append(Row("Along an axis", op, inputs, form, t=(1e-5,), i=(1,), label=text(shape)))
    return rows


PRODUCTS = [
    ((), 1024, 1024, 1024),
    ((), 128, 1536, 384),
    ((), 16, 384, 384),
    ((), 1, 1536, 384),
    ((12,), 128, 32, 128),
    ((), 333, 517, 791),
    ((), 2048, 10, 250),
]
"""The batch, M, N and K."""


def products() -> list[Row]:
    rows = []
    for batch, m, n, k in PRODUCTS:
        for turned in ("", "x", "y"):
            x = uniform((*batch, *((k, m) if turned == "x" else (m, k))))
            y = uniform((*batch, *((n, k) if turned == "y" else (k, n))))
            form = "matmul(" + ", ".join(f"{name}.mT" if name == turned else name for name in "xy") + ", out=out)"
            label = "x".join(map(str, (*batch, m, n, k))) + (f", {turned} transposed" if turned else "")
            i = (int(turned == "x"), int(turned == "y"))
            terms = m * n * k * (batch[0] if batch else 1)
            rows.append(Row("Products", "matmul", (x, y), f"torch.{form}", f"np.{form}", i=i, label=label, terms=terms))
    return rows


def copies() -> list[Row]:
    x, table = uniform(LONG), uniform((30000, 384))
    few, many = "indices((4096,), 30000)", "indices((2048, 256), 1024)"
    rows = [
        Row("Copies", "gather", (table, few), "torch.index_select(x, 0, y, out=out)", "x.take(y, 0)", label="rows"),
        Row(
            "Copies",
            "gather",
            (x, "indices((500,), 1024)"),
            "torch.index_select(x, 1, y, out=out)",
            "x.take(y, 1)",
            i=(1,),
            label="columns",
        ),
        Row("Copies", "gather_elements", (x, many), "torch.gather(x, 1, y, out=out)", i=(1,)),
        Row(
            "Copies",
            "scatter_add",
            (uniform((5000, 384)), "indices((4096,), 5000)", uniform((4096, 384))),
            "torch.index_add(x, 0, y, w, out=out)",
            label="rows",
        ),
        Row(
            "Copies",
            "scatter_add",
            (uniform((5000,)), "indices((1000000,), 5000)", uniform((1000000,))),
            "torch.index_add(x, 0, y, w, out=out)",
            label="elements",
        ),
    ]
    for shape, axis in ((LONG, 0), (LONG, 1), ((200000, 5), 1)):
        pair, label = (uniform(shape),) * 2, f"{text(shape)} axis {axis}"
        rows.append(
            Row(
                "Copies",
                "concat",
                pair,
                f"torch.cat([x, y], {axis}, out=out)",
                f"np.concat([x, y], {axis}, out=out)",
                i=(axis,),
                label=label,
            )
        )
    for whole, axes in ((LONG, (1, 0)), ((16, 128, 12, 64), (0, 2, 1, 3)), ((32, 56, 56, 24), (0, 3, 1, 2))):
        label = f"{text(whole)} to {text(axes)}"
        rows.append(
            Row(
                "Copies",
                "permute",
                (uniform(whole),),
                f"COPY(x.permute{axes})",
                f"COPY(x.transpose{axes})",
                i=axes,
                label=label,
            )
        )
    return rows


def others() -> list[Row]:
    x = uniform(LONG)
    table: list[tuple[str, tuple[str, ...], tuple[int, ...], str]] = [
        ("select", (f"{x} > 0", x, x), (), "torch.where(x, y, w, out=out)"),
        ("cast", (x,), (9,), "x.to(torch.int32)"),
        ("biasadd", (x, uniform((1024,))), (), "torch.add(x, y, out=out)"),
        ("reshape", (x,), (-99, 512, 4096), "COPY(x.view(512, 4096))"),
        ("transpose", (x,), (), "COPY(x.T)"),
        ("expand_dims", (x,), (1,), "COPY(x[:, None])"),
        ("squeeze", (uniform((2048, 1, 1024)),), (1,), "COPY(x[:, 0])"),
        ("broadcast_to", (uniform((1024,)),), LONG, "COPY(x.expand(2048, 1024))"),
        ("slice", (x,), (0, 100, -1, 700), "COPY(x[:, 100:800])"),
        ("strided_slice", (x,), (0, 0, 0, 0, 0, 0, 0, 2048, 1024, 1, 2), "COPY(x[:, ::2])"),
        ("reverse", (x,), (1,), "x.flip(1)"),
        ("tile", (uniform((512, 512)),), (4, 2), "x.repeat(4, 2)"),
        ("stack", (x, x), (1,), "torch.stack([x, y], 1, out=out)"),
        ("unstack", (uniform((512, 4, 1024)),), (1,), "[part.contiguous() for part in x.unbind(1)]"),
        ("split", (x,), (4, 1), "[part.contiguous() for part in x.chunk(4, 1)]"),
        ("split_v", (x, "np.array([24, 1000])"), (1,), "[part.contiguous() for part in x.split([24, 1000], 1)]"),
        ("onehot", ("indices((2048,), 1000)",), (-1, 1000), "F.one_hot(x, 1000).float()"),
        ("triu", (x,), (), "torch.triu(x, out=out)"),
        ("tril", (x,), (), "torch.tril(x, out=out)"),
        ("nonzero", (f"{x} > 0",), (), "x.nonzero().T"),
        ("top_k", (x,), (10,), "list(x.topk(10))"),
        ("range", (), (2000000,), "torch.arange(2000000)"),
        ("fill", ("np.array([2048, 1024])", uniform(())), (), "COPY(y.expand(2048, 1024))"),
        ("shape_of", (x,), (), "torch.tensor(x.shape)"),
        ("size", (x,), (), "torch.tensor(x.numel())"),
        ("meshgrid", (uniform((1024,)),) * 2, (0,), "[grid.clone() for grid in torch.meshgrid(x, y, indexing='ij')]"),
    ]
    rows = [Row("Other shapes", op, inputs, form, i=i) for op, inputs, i, form in table]
    return [*rows, Row("Other shapes", "percentile", (x,), "x.kthvalue(1, 1).values", t=(0,), i=(1,))]


def windows() -> list[Row]:
    """Each case has the images' shape, and the kernel, stride and padding of both axes."""
    rows = []
    for shape, k, s, p in (((64, 20, 24, 24), 2, 2, 0), ((8, 64, 56, 56), 3, 2, 1), ((2, 3, 224, 224), 5, 1, 2)):
        n, c, size, _ = shape
        count = (size + 2 * p - k) // s + 1
        columns, pooled = (n, c, k, k, count, count), (n, c, count, count)
        x, i, label = uniform(shape), (k, k, s, s, p, p, 1, 1, 0), f"{text(shape)} by {k}, step {s}"
        pool = (2, k, k, 1, s, 1, p, 0, 0, 2)
        table: list[tuple[str, tuple[str, ...], tuple[int, ...], str]] = [
            ("im2col", (x,), i, f"F.unfold(x, {k}, 1, {p}, {s}).view{columns}"),
            (
                "col2im",
                (uniform(columns),),
                (s, s, p, p, size, size, 1, 1),
                f"F.fold(x.view({n}, {c * k * k}, -1), {size}, {k}, 1, {p}, {s})",
            ),
            ("max_pool", (x,), pool, f"F.max_pool2d(x, {k}, {s}, {p})"),
            ("max_pool_indices", (x,), pool, f"F.max_pool2d(x, {k}, {s}, {p}, return_indices=True)[1]"),
            ("avg_pool", (x,), pool, f"F.avg_pool2d(x, {k}, {s}, {p}, count_include_pad=False)"),
            (
                "avgpool2d_bp",
                (x, uniform(pooled)),
                (*i, 1),
                f"aten.avg_pool2d_backward(y, x, [{k}], [{s}], [{p}], False, True, None)",
            ),
            ("norm_pool", (x,), pool, f"F.lp_pool2d(F.pad(x, [{p}] * 4), 2, {k}, {s})"),
        ]
        rows += [Row("Windows", op, inputs, form, i=own, label=label) for op, inputs, own, form in table]
    return rows


def convolutions() -> list[Row]:
    rows = []
    for shape, outputs, k, s, groups in (
        ((8, 64, 56, 56), 64, 3, 1, 1),
        ((1, 256, 14, 14), 256, 3, 1, 1),
        ((8, 3, 224, 224), 32, 3, 2, 1),
        ((8, 144, 28, 28), 144, 5, 1, 144),
        ((8, 256, 28, 28), 64, 1, 1, 1),
        ((16, 64, 500), 128, 5, 1, 1),
        ((1, 16, 24, 24, 24), 32, 3, 1, 1),
    ):
        rank = len(shape) - 2
        inputs = (uniform(shape), uniform((outputs, shape[1] // groups, *[k] * rank), -0.1, 0.1))
        form, label = f"F.conv{rank}d(x, y, None, {s}, {k // 2}, 1, {groups})", f"{text(shape)} by {k}, to {outputs}"
        rows.append(Row("Convolutions", "conv", inputs, form, i=(1, s, 1, k // 2, 0, groups, 0), label=label))
    inputs = (uniform((8, 64, 28, 28)), uniform((64, 32, 4, 4), -0.1, 0.1))
    form = "F.conv_transpose2d(x, y, None, 2, 1)"
    return [*rows, Row("Convolutions", "conv_transpose", inputs, form, i=(1, 2, 1, 1, 0, 1, 0))]


def images() -> list[Row]:
    x, gain = uniform((8, 64, 56, 56)), uniform((64,), 0.5, 1)
    block, no_crops = "np.array([2, 2])", "np.zeros((2, 2), int)"
    by_batch = "(lambda z, mean, r: [z, mean, r**-2])(*aten.native_batch_norm(x, y, w, None, None, True, 0.1, 1e-5))"
    boxes = f"{uniform((200, 4), 0, 25)} + np.float32([0, 0, 25, 25])"
    table: list[tuple[str, tuple[str, ...], tuple[float, ...], tuple[int, ...], str]] = [
        ("pad", (x,), (), (0, 1, 2, 1, 2), "F.pad(x, (1, 2, 1, 2))"),
        ("pad", (x,), (), (1, 1, 2, 1, 2), "F.pad(x, (1, 2, 1, 2), 'reflect')"),
        ("resize", (x,), (), (2, 112, 112, 0, 0, 2, 2), "F.interpolate(x, (112, 112))"),
        ("resize", (x,), (), (2, 100, 75, 0, 1), "F.interpolate(x, (100, 75), mode='bilinear')"),
        ("resize", (x,), (), (2, 100, 75, 0, 2), "F.interpolate(x, (100, 75), mode='bicubic')"),
        (
            "depth_to_space",
            (x,),
            (),
            (2, 0),
            "x.view(8, 2, 2, 16, 56, 56).permute(0, 3, 4, 1, 5, 2).reshape(8, 16, 112, 112)",
        ),
        (
            "space_to_depth",
            (x,),
            (),
            (2, 0),
            "x.view(8, 64, 28, 2, 28, 2).permute(0, 3, 5, 1, 2, 4).reshape(8, 256, 28, 28)",
        ),
        (
            "batch_to_space_nd",
            (x, block, no_crops),
            (),
            (),
            "x.view(2, 2, 2, 64, 56, 56).permute(2, 3, 0, 4, 1, 5).reshape(2, 128, 112, 56)",
        ),
        (
            "space_to_batch_nd",
            (x, block, no_crops),
            (),
            (),
            "x.view(8, 32, 2, 28, 2, 56).permute(2, 4, 0, 1, 3, 5).reshape(32, 32, 28, 56)",
        ),
        ("batchnorm", (x, gain, gain), (1e-5,), (0, 0, 1), "F.batch_norm(x, y, w)"),
        ("batchnorm_training", (x, gain, gain), (), (), by_batch),
        ("group_norm", (x, gain, gain), (), (8,), "F.group_norm(x, 8, y, w)"),
        ("local_response_norm", (x,), (), (5,), "F.local_response_norm(x, 5)"),
        ("seeded_dropout", (x,), (1e-12,), (1,), "F.dropout(x, 1e-12)"),
        ("grid_sample", (x, uniform((8, 50, 60, 2), -1, 1)), (), (), "F.grid_sample(x, y, align_corners=False)"),
        (
            "roi_align",
            (x, boxes, "indices((200,), 8)"),
            (1,),
            (7, 7, 2),
            "vision.roi_align(x, torch.cat([w[:, None], y], 1), 7, 1, 2, True)",
        ),
        ("select_boxes", (boxes, uniform((200,))), (0.5,), (200,), "vision.nms(x, y, 0.5)"),
    ]
    return [Row("Images", op, inputs, form, t=t, i=i, label=text(i)) for op, inputs, t, i, form in table]


def quantized() -> list[Row]:
    def some_bytes(shape: Shape, dtype: str) -> str:
        return f"indices({shape}, 256).astype('{dtype}')"

    scale, zero = uniform((), 0.03125, 0.03125), "np.zeros((), 'int8')"
    x, y = some_bytes((256, 384), "int8"), some_bytes((384, 1536), "int8")
    images, kernels = some_bytes((4, 64, 28, 28), "int8"), some_bytes((64, 64, 3, 3), "int8")
    plain, coarse = (0, 0, 0, 1, 0), uniform((), 1, 1)
    dynamic = "(lambda s: [(x / s).round().byte(), s, torch.zeros((), dtype=torch.uint8)])(x.max() / 255)"
    # PyTorch has no convolution of integers alone. These sums are exact in float32.
    convolved = "F.conv2d(x.float(), {}.float())"
    requantized = "({} / 1024).round().clamp(-128, 127).char()"
    table: list[tuple[str, tuple[str, ...], tuple[int, ...], str]] = [
        ("quantize", (uniform(LONG), scale, zero), (), "(x / y).round_().clamp_(-128, 127).char()"),
        ("dequantize", (some_bytes(LONG, "int8"), scale, zero), (), "x * y"),
        ("dynamic_quantize", (uniform(LONG, 0, 4),), (), dynamic),
        ("matmul_integer", (x, y, zero, zero), (), "torch._int_mm(x, y)"),
        ("conv_integer", (images, kernels, zero, zero), plain, f"{convolved.format('y')}.int()"),
        (
            "quantized_matmul",
            (x, scale, zero, y, scale, zero, coarse, zero),
            (),
            requantized.format("torch._int_mm(x, v)"),
        ),
        (
            "quantized_conv",
            (images, scale, zero, kernels, scale, zero, coarse, zero),
            plain,
            requantized.format(convolved.format("v")),
        ),
    ]
    return [Row("Quantised numbers", op, inputs, form, i=i) for op, inputs, i, form in table]


def sequences() -> list[Row]:
    family, heads, angles = "Sequences", uniform((2, 8, 512, 64), -1, 1), uniform((512, 32), -1, 1)
    attend, token = "F.scaled_dot_product_attention", uniform((2, 8, 1, 64), -1, 1)
    with_past = f"(lambda k, n: [{attend}(x, k, n), k, n])(torch.cat([v, y], 2), torch.cat([u, w], 2))"
    turned = "(lambda a, b: torch.cat([a * y - b * w, a * w + b * y], -1))(*x.chunk(2, -1))"
    reversed_steps = "(lambda t: x[torch.where(t < y, y - 1 - t, t), torch.arange(64)])(torch.arange(256)[:, None])"
    rows = [
        Row(family, "attention", (heads,) * 3, f"{attend}(x, y, w)"),
        Row(family, "attention", (heads,) * 3, f"{attend}(x, y, w, is_causal=True)", b=(True,), label="causal"),
        Row(family, "attention_with_past", (token, token, token, heads, heads), with_past),
        Row(family, "rotary_embedding", (heads, angles, angles), turned),
        Row(family, "reverse_sequence", (uniform((256, 64, 128)), "indices((64,), 257)"), reversed_steps, i=(0, 1)),
        Row(family, "gather_nd", (uniform((256, 64, 128)), "indices((16384, 2), 64)"), "x[y[:, 0], y[:, 1]]"),
    ]
    state = "x.new_zeros(1, 16, 256)"
    for op, gates, name, states in (
        ("lstm", 4, "lstm", f"[{state}] * 2"),
        ("gru", 3, "gru", state),
        ("rnn", 1, "rnn_tanh", state),
    ):
        weights = (uniform((1, gates * 256, *more), -0.05, 0.05) for more in ((128,), (256,), (), ()))
        form = f"list(torch.{name}(x, {states}, [y[0], w[0], v[0], u[0]], True, 1, 0, False, False, False))"
        rows.append(
            Row(family, f"{op}_layer", (uniform((50, 16, 128)), *weights), form, t=(0, 0), i=(0, 0, 0), b=(False,) * 3)
        )
    return rows


def losses() -> list[Row]:
    table = [
        ("squared_error", "F.mse_loss(x, y, reduction='none')"),
        ("absolute_error", "F.l1_loss(x, y, reduction='none')"),
        ("huber_error", "F.huber_loss(x, y, reduction='none')"),
        ("binary_cross_entropy", "F.binary_cross_entropy_with_logits(x, y, reduction='none')"),
    ]
    rows = [Row("Losses", op, (uniform(LONG), uniform(LONG, 0, 1)), form) for op, form in table]
    for count, classes in (LONG, (200000, 10)):
        inputs = (uniform((count, classes)), f"indices(({count},), {classes})")
        form = "F.cross_entropy(x, y, reduction='none')"
        rows.append(Row("Losses", "cross_entropy", inputs, form, label=text((count, classes))))
    return rows


def updaters() -> list[Row]:
    """PyTorch's forms also subtract the step from the weights w. In labelled rows sdops does so, in a second call."""
    g, state = uniform(LONG), uniform(LONG, 0.5, 1)
    plain = "lr=1e-3, weight_decay=0, maximize=False"
    sgd = f"torch._fused_sgd_([w], [x], {{}}, momentum={{}}, nesterov={{}}, dampening=0, is_first_step=False, {plain})"
    rms_prop = "w.addcdiv_(x, y.mul_(0.9).addcmul_(x, x, value=0.1).sqrt().add_(1e-8), value=-1e-3)"
    ada_grad = f"torch._fused_adagrad_([w], [x], [y], [step], lr_decay=0, eps=1e-8, {plain})"
    adam = (
        f"torch._fused_adam_([w], [x], [y], [v], [], [step], beta1=0.9, beta2=0.999, eps=1e-8, amsgrad=False, {plain})"
    )
    table: list[tuple[str, int, tuple[float, ...], str]] = [
        ("sgd_updater", 0, (1e-3,), sgd.format("[]", 0, False)),
        ("nesterovs_updater", 1, (1e-3, 0.9), sgd.format("[y]", 0.9, True)),
        ("rms_prop_updater", 1, (1e-3, 0.9, 1e-8), rms_prop),
        ("ada_grad_updater", 1, (1e-3, 1e-8), ada_grad),
        ("adam_updater", 2, (1e-3, 0.9, 0.999, 1e-8), adam),
    ]
    return [
        Row(f"Updaters {label}".strip(), op, (g, *[state] * states), form, t=t, label=label, inplace=True)
        for label in ("", "with a subtraction")
        for op, states, t, form in table
    ]


ROWS = [
    *elementwise("Smooth ops and activations", SMOOTH),
    *elementwise("Exact ops", EXACT),
    *elementwise("Two inputs", TWO_INPUTS),
    *along_axes(AXES),
    *products(),
    *copies(),
    *others(),
    *windows(),
    *convolutions(),
    *images(),
    *quantized(),
    *sequences(),
    *losses(),
    *updaters(),
]
