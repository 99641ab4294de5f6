// The error bounds of docs/ops.md, against MPFR. Pow and igamma have files of their own.
#include <algorithm>
#include <cmath>

#include "ops/cases/OpTable.h"
#include "support/Accuracy.h"

namespace sd::test {
namespace {

/// Runs of everyday values, which take the short paths, with values from the whole range after them.
Sampler mixed(int inputs, Value reach) {
  return [inputs, reach, drawn = 0](Random& random, DataType type) mutable {
    const int style = drawn++ / 512 % 4;
    Values values;
    for (int i = 0; i < inputs; ++i) {
      const Value wide = i == 0 ? random.uniform(-1.5, 1.5) * formatOf(type).maxExponent : random.anyOf(type);
      const Value nearZero = random.sign() * random.magnitude(-formatOf(type).digits - 4, 0);
      values.push_back(std::array{random.uniform(-reach, reach), nearZero, wide, random.anyOf(type)}[style]);
    }
    return values;
  };
}

struct BoundedOp {
  std::string op;
  int inputs;
  double ulps;
  Oracle oracle;
  std::function<Value(const Values&)> least = Bound().least;
};

void PrintTo(const BoundedOp& row, std::ostream* out) { *out << row.op; }

/// g times a slope.
Oracle weighted(Exact (*slope)(Value)) {
  return [slope](const Values& in) { return Values{in[1] == 0 ? 0 : (slope(in[0]) * in[1]).value()}; };
}

std::vector<BoundedOp> boundedOps() {
  std::vector<BoundedOp> all{
      {"tf_atan2", 2, 2, [](const Values& in) { return Values{Exact::of(mpfr_atan2, in[0], in[1]).value()}; }},
      {"square_bp", 2, 2, weighted([](Value x) { return Exact(2 * x); })},
      {"squaredsubtract_bp", 3, 3,
       [](const Values& in) {
         const Value dx = ((Exact(in[0]) - in[1]) * in[2] * 2).value();
         return Values{dx, -dx};
       }},
      {"divide_bp", 3, 3,
       [](const Values& in) {
         if (in[2] == 0) return Values{0, 0};
         return Values{in[2] / in[1], (Exact(-in[2]) * in[0] / in[1] / in[1]).value()};
       }},
      {"floormod_bp", 3, 2,
       [](const Values& in) {
         if (in[2] == 0) return Values{0, 0};
         return Values{in[2], (Exact::of(mpfr_rint_floor, Exact(in[0]) / in[1]) * -in[2]).value()};
       }},
      {"tf_atan2_bp", 3, 4,
       [](const Values& in) {
         if (in[0] == 0 && in[1] == 0) return Values{0, 0};
         const Exact weight = Exact(in[2]) / (Exact(in[0]) * in[0] + Exact(in[1]) * in[1]);
         return Values{(weight * in[1]).value(), (weight * -in[0]).value()};
       }},
  };
  for (const OpRow& row : opTable()) {
    if (row.slope == nullptr) continue;
    const auto result = [&row](const Values& in) { return Values{row.onFloats(in[0], 0)}; };
    all.push_back({row.name, 1, std::max(row.ulps, 0.5), result, [&row](const Values& /*in*/) { return row.least(); }});
    // An activation's slope has its zero between -2.5 and 0.
    const auto least = [&row](const Values& in) {
      return std::abs(in[1]) * (row.zeros == OpRow::Zeros::OfSlope && in[0] > -2.5 && in[0] < 0 ? 0.25 : row.least());
    };
    all.push_back({row.name + "_bp", 2, row.slopeUlps, weighted(row.slope), least});
  }
  return all;
}

class Accuracy : public testing::TestWithParam<BoundedOp> {};

TEST_P(Accuracy, IsWithinItsBound) {
  const BoundedOp& row = GetParam();
  for (const DataType type : {ALL_FLOATS}) {
    const double ulps = sizeOf(type) == 2 ? 1 : row.ulps;
    expectAccuracy({row.op}, type, {.ulps = ulps, .least = row.least}, 8192, mixed(row.inputs, 3), row.oracle);
  }
}

INSTANTIATE_TEST_SUITE_P(All, Accuracy, testing::ValuesIn(boundedOps()),
                         [](const auto& test) { return test.param.op; });

/// The floats around a point.
Value near(Value point, DataType type, Random& random) {
  return castTo(type, point) + ulpAt(type, point) * std::floor(random.magnitude(-2, 8)) * random.sign();
}

/// Bisects for the point between `low` and `high` where an op changes its sign.
Value zeroOf(const OpRow& row, Value low, Value high) {
  const bool rises = row.onFloats(low, 0) < 0;
  for (int i = 0; i < 64; ++i) ((row.onFloats((low + high) / 2, 0) < 0) == rises ? low : high) = (low + high) / 2;
  return low;
}

TEST(HardPoints, AreWithinTheBounds) {
  const auto rowOf = [](const std::string& name) {
    return *std::find_if(opTable().begin(), opTable().end(), [&](const OpRow& row) { return row.name == name; });
  };
  Values lgammaZeros{1, 2};
  Values digammaZeros{1.4616321449683623L};
  for (int n = 2; n < 18; ++n) {
    lgammaZeros.push_back(zeroOf(rowOf("lgamma"), -n - 0x1p-58L, -n - 0.5));
    lgammaZeros.push_back(zeroOf(rowOf("lgamma"), -n - 0.6, -n - 1 + 0x1p-58L));
    digammaZeros.push_back(zeroOf(rowOf("digamma"), 4 - (1 << n) - 0.99L, 4 - (1 << n) - 0.01L));
  }
  const auto around = [](const Values& points) -> Sampler {
    return [points](Random& random, DataType type) { return Values{near(random.pick(points), type, random)}; };
  };
  const auto between = [](Value low, Value high) -> Sampler {
    return [=](Random& random, DataType /*type*/) { return Values{random.uniform(low, high)}; };
  };
  const Sampler quarterTurns = [](Random& random, DataType type) {
    return Values{near(std::floor(random.magnitude(0, formatOf(type).digits)) * std::acos(0.0L), type, random)};
  };
  // No float32 and no float64 is nearer to a multiple of pi/2 than these.
  const Sampler hardest = [](Random& /*random*/, DataType type) {
    return Values{type == DataType::DOUBLE ? std::ldexp(6381956970095103.0L, 797) : std::ldexp(16367173.0L, 72)};
  };
  const std::vector<std::pair<std::vector<std::string>, Sampler>> cases{
      {{"sin", "cos", "tan"}, quarterTurns},
      {{"sin", "cos", "tan"}, hardest},
      {{"asin", "acos", "acosh", "atanh", "erf"}, around({-1, -0.5, 0.5, 1})},
      {{"sinh", "cosh"}, around({-710.4758600739439L, -89.41598L, 1.5, 89.41598L, 710.4758600739439L})},
      {{"lgamma"}, around(lgammaZeros)},
      {{"digamma"}, around(digammaZeros)},
      {{"lgamma", "digamma", "erfc", "gelu_erf", "gelu_tanh"}, between(-40, 30)},
      {{"gelu", "precise_gelu", "swish", "mish", "softplus", "logsigmoid"}, between(-110, 25)},
      // The result lies just below 1, and a part of it above.
      {{"asin"}, around({0x1.ad98p-1L})},
      {{"hardswish"}, around({-3, -1.5, 3})},
      {{"hardsigmoid"}, around({-2.5, 2.5})},
  };
  for (const auto& [names, sample] : cases) {
    for (const std::string& name : names) {
      const OpRow row = rowOf(name);
      const Bound bound{.ulps = row.ulps, .least = [&](const Values& /*in*/) { return row.least(); }};
      for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE})
        expectAccuracy({name}, type, bound, 2000, sample,
                       [&](const Values& in) { return Values{row.onFloats(in[0], 0)}; });
    }
  }
}

TEST(Attributes, ComeFromArgumentsOrInputsAndSaturateForIntegers) {
  const NDArray x = parse("float32[5] -3 -1 0.5 2 nan");
  EXPECT_TRUE(matches(evaluate("clipbyvalue", {x}, {.t = {-1, 1}})[0], "float32[5] -1 -1 0.5 1 nan"));
  EXPECT_TRUE(matches(evaluate("clipbyvalue", {x, parse("int32[] 0")}, {.t = {-1, 1}})[0], "float32[5] 0 0 0.5 1 nan"));
  EXPECT_TRUE(
      matches(evaluate("clipbyvalue_bp", {x, parse("float32[5] 7"), parse("float64[] -1"), parse("float64[1] 1")})[0],
              "float32[5] 0 7 7 0 0"));
  EXPECT_TRUE(matches(evaluate("clipbyvalue", {parse("uint8[3] 0 9 255")}, {.t = {-5, 1e30}})[0], "uint8[3] 0 9 255"));
  EXPECT_TRUE(matches(evaluate("relu", {parse("int16[2] -7 3")}, {.t = {-2}})[0], "int16[2] -2 3"));
  EXPECT_TRUE(matches(evaluate("thresholdedrelu", {x}, {.t = {0.5}})[0], "float32[5] 0 0 0 2 nan"));
  EXPECT_TRUE(matches(evaluate("elu", {parse("float32[2] -inf 2")}, {.t = {3}})[0], "float32[2] -3 2"));
  EXPECT_NE(tryExec("clipbyvalue", {x, x}, {x}), 0);
}

TEST(Gelu, KeepsNd4jsMeaningUnderNd4jsName) {
  const NDArray x = parse("float64[] -1.5");
  EXPECT_NEAR(valuesOf(evaluate("precise_gelu", {x})[0])[0], -0.12543, 1e-5);
  EXPECT_NEAR(valuesOf(evaluate("gelu_tanh", {x})[0])[0], -0.10043, 1e-5);
}

TEST(WholeQuotients, AreExactAroundTheLastExactWholeNumber) {
  const Sampler sample = [](Random& random, DataType type) {
    const Value y = castTo(type, random.sign() * random.magnitude(-8, 8));
    const Value quotient = std::floor(random.magnitude(0, random.pick({1, 3}) * (formatOf(type).digits + 3)));
    return Values{random.sign() * quotient * y, y};
  };
  for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE}) {
    const auto rounded = [type](auto toWhole) -> Oracle {
      return [type, toWhole](const Values& in) {
        return Values{castTo(type, Exact::of(toWhole, Exact(in[0]) / in[1]).value())};
      };
    };
    expectAccuracy({"floordiv"}, type, {.ulps = 0.01}, 20000, sample, rounded(mpfr_rint_floor));
    expectAccuracy({"truncatediv"}, type, {.ulps = 0.01}, 20000, sample, rounded(mpfr_rint_trunc));
  }
}

}  // namespace
}  // namespace sd::test
