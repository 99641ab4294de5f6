// Winograd's transforms along one axis, and along two. Each reads `kInputs` registers and writes `kOutputs`.
#if defined(SD_WINOGRAD_TRANSFORMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_WINOGRAD_TRANSFORMS_INL_H
#undef SD_WINOGRAD_TRANSFORMS_INL_H
#else
#define SD_WINOGRAD_TRANSFORMS_INL_H
#endif

#include "loops/cpu/products/Tile-inl.h"

SD_TARGET_BEGIN

using Floats = Register<float>;

/// a + factor * b.
SD_LANES Floats plusMultiple(Floats a, double factor, Floats b) { return plusProduct(a, Floats(factor), b); }

template <int Inputs, int Outputs>
struct AxisTransform {
  static constexpr int kInputs = Inputs;
  static constexpr int kOutputs = Outputs;
};

struct OneTap {
  static constexpr int kTaps = 1;
  static constexpr int kWindows = 1;
  static constexpr int kPoints = 1;

  static constexpr bool isTypical(int /*point*/) { return true; }

  struct Same : AxisTransform<1, 1> {
    SD_LANES static void apply(const Floats* in, Floats* out) { out[0] = in[0]; }
  };

  using OfTaps = Same;
  using OfPixels = Same;
  using ToResults = Same;
  using OfResults = Same;
  using ToTaps = Same;
};

/// F(4, 3) at the points 0, a, -a, b, -b and infinity. The textbook's a = 1 and b = 2 have two to four times the error.
struct ThreeTaps {
  static constexpr int kTaps = 3;
  static constexpr int kWindows = 4;
  static constexpr int kPoints = 6;

  static constexpr double kA = 0.625;
  static constexpr double kB = 1.5;
  static constexpr double kA2 = kA * kA;
  static constexpr double kB2 = kB * kB;
  /// The weights of Lagrange's interpolation at 0, at ±a and at ±b.
  static constexpr double kAtZero = 1 / (kA2 * kB2);
  static constexpr double kAtA = 1 / (2 * kA2 * (kA2 - kB2));
  static constexpr double kAtB = 1 / (2 * kB2 * (kB2 - kA2));

  /// Whether the sums at a point count for the results at about their own size. Those at ±b count for far less.
  static constexpr bool isTypical(int point) { return point != 3 && point != 4; }

  /// The taps' polynomial at the points.
  struct OfTaps : AxisTransform<3, 6> {
    SD_LANES static void apply(const Floats* in, Floats* out) {
      out[0] = in[0];
      spread(plusMultiple(in[0], kA2, in[2]), kA, in[1], out + 1);
      spread(plusMultiple(in[0], kB2, in[2]), kB, in[1], out + 3);
      out[5] = in[2];
    }
  };

  /// At each point, the coefficients are those of the polynomial whose roots are the other finite points.
  struct OfPixels : AxisTransform<6, 6> {
    SD_LANES static void apply(const Floats* in, Floats* out) {
      out[0] = plusMultiple(plusMultiple(in[4], -(kA2 + kB2), in[2]), kA2 * kB2, in[0]);
      spread(plusMultiple(in[4], -kB2, in[2]), kA, plusMultiple(in[3], -kB2, in[1]), out + 1);
      spread(plusMultiple(in[4], -kA2, in[2]), kB, plusMultiple(in[3], -kA2, in[1]), out + 3);
      out[5] = plusMultiple(plusMultiple(in[5], -(kA2 + kB2), in[3]), kA2 * kB2, in[1]);
    }
  };

  /// Window i takes each point's sum times the point's weight and its i-th power.
  struct ToResults : AxisTransform<6, 4> {
    SD_LANES static void apply(const Floats* in, Floats* out) {
      const Floats evenA = in[1] + in[2];
      const Floats oddA = in[1] - in[2];
      const Floats evenB = in[3] + in[4];
      const Floats oddB = in[3] - in[4];
      out[0] = plusMultiple(plusMultiple(evenB * kAtB, kAtA, evenA), kAtZero, in[0]);
      out[1] = plusMultiple(oddB * (kAtB * kB), kAtA * kA, oddA);
      out[2] = plusMultiple(evenB * (kAtB * kB2), kAtA * kA2, evenA);
      out[3] = plusMultiple(plusMultiple(in[5], kAtA * kA2 * kA, oddA), kAtB * kB2 * kB, oddB);
    }
  };

  /// The transpose of ToResults.
  struct OfResults : AxisTransform<4, 6> {
    SD_LANES static void apply(const Floats* in, Floats* out) {
      out[0] = in[0] * kAtZero;
      spread(plusMultiple(in[0], kA2, in[2]) * kAtA, kAtA * kA, plusMultiple(in[1], kA2, in[3]), out + 1);
      spread(plusMultiple(in[0], kB2, in[2]) * kAtB, kAtB * kB, plusMultiple(in[1], kB2, in[3]), out + 3);
      out[5] = in[3];
    }
  };

  /// The transpose of OfTaps.
  struct ToTaps : AxisTransform<6, 3> {
    SD_LANES static void apply(const Floats* in, Floats* out) {
      const Floats evenA = in[1] + in[2];
      const Floats evenB = in[3] + in[4];
      out[0] = in[0] + evenA + evenB;
      out[1] = plusMultiple((in[1] - in[2]) * kA, kB, in[3] - in[4]);
      out[2] = plusMultiple(plusMultiple(in[5], kA2, evenA), kB2, evenB);
    }
  };

 private:
  /// The values at a point and at its negative.
  SD_LANES static void spread(Floats even, double factor, Floats odd, Floats* pair) {
    pair[0] = plusMultiple(even, factor, odd);
    pair[1] = plusMultiple(even, -factor, odd);
  }
};

/// Transforms `load(y, x)` down and then across, and calls `store(y, x, value)`.
template <class Down, class Across, class Load, class Store>
SD_LANES void transform(Load load, Store store) {
  // NOLINTBEGIN(modernize-avoid-c-arrays): as in VectorMask
  Floats half[Down::kOutputs][Across::kInputs];
  SD_EACH(x, Across::kInputs) {
    Floats in[Down::kInputs];
    Floats out[Down::kOutputs];
    SD_EACH(y, Down::kInputs) in[y] = load(y, x);
    Down::apply(in, out);
    SD_EACH(y, Down::kOutputs) half[y][x] = out[y];
  }
  SD_EACH(y, Down::kOutputs) {
    Floats out[Across::kOutputs];
    Across::apply(half[y], out);
    SD_EACH(x, Across::kOutputs) store(y, x, out[x]);
  }
  // NOLINTEND(modernize-avoid-c-arrays)
}

SD_TARGET_END

#endif
