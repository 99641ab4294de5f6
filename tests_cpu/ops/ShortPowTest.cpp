// Pow with an exponent of one element, which has short forms, against MPFR and against an array of exponents.
#include <cmath>

#include "support/Accuracy.h"
#include "support/PowOracle.h"

namespace sd::test {
namespace {

const Args kOnlyDx{.b = {1, 0}};

/// Any base, but often one whose power or slope is near an end of the range, where a short form's parts are too.
Value baseFor(Random& random, DataType type, Value y) {
  const auto [digits, maxExponent] = formatOf(type);
  const Value sign = y == std::floor(y) || random.chance(0.02) ? random.sign() : 1;
  if (random.chance(0.5)) return sign * random.magnitude(-2, 2);
  if (random.chance(0.4)) return sign * std::abs(random.anyOf(type));
  const Value power = std::max(1.0L, std::abs(y - random.between(0, 1)));
  const Value size = std::exp2(random.sign() * random.uniform(maxExponent - digits - 8, maxExponent + digits) / power);
  return sign * std::clamp(size, ulpAt(type, 0), highestOf(type));
}

class ShortPow : public testing::TestWithParam<double> {};

TEST_P(ShortPow, IsWithinOneUlp) {
  const Value y = GetParam();
  const Sampler sample = [=](Random& random, DataType type) { return Values{baseFor(random, type, y), y}; };
  for (const DataType type : {ALL_FLOATS}) {
    const bool rounded = sizeOf(type) > 2 && (y == 2 || y == 0.5 || y == -1);
    expectAccuracy({"Pow", {}, 1}, type, {.ulps = rounded ? 0.5 : 1}, 3000, sample, exactPower);
  }
}

TEST_P(ShortPow, HasDxWithinItsBound) {
  const Value y = GetParam();
  const Sampler sample = [=](Random& random, DataType type) {
    return Values{baseFor(random, type, y), y, random.chance(0.6) ? random.uniform(-2, 2) : random.anyOf(type)};
  };
  const Oracle exactDx = [](const Values& inputs) { return Values{exactPowGradients(inputs)[0]}; };
  for (const DataType type : {ALL_FLOATS}) {
    expectAccuracy({"Pow_bp", kOnlyDx, 1}, type, powGradientBound(type), 3000, sample, exactDx);
  }
}

TEST_P(ShortPow, KeepsTheSpecialValuesOfTheGeneralPath) {
  for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE}) {
    const Values specials = specialValues(type);
    const auto count = static_cast<Long>(specials.size());
    const NDArray x = arrayOf(type, {count, 1}, specials).broadcastTo({count, count});
    const NDArray g = arrayOf(type, {count, count}, specials);
    const NDArray one = arrayOf(type, {1, 1}, {GetParam()});
    const NDArray many = arrayOf(type, {count}, {GetParam()});
    forEachInstructionSet([&] {
      for (const char* op : {"Pow", "PowDerivative"}) {
        EXPECT_TRUE(matches(evaluate(op, {x, one})[0], evaluate(op, {x, many})[0], 4)) << op;
      }
      EXPECT_TRUE(matches(evaluate("Pow_bp", {x, one, g}, kOnlyDx)[0], evaluate("Pow_bp", {x, many, g})[0], 4));
      EXPECT_TRUE(matches(evaluate("PowDerivative", {x, one})[0],
                          evaluate("Pow_bp", {x, one, arrayOf(type, {count, count}, {1})}, kOnlyDx)[0]));
    });
  }
}

TEST_P(ShortPow, IsExactWhereTheResultIsRepresentable) {
  for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE}) {
    Values bases;
    Values expected;
    for (int root = -300; root < 300; ++root) {
      for (const int scale : {0, -4, 12, -18, -36, -48, -128, -264}) {
        const Value x = std::ldexp(GetParam() == std::floor(GetParam()) ? root : root * root, scale);
        const Value exact = exactPower({x, GetParam()})[0];
        if (castTo(type, x) != x || castTo(type, exact) != exact || !isExactPower(x, GetParam(), exact)) continue;
        bases.push_back(x);
        expected.push_back(exact);
      }
    }
    const Extents shape{static_cast<Long>(bases.size())};
    ASSERT_GT(bases.size(), 30);
    forEachInstructionSet([&] {
      EXPECT_TRUE(matches(evaluate("Pow", {arrayOf(type, shape, bases), arrayOf(type, {}, {GetParam()})})[0],
                          arrayOf(type, shape, expected)));
    });
  }
}

TEST_P(ShortPow, HasTheSameBitsInEveryLayoutAndInPlace) {
  Random random(2);
  Values bases(1009);
  for (Value& base : bases) base = baseFor(random, DataType::FLOAT32, GetParam());
  const NDArray x = arrayOf(DataType::FLOAT32, {37, 1009}, bases);
  const NDArray y = arrayOf(DataType::DOUBLE, {}, {GetParam()});
  const NDArray expected = evaluate("Pow", {x.slice(0, 0, 1), y})[0].broadcastTo({37, 1009});
  for (const Layout layout : kLayouts) {
    const NDArray laidOut = inLayout(x, layout, random);
    exec("Pow", {laidOut, inLayout(y, layout, random)}, {laidOut});
    EXPECT_TRUE(matches(laidOut, expected));
  }
}

// The last three have no short form.
INSTANTIATE_TEST_SUITE_P(All, ShortPow,
                         testing::Values(-4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8, 2.5, -5, 9));

}  // namespace
}  // namespace sd::test
