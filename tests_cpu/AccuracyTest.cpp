// The error bounds of docs/ops.md, against MPFR. Pow and igamma have files of their own.
#include <cmath>

#include "support/Accuracy.h"
#include "support/OpTable.h"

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

struct Row {
  std::string op;
  int inputs;
  double ulps;
  Oracle oracle;
};

void PrintTo(const Row& row, std::ostream* out) { *out << row.op; }

/// g times a slope.
Oracle weighted(Exact (*slope)(Value)) {
  return [slope](const Values& in) { return Values{in[1] == 0 ? 0 : (slope(in[0]) * in[1]).value()}; };
}

std::vector<Row> rows() {
  std::vector<Row> all{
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
    all.push_back({row.name, 1, std::max(row.ulps, 0.5), result});
    all.push_back({row.name + "_bp", 2, row.slopeUlps, weighted(row.slope)});
  }
  return all;
}

class Accuracy : public testing::TestWithParam<Row> {};

TEST_P(Accuracy, IsWithinItsBound) {
  const Row& row = GetParam();
  for (const DataType type : {ALL_FLOATS}) {
    const double ulps = sizeOf(type) == 2 ? 1 : row.ulps;
    expectAccuracy({row.op}, type, {.ulps = ulps}, 8192, mixed(row.inputs, 3), row.oracle);
  }
}

INSTANTIATE_TEST_SUITE_P(All, Accuracy, testing::ValuesIn(rows()), [](const auto& test) { return test.param.op; });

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
