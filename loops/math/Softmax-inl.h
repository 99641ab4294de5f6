// Softmax, its logarithm and their gradients.
#if defined(SD_SOFTMAX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_SOFTMAX_INL_H
#undef SD_SOFTMAX_INL_H
#else
#define SD_SOFTMAX_INL_H
#endif

#include "loops/math/LogExp-inl.h"
#include "loops/math/Reducers-inl.h"

SD_TARGET_BEGIN

/// e^x for an x of at most 0. Masked entries are common, and take no slow path.
template <class V>
SD_LANES V weightOf(V x) {
  const auto vanishes = x < -FormatOf<V>::kBias;
  return zeroWhere(vanishes, powerOfE(zeroWhere(vanishes, x)).value());
}

/// e^(x + shift). Rounding that sum alone would cost a small weight up to 64 ULP.
template <class V>
SD_LANES V weightOf(V x, V shift) {
  const Pair<V> sum = exactSum(x, shift);
  const auto vanishes = sum.high < -FormatOf<V>::kBias;
  const V power = powerOfE(zeroWhere(vanishes, sum.high)).value();
  return zeroWhere(vanishes, fma(power, sum.low, power));
}

/// Of weights whose largest is 1. The sum's low part keeps the others' share, however small.
template <class V>
SD_LANES V logOfWeights(const CompensatedSum::State<V>& state) {
  const Pair<V> sum = exactSum(state[0], state[1]);
  return naturalLog(sum.high, sum.low / sum.high);
}

struct LogSumExp : CompensatedSum {
  static constexpr int kCost = 8;
  static constexpr Centre kCentre = Centre::Largest;

  template <class V>
  SD_LANES static State<V> start(V x, V position) {
    return CompensatedSum::start(weightOf(x), position);
  }

  template <class V>
  SD_LANES static V finish(const State<V>& state, const RowFacts& row) {
    return isFinite(V(row.centre)) ? logOfWeights(state) + row.centre : V(row.centre);
  }
};

struct LogSoftmax : OnRows<1, 10> {
  template <class Row>
  SD_LANES static void apply(const Row& row) {
    using V = typename Row::Lanes;
    const V top = row.fold(Max(), [](const auto& at) SD_LAMBDA { return at.input(0); });
    const auto masked = top == lowest<V>();
    const V shift = zeroWhere(masked, -top);
    const auto weights =
        row.template foldState<CompensatedSum>([&](const auto& at) SD_LAMBDA { return weightOf(at.input(0), shift); });
    const V log = zeroWhere(masked, logOfWeights(weights));
    row.forEach([&](const auto& at) SD_LAMBDA { at.store(at.input(0) + shift - log); });
  }
};

/// dx from the result z and the upstream gradient g.
struct LogSoftmaxGradient : OnRows<2, 8> {
  template <class Row>
  SD_LANES static void apply(const Row& row) {
    const auto total =
        roundedTo<typename Row::Lanes>(row.fold(WideSum(), [](const auto& at) SD_LAMBDA { return at.wideInput(1); }));
    row.forEach([&](const auto& at)
                    SD_LAMBDA { at.store(at.input(1) - zeroWhere(total == 0, weightOf(at.input(0)) * total)); });
  }
};

struct Softmax : OnRows<1, 10> {
  /// Each exponential and the sum are within about 1 ULP, and the reciprocal and the product round once each.
  template <class Row>
  SD_LANES static void apply(const Row& row) {
    using V = typename Row::Lanes;
    const V top = row.fold(Max(), [](const auto& at) SD_LAMBDA { return at.input(0); });
    const V shift = zeroWhere(top == lowest<V>(), -top);
    const V sum = row.fold(CompensatedSum(), [&](const auto& at) SD_LAMBDA {
      const V weight = weightOf(at.input(0), shift);
      if constexpr (Row::kKeepsOutputs) at.store(weight);
      return weight;
    });
    const V scale = zeroWhere(sum == 0, V(1) / sum);
    row.forEach([&](const auto& at)
                    SD_LAMBDA { at.store((Row::kKeepsOutputs ? at.output() : weightOf(at.input(0), shift)) * scale); });
  }
};

/// dx from the softmax z and the upstream gradient g. Where z is 0, g does not count, and may be infinite.
struct SoftmaxGradient : OnRows<2, 3> {
  template <class Row>
  SD_LANES static void apply(const Row& row) {
    const auto mean =
        row.fold(CompensatedSum(), [](const auto& at) SD_LAMBDA { return weighted(at.input(0), at.input(1)); });
    row.forEach([&](const auto& at) SD_LAMBDA { at.store(weighted(at.input(0), at.input(1) - mean)); });
  }

 private:
  template <class V>
  SD_LANES static V weighted(V z, V g) {
    return zeroWhere(z == 0 || g == 0, z * g);
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Softmax(ROW)       \
  ROW(Softmax, softmax)                \
  ROW(SoftmaxGradient, softmax)        \
  ROW(LogSoftmax, log_softmax)         \
  ROW(LogSoftmaxGradient, log_softmax) \
  ROW(LogSumExp, reduce_logsumexp)

#endif
