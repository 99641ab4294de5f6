#include "support/OpTable.h"

#include <algorithm>
#include <cmath>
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

Value truth(bool condition) { return condition ? 1 : 0; }

}  // namespace

// clang-format off
#define FLOATS(EXPRESSION) []([[maybe_unused]] Value x, [[maybe_unused]] Value y) -> Value { return EXPRESSION; }
#define WHOLES(EXPRESSION) []([[maybe_unused]] Whole x, [[maybe_unused]] Whole y) -> Whole { return EXPRESSION; }
#define EXACT(EXPRESSION) [](Value a, Value b) { const Exact x = a; const Exact y = b; return (EXPRESSION).value(); }
#define SMOOTH(FUNCTION, ULPS, SLOPE, SLOPE_ULPS) \
  EXACT(FUNCTION), nullptr, ULPS, Gives::Float, true, [](Value x) -> Exact { return SLOPE; }, SLOPE_ULPS
#define BOTH(EXPRESSION) FLOATS(EXPRESSION), WHOLES(EXPRESSION)

const std::vector<OpRow>& opTable() {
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
      {"log1p",           1, SMOOTH(Exact::of(mpfr_log1p, x), 1, x < -1 ? kNaN : Exact(1) / (Exact(x) + 1), 2)},
      {"sigmoid",         1, SMOOTH(Exact(1) / (exp(x * -1) + 1), 3, Exact(1) / (exp(x) + exp(-x) + 2), 5)},
      {"tanh",            1, SMOOTH(Exact::of(mpfr_tanh, x), 2, Exact(4) / (exp(2 * x) + exp(-2 * x) + 2), 5)},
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

NDArray naiveResult(const OpRow& row, const NDArray& x, const NDArray& y, const Extents& shape) {
  DataType type = promotedType(x.dataType(), y.dataType());
  if (isFloat(x.dataType()) && isFloat(y.dataType()) && (x.rankOf() == 0) != (y.rankOf() == 0)) {
    type = (x.rankOf() == 0 ? y : x).dataType();
  }
  if (row.gives == Gives::Float && !isFloat(type)) type = sizeOf(type) <= 2 ? DataType::FLOAT32 : DataType::DOUBLE;
  const bool integers = !isFloat(x.dataType()) && !isFloat(y.dataType());
  const bool asGiven = row.gives == Gives::Truth || (row.gives == Gives::Bool && integers);

  const auto stretched = [&](const NDArray& operand) {
    const Values own = valuesOf(operand);
    const bool widened =
        row.gives != Gives::Bool && isFloat(type) && sizeOf(type) == 2 && operand.rankOf() == 0 && !shape.empty();
    Values values;
    for (const size_t i : broadcastIndices(extentsOf(operand), shape))
      values.push_back(asGiven ? own[i] : castTo(widened ? DataType::FLOAT32 : type, own[i]));
    return values;
  };
  Values results = stretched(x);
  const Values others = stretched(y);
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = isFloat(type) || row.onIntegers == nullptr
                     ? row.onFloats(results[i], others[i])
                     : wrapTo(type, row.onIntegers(static_cast<Whole>(results[i]), static_cast<Whole>(others[i])));
  }
  return arrayOf(row.gives == Gives::Bool ? DataType::BOOL : type, shape, results);
}

}  // namespace sd::test
