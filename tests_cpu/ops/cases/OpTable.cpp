#include "ops/cases/OpTable.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>

namespace sd::test {
namespace {

using Whole = OpRow::Whole;
using Gives = OpRow::Gives;

Whole wholeProduct(Whole x, Whole y) { return static_cast<uint64_t>(x) * static_cast<uint64_t>(y); }
Whole wholeQuotient(Whole x, Whole y) { return y == 0 ? 0 : x / y; }
Whole wholeRemainder(Whole x, Whole y) { return y == 0 ? 0 : x % y; }
Whole wholeFloorMod(Whole x, Whole y) { return y == 0 ? 0 : (x % y + y) % y; }

Whole wholePower(Whole x, Whole y) {
  if (y < 0) return x == 1 || x == -1 ? wholePower(x, -y) : 0;
  if (y == 0) return 1;
  const Whole root = wholePower(x, y / 2);
  return wholeProduct(wholeProduct(root, root), y % 2 == 0 ? 1 : x);
}

Value floorMod(Value x, Value y) {
  const Value rest = std::fmod(x, y);
  if (rest == 0) return std::copysign(0.0L, y);
  return (rest < 0) == (y < 0) || std::isnan(rest) ? rest : (Exact(rest) + y).value();
}

Value floorDiv(Value x, Value y) {
  if (y == 0 || x == 0 || std::isnan(x) || std::isnan(y)) return x / y;
  if (std::isinf(x)) return kNaN;
  if (std::isinf(y)) return (x < 0) == (y < 0) ? 0 : -1;
  return Exact::of(mpfr_rint_floor, Exact(x) / y).value();
}

Value truncateDiv(Value x, Value y) { return Exact::of(mpfr_rint_trunc, Exact(x) / y).value(); }

Value extreme(Value x, Value y, bool larger) {
  if (std::isnan(x) || std::isnan(y)) return kNaN;
  return (x == y ? std::signbit(y) : x > y) == larger ? x : y;
}

/// glibc's powl is much quicker than MPFR, but wrong for exponents near 2^63.
Value power(Value x, Value y) { return std::abs(y) < 0x1p60 ? std::pow(x, y) : Exact::of(mpfr_pow, x, y).value(); }

Value powerSlope(Value x, Value y) { return y == 0 ? 0 : y * std::pow(x, y - 1); }

Value lowerGamma(Value a, Value x) {
  Value sum = 0;
  Value term = 1;
  for (int n = 1; n < 80; term *= x / (a + n++)) sum += term;
  return sum * std::pow(x, a) * std::exp(-x) / std::tgamma(a + 1);
}

Exact exp(const Exact& x) { return Exact::of(mpfr_exp, x); }

Exact sigmoid(const Exact& x) { return Exact(1) / (exp(x * -1) + 1); }
Exact softplus(const Exact& x) { return x.value() > 1000 ? x : Exact::of(mpfr_log1p, exp(x)); }
Exact inverseRoot(const Exact& x) { return Exact(1) / Exact::of(mpfr_sqrt, x); }
Exact pi() { return Exact::of(mpfr_const_pi); }
Exact slopeOfErf(const Exact& x) { return exp(x * x * -1) * inverseRoot(pi()) * 2; }
Exact normalShare(const Exact& x) { return Exact::of(mpfr_erfc, x * inverseRoot(2) * -1) / 2; }

Exact logGamma(const Exact& x) {
  int sign = 0;
  return Exact::of([&](mpfr_ptr z, mpfr_srcptr a, mpfr_rnd_t mode) { mpfr_lgamma(z, &sign, a, mode); }, x);
}

/// MPFR has none, but a central difference at its precision has digits to spare.
Exact trigamma(Value x) {
  const Value fromPole = x > 0 ? x : std::abs(x - std::rint(x));
  if (fromPole == 0) return kInf;
  const Value step = fromPole * 0x1p-48L;
  return (Exact::of(mpfr_digamma, Exact(x) + step) - Exact::of(mpfr_digamma, Exact(x) - step)) / (2 * step);
}

/// The sum that defines it, with the rest as an integral and two corrections.
Value polygamma(Value n, Value x) {
  if (n != std::floor(n)) return kNaN;
  Value sum = 0;
  for (int k = 0; k < 400; ++k, ++x) sum += std::pow(x, -n - 1);
  const Value correction = (n + 1) / (12 * x) * (1 - (n + 2) * (n + 3) / (60 * x * x));
  return -std::pow(-1, n) * std::tgamma(n + 1) * (sum + std::pow(x, -n) * (1 / n + (0.5 + correction) / x));
}

/// x times a gate, with its limits at infinity.
Exact gated(const Exact& x, const Exact& gate) { return x.value() == -kInf ? Exact(-0.0L) : x * gate; }

/// The gate is the sigmoid of `rate` (x + cubic x^3).
struct Logistic {
  Exact rate;
  Exact cubic;

  Exact argument(const Exact& x) const { return cubic.value() == 0 ? rate * x : rate * x * (cubic * x * x + 1); }
  Exact at(const Exact& x) const { return gated(x, sigmoid(argument(x))); }
  Exact slope(const Exact& x) const {
    return sigmoid(argument(x)) * (x * rate * (cubic * x * x * 3 + 1) * sigmoid(argument(x) * -1) + 1);
  }
};

const Logistic kSwish{1, 0};
const Logistic kGelu{Exact(1702) / 1000, 0};
const Logistic kGeluTanh{inverseRoot(pi() / 8), Exact(44715) / 1e6};
const Logistic kPreciseGelu{kGeluTanh.rate, Exact::of(mpfr_pow, kGeluTanh.cubic, 3)};
constexpr Value kSeluScale = 1.0507009873554804934193349852946L;
constexpr Value kSeluAlpha = 1.6732632423543772848170429916717L;

Value clipped(Value x, Value low, Value high) { return x < low ? low : x > high ? high : x; }

Value truth(bool condition) { return condition ? 1 : 0; }

}  // namespace

// clang-format off
#define FLOATS(EXPRESSION) []([[maybe_unused]] Value x, [[maybe_unused]] Value y) -> Value { return EXPRESSION; }
#define WHOLES(EXPRESSION) []([[maybe_unused]] Whole x, [[maybe_unused]] Whole y) -> Whole { return EXPRESSION; }
#define EXACT(EXPRESSION) [](Value a, Value b) { const Exact x = a; const Exact y = b; return (EXPRESSION).value(); }
#define SMOOTH(FUNCTION, ULPS, SLOPE, SLOPE_ULPS) \
  EXACT(FUNCTION), nullptr, ULPS, Gives::Float, true, [](Value x) -> Exact { return SLOPE; }, SLOPE_ULPS
#define MPFR(NAME) Exact::of(mpfr_##NAME, x)
#define BOTH(EXPRESSION) FLOATS(EXPRESSION), WHOLES(EXPRESSION)

const std::vector<OpRow>& opTable() {
  using enum OpRow::Zeros;
  static const std::vector<OpRow> kRows{
      {"add",             2, EXACT(x + y), WHOLES(x + y)},
      {"subtract",        2, EXACT(x - y), WHOLES(x - y)},
      {"reversesubtract", 2, EXACT(y - x), WHOLES(y - x)},
      {"multiply",        2, EXACT(x * y), wholeProduct},
      {"squaredsubtract", 2, FLOATS((x - y) * (x - y)), WHOLES(wholeProduct(x - y, x - y)), 2},
      {"divide",          2, EXACT(x / y), wholeQuotient},
      {"reversedivide",   2, EXACT(y / x), WHOLES(wholeQuotient(y, x))},
      {"realdiv",         2, EXACT(x / y), nullptr, 0, Gives::Float},
      {"divide_no_nan",   2, FLOATS(y == 0 ? 0 : (Exact(x) / y).value()), wholeQuotient},
      {"floordiv",        2, floorDiv, WHOLES(wholeQuotient(x - wholeFloorMod(x, y), y))},
      {"truncatediv",     2, truncateDiv, wholeQuotient},
      {"floormod",        2, floorMod, wholeFloorMod},
      {"mod",             2, floorMod, wholeRemainder},
      {"reversemod",      2, FLOATS(floorMod(y, x)), WHOLES(wholeRemainder(y, x))},
      {"maximum",         2, FLOATS(extreme(x, y, true)), WHOLES(std::max(x, y))},
      {"minimum",         2, FLOATS(extreme(x, y, false)), WHOLES(std::min(x, y))},
      {"assign",          2, BOTH(y)},
      {"Pow",             2, power, wholePower, 1},
      {"PowDerivative",   2, powerSlope, WHOLES(y == 0 ? 0 : wholeProduct(y, wholePower(x, y - 1))), 4, Gives::Promoted, false},
      {"tf_atan2",        2, FLOATS(std::atan2(x, y)), nullptr, 2, Gives::Float},
      {"igamma",          2, lowerGamma, nullptr, 64, Gives::Float, false},
      {"igammac",         2, FLOATS(1 - lowerGamma(x, y)), nullptr, 1024, Gives::Float, false},
      {"equals",          2, FLOATS(truth(x == y)), nullptr, 0, Gives::Bool},
      {"not_equals",      2, FLOATS(truth(x != y)), nullptr, 0, Gives::Bool},
      {"less",            2, FLOATS(truth(x < y)), nullptr, 0, Gives::Bool},
      {"less_equal",      2, FLOATS(truth(x <= y)), nullptr, 0, Gives::Bool},
      {"greater",         2, FLOATS(truth(x > y)), nullptr, 0, Gives::Bool},
      {"greater_equal",   2, FLOATS(truth(x >= y)), nullptr, 0, Gives::Bool},
      {"boolean_and",     2, FLOATS(truth(x != 0 && y != 0)), nullptr, 0, Gives::Truth},
      {"boolean_or",      2, FLOATS(truth(x != 0 || y != 0)), nullptr, 0, Gives::Truth},
      {"boolean_xor",     2, FLOATS(truth((x != 0) != (y != 0))), nullptr, 0, Gives::Truth},
      {"identity",        1, BOTH(x)},
      {"neg",             1, BOTH(-x)},
      {"abs",             1, FLOATS(std::abs(x)), WHOLES(x < 0 ? -x : x)},
      {"square",          1, EXACT(x * x), WHOLES(wholeProduct(x, x))},
      {"sqrt",            1, SMOOTH(Exact::of(mpfr_sqrt, x), 0, Exact(0.5) / Exact::of(mpfr_sqrt, x + 0), 2)},
      {"exp",             1, SMOOTH(exp(x), 1, exp(x), 2)},
      {"expm1",           1, SMOOTH(Exact::of(mpfr_expm1, x), 2, exp(x), 2)},
      {"log",             1, SMOOTH(Exact::of(mpfr_log, x), 1, x < 0 ? kNaN : Exact(1) / std::abs(x), 1)},
      {"log2",            1, SMOOTH(Exact::of(mpfr_log2, x), 1, x < 0 ? kNaN : Exact(1) / Exact::of(mpfr_log, 2) / std::abs(x), 2)},
      {"log10",           1, SMOOTH(Exact::of(mpfr_log10, x), 1, x < 0 ? kNaN : Exact(1) / Exact::of(mpfr_log, 10) / std::abs(x), 2)},
      {"log1p",           1, SMOOTH(Exact::of(mpfr_log1p, x), 1, x < -1 ? kNaN : Exact(1) / (Exact(x) + 1), 2)},
      {"sigmoid",         1, SMOOTH(Exact(1) / (exp(x * -1) + 1), 3, Exact(1) / (exp(x) + exp(-x) + 2), 5)},
      {"tanh",            1, SMOOTH(Exact::of(mpfr_tanh, x), 2, Exact(4) / (exp(2 * x) + exp(-2 * x) + 2), 5)},
      {"timesoneminus",   1, SMOOTH(x * (Exact(1) - x), 1.5, Exact(1) - Exact(x) * 2, 2)},
      {"cube",            1, EXACT(x * x * x), WHOLES(wholeProduct(wholeProduct(x, x), x)), 2, Gives::Promoted, true, [](Value x) { return Exact(x) * x * 3; }, 4},
      {"reciprocal",      1, SMOOTH(Exact(1) / x, 0, Exact(-1) / x / x, 2)},
      {"rsqrt",           1, SMOOTH(inverseRoot(x), 2, inverseRoot(x + 0) / (x + 0) / -2, 3)},
      {"sin",             1, SMOOTH(MPFR(sin), 2, MPFR(cos), 3)},
      {"cos",             1, SMOOTH(MPFR(cos), 2, MPFR(sin) * -1, 3)},
      {"tan",             1, SMOOTH(MPFR(tan), 2, MPFR(sec) * MPFR(sec), 5)},
      {"asin",            1, SMOOTH(MPFR(asin), 2, inverseRoot(Exact(1) - Exact(x) * x), 3)},
      {"acos",            1, SMOOTH(MPFR(acos), 2, inverseRoot(Exact(1) - Exact(x) * x) * -1, 3)},
      {"atan",            1, SMOOTH(MPFR(atan), 2, Exact(1) / (Exact(x) * x + 1), 4)},
      {"sinh",            1, SMOOTH(MPFR(sinh), 2, MPFR(cosh), 4)},
      {"cosh",            1, SMOOTH(MPFR(cosh), 2, MPFR(sinh), 4)},
      {"asinh",           1, SMOOTH(MPFR(asinh), 2, inverseRoot(Exact(x) * x + 1), 3)},
      {"acosh",           1, SMOOTH(MPFR(acosh), 2, x < 1 ? kNaN : inverseRoot(Exact(x) * x - 1), 3)},
      {"atanh",           1, SMOOTH(MPFR(atanh), 2, std::abs(x) > 1 ? kNaN : Exact(1) / (Exact(1) - Exact(x) * x), 2)},
      {"erf",             1, SMOOTH(MPFR(erf), 2, slopeOfErf(x), 5)},
      {"erfc",            1, SMOOTH(MPFR(erfc), 4, slopeOfErf(x) * -1, 5)},
      {"lgamma",          1, SMOOTH(logGamma(x), 8, MPFR(digamma), 8), OfBoth},
      {"digamma",         1, SMOOTH(MPFR(digamma), 8, trigamma(x), 8), OfBoth},
      {"polygamma",       2, polygamma, nullptr, 8, Gives::Float, false, nullptr, 0, OfBoth},
      {"floor",           1, FLOATS(std::floor(x))},
      {"ceil",            1, FLOATS(std::ceil(x))},
      {"round",           1, FLOATS(std::round(x))},
      {"rint",            1, FLOATS(std::rint(x))},
      {"sign",            1, FLOATS(x > 0 ? 1 : x < 0 ? -1 : x)},
      {"isnan",           1, FLOATS(truth(std::isnan(x))), nullptr, 0, Gives::Bool},
      {"isinf",           1, FLOATS(truth(std::isinf(x))), nullptr, 0, Gives::Bool},
      {"isfinite",        1, FLOATS(truth(std::isfinite(x))), nullptr, 0, Gives::Bool},
      {"boolean_not",     1, FLOATS(truth(x == 0)), nullptr, 0, Gives::Truth},
      {"clipbyvalue",     1, FLOATS(x)},
      {"relu",            1, FLOATS(clipped(x, 0, kInf))},
      {"relu6",           1, FLOATS(clipped(x, 0, 6))},
      {"thresholdedrelu", 1, FLOATS(x <= 0 ? 0 : x)},
      {"prelu",           2, FLOATS(x < 0 ? (Exact(x) * y).value() : x), WHOLES(x < 0 ? wholeProduct(x, y) : x)},
      {"hardtanh",        1, FLOATS(clipped(x, -1, 1)), nullptr, 0, Gives::Float},
      {"hardswish",       1, SMOOTH(Exact(x.value() <= -3 ? -0.0L : x.value() * clipped((x.value() + 3) / 6, 0, 1)), 2.5, x <= -3 ? 0 : x >= 3 ? 1 : (x + 1.5L) / 3, 3)},
      {"hardsigmoid",     1, SMOOTH(Exact(clipped((x.value() + 2.5L) / 5, 0, 1)), 2, std::abs(x) > 2.5 ? 0 : 0.2L, 2)},
      {"softsign",        1, SMOOTH(std::isinf(a) ? Exact(std::copysign(1, a)) : x / (MPFR(abs) + 1), 2, Exact(1) / (MPFR(abs) + 1) / (MPFR(abs) + 1), 4)},
      {"elu",             1, SMOOTH(a < 0 ? MPFR(expm1) : x, 3, x < 0 ? exp(x) : 1, 4)},
      {"selu",            1, SMOOTH((a < 0 ? MPFR(expm1) * kSeluAlpha : x) * kSeluScale, 5, (x > 0 ? 1 : exp(x) * kSeluAlpha) * kSeluScale, 5)},
      {"softplus",        1, SMOOTH(softplus(x), 4, sigmoid(x), 6)},
      {"logsigmoid",      1, SMOOTH(softplus(x * -1) * -1, 4, sigmoid(-x), 6)},
      {"mish",            1, SMOOTH(gated(x, Exact::of(mpfr_tanh, softplus(x))), 8, Exact::of(mpfr_tanh, softplus(x)) + sigmoid(x) * x * Exact::of(mpfr_sqr, Exact::of(mpfr_sech, softplus(x))), 12), OfSlope},
      {"gelu_erf",        1, SMOOTH(gated(x, normalShare(x)), 8, normalShare(x) + slopeOfErf(inverseRoot(2) * x) * inverseRoot(8) * x, 12), OfSlope},
      {"swish",           1, SMOOTH(kSwish.at(x), 8, kSwish.slope(x), 12), OfSlope},
      {"gelu",            1, SMOOTH(kGelu.at(x), 8, kGelu.slope(x), 12), OfSlope},
      {"gelu_tanh",       1, SMOOTH(kGeluTanh.at(x), 8, kGeluTanh.slope(x), 12), OfSlope},
      {"precise_gelu",    1, SMOOTH(kPreciseGelu.at(x), 8, kPreciseGelu.slope(x), 12), OfSlope},
      {"lrelu",           1, FLOATS(x < 0 ? x * 0.01 : x), nullptr, 1, Gives::Float},
  };
  return kRows;
}

DataType promotedType(DataType a, DataType b) {
  // In the order of kAllDataTypes: bool, int8 to int64, uint8 to uint64, float16, bfloat16, float32, float64.
  constexpr std::string_view kLetters = "?bhilBHILeEfd";
  constexpr std::array<std::string_view, 13> kTable{
      "?bhilBHILeEfd",
      "bbhilhildeEfd",
      "hhhilhildeEfd",
      "iiiiliildeEfd",
      "lllllllldeEfd",
      "BhhilBHILeEfd",
      "HiiilHHILeEfd",
      "IllllIIILeEfd",
      "LddddLLLLeEfd",
      "eeeeeeeeeeffd",
      "EEEEEEEEEfEfd",
      "ffffffffffffd",
      "ddddddddddddd",
  };
  // clang-format on
  const auto indexOf = [](DataType type) {
    return std::find(kAllDataTypes.begin(), kAllDataTypes.end(), type) - kAllDataTypes.begin();
  };
  return kAllDataTypes[kLetters.find(kTable[indexOf(a)][indexOf(b)])];
}

Values smoothPointsOf(const OpRow& row) {
  if (row.name == "polygamma") return {1, 2, 3};
  Values points{0.4375, 0.6875, 1.625, 2.125, 4.75};
  if (row.inputs == 2 && row.name != "prelu") return points;
  points.insert(points.end(), {-0.4375, -1.625, -3.25});
  std::erase_if(points, [&](Value x) { return std::isnan(row.onFloats(x, 1)); });
  return points;
}

NDArray naiveResult(const OpRow& row, const NDArray& x, const NDArray& y, const Extents& shape) {
  DataType type = promotedType(x.dataType(), y.dataType());
  if (isFloat(x.dataType()) && isFloat(y.dataType()) && (x.rankOf() == 0) != (y.rankOf() == 0)) {
    type = (x.rankOf() == 0 ? y : x).dataType();
  }
  if (row.gives == Gives::Float && !isFloat(type)) type = sizeOf(type) <= 2 ? DataType::FLOAT32 : DataType::DOUBLE;
  const bool integers = !isFloat(x.dataType()) && !isFloat(y.dataType());
  const bool asGiven = row.gives == Gives::Truth || (row.gives == Gives::Bool && integers);

  const auto broadcast = [&](const NDArray& operand) {
    Values own = valuesOf(operand);
    const bool widened =
        row.gives != Gives::Bool && isFloat(type) && sizeOf(type) == 2 && operand.rankOf() == 0 && !shape.empty();
    for (Value& value : own) value = asGiven ? value : castTo(widened ? DataType::FLOAT32 : type, value);
    Values values;
    values.reserve(lengthOf(shape));
    for (const size_t i : broadcastIndices(extentsOf(operand), shape)) values.push_back(own[i]);
    return values;
  };
  Values results = broadcast(x);
  const Values others = broadcast(y);
  // Operands repeat, and some oracles are slow.
  thread_local std::map<std::tuple<const void*, Value, Value>, Value> known;
  const auto onFloats = [&](Value a, Value b) {
    if (a == 0 || b == 0 || std::isnan(a + b)) return row.onFloats(a, b);
    const auto [entry, isNew] = known.try_emplace({reinterpret_cast<const void*>(row.onFloats), a, b});
    return isNew ? entry->second = row.onFloats(a, b) : entry->second;
  };
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = isFloat(type) || row.onIntegers == nullptr
                     ? onFloats(results[i], others[i])
                     : wrapTo(type, row.onIntegers(static_cast<Whole>(results[i]), static_cast<Whole>(others[i])));
  }
  return arrayOf(row.gives == Gives::Bool ? DataType::BOOL : type, shape, results);
}

}  // namespace sd::test
