// Softmax and its gradient.
#if defined(SD_SOFTMAX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_SOFTMAX_INL_H
#undef SD_SOFTMAX_INL_H
#else
#define SD_SOFTMAX_INL_H
#endif

#include "loops/math/LogExp-inl.h"
#include "loops/math/Reducers-inl.h"

SD_TARGET_BEGIN

struct Softmax : OnRows<1, 10> {
  /// Each exponential and the sum are within about 1 ULP, and the reciprocal and the product round once each.
  template <class Row>
  SD_LANES static void apply(const Row& row) {
    using V = typename Row::Lanes;
    const V top = row.fold(Max(), [](const auto& at) SD_LAMBDA { return at.input(0); });
    const V shift = zeroWhere(top == lowest<V>(), -top);
    const V sum = row.fold(CompensatedSum(), [&](const auto& at) SD_LAMBDA {
      const V weight = exponential(exactSum(at.input(0), shift));
      at.store(weight);
      return weight;
    });
    const V scale = zeroWhere(sum == 0, V(1) / sum);
    row.forEach([&](const auto& at) SD_LAMBDA { at.store(at.output() * scale); });
  }

 private:
  /// Rounding x - top alone would cost a small weight up to 64 ULP. Masked entries are common, and take no slow path.
  template <class V>
  SD_LANES static V exponential(const Pair<V>& x) {
    const auto vanishes = x.high < -FormatOf<V>::kBias;
    const V power = powerOfE(zeroWhere(vanishes, x.high)).value();
    return zeroWhere(vanishes, fma(power, x.low, power));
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

#define SD_FUNCTORS_Softmax(ROW) \
  ROW(Softmax, softmax)          \
  ROW(SoftmaxGradient, softmax)

#endif
