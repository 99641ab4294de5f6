#!/usr/bin/env python3
"""Holds sdops's fits to SciPy's answers in a seeded sweep, and times two large fits beside NumPy."""

import argparse
import ctypes
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from binding import Array, Handle, Owned, handle, library, refusal, shape_info
from scipy import optimize, special

MINIMIZE, LIKELIHOOD, LEAST_SQUARES = range(3)
RENAMED = {"power": "Pow", "negative": "neg"}
"""The ufuncs whose op has another name."""


class Term(np.lib.mixins.NDArrayOperatorsMixin):
    """A value of an sdops graph, on which NumPy's ufuncs and operators build more nodes."""

    def __init__(self, graph: Handle, variable: Handle) -> None:
        self.graph, self.variable = graph, variable

    @staticmethod
    def holding(graph: Handle, function: str, value: Any) -> "Term":
        array = np.asarray(value, None if isinstance(value, np.ndarray) else np.float64)
        wrapped = handle("sdArrayWrap", array.ctypes, shape_info(array).ctypes, -1)
        term = Term(graph, handle(function, graph, b"", wrapped))
        library().sdArrayDelete(wrapped)
        return term

    def apply(self, op: str, *inputs: Any) -> "Term":
        terms = [x if isinstance(x, Term) else Term.holding(self.graph, "sdGraphConstant", x) for x in inputs]
        variables, output = (Handle * len(terms))(*(term.variable for term in terms)), Handle()
        if library().sdGraphApply(self.graph, op.encode(), variables, len(terms), None, ctypes.byref(output), 1) != 1:
            raise refusal()
        return Term(self.graph, output)

    def __array_ufunc__(self, ufunc: Any, _: str, *inputs: Any) -> "Term":
        return self.apply(RENAMED.get(ufunc.__name__, ufunc.__name__), *inputs)


class Outcome(NamedTuple):
    converged: bool
    loss: float
    seconds: float
    values: list[Array]


def fit(goal: int, formula: Callable[[Sequence[Any]], Any], starts: Sequence[Any]) -> Outcome:
    graph = handle("sdGraphCreate")
    variables = [Term.holding(graph, "sdGraphVariable", start) for start in starts]
    term = formula(variables)
    began = time.perf_counter()
    result = handle("sdFit", goal, ctypes.byref(term.variable), 1, None, None, 0, None)
    seconds = time.perf_counter() - began
    library().sdFitLoss.restype = ctypes.c_double
    values = [Owned(handle("sdVariableValue", one.variable).value or 0).array() for one in variables]
    return Outcome(library().sdFitStop(result) == 0, library().sdFitLoss(result), seconds, values)


Formula = Callable[..., Any]
Units = str
"""For each parameter, the powers of the units of x and of y that it has."""

CURVES: dict[str, tuple[Formula, list[float], Units, float]] = {
    "line": (lambda x, a, b: a + b * x, [-590, 0.3], "0,1 -1,1", 2000),
    "parabola": (lambda x, a, b, c: a + x * (b + x * c), [1105, -21, 0.1], "0,1 -1,1 -2,1", 100),
    "decay": (lambda x, a, k, c: a * np.exp(-k * x) + c, [5, 0.6, 1], "0,1 -1,0 0,1", 0),
    "growth": (lambda x, a, k: a * np.exp(k * x), [0.2, 0.4], "0,1 -1,0", 0),
    "saturation": (lambda x, a, k: a * (1 - np.exp(-k * x)), [5, 0.5], "0,1 -1,0", 0),
    "Michaelis-Menten": (lambda x, a, k: a * x / (k + x), [5, 2], "0,1 1,0", 0),
    "power": (lambda x, c, b: (x / c) ** b, [2, 1.3], "1,0 0,0", 0),
    "Hill": (lambda x, a, c, b: a / (1 + (c / x) ** b), [5, 3, 2], "0,1 1,0 0,0", 0),
    "stretched decay": (lambda x, a, c, b: a * np.exp(-((x / c) ** b)), [5, 3, 0.7], "0,1 1,0 0,0", 0),
    "diffusion": (lambda x, d, c: np.sqrt(d * x) + c, [2, 1], "-1,2 0,1", 0),
    "Arrhenius": (lambda x, a, b: a * np.exp(-b / x), [8, 4], "0,1 1,0", 0),
    "logistic": (lambda x, a, k, c: a / (1 + np.exp(k * (c - x))), [5, 1.2, 4], "0,1 -1,0 1,0", 0),
    "Gompertz": (lambda x, a, b, k: a * np.exp(-b * np.exp(-k * x)), [5, 4, 0.6], "0,1 0,0 -1,0", 0),
    "peak": (lambda x, a, c, s: a * np.exp(-0.5 * np.square((x - c) / s)), [5, 3, 1.5], "0,1 1,0 1,0", 0),
    "two decays": (lambda x, a, k, b, m: a * np.exp(-k * x) + b * np.exp(-m * x), [9, 2, 4, 0.2], "0,1 -1,0 " * 2, 0),
}
"""Each curve's formula, its true parameters in plain units, their units, and where x starts."""

LIKELIHOODS: dict[str, tuple[Formula, list[float], Units, Formula]] = {
    "normal": (
        lambda _, y, m, s: 0.5 * np.square((y - m) / s) + np.log(s),
        [50, 2],
        "0,1 0,1",
        lambda random, x: random.normal(50, 2, x.size),
    ),
    "Cauchy": (
        lambda _, y, m, s: np.log1p(np.square((y - m) / s)) + np.log(s),
        [5, 2],
        "0,1 0,1",
        lambda random, x: 5 + 2 * random.standard_cauchy(x.size),
    ),
    "gamma": (
        lambda _, y, k, s: y / s - k * np.log(y / s) + log_gamma(k),
        [3, 2],
        "0,0 0,1",
        lambda random, x: random.gamma(3, 2, x.size),
    ),
    "Weibull": (
        lambda _, y, k, s: (y / s) ** k - np.log(k) - k * np.log(y / s),
        [1.5, 2],
        "0,0 0,1",
        lambda random, x: 2 * random.weibull(1.5, x.size),
    ),
    "logistic regression": (
        lambda x, y, a, b: np.log1p(np.exp(a + b * x)) - y * (a + b * x),
        [-2, 0.4],
        "0,0 -1,0",
        lambda random, x: random.random(x.size) < special.expit(0.4 * x - 2),
    ),
    "Poisson regression": (
        lambda x, y, a, b: np.exp(a + b * x) - y * (a + b * x),
        [1, 0.2],
        "0,0 -1,0",
        lambda random, x: random.poisson(np.exp(1 + 0.2 * x)),
    ),
}
"""Likewise, with a function that draws y."""


def log_gamma(k: Any) -> Any:
    return k.apply("lgamma", k) if isinstance(k, Term) else special.gammaln(k)


def trial(name: str, goal: int, seed: int) -> str:
    """SciPy starts at the truth, in plain units. sdops starts within a factor of 3 of it, in any units."""
    random = np.random.default_rng([seed, *name.encode()])
    formula, truth, units, last = CURVES[name] if name in CURVES else LIKELIHOODS[name]
    powers = np.array([pair.split(",") for pair in units.split()], float)
    unit = 10.0 ** (random.integers(-12, 13, 2) * powers.any(axis=0))
    sizes = np.array(truth) * (unit**powers).prod(axis=1)
    x = np.linspace(0, 10, 60) + (0 if callable(last) else last)
    y = last(random, x) if callable(last) else formula(x, *truth) + random.normal(0, 0.1, x.size)
    x, y = (
        (column * one).astype(np.float32 if seed % 2 else np.float64) for column, one in zip((x, y), unit, strict=True)
    )

    def terms(p: Sequence[Any], x: Array = x, y: Array = y) -> Any:
        return formula(x, y, *p) if name in LIKELIHOODS else formula(x, *p) - y

    def exactly(shares: Array) -> Any:
        return terms(list(shares * sizes), x.astype(np.float64), y.astype(np.float64))

    def least_from(shares: Array) -> float:
        if name in LIKELIHOODS:
            options = {"xatol": 1e-9, "fatol": 1e-11}
            return float(
                optimize.minimize(lambda p: exactly(p).sum(), shares, method="Nelder-Mead", options=options).fun
            )
        found = optimize.least_squares(lambda p: exactly(p) / unit[1], shares, ftol=1e-14, xtol=1e-14, gtol=1e-14)
        return float(2 * found.cost * unit[1] ** 2)

    squares = name in CURVES and goal != LEAST_SQUARES
    starts = sizes * 3 ** random.uniform(-1, 1, len(truth))
    ours = fit(goal, lambda p: np.square(terms(p)) if squares else terms(p), [float(start) for start in starts])
    if not ours.converged:
        return "did not converge"
    slack = 1e-6 * (ours.loss if name in CURVES else 1)
    if ours.loss <= least_from(np.ones(len(truth))) + slack:
        return "reached the minimum"
    is_local = ours.loss <= least_from(np.array(ours.values) / sizes) + slack
    return "reached another local minimum" if is_local else "converged falsely"


def sweep(seeds: int) -> None:
    solvers = [("leastSquares", LEAST_SQUARES, [*CURVES]), ("minimize", MINIMIZE, [*CURVES])]
    for title, goal, names in [*solvers, ("maximizeLikelihood", LIKELIHOOD, [*CURVES, *LIKELIHOODS])]:
        outcomes = {(name, seed): trial(name, goal, seed) for name in names for seed in range(seeds)}
        print(title, dict(Counter(outcomes.values())))
        missed = Counter((name, outcome) for (name, _), outcome in outcomes.items() if outcome != "reached the minimum")
        for (name, outcome), count in missed.items():
            print(f"  {name}: {count} {outcome}")


def newton(x: Array, y: Array) -> float:
    """A logistic regression with its covariance, as a statistics package does it."""
    w = np.zeros(x.shape[1])
    while True:
        p = special.expit(x @ w)
        hessian = x.T @ (x * (p * (1 - p))[:, None])
        w -= (step := np.linalg.solve(hessian, x.T @ (p - y)))
        if np.abs(step).max() < 1e-9:
            np.linalg.inv(hessian)
            return float((np.logaddexp(0, x @ w) - y * (x @ w)).sum())


def timings() -> None:
    random = np.random.default_rng(0)
    wide, tall = random.normal(size=(2000, 500)), random.normal(size=(8000, 1000))
    y = wide @ random.normal(size=500) + random.normal(size=2000)
    labels = (random.random(8000) < special.expit(tall @ random.normal(0, 0.03, 1000))).astype(float)
    rows: list[tuple[str, Formula, Formula]] = [
        (
            "Linear least squares, 2000×500",
            lambda: fit(LEAST_SQUARES, lambda p: np.matmul(wide, p[0]) - y, [np.zeros(500)]),
            lambda: np.linalg.lstsq(wide, y)[1][0],
        ),
        (
            "Logistic regression, 8000×1000",
            lambda: fit(
                LIKELIHOOD,
                lambda p: p[0].apply("binary_cross_entropy", np.matmul(tall, p[0]), labels),
                [np.zeros(1000)],
            ),
            lambda: newton(tall, labels),
        ),
    ]
    print("| Seconds | sdops | NumPy | ratio |\n| --- | ---: | ---: | ---: |")
    for title, ours, theirs in rows:
        own, other = [], []
        for _ in range(3):
            converged, loss, seconds, _ = ours()
            began = time.perf_counter()
            least = theirs()
            other.append(time.perf_counter() - began)
            own.append(seconds)
            if not converged or abs(loss / least - 1) > 1e-9:
                raise SystemExit(f"{title}: sdops gives {loss}, but NumPy {least}")
        print(f"| {title} | {min(own):.3f} | {min(other):.3f} | {min(other) / min(own):.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40, help="the trials of each formula with each solver")
    with np.errstate(all="ignore"):
        sweep(parser.parse_args().seeds)
    timings()
