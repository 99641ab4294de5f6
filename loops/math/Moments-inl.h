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

/// A sum of squares over float64's whole range. Tiny and huge elements are scaled towards 1 first, and have a sum each
/// (Blue, 1978). The state starts with the sums of the tiny, the ordinary and the huge.
template <int Words>
struct RangedSquares : Reducer<Words, ResultType::Float, 2> {
  static constexpr bool kWidens = true;
  static constexpr double kOrdinary = 0x1p400;
  static constexpr double kScale = 0x1p600;

  template <class V>
  using State = std::array<V, Words>;

  template <class V>
  SD_LANES static State<V> identity() {
    State<V> zeros;
    for (V& word : zeros) word = 0;
    return zeros;
  }

  template <class V>
  SD_LANES static State<V> start(V x, V /*position*/) {
    const auto tiny = abs(x) < 1 / kOrdinary && x != 0;
    const auto huge = abs(x) > kOrdinary;
    // Adding a negative zero changes nothing, so a compiler may skip it.
    State<V> state{V(-0.0), x * x, V(-0.0)};
    if (any(tiny || huge)) [[unlikely]] {
      const V near = x * select(tiny, V(kScale), select(huge, V(1 / kScale), V(1)));
      const V square = near * near;
      state = {zeroWhere(!tiny, square), zeroWhere(tiny || huge, square), zeroWhere(!huge, square)};
    }
    if constexpr (Words > 3) state[3] = x;
    return state;
  }

  template <class V>
  SD_LANES static State<V> combine(State<V> a, const State<V>& b) {
    for (int i = 0; i < Words; ++i) a[i] = a[i] + b[i];
    return a;
  }

  /// The sum of all the squares is `squares` times the square of `unit`.
  template <class V>
  struct Total {
    V squares;
    V unit;
  };

  template <class V>
  SD_LANES static Total<V> totalOf(const State<V>& state) {
    const auto hasHuge = state[2] != 0;
    const auto hasOrdinary = state[1] != 0;
    const V larger = select(hasHuge, state[2], select(hasOrdinary, state[1], state[0]));
    const V smaller = select(hasHuge, state[1], select(hasOrdinary, state[0], V(0)));
    return {larger + smaller * (1 / kScale) * (1 / kScale),
            select(hasHuge, V(kScale), select(hasOrdinary, V(1), V(1 / kScale)))};
  }
};

struct RangedNorm2 : RangedSquares<3> {
  template <class V>
  SD_LANES static V finish(const State<V>& state) {
    const auto [squares, unit] = totalOf(state);
    return sqrt(squares) * unit;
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

/// The last word of the state is the sum of the distances from the centre.
struct RangedStandardDeviation : RangedSquares<4> {
  static constexpr Centre kCentre = Centre::Typical;

  template <class V>
  SD_LANES static V finish(const State<V>& state, const RowFacts& row) {
    const auto [squares, unit] = totalOf(state);
    return StandardDeviation::finish<V>({state[3] / unit, squares}, row) * unit;
  }
};

template <bool Multiplies>
struct ScanStep {
  static constexpr int kIdentity = Multiplies ? 1 : 0;

  template <class V>
  SD_LANES V operator()(V a, V b) const {
    return Multiplies ? a * b : a + b;
  }
};

/// The attributes say whether a total leaves its own term out, and whether they run from the end.
template <class Step>
struct Cumulative : OnNumbers<1, 4> {
  static constexpr FunctorKind kKind = FunctorKind::Scan;

  template <class Row>
  SD_LANES static void apply(const Row& row) {
    const bool exclusive = row.attribute(0) != 0;
    row.scan(Step(), row.attribute(1) != 0, [&](const auto& at, const auto& before, const auto& own) SD_LAMBDA {
      at.store(roundedTo<typename Row::Lanes>(exclusive ? before : Step()(before, own)));
    });
  }
};

using CumulativeSum = Cumulative<ScanStep<false>>;
using CumulativeProduct = Cumulative<ScanStep<true>>;

template <class Row, class Term>
SD_LANES auto meanOf(const Row& row, Term term) {
  using Sum = std::conditional_t<sizeof(ElementOf<typename Row::Lanes>) == 4, WideSum, CompensatedSum>;
  return row.fold(Sum(), term) / static_cast<double>(row.length);
}

struct LargestMagnitude : WideSum {
  template <class V>
  SD_LANES static State<V> combine(const State<V>& a, const State<V>& b) {
    return {max(a[0], b[0])};
  }
};

/// A row's mean, or 0, and 1 over the root of its mean square about that plus the attribute. A flat row's scale is 0.
template <bool Centres, class Row>
struct RowScale {
  using V = typename Row::Lanes;
  using Wide = decltype(wide(V()));

  /// A power of two by which float64 elements are multiplied first, so that their squares stay in range.
  Wide shrink = 1;
  Wide mean = 0;
  /// In float64, what the mean lost in rounding.
  Wide rest = 0;
  Wide scale;

  SD_LANES explicit RowScale(const Row& row) {
    if constexpr (kIsFloat64) {
      const Wide largest = row.fold(LargestMagnitude(), [](const auto& at) SD_LAMBDA { return abs(at.input(0)); });
      const auto tiny = largest < 0x1p-400 && Wide(row.attribute(0)) < 0x1p-800;
      shrink = select(tiny, Wide(0x1p600), select(largest > 0x1p400, Wide(0x1p-600), Wide(1)));
    }
    if constexpr (Centres) mean = meanOf(row, [&](const auto& at) SD_LAMBDA { return element(at); });
    if constexpr (kNeedsRest) rest = meanOf(row, [&](const auto& at) SD_LAMBDA { return element(at) - mean; });
    const Wide square = meanOf(row, [&](const auto& at) SD_LAMBDA { return distance(at) * distance(at); }) +
                        shrink * row.attribute(0) * shrink;
    scale = zeroWhere(square == 0, Wide(1) / sqrt(square));
  }

  template <class Place>
  SD_LANES Wide distance(const Place& at) const {
    const Wide x = element(at);
    return kNeedsRest ? x - mean - rest : Centres ? x - mean : x;
  }

 private:
  static constexpr bool kIsFloat64 = std::is_same_v<V, Wide>;
  static constexpr bool kNeedsRest = Centres && kIsFloat64;

  template <class Place>
  SD_LANES Wide element(const Place& at) const {
    return kIsFloat64 ? at.wideInput(0) * shrink : at.wideInput(0);
  }
};

/// The weights are a gain and a bias.
template <bool Centres>
struct Normalized : OnRows<1, 4> {
  static constexpr bool kTakesWeights = true;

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
    const auto scale = own.scale * own.shrink;
    row.forEach([&](const auto& at) SD_LAMBDA {
      at.store(roundedTo<typename Row::Lanes>(fnma(normalized(at), along, upstream(at) - mean) * scale));
    });
  }
};

using Standardized = Normalized<true>;
using StandardizedGradient = NormalizedGradient<true>;
using RmsNormalized = Normalized<false>;
using RmsNormalizedGradient = NormalizedGradient<false>;

SD_TARGET_END

#define SD_FUNCTORS_Moments(ROW)             \
  ROW(DividedSum, always)                    \
  ROW(Norm1, reduce_norm1)                   \
  ROW(SquaredNorm, reduce_sqnorm)            \
  ROW(Norm2, reduce_norm2)                   \
  ROW(RangedNorm2, reduce_norm2)             \
  ROW(Variance, reduce_variance)             \
  ROW(StandardDeviation, reduce_stdev)       \
  ROW(RangedStandardDeviation, reduce_stdev) \
  ROW(CumulativeSum, always)                 \
  ROW(CumulativeProduct, cumprod)            \
  ROW(Standardized, always)                  \
  ROW(StandardizedGradient, always)          \
  ROW(RmsNormalized, rms_norm)               \
  ROW(RmsNormalizedGradient, rms_norm)

#endif
