// Written by tools/make_coefficients.py: change that script, not this file.
#pragma once

#include <array>
#include <cstdint>

// clang-format off
namespace sd {

template <class T>
struct FunctionCoefficients;

template <>
struct FunctionCoefficients<float> {
  /// pi/2, in three parts.
  static constexpr std::array<float, 3> kHalfPi = {
      0x1.921fb6p+0F, -0x1.777a5cp-25F, -0x1.ee59dap-50F
  };
  /// From here up, erf rounds to 1.
  static constexpr float kErfReach = 4;
  /// The k in u = a / (a + k).
  static constexpr float kErfcxKnee = 2;
  /// (sin x - x) / x^3 in x^2 on [0, 0.6418], within 2^-25.4 before rounding.
  static constexpr std::array<float, 3> kSinSeries = {
      -0x1.555552p-3F, 0x1.110bc2p-7F, -0x1.9a9318p-13F
  };
  /// (cos x - 1 + x^2/2) / x^4 in x^2 on [0, 0.6418], within 2^-28.7 before rounding.
  static constexpr std::array<float, 3> kCosSeries = {
      0x1.555554p-5F, -0x1.6c128p-10F, 0x1.9bacd6p-16F
  };
  /// (asin x - x) / x^3 in x^2 on [0, 0.25], within 2^-27.8 before rounding.
  static constexpr std::array<float, 6> kAsinSeries = {
      0x1.555554p-3F, 0x1.33343p-4F, 0x1.6d5bbap-5F, 0x1.fd8da2p-6F, 0x1.18f91ep-6F, 0x1.13fed4p-5F
  };
  /// (sinh x - x) / x^3 in x^2 on [0, 2.25], within 2^-27.5 before rounding.
  static constexpr std::array<float, 4> kSinhSeries = {
      0x1.555554p-3F, 0x1.1111aep-7F, 0x1.9fc2a8p-13F, 0x1.814d8ep-19F
  };
  /// (2 atanh(s/2) - s) / s^3 in s^2 on [0, 0.4444], within 2^-24.7 before rounding.
  static constexpr std::array<float, 4> kLog1pSeries = {
      0x1.55554cp-4F, 0x1.99ad6cp-7F, 0x1.21249ap-9F, 0x1.12f598p-11F
  };
  /// erf(x) / x - 1 in x^2 on [0, 1], within 2^-29.6 before rounding.
  static constexpr std::array<float, 7> kErfSeries = {
      0x1.06eba8p-3F, -0x1.81273ep-2F, 0x1.ce2d1p-4F, -0x1.b7fabap-6F, 0x1.54127p-8F, -0x1.a45088p-11F, 0x1.4a569p-14F
  };
  /// ln erfc(x) + x^2 in x - 2.5 on [-1.5, 1.5], within 2^-25.8 before rounding.
  static constexpr std::array<float, 9> kErfTail = {
      -0x1.8e8b72p+0F, -0x1.69252p-2F, 0x1.cb9f6ep-5F, -0x1.63d00cp-7F, 0x1.1bcf88p-9F, -0x1.b887c8p-12F,
      0x1.442efcp-14F, -0x1.bec71ap-17F, 0x1.b7783p-20F
  };
  /// ((1 + 2a) e^(a^2) erfc(a) - 1) / u in u - 1/2 on [-0.5, 0.4677], within 2^-25.6 before rounding.
  static constexpr std::array<float, 11> kErfcxSeries = {
      0x1.1ba038p-1F, -0x1.7a9db2p+0F, 0x1.a1338ep+0F, -0x1.44e75ep-1F, -0x1.dcf8dep-2F, 0x1.abdc98p-2F, 0x1.1d75e4p-2F,
      -0x1.ea4ed2p-3F, -0x1.fb944ap-3F, 0x1.8b98dp-4F, 0x1.454c4cp-3F
  };
  /// (a + 2k) e^(a^2 / 2) Phi(-a) in a / (a + 2k) - 1/2 on [-0.5, 0.4375], within 2^-24.8 before rounding.
  static constexpr std::array<float, 10> kNormalTail = {
      0x1.82b4bcp-1F, -0x1.373e36p+0F, 0x1.8c6de6p+0F, -0x1.7e00cep+0F, 0x1.eebc7p-1F, -0x1.ecce36p-3F, -0x1.c6e5d8p-3F,
      0x1.9d032cp-3F, 0x1.07cc4p-5F, -0x1.570858p-4F
  };
  /// ln Gamma(2 + f) / f on [-0.5, 0.5], within 2^-23.5 before rounding.
  static constexpr std::array<float, 7> kLogGammaSeries = {
      0x1.b0ee6p-2F, 0x1.4a350cp-2F, -0x1.13e072p-4F, 0x1.50b362p-6F, -0x1.e3265cp-8F, 0x1.99fb0ep-9F, -0x1.53f9a4p-10F
  };
  /// x times the rest of Stirling's formula, in 1 / x^2 on [0, 0.01562], within 2^-25.3 before rounding.
  static constexpr std::array<float, 2> kLogGammaTail = {
      0x1.55554ep-4F, -0x1.6a7ad8p-9F
  };
  /// sin(pi f) / (pi f) in f^2 on [0, 0.25], within 2^-27.8 before rounding.
  static constexpr std::array<float, 5> kSincSeries = {
      0x1p+0F, -0x1.a51a58p+0F, 0x1.9f9916p-1F, -0x1.860654p-3F, 0x1.94fd82p-6F
  };
  /// digamma(2 + f) on [-0.5, 0.5], within 2^-26.4 before rounding.
  static constexpr std::array<float, 9> kDigammaSeries = {
      0x1.b0ee6p-2F, 0x1.4a34c8p-1F, -0x1.9dcff8p-3F, 0x1.513afp-4F, -0x1.2e8bd6p-5F, 0x1.1a335cp-6F, -0x1.0fa6fcp-7F,
      0x1.339156p-8F, -0x1.2f5c3ap-9F
  };
  /// x^2 (digamma(x) - ln x + 1 / 2x) in 1 / x^2 on [0, 0.01562], within 2^-23.0 before rounding.
  static constexpr std::array<float, 2> kDigammaTail = {
      -0x1.555536p-4F, 0x1.0f103cp-7F
  };
  /// (1 / f - pi cot(pi f)) / f in f^2 on [0, 0.25], within 2^-24.2 before rounding.
  static constexpr std::array<float, 7> kCotangentSeries = {
      0x1.a51a66p+1F, 0x1.1512a2p+1F, 0x1.04906ep+1F, 0x1.fc45dep+0F, 0x1.1ffec4p+1F, 0x1.5224aap-1F, 0x1.51e81cp+2F
  };
  /// B(2j) / (2j)!, from j = 1.
  static constexpr std::array<float, 3> kEulerMaclaurin = {
      0x1.555556p-4F, -0x1.6c16c2p-10F, 0x1.1566acp-15F
  };
};

template <>
struct FunctionCoefficients<double> {
  /// pi/2, in three parts.
  static constexpr std::array<double, 3> kHalfPi = {
      0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110
  };
  /// From here up, erf rounds to 1.
  static constexpr double kErfReach = 6;
  /// The k in u = a / (a + k).
  static constexpr double kErfcxKnee = 4;
  /// (sin x - x) / x^3 in x^2 on [0, 0.6418], within 2^-55.1 before rounding.
  static constexpr std::array<double, 6> kSinSeries = {
      -0x1.5555555555554p-3, 0x1.1111111110a86p-7, -0x1.a01a019e3e0afp-13, 0x1.71de373e0fee6p-19,
      -0x1.ae5fb0a5df712p-26, 0x1.5deb31d167e93p-33
  };
  /// (cos x - 1 + x^2/2) / x^4 in x^2 on [0, 0.6418], within 2^-59.1 before rounding.
  static constexpr std::array<double, 6> kCosSeries = {
      0x1.5555555555555p-5, -0x1.6c16c16c168dp-10, 0x1.a01a019f2bd7bp-16, -0x1.27e4f9eb9238ep-22, 0x1.1eeb3bafbb15dp-29,
      -0x1.905db35e3086ap-37
  };
  /// (asin x - x) / x^3 in x^2 on [0, 0.25], within 2^-55.9 before rounding.
  static constexpr std::array<double, 13> kAsinSeries = {
      0x1.5555555555556p-3, 0x1.3333333332ecap-4, 0x1.6db6db6e31f13p-5, 0x1.f1c71c1db0623p-6, 0x1.6e8bb1c8209a2p-6,
      0x1.1c4d35cf95421p-6, 0x1.c9cf07674736ap-7, 0x1.782651caa6547p-7, 0x1.52420b04b37bep-7, 0x1.65a9c4dfcf8b2p-8,
      0x1.1d189408314eep-6, -0x1.e6aaa8a0a04ccp-7, 0x1.d72b2bc8155f8p-6
  };
  /// (sinh x - x) / x^3 in x^2 on [0, 2.25], within 2^-62.4 before rounding.
  static constexpr std::array<double, 8> kSinhSeries = {
      0x1.5555555555555p-3, 0x1.1111111111117p-7, 0x1.a01a01a019339p-13, 0x1.71de3a56238b1p-19, 0x1.ae6455df98ba4p-26,
      0x1.6124acde024e1p-33, 0x1.ae579834838f3p-41, 0x1.9ff9124816b94p-49
  };
  /// (2 atanh(s/2) - s) / s^3 in s^2 on [0, 0.4444], within 2^-56.3 before rounding.
  static constexpr std::array<double, 10> kLog1pSeries = {
      0x1.5555555555555p-4, 0x1.999999999a3ddp-7, 0x1.24924923d44c6p-9, 0x1.c71c727143318p-12, 0x1.745cf0b0e03bdp-14,
      0x1.3b18b294bebf9p-16, 0x1.10ac75dc602b1p-18, 0x1.eb905e8575054p-21, 0x1.687a6e7c95176p-23, 0x1.4b0a26c5f2aefp-24
  };
  /// erf(x) / x - 1 in x^2 on [0, 1], within 2^-56.9 before rounding.
  static constexpr std::array<double, 12> kErfSeries = {
      0x1.06eba8214db68p-3, -0x1.812746b0379c1p-2, 0x1.ce2f21a040f66p-4, -0x1.b82ce31203772p-6, 0x1.565bccfa44156p-8,
      -0x1.c02db0665e53dp-11, 0x1.f9a2be4f731a1p-14, -0x1.f4ca838adb73bp-17, 0x1.b981d78881a5dp-20,
      -0x1.5c131500d3f88p-23, 0x1.d76af6ca49787p-27, -0x1.ac9585a44fe29p-31
  };
  /// ln erfc(x) + x^2 in x - 3.5 on [-2.5, 2.5], within 2^-51.6 before rounding.
  static constexpr std::array<double, 24> kErfTail = {
      -0x1.dcc8b29512d7fp+0, -0x1.107c691607bdp-2, 0x1.105be5d25ed86p-5, -0x1.5677ff29ce678p-8, 0x1.ca1053da3a44ep-11,
      -0x1.34e7e407ec38cp-13, 0x1.9922ad93f972cp-16, -0x1.05061546d6f55p-18, 0x1.3a662979291bp-21,
      -0x1.5a92ed6a5fa34p-24, 0x1.4784e510995bep-27, -0x1.aa00c47111a65p-31, -0x1.b84a24beb79aep-36,
      0x1.0d9dd73d5b636p-35, -0x1.3ffc96660c869p-37, 0x1.2145dcf9cb479p-39, -0x1.d403b1e5b6d0fp-42,
      0x1.2de3304f40116p-44, -0x1.7a84a5f8d624fp-48, 0x1.3d81cd87f0783p-51, -0x1.dd05a21ff8761p-52,
      0x1.57fd517799c7ap-56, 0x1.246170ac250f8p-55, -0x1.73c06fcddb4a5p-58
  };
  /// ((1 + 2a) e^(a^2) erfc(a) - 1) / u in u - 1/2 on [-0.5, 0.4375], within 2^-54.8 before rounding.
  static constexpr std::array<double, 23> kErfcxSeries = {
      0x1.dd2c8b74febf7p-2, -0x1.7d8f1c4524742p+0, 0x1.8d4ecb405c5d6p+1, -0x1.47938f4c730f1p+2, 0x1.c0398cb6f2a55p+2,
      -0x1.00428c8fe9865p+3, 0x1.e1a95642bdfdfp+2, -0x1.625ed09874756p+2, 0x1.63f26069d73p+1, -0x1.a2bede2875707p-2,
      -0x1.77d660c04c7f5p-1, 0x1.4dcd99c699c8bp-1, -0x1.1ed04a6e49ec5p-4, -0x1.09f0a79a83eefp-2, 0x1.369d321c06fc8p-3,
      0x1.221388f8f2a8ep-4, -0x1.a5ee7afea6ae4p-4, -0x1.4b5943a2e0dacp-7, 0x1.e3b22d1de0216p-5, -0x1.d5517b2840916p-9,
      -0x1.ee7c8709b1215p-6, 0x1.69d4dd3f0a813p-9, 0x1.506cc6bbb53aap-7
  };
  /// (a + 2k) e^(a^2 / 2) Phi(-a) in a / (a + 2k) - 1/2 on [-0.5, 0.3824], within 2^-56.8 before rounding.
  static constexpr std::array<double, 24> kNormalTail = {
      0x1.9269722f50cddp-1, -0x1.7b0714c9fad1cp+0, 0x1.501fbd923890ap+1, -0x1.186adb9574cbp+2, 0x1.b79c2a32cb66bp+2,
      -0x1.432f017103257p+3, 0x1.bc965f75fdfb7p+3, -0x1.1d301cc2f496ap+4, 0x1.53c2d6863a04dp+4, -0x1.75bb9707700d4p+4,
      0x1.78964526685d6p+4, -0x1.57b39cef2fe3dp+4, 0x1.1749aca7e0932p+4, -0x1.88ab62293b2bp+3, 0x1.c3676dd7823f2p+2,
      -0x1.6ca57656874c2p+1, 0x1.02c27480068bp-2, 0x1.8364e38442bfep-1, -0x1.670f35faea57ep-1, 0x1.0f2cef9c06db6p-2,
      0x1.6b48ecf5412edp-4, -0x1.891f41abda186p-3, 0x1.8973912e2631p-5, 0x1.19d9cf98a1966p-4
  };
  /// ln Gamma(2 + f) / f on [-0.5, 0.5], within 2^-54.4 before rounding.
  static constexpr std::array<double, 17> kLogGammaSeries = {
      0x1.b0ee6072093cep-2, 0x1.4a34cc4a60f93p-2, -0x1.13e001a5575e2p-4, 0x1.51322ac7e6bf8p-6, -0x1.e404fc21aacf8p-8,
      0x1.7add6e94787a1p-9, -0x1.38ac5c1408267p-10, 0x1.0b36b96476b82p-11, -0x1.d3fd5f2e6404bp-13,
      0x1.a1239ca80f0e1p-14, -0x1.78da7d863492dp-15, 0x1.5887a61d7c346p-16, -0x1.3d301f897853p-17,
      0x1.1d92b46eafca4p-18, -0x1.0a186f9f6b35fp-19, 0x1.466846c98c851p-20, -0x1.338e0240e3904p-21
  };
  /// x times the rest of Stirling's formula, in 1 / x^2 on [0, 0.01562], within 2^-54.6 before rounding.
  static constexpr std::array<double, 6> kLogGammaTail = {
      0x1.5555555555553p-4, -0x1.6c16c16bb630dp-9, 0x1.a019fd3406f01p-11, -0x1.380ebd7243e93p-11, 0x1.b6fa4852c5f7p-11,
      -0x1.b1382377d788ap-10
  };
  /// sin(pi f) / (pi f) in f^2 on [0, 0.25], within 2^-62.1 before rounding.
  static constexpr std::array<double, 9> kSincSeries = {
      0x1p+0, -0x1.a51a6625307d3p+0, 0x1.9f9cb402bc3ebp-1, -0x1.86a8e472088a4p-3, 0x1.ac6805cbe14fp-6,
      -0x1.3381697088111p-9, 0x1.37469730d3391p-13, -0x1.d3e3c296a65cfp-18, 0x1.07192db714f81p-22
  };
  /// digamma(2 + f) on [-0.5, 0.5], within 2^-53.2 before rounding.
  static constexpr std::array<double, 18> kDigammaSeries = {
      0x1.b0ee6072093cdp-2, 0x1.4a34cc4a60fa7p-1, -0x1.9dd0027802a49p-3, 0x1.51322ac7d7dc3p-4, -0x1.2e831d95ad539p-5,
      0x1.1c261302fcc47p-6, -0x1.1196d0339644ap-7, 0x1.0b36af1359baap-8, -0x1.073e9fb76cde9p-9, 0x1.04b8f34a4d053p-10,
      -0x1.03124e7e862dcp-11, 0x1.0203cabf037bbp-12, -0x1.0208ce4f87a1ep-13, 0x1.01943d82a77b3p-14,
      -0x1.ec0a0a5700cdfp-16, 0x1.eba4e54942c2dp-17, -0x1.55c42d8dc372bp-17, 0x1.55aabe9f4febcp-18
  };
  /// x^2 (digamma(x) - ln x + 1 / 2x) in 1 / x^2 on [0, 0.01562], within 2^-50.9 before rounding.
  static constexpr std::array<double, 6> kDigammaTail = {
      -0x1.5555555555534p-4, 0x1.1111110fe066dp-7, -0x1.04103a08e759dp-8, 0x1.1109888ec96aep-8, -0x1.ecc55e0bfae8p-8,
      0x1.222dfdb0a8462p-6
  };
  /// (1 / f - pi cot(pi f)) / f in f^2 on [0, 0.25], within 2^-54.6 before rounding.
  static constexpr std::array<double, 15> kCotangentSeries = {
      0x1.a51a6625307d3p+1, 0x1.151322ac7d7d8p+1, 0x1.0470984c1152ap+1, 0x1.010b36abc6e64p+1, 0x1.00412f1923593p+1,
      0x1.000fffb1198ffp+1, 0x1.0007174526b3ep+1, 0x1.ff9da14565d7fp+0, 0x1.023f05a035361p+1, 0x1.db637e6f60137p+0,
      0x1.6a4c80e8140e3p+1, -0x1.623b22163baaep+0, 0x1.6a3c7a4bd8618p+3, -0x1.c04ad851939eep+3, 0x1.002ac4c3abf81p+4
  };
  /// B(2j) / (2j)!, from j = 1.
  static constexpr std::array<double, 8> kEulerMaclaurin = {
      0x1.5555555555555p-4, -0x1.6c16c16c16c17p-10, 0x1.1566abc011567p-15, -0x1.bbd779334ef0bp-21,
      0x1.66a8f2bf70ebep-26, -0x1.22805d644267fp-31, 0x1.d6db2c4e09162p-37, -0x1.7da4e1f79955cp-42
  };
};

/// Phi(-a) in float32, by a polynomial for each whole number nearest to a (kLinear + kSquare a).
struct NormalTailPieces {
  /// The pieces end here.
  static constexpr double kReach = 8;
  /// The pieces in a unit of a, at 0.
  static constexpr double kLinear = 1.1875;
  /// Half the growth of that number.
  static constexpr double kSquare = 0.34;
  static constexpr int kColumns = 8;
  /// Each row: a centre, and the series in a less that centre, within 2^-22.7 relative.
  static constexpr std::array<float, 256> kTable = {
      0x0p+0F, 0x1p-1F, -0x1.988456p-2F, 0x1.b63ed8p-20F, 0x1.103d14p-4F, 0x1.9b45bp-13F, -0x1.5ff2a6p-7F,
      0x1.8a2638p-10F, 0x1.670fc2p-1F, 0x1.eeb734p-3F, -0x1.3f756ep-2F, 0x1.c01162p-4F, 0x1.b0f176p-6F, -0x1.769ed4p-6F,
      -0x1.9d6c54p-11F, 0x1.97de26p-9F, 0x1.3e08c8p+0F, 0x1.b6837cp-4F, -0x1.79a96ep-3F, 0x1.d52d8p-4F, -0x1.11914ap-6F,
      -0x1.c7c40ep-7F, 0x1.80f856p-8F, 0x1.66eff4p-11F, 0x1.b30d72p+0F, 0x1.6d863ap-5F, -0x1.819a38p-4F, 0x1.47a6aap-4F,
      -0x1.e55904p-6F, -0x1.87d792p-11F, 0x1.3277a8p-8F, -0x1.3b7f52p-10F, 0x1.0d2298p+1F, 0x1.22cf2p-6F,
      -0x1.665634p-5F, 0x1.78b9p-5F, -0x1.98a0ap-6F, 0x1.64e55ep-8F, 0x1.7fa868p-10F, -0x1.43fb2ap-10F, 0x1.3bd402p+1F,
      0x1.bdf516p-8F, -0x1.3765eap-6F, 0x1.802c48p-6F, -0x1.081308p-6F, 0x1.8b791ap-8F, -0x1.1e273cp-11F,
      -0x1.313a56p-11F, 0x1.66cap+1F, 0x1.4bc412p-9F, -0x1.012c9ap-7F, 0x1.686f4cp-7F, -0x1.25e968p-7F, 0x1.23c86p-8F,
      -0x1.2bacfp-10F, -0x1.029cd8p-14F, 0x1.8eca92p+1F, 0x1.e14a76p-11F, -0x1.97faa6p-9F, 0x1.3dc54p-8F,
      -0x1.28039p-8F, 0x1.63341cp-9F, -0x1.088b8ap-10F, 0x1.529p-13F, 0x1.b45f82p+1F, 0x1.55a322p-12F, -0x1.39188p-10F,
      0x1.0ad944p-9F, -0x1.1526dep-9F, 0x1.7f7adap-10F, -0x1.64df1cp-11F, 0x1.90ba7ap-13F, 0x1.d7ed4ap+1F,
      0x1.dc012ap-14F, -0x1.d37202p-12F, 0x1.aedc06p-11F, -0x1.ea8ec4p-11F, 0x1.7c5a6cp-11F, -0x1.9ec5aap-12F,
      0x1.3243ep-13F, 0x1.f9bfep+1F, 0x1.4631a4p-15F, -0x1.54cc1ap-13F, 0x1.50a308p-12F, -0x1.9ef67ep-12F,
      0x1.61ca6cp-12F, -0x1.b453e6p-13F, 0x1.816426p-14F, 0x1.0d0928p+2F, 0x1.b89446p-17F, -0x1.e6db1p-15F,
      0x1.ffa59ap-14F, -0x1.522c58p-13F, 0x1.38c184p-13F, -0x1.aa8af4p-14F, 0x1.ae525p-15F, 0x1.1c89ccp+2F,
      0x1.25ab74p-18F, -0x1.55904cp-16F, 0x1.7ba3fp-15F, -0x1.0b115ep-14F, 0x1.093408p-14F, -0x1.89d21p-15F,
      0x1.b9a778p-16F, 0x1.2b74fp+2F, 0x1.82e57p-20F, -0x1.d7af3cp-18F, 0x1.13e09p-16F, -0x1.9a9bdcp-16F,
      0x1.b254f6p-16F, -0x1.5b2d0ep-16F, 0x1.a92698p-17F, 0x1.39da4ap+2F, 0x1.f84756p-22F, -0x1.4113b8p-19F,
      0x1.89a2e4p-18F, -0x1.34564ep-17F, 0x1.593716p-17F, -0x1.26818p-17F, 0x1.84e1a8p-18F, 0x1.47c702p+2F,
      0x1.456e0ep-23F, -0x1.af87e2p-21F, 0x1.144304p-19F, -0x1.c59fcap-19F, 0x1.0b6292p-18F, -0x1.e3971p-19F,
      0x1.550cb8p-19F, 0x1.554634p+2F, 0x1.a04256p-25F, -0x1.1ea05ep-22F, 0x1.7e1a36p-21F, -0x1.47a08cp-20F,
      0x1.94ebcep-20F, -0x1.81fecp-20F, 0x1.20abdap-20F, 0x1.626168p+2F, 0x1.0803d8p-26F, -0x1.78b8b6p-24F,
      0x1.04bf6p-22F, -0x1.d18ba6p-22F, 0x1.2c801ep-21F, -0x1.2c963p-21F, 0x1.d9ffdcp-22F, 0x1.6f20d2p+2F,
      0x1.4c560ep-28F, -0x1.ea50b6p-26F, 0x1.5f9446p-24F, -0x1.45e55ap-23F, 0x1.b61256p-23F, -0x1.ca0c76p-23F,
      0x1.7af314p-23F, 0x1.7b8b96p+2F, 0x1.9f59cap-30F, -0x1.3c3716p-27F, 0x1.d4d1f4p-26F, -0x1.c22cbp-25F,
      0x1.3a2f06p-24F, -0x1.5644cap-24F, 0x1.27f156p-24F, 0x1.87a7f8p+2F, 0x1.01d21ep-31F, -0x1.9479a4p-29F,
      0x1.356794p-27F, -0x1.331fdp-26F, 0x1.bc180cp-26F, -0x1.f6a096p-26F, 0x1.c4b09ap-26F, 0x1.937b7ep+2F,
      0x1.3e13b6p-33F, -0x1.00af34p-30F, 0x1.948f9cp-29F, -0x1.9e5becp-28F, 0x1.35af3cp-27F, -0x1.6b403cp-27F,
      0x1.53cd46p-27F, 0x1.9f0b14p+2F, 0x1.861d38p-35F, -0x1.436feep-32F, 0x1.063034p-30F, -0x1.149f88p-29F,
      0x1.aaa33p-29F, -0x1.02c16ep-28F, 0x1.f58ec6p-29F, 0x1.aa5b18p+2F, 0x1.dbd36ep-37F, -0x1.94cc44p-34F,
      0x1.5115f4p-32F, -0x1.6dcd62p-31F, 0x1.2292d8p-30F, -0x1.6bcb2cp-30F, 0x1.6c7e26p-30F, 0x1.b56f76p+2F,
      0x1.20aca6p-38F, -0x1.f76a9p-36F, 0x1.ae1a06p-34F, -0x1.df6bf4p-33F, 0x1.87b06ap-32F, -0x1.f947e6p-32F,
      0x1.052c7ap-31F, 0x1.c04bbcp+2F, 0x1.5c8a4cp-40F, -0x1.3729c4p-37F, 0x1.10728ep-35F, -0x1.378dc8p-34F,
      0x1.05719ap-33F, -0x1.5af872p-33F, 0x1.7175ap-33F, 0x1.caf31cp+2F, 0x1.a2db6p-42F, -0x1.7e7fcap-39F,
      0x1.56dde8p-37F, -0x1.91c7dep-36F, 0x1.59df8cp-35F, -0x1.d792dap-35F, 0x1.0235b6p-34F, 0x1.d5688p+2F,
      0x1.f520bep-44F, -0x1.d3b0a2p-41F, 0x1.acc8b8p-39F, -0x1.012de2p-37F, 0x1.c5b778p-37F, -0x1.3d5d1p-36F,
      0x1.64ef08p-36F, 0x1.dfae8cp+2F, 0x1.2a8434p-45F, -0x1.1c7d3ap-42F, 0x1.0a881ep-40F, -0x1.46fbc8p-39F,
      0x1.273f3p-38F, -0x1.a74efep-38F, 0x1.e855cep-38F, 0x1.e9c7bp+2F, 0x1.62378p-47F, -0x1.5872a2p-44F,
      0x1.497fccp-42F, -0x1.9d0becp-41F, 0x1.7d6746p-40F, -0x1.17ec3ep-39F, 0x1.4ada26p-39F, 0x1.f3b622p+2F,
      0x1.a2b394p-49F, -0x1.9f26ep-46F, 0x1.953008p-44F, -0x1.034a12p-42F, 0x1.e943d6p-42F, -0x1.6f45fp-41F,
      0x1.bc498ap-41F, 0x1.fd7bf2p+2F, 0x1.ed1c9ap-51F, -0x1.f2347ap-48F, 0x1.efc1bap-46F, -0x1.43a7b2p-44F,
      0x1.37bf32p-43F, -0x1.de4752p-43F, 0x1.27cb3ap-42F
  };
};

struct SwishTerms {
  /// The factor of x, high and low part.
  static constexpr std::array<double, 2> kLinear = {
      0x1p+0, 0x0p+0
  };
  /// The factor of x^3, high and low part.
  static constexpr std::array<double, 2> kCubic = {
      0x0p+0, 0x0p+0
  };
  /// Here the sigmoid's argument is still below 43.
  static constexpr double kNear = 42;
  /// Here the sigmoid's argument has passed 1500.
  static constexpr double kReach = 1600;
};

struct GeluSigmoidTerms {
  /// The factor of x, high and low part.
  static constexpr std::array<double, 2> kLinear = {
      0x1.b3b645a1cac08p+0, 0x1.89374bc6a7efap-55
  };
  /// The factor of x^3, high and low part.
  static constexpr std::array<double, 2> kCubic = {
      0x0p+0, 0x0p+0
  };
  /// Here the sigmoid's argument is still below 43.
  static constexpr double kNear = 25;
  /// Here the sigmoid's argument has passed 1500.
  static constexpr double kReach = 1000;
};

struct GeluTanhTerms {
  /// The factor of x, high and low part.
  static constexpr std::array<double, 2> kLinear = {
      0x1.9884533d43651p+0, -0x1.cbc0d30ebfd15p-54
  };
  /// The factor of x^3, high and low part.
  static constexpr std::array<double, 2> kCubic = {
      0x1.2444f2a4d8b4bp-4, -0x1.6c843a29d1c7p-61
  };
  /// Here the sigmoid's argument is still below 43.
  static constexpr double kNear = 7.5;
  /// Here the sigmoid's argument has passed 1500.
  static constexpr double kReach = 28;
};

struct PreciseGeluTerms {
  /// The factor of x, high and low part.
  static constexpr std::array<double, 2> kLinear = {
      0x1.9884533d43651p+0, -0x1.cbc0d30ebfd15p-54
  };
  /// The factor of x^3, high and low part.
  static constexpr std::array<double, 2> kCubic = {
      0x1.2b32dc9c2c4aap-13, -0x1.702ad10e79515p-67
  };
  /// Here the sigmoid's argument is still below 43.
  static constexpr double kNear = 25;
  /// Here the sigmoid's argument has passed 1500.
  static constexpr double kReach = 210;
};

/// The bits of 2/pi. The first word is before the point.
inline constexpr std::array<uint64_t, 20> kTwoOverPiWords = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab
};

}  // namespace sd
