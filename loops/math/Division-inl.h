// Quotients and remainders. Whole quotients and remainders are exact at any size. Integer division never traps: a zero
// divisor gives 0, and the lowest value over -1 wraps.
#if defined(SD_DIVISION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_DIVISION_INL_H
#undef SD_DIVISION_INL_H
#else
#define SD_DIVISION_INL_H
#endif

#include "loops/math/Scaled-inl.h"

SD_TARGET_BEGIN

template <class V>
struct Division {
  V quotient;
  V remainder;
};

template <IntegerLanes V>
SD_LANES Division<V> divideTruncating(V x, V y) {
  if (y == 0) return {0, 0};
  if (std::is_signed_v<ElementOf<V>> && y == -1) return {-x, 0};
  return {x.value / y.value, x.value % y.value};
}

template <IntegerLanes V>
SD_LANES Division<V> divideFlooring(V x, V y) {
  const auto [quotient, remainder] = divideTruncating(x, y);
  const bool roundedUp = remainder != 0 && (remainder < 0) != (y < 0);
  return {select(roundedUp, quotient - 1, quotient), select(roundedUp, remainder + y, remainder)};
}

/// Floor division by b > 0, while the quotient has fewer digits than the mantissa. Rounding a / b can then make it
/// only one too high, which the sign of the exact remainder shows.
template <FloatLanes V>
SD_LANES Division<V> divideShort(V a, V b) {
  const V estimate = floor(a / b);
  const V rest = select(estimate == 0, a, fnma(estimate, b, a));
  return {select(rest < 0, estimate - 1, estimate), select(rest < 0, rest + b, rest)};
}

template <FloatLanes V>
SD_LANES auto hasLongQuotient(V a, V b) {
  return a >= b * FormatOf<V>::kWholeFrom && b > 0 && isFinite(a);
}

/// Long division: takes multiples of b off a, nearly a mantissa's worth of digits at a time, until the rest is short.
template <FloatLanes V>
SD_OUTLINED V shortenDividend(V a, V b) {
  const V divisor = scaled(b).mantissa;
  for (auto active = hasLongQuotient(a, b); any(active); active = hasLongQuotient(a, b)) {
    const V multiple = unscaled(Scaled<V>{divisor, scaled(a).exponent - (FormatOf<V>::kMantissaBits - 1)});
    a = select(active, divideShort(a, multiple).remainder, a);
  }
  return a;
}

/// C's fmod for a, b >= 0.
template <FloatLanes V>
SD_LANES V remainderOfMagnitudes(V a, V b) {
  if (any(a >= b * FormatOf<V>::kWholeFrom)) [[unlikely]]
    a = shortenDividend(a, b);
  return divideShort(a, b).remainder;
}

/// floor(a / b) for b >= 0, from the exact quotient, rounded to the nearest float.
template <FloatLanes V>
SD_LANES V flooredQuotient(V a, V b) {
  const V estimate = floor(a / b);
  const V quotient = divideShort(a, b).quotient;
  const auto isLong = abs(estimate) >= FormatOf<V>::kWholeFrom;
  if (!any(isLong)) [[likely]]
    return quotient;
  const V correction = select(isFinite(estimate), divideShort(fnma(estimate, b, a), b).quotient, 0);
  return select(isLong, estimate + correction, quotient);
}

/// Integers truncate.
struct Divide : OnNumbers<2, 2> {
  static constexpr std::array kGradientReads{0b10, 0b11};

  template <class V>
  SD_LANES static V apply(V x, V y) {
    if constexpr (FloatLanes<V>) {
      return x / y;
    } else {
      return divideTruncating(x, y).quotient;
    }
  }

  /// dy takes three roundings, so it is within 2.5 ULP.
  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V y, V g) {
    const V dx = g / y;
    if (all(isModerate(x) && isModerate(y) && isModerate(g))) [[likely]]
      return {.dx = dx, .dy = -(dx * (x / y))};
    return {.dx = dx, .dy = -scaledProduct(x, y, g)};
  }

 private:
  template <class V>
  SD_OUTLINED static V scaledProduct(V x, V y, V g) {
    return unscaled((scaled(g) / scaled(y)) * (scaled(x) / scaled(y)));
  }
};

struct RealDiv : Divide {
  static constexpr ResultType kResultType = ResultType::Float;
};

struct DivideNoNan : OnNumbers<2, 2> {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    return select(y == 0, 0, Divide::apply(x, y));
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V y, V g) {
    const auto [dx, dy] = Divide::gradients(x, y, g);
    return {.dx = select(y == 0, 0, dx), .dy = select(y == 0, 0, dy)};
  }
};

/// The base of ops that are flat between their jumps.
struct Stepped : OnNumbers<2, 4> {
  static constexpr std::array kGradientReads{0, 0};

  template <class V>
  SD_LANES static Gradients<V> gradients(V /*x*/, V /*y*/, V /*g*/) {
    return {.dx = 0, .dy = 0};
  }
};

/// NumPy's floor_divide, which gives NaN for an infinite dividend unless the divisor is 0.
struct FloorDiv : Stepped {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    if constexpr (FloatLanes<V>) {
      const V quotient = flooredQuotient(x * copySign(V(1), y), abs(y));
      return select(isFinite(x) || y == 0, quotient, FormatOf<V>::kNaN);
    } else {
      return divideFlooring(x, y).quotient;
    }
  }
};

struct TruncateDiv : Stepped {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    if constexpr (FloatLanes<V>) {
      return flooredQuotient(abs(x), abs(y)) * copySign(V(1), x) * copySign(V(1), y);
    } else {
      return divideTruncating(x, y).quotient;
    }
  }
};

/// NumPy's remainder, which has the divisor's sign.
struct FloorMod : OnNumbers<2, 4> {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    if constexpr (FloatLanes<V>) {
      const V rest = remainderOfMagnitudes(abs(x), abs(y));
      return copySign(select(rest > 0 && (x < 0) != (y < 0), abs(y) - rest, rest), y);
    } else {
      return divideFlooring(x, y).remainder;
    }
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V y, V g) {
    const V quotient = FloorDiv::apply(x, y);
    if (all(isFinite(quotient))) [[likely]]
      return {.dx = g, .dy = -g * quotient};
    // A quotient that overflows is far too large for the floor to matter, and a small g may bring it back.
    const V product = unscaled(scaled(g) * (scaled(x) / scaled(y)));
    return {.dx = g, .dy = -select(abs(quotient) == FormatOf<V>::kInfinity, product, g * quotient)};
  }
};

/// C's fmod and %, which have the dividend's sign.
struct FMod : OnNumbers<2, 4> {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    if constexpr (FloatLanes<V>) {
      return copySign(remainderOfMagnitudes(abs(x), abs(y)), x);
    } else {
      return divideTruncating(x, y).remainder;
    }
  }
};

/// FloorMod for floats, FMod for integers.
struct Mod : FloorMod {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    return std::conditional_t<FloatLanes<V>, FloorMod, FMod>::apply(x, y);
  }
};

/// C's remainder: what is left after the nearest multiple of y, the even one at a tie.
struct Remainder : OnNumbers<2, 4> {
  template <FloatLanes V>
  SD_LANES static V apply(V x, V y) {
    const V b = abs(y);
    const V twice = remainderOfMagnitudes(abs(x), b + b);
    const auto odd = twice >= b;
    const V rest = select(odd, twice - b, twice);
    return select(rest + rest > b || (odd && rest + rest == b), rest - b, rest) * copySign(V(1), x);
  }

  template <IntegerLanes V>
  SD_LANES static V apply(V x, V y) {
    using Magnitude = Scalar<std::make_unsigned_t<ElementOf<V>>>;
    const Magnitude b = select(y < 0, -y, y).value;
    const auto [quotient, rest] = divideTruncating(Magnitude(select(x < 0, -x, x).value), b);
    const bool over = b != 0 && (rest > b - rest || (rest == b - rest && (quotient & 1) == 1));
    const V magnitude = select(over, rest - b, rest).value;
    return select(x < 0, -magnitude, magnitude);
  }
};

using ReverseDivide = Reversed<Divide>;
using ReverseMod = Reversed<Mod>;

SD_TARGET_END

#define SD_FUNCTORS_Division(ROW)   \
  ROW(Divide, divide)               \
  ROW(ReverseDivide, reversedivide) \
  ROW(RealDiv, realdiv)             \
  ROW(DivideNoNan, divide_no_nan)   \
  ROW(FloorDiv, floordiv)           \
  ROW(TruncateDiv, truncatediv)     \
  ROW(FloorMod, floormod)           \
  ROW(Mod, mod)                     \
  ROW(ReverseMod, reversemod)       \
  ROW(Remainder, mod)               \
  ROW(FMod, mod)

#endif
