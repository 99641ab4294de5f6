// The losses in their tails. The op tables have their everyday values.
#include "fitting/Problems.h"
#include "support/Accuracy.h"

namespace sd::test {
namespace {

TEST(Losses, BinaryCrossEntropyKeepsItsDigitsOnBothSides) {
  Random random(1);
  for (const DataType type : {DataType::FLOAT32, kDouble}) {
    Values logits{0, 1e30, -1e30, kInf, -kInf};
    while (logits.size() < 3000) logits.push_back(castTo(type, random.uniform(-1, 1) * random.pick({1e-3, 3.0, 80.0})));
    for (const Value label : {0.0L, 1.0L}) {
      Values losses;
      Values slopes;
      for (const Value logit : logits) {
        const Value against = label == 0 ? logit : -logit;
        losses.push_back(against > 1e4 ? against : std::log1p(std::exp(against)));
        slopes.push_back((label == 0 ? 1 : -1) / (1 + std::exp(-against)));
      }
      forEachInstructionSet([&] {
        const NDArray x = arrayOf(type, {3000}, logits).requireGradient();
        const NDArray loss = x.binaryCrossEntropy(static_cast<double>(label));
        loss.backward();
        EXPECT_TRUE(matches(loss.detach(), arrayOf(type, {3000}, losses), 5));
        EXPECT_TRUE(matches(x.gradient(), arrayOf(type, {3000}, slopes), 4, false));
      });
    }
  }
}

TEST(Losses, CrossEntropyKeepsItsDigitsWhenSureAndBearsMasks) {
  const Value tail = std::exp(-40.0L);
  for (const char* targets : {"int32[2] 0 1", "float32[2,3] 1 0 0  0 1 0"}) {
    const NDArray x = parse("float32[2,3] 10040 10000 -inf  10000 -10000 -inf").requireGradient();
    const NDArray loss = x.crossEntropy(parse(targets));
    loss.backward();
    expectClose(loss.detach(), {tail, 20000}, 1e-6);
    expectClose(x.gradient(), {-tail, tail, 0, 1, -1, 0}, 1e-5);
  }
}

TEST(Losses, ErrorsStayFiniteWhereTheirValuesDo) {
  const NDArray x = parse("float32[4] 3e38 -inf 1e-15 2").requireGradient();
  const NDArray loss = x.huberError(parse("float32[4] 0 0 0 2"), 0.5);
  loss.backward();
  EXPECT_TRUE(matches(loss.detach(), "float32[4] 1.5e38 inf 5e-31 0", 1));
  EXPECT_TRUE(matches(x.gradient(), "float32[4] 0.5 -0.5 1e-15 0"));
  x.absoluteError(2).backward();
  EXPECT_TRUE(matches(x.gradient(), "float32[4] 1 -1 -1 0"));
}

TEST(Losses, TargetsOfTheWrongShapeOrRangeAreRefused) {
  const NDArray vector = parse("float32[3] 1");
  const NDArray logits = parse("float32[3,4] 1");
  graph::Graph graph;
  const auto column = graph.placeholder("y", DataType::FLOAT32, {{-1, 1}});
  graph.placeholder("x", DataType::FLOAT32, {{-1}}).squaredError(column).mean().rename("loss");
  expectRefusals({
      {[&] { vector.expandDims().binaryCrossEntropy(vector); }, "would broadcast the predictions to float32[3,3]"},
      {[&] {
         graph.prepare({{"loss"}}).run({{"x", vector}, {"y", vector.expandDims()}});
       },
       "would broadcast"},
      {[&] { logits.crossEntropy(vector); }, "classes, as integers of shape [3], or probabilities"},
      {[&] { logits.crossEntropy(parse("int64[2] 0")); }, "of shape [3]"},
      {[&] { logits.crossEntropy(parse("int64[3] 0 4 1")); }, "no class 4"},
      {[&] { logits.crossEntropy(parse("int8[3] 0 -1 1")); }, "no class -1"},
      {[&] { vector.huberError(vector, -1); }, "threshold must be above 0"},
  });
}

}  // namespace
}  // namespace sd::test
