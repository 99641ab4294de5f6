// Formulas that a graph runs as one op.
#include <gmock/gmock.h>

#include "support/Draws.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Variable;
using testing::Contains;
using testing::Key;

NDArray drawn(const Extents& shape, Random& random) {
  return filled(DataType::DOUBLE, shape, [&] { return random.uniform(-1, 1); });
}

struct Spelling {
  std::string op;
  std::function<Variable(const Variable& x, const Variable& w)> formula;
};

Variable centred(const Variable& x) { return x - x.mean({-1}, true); }

/// As `tf.nn.moments` and `tf.nn.batch_normalization` write a layer norm.
Variable shiftedNorm(const Variable& x, const Variable& w) {
  const Variable mean = x.mean({-1}, true);
  const Variable scale = (x.squaredDifference(mean.stopGradient()).mean({-1}, true) + 1e-3).rsqrt() * w;
  return x * scale + (w - mean * scale);
}

/// Asking for the gradient of each value keeps a formula as it is written.
TEST(Simplification, FindsNormsAndGelus) {
  const std::vector<Spelling> spellings{
      {"layer_norm",
       [](auto x, auto w) {
         const auto d = centred(x);
         return d / (d.pow(2).mean({1}, true) + 1e-3).sqrt() * w + w;
       }},
      {"layer_norm", &shiftedNorm},
      {"standardize",
       [](auto x, auto) {
         const auto d = centred(x);
         return (1e-3 + (d * d).mean({-1}, true)).rsqrt() * d;
       }},
      {"rms_norm", [](auto x, auto w) { return w * (x * (x.square().mean({-1}, true) + 1e-3).sqrt().reciprocal()); }},
      {"gelu_erf", [](auto x, auto) { return x * ((x / M_SQRT2).erf() + 1) * 0.5; }},
      {"gelu_erf", [](auto x, auto) { return 0.5 * x * (1 + (x * M_SQRT1_2).erf()); }},
      {"gelu_tanh",
       [](auto x, auto) { return x * (0.5 * (1 + ((x + x.pow(3) * 0.044715) * std::sqrt(2 / M_PI)).tanh())); }},
      {"", [](auto x, auto) { return x * ((x / 1.4142).erf() + 1) * 0.5; }},
      {"", [](auto x, auto w) { return (x + w) * ((x / M_SQRT2).erf() + 1) * 0.5; }},
      {"rms_norm", [](auto x, auto) { return x / (x.square().mean({0}, true) + 1e-3).sqrt(); }},
      {"", [](auto x, auto) { return centred(x) / ((x - x.mean({0}, true)).square().mean({-1}, true) + 1e-3).sqrt(); }},
      {"", [](auto x, auto) { return x / (x.square().mean({-1}, true) + 0).sqrt(); }},
      {"", [](auto x, auto) { return x / (centred(x).square().mean({-1}, true) + 1e-3).sqrt(); }},
  };
  Random random(6);
  for (const auto& [op, formula] : spellings) {
    Graph graph;
    const Variable z =
        formula(graph.placeholder("x", DataType::DOUBLE, {{-1, 5}}), graph.variable("w", drawn({5}, random)));
    graph.setLosses({(z.rename("z") * graph.constant("", drawn({3, 5}, random))).name()});
    std::vector<std::string> all;
    for (const Variable& value : graph.variables()) all.push_back(value.name());
    const graph::NamedArrays feeds{{"x", drawn({3, 5}, random)}};
    const graph::Results written = graph.prepare({{"z"}, all}).run(feeds);
    const graph::Results simplified = graph.prepare({{"z"}, {"x", "w"}}).run(feeds);
    SCOPED_TRACE(op);
    EXPECT_TRUE(matches(simplified.outputs.at("z"), written.outputs.at("z"), 64, false, 1));
    for (const char* name : {"x", "w"})
      EXPECT_TRUE(matches(simplified.gradients.at(name), written.gradients.at(name), 64, false, 1));
    for (const std::string& name : all) {
      const NDArray alone = graph.prepare({{}, {name}}).run(feeds).gradients.at(name);
      EXPECT_TRUE(matches(alone, written.gradients.at(name), 256, false, 1)) << name;
    }
    const auto stages = graph.prepare({{"z"}}).profile(feeds);
    if (op.empty()) {
      EXPECT_THAT(stages, testing::Not(Contains(Key(testing::ContainsRegex("norm|gelu|standardize")))));
    } else {
      EXPECT_THAT(stages, testing::ElementsAre(Key(op)));
    }
  }
}

/// The squares of these numbers overflow float16. The oracle is the formula as it is written, in float64.
TEST(Simplification, ComputesANormOfSixteenBitFloatsInFloat32) {
  const auto meanSquare = [](const Variable& x, const Extents& axes = {-1}) { return x.square().mean(axes, true); };
  const std::vector<std::function<Variable(const Variable&, const Variable&)>> formulas{
      [&](auto x, auto w) { return centred(x) / (meanSquare(centred(x)) + 1e-5).sqrt() * w + w; },
      [&](auto x, auto w) { return w * centred(x) / (meanSquare(centred(x)) + 1e-5).pow(0.5); },
      [&](auto x, auto) { return centred(x) * (x.variance({-1}, true) + 1e-5).rsqrt(); },
      [&](auto x, auto) {
        return centred(x) * (x.squaredDifference(x.mean({1}, true)).mean({1}, true) + 1e-5).rsqrt();
      },
      &shiftedNorm,
      [&](auto x, auto) { return centred(x) / meanSquare(centred(x)).sqrt(); },
      [&](auto x, auto) { return x * (1 / (meanSquare(x) + 1e-5).sqrt()); },
      [&](auto x, auto w) { return x * (w * (meanSquare(x) + 1e-5).pow(-0.5)); },
      [&](auto x, auto) {
        return x / (meanSquare(x, {0, 1}) + 1e-5).sqrt();
      },
      [&](auto x, auto) { return x / (meanSquare(x) + 0).sqrt(); },
  };
  for (int row = 0; const auto& formula : formulas) {
    const auto resultIn = [&](DataType type) {
      Graph graph;
      formula(graph.placeholder("x", type, {{-1, 4}}), graph.variable("w", arrayOf(type, {4}, {1, 2, 0.5, -1})))
          .rename("z");
      graph::Request request{{"z"}, {}, {"z"}};
      for (const Variable& value : graph.variables()) {
        if (type == DataType::DOUBLE) request.gradients.push_back(value.name());
      }
      return graph.prepare(request)
          .run({{"x", arrayOf(type, {2, 4}, {500, 2, -1, 0, 3, 900, -700, 1})}})
          .outputs.at("z");
    };
    const NDArray exact = resultIn(DataType::DOUBLE);
    for (const DataType type : {DataType::HALF, DataType::BFLOAT16})
      EXPECT_TRUE(matches(resultIn(type), exact.cast(type), 1, false)) << row;
    ++row;
  }
}

}  // namespace
}  // namespace sd::test
