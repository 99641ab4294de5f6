// The incomplete gamma functions against their defining series and continued fraction in MPFR.
#include <algorithm>
#include <cmath>

#include "support/Accuracy.h"
#include "support/Exact.h"

namespace sd::test {
namespace {

Exact density(const Exact& a, const Exact& x) {
  return Exact::of(mpfr_exp, (a - 1) * Exact::of(mpfr_log, x) - x - Exact::of(mpfr_lngamma, a));
}

Exact lowerSeries(const Exact& a, const Exact& x) {
  Exact sum = 0;
  Exact term = x / a;
  for (int n = 1; n < 8 || (term / sum).value() > 0x1p-170L; ++n) {
    sum = sum + term;
    term = term * x / (a + n);
  }
  return sum * density(a, x);
}

/// By Lentz's method.
Exact upperFraction(const Exact& a, const Exact& x) {
  Exact value = x + 1 - a;
  Exact c = value;
  Exact d = 0;
  for (int n = 1;; ++n) {
    const Exact numerator = (a - n) * n;
    const Exact denominator = x - a + (2 * n + 1);
    d = Exact(1) / (denominator + numerator * d);
    c = denominator + numerator / c;
    value = value * c * d;
    if (std::abs((c * d - 1).value()) < 0x1p-170L) return density(a, x) * x / value;
  }
}

bool isUpper(Value a, Value x) { return x > a + 3 * std::sqrt(a) + 8; }

Value exactTail(bool upper, Value a, Value x) {
  const Exact direct = isUpper(a, x) ? upperFraction(a, x) : lowerSeries(a, x);
  return (isUpper(a, x) == upper ? direct : Exact(1) - direct).value();
}

Values exactGradients(const Values& in) {
  const Exact a = in[0];
  const Exact step = std::ldexp(std::min(in[0], 1.0L), -50);
  const Exact rise = isUpper(in[0], in[1]) ? upperFraction(a - step, in[1]) - upperFraction(a + step, in[1])
                                           : lowerSeries(a + step, in[1]) - lowerSeries(a - step, in[1]);
  return {(rise / (step * 2) * in[2]).value(), (density(a, in[1]) * in[2]).value()};
}

std::vector<Region> gammaRegions() {
  return {
      {"Everyday",
       [](Random& r, DataType) {
         return Values{r.uniform(0.01, 15), r.uniform(0.01, 20)};
       }},
      {"TinyShapes",
       [](Random& r, DataType) {
         return Values{r.magnitude(-60, -2), r.magnitude(-6, 3)};
       }},
      {"TinyArguments",
       [](Random& r, DataType) {
         return Values{r.magnitude(-12, 4), r.magnitude(-140, 0)};
       }},
      {"FarUpperTail",
       [](Random& r, DataType) {
         return Values{r.magnitude(-4, 7), r.uniform(20, 900)};
       }},
      {"AroundTheSwitchOfMethod",
       [](Random& r, DataType) {
         const Value a = r.magnitude(3.5, 11);
         return Values{a, a * r.pick({0.5, 2.0}) * r.uniform(0.9, 1.1)};
       }},
      {"BothTailsOfLargeShapes",
       [](Random& r, DataType) {
         const Value a = r.magnitude(3, std::log2(1e5));
         return Values{a, std::max(a + r.sign() * r.magnitude(-6, 5.3) * std::sqrt(a), a / 8)};
       }},
  };
}

Bound boundFor(DataType type) { return {.ulps = 1, .relative = type == DataType::DOUBLE ? 1e-12 : 1.2e-7}; }

class IGammaRegion : public testing::TestWithParam<Region> {};

TEST_P(IGammaRegion, BothTailsAndGradientsAreAccurate) {
  const Sampler& sample = GetParam().sample;
  const Sampler withG = [&](Random& random, DataType type) {
    Values inputs = sample(random, type);
    inputs.push_back(random.uniform(-2, 2));
    return inputs;
  };
  for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE}) {
    for (const bool upper : {false, true}) {
      expectAccuracy({upper ? "igammac" : "igamma"}, type, boundFor(type), 250, sample,
                     [upper](const Values& in) { return Values{exactTail(upper, in[0], in[1])}; });
    }
    expectAccuracy({"igamma_bp"}, type, boundFor(type), 100, withG, exactGradients);
  }
}

INSTANTIATE_TEST_SUITE_P(All, IGammaRegion, testing::ValuesIn(gammaRegions()),
                         [](const auto& test) { return test.param.name; });

TEST(IGamma, HasSciPysEdgeValues) {
  const NDArray a = parse("float64[11] 0 0   2 inf inf 2   -1 2  nan 2   0");
  const NDArray x = parse("float64[11] 0 2   0 2   inf inf 2  -1 2   nan inf");
  EXPECT_TRUE(matches(evaluate("igamma", {a, x})[0], "float64[11] nan 1 0 0 nan 1 nan nan nan nan 1"));
  EXPECT_TRUE(matches(evaluate("igammac", {a, x})[0], "float64[11] nan 0 1 1 nan 0 nan nan nan nan 0"));
}

TEST(IGamma, GradientsAtZeroAreTheLimits) {
  const Arrays slopes =
      evaluate("igamma_bp", {parse("float64[3] 0.5 1 2"), parse("float64[3] 0"), parse("float64[3] 3")});
  EXPECT_TRUE(matches(slopes[0], "float64[3] 0"));
  EXPECT_TRUE(matches(slopes[1], "float64[3] inf 3 0"));
}

TEST(IGamma, AnyArgumentsGiveProbabilitiesThatAddUpAndSlopesOfTheRightSign) {
  Random random(5);
  for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE}) {
    Values a;
    Values x;
    for (int i = 0; i < 20000; ++i) {
      a.push_back(std::abs(random.anyOf(type)));
      const Value near = a.back() * random.pick({1.0L, 0.5L, 1 - random.magnitude(-50, -1)});
      x.push_back(random.chance(0.5) ? std::abs(random.anyOf(type)) : std::max(near, ulpAt(type, 0)));
    }
    const Arrays inputs{arrayOf(type, {20000}, a), arrayOf(type, {20000}, x)};
    forEachInstructionSet([&] {
      const Values p = valuesOf(evaluate("igamma", inputs)[0]);
      const Values q = valuesOf(evaluate("igammac", inputs)[0]);
      const Arrays slopes = evaluate("igamma_bp", {inputs[0], inputs[1], arrayOf(type, {20000}, {1})});
      const Values da = valuesOf(slopes[0]);
      const Values dx = valuesOf(slopes[1]);
      for (size_t i = 0; i < p.size(); ++i) {
        const bool sound = p[i] >= 0 && q[i] >= 0 && std::abs(p[i] + q[i] - 1) <= 16 * ulpAt(type, 1);
        ASSERT_TRUE(sound && da[i] <= 0 && dx[i] >= 0)
            << "a " << a[i] << ", x " << x[i] << ": " << p[i] << ", " << q[i] << ", " << da[i] << ", " << dx[i];
      }
    });
  }
}

}  // namespace
}  // namespace sd::test
