// Graphs and the tape on a GPU.
#include "Fixtures.h"
#include "support/RandomFormula.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Results;

TEST(DeviceGraph, GivesTheBitsOfTheOpsCalledOneByOne) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const RandomFormula formula(random, RandomFormula::Style::Wild, 200);
    SCOPED_TRACE(formula);
    Arrays inputs;
    for (const NDArray& input : formula.inputs) inputs.push_back(input.to(kGpu));
    const Arrays expected = formula.evaluate(inputs);
    const std::string last = RandomFormula::nameOf(expected.size() - 1);
    const NDArray result = formula.build().prepare({.outputs = {last}}).run(formula.feeds(kGpu)).outputs.at(last);
    EXPECT_EQ(result.device(), kGpu);
    ASSERT_TRUE(matches(result.to(kHost), expected.back().to(kHost)));
  }
}

TEST(DeviceGraph, RunsWhereItsVariablesAndFeedsAre) {
  Graph graph;
  const auto w = graph.variable("w", parse("float32[2] 2 3"));
  const auto scaled = graph.placeholder("x", DataType::FLOAT32) * w * graph.constant("c", parse("float32[2] 1 10"));
  graph.apply("reduce_sum", {scaled.pow(2), graph.constant("axes", parse("int32[2] 0 1"))})[0].rename("loss");
  const auto prepared = graph.prepare({{"loss"}, {"w"}, {"loss"}});
  const NDArray x = parse("float32[3,2] 1");
  EXPECT_THAT([&] { prepared.run({{"x", x.to(kGpu)}}); }, refusesWith("'x' is on cuda:0, and 'w' on host"));
  for (const Device device : {kGpu, kHost, kGpu}) {
    w.setValue(w.value().to(device));
    const Results results = prepared.run({{"x", x.to(device)}});
    EXPECT_EQ(results.gradients.at("w").device(), device);
    EXPECT_TRUE(holds(results.outputs.at("loss"), "float32[] 2712"));
    EXPECT_TRUE(holds(results.gradients.at("w"), "float32[2] 12 1800"));
  }
  EXPECT_TRUE(matches(Graph::fromBytes(graph.toBytes())["w"].value(), "float32[2] 2 3"));
}

TEST(DeviceGraph, RunsViewsRowsAndJoins) {
  const auto formula = [](const auto& x, const auto& scale) {
    const auto joined = x.transpose().leakyRelu(0.5).concat(0, {scale.broadcastTo({1, 2})});
    return joined.softmax(0).reshape({-1}).stridedSlice({1}, {8}, {2}).tanh().max() * x.argMax();
  };
  const NDArray x = parse("float64[2,3] 1 -2 3 0.5 4 -1").requireGradient();
  const NDArray scale = parse("float64[] 2");
  const NDArray expected = formula(x, scale);
  expected.backward();
  Graph graph;
  formula(graph.placeholder("x", DataType::DOUBLE), graph.placeholder("scale", DataType::DOUBLE)).rename("z");
  const Results results = graph.prepare({{"z"}, {"x"}, {"z"}}).run({{"x", x.detach().to(kGpu)}, {"scale", scale}});
  EXPECT_TRUE(matches(results.outputs.at("z").to(kHost), expected.detach(), 16));
  EXPECT_TRUE(matches(results.gradients.at("x").to(kHost), x.gradient(), 256, false));
}

TEST(DeviceGraph, TheTapeWorksThere) {
  const NDArray x = onGpu("float32[2,2] 1 2 3 4").requireGradient();
  const NDArray scale = parse("float32[] 2").requireGradient();
  (x.transpose().slice(0, 1, 1).pow(2) * scale).mean().backward();
  EXPECT_TRUE(holds(x.gradient(), "float32[2,2] 0 4 0 8"));
  EXPECT_TRUE(holds(scale.gradient(), "float32[] 10"));
  EXPECT_EQ(scale.gradient().device(), kHost);
}

TEST(DeviceGraph, FitsAndTrainsThere) {
  Graph graph;
  const auto w = graph.variable("w", onGpu("float64[2] 0"));
  const auto errors = graph.placeholder("x", DataType::DOUBLE) - w;
  const graph::NamedArrays data{{"x", onGpu("float64[2,2] 1 2 3 6")}};
  EXPECT_TRUE(fitting::leastSquares(errors, data).hasCovariance());
  EXPECT_EQ(w.value().device(), kGpu);
  EXPECT_TRUE(matches(w.value().to(kHost), "float64[2] 2 4", 8));
  fitting::Optimizer(errors, {.rate = 0.5, .epsilon = 1e-30}).step(fitting::Random(1).batches(data, 1).at(0));
  EXPECT_TRUE(matches(w.value().to(kHost), "float64[2] 2.5 4.5", 8));
  const NDArray x = onGpu("float32[2] 1 2").requireGradient();
  EXPECT_TRUE(holds(x.cube().hessian(x).detach(), "float32[2,2] 6 0 0 12"));
}

}  // namespace
}  // namespace sd::test
