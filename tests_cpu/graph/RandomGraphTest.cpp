// Seeded property tests: random formulas as graphs, fused and not, through files and on the tape, against the ops
// alone.
#include <cmath>
#include <numeric>

#include "support/RandomFormula.h"

namespace sd::test {
namespace {

using graph::Request;
using Style = RandomFormula::Style;

class RandomGraph : public testing::TestWithParam<int> {
 protected:
  Random random{static_cast<uint64_t>(GetParam())};

  std::vector<size_t> someValues(size_t count) {
    std::vector<size_t> chosen{count - 1};
    for (size_t value = 0; value + 1 < count; ++value) {
      if (random.chance(0.15)) chosen.push_back(value);
    }
    return chosen;
  }

  static std::vector<std::string> namesOf(const std::vector<size_t>& values) {
    std::vector<std::string> names(values.size());
    std::transform(values.begin(), values.end(), names.begin(), RandomFormula::nameOf);
    return names;
  }
};

Value sumOf(const Arrays& values, const std::vector<size_t>& losses) {
  Value sum = 0;
  for (const size_t loss : losses) {
    for (const Value element : valuesOf(values[loss])) sum += element;
  }
  return sum;
}

testing::AssertionResult isNear(const NDArray& actual, const NDArray& expected, Value tolerance) {
  if (actual.extents() != expected.extents()) return testing::AssertionFailure() << actual << " is not " << expected;
  const Values got = valuesOf(actual);
  const Values wanted = valuesOf(expected);
  for (size_t i = 0; i < got.size(); ++i) {
    if (!(std::abs(got[i] - wanted[i]) <= tolerance))
      return testing::AssertionFailure() << "element " << i << " is " << got[i] << ", not " << wanted[i];
  }
  return testing::AssertionSuccess();
}

TEST_P(RandomGraph, KeepsTheBitsOfTheOpsFusedOrNotAndThroughAFile) {
  for (int round = 0; round < 40; ++round) {
    const RandomFormula formula(random, Style::Wild, round % 8 == 0 ? 3000 : 60);
    SCOPED_TRACE(formula);
    const Arrays expected = formula.evaluate(formula.inputs);
    const std::vector<size_t> outputs = someValues(expected.size());
    const graph::Graph built = formula.build();
    for (const graph::Graph& graph : {built, graph::Graph::fromBytes(built.toBytes())}) {
      for (const bool fuse : {true, false}) {
        const graph::PreparedGraph prepared = graph.prepare({.outputs = namesOf(outputs), .fuse = fuse});
        prepared.run(formula.feeds());
        const graph::Results results = prepared.run(formula.feeds());
        for (const size_t output : outputs) {
          ASSERT_TRUE(matches(results.outputs.at(RandomFormula::nameOf(output)), expected[output]))
              << output << ' ' << fuse;
        }
      }
    }
  }
}

TEST_P(RandomGraph, GradientsMatchFiniteDifferences) {
  for (int round = 0; round < 25; ++round) {
    const RandomFormula formula(random, Style::Smooth, round % 5 == 0 ? 1500 : 20);
    SCOPED_TRACE(formula);
    const std::vector<size_t> losses = someValues(formula.inputs.size() + formula.calls.size());
    const std::vector<size_t> wanted = someValues(formula.inputs.size());
    Request request{.gradients = namesOf(wanted), .losses = namesOf(losses)};
    const graph::Results fused = formula.build().prepare(request).run(formula.feeds());
    request.fuse = false;
    const graph::Results unfused = formula.build().prepare(request).run(formula.feeds());

    Arrays tracked = formula.inputs;
    for (const size_t input : wanted) tracked[input].requireGradient();
    const Arrays recorded = formula.evaluate(tracked);
    NDArray loss = parse("float64[] 0");
    for (const size_t input : wanted) loss = loss + tracked[input].sum() * 0;
    for (const size_t value : losses) loss = loss + recorded[value].sum();
    loss.backward();

    for (const size_t input : wanted) {
      const NDArray& gradient = fused.gradients.at(RandomFormula::nameOf(input));
      const Values slopes = valuesOf(gradient);
      Value size = 1;
      for (const Value slope : slopes) size += std::abs(slope);
      EXPECT_TRUE(isNear(gradient, unfused.gradients.at(RandomFormula::nameOf(input)), 1e-11 * size));
      EXPECT_TRUE(isNear(gradient, tracked[input].gradient(), 1e-11 * size));

      Values direction(slopes.size());
      for (Value& component : direction) component = random.sign();
      const auto lossAt = [&](double step) {
        Arrays moved = formula.inputs;
        moved[input] = moved[input] + arrayOf(DataType::DOUBLE, extentsOf(gradient), direction) * step;
        return sumOf(formula.evaluate(moved), losses);
      };
      constexpr double kStep = 1e-7;
      const Value slope = std::inner_product(slopes.begin(), slopes.end(), direction.begin(), Value{0});
      EXPECT_LE(std::abs((lossAt(kStep) - lossAt(-kStep)) / (2 * kStep) - slope),
                1e-5 * size + 1e-7 * std::abs(lossAt(0)))
          << input;
    }
  }
}

TEST_P(RandomGraph, BitsDoNotDependOnTheThreads) {
  const RandomFormula formula(random, Style::Smooth, 9000);
  const std::string last = RandomFormula::nameOf(formula.inputs.size() + formula.calls.size() - 1);
  const auto prepared = formula.build().prepare({{last}, {"v0", "v1", "v2", "v3"}, {last}});
  graph::Results alone;
  withThreads(1, [&] { alone = prepared.run(formula.feeds()); });
  withThreads(5, [&] {
    for (const auto& [name, gradient] : prepared.run(formula.feeds()).gradients)
      EXPECT_TRUE(matches(gradient, alone.gradients.at(name)));
  });
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomGraph, testing::Range(0, 6));

}  // namespace
}  // namespace sd::test
