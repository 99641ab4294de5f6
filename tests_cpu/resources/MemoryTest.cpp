// What a call may take from the heap.
#include <NativeOps.h>
#include <gtest/gtest.h>
#include <malloc.h>
#include <sd/sdops.h>

#include <iostream>

#include "support/Heap.h"

namespace sd::test {
namespace {

/// The heap bytes that execCustomOp takes beyond its arguments.
size_t bytesTakenBy(const char* op, const std::vector<NDArray>& arrays, int inputs) {
  std::vector<Nd4jPointer> buffers;
  std::vector<Nd4jPointer> shapes;
  for (const NDArray& array : arrays) {
    buffers.push_back(array.buffer());
    shapes.push_back(const_cast<Long*>(array.shapeInfo()));
  }
  const size_t before = bytesAllocated;
  const int status = execCustomOp(nullptr, ops::hashOpName(op), buffers.data(), shapes.data(), inputs, &buffers[inputs],
                                  &shapes[inputs], static_cast<int>(arrays.size()) - inputs, nullptr, 0, nullptr, 0,
                                  nullptr, 0, false);
  const size_t taken = bytesAllocated - before;
  EXPECT_EQ(status, ND4J_STATUS_OK) << lastErrorMessage();
  return taken;
}

NDArray ones(ListView<Long> extents) { return NDArray(DataType::FLOAT32, extents).assign(1); }

size_t bytesTakenByGradient(ListView<Long> x, ListView<Long> y, ListView<Long> z) {
  const std::vector arrays{ones(x), ones(y), ones(z), ones(x), ones(y)};
  const size_t bytes = bytesTakenBy("Pow_bp", arrays, 3);
  std::cout << "Pow_bp of " << arrays[0].shape() << " and " << arrays[1].shape() << ": " << bytes << " bytes\n";
  return bytes;
}

TEST(Memory, IsCounted) {
  const NDArray x = ones({1000, 1000});
  EXPECT_GE(bytesTakenBy("add", {x, x.transpose(), x}, 2), 4000000) << "an overlapped input is copied";
}

TEST(Memory, OfPlanningARecurrentLayersGradientGrowsAsItsSteps) {
  const auto bytesFor = [](Long steps) {
    graph::Graph graph;
    const graph::Variable weights = graph.variable("w", ones({1, 8, 2}));
    const graph::Variable bias = graph.constant("", ones({1, 8}));
    graph.placeholder("x", DataType::FLOAT32, {{-1, 1, 2}}).lstm(weights, weights, bias, bias, {})[0].rename("z");
    const size_t before = bytesAllocated;
    graph.prepare({{}, {"w"}, {"z"}}).run({{"x", ones({steps, 1, 2})}});
    return bytesAllocated - before;
  };
  EXPECT_LT(bytesFor(1600), 9 * bytesFor(200));
}

TEST(Memory, SmallCallsTakeNone) {
  EXPECT_EQ(bytesTakenBy("add", {ones({8}), ones({8}), ones({8})}, 2), 0);
  EXPECT_EQ(bytesTakenBy("Pow", {ones({10, 3}), NDArray::scalar(2.5), ones({3, 10}).transpose()}, 2), 0);
  EXPECT_EQ(bytesTakenByGradient({20, 10}, {10}, {20, 10}), 0);
}

TEST(Memory, GradientsNeedNoTemporaryOfTheBroadcastSize) {
  constexpr size_t kLimit = size_t{8} << 20;
  setMaxThreads(16);
  EXPECT_LE(bytesTakenByGradient({10000, 4000}, {4000}, {10000, 4000}), kLimit);
  EXPECT_LE(bytesTakenByGradient({4000, 1}, {4000}, {4000, 4000}), kLimit);
  EXPECT_LE(bytesTakenByGradient({3, 4000000}, {4000000}, {3, 4000000}), kLimit);
  EXPECT_LE(bytesTakenByGradient({4000000, 1}, {3}, {4000000, 3}), kLimit);
}

class GraphMemory : public testing::Test {
 protected:
  static constexpr size_t kArray = 16000000;

  GraphMemory() { setMaxThreads(2); }

  size_t bytesTakenByARun(const graph::PreparedGraph& prepared) const {
    const size_t before = bytesAllocated;
    prepared.run(feeds);
    return bytesAllocated - before;
  }

  graph::Graph graph;
  graph::Variable x = graph.placeholder("x", DataType::FLOAT32);
  graph::Variable p = graph.variable("p", ones({1000}));
  graph::NamedArrays feeds{{"x", ones({4000, 1000})}};
};

TEST_F(GraphMemory, FusionLeavesNoFullSizeIntermediateAndBuffersAreReused) {
  x.apply("maximum", 1e-6).pow(p).mean({0}).pow(1 / p).rename("pooled");
  (-(1 - x.apply("sigmoid")).pow(1.5) * p).mean().rename("focal");
  for (const char* loss : {"pooled", "focal"}) {
    const auto fused = graph.prepare({{loss}, {"p", "x"}, {loss}});
    const auto unfused = graph.prepare({{loss}, {"p", "x"}, {loss}, false});
    EXPECT_LT(bytesTakenByARun(fused), kArray + kArray / 4) << "x's gradient is the one full-size array";
    EXPECT_GT(bytesTakenByARun(unfused), 3 * kArray);
    EXPECT_LT(bytesTakenByARun(fused), kArray / 4);
    EXPECT_LT(bytesTakenByARun(unfused), kArray / 4);
    EXPECT_LT(bytesTakenByARun(graph.prepare({{loss}, {"p"}, {loss}})), kArray / 4);
  }
}

TEST_F(GraphMemory, DoesNotGrowWithTheNumberOfBranches) {
  graph::Variable y = x;
  for (int branch = 0; branch < 200; ++branch) {
    const graph::Variable power = x.pow(1.1 + branch);
    y = y + power / power.sum();
  }
  feeds = {{"x", ones({250000})}};
  EXPECT_LT(bytesTakenByARun(graph.prepare({.outputs = {y.sum().name()}})), 50 * 1000000);
}

TEST_F(GraphMemory, ViewsTakeNone) {
  const graph::Variable turned = x.reshape({40, 100, -1}).permute({2, 0, 1}).stridedSlice({-1}, {-1001}, {-1});
  const graph::Variable shape = x.transpose().apply("shape_of");
  const graph::Variable loss =
      graph.apply("broadcast_to", {turned.sum({1, 2}).reshape({-1, 1}), shape})[0].tanh().sum();
  EXPECT_LT(bytesTakenByARun(graph.prepare({{loss.name()}})), kArray / 4);
}

/// The sequence is long, so that what grows with its length stays far below what would grow with the square.
TEST_F(GraphMemory, AttentionHoldsNoMatrixOfScores) {
  feeds = {{"x", ones({2, 8192, 16})}};
  const graph::Variable heads = x.reshape({2, 8192, 16});
  heads.matmul(heads.permute({0, 2, 1})).softmax().matmul(heads).rename("z");
  constexpr size_t kScoresOfAHead = size_t{8192} * 8192 * sizeof(float);
  EXPECT_LT(bytesTakenByARun(graph.prepare({{"z"}})), kScoresOfAHead / 16);
  EXPECT_LT(bytesTakenByARun(graph.prepare({{}, {"x"}, {"z"}})), kScoresOfAHead / 6);
}

TEST_F(GraphMemory, NarrowWeightsAndTablesStayNarrow) {
  constexpr Long kElements = 1000 * 4000;
  const graph::Variable scale = graph.constant("", NDArray::scalar(0.5F));
  const graph::Variable zero = graph.constant("", NDArray(DataType::INT8, {}));
  const graph::Variable rows = graph.placeholder("rows", DataType::INT64, {{2}});
  feeds = {{"x", ones({1, 1000})}, {"rows", NDArray(DataType::INT64, {2})}};
  for (const DataType type : {DataType::INT8, DataType::HALF, DataType::BFLOAT16}) {
    const auto widened = [&] {
      const graph::Variable stored = graph.constant("", ones({1000, 4000}).cast(type));
      return type == DataType::INT8 ? stored.dequantize(scale, zero) : stored.cast(DataType::FLOAT32);
    };
    const graph::Variable z = x.matmul(widened()) + widened().gather(rows);
    const size_t before = bytesAllocated;
    const auto prepared = graph.prepare({{z.name()}});
    for (int run = 0; run < 3; ++run) prepared.run(feeds);
    EXPECT_LT(bytesAllocated - before, kElements * sizeOf(type) + kElements / 2) << type;
  }
}

TEST_F(GraphMemory, BuffersOfDifferentSizesShareOneArena) {
  graph::Variable y = x;
  for (Long rows = 3999; rows > 3980; --rows) y = y.stridedSlice({0}, {rows}, {1}).softmax();
  EXPECT_LT(bytesTakenByARun(graph.prepare({{y.max().name()}})), 3 * kArray);
}

TEST_F(GraphMemory, ConstantsAreFoldedOnceForAllShapes) {
  const graph::Variable weights = graph.constant("", ones({4000, 1000})).softmax();
  const auto prepared = graph.prepare({{(x * weights).sum().name()}});
  EXPECT_LT(bytesTakenByARun(prepared), kArray / 4);
}

TEST(Memory, ATinyOpTakesUnderAKilobyteOfTheTape) {
  constexpr size_t kOps = 20000;
  const NDArray x = ones({2}).requireGradient();
  const size_t before = mallinfo2().uordblks;
  NDArray y = x;
  for (size_t i = 0; i < kOps; ++i) y = y * x;
  const size_t each = (mallinfo2().uordblks - before) / kOps;
  EXPECT_GT(each, 0);
  EXPECT_LT(each, 1000);
}

TEST(Memory, TheGradientsOfManySlicesAreAddedAsTheyCome) {
  const NDArray w = ones({500, 500}).requireGradient();
  NDArray loss = NDArray::scalar(0.0F);
  for (Long row = 0; row < 500; ++row) loss = loss + w.slice(0, row, 1).pow(2).sum();
  const size_t before = bytesAllocated;
  loss.backward();
  EXPECT_LT(bytesAllocated - before, 100 * 1000000) << "one array for each slice would be 500 MB";
}

}  // namespace
}  // namespace sd::test
