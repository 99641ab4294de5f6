// Functions of one input that are constant in steps, and tests of one input.
#if defined(SD_ROUNDING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ROUNDING_INL_H
#undef SD_ROUNDING_INL_H
#else
#define SD_ROUNDING_INL_H
#endif

#include <limits>

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

struct Stepwise : OnNumbers<1> {
  static constexpr std::array kGradientReads{0, 0};

  template <class V>
  SD_LANES static V gradient(V /*x*/, V /*g*/) {
    return 0;
  }
};

template <class Rule>
struct Rounding : Stepwise {
  template <class V>
  SD_LANES static V apply(V x) {
    if constexpr (FloatLanes<V>) return Rule::round(x);
    return x;
  }
};

struct Floor : Rounding<Floor> {
  template <class V>
  SD_LANES static V round(V x) {
    return floor(x);
  }
};

struct Ceil : Rounding<Ceil> {
  template <class V>
  SD_LANES static V round(V x) {
    return -floor(-x);
  }
};

struct Rint : Rounding<Rint> {
  template <class V>
  SD_LANES static V round(V x) {
    return nearestWhole(x);
  }
};

struct Round : Rounding<Round> {
  /// Adding a full half would carry the float just below 1/2 up to 1.
  template <class V>
  SD_LANES static V round(V x) {
    constexpr auto kBelowHalf = (1 - std::numeric_limits<ElementOf<V>>::epsilon() / 2) / 2;
    return copySign(floor(abs(x) + kBelowHalf), x);
  }
};

struct Sign : Stepwise {
  template <class V>
  SD_LANES static V apply(V x) {
    return select(x > 0, 1, select(x < 0, -1, x));
  }
};

struct IsNan : Traits<1, ResultType::Comparison, 1> {
  template <class V>
  SD_LANES static bool apply(V x) {
    if constexpr (FloatLanes<V>) return isNan(x);
    return false;
  }
};

struct IsInfinite : Traits<1, ResultType::Comparison, 1> {
  template <class V>
  SD_LANES static bool apply(V x) {
    if constexpr (FloatLanes<V>) return abs(x) == FormatOf<V>::kInfinity;
    return false;
  }
};

struct IsFinite : Traits<1, ResultType::Comparison, 1> {
  template <class V>
  SD_LANES static bool apply(V x) {
    if constexpr (FloatLanes<V>) return isFinite(x);
    return true;
  }
};

struct IsZero : Traits<1, ResultType::Logical, 1> {
  template <class V>
  SD_LANES static bool apply(V x) {
    return x == 0;
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Rounding(ROW) \
  ROW(Floor, floor)               \
  ROW(Ceil, ceil)                 \
  ROW(Rint, rint)                 \
  ROW(Round, round)               \
  ROW(Sign, sign)                 \
  ROW(IsNan, isnan)               \
  ROW(IsInfinite, isinf)          \
  ROW(IsFinite, isfinite)         \
  ROW(IsZero, boolean_not)

#endif
