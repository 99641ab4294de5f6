// An optimiser's step over all its variables at once, against the host's, which takes them one by one.
#include "Fixtures.h"
#include "support/Draws.h"

namespace sd::test {
namespace {

using fitting::Optimizer;
using fitting::Rule;
using graph::Graph;

/// The gradient of variable i is the feed `scale` times its own slopes, so both sides see the same gradients.
struct Linear {
  Graph graph;
  std::vector<graph::Variable> variables = {};

  Linear(DataType type, const std::vector<Long>& lengths) {
    Random random(1);
    const auto scale = graph.placeholder("scale", type, Extents{});
    std::optional<graph::Variable> loss;
    for (const Long length : lengths) {
      const auto draw = [&] { return filled(type, {length}, [&] { return random.uniform(-1, 1); }); };
      const auto term = (variables.emplace_back(graph.variable("", draw())) * graph.constant("", draw())).sum();
      loss = loss.has_value() ? *loss + term : term;
    }
    (*loss * scale).rename("loss");
  }

  Arrays values() const {
    Arrays all;
    for (const graph::Variable& variable : variables) all.push_back(variable.value().to(kHost).dup());
    return all;
  }
};

TEST(DeviceOptimizer, FollowsEveryRuleAsTheHostDoes) {
  const std::vector<Rule> rules{Rule::sgd(0.1),
                                Rule::sgd(0.1, 0.9),
                                Rule::adam(0.01),
                                Rule::adamW(0.01, 0.1),
                                {.rate = 0.01, .clipNorm = 0.5},
                                {.kind = Rule::Kind::Sgd, .rate = 0.1, .clipNorm = 0.5}};
  for (const DataType type : {ALL_FLOATS}) {
    for (const Rule& rule : rules) {
      const auto train = [&](Device device) {
        Linear model(type, {1, 0, 7, 4096, 4500});
        Optimizer optimizer(model.graph.to(device)["loss"], rule);
        for (const Value scale : {1.0L, -0.5L, 2.0L}) {
          optimizer.step({{"scale", arrayOf(type, {}, {scale})}});
          // A 16-bit element that is set between steps must leave its float32 copy behind.
          model.variables[2].value().p(3, static_cast<double>(scale));
        }
        return model.values();
      };
      const Arrays expected = train(kHost);
      const Arrays found = train(kGpu);
      // Only the norm's last bits may differ.
      for (size_t i = 0; i < expected.size(); ++i)
        EXPECT_TRUE(matches(found[i], expected[i], rule.clipNorm == 0 ? 0 : 2, false, 1)) << type << ", " << i;
    }
  }
}

TEST(DeviceOptimizer, TakesMoreVariablesThanFitInOneLaunch) {
  const auto train = [](Device device) {
    Linear model(DataType::FLOAT32, std::vector<Long>(300, 3));
    Optimizer optimizer(model.graph.to(device)["loss"], Rule::adam(0.01));
    optimizer.step({{"scale", parse("float32[] 1")}});
    return model.values();
  };
  const Arrays expected = train(kHost);
  const Arrays found = train(kGpu);
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(matches(found[i], expected[i])) << i;
}

TEST(DeviceOptimizer, ClipsGradientsWhoseNormIsOutOfRange) {
  for (const auto& [type, slope] : {std::pair{DataType::FLOAT32, 3e38L}, {DataType::DOUBLE, 1.7e308L}}) {
    Graph graph;
    const auto w = graph.variable("w", NDArray(type, {4}));
    graph.to(kGpu);
    Optimizer optimizer((w * graph.constant("", arrayOf(type, {4}, {slope}))).sum(),
                        {.kind = Rule::Kind::Sgd, .rate = 1, .momentum = 0, .clipNorm = 2});
    optimizer.step();
    EXPECT_TRUE(matches(w.value().to(kHost), arrayOf(type, {4}, {-1}), 8));
  }
}

TEST(DeviceOptimizer, ARefusedStepChangesNothing) {
  const auto train = [](bool triesBadSteps) {
    Graph graph;
    const auto w = graph.variable("w", parse("float32[2,3] 1 2 3 0 -1 4"));
    const auto v = graph.variable("v", parse("float32[2] 0"));
    const auto losses =
        w.crossEntropy(graph.placeholder("labels", DataType::INT32)).sum() +
        ((v + graph.placeholder("shift", DataType::FLOAT32)).sqrt() * graph.placeholder("scale", DataType::FLOAT32))
            .sum();
    graph.to(kGpu);
    Optimizer optimizer(losses, Rule::adam(0.1));
    const auto step = [&](const char* labels, const char* shift, const char* scale) {
      optimizer.step({{"labels", parse(labels)}, {"shift", parse(shift)}, {"scale", parse(scale)}});
    };
    if (triesBadSteps) {
      expectRefusals({
          {[&] { step("int32[2] 0 3", "float32[2] 1", "float32[2] 1"); }, "there is no class 3"},
          {[&] { step("int32[2] 0 1", "float32[2] -1", "float32[2] 1"); }, "the loss is"},
          {[&] { step("int32[2] 0 1", "float32[2] 1 0", "float32[2] 1"); }, "the gradient of 'v' is not finite"},
          {[&] { step("int32[2] 0 1", "float32[2] 1", "float32[2] 1e30"); }, "'v' is too large for Adam to square"},
      });
    }
    step("int32[2] 0 1", "float32[2] 1", "float32[2] 1");
    EXPECT_EQ(optimizer.steps(), 1);
    return w.value().to(kHost);
  };
  EXPECT_TRUE(matches(train(true), train(false)));
}

TEST(DeviceOptimizer, StepsTrackedArraysInAnyLayout) {
  for (const bool transposed : {false, true}) {
    const NDArray stored = onGpu("float32[2,2] 1 2 3 4");
    const NDArray w = (transposed ? stored.transpose() : stored).detach().requireGradient();
    Optimizer optimizer({{"w", w}}, Rule::sgd(0.25));
    EXPECT_EQ(optimizer.step(w.square().sum()), 30);
    EXPECT_TRUE(holds(stored, "float32[2,2] 0.5 1 1.5 2"));
  }
}

}  // namespace
}  // namespace sd::test
