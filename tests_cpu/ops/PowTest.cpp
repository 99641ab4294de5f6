// Pow and its gradients against MPFR, over the whole range.
#include <algorithm>
#include <cmath>

#include "support/Accuracy.h"
#include "support/PowOracle.h"

namespace sd::test {
namespace {

constexpr std::array kWideFloats{DataType::FLOAT32, DataType::DOUBLE};

/// The exponent that takes x to about 2^power.
Values reaching(DataType type, Value x, Value power) {
  x = castTo(type, x);
  return {x, x == 1 ? 1 : power / std::log2(x)};
}

Value anyResultExponent(Random& random, DataType type) {
  const auto [digits, maxExponent] = formatOf(type);
  return random.uniform(-maxExponent - digits, maxExponent + 1);
}

std::vector<Region> regions() {
  return {
      {"Everyday",
       [](Random& r, DataType) {
         return Values{r.uniform(0, 10), r.uniform(-8, 8)};
       }},
      {"AnyBase", [](Random& r, DataType t) { return reaching(t, std::abs(r.anyOf(t)), anyResultExponent(r, t)); }},
      {"BasesNearOneWithHugeExponents",
       [](Random& r, DataType t) {
         const Value x = 1 + r.sign() * r.magnitude(-formatOf(t).digits, -2);
         return reaching(t, x, anyResultExponent(r, t));
       }},
      {"EdgesOfTheTableRowsAroundOne",
       [](Random& r, DataType t) {
         const Value x = 1 + r.uniform(-1, 1) * r.pick({0.03, 0.07, 0.2});
         return reaching(t, x, r.sign() * r.uniform(0.9, 1) * formatOf(t).maxExponent);
       }},
      {"SubnormalBases",
       [](Random& r, DataType t) {
         return Values{ulpAt(t, 0) * r.magnitude(0, formatOf(t).digits), r.uniform(-1.1, 1.1)};
       }},
      {"SubnormalResults",
       [](Random& r, DataType t) {
         const Value x = r.magnitude(-4, 4);
         return reaching(t, x, 3 - formatOf(t).maxExponent - r.uniform(0, formatOf(t).digits + 3));
       }},
      {"EdgeOfOverflow",
       [](Random& r, DataType t) {
         const Value x = r.magnitude(-20, 20);
         return reaching(t, x, formatOf(t).maxExponent + r.uniform(-1, 1) * r.magnitude(-formatOf(t).digits, 0));
       }},
      {"NegativeBases",
       [](Random& r, DataType) {
         return Values{-r.magnitude(-6, 6), std::rint(r.uniform(-30, 30))};
       }},
      {"RoundExponents",
       [](Random& r, DataType t) {
         return Values{std::abs(r.anyOf(t)), r.pick({2.0, 0.5, 1.0, -1.0, 3.0, -0.5})};
       }},
      {"AnyBits",
       [](Random& r, DataType t) {
         return Values{r.anyOf(t), r.anyOf(t)};
       }},
  };
}

class PowRegion : public testing::TestWithParam<Region> {};

TEST_P(PowRegion, IsWithinOneUlp) {
  for (const DataType type : {ALL_FLOATS})
    expectAccuracy({"Pow"}, type, {.ulps = 1}, 6000, GetParam().sample, exactPower);
}

TEST_P(PowRegion, GradientsAreWithinTheirBound) {
  const Sampler withG = [](Random& random, DataType type) {
    Values inputs = GetParam().sample(random, type);
    inputs[0] = std::clamp(inputs[0], lowestOf(type), highestOf(type));
    inputs[1] = std::clamp(inputs[1], lowestOf(type), highestOf(type));
    if (castTo(type, inputs[0]) == 0) inputs[0] = 1;
    inputs.push_back(random.uniform(-2, 2));
    return inputs;
  };
  for (const DataType type : {ALL_FLOATS})
    expectAccuracy({"Pow_bp"}, type, powGradientBound(type), 3000, withG, exactPowGradients);
}

INSTANTIATE_TEST_SUITE_P(All, PowRegion, testing::ValuesIn(regions()),
                         [](const auto& test) { return test.param.name; });

TEST(PowGradients, StayFiniteWhenThePowerAloneDoesNot) {
  const Sampler sample = [](Random& random, DataType type) {
    const Value g = random.anyOf(type);
    const Value x = random.chance(0.5) ? std::abs(random.anyOf(type)) : 1 + random.uniform(-0.3, 0.3);
    const Value shift = random.chance(0.5) ? std::log2(x) : 0;
    Values inputs = reaching(type, x, anyResultExponent(random, type) - std::log2(std::abs(g)) + shift);
    inputs.push_back(g);
    return inputs;
  };
  for (const DataType type : kWideFloats)
    expectAccuracy({"Pow_bp"}, type, powGradientBound(type), 20000, sample, exactPowGradients);
}

TEST(PowGradients, AreAccurateWhereTheShortPathEnds) {
  const Sampler sample = [](Random& random, DataType type) {
    const Value fifth = formatOf(type).maxExponent / 5.0L;
    const Value x = random.chance(0.5) ? random.magnitude(-1.1 * fifth, 1.1 * fifth) : random.uniform(0.85, 1.2);
    const Value power =
        random.sign() * (random.chance(0.7) ? random.uniform(3.3, 4.1) * fifth : random.magnitude(-fifth, 0));
    Values inputs = reaching(type, x, power);
    const Value weight = random.sign() * random.uniform(2.5, 3.1) * fifth - power;
    inputs.push_back(std::exp2(std::clamp(weight, -4.9 * fifth, 4.9 * fifth)));
    return inputs;
  };
  for (const DataType type : kWideFloats)
    expectAccuracy({"Pow_bp"}, type, powGradientBound(type), 20000, sample, exactPowGradients);
}

TEST(Pow, IsExactWhereTheResultIsRepresentable) {
  for (const DataType type : kWideFloats) {
    Values x;
    Values y;
    Values expected;
    const auto add = [&](Value base, Value exponent) {
      const Value exact = exactPower({base, exponent})[0];
      const bool representable =
          exact != 0 && std::isfinite(exact) && castTo(type, exact) == exact && isExactPower(base, exponent, exact);
      if (castTo(type, base) != base || !representable) return;
      x.push_back(base);
      y.push_back(exponent);
      expected.push_back(exact);
    };
    for (int root = 2; root < 300; ++root) {
      for (int power = 1; power * std::log2(root) < 54; ++power) {
        for (const int scale : {0, -5, -37, -70, 31}) add(std::ldexp(-root, scale), power);
        add(root * root, power / 2.0L);
        add(std::pow(root * 1.0L, 4), power / 4.0L);
      }
    }
    for (int power = -1100; power < 1100; ++power) {
      add(2, power);
      add(0.125, power);
      add(std::ldexp(1.0L, power), -1);
      add(std::ldexp(1.0L, power), 0.75);
    }
    const Extents shape{static_cast<Long>(x.size())};
    ASSERT_GT(x.size(), 3000);
    forEachInstructionSet([&] {
      EXPECT_TRUE(matches(evaluate("Pow", {arrayOf(type, shape, x), arrayOf(type, shape, y)})[0],
                          arrayOf(type, shape, expected)));
    });
  }
}

TEST(Pow, AScalarExponentGivesTheBitsOfAnArrayUnlessItsShortFormIsInexact) {
  Random random(3);
  for (const DataType type : kWideFloats) {
    Values bases = specialValues(type);
    while (bases.size() < 500) bases.push_back(random.magnitude(-8, 8));
    const Values exponents{2, 0.5, 1, -5, 9, 0, 1.7};
    const NDArray x = arrayOf(type, {500, 1}, bases);
    forEachInstructionSet([&] {
      const NDArray together = evaluate("Pow", {x, arrayOf(type, {7}, exponents)})[0];
      for (int column = 0; column < 7; ++column) {
        const NDArray alone = evaluate("Pow", {x, arrayOf(type, {}, {exponents[column]})})[0];
        EXPECT_TRUE(matches(alone, together.slice(1, column, 1))) << exponents[column];
      }
    });
  }
}

TEST(Pow, EqualBasesGiveTheBitsOfMixedOnes) {
  Random random(4);
  for (const DataType type : kWideFloats) {
    Values exponents(600);
    for (Value& exponent : exponents) exponent = random.between(-9, 9) / 4.0L;
    // The last row's ends are equal, but not its middle.
    const NDArray x = arrayOf(type, {5, 1}, {1.7, -3, 0, 1e-30, 2.5}).broadcastTo({5, 600}).dup();
    x.slice(0, 4, 1).slice(1, 100, 2, 300).assign(7);
    const Arrays rows{x, arrayOf(type, {5, 600}, exponents), arrayOf(type, {5, 600}, {1.5})};
    const Arrays columns{rows[0].transpose().dup(), rows[1].transpose().dup(), rows[2].transpose().dup()};
    forEachInstructionSet([&] {
      EXPECT_TRUE(matches(evaluate("Pow", {x, rows[1]})[0], evaluate("Pow", {columns[0], columns[1]})[0].transpose()));
      for (const int i : {0, 1}) {
        EXPECT_TRUE(matches(evaluate("Pow_bp", rows)[i], evaluate("Pow_bp", columns)[i].transpose()));
      }
    });
  }
}

TEST(PowGradients, FollowTheTableAtSpecialValues) {
  struct Row {
    Value x, y, g, dx, dy;
    const char* why;
  };
  const std::vector<Row> rows{
      {0, 2, 3, 0, 0, "0 ln 0 is 0"},
      {0, 1, 3, 3, 0, "the identity has slope 1 at 0"},
      {-0.0L, 1, 3, 3, 0, "also at -0"},
      {0, 0.5, -3, -kInf, 0, "a root is vertical at 0"},
      {0, 0, 3, 0, 0, "x^0 is flat"},
      {0, -1, 3, -kInf, -kInf, "a pole"},
      {-0.0L, -2, -3, -kInf, kInf, "an odd power of -0 is negative"},
      {-0.0L, -1, 3, -kInf, -kInf, "an even power of -0 is positive"},
      {-2, 3, 1, 12, 0, "a whole exponent allows a negative base"},
      {-2, 2, 1, -4, 0, "the slope of an even power is odd"},
      {-2, 0, 1, 0, 0, "x^0 is flat below 0 too"},
      {-2, 0.5, 1, kNaN, kNaN, "outside the domain"},
      {-2, 0.5, 0, 0, 0, "a zero g masks NaN"},
      {0, -1, 0, 0, 0, "a zero g masks infinity"},
      {kNaN, 2, -0.0L, 0, 0, "so does -0"},
      {-1, 0x1p100L, 1, -0x1p100L, 0, "y - 1 is odd although it rounds to y"},
      {kNaN, 0, 1, 0, kNaN, "x^0 is flat whatever x is"},
      {2, 0, kInf, 0, kInf, "whatever g is"},
      {kNaN, 1, 1, 1, kNaN, "NaN^0 is 1"},
      {kNaN, 2, 1, kNaN, kNaN, "NaN spreads from x"},
      {2, kNaN, 1, kNaN, kNaN, "from y"},
      {0, kNaN, 1, kNaN, kNaN, "also at 0"},
      {2, 2, kNaN, kNaN, kNaN, "and from g"},
      {kInf, 2, 1, kInf, kInf, "growth without bound"},
      {kInf, 1, 2, 2, kInf, "the identity at infinity"},
      {kInf, 0.5, 1, 0, kInf, "a root flattens out"},
      {kInf, -1, 1, 0, 0, "the power beats the logarithm"},
      {-kInf, 2, 1, -kInf, 0, "a parabola's left arm"},
      {0.5, kInf, 1, 0, 0, "the power beats the factor y"},
      {0.5, -kInf, 1, -kInf, -kInf, "and overflows the other way"},
      {2, kInf, 1, kInf, kInf, "an infinite exponent"},
      {1, kInf, 1, kInf, 0, "1^y is flat in y"},
  };
  forEachInstructionSet([&] {
    for (const DataType type : kWideFloats) {
      for (const Row& row : rows) {
        const auto filled = [&](Value value) { return arrayOf(type, {67}, {value}); };
        const Arrays out = evaluate("Pow_bp", {filled(row.x), filled(row.y), filled(row.g)});
        EXPECT_TRUE(matches(out[0], filled(row.dx), 0, false)) << "dx: " << row.why;
        EXPECT_TRUE(matches(out[1], filled(row.dy), 0, false)) << "dy: " << row.why;
      }
    }
  });
}

TEST(PowDerivative, IsDxAtAnUpstreamGradientOfOne) {
  for (const DataType type : kWideFloats) {
    const Values specials = specialValues(type);
    const auto count = static_cast<Long>(specials.size());
    const NDArray x = arrayOf(type, {count, 1}, specials).broadcastTo({count, count});
    const NDArray y = arrayOf(type, {count}, specials);
    const NDArray dx = evaluate("Pow_bp", {x, y, arrayOf(type, {count, count}, {1})})[0];
    EXPECT_TRUE(matches(evaluate("PowDerivative", {x, y})[0], dx));
  }
}

}  // namespace
}  // namespace sd::test
