// Sums, norms, spreads and running sums. They add in float64.
#if defined(SD_MOMENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_MOMENTS_INL_H
#undef SD_MOMENTS_INL_H
#else
#define SD_MOMENTS_INL_H
#endif

#include "loops/math/Rows-inl.h"

SD_TARGET_BEGIN

/// The attribute is its divisor.
struct DividedSum : WideSum {
  template <class V>
  SD_LANES static V finish(const State<V>& state, const RowFacts& row) {
    return state[0] / row.attribute;
  }
};

struct Norm1 : WideSum {
  template <class V>
  SD_LANES static State<V> start(V x, V /*position*/) {
    return {abs(x)};
  }
};

struct SquaredNorm : WideSum {
  template <class V>
  SD_LANES static State<V> start(V x, V /*position*/) {
    return {x * x};
  }
};

struct Norm2 : SquaredNorm {
  template <class V>
  SD_LANES static V finish(const State<V>& state) {
    return sqrt(state[0]);
  }
};

/// It sums the distances from the centre and their squares. The attribute is taken from the count.
struct Variance : Reducer<2, ResultType::Float, 2> {
  static constexpr bool kWidens = true;
  static constexpr Centre kCentre = Centre::Typical;

  template <class V>
  SD_LANES static State<V> identity() {
    return {0, 0};
  }

  template <class V>
  SD_LANES static State<V> start(V x, V /*position*/) {
    return {x, x * x};
  }

  template <class V>
  SD_LANES static State<V> combine(const State<V>& a, const State<V>& b) {
    return {a[0] + b[0], a[1] + b[1]};
  }

  template <class V>
  SD_LANES static V finish(const State<V>& state, const RowFacts& row) {
    return atLeast(fnma(state[0] / row.length, state[0], state[1]), 0) / (row.length - row.attribute);
  }
};

struct StandardDeviation : Variance {
  template <class V>
  SD_LANES static V finish(const State<V>& state, const RowFacts& row) {
    return sqrt(Variance::finish(state, row));
  }
};

/// The attributes say whether a sum leaves its own term out, and whether they run from the end.
struct CumulativeSum : OnNumbers<1, 4> {
  static constexpr FunctorKind kKind = FunctorKind::Scan;

  template <class Row>
  SD_LANES static void apply(const Row& row) {
    const bool exclusive = row.attribute(0) != 0;
    row.scan(row.attribute(1) != 0, [&](const auto& at, const auto& before, const auto& own) SD_LAMBDA {
      at.store(roundedTo<typename Row::Lanes>(exclusive ? before : before + own));
    });
  }
};

template <class Row, class Term>
SD_LANES auto meanOf(const Row& row, Term term) {
  using Sum = std::conditional_t<sizeof(ElementOf<typename Row::Lanes>) == 4, WideSum, CompensatedSum>;
  return row.fold(Sum(), term) / static_cast<double>(row.length);
}

/// A row's mean, or 0, and 1 over the root of its mean square about that plus the attribute. A flat row's scale is 0.
template <bool Centres, class Row>
struct RowScale {
  using V = typename Row::Lanes;
  using Wide = decltype(wide(V()));

  Wide mean = 0;
  /// In float64, what the mean lost in rounding.
  Wide rest = 0;
  Wide scale;

  SD_LANES explicit RowScale(const Row& row) {
    if constexpr (Centres) mean = meanOf(row, [](const auto& at) SD_LAMBDA { return at.wideInput(0); });
    if constexpr (kNeedsRest) rest = meanOf(row, [&](const auto& at) SD_LAMBDA { return at.input(0) - mean; });
    const Wide square =
        meanOf(row, [&](const auto& at) SD_LAMBDA { return distance(at) * distance(at); }) + row.attribute(0);
    scale = zeroWhere(square == 0, Wide(1) / sqrt(square));
  }

  template <class Place>
  SD_LANES Wide distance(const Place& at) const {
    const Wide x = at.wideInput(0);
    return kNeedsRest ? x - mean - rest : Centres ? x - mean : x;
  }

 private:
  static constexpr bool kNeedsRest = Centres && std::is_same_v<V, Wide>;
};

/// The weights are a gain and a bias.
template <bool Centres>
struct Normalized : OnRows<1, 4> {
  template <class Row>
  SD_LANES static void apply(const Row& row) {
    const RowScale<Centres, Row> own(row);
    row.forEach([&](const auto& at) SD_LAMBDA {
      auto z = roundedTo<typename Row::Lanes>(own.distance(at) * own.scale);
      if (row.hasWeight(0)) z = row.hasWeight(1) ? fma(z, at.weight(0), at.weight(1)) : z * at.weight(0);
      at.store(z);
    });
  }
};

/// dx from x and the upstream gradient, without weights.
template <bool Centres>
struct NormalizedGradient : OnRows<2, 8> {
  template <class Row>
  SD_LANES static void apply(const Row& row) {
    const RowScale<Centres, Row> own(row);
    const auto upstream = [](const auto& at) SD_LAMBDA { return at.wideInput(1); };
    const auto normalized = [&](const auto& at) SD_LAMBDA { return own.distance(at) * own.scale; };
    const auto mean = Centres ? meanOf(row, upstream) : 0;
    const auto along = meanOf(row, [&](const auto& at) SD_LAMBDA { return upstream(at) * normalized(at); });
    row.forEach([&](const auto& at) SD_LAMBDA {
      at.store(roundedTo<typename Row::Lanes>(fnma(normalized(at), along, upstream(at) - mean) * own.scale));
    });
  }
};

using Standardized = Normalized<true>;
using StandardizedGradient = NormalizedGradient<true>;
using RmsNormalized = Normalized<false>;
using RmsNormalizedGradient = NormalizedGradient<false>;

SD_TARGET_END

#define SD_FUNCTORS_Moments(ROW)       \
  ROW(DividedSum, always)              \
  ROW(Norm1, reduce_norm1)             \
  ROW(SquaredNorm, reduce_sqnorm)      \
  ROW(Norm2, reduce_norm2)             \
  ROW(Variance, reduce_variance)       \
  ROW(StandardDeviation, reduce_stdev) \
  ROW(CumulativeSum, always)           \
  ROW(Standardized, always)            \
  ROW(StandardizedGradient, always)    \
  ROW(RmsNormalized, rms_norm)         \
  ROW(RmsNormalizedGradient, rms_norm)

#endif
