// A warm graph allocates nothing for its nodes.
#include "support/Calls.h"
#include "support/Heap.h"
#include "support/Models.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Variable;

/// It takes images [2, 4, 8, 8] and indices [8] below 8, and returns what broadcasts to the images.
struct Layer {
  const char* name;
  Variable (*of)(const Variable& x, const Variable& indices);
  bool hasGradient = true;
};

#define OF(...) [](const Variable& x, [[maybe_unused]] const Variable& i) { return __VA_ARGS__; }

const std::vector<Layer> kLayers{
    {"elements", OF(x.tanh().pow(2))},
    {"maxPool", OF(x.maxPool({3, 3}, {1, 1}, {1, 1}))},
    {"avgPool", OF(x.avgPool({3, 3}, {1, 1}, {1, 1}))},
    {"normPool", OF(x.normPool(2, {3, 3}, {1, 1}, {1, 1}))},
    {"columns", OF(x.im2col({2, 2}, {2, 2}, {0, 0}).col2im({8, 8}, {2, 2}, {0, 0}))},
    {"gather", OF(x.gather(i, 2))},
    {"gatherElements", OF(x.gatherElements(i.broadcastTo({2, 4, 8, 8}), 3))},
    {"scatterAdd", OF(x.scatterAdd(i, x, 3))},
    {"concat", OF(x.concat(1, {x.exp()}).split(2, 1)[1] + x.stack(0, {x}).sum({0}))},
    {"tile", OF(x.tile({1, 2, 1, 1}).mean({1}, true))},
    {"percentile", OF(x.percentile(30)), false},
    {"extremes", OF(x.max({1}, true) + x.min({3}, true) + x.argMax({0}, true).cast(kFloat))},
    {"norms", OF(x.norm1({2}, true) + x.norm2({3}, true) + x.squaredNorm() + x.prod({0}, true))},
    {"spreads", OF(x.variance({2}, true) + x.stdev({1, 3}, true) + x.logSumExp({3}, true))},
    {"truths", OF((x.any({1}, true).logicalAnd(x.all())).cast(kFloat)), false},
    {"rows", OF(x.softmax(1).standardize({3}).cumsum(2))},
    {"losses", OF(x.squaredError(x.exp()) + x.binaryCrossEntropy(x.sigmoid()) + x.huberError(x.neg()))},
    {"crossEntropy",
     OF(x.crossEntropy(i.broadcastTo({2, 4, 8})).expandDims(-1) + x.crossEntropy(x.softmax()).expandDims(-1))},
    {"products", OF(x.matmul(x.permute({0, 1, 3, 2})))},
    {"patterns", OF(x.triu() + i.oneHot(8))},
};

size_t bytesOfAWarmRun(const Layer& layer, int depth) {
  Graph graph;
  const Variable indices = graph.placeholder("i", DataType::INT64, {{8}});
  Variable x = graph.placeholder("x", kFloat, {{2, 4, 8, 8}});
  for (int i = 0; i < depth; ++i) x = x + layer.of(x, indices);
  x.sum().rename("z");
  const auto prepared = graph.prepare({{"z"}, layer.hasGradient ? Names{"x"} : Names(), {"z"}});
  const graph::NamedArrays feeds{{"x", parse("float32[2,4,8,8] 0.01 -0.02 0.03")}, {"i", parse("int64[8] 3 0 7")}};
  prepared.run(feeds);
  prepared.run(feeds);
  const size_t before = bytesAllocated;
  prepared.run(feeds);
  return bytesAllocated - before;
}

TEST(WarmRun, AllocatesOnlyTheHandlesOfItsResults) {
  for (const Layer& layer : kLayers) EXPECT_EQ(bytesOfAWarmRun(layer, 3), bytesOfAWarmRun(layer, 1)) << layer.name;
}

}  // namespace
}  // namespace sd::test
