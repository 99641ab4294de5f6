#include <unistd.h>

#include <fstream>

#include "fitting/Problems.h"
#include "support/Models.h"

namespace sd::test {
namespace {

using fitting::Optimizer;
using fitting::Rule;
using graph::Graph;
using graph::Variable;

const std::vector<Rule> kRules{
    Rule::sgd(0.1),
    Rule::sgd(0.05, 0.9),
    Rule::adam(0.1),
    Rule::adamW(0.1, 0.5),
    {.rate = 0.1, .momentum = 0.5, .beta2 = 0.9, .epsilon = 0.1, .clipNorm = 2},
    {.kind = Rule::Kind::Sgd, .rate = 0.1, .weightDecay = 0.2, .clipNorm = 0.5},
};

/// The textbook's steps on the sum of w^4 / 4.
Values afterSteps(Values w, Rule rule, int steps) {
  Values mean(w.size());
  Values square(w.size());
  for (int step = 1; step <= steps; ++step, rule.rate *= 0.9) {
    Value norm = 0;
    for (const Value one : w) norm = std::hypot(norm, one * one * one);
    for (size_t i = 0; i < w.size(); ++i) {
      const Value g = w[i] * w[i] * w[i] * (rule.clipNorm > 0 ? std::min(1.0L, rule.clipNorm / norm) : 1);
      const bool isAdam = rule.kind == Rule::Kind::Adam;
      mean[i] = rule.momentum * mean[i] + (isAdam ? 1 - rule.momentum : 1) * g;
      square[i] = rule.beta2 * square[i] + (1 - rule.beta2) * g * g;
      const Value root = std::sqrt(square[i] / (1 - std::pow(rule.beta2, step))) + rule.epsilon;
      w[i] -= rule.rate *
              (rule.weightDecay * w[i] + (isAdam ? mean[i] / (1 - std::pow(rule.momentum, step)) / root : mean[i]));
    }
  }
  return w;
}

class Optimizers : public testing::Test {
 protected:
  ~Optimizers() override { std::filesystem::remove(file); }

  std::filesystem::path file = testing::TempDir() + "sdops-checkpoint-" + std::to_string(getpid());
};

TEST_F(Optimizers, TakeTheTextbooksStepsInGraphsAndOnTheTape) {
  for (const auto& [type, share] : {std::pair{kDouble, 1e-12}, {DataType::FLOAT32, 1e-5}, {DataType::HALF, 2e-2}}) {
    for (const Rule& rule : kRules) {
      const NDArray matrix = arrayOf(type, {3, 2}, {1.5, -1.25, 1.75, 1.125, -1.5, 1.25});
      const NDArray number = arrayOf(type, {}, {-1.375});
      Graph graph;
      const std::array variables{graph.variable("a", matrix), graph.variable("b", number)};
      const std::array arrays{matrix.dup('f').requireGradient(), number.dup().requireGradient()};
      const auto lossOf = [](const auto& w) { return (w[0].pow(4).sum() + w[1].pow(4)) / 4; };
      Optimizer inGraph(lossOf(variables), rule);
      Optimizer onTape({{"a", arrays[0]}, {"b", arrays[1]}}, rule);
      for (int step = 0; step < 5; ++step) {
        const auto before = lossOf(std::array{arrays[0].detach(), arrays[1].detach()}).e<double>(0);
        EXPECT_NEAR(inGraph.step(), before, share * before);
        EXPECT_EQ(onTape.step(lossOf(arrays)), before);
        for (Optimizer one : {inGraph, onTape}) one.setRate(one.rate() * 0.9);
      }
      const Values expected = afterSteps(valuesOf(matrix.reshape({-1}).concat(0, {number.reshape({1})})), rule, 5);
      expectClose(variables[0].value().reshape({-1}).concat(0, {variables[1].value().reshape({1})}), expected, share);
      expectClose(arrays[0].detach().reshape({-1}).concat(0, {arrays[1].detach().reshape({1})}), expected, share);
      EXPECT_EQ(inGraph.steps(), 5);
    }
  }
}

TEST_F(Optimizers, AResumedRunHasTheBitsOfAnUnbrokenOneOnAnyThreads) {
  const graph::NamedArrays data{{"x", fitting::Random(1).normal(DataType::FLOAT32, {70, 300})},
                                {"y", (fitting::Random(2).permutation(70) % 5)}};
  struct Network {
    explicit Network(const Rule& rule, uint64_t seed)
        : random(seed), optimizer(logits.crossEntropy(graph.placeholder("y", DataType::INT64)).mean(), rule) {}

    Graph graph;
    fitting::Random random;
    Variable hidden = graph.variable("hidden", random.normal(DataType::FLOAT32, {300, 256}, 0, 0.05));
    Variable last = graph.variable("last", random.normal(DataType::FLOAT32, {256, 5}, 0, 0.05));
    Variable logits = graph.placeholder("x", DataType::FLOAT32).matmul(hidden).tanh().matmul(last);
    Optimizer optimizer;
  };
  const auto train = [&](Network& network, int epoch) {
    for (const auto& batch : fitting::Random(7, epoch).batches(data, 32)) network.optimizer.step(batch);
  };
  for (const Rule& rule : kRules) {
    Network unbroken(rule, 3);
    train(unbroken, 0);
    unbroken.optimizer.setRate(0.01);
    unbroken.optimizer.setFrozen("hidden");
    unbroken.optimizer.save(file);
    Network resumed(Rule::sgd(1), 4);
    resumed.optimizer.load(file);
    for (Network* network : {&unbroken, &resumed}) {
      const int before = maxThreads();
      setMaxThreads(network == &resumed ? 1 : 3);
      train(*network, 1);
      network->optimizer.setFrozen("hidden", false);
      train(*network, 2);
      setMaxThreads(before);
    }
    EXPECT_TRUE(matches(resumed.hidden.value(), unbroken.hidden.value()));
    EXPECT_TRUE(matches(resumed.last.value(), unbroken.last.value()));
    EXPECT_EQ(resumed.optimizer.steps(), 9);
  }
}

// Release 0.2 wrote the file after the first two of these five steps. It is never written again.
TEST_F(Optimizers, ResumeFromACheckpointOfVersion1) {
  const NDArray w = parse("float64[3] 0").requireGradient();
  Optimizer optimizer({{"w", w}}, Rule::sgd(1));
  optimizer.load(SD_TEST_DATA "/checkpoint-1.fb");
  for (int step = 2; step < 5; ++step) {
    optimizer.step(w.pow(4).sum() / 4);
    optimizer.setRate(optimizer.rate() * 0.9);
  }
  const Rule rule{.rate = 0.1, .momentum = 0.5, .beta2 = 0.9, .epsilon = 0.1, .weightDecay = 0.2, .clipNorm = 2};
  expectClose(w.detach(), afterSteps({1.5, -1.25, 1.75}, rule, 5), 1e-12);
  EXPECT_EQ(optimizer.steps(), 5);
}

TEST_F(Optimizers, ClipAHugeGradient) {
  for (const auto& [type, slope] : {std::pair{kFloat, 1e30}, {kFloat, 3e38}, {kDouble, 1e200}, {kDouble, 1.7e308}}) {
    for (const Rule::Kind kind : {Rule::Kind::Sgd, Rule::Kind::Adam}) {
      const NDArray w = NDArray(type, {4}).requireGradient();
      Optimizer({{"w", w}}, {.kind = kind, .rate = 0.1, .clipNorm = 1}).step(w * slope);
      expectClose(w.detach(), Values(4, kind == Rule::Kind::Sgd ? -0.05 : -0.1), 1e-6);
    }
    const NDArray w = NDArray(type, {4}).requireGradient();
    const NDArray loss = w * slope;
    EXPECT_THAT([&] { Optimizer({{"w", w}}, {}).step(loss); }, refusesWith("too large for Adam"));
  }
}

TEST_F(Optimizers, AddUpStepsThatAreTooSmallFor16Bits) {
  for (const DataType type : {DataType::HALF, DataType::BFLOAT16}) {
    for (const Rule& rule : {Rule::adam(1e-5), Rule::sgd(1e-5)}) {
      const NDArray w = arrayOf(type, {2}, {1}).requireGradient();
      std::optional<Optimizer> optimizer(std::in_place, graph::NamedArrays{{"w", w}}, rule);
      for (int step = 0; step < 1000; ++step) {
        if (step == 600) w.detach().p(1, 0.5);
        if (step % 100 == 10) {
          optimizer->save(file);
          optimizer.emplace(graph::NamedArrays{{"w", w}}, rule).load(file);
        }
        optimizer->step(w.sum());
      }
      EXPECT_TRUE(matches(w.detach(), arrayOf(type, {2}, {0.99, 0.496}), 1));
    }
  }
}

TEST_F(Optimizers, RefuseACheckpointWithAnyDamage) {
  const NDArray w = fitting::Random(1).normal(kFloat, {40}).requireGradient();
  Optimizer optimizer({{"w", w}}, {});
  optimizer.step(w.square());
  optimizer.save(file);
  const std::string whole = contentsOf(file);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] = static_cast<char>(flipped[at] ^ 1 << at % 8);
    const size_t count = std::min<size_t>(64, whole.size() - at);
    for (const std::string& damaged : {flipped, std::string(whole).replace(at, count, count, 0), whole.substr(0, at)}) {
      if (damaged == whole) continue;
      std::ofstream(file) << damaged;
      EXPECT_THAT([&] { optimizer.load(file); }, refusesWith(file.filename())) << "at " << at;
    }
  }
}

TEST_F(Optimizers, LeaveFrozenAndUnusedArraysAlone) {
  const std::array w{parse("float32[2] 1").requireGradient(), parse("float32[2] 1").requireGradient()};
  Optimizer optimizer({{"a", w[0]}, {"b", w[1]}}, Rule::sgd(0.5, 0.5));
  optimizer.step((w[0] + w[1]).sum());
  optimizer.step(w[0].sum());
  EXPECT_TRUE(matches(w[1].detach(), "float32[2] 0.5"));
  optimizer.setFrozen("a");
  optimizer.step((w[0] + w[1]).sum());
  EXPECT_TRUE(matches(w[0].detach(), "float32[2] -0.25"));
  EXPECT_TRUE(matches(w[1].detach(), "float32[2] -0.25"));
}

TEST_F(Optimizers, WhatIsRefusedChangesNothing) {
  Graph graph;
  const Variable w = graph.variable("w", parse("float32[2] 0 4"));
  const Variable loss = (w + graph.placeholder("x", DataType::FLOAT32)).sqrt().sum();
  Optimizer inGraph(loss, Rule::adam());
  const std::array arrays{parse("float32[2] 1").requireGradient(), parse("float32[3] 1").requireGradient()};
  Optimizer onTape({{"v", arrays[0]}, {"w", arrays[1]}}, Rule::adam());
  std::optional<NDArray> logged = arrays[1].square();
  const auto loading = [&](const std::function<void()>& write) {
    return [&, write] {
      write();
      inGraph.load(file);
    };
  };
  expectRefusals({
      {[&] {
         inGraph.step({{"x", parse("float32[] -1")}});
       },
       "the loss is"},
      {[&] {
         inGraph.step({{"x", parse("float32[] 0")}});
       },
       "the gradient of 'w' is not finite"},
      {[&] { inGraph.step(); }, "the placeholder 'x' has no array"},
      {[&] {
         inGraph.step({{"w", parse("float32[2] 0")}});
       },
       "freeze it"},
      {[&] { inGraph.step(arrays[0]); }, "takes its feeds"},
      {[&] { onTape.step(); }, "takes their loss"},
      {[&] { onTape.step(arrays[0].sum() + arrays[1].sum()); }, "close or drop what was computed"},
      {[&] { onTape.step(parse("float32[] 1").requireGradient()); }, "none of the optimiser's"},
      {[&] { inGraph.setRate(-1); }, "the rate must be at least 0"},
      {[&] { inGraph.setFrozen("x"); }, "no variable 'x'"},
      {[&] { Optimizer(loss, {.momentum = 1}); }, "below 1"},
      {[&] { Optimizer(loss, {.epsilon = 0}); }, "epsilon"},
      {[&] {
         Optimizer({{"a", parse("float32[] 1")}}, {});
       },
       "requireGradient()"},
      {[&] {
         Optimizer({{"a", arrays[0]}, {"b", arrays[0]}}, {});
       },
       "are one array"},
      {loading([&] { graph.save(file); }), "no optimiser's checkpoint"},
      {loading([&] { std::ofstream(file) << "text"; }), file.filename()},
      {loading([&] { onTape.save(file); }), "no variable 'v'"},
      {loading([&] {
         Optimizer({{"w", arrays[1]}}, {}).save(file);
       }),
       "the checkpoint's is float32[3]"},
  });
  EXPECT_TRUE(matches(w.value(), "float32[2] 0 4"));
  EXPECT_TRUE(matches(arrays[0].detach(), "float32[2] 1"));
  EXPECT_EQ(inGraph.steps() + onTape.steps(), 0);
  // The refused step has left a state of zeros behind, which a checkpoint must bear.
  logged.reset();
  onTape.save(file);
  onTape.load(file);
  EXPECT_EQ(onTape.step(arrays[0].sum()), 2);
}

TEST(Optimizer, RefusesAFeedForAVariableThatWasRenamed) {
  graph::Graph graph;
  graph::Variable w = graph.variable("w", parse("float32[2] 1"));
  fitting::Optimizer optimizer(w.square(), fitting::Rule::sgd(0.1));
  w.rename("v");
  EXPECT_THAT([&] { optimizer.step({{"v", parse("float32[2] 0")}}); }, refusesWith("'v' is fed"));
}

}  // namespace
}  // namespace sd::test
