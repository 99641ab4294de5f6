// A program whose own ops have the names of built-in ones. It is one of its own, since they keep those names.
#include "support/Calls.h"
#include "support/Refusals.h"

namespace sd::ops {

#define CONSTANT_OP(NAME, INPUTS, VALUE)                                     \
  DECLARE_CUSTOM_OP(NAME, INPUTS, 1, false, 0, 0);                           \
  CUSTOM_OP_IMPL(NAME, INPUTS, 1, false, 0, 0) {                             \
    OUTPUT_VARIABLE(0)->assign(VALUE);                                       \
    return Status::OK();                                                     \
  }                                                                          \
  DECLARE_SHAPE_FN(NAME) { return SHAPELIST(inputShape->shape(0).dense()); } \
  DECLARE_TYPES(NAME) {}

CONSTANT_OP(softmax, 1, 7)
CONSTANT_OP(tanh_bp, 2, 8)
CONSTANT_OP(shape_of, 1, 9)
CONSTANT_OP(percentile_bp, 2, 10)
CONSTANT_OP(noop, 1, 11)
CONSTANT_OP(identity_n, 1, 11)

}  // namespace sd::ops

namespace sd::test {
namespace {

TEST(DisplacedOps, StillServeMethodsAndGradients) {
  const NDArray x = parse("float32[2] 0").requireGradient();
  EXPECT_TRUE(matches(x.detach().apply("softmax"), "float32[2] 7"));
  EXPECT_TRUE(matches(x.detach().softmax(), "float32[2] 0.5"));
  x.reshape({1, 2}).tanh().backward();
  EXPECT_TRUE(matches(x.gradient(), "float32[2] 1"));
  EXPECT_THAT([&] { x.apply("softmax").backward(); }, refusesWith("softmax has no gradient"));
}

TEST(DisplacedOps, StayApartInAFile) {
  graph::Graph graph;
  const graph::Variable x = graph.variable("x", parse("float32[2] 0"));
  x.softmax().rename("builtIn");
  x.apply("softmax").rename("own");
  const graph::NamedArrays outputs =
      graph::Graph::fromBytes(graph.toBytes()).prepare({{"builtIn", "own"}}).run().outputs;
  EXPECT_TRUE(matches(outputs.at("builtIn"), "float32[2] 0.5"));
  EXPECT_TRUE(matches(outputs.at("own"), "float32[2] 7"));
}

TEST(DisplacedOps, MayHaveTheNamesOfAFilesOwnNodes) {
  for (const char* name : {"noop", "identity_n"}) {
    graph::Graph graph;
    graph.variable("x", parse("float32[2] 0")).apply(name).rename("own");
    const graph::NamedArrays outputs =
        graph::Graph::fromBytes(graph.toBytes()).prepare({.outputs = {"own"}}).run().outputs;
    EXPECT_TRUE(matches(outputs.at("own"), "float32[2] 11")) << name;
  }
}

TEST(DisplacedOps, GiveUpTheirNameOnce) {
  auto& registry = ops::OpRegistrator::getInstance();
  static const ops::softmax kOwn;
  EXPECT_FALSE(registry.registerOperation("softmax", kOwn));
  const std::vector<std::string> names = registry.names();
  EXPECT_EQ(std::count(names.begin(), names.end(), "softmax"), 1);
}

TEST(DisplacedOps, IncludeThoseThatAreClassesAndOperators) {
  static const ops::softmax kOwn;
  ASSERT_TRUE(ops::OpRegistrator::getInstance().registerOperation("exp", kOwn));
  ASSERT_TRUE(ops::OpRegistrator::getInstance().registerOperation("add", kOwn));
  const NDArray x = parse("float32[2] 0");
  EXPECT_TRUE(matches(x.apply("exp"), "float32[2] 7"));
  EXPECT_TRUE(matches(x.exp() + 1, "float32[2] 2"));
  EXPECT_TRUE(matches(*ops::exp().evaluate({&x}).at(0), "float32[2] 1"));
  graph::Graph graph;
  (graph.variable("x", x).exp() + 1).rename("z");
  const auto saved = graph::Graph::fromBytes(graph.toBytes());
  EXPECT_TRUE(matches(saved.prepare({{"z"}}).run().outputs.at("z"), "float32[2] 2"));
}

TEST(UsersGradient, ServesAClassThatHasNone) {
  const NDArray x = parse("float32[2] 1 2").requireGradient();
  x.applyWith("percentile", {.t = {50}}).backward();
  EXPECT_TRUE(matches(x.gradient(), "float32[2] 10"));
}

}  // namespace
}  // namespace sd::test
