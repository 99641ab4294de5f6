// ONNX's If, whose branches are regions, and RandomUniform, which has effects.
#include "support/Models.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

Attributes branches(const Model& yes, const Model& no) {
  return {{"then_branch", Inner{yes.body}}, {"else_branch", Inner{no.body}}};
}

Model oneNode(const std::string& op, const Names& inputs) {
  return Model::onnx().node(op, inputs, {"own"}).output("own");
}

Model withCondition() { return Model::onnx().input("c", DataType::BOOL, Extents{}).input("x", kFloat, Extents{-1}); }

graph::NamedArrays feeds(bool condition, const std::string& x = "float32[2] -1 2") {
  return {{"c", NDArray::scalar(condition)}, {"x", parse(x)}};
}

TEST(If, RunsTheChosenBranchOnValuesFromOutside) {
  Model twice = Model::onnx().stored("two", "float32[] 2");
  twice.node("Mul", {"a", "two"}, {"t"})
      .node("Concat", {"t", "x"}, {"own"}, {{"axis", Long{0}}})
      .output("own")
      .output("a");
  Model model = withCondition().node("Abs", {"x"}, {"a"});
  model.node("If", {"c"}, {"y", "other"}, branches(twice, oneNode("Neg", {"x"}).output("x")));
  const auto prepared = model.node("Relu", {"y"}, {"z"}).load().prepare({{"z", "other"}});
  for (const bool condition : {true, false, false, true}) {
    const graph::NamedArrays outputs = prepared.run(feeds(condition)).outputs;
    EXPECT_TRUE(matches(outputs.at("z"), condition ? "float32[4] 2 4 0 2" : "float32[2] 1 0"));
    EXPECT_TRUE(matches(outputs.at("other"), condition ? "float32[2] 1 2" : "float32[2] -1 2"));
  }
}

TEST(If, PlansItsBranchAndWhatSurroundsIt) {
  Model fused = Model::onnx().node("Exp", {"a"}, {"e"}).node("Neg", {"e"}, {"own"}).output("own");
  Model fromData = Model::onnx().node("NonZero", {"a"}, {"i"});
  fromData.node("Cast", {"i"}, {"own"}, {{"to", kFloat}}).output("own");
  Model model = withCondition().node("Neg", {"x"}, {"n"}).node("Abs", {"n"}, {"a"});
  model.node("If", {"c"}, {"y"}, branches(fused, fromData)).node("Sin", {"y"}, {"s"}).node("Tanh", {"s"}, {"z"});
  const auto prepared = model.load().prepare({{"z"}});
  using testing::Key;
  for (const bool condition : {true, false}) {
    EXPECT_THAT(prepared.profile(feeds(condition, "float32[5000] 1")),
                testing::ElementsAre(Key("if_else"), Key("neg + abs"), Key("sin + tanh")));
    const std::string plan = prepared.describePlan(feeds(condition, "float32[5000] 1"));
    EXPECT_EQ(plan.find("unplanned") == std::string::npos, condition) << plan;
  }
}

TEST(If, MayGuardABranchThatDoesNotFitTheShapes) {
  const Model squeezed =
      Model::onnx().stored("axes", "int64[1] 1").node("Squeeze", {"x", "axes"}, {"own"}).output("own");
  const Model inner = Model::onnx().node("If", {"c"}, {"own"}, branches(squeezed, oneNode("Neg", {"x"}))).output("own");
  Model model = Model::onnx().input("c", DataType::BOOL, Extents{}).input("x", kFloat, Extents{-1, 3});
  model.node("If", {"c"}, {"z"}, branches(squeezed, inner));
  const auto prepared = model.load().prepare({{"z"}});
  EXPECT_TRUE(matches(prepared.run(feeds(false, "float32[2,3] 1")).outputs.at("z"), "float32[2,3] -1"));
  EXPECT_THAT([&] { prepared.run(feeds(true, "float32[2,3] 1")); }, refusesWith("does not have extent 1"));
}

TEST(If, NestsAndTakesAComputedCondition) {
  Model inner = Model::onnx().stored("zero", "float32[] 0");
  inner.node("ReduceSum", {"x"}, {"sum"}, {{"keepdims", Long{0}}}).node("Greater", {"sum", "zero"}, {"positive"});
  inner.node("If", {"positive"}, {"chosen"}, branches(oneNode("Abs", {"x"}), oneNode("Neg", {"x"}))).output("chosen");
  const auto prepared =
      withCondition().node("If", {"c"}, {"z"}, branches(inner, oneNode("Relu", {"x"}))).load().prepare({{"z"}});
  EXPECT_TRUE(matches(prepared.run(feeds(true)).outputs.at("z"), "float32[2] 1 2"));
  EXPECT_TRUE(matches(prepared.run(feeds(true, "float32[2] -3 2")).outputs.at("z"), "float32[2] 3 -2"));
  EXPECT_TRUE(matches(prepared.run(feeds(false)).outputs.at("z"), "float32[2] 0 2"));
}

TEST(If, IsSavedWithItsBranches) {
  Model scaled = Model::onnx().stored("three", "float32[] 3").node("Mul", {"x", "three"}, {"own"}).output("own");
  Model nested = Model::onnx().node("Add", {"x", "w"}, {"own"}).output("own");
  for (int depth = 1; depth < 32; ++depth)
    nested = Model::onnx().node("If", {"c"}, {"own"}, branches(nested, scaled)).output("own");
  Model model = withCondition().stored("w", "float32[2] 10 20");
  graph::Graph graph = model.node("If", {"c"}, {"z"}, branches(nested, scaled)).load();
  for (int round = 0; round < 2; ++round) {
    graph = graph::Graph::fromBytes(graph.toBytes());
    EXPECT_TRUE(matches(graph.prepare({{"z"}}).run(feeds(true)).outputs.at("z"), "float32[2] 9 22"));
    EXPECT_TRUE(matches(graph.prepare({{"z"}}).run(feeds(false)).outputs.at("z"), "float32[2] -3 6"));
  }
}

TEST(If, InADamagedFileIsRefusedOrRuns) {
  Model model = withCondition().node("If", {"c"}, {"z"}, branches(oneNode("Abs", {"x"}), oneNode("Neg", {"x"})));
  const std::vector<uint8_t> whole = model.load().toBytes();
  int refusals = 0;
  for (size_t place = 0; place < whole.size(); ++place) {
    std::vector<uint8_t> bytes = whole;
    bytes[place] ^= 1;
    try {
      const auto prepared = graph::Graph::fromBytes(bytes).prepare({{"z"}});
      for (const bool condition : {true, false}) prepared.run(feeds(condition));
    } catch (const Error&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 0);
}

TEST(If, IsInlinedAndHasAGradientIfItsConditionIsConstant) {
  Model model = Model::onnx().stored("c", "bool[] 1").stored("w", "float32[2] 3 4");
  model.node("If", {"c"}, {"z"}, branches(oneNode("Mul", {"w", "w"}), oneNode("Neg", {"w"})));
  for (const graph::Graph& graph : {model.load(), graph::Graph::fromBytes(model.load().toBytes())}) {
    const graph::Results results = graph.prepare({{"z"}, {"w"}, {"z"}}).run();
    EXPECT_TRUE(matches(results.outputs.at("z"), "float32[2] 9 16"));
    EXPECT_TRUE(matches(results.gradients.at("w"), "float32[2] 6 8"));
  }
}

TEST(If, MayHaveABranchThatIsOnlyAConstant) {
  const Model constant = Model::onnx().stored("own", "float32[2] 3 4").output("own");
  Model model = Model::onnx().stored("c", "bool[] 1");
  model.node("If", {"c"}, {"z"}, branches(constant, oneNode("DeformConv", {"c"})));
  const graph::Graph graph = graph::Graph::fromBytes(model.load().toBytes());
  EXPECT_TRUE(matches(graph.prepare({{"z"}}).run().outputs.at("z"), "float32[2] 3 4"));
}

TEST(If, WorksInsideAFunction) {
  Model model = withCondition();
  model.function("my.Either", {"k", "v"}, {"r"},
                 Model::onnx().node("If", {"k"}, {"r"}, branches(oneNode("Abs", {"v"}), oneNode("Neg", {"v"}))));
  const auto prepared = model.node("my.Either", {"c", "x"}, {"z"}).load().prepare({{"z"}});
  EXPECT_TRUE(matches(prepared.run(feeds(false)).outputs.at("z"), "float32[2] 1 -2"));
}

TEST(If, NamesWhatIsWrong) {
  const Model plain = oneNode("Neg", {"x"});
  const auto modelOf = [](const Model& yes, const Model& no) {
    return withCondition().node("If", {"c"}, {"z"}, branches(yes, no)).output("z");
  };
  Model deep = plain;
  for (int depth = 0; depth < 40; ++depth)
    deep = Model::onnx().node("If", {"c"}, {"own"}, branches(deep, plain)).output("own");
  expectRefusals({
      {[&] { modelOf(plain, oneNode("DeformConv", {"x"})).load(); }, "the op DeformConv"},
      {[&] { modelOf(plain, oneNode("Neg", {"lost"})).load(); }, "its input 'lost' is missing"},
      {[&] { modelOf(plain, oneNode("IsNaN", {"x"})).load(); }, "one branch gives float32 where the other gives bool"},
      {[&] { modelOf(plain, Model(plain).output("x")).load(); }, "one branch gives 1 outputs, and the other 2"},
      {[&] { modelOf(plain, deep).load(); }, "nest more than 32 deep"},
  });
}

TEST(RandomUniform, DrawsAnewAtEachRunAndForEachNode) {
  const Attributes range{{"shape", Extents{4000}}, {"low", 2.0}, {"high", 4.0}};
  Model model = Model::onnx().node("RandomUniform", {}, {"a"}, range).node("RandomUniform", {}, {"b"}, range);
  model.node("RandomUniform", {}, {"few"}, {{"shape", Extents{2}}, {"dtype", DataType::DOUBLE}})
      .node("Neg", {"few"}, {"z"});
  for (const graph::Graph& graph : {model.load(), graph::Graph::fromBytes(model.load().toBytes())}) {
    const auto prepared = graph.prepare({{"a", "b", "z"}});
    const graph::NamedArrays first = prepared.run().outputs;
    const graph::NamedArrays second = prepared.run().outputs;
    EXPECT_NE(valuesOf(first.at("a")), valuesOf(first.at("b")));
    EXPECT_NE(valuesOf(first.at("a")), valuesOf(second.at("a")));
    EXPECT_NE(valuesOf(first.at("z")), valuesOf(second.at("z")));
    EXPECT_EQ(first.at("z").dataType(), DataType::DOUBLE);
    EXPECT_THAT(valuesOf(first.at("a")), testing::Each(testing::AllOf(testing::Ge(2), testing::Le(4))));
    // The mean's standard deviation is 0.009.
    EXPECT_NEAR(first.at("a").mean().e<double>(0), 3, 0.1);
    EXPECT_NEAR(first.at("a").variance().e<double>(0), 1.0 / 3, 0.05);
  }
}

}  // namespace
}  // namespace sd::test
