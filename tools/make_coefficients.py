#!/usr/bin/env python3
"""Writes every table and polynomial of the element math into loops/math. Needs mpmath."""

import itertools
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import mpmath as mp
from mpmath import mpf

mp.mp.prec = 400
Function = Callable[[mpf], mpf]


@dataclass(frozen=True)
class Format:
    name: str
    precision: int
    exponent_bits: int

    def round(self, value: mpf) -> mpf:
        with mp.workprec(self.precision):
            return +mpf(value)

    def literal(self, value: mpf) -> str:
        text = re.sub(r"\.?0*p", "p", float(self.round(value)).hex())
        return text + ("F" if self.name == "float" else "")


FLOAT = Format("float", 24, 8)
DOUBLE = Format("double", 53, 11)


def array(form: Format, name: str, comment: str, values: Sequence[mpf]) -> str:
    literals = ", ".join(form.literal(value) for value in values)
    declaration = f"static constexpr std::array<{form.name}, {len(values)}> {name} = {{"
    rows = textwrap.fill(literals, 120, initial_indent=" " * 6, subsequent_indent=" " * 6, break_on_hyphens=False)
    return f"  /// {comment}\n  {declaration}\n{rows}\n  }};"


def struct(head: str, members: list[str]) -> str:
    return head + " {\n" + "\n".join(members) + "\n};"


def fit(form: Format, name: str, meaning: str, function: Function, low: mpf, high: mpf, terms: int) -> str:
    """Chebyshev interpolation, which is within a small factor of minimax. Coefficients rise in degree."""

    def off_zero(x: mpf) -> mpf:
        return function(x if abs(x) > 1e-25 else mpf(1e-25))

    coefficients, error = mp.chebyfit(off_zero, [low, high], terms, error=True)
    interval = f"[{float(low):.4g}, {float(high):.4g}]"
    comment = f"{meaning} on {interval}, within 2^{float(mp.log(error, 2)):.1f} before rounding."
    return array(form, name, comment, coefficients[::-1])


def shortest_fit(form: Format, name: str, meaning: str, function: Function, low: float, high: float, slack: int) -> str:
    """The fewest terms whose error is below 2^slack times half an ULP of 1."""
    for terms in itertools.count(2):
        with mp.workprec(200):
            error = mp.chebyfit(lambda x: function(x + mpf(1e-25)), [low, high], terms, error=True)[1]
        if error < mpf(2) ** (slack - form.precision):
            break
    return fit(form, name, meaning, function, mpf(low), mpf(high), terms)


def pair(form: Format, name: str, meaning: str, value: mpf) -> str:
    return array(form, name, f"{meaning}, high and low part.", [value, value - form.round(value)])


def atanh_ratio(z: mpf) -> mpf:
    return mp.atanh(mp.sqrt(z)) / mp.sqrt(z)


def log2_table(form: Format, meaning: str, centres: Sequence[mpf]) -> str:
    # The high parts leave room for the exponent, so that adding it is exact.
    size, grid = len(centres), 2 ** (form.precision - form.exponent_bits)
    values = []
    for row, centre in enumerate(centres):
        exact = mp.log(centre, 2) - mpf(row) / size
        high = mp.nint(exact * grid) / grid
        values += [high, exact - high]
    return array(form, "kLog2Table", f"Row j: log2({meaning}) - j/{size}, high and low part.", values)


def log2_by_quotient(form: Format, size: int, terms: int) -> list[str]:
    half_step = mpf(1) / (2 * size)
    return [
        log2_table(form, f"1 + j/{size}", [1 + mpf(row) / size for row in range(size)]),
        fit(
            form,
            "kLog2Series",
            "(2 atanh(s) - 2s) / (s^3 ln 2) in s^2",
            lambda z: 2 * (atanh_ratio(z) - 1) / (z * mp.ln2),
            mpf(0),
            (half_step / (2 - half_step)) ** 2,
            terms,
        ),
    ]


def log2_by_product(form: Format, size: int, terms: int) -> list[str]:
    # With so few bits, the product with a mantissa, less 1, is exact. The last row has 1/2, so that a base just below 1
    # has no table entry to cancel against.
    inverses = [mp.nint(2 * size / (1 + mpf(row) / size)) / (2 * size) for row in range(size - 1)] + [mpf(0.5)]
    rests = [(1 + (row + side) / size) * inverse - 1 for row, inverse in enumerate(inverses) for side in (-0.5, 0.5)]
    bias = 2 ** (form.exponent_bits - 1) - 1
    return [
        array(
            form,
            "kInverses",
            f"Row j: about 1 / (1 + j/{size}), times 2^{bias}.",
            [inverse * 2**bias for inverse in inverses],
        ),
        log2_table(form, "1 / inverse j", [1 / inverse for inverse in inverses]),
        fit(
            form,
            "kLog2Series",
            "(ln(1 + r) / (2r - r^2) - 1/2) / (r^2 ln 2)",
            lambda r: (mp.log1p(r) / (2 * r - r * r) - 0.5) / (r * r * mp.ln2),
            min(rests),
            max(rests),
            terms,
        ),
    ]


def exp2_table(form: Format, size: int) -> str:
    values = []
    for row in range(size):
        exact = 2 ** (mpf(row) / size)
        # Below 1, a unit in the last place is half as large.
        lowered = (1 + form.round(exact) - mpf(row) / size) / 2
        values += [lowered, exact / form.round(exact) - 1]
    comment = f"Row j: 2^(j/{size}) with j taken from the top bits of its mantissa, and its relative rounding error."
    return array(form, "kExp2Table", comment, values)


def log_exp_tables(form: Format, size: int, log2: list[str], exp_terms: int) -> str:
    half_step = mpf(1) / (2 * size)
    return struct(
        f"template <>\nstruct LogExpTables<{form.name}, {size}>",
        [
            f"  static constexpr int kTableBits = {size.bit_length() - 1};",
            *log2,
            exp2_table(form, size),
            fit(form, "kExp2Series", "(2^r - 1) / r", lambda r: (2**r - 1) / r, -half_step, half_step, exp_terms),
        ],
    )


def by_precision(form: Format) -> list[str]:
    expm1_terms, atan_terms, tanh_terms = (7, 6, 5) if form is FLOAT else (13, 13, 12)
    return [
        pair(form, "kLog2E", "log2(e)", 1 / mp.ln2),
        pair(form, "kLn2", "ln(2)", +mp.ln2),
        pair(form, "kLog10Of2", "log10(2)", mp.log10(2)),
        pair(form, "kQuarterPi", "pi/4", mp.pi / 4),
        fit(
            form,
            "kExpm1Series",
            "(e^x - 1 - x) / x^2",
            lambda x: (mp.expm1(x) - x) / x**2,
            mpf(-0.7),
            mpf(0.7),
            expm1_terms,
        ),
        fit(
            form,
            "kAtanSeries",
            "(atan(t) - t) / t^3 in t^2",
            odd_rest(mp.atan),
            mpf(0),
            mpf(0.25),
            atan_terms,
        ),
        fit(
            form,
            "kTanhSeries",
            "(tanh(x) - x) / x^3 in x^2",
            odd_rest(mp.tanh),
            mpf(0),
            mpf(0.625) ** 2,
            tanh_terms,
        ),
    ]


def wide() -> list[str]:
    reach = ((mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)) ** 2
    return [
        fit(DOUBLE, "kLog2", "2 atanh(s) / (s ln 2) in s^2", lambda z: 2 * atanh_ratio(z) / mp.ln2, mpf(0), reach, 5),
        fit(DOUBLE, "kExp2", "(2^r - 1) / r", lambda r: (2**r - 1) / r, mpf(-0.5), mpf(0.5), 6),
    ]


def temme_coefficients(count: int) -> list[mpf]:
    """The Taylor coefficients of eta / mu, where eta^2 / 2 = mu - ln(1 + mu)."""
    # Differentiating gives mu mu' = eta (1 + mu), which fixes the coefficients of mu one after another.
    mu = [mpf(0), mpf(1)]
    for n in range(2, count + 1):
        mu.append(mu[n - 1] / (n + 1) - sum(mu[k] * mu[n + 1 - k] for k in range(2, n)) / 2)
    inverse = [mpf(1)]
    for n in range(1, count):
        inverse.append(-sum(mu[k + 1] * inverse[n - k] for k in range(1, n + 1)))
    return inverse


def scaled_erfc(t: mpf) -> mpf:
    z = 4 * (1 + t) / (1 - t) if t < 1 else mpf(10) ** 30
    return (z + 4) * mp.exp(z * z) * mp.erfc(z)


def gamma() -> list[str]:
    stirling = [mp.bernoulli(2 * n) / (2 * n * (2 * n - 1)) for n in range(1, 8)]
    return [
        fit(
            DOUBLE,
            "kReciprocal",
            "(1 / Gamma(1 + f) - 1) / f",
            lambda f: (mp.rgamma(1 + f) - 1) / f,
            mpf(-0.5),
            mpf(0.5),
            17,
        ),
        array(DOUBLE, "kStirling", "Stirling's series for a ln Gamma*(a), in 1 / a^2.", stirling),
        fit(
            DOUBLE, "kAtanh", "(atanh(s) - s) / s^3 in s^2", lambda z: (atanh_ratio(z) - 1) / z, mpf(0), mpf(1) / 9, 11
        ),
        fit(DOUBLE, "kErfcx", "(z + 4) e^(z^2) erfc(z) in (z - 4) / (z + 4)", scaled_erfc, mpf(-1), mpf(1), 25),
        array(DOUBLE, "kTemme", "Taylor's series for (eta / mu - 1) / eta.", temme_coefficients(27)[1:]),
    ]


def odd_rest(function: Function) -> Function:
    """(f(x) - x) / x^3 as a function of x^2."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def of_root(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def constant(form: Format, name: str, comment: str, value: float) -> str:
    return f"  /// {comment}\n  static constexpr {form.name} {name} = {value};"


def functions(form: Format) -> list[str]:
    half_pi = [form.round(mp.pi / 2)]
    for _ in range(2):
        half_pi.append(form.round(mp.pi / 2 - sum(half_pi)))
    eighth = (1.02 * float(mp.pi) / 4) ** 2
    knee, reach = (2, 4) if form is FLOAT else (4, 6)
    middle, spread = (reach + 1) / 2, (reach - 1) / 2

    def erfcx_excess(t: mpf) -> mpf:
        a = knee * (0.5 + t) / (0.5 - t)
        return ((1 + 2 * a) * mp.exp(a * a) * mp.erfc(a) - 1) / (0.5 + t)

    def normal_tail(t: mpf) -> mpf:
        a = 2 * knee * (0.5 + t) / (0.5 - t)
        return (a + 2 * knee) * mp.exp(a * a / 2) * mp.ncdf(-a)

    def stirling_rest(r: mpf) -> mpf:
        return (mp.loggamma(1 / r) + (1 / r - 0.5) * mp.log(r) + 1 / r - mp.log(2 * mp.pi) / 2) / r

    fits: list[tuple[str, str, Function, float, float, int]] = [
        ("kSinSeries", "(sin x - x) / x^3 in x^2", odd_rest(mp.sin), 0, eighth, -1),
        (
            "kCosSeries",
            "(cos x - 1 + x^2/2) / x^4 in x^2",
            lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
            0,
            eighth,
            -1,
        ),
        ("kAsinSeries", "(asin x - x) / x^3 in x^2", odd_rest(mp.asin), 0, 0.25, 0),
        ("kSinhSeries", "(sinh x - x) / x^3 in x^2", odd_rest(mp.sinh), 0, 2.25, -3),
        ("kLog1pSeries", "(2 atanh(s/2) - s) / s^3 in s^2", odd_rest(lambda s: 2 * mp.atanh(s / 2)), 0, 4 / 9, 1),
        ("kErfSeries", "erf(x) / x - 1 in x^2", of_root(lambda x: mp.erf(x) / x - 1), 0, 1, -2),
        (
            "kErfTail",
            f"ln erfc(x) + x^2 in x - {middle}",
            lambda t: mp.log(mp.erfc(t + middle)) + (t + middle) ** 2,
            -spread,
            spread,
            2,
        ),
        (
            "kErfcxSeries",
            "((1 + 2a) e^(a^2) erfc(a) - 1) / u in u - 1/2",
            erfcx_excess,
            -0.5,
            60 / (60 + knee) - 0.5,
            -1,
        ),
        (
            "kNormalTail",
            "(a + 2k) e^(a^2 / 2) Phi(-a) in a / (a + 2k) - 1/2",
            normal_tail,
            -0.5,
            30 / (30 + knee) - 0.5,
            0,
        ),
        ("kLogGammaSeries", "ln Gamma(2 + f) / f", lambda f: mp.loggamma(2 + f) / f, -0.5, 0.5, 1),
        ("kLogGammaTail", "x times the rest of Stirling's formula, in 1 / x^2", of_root(stirling_rest), 0, 1 / 64, 3),
        ("kSincSeries", "sin(pi f) / (pi f) in f^2", of_root(mp.sincpi), 0, 0.25, 0),
        ("kDigammaSeries", "digamma(2 + f)", lambda f: mp.digamma(2 + f), -0.5, 0.5, 0),
        (
            "kDigammaTail",
            "x^2 (digamma(x) - ln x + 1 / 2x) in 1 / x^2",
            of_root(lambda r: (mp.digamma(1 / r) + mp.log(r) + r / 2) / r**2),
            0,
            1 / 64,
            4,
        ),
        (
            "kCotangentSeries",
            "(1 / f - pi cot(pi f)) / f in f^2",
            of_root(lambda f: (1 / f - mp.pi * mp.cot(mp.pi * f)) / f),
            0,
            0.25,
            0,
        ),
    ]
    weights = [mp.bernoulli(2 * j) / mp.factorial(2 * j) for j in range(1, 4 if form is FLOAT else 9)]
    return [
        array(form, "kHalfPi", "pi/2, in three parts.", half_pi),
        constant(form, "kErfReach", "From here up, erf rounds to 1.", reach),
        constant(form, "kErfcxKnee", "The k in u = a / (a + k).", knee),
        *(shortest_fit(form, *row) for row in fits),
        array(form, "kEulerMaclaurin", "B(2j) / (2j)!, from j = 1.", weights),
    ]


def normal_tail_pieces() -> str:
    """The pieces narrow as the tail steepens, so that each needs as many terms."""
    rows, terms, reach, linear, square = 32, 7, 8, 1.1875, 0.34

    def edge(place: float) -> mpf:
        return (mp.sqrt(linear**2 + 4 * square * place) - linear) / (2 * square)

    table, worst = [], mpf(0)
    for row in range(rows):
        centre = FLOAT.round(edge(row))
        low, high = max(edge(row - 0.501), 0) - centre, edge(row + 0.501) - centre
        coefficients, error = mp.chebyfit(lambda d, at=centre: mp.ncdf(-at - d), [low, high], terms, error=True)
        table += [centre, *coefficients[::-1]]
        worst = max(worst, error / mp.ncdf(-centre - high))
    accuracy = f"within 2^{float(mp.log(worst, 2)):.1f} relative"
    return struct(
        "/// Phi(-a) in float32, by a polynomial for each whole number nearest to a (kLinear + kSquare a).\n"
        "struct NormalTailPieces",
        [
            constant(DOUBLE, "kReach", "The pieces end here.", reach),
            constant(DOUBLE, "kLinear", "The pieces in a unit of a, at 0.", linear),
            constant(DOUBLE, "kSquare", "Half the growth of that number.", square),
            f"  static constexpr int kColumns = {terms + 1};",
            array(FLOAT, "kTable", f"Each row: a centre, and the series in a less that centre, {accuracy}.", table),
        ],
    )


def gate(name: str, linear: mpf, cubic: mpf, near: float, reach: int) -> str:
    return struct(
        f"struct {name}Terms",
        [
            pair(DOUBLE, "kLinear", "The factor of x", linear),
            pair(DOUBLE, "kCubic", "The factor of x^3", cubic),
            constant(DOUBLE, "kNear", "Here the sigmoid's argument is still below 43.", near),
            constant(DOUBLE, "kReach", "Here the sigmoid's argument has passed 1500.", reach),
        ],
    )


def two_over_pi() -> str:
    with mp.workprec(1400):
        words = [f"{int(mp.floor(2 / mp.pi * 2 ** (64 * i))) % 2**64:#018x}" for i in range(20)]
    rows = textwrap.fill(", ".join(words), 120, initial_indent=" " * 4, subsequent_indent=" " * 4)
    head = f"inline constexpr std::array<uint64_t, {len(words)}> kTwoOverPiWords"
    return f"/// The bits of 2/pi. The first word is before the point.\n{head} = {{\n{rows}\n}};"


def write_header(name: str, declarations: list[str]) -> None:
    parts = [
        "// Written by tools/make_coefficients.py: change that script, not this file.\n#pragma once",
        "#include <array>\n#include <cstdint>" if "uint64_t" in "".join(declarations) else "#include <array>",
        "// clang-format off\nnamespace sd {",
        *declarations,
        "}  // namespace sd\n",
    ]
    target = Path(__file__).resolve().parents[1] / "loops/math" / name
    target.write_text("\n\n".join(parts))


def main() -> None:
    write_header(
        "Coefficients.h",
        [
            "template <class T>\nstruct Coefficients;",
            *(struct(f"template <>\nstruct Coefficients<{form.name}>", by_precision(form)) for form in (FLOAT, DOUBLE)),
            struct("/// For float32 results computed in float64 lanes.\nstruct WideCoefficients", wide()),
            struct("struct GammaCoefficients", gamma()),
        ],
    )
    gelu = 2 * mp.sqrt(2 / mp.pi)
    write_header(
        "FunctionCoefficients.h",
        [
            "template <class T>\nstruct FunctionCoefficients;",
            *(
                struct(f"template <>\nstruct FunctionCoefficients<{form.name}>", functions(form))
                for form in (FLOAT, DOUBLE)
            ),
            normal_tail_pieces(),
            gate("Swish", mpf(1), mpf(0), 42, 1600),
            gate("GeluSigmoid", mpf("1.702"), mpf(0), 25, 1000),
            gate("GeluTanh", gelu, gelu * mpf("0.044715"), 7.5, 28),
            gate("PreciseGelu", gelu, gelu * mpf("0.044715") ** 3, 25, 210),
            two_over_pi(),
        ],
    )
    write_header(
        "LogExpTables.h",
        [
            "template <class T, int Rows>\nstruct LogExpTables;",
            log_exp_tables(FLOAT, 8, log2_by_quotient(FLOAT, 8, terms=2), exp_terms=4),
            log_exp_tables(FLOAT, 32, log2_by_product(FLOAT, 32, terms=4), exp_terms=3),
            log_exp_tables(DOUBLE, 16, log2_by_quotient(DOUBLE, 16, terms=4), exp_terms=7),
            log_exp_tables(DOUBLE, 64, log2_by_quotient(DOUBLE, 64, terms=3), exp_terms=5),
        ],
    )


if __name__ == "__main__":
    main()
