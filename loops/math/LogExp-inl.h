// log2 and exp2 with extra precision, in the lanes' own type. Pow, exp, log and their kin are built from these.
#if defined(SD_LOG_EXP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_LOG_EXP_INL_H
#undef SD_LOG_EXP_INL_H
#else
#define SD_LOG_EXP_INL_H
#endif

#include "loops/math/Coefficients.h"
#include "loops/math/FastPathTest-inl.h"
#include "loops/math/LogExpTables.h"
#include "loops/math/Scaled-inl.h"

SD_TARGET_BEGIN

template <class V>
using CoefficientsOf = Coefficients<ElementOf<V>>;

/// A table's column fills two of AVX-512's registers. Elsewhere float32's fills one of AVX2's, and float64's rows are
/// loaded from memory. The portable target follows AVX-512, so that any machine can test that math.
template <class V>
using TablesOf = std::conditional_t<kIsAvx512 || kIsPortable, LogExpTables<ElementOf<V>, 128 / sizeof(ElementOf<V>)>,
                                    LogExpTables<ElementOf<V>, sizeof(ElementOf<V>) == 4 ? 8 : 64>>;

/// log2Direct takes an x that is positive, and far enough from the ends of the range that no low part underflows.
template <class V>
SD_LANES void testForLog2(FastPathTest<V>& test, V x) {
  using F = FormatOf<V>;
  test.requireWithin(x, F::template kPowerOfTwo<-F::kBias / 2>, F::template kPowerOfTwo<F::kBias - 2>);
}

/// base + log2(x / c), for the c of x's table row. With s = (x - c) / (x + c), that logarithm is 2 atanh(s) / ln 2.
/// Since |s| is at most 2^-5, only the series' first term needs two parts.
template <class V>
SD_LANES Pair<V> log2ByQuotient(V x, V c, const Pair<V>& base) {
  const V difference = x - c;
  const V inverse = reciprocal(x + c);
  const V s = difference * inverse;
  const V sLow = fnma(s, difference, fnma(s, c + c, difference)) * inverse;

  constexpr auto kSlope = 2 * CoefficientsOf<V>::kLog2E[0];
  constexpr auto kSlopeLow = 2 * CoefficientsOf<V>::kLog2E[1];
  const V square = s * s;
  const V high = fma(s, kSlope, base.high);
  const V lost = fma(s, kSlope, base.high - high) + base.low;
  const V small = fma(sLow, fma(square, kSlope, kSlope), lost);
  return {high, fma(s, fma(square, polynomial<TablesOf<V>::kLog2Series>(square), kSlopeLow), small)};
}

/// base + log2(1 + r), for an exact r below 2^-5. It takes no division, but its series' first two terms need two parts.
template <class V>
SD_LANES Pair<V> log2OfOnePlus(V r, const Pair<V>& base) {
  const V twice = r + r;
  const V head = fnma(r, r, twice);
  const V headLow = fnma(r, r, twice - head);

  constexpr auto kSlope = CoefficientsOf<V>::kLog2E[0] / 2;
  constexpr auto kSlopeLow = CoefficientsOf<V>::kLog2E[1] / 2;
  const V high = fma(head, kSlope, base.high);
  const V lost = fma(head, kSlope, base.high - high) + base.low;
  const V tail = fma(r * r, polynomial<TablesOf<V>::kLog2Series>(r), kSlopeLow);
  return {high, fma(head, tail, fma(headLow, kSlope, lost))};
}

/// log2(x) + extraExponent, within 2^-33 relative in float32 and 2^-64.5 in float64. The low part is below 2^-10 of the
/// high part, and the bits are the same however the exponent is split between the two arguments.
template <class V>
SD_LANES Pair<V> log2Direct(V x, V extraExponent = 0) {
  using F = FormatOf<V>;
  using Tables = TablesOf<V>;
  constexpr int kDropped = F::kMantissaBits - Tables::kTableBits;
  constexpr auto kUnit = F::template kPowerOfTwo<kDropped>;
  // x, rounded to kTableBits bits, chooses the row.
  const auto rounded = bitsOf(x) + (typename F::Bits{1} << (kDropped - 1));
  const auto steps = rounded >> kDropped;
  const Pair<V> table = lookup<Tables::kLog2Table>(steps);
  // Read as a fixed-point number, those bits are the exponent plus the mantissa's fraction. The table has the rest.
  const V fixedPoint = fromBits(steps | bitsOf(V(kUnit))) - (V(kUnit + F::kBias) - extraExponent);
  const Pair<V> base{fixedPoint + table.high, table.low};
  if constexpr (requires { Tables::kInverses; }) {
    const V inverse = fromBits(bitsOf(lookupColumn<Tables::kInverses>(steps)) - (rounded & F::kExponentMask));
    return log2OfOnePlus(fms(x, inverse, 1), base);
  } else {
    return log2ByQuotient(x, fromBits(steps << kDropped), base);
  }
}

/// log2(x) for any x. Where x is not positive and finite, the high part is C's result and the low part 0.
template <class V>
SD_LANES Pair<V> log2Pair(V x) {
  using F = FormatOf<V>;
  const auto regular = x > 0 && x < F::kInfinity;
  const Scaled<V> parts = scaled(x);
  const Pair<V> log = log2Direct(select(regular, parts.mantissa, 1), parts.exponent);
  const V edge = select(x == 0, V(-F::kInfinity), select(x > 0, x, F::kNaN));
  return {select(regular, log.high, edge), select(regular, log.low, 0)};
}

/// A finite log2 in the base in which the logarithm of 2 is `unit`, plus a small addend, rounded about once.
template <class V>
SD_LANES V inBase(const Pair<V>& log2, const Pair<V>& unit, V addend = 0) {
  return fma(log2.high, unit.high, fma(log2.low, unit.high, fma(log2.high, unit.low, addend)));
}

template <class V>
SD_LANES V toNaturalLog(const Pair<V>& log2, V addend = 0) {
  return inBase(log2, constantPair<CoefficientsOf<V>::kLn2, V>(), addend);
}

/// `finish(log2(x))` for a positive and finite x, and C's logarithm for any other.
template <class V, class Finish>
SD_LANES V logarithm(V x, Finish finish) {
  FastPathTest<V> test;
  testForLog2(test, x);
  if (test.allPassed()) return finish(log2Direct(x));
  const Pair<V> log2 = log2Pair(x);
  return select(isFinite(log2.high), finish(log2), log2.high);
}

/// ln(x) + addend for any x, within 0.51 ULP when the addend is 0.
template <class V>
SD_LANES V naturalLog(V x, V addend = 0) {
  return logarithm(x, [&](const Pair<V>& log2) SD_LAMBDA { return toNaturalLog(log2, addend); });
}

/// 2^(y * log2), that is, base^y given the base's logarithm.
template <class V>
class Power {
  using F = FormatOf<V>;
  using C = TablesOf<V>;

 public:
  SD_LANES Power(V y, const Pair<V>& log2)
      : y_(y), log2_{log2.high, log2.low}, shifted_(fma(y, log2.high + log2.low, kShift)) {}

  /// Whether the result is within 2^±limit.
  SD_LANES auto within(int limit) const { return abs(steps()) < limit; }
  /// Admits normal results.
  SD_LANES void testFastPath(FastPathTest<V>& test) const { test.requireBelow(abs(steps()), F::kBias - 2); }

  /// The result where it is normal. Apart from the logarithm's error, it is within 0.62 ULP (float64: 0.57).
  SD_LANES V direct() const { return joined(factors(stepBits())); }

  /// Likewise times `factor`, as a pair whose low part is below 2^-4 of the high part.
  SD_LANES Pair<V> directTimes(V factor) const {
    const auto [head, excess] = factors(stepBits());
    const V high = factor * head;
    return {high, fma(high, excess, fms(factor, head, high))};
  }

  /// The result at any size, with the same mantissa. It stops growing where no float factors could bring it back.
  SD_LANES Scaled<V> anySize() const {
    constexpr int kLimit = 8 * F::kBias;
    const auto beyond = abs(steps()) >= kLimit;
    const V mantissa = joined(factors(stepBits() & ((1 << C::kTableBits) - 1)));
    return {select(beyond, 1, mantissa), select(beyond, copySign(V(kLimit), steps()), floor(steps()))};
  }

  SD_LANES V value() const {
    FastPathTest<V> normal;
    testFastPath(normal);
    return normal.allPassed() ? direct() : unscaled(anySize());
  }

 private:
  /// Adding this rounds to a multiple of the table's step and leaves the count of steps in the low bits.
  static constexpr auto kShift = 3 * F::template kPowerOfTwo<F::kMantissaBits - C::kTableBits - 1>;

  SD_LANES V steps() const { return shifted_ - kShift; }

  SD_LANES auto stepBits() const { return bitsOf(shifted_); }

  /// The result is high * (1 + low). Added to the table's entry, `count` completes its mantissa and sets its exponent.
  template <class Bits>
  SD_LANES Pair<V> factors(Bits count) const {
    const V rest = fma(y_, log2_.low, fms(y_, log2_.high, steps()));
    const Pair<V> table = lookup<C::kExp2Table>(count);
    return {fromBits(bitsOf(table.high) + (count << (F::kMantissaBits - C::kTableBits))),
            fma(rest, polynomial<C::kExp2Series>(rest), table.low)};
  }

  SD_LANES static V joined(const Pair<V>& factors) { return fma(factors.high, factors.low, factors.high); }

  V y_;
  Pair<V> log2_;
  /// The exponent plus kShift.
  V shifted_;
};

template <class V>
SD_LANES Power<V> powerOfE(V x) {
  return {x, constantPair<CoefficientsOf<V>::kLog2E, V>()};
}

/// e^x - 1 within 2 ULP. Beyond the series' range the subtraction cancels at most one bit.
template <class V>
SD_LANES V expMinusOne(V x) {
  const V near = copySign(fma(x * x, polynomial<CoefficientsOf<V>::kExpm1Series>(x), x), x);
  return select(abs(x) < 0.7, near, powerOfE(x).value() - 1);
}

SD_TARGET_END

#endif
