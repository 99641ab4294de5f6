// Building, preparing and running graphs.
#include <atomic>
#include <thread>

#include "ops/cases/OpTable.h"
#include "support/Accuracy.h"
#include "support/Refusals.h"

namespace sd::ops {
namespace {

std::atomic<int> dxCount = 0;
std::atomic<int> dyCount = 0;

}  // namespace

/// t * x * y, which counts the gradients that it is asked for.
DECLARE_BROADCASTABLE_OP(counted, 1, 0);
BROADCASTABLE_OP_IMPL(counted, 1, 0) {
  OUTPUT_VARIABLE(0)->assign(*INPUT_VARIABLE(0) * *INPUT_VARIABLE(1) * T_ARG(0));
  return Status::OK();
}
DECLARE_TYPES(counted) {}

DECLARE_CUSTOM_OP(counted_bp, 3, 2, false, 1, 0);
CUSTOM_OP_IMPL(counted_bp, 3, 2, false, 1, 0) {
  dxCount += OUTPUT_VARIABLE(0) == nullptr ? 0 : 1;
  dyCount += OUTPUT_VARIABLE(1) == nullptr ? 0 : 1;
  const NDArray g = *INPUT_VARIABLE(2) * T_ARG(0);
  return multiply_bp().execute({INPUT_VARIABLE(0), INPUT_VARIABLE(1), &g}, {OUTPUT_VARIABLE(0), OUTPUT_VARIABLE(1)}, {},
                               {}, *block.getBArguments());
}
DECLARE_SHAPE_FN(counted_bp) { return SHAPELIST(inputShape->shape(0).dense(), inputShape->shape(1).dense()); }
DECLARE_TYPES(counted_bp) { getOpDescriptor()->setOutputsOptional(); }

}  // namespace sd::ops

namespace sd::test {
namespace {

using graph::Graph;
using graph::Results;
using graph::Variable;

TEST(Graph, GivesOutputsAndGradientsByName) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{-1, 2}});
  const Variable w = graph.variable("w", parse("float32[2] 2 3"));
  graph.variable("unused", parse("float64[2] 5"));
  const Variable loss = (x.pow(w).rename("z") * graph.constant("c", parse("int8[] 2"))).sum().rename("loss");
  graph.setLosses({"loss"});
  const auto prepared = graph.prepare({.outputs = {"z", "loss", "w"}, .gradients = {"x", "z", "unused", "loss"}});

  const Results first = prepared.run({{"x", parse("float32[2,2] 1 2 3 4")}});
  EXPECT_TRUE(matches(first.outputs.at("loss"), "float32[] 164"));
  EXPECT_TRUE(matches(first.gradients.at("x"), "float32[2,2] 4 24 12 96"));
  EXPECT_TRUE(matches(first.gradients.at("z"), "float32[2,2] 2"));
  EXPECT_TRUE(matches(first.gradients.at("unused"), "float64[2] 0"));
  EXPECT_TRUE(matches(first.gradients.at("loss"), "float32[] 1"));

  w.value() -= 1;
  EXPECT_TRUE(matches(prepared.run({{"x", parse("float32[2,2] 3")}}).outputs.at("z"), "float32[2,2] 3 9"));
  w.setValue(parse("float32[2] 0 1"));
  EXPECT_TRUE(matches(prepared.run({{"x", parse("float32[1,2] 5")}}).outputs.at("z"), "float32[1,2] 1 5"));
  EXPECT_TRUE(matches(prepared.run({{"x", parse("float32[1,2] 5")}, {"w", parse("float32[2] 2")}}).outputs.at("z"),
                      "float32[1,2] 25"));
  EXPECT_TRUE(matches(prepared.run({{"x", parse("float32[0,2]")}}).outputs.at("loss"), "float32[] 0"));
  EXPECT_TRUE(matches(first.outputs.at("z"), "float32[2,2] 1 8 9 64")) << "results are the caller's";
  EXPECT_TRUE(matches(first.outputs.at("w"), "float32[2] 2 3"));
  EXPECT_EQ(loss.variableType(), graph::VariableType::Array);
}

TEST(Graph, EveryGradientHasTheBitsOfItsBpOpAtEverySpecialValue) {
  for (const OpRow& row : opTable()) {
    if (ops::OpRegistrator::getInstance().getOperation(row.name + "_bp") == nullptr) continue;
    for (const DataType type : {ALL_FLOATS}) {
      SCOPED_TRACE(row.name + ' ' + testing::PrintToString(type));
      const Values specials = specialValues(type);
      const auto count = static_cast<Long>(specials.size());
      Arrays inputs{arrayOf(type, {count, count}, specials)};
      if (row.inputs == 2) inputs.push_back(inputs[0].transpose());
      Graph graph;
      std::vector<Variable> operands;
      for (const NDArray& input : inputs) operands.push_back(graph.variable("", input));
      inputs.push_back(arrayOf(type, {count, count}, {0.75, -3, 0}));
      const Variable loss = graph.apply(row.name, operands)[0] * graph.constant("g", inputs.back());
      const Arrays expected = evaluate(row.name + "_bp", inputs);
      for (size_t i = 0; i < operands.size(); ++i) {
        const Results results = graph.prepare({.gradients = {operands[i].name()}, .losses = {loss.name()}}).run();
        EXPECT_TRUE(matches(results.gradients.at(operands[i].name()), expected[i]));
      }
    }
  }
}

TEST(Graph, GradientsPassThroughSelectAndCastsButNotThroughTruthValues) {
  Graph graph;
  const Variable x = graph.variable("x", parse("float32[3] 0 4 16"));
  const Variable curve = graph.apply("select", {x <= 1, 3 * x, x.pow(0.5)})[0];
  const Variable steps = x.apply("boolean_and", x) + x.cast(DataType::INT32) + (x > 1);
  (curve.cast(DataType::DOUBLE) + steps).rename("loss");
  EXPECT_TRUE(matches(graph.prepare({.gradients = {"x"}, .losses = {"loss"}}).run().gradients.at("x"),
                      "float32[3] 3 0.25 0.125"));
}

TEST(Graph, ManyTermsOfA16BitGradientDoNotStall) {
  Graph graph;
  const Variable x = graph.variable("x", parse("bfloat16[] 1"));
  Variable sum = x;
  for (int term = 1; term < 1000; ++term) sum = sum + x;
  EXPECT_TRUE(
      matches(graph.prepare({.gradients = {"x"}, .losses = {sum.name()}}).run().gradients.at("x"), "bfloat16[] 1000"));
}

TEST(Graph, ALossScaleDoesNotOverflowFloat16) {
  Graph graph;
  const Variable x = graph.variable("x", parse("float16[2] 0.01 0"));
  (x * 1e5).rename("each");
  ((x / 1024).sum() * 102400).rename("scaled");
  (x.sum() <= 0.01).rename("compared");
  (x * 1e5 * 0.001).sum().rename("loss");
  for (const bool fuse : {true, false}) {
    const Results results = graph.prepare({{"each", "scaled", "compared"}, {"x"}, {"loss"}, fuse}).run();
    EXPECT_TRUE(matches(results.outputs.at("each"), "float16[2] 1000 0"));
    EXPECT_TRUE(matches(results.outputs.at("scaled"), "float16[] 1", 1));
    EXPECT_TRUE(matches(results.outputs.at("compared"), "bool[] 1"));
    EXPECT_TRUE(matches(results.gradients.at("x"), "float16[2] 100", 1));
  }
}

TEST(Graph, AFusedPowTakesTheShortFormOfWhateverItsExponentIsInThatRun) {
  Random random(3);
  Values bases(3001);
  for (Value& base : bases) base = random.uniform(0, 4);
  const NDArray x = arrayOf(kFloat, {3001}, bases);
  Graph graph;
  (graph.variable("x", x).pow(graph.placeholder("y", kFloat) + 0) * 1).rename("z");
  const auto prepared = graph.prepare({{"z"}, {"x"}, {"z"}});
  for (const Value exponent : {3.0, -0.5, 1.7, -2.0, 0.0}) {
    const NDArray y = arrayOf(kFloat, {1}, {exponent});
    const Results results = prepared.run({{"y", y}});
    EXPECT_TRUE(matches(results.outputs.at("z"), x.pow(y)));
    EXPECT_TRUE(matches(results.gradients.at("x"), evaluate("PowDerivative", {x, y})[0]));
  }
}

TEST(Graph, FindsAUsersOpAndAsksItOnlyForTheGradientsNeeded) {
  Graph graph;
  const Variable x = graph.variable("x", parse("float32[2] 1 2"));
  const Variable y = graph.variable("y", parse("float32[] 3"));
  const Variable other = graph.apply("counted", {x, x}, {.t = {1}})[0];
  (graph.apply("counted", {x, y}, {.t = {10}})[0] + other).rename("loss");
  ops::dxCount = ops::dyCount = 0;
  for (const Graph& one : {graph, Graph::fromBytes(graph.toBytes())}) {
    EXPECT_TRUE(matches(one.prepare({.gradients = {"y"}, .losses = {"loss"}}).run().gradients.at("y"), "float32[] 30"));
  }
  EXPECT_EQ(ops::dxCount, 0);
  EXPECT_EQ(ops::dyCount, 2);
}

TEST(Graph, RunsOpsThatAreNotElementwise) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat);
  const std::vector<Variable> grid = graph.apply("meshgrid", {x + 1, x});
  graph.apply("percentile", {grid[0] * grid[1]}, {.t = {100}, .i = {0}})[0].rename("top");
  const std::vector<Variable> slopes = graph.apply("multiply_bp", {x, x + 5, x}, {.b = {false, true}});
  ASSERT_EQ(slopes.size(), 1);
  slopes[0].rename("dy");
  const Results results =
      Graph::fromBytes(graph.toBytes()).prepare({.outputs = {"top", "dy"}}).run({{"x", parse("float32[2] 2 3")}});
  EXPECT_TRUE(matches(results.outputs.at("top"), "float32[2] 9 12"));
  EXPECT_TRUE(matches(results.outputs.at("dy"), "float32[2] 4 9"));
  EXPECT_THAT([&] { graph.prepare({.gradients = {"x"}, .losses = {"top"}}); },
              refusesWith("node 'top': the op percentile has no gradient"));
}

TEST(Graph, TakesAxesThatAreKnownOnlyInARun) {
  Graph graph;
  const Variable x = graph.variable("x", parse("float32[2,2] 1 2 3 4"));
  graph.apply("reduce_mean", {x * x, graph.placeholder("axes", DataType::INT32)})[0].rename("mean");
  const auto prepared = graph.prepare({{"mean"}, {"x"}, {"mean"}});
  EXPECT_TRUE(matches(prepared.run({{"axes", parse("int32[1] 0")}}).outputs.at("mean"), "float32[2] 5 10"));
  const Results results = prepared.run({{"axes", parse("int32[1] 1")}});
  EXPECT_TRUE(matches(results.outputs.at("mean"), "float32[2] 2.5 12.5"));
  EXPECT_TRUE(matches(results.gradients.at("x"), "float32[2,2] 1 2 3 4"));
}

TEST(Graph, RefusesWhatDoesNotFitAndStaysUsable) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{-1, 2}});
  const Variable n = graph.constant("n", parse("int32[3] 1"));
  const Variable w = graph.variable("w", parse("float32[2] 1"));
  (x + graph.placeholder("y", kFloat)).rename("sum");
  const auto prepared = graph.prepare({.outputs = {"sum"}});
  const NDArray good = parse("float32[1,2] 1");
  expectRefusals({
      {[&] { graph.placeholder("x", kFloat); }, "already has a variable 'x'"},
      {[&] { w.rename("x"); }, "already has a variable 'x'"},
      {[&] { w.rename(std::string(70000, 'w')); }, "1 to 65536 bytes"},
      {[&] { w.rename(std::string_view("a\0b", 3)); }, "zero byte"},
      {[&] { graph.placeholder("p", kFloat, {{-2}}); }, "negative extent"},
      {[&] { graph.placeholder("p", DataType::ANY); }, "unsupported"},
      {[&] { graph["%s"]; }, "no variable '%s'"},
      {[&] { x.apply("tang"); }, "unknown op 'tang'"},
      {[&] { x.apply("add"); }, "takes 2 inputs"},
      {[&] { x.apply("log", 2); }, "takes 1 inputs"},
      {[&] { x.sum({2}); }, "axis 2 is out of range"},
      {[&] { w + n; }, "do not broadcast"},
      {[&] { x + Graph().placeholder("far", kFloat); }, "'far' belongs to another graph"},
      {[&] { x.value(); }, "only when the graph runs"},
      {[&] { n.setValue(parse("int32[3] 2")); }, "not a variable"},
      {[&] { w.setValue(parse("float32[3] 2")); }, "'w' takes float32[2], not float32[3]"},
      {[&] { graph.prepare({.gradients = {"x"}}); }, "need a loss"},
      {[&] { graph.prepare({.gradients = {"n"}, .losses = {"sum"}}); },
       "a gradient needs a float type, but 'n' is int32"},
      {[&] { graph.prepare({.gradients = {"x"}, .losses = {"n"}}); }, "a loss needs a float type"},
      {[&] {
         prepared.run({{"x", good}});
       },
       "the placeholder 'y' has no array"},
      {[&] {
         prepared.run({{"x", good}, {"y", good}, {"n", good}});
       },
       "no placeholder or variable 'n' to feed; it takes 'x', 'y'"},
      {[&] {
         prepared.run({{"x", parse("float64[1,2]")}, {"y", good}});
       },
       "'x' takes float32[-1,2], not float64[1,2]"},
      {[&] {
         prepared.run({{"x", parse("float32[2]")}, {"y", good}});
       },
       "not float32[2]"},
      {[&] {
         prepared.run({{"x", good}, {"y", parse("float32[3]")}});
       },
       "node 'sum': add(float32[1,2], float32[3]): shapes"},
  });
  EXPECT_EQ(graph.variables().size(), 5);
  EXPECT_TRUE(matches(prepared.run({{"x", good}, {"y", good}}).outputs.at("sum"), "float32[1,2] 2"));
}

TEST(Graph, ServesManyThreadsWithChangingShapes) {
  Graph graph;
  const Variable x = graph.placeholder("x", DataType::DOUBLE);
  const Variable y = x.pow(graph.variable("p", parse("float64[3] 1 2 3")));
  (y - y.mean({0})).apply("square").sum().rename("loss");
  const auto prepared = graph.prepare({{"loss"}, {"x"}, {"loss"}});
  std::vector<std::jthread> threads;
  for (int thread = 1; thread <= 8; ++thread) {
    threads.emplace_back([&prepared, thread] {
      for (Long round = 0; round < 60; ++round) {
        const Long pairs = 1 + (round * thread) % 7 * 100;
        const Value t = thread;
        const Results results = prepared.run({{"x", arrayOf(DataType::DOUBLE, {2 * pairs, 3}, {t, t, t, -t, -t, -t})}});
        EXPECT_EQ(results.outputs.at("loss").e<double>(0), 2 * pairs * (t * t + t * t * t * t * t * t));
        EXPECT_EQ(results.gradients.at("x").e<double>(3), -2 * t);
      }
    });
  }
}

TEST(Graph, AChainOf100000NodesLoadsRunsDifferentiatesAndIsFreed) {
  constexpr int kPairs = 50000;
  Graph graph;
  Variable y = graph.placeholder("x", DataType::DOUBLE);
  const Variable w = graph.variable("w", parse("float64[] 1"));
  for (int i = 0; i < kPairs; ++i) y = y * w + 1;
  y.rename("y");
  const Graph loaded = Graph::fromBytes(graph.toBytes());
  for (const bool fuse : {true, false}) {
    const Results results = loaded.prepare({{"y"}, {"x", "w"}, {"y"}, fuse}).run({{"x", parse("float64[2] 0 1")}});
    EXPECT_TRUE(matches(results.outputs.at("y"), "float64[2] 50000 50001"));
    EXPECT_TRUE(matches(results.gradients.at("x"), "float64[2] 1"));
    EXPECT_TRUE(matches(results.gradients.at("w"), "float64[] 2500000000"));
  }
}

}  // namespace
}  // namespace sd::test
