// Written by tools/make_coefficients.py: change that script, not this file.
#pragma once

#include <array>

// clang-format off
namespace sd {

template <class T, int Rows>
struct LogExpTables;

template <>
struct LogExpTables<float, 8> {
  static constexpr int kTableBits = 3;
  /// Row j: log2(1 + j/8) - j/8, high and low part.
  static constexpr std::array<float, 16> kLog2Table = {
      0x0p+0F, 0x0p+0F, 0x1.7p-5F, 0x1.a39fbep-19F, 0x1.26ap-4F, -0x1.ed0cbap-20F, 0x1.59dp-4F, 0x1.3e032ep-18F,
      0x1.5cp-4F, 0x1.a39fbep-20F, 0x1.35p-4F, 0x1.1c8f12p-22F, 0x1.d5ep-5F, -0x1.80abfcp-19F, 0x1.054p-5F,
      -0x1.25b3eep-22F
  };
  /// (2 atanh(s) - 2s) / (s^3 ln 2) in s^2 on [0, 0.001041], within 2^-24.1 before rounding.
  static constexpr std::array<float, 2> kLog2Series = {
      0x1.ec709cp-1F, 0x1.27af08p-1F
  };
  /// Row j: 2^(j/8) with j taken from the top bits of its mantissa, and its relative rounding error.
  static constexpr std::array<float, 16> kExp2Table = {
      0x1p+0F, 0x0p+0F, 0x1.f72b84p-1F, -0x1.9c0c22p-27F, 0x1.f06fep-1F, 0x1.125002p-25F, 0x1.ebfdaep-1F,
      -0x1.0a355p-25F, 0x1.ea09e6p-1F, 0x1.26055cp-26F, 0x1.eace54p-1F, 0x1.67a1cap-28F, 0x1.ee89fap-1F,
      -0x1.f9c304p-27F, 0x1.f5818ep-1F, -0x1.a5217cp-28F
  };
  /// (2^r - 1) / r on [-0.0625, 0.0625], within 2^-28.5 before rounding.
  static constexpr std::array<float, 4> kExp2Series = {
      0x1.62e43p-1F, 0x1.ebfbep-3F, 0x1.c6bb7ap-5F, 0x1.3b2fc4p-7F
  };
};

template <>
struct LogExpTables<float, 32> {
  static constexpr int kTableBits = 5;
  /// Row j: about 1 / (1 + j/32), times 2^127.
  static constexpr std::array<float, 32> kInverses = {
      0x1p+127F, 0x1.fp+126F, 0x1.ep+126F, 0x1.d8p+126F, 0x1.c8p+126F, 0x1.b8p+126F, 0x1.bp+126F, 0x1.a8p+126F,
      0x1.98p+126F, 0x1.9p+126F, 0x1.88p+126F, 0x1.8p+126F, 0x1.78p+126F, 0x1.7p+126F, 0x1.68p+126F, 0x1.6p+126F,
      0x1.58p+126F, 0x1.5p+126F, 0x1.48p+126F, 0x1.4p+126F, 0x1.38p+126F, 0x1.38p+126F, 0x1.3p+126F, 0x1.28p+126F,
      0x1.28p+126F, 0x1.2p+126F, 0x1.18p+126F, 0x1.18p+126F, 0x1.1p+126F, 0x1.1p+126F, 0x1.08p+126F, 0x1p+126F
  };
  /// Row j: log2(1 / inverse j) - j/32, high and low part.
  static constexpr std::array<float, 64> kLog2Table = {
      0x0p+0F, 0x0p+0F, 0x1.ddp-7F, -0x1.acd89ap-19F, 0x1.f58p-6F, 0x1.25b3eep-22F, 0x1.82cp-6F, 0x1.ae8f3p-20F,
      0x1.59p-5F, -0x1.1eb002p-18F, 0x1.ff2p-5F, -0x1.858p-19F, 0x1.d8p-5F, -0x1.3ab7cep-18F, 0x1.b4ep-5F,
      0x1.4d8fc6p-24F, 0x1.3dcp-4F, -0x1.134c4ep-20F, 0x1.32cp-4F, 0x1.ed0cbap-19F, 0x1.2a2p-4F, 0x1.80abfcp-18F,
      0x1.24p-4F, -0x1.a39fbep-20F, 0x1.206p-4F, 0x1.dc2d46p-18F, 0x1.1f8p-4F, -0x1.40358ep-19F, 0x1.216p-4F,
      -0x1.5a32c2p-20F, 0x1.263p-4F, -0x1.3e032ep-18F, 0x1.2ep-4F, 0x1.408c78p-18F, 0x1.391p-4F, 0x1.5db83ap-20F,
      0x1.477p-4F, 0x1.e3263p-18F, 0x1.596p-4F, 0x1.ed0cbap-20F, 0x1.6fp-4F, -0x1.eac382p-20F, 0x1.dep-5F,
      -0x1.eac382p-20F, 0x1.088p-4F, -0x1.6b9026p-19F, 0x1.261p-4F, 0x1.0e9258p-18F, 0x1.4c2p-5F, 0x1.0e9258p-18F,
      0x1.9p-5F, -0x1.a39fbep-19F, 0x1.dcep-5F, 0x1.3b992cp-18F, 0x1.b9cp-6F, 0x1.3b992cp-18F, 0x1.338p-5F,
      0x1.20a6dep-21F, 0x1.9cp-8F, 0x1.20a6dep-21F, 0x1.28cp-6F, -0x1.a6eb1ep-18F, 0x1p-5F, 0x0p+0F
  };
  /// (ln(1 + r) / (2r - r^2) - 1/2) / (r^2 ln 2) on [-0.02344, 0.02271], within 2^-28.5 before rounding.
  static constexpr std::array<float, 4> kLog2Series = {
      0x1.ec709ep-3F, -0x1.ec708ep-5F, 0x1.d3f944p-4F, -0x1.031444p-4F
  };
  /// Row j: 2^(j/32) with j taken from the top bits of its mantissa, and its relative rounding error.
  static constexpr std::array<float, 64> kExp2Table = {
      0x1p+0F, 0x0p+0F, 0x1.fd9b0ep-1F, -0x1.947414p-25F, 0x1.fb5586p-1F, 0x1.8d96d4p-25F, 0x1.f9301ep-1F,
      -0x1.dda2fcp-25F, 0x1.f72b84p-1F, -0x1.9c0c22p-27F, 0x1.f54874p-1F, -0x1.a2fbb2p-25F, 0x1.f387a6p-1F,
      0x1.964904p-25F, 0x1.f1e9ep-1F, -0x1.2b0dbcp-25F, 0x1.f06fep-1F, 0x1.125002p-25F, 0x1.ef1a74p-1F,
      -0x1.cde8cep-26F, 0x1.edea64p-1F, 0x1.370be4p-25F, 0x1.ece086p-1F, 0x1.336de2p-30F, 0x1.ebfdaep-1F,
      -0x1.0a355p-25F, 0x1.eb42b6p-1F, -0x1.c541b4p-26F, 0x1.eab07ep-1F, -0x1.00d8acp-27F, 0x1.ea47ecp-1F,
      -0x1.6cb284p-25F, 0x1.ea09e6p-1F, 0x1.26055cp-26F, 0x1.e9f75ep-1F, 0x1.8b2bb8p-26F, 0x1.ea1148p-1F,
      -0x1.05cb44p-25F, 0x1.ea589ap-1F, -0x1.1c2142p-26F, 0x1.eace54p-1F, 0x1.67a1cap-28F, 0x1.eb737cp-1F,
      -0x1.348e56p-25F, 0x1.ec4918p-1F, 0x1.a3b5e4p-28F, 0x1.ed503cp-1F, -0x1.0b7ec8p-25F, 0x1.ee89fap-1F,
      -0x1.f9c304p-27F, 0x1.eff77p-1F, -0x1.e4c886p-26F, 0x1.f199bep-1F, -0x1.6961b4p-28F, 0x1.f3720ep-1F,
      -0x1.b5151ep-28F, 0x1.f5818ep-1F, -0x1.a5217cp-28F, 0x1.f7c974p-1F, -0x1.ab7132p-26F, 0x1.fa4afap-1F,
      0x1.61428ep-28F, 0x1.fd0766p-1F, -0x1.2ad5f8p-27F
  };
  /// (2^r - 1) / r on [-0.01562, 0.01562], within 2^-26.7 before rounding.
  static constexpr std::array<float, 3> kExp2Series = {
      0x1.62e43p-1F, 0x1.ebfcccp-3F, 0x1.c6b11p-5F
  };
};

template <>
struct LogExpTables<double, 16> {
  static constexpr int kTableBits = 4;
  /// Row j: log2(1 + j/16) - j/16, high and low part.
  static constexpr std::array<double, 32> kLog2Table = {
      0x0p+0, 0x0p+0, 0x1.98fdbeb24p-6, 0x1.3167ccc538261p-44, 0x1.70068e7ef8p-5, -0x1.2f0c0bfe9dbecp-44,
      0x1.ef05ae4098p-5, 0x1.0144751b3314fp-44, 0x1.269e12f348p-4, -0x1.1d406db502403p-44, 0x1.46eea247c4p-4,
      0x1.c22d2cad415aep-44, 0x1.59d4f80cbcp-4, -0x1.7c407050799bfp-44, 0x1.6082806b1cp-4, 0x1.532c412ba94dbp-44,
      0x1.5c01a39fbcp-4, 0x1.6879fa00b120ap-44, 0x1.4d3c25e68cp-4, 0x1.c57f2495fb7fap-44, 0x1.35004723c4p-4,
      0x1.979a5db68721dp-46, 0x1.1404eadf38p-4, 0x1.cb6f70109b0f1p-47, 0x1.d5d9fd501p-5, 0x1.66cccab240e9p-46,
      0x1.74948f553p-5, 0x1.6d25a5b8a19b2p-44, 0x1.053f6d2608p-5, 0x1.2ce6312ebb81dp-46, 0x1.118d66c4dp-6,
      0x1.395510d1e3f81p-44
  };
  /// (2 atanh(s) - 2s) / (s^3 ln 2) in s^2 on [0, 0.000252], within 2^-56.7 before rounding.
  static constexpr std::array<double, 4> kLog2Series = {
      0x1.ec709dc3a03fdp-1, 0x1.2776c50efc0eap-1, 0x1.a6176141f4fb7p-2, 0x1.486dbcca8a024p-2
  };
  /// Row j: 2^(j/16) with j taken from the top bits of its mantissa, and its relative rounding error.
  static constexpr std::array<double, 32> kExp2Table = {
      0x1p+0, 0x0p+0, 0x1.fb5586cf9890fp-1, 0x1.79aa65d837b6dp-54, 0x1.f72b83c7d517bp-1, -0x1.01b15eaa59348p-55,
      0x1.f387a6e756238p-1, 0x1.68efde3a8a894p-54, 0x1.f06fe0a31b715p-1, 0x1.34d754db0abb6p-55, 0x1.edea64c123422p-1,
      0x1.59f48a72a4c6dp-55, 0x1.ebfdad5362a27p-1, 0x1.690cebb7aafbp-56, 0x1.eab07dd485429p-1, 0x1.063e1e21c5409p-54,
      0x1.ea09e667f3bcdp-1, -0x1.3b3efbf5e2228p-54, 0x1.ea11473eb0187p-1, -0x1.b32dcb94da51dp-56, 0x1.eace5422aa0dbp-1,
      0x1.db72fc1f0eab4p-55, 0x1.ec49182a3f09p-1, 0x1.1affc2b91ce27p-56, 0x1.ee89f995ad3adp-1, 0x1.c1a7792cb3387p-55,
      0x1.f199bdd85529cp-1, 0x1.36eae30af0cb3p-56, 0x1.f5818dcfba487p-1, 0x1.4a385a63d07a7p-56, 0x1.fa4afa2a490dap-1,
      -0x1.ff7128fd391fp-55
  };
  /// (2^r - 1) / r on [-0.03125, 0.03125], within 2^-60.5 before rounding.
  static constexpr std::array<double, 7> kExp2Series = {
      0x1.62e42fefa39efp-1, 0x1.ebfbdff82c594p-3, 0x1.c6b08d704a0c1p-5, 0x1.3b2ab6fb09b31p-7, 0x1.5d87fe7846d2ep-10,
      0x1.430a49610efc6p-13, 0x1.ffcd7ad984498p-17
  };
};

template <>
struct LogExpTables<double, 64> {
  static constexpr int kTableBits = 6;
  /// Row j: log2(1 + j/64) - j/64, high and low part.
  static constexpr std::array<double, 128> kLog2Table = {
      0x0p+0, 0x0p+0, 0x1.b9e5a170cp-8, -0x1.6eb3ac8ec0ef7p-45, 0x1.aeb4dd63cp-7, -0x1.3c6764fc87b4ap-48,
      0x1.3ace27e8ap-6, 0x1.f9ab3cf74babap-44, 0x1.98fdbeb24p-6, 0x1.3167ccc538261p-44, 0x1.f210902b7p-6,
      -0x1.4459c4d3a591bp-44, 0x1.23162336ap-5, -0x1.871a7610e40bdp-45, 0x1.4aba789e28p-5, 0x1.c343ea3e580ebp-44,
      0x1.70068e7ef8p-5, -0x1.2f0c0bfe9dbecp-44, 0x1.930af40bcp-5, 0x1.d97ee9124773bp-46, 0x1.b3d78b6d38p-5,
      0x1.927dfc23d978p-44, 0x1.d27b930c98p-5, -0x1.a40dc2d2a6bf7p-45, 0x1.ef05ae4098p-5, 0x1.0144751b3314fp-44,
      0x1.04c1f6b4c4p-4, -0x1.228d3da3e961bp-44, 0x1.1101eac38p-4, 0x1.ce60916e52e91p-44, 0x1.1c4933a934p-4,
      -0x1.0993376649b5p-45, 0x1.269e12f348p-4, -0x1.1d406db502403p-44, 0x1.30068e7ef4p-4, 0x1.a1e7e802c4828p-44,
      0x1.3888736744p-4, -0x1.90d43956fa5d8p-45, 0x1.402958c588p-4, -0x1.d5e6a8a4fb059p-45, 0x1.46eea247c4p-4,
      0x1.c22d2cad415aep-44, 0x1.4cdd829fd8p-4, 0x1.4275f1035e5e8p-48, 0x1.51fafdce2p-4, 0x1.50520a377c7ecp-45,
      0x1.564beb4a58p-4, -0x1.2a606046ad444p-44, 0x1.59d4f80cbcp-4, -0x1.7c407050799bfp-44, 0x1.5c9aa879d4p-4,
      0x1.3483146784bd2p-44, 0x1.5ea15a32cp-4, 0x1.b3b3864c60011p-44, 0x1.5fed45cbccp-4, 0x1.7f33943464056p-45,
      0x1.6082806b1cp-4, 0x1.532c412ba94dbp-44, 0x1.6064fd50f4p-4, -0x1.5e30f52d6ae75p-44, 0x1.5f988f4ae8p-4,
      0x1.bc76a2753b99bp-50, 0x1.5e20ea1394p-4, -0x1.bfbf899cf2b3cp-48, 0x1.5c01a39fbcp-4, 0x1.6879fa00b120ap-44,
      0x1.593e355a5p-4, -0x1.ac9bca36fd02ep-44, 0x1.55d9fd501p-4, 0x1.66cccab240e9p-45, 0x1.51d83f4c34p-4,
      0x1.54b383b0e8a55p-44, 0x1.4d3c25e68cp-4, 0x1.c57f2495fb7fap-44, 0x1.4808c38454p-4, 0x1.f1bbd2926f164p-46,
      0x1.4241134c5p-4, -0x1.661e393a16b95p-44, 0x1.3be7fa0f04p-4, 0x1.aeb8cb1ac05cdp-45, 0x1.35004723c4p-4,
      0x1.979a5db68721dp-46, 0x1.2d8cb53b0cp-4, 0x1.49d97df07e357p-45, 0x1.258feb2704p-4, -0x1.5872350f805d6p-46,
      0x1.1d0c7c9a8p-4, 0x1.7204f55bbf90dp-44, 0x1.1404eadf38p-4, 0x1.cb6f70109b0f1p-47, 0x1.0a7ba58378p-4,
      -0x1.d2fe4574e09b9p-47, 0x1.00730bp-4, 0x1.667f21fa8423fp-44, 0x1.ebdad2acb8p-5, -0x1.050809db75676p-44,
      0x1.d5d9fd501p-5, 0x1.66cccab240e9p-46, 0x1.bee7f38e18p-5, 0x1.ed0798d1aa217p-49, 0x1.a708f58018p-5,
      -0x1.964190e41bca7p-44, 0x1.8e4126bcc8p-5, 0x1.af5e9bb5386c2p-47, 0x1.74948f553p-5, 0x1.6d25a5b8a19b2p-44,
      0x1.5a071cc68p-5, -0x1.924ae921f7ecap-45, 0x1.3e9ca2e1ap-5, 0x1.54cda62d3926ep-47, 0x1.2258dca93p-5,
      0x1.8b1aff71c8605p-44, 0x1.053f6d2608p-5, 0x1.2ce6312ebb81dp-46, 0x1.cea7c065dp-6, 0x1.077f1f5f0cc83p-44,
      0x1.9133567ffp-6, -0x1.49d0cc62a295ep-44, 0x1.52285c1cp-6, 0x1.401fbaaa67e3cp-45, 0x1.118d66c4dp-6,
      0x1.395510d1e3f81p-44, 0x1.9ed1c6ceap-7, 0x1.507d6dc1f27efp-45, 0x1.17822f3c2p-7, -0x1.aab1b2a41b09p-45,
      0x1.1a708bbep-8, 0x1.19b14945cf6bap-44
  };
  /// (2 atanh(s) - 2s) / (s^3 ln 2) in s^2 on [0, 1.538e-05], within 2^-54.6 before rounding.
  static constexpr std::array<double, 3> kLog2Series = {
      0x1.ec709dc3a03fep-1, 0x1.2776c50e9bf56p-1, 0x1.a61952f8c6674p-2
  };
  /// Row j: 2^(j/64) with j taken from the top bits of its mantissa, and its relative rounding error.
  static constexpr std::array<double, 128> kExp2Table = {
      0x1p+0, 0x0p+0, 0x1.fec9a3e778061p-1, -0x1.160139cd8dc5dp-56, 0x1.fd9b0d3158574p-1, 0x1.cd2523567f613p-55,
      0x1.fc74518759bc8p-1, 0x1.0f74e61e6c861p-57, 0x1.fb5586cf9890fp-1, 0x1.79aa65d837b6dp-54, 0x1.fa3ec32d3d1a2p-1,
      0x1.ebe3d702f9cd1p-60, 0x1.f9301d0125b51p-1, -0x1.556522a2fbd0ep-54, 0x1.f829aaea92dep-1, -0x1.1c923b9d5f416p-54,
      0x1.f72b83c7d517bp-1, -0x1.01b15eaa59348p-55, 0x1.f635beb6fcb75p-1, 0x1.b898c3f1353bfp-55, 0x1.f54873168b9aap-1,
      0x1.aecf73e3a2f6p-54, 0x1.f463b88628cd6p-1, 0x1.a6f4144a6c38dp-55, 0x1.f387a6e756238p-1, 0x1.68efde3a8a894p-54,
      0x1.f2b4565e27cddp-1, 0x1.0472b981fe7f2p-55, 0x1.f1e9df51fdee1p-1, 0x1.2f7e16d09ab31p-55, 0x1.f1285a6e4030bp-1,
      0x1.b3782720c0ab4p-55, 0x1.f06fe0a31b715p-1, 0x1.34d754db0abb6p-55, 0x1.efc08b26416ffp-1, 0x1.fdd395dd3f84ap-55,
      0x1.ef1a7373aa9cbp-1, -0x1.24aedcc4b5068p-54, 0x1.ee7db34e59ff7p-1, -0x1.1d1e83e9436d2p-56, 0x1.edea64c123422p-1,
      0x1.59f48a72a4c6dp-55, 0x1.ed60a21f72e2ap-1, -0x1.8a78f4817895bp-58, 0x1.ece086061892dp-1, 0x1.363ed60c2ac11p-59,
      0x1.ec6a2b5c13cdp-1, 0x1.ecce1daa10379p-57, 0x1.ebfdad5362a27p-1, 0x1.690cebb7aafbp-56, 0x1.eb9b2769d2ca7p-1,
      -0x1.f94340071a38ep-55, 0x1.eb42b569d4f82p-1, -0x1.8dec6bd0f385fp-56, 0x1.eaf4736b527dap-1, 0x1.3350518fdd78ep-54,
      0x1.eab07dd485429p-1, 0x1.063e1e21c5409p-54, 0x1.ea76f15ad2148p-1, 0x1.432e62b64c035p-54, 0x1.ea47eb03a5585p-1,
      -0x1.c33c53bef4da8p-55, 0x1.ea23882552225p-1, -0x1.3cedd78565858p-54, 0x1.ea09e667f3bcdp-1,
      -0x1.3b3efbf5e2228p-54, 0x1.e9fb23c651a2fp-1, -0x1.367efb86da9eep-57, 0x1.e9f75e8ec5f74p-1,
      -0x1.81f647e5a3ecfp-56, 0x1.e9feb564267c9p-1, -0x1.619321e55e68ap-55, 0x1.ea11473eb0187p-1,
      -0x1.b32dcb94da51dp-56, 0x1.ea2f336cf4e62p-1, 0x1.5ebe1abd66c55p-57, 0x1.ea589994cce13p-1, -0x1.369b6f13b3734p-54,
      0x1.ea8d99b4492edp-1, -0x1.4d450d872576ep-54, 0x1.eace5422aa0dbp-1, 0x1.db72fc1f0eab4p-55, 0x1.eb1ae99157736p-1,
      0x1.bf68359f35f44p-56, 0x1.eb737b0cdc5e5p-1, -0x1.da9b88b6c1e29p-58, 0x1.ebd829fde4e5p-1, -0x1.2434322f4f9aap-54,
      0x1.ec49182a3f09p-1, 0x1.1affc2b91ce27p-56, 0x1.ecc667b5de565p-1, -0x1.7c50422622263p-55, 0x1.ed503b23e255dp-1,
      -0x1.1bbd1d3bcbb15p-54, 0x1.ede6b5579fdbfp-1, 0x1.469846e735ab3p-55, 0x1.ee89f995ad3adp-1, 0x1.c1a7792cb3387p-55,
      0x1.ef3a2b84f15fbp-1, -0x1.5c3d956dcaebap-58, 0x1.eff76f2fb5e47p-1, -0x1.8d6f438ad9334p-57, 0x1.f0c1e904bc1d2p-1,
      0x1.4ffd70a5fddcdp-56, 0x1.f199bdd85529cp-1, 0x1.36eae30af0cb3p-56, 0x1.f27f12e57d14bp-1, 0x1.4e08fd10959acp-55,
      0x1.f3720dcef9069p-1, 0x1.76b2c6c921968p-57, 0x1.f472d4a07897cp-1, -0x1.fad5d3ffffa6fp-55, 0x1.f5818dcfba487p-1,
      0x1.4a385a63d07a7p-56, 0x1.f69e603db3285p-1, 0x1.e5a50d5c192acp-55, 0x1.f7c97337b9b5fp-1, -0x1.2d52107b43e1fp-55,
      0x1.f902ee78b3ff6p-1, 0x1.4b604603a88d3p-56, 0x1.fa4afa2a490dap-1, -0x1.ff7128fd391fp-55, 0x1.fba1bee615a27p-1,
      0x1.ec3bc41aa2008p-55, 0x1.fd0765b6e454p-1, 0x1.a64a931d185eep-55, 0x1.fe7c1819e90d8p-1, 0x1.7893b4d91cd9dp-56
  };
  /// (2^r - 1) / r on [-0.007812, 0.007812], within 2^-51.7 before rounding.
  static constexpr std::array<double, 5> kExp2Series = {
      0x1.62e42fefa39efp-1, 0x1.ebfbdff82ac52p-3, 0x1.c6b08d70496c1p-5, 0x1.3b2ad0385b409p-7, 0x1.5d8812769edd1p-10
  };
};

}  // namespace sd
