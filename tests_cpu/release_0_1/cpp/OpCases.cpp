#include "OpCases.h"

#include <numbers>

namespace release {

#define OP(NAME) #NAME, std::make_shared < sd::ops::NAME>()

const std::vector<OpCase>& opCases() {
  using std::numbers::e;
  using std::numbers::ln2;
  // Q(1, 2) and its slope in a. Their bound is a relative 1e-12.
  constexpr double kTail = 0.1353352832366127;
  constexpr double kSlope = kTail * (ln2 + std::numbers::egamma) + 0.04890051070806112;
  constexpr double kGammaUlps = 4504;
  const std::vector<Values> truths{{0, 0, 2, 2}, {0, 2, 0, 2}};

  static const std::vector<OpCase> cases{
      {OP(add), {{-7}, {4}}, {{-3}}},
      {OP(add_bp), {{-7, 1}, {4}, {2, 3}}, {{2, 3}, {5}}},
      {OP(subtract), {{-7}, {4}}, {{-11}}},
      {OP(subtract_bp), {{-7}, {4}, {2}}, {{2}, {-2}}},
      {OP(reversesubtract), {{-7}, {4}}, {{11}}},
      {OP(reversesubtract_bp), {{-7}, {4}, {2}}, {{-2}, {2}}},
      {OP(multiply), {{-7}, {4}}, {{-28}}},
      {OP(multiply_bp), {{-7}, {4}, {2}}, {{8}, {-14}}},
      {OP(squaredsubtract), {{-7}, {4}}, {{121}}, 3},
      {OP(squaredsubtract_bp), {{-7}, {4}, {2}}, {{-44}, {44}}, 3},
      {OP(divide), {{-7}, {4}}, {{-1.75}}},
      {OP(divide_bp), {{-7}, {4}, {2}}, {{0.5}, {0.875}}, 3},
      {OP(reversedivide), {{4}, {-7}}, {{-1.75}}},
      {OP(reversedivide_bp), {{4}, {-7}, {2}}, {{0.875}, {0.5}}, 3},
      {OP(realdiv), {{-7}, {4}}, {{-1.75}}},
      {OP(realdiv_bp), {{-7}, {4}, {2}}, {{0.5}, {0.875}}, 3},
      {OP(divide_no_nan), {{-7}, {4, 0}}, {{-1.75, 0}}},
      {OP(divide_no_nan_bp), {{-7, -7}, {4, 0}, {2, 2}}, {{0.5, 0}, {0.875, 0}}, 3},
      {OP(floordiv), {{-7}, {4}}, {{-2}}},
      {OP(floordiv_bp), {{-7}, {4}, {2}}, {{0}, {0}}},
      {OP(truncatediv), {{-7}, {4}}, {{-1}}},
      {OP(truncatediv_bp), {{-7}, {4}, {2}}, {{0}, {0}}},
      {OP(floormod), {{-9}, {4}}, {{3}}},
      {OP(floormod_bp), {{-9}, {4}, {2}}, {{2}, {6}}, 2},
      {OP(mod), {{-9}, {4}}, {{3}}},
      {OP(mod_bp), {{-9}, {4}, {2}}, {{2}, {6}}, 2},
      {OP(reversemod), {{4}, {-9}}, {{3}}},
      {OP(reversemod_bp), {{4}, {-9}, {2}}, {{6}, {2}}, 2},
      {OP(maximum), {{-7, 5}, {4}}, {{4, 5}}},
      {OP(maximum_bp), {{-7, 4}, {4}, {2, 6}}, {{0, 3}, {5}}},
      {OP(minimum), {{-7, 5}, {4}}, {{-7, 4}}},
      {OP(minimum_bp), {{-7, 4}, {4}, {2, 6}}, {{2, 3}, {3}}},
      {OP(assign), {{-7, 5}, {4}}, {{4, 4}}},
      {OP(assign_bp), {{-7}, {4}, {2}}, {{0}, {2}}},
      {OP(Pow), {{2, 9}, {3, 0.5}}, {{8, 3}}},
      {OP(Pow_bp), {{2}, {3}, {2}}, {{24}, {16 * ln2}}, 4},
      {OP(PowDerivative), {{2}, {3}}, {{12}}, 4},
      {OP(tf_atan2), {{1}, {2}}, {{0.4636476090008061}}, 2},
      {OP(tf_atan2_bp), {{1}, {2}, {2}}, {{0.8}, {-0.4}}, 4},
      {OP(igamma), {{1}, {2}}, {{1 - kTail}}, kGammaUlps},
      {OP(igamma_bp), {{1}, {2}, {2}}, {{-2 * kSlope}, {2 * kTail}}, kGammaUlps},
      {OP(igammac), {{1}, {2}}, {{kTail}}, kGammaUlps},
      {OP(igammac_bp), {{1}, {2}, {2}}, {{2 * kSlope}, {-2 * kTail}}, kGammaUlps},

      {OP(equals), truths, {{1, 0, 0, 1}}},
      {OP(not_equals), truths, {{0, 1, 1, 0}}},
      {OP(less), truths, {{0, 1, 0, 0}}},
      {OP(less_equal), truths, {{1, 1, 0, 1}}},
      {OP(greater), truths, {{0, 0, 1, 0}}},
      {OP(greater_equal), truths, {{1, 0, 1, 1}}},
      {OP(boolean_and), truths, {{0, 0, 0, 1}}},
      {OP(boolean_or), truths, {{0, 1, 1, 1}}},
      {OP(boolean_xor), truths, {{0, 1, 1, 0}}},

      {OP(identity), {{-3}}, {{-3}}},
      {OP(identity_bp), {{-3}, {2}}, {{2}}},
      {OP(neg), {{-3, 1}}, {{3, -1}}},
      {OP(neg_bp), {{-3}, {2}}, {{-2}}},
      {OP(abs), {{-3, 1}}, {{3, 1}}},
      {OP(abs_bp), {{-3, 0, 1}, {2, 2, 2}}, {{-2, 0, 2}}},
      {OP(square), {{-3}}, {{9}}},
      {OP(square_bp), {{-3}, {2}}, {{-12}}, 2},
      {OP(sqrt), {{16}}, {{4}}},
      {OP(sqrt_bp), {{16}, {2}}, {{0.25}}, 2},
      {OP(exp), {{1}}, {{e}}, 1},
      {OP(exp_bp), {{1}, {2}}, {{2 * e}}, 2},
      {OP(expm1), {{1}}, {{1.718281828459045235}}, 2},
      {OP(expm1_bp), {{1}, {2}}, {{2 * e}}, 2},
      {OP(log), {{2}}, {{ln2}}, 1},
      {OP(log_bp), {{8}, {2}}, {{0.25}}, 1},
      {OP(log1p), {{1}}, {{ln2}}, 1},
      {OP(log1p_bp), {{7}, {2}}, {{0.25}}, 2},
      {OP(sigmoid), {{1}}, {{0.731058578630004879}}, 3},
      {OP(sigmoid_bp), {{1}, {2}}, {{0.393223866482963705}}, 5},
      {OP(cast), {{-2.75, 300}}, {{-2, 127}}, 0, {}, {7}},
      {OP(cast_bp), {{-3}, {2}}, {{2}}},

      {OP(select), {{1, 0}, {3, 4}, {5}}, {{3, 5}}},
      {OP(select_bp), {{1, 0}, {3, 4}, {5}, {2, 6}}, {{2, 0}, {6}}},
      {OP(reduce_sum), {{1, 2, 6}}, {{9}}, 0, {}, {-1}},
      {OP(reduce_sum_bp), {{1, 6}, {3}}, {{3, 3}}, 0, {1}, {0}},
      {OP(reduce_mean), {{1, 2, 6}}, {{3}}, 0, {}, {2147483647}},
      {OP(reduce_mean_bp), {{1, 6}, {3}}, {{1.5, 1.5}}, 0, {1}, {0}},
      {OP(percentile), {{8, 1, 4, 2}}, {{4}}, 0, {40, 1}, {0}},
      {OP(meshgrid), {{1, 2}, {3, 4}}, {{1, 1, 2, 2}, {3, 4, 3, 4}}, 0, {}, {0}},
  };
  return cases;
}

}  // namespace release
