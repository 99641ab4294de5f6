// Written by tools/make_coefficients.py: change that script, not this file.
#pragma once

#include <array>

// clang-format off
namespace sd {

template <class T>
struct Coefficients;

template <>
struct Coefficients<float> {
  /// log2(e), high and low part.
  static constexpr std::array<float, 2> kLog2E = {
      0x1.715476p+0F, 0x1.4ae0cp-26F
  };
  /// ln(2), high and low part.
  static constexpr std::array<float, 2> kLn2 = {
      0x1.62e43p-1F, -0x1.05c61p-29F
  };
  /// log10(2), high and low part.
  static constexpr std::array<float, 2> kLog10Of2 = {
      0x1.344136p-2F, -0x1.ec10cp-27F
  };
  /// pi/4, high and low part.
  static constexpr std::array<float, 2> kQuarterPi = {
      0x1.921fb6p-1F, -0x1.777a5cp-26F
  };
  /// (e^x - 1 - x) / x^2 on [-0.7, 0.7], within 2^-28.0 before rounding.
  static constexpr std::array<float, 7> kExpm1Series = {
      0x1p-1F, 0x1.55555ap-3F, 0x1.555558p-5F, 0x1.110c2cp-7F, 0x1.6c12d8p-10F, 0x1.a515bep-13F, 0x1.a415a6p-16F
  };
  /// (atan(t) - t) / t^3 in t^2 on [0, 0.25], within 2^-27.8 before rounding.
  static constexpr std::array<float, 6> kAtanSeries = {
      -0x1.555556p-2F, 0x1.9998f2p-3F, -0x1.247348p-3F, 0x1.c2d782p-4F, -0x1.51538ap-4F, 0x1.5a2b0ep-5F
  };
  /// (tanh(x) - x) / x^3 in x^2 on [0, 0.3906], within 2^-24.5 before rounding.
  static constexpr std::array<float, 5> kTanhSeries = {
      -0x1.555552p-2F, 0x1.110e1cp-3F, -0x1.b9258ap-5F, 0x1.58048ep-6F, -0x1.8f8de4p-8F
  };
};

template <>
struct Coefficients<double> {
  /// log2(e), high and low part.
  static constexpr std::array<double, 2> kLog2E = {
      0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56
  };
  /// ln(2), high and low part.
  static constexpr std::array<double, 2> kLn2 = {
      0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56
  };
  /// log10(2), high and low part.
  static constexpr std::array<double, 2> kLog10Of2 = {
      0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59
  };
  /// pi/4, high and low part.
  static constexpr std::array<double, 2> kQuarterPi = {
      0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55
  };
  /// (e^x - 1 - x) / x^2 on [-0.7, 0.7], within 2^-58.9 before rounding.
  static constexpr std::array<double, 13> kExpm1Series = {
      0x1p-1, 0x1.5555555555554p-3, 0x1.5555555555555p-5, 0x1.111111111156ap-7, 0x1.6c16c16c16e43p-10,
      0x1.a01a019efe1dbp-13, 0x1.a01a019f8c266p-16, 0x1.71de3c45e0456p-19, 0x1.27e4fc6f9e42cp-22, 0x1.ae610aa8ad14fp-26,
      0x1.1eebe94d81ef8p-29, 0x1.63d46c0b90e8p-33, 0x1.96470ed0cd99ep-37
  };
  /// (atan(t) - t) / t^3 in t^2 on [0, 0.25], within 2^-57.9 before rounding.
  static constexpr std::array<double, 13> kAtanSeries = {
      -0x1.5555555555555p-2, 0x1.99999999998e1p-3, -0x1.2492492488296p-3, 0x1.c71c71c01b24cp-4, -0x1.745d16026efd7p-4,
      0x1.3b138e6372dcap-4, -0x1.110ea50256abfp-4, 0x1.e1a7b2562efc5p-5, -0x1.ad44da04adea3p-5, 0x1.7b20b751c966ap-5,
      -0x1.37d750492dd9bp-5, 0x1.99b4e0c058248p-6, -0x1.2dfbaab9786efp-7
  };
  /// (tanh(x) - x) / x^3 in x^2 on [0, 0.3906], within 2^-57.8 before rounding.
  static constexpr std::array<double, 12> kTanhSeries = {
      -0x1.5555555555555p-2, 0x1.11111111110a8p-3, -0x1.ba1ba1ba0f126p-5, 0x1.664f487e0a749p-6, -0x1.226e3473dce5cp-7,
      0x1.d6d39ae3905e2p-9, -0x1.7d9f6f23e8682p-10, 0x1.3526e9ed54da1p-11, -0x1.f243823c8c981p-13,
      0x1.8445870f6fe41p-14, -0x1.05bbdae896297p-15, 0x1.b33642a122cddp-18
  };
};

/// For float32 results computed in float64 lanes.
struct WideCoefficients {
  /// 2 atanh(s) / (s ln 2) in s^2 on [0, 0.02944], within 2^-36.2 before rounding.
  static constexpr std::array<double, 5> kLog2 = {
      0x1.71547652bed13p+1, 0x1.ec709d13c0821p-1, 0x1.27777f461993ep-1, 0x1.a58dceca72ce8p-2, 0x1.5ce39e0f72792p-2
  };
  /// (2^r - 1) / r on [-0.5, 0.5], within 2^-26.9 before rounding.
  static constexpr std::array<double, 6> kExp2 = {
      0x1.62e4302fc626ep-1, 0x1.ebfbe00e63baep-3, 0x1.c6af6cdbbdcc7p-5, 0x1.3b2a53045179ap-7, 0x1.5f0890162a90ap-10,
      0x1.4413896e1ad27p-13
  };
};

struct GammaCoefficients {
  /// (1 / Gamma(1 + f) - 1) / f on [-0.5, 0.5], within 2^-66.2 before rounding.
  static constexpr std::array<double, 17> kReciprocal = {
      0x1.2788cfc6fb619p-1, -0x1.4fcf4026afa2ep-1, -0x1.5815e8fa27048p-5, 0x1.5512320b43fc1p-3, -0x1.59af103c34092p-5,
      -0x1.3b4af284847c2p-7, 0x1.d919c527f5f1ap-8, -0x1.317112cdc107cp-10, -0x1.c364fe6ec5647p-13,
      0x1.0c8a789b15a59p-13, -0x1.51ce8b15c1921p-16, -0x1.4fac8273dcaf8p-20, 0x1.30251986f722p-20,
      -0x1.b9b247305bb0bp-23, 0x1.a408663af378dp-28, 0x1.5f2f4a66138f5p-28, -0x1.42573df85b1bfp-30
  };
  /// Stirling's series for a ln Gamma*(a), in 1 / a^2.
  static constexpr std::array<double, 7> kStirling = {
      0x1.5555555555555p-4, -0x1.6c16c16c16c17p-9, 0x1.a01a01a01a01ap-11, -0x1.3813813813814p-11, 0x1.b951e2b18ff23p-11,
      -0x1.f6ab0d9993c7dp-10, 0x1.a41a41a41a41ap-8
  };
  /// (atanh(s) - s) / s^3 in s^2 on [0, 0.1111], within 2^-59.5 before rounding.
  static constexpr std::array<double, 11> kAtanh = {
      0x1.5555555555555p-2, 0x1.9999999999944p-3, 0x1.2492492499d46p-3, 0x1.c71c71bedea97p-4, 0x1.745d19937b1fcp-4,
      0x1.3b13515f6f9efp-4, 0x1.111abdc8abe16p-4, 0x1.e0a2d581ab68fp-5, 0x1.bc37f0140c19ep-5, 0x1.32e0d25c9c761p-5,
      0x1.401d3e65cdc48p-4
  };
  /// (z + 4) e^(z^2) erfc(z) in (z - 4) / (z + 4) on [-1, 1], within 2^-58.6 before rounding.
  static constexpr std::array<double, 25> kErfcx = {
      0x1.18932bf08e154p+0, -0x1.f3fe31ecb49bfp-1, 0x1.8be202d26c705p-1, -0x1.14eacb1ad0338p-1, 0x1.52cac237101a8p-2,
      -0x1.645fd8a4bc0c5p-3, 0x1.38dbd2c8e096bp-4, -0x1.b00c052c4aa08p-6, 0x1.908f47249f50dp-8, -0x1.269b51c9aae73p-12,
      -0x1.dd2844a3d9adfp-12, 0x1.72cda1cde29afp-13, -0x1.e7ecfab4643dp-19, -0x1.3c6de66a974bdp-16,
      0x1.3b14737569f3fp-18, 0x1.7e21437f1e71cp-20, -0x1.c7340dca60acdp-21, -0x1.3f8e921d5cce8p-24,
      0x1.10a0f6ca61a0ep-23, -0x1.2ec53a73236ep-32, -0x1.38d2f9980154fp-26, 0x1.83a5155e48ddap-31, 0x1.3f851e7921a8p-29,
      -0x1.504c62ecdb042p-34, -0x1.9984314d89573p-33
  };
  /// Taylor's series for (eta / mu - 1) / eta.
  static constexpr std::array<double, 26> kTemme = {
      -0x1.5555555555555p-2, 0x1.5555555555555p-4, -0x1.e573ac901e574p-7, 0x1.2f684bda12f68p-10, 0x1.71de3a556c734p-12,
      -0x1.76e06fec7273bp-13, 0x1.48c5892f7cd83p-15, -0x1.255370652afc1p-19, -0x1.f1b22f594c6b5p-20,
      0x1.bd6d21e4b4109p-21, -0x1.7b5f9a2d0465cp-23, 0x1.ccf5ceb7f0d9fp-28, 0x1.6097d55c37c1cp-27,
      -0x1.2d2197c7a2faap-28, 0x1.f6e66d24d5c8ap-31, -0x1.c0d9b6edf2b0bp-36, -0x1.0070a87340428p-34,
      0x1.ac9475c463659p-36, -0x1.61ca701fd754ap-38, 0x1.ef98008f5eec2p-44, 0x1.7ba0759769d7cp-42,
      -0x1.3989bebb193cp-43, 0x1.0104fc4369a3cp-45, -0x1.283fe7950ad7bp-51, -0x1.1ca914d71a27cp-49, 0x1.d2e7d5ca48b9p-51
  };
};

}  // namespace sd
