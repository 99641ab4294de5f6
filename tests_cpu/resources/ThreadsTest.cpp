// Sixteen callers at once get the bits of one.
#include <NativeOps.h>
#include <gtest/gtest.h>
#include <omp.h>
#include <sd/sdops.h>

#include <cmath>
#include <thread>

#include "ops/cases/ShapedOpTable.h"
#include "support/Accuracy.h"
#include "support/Models.h"
#include "support/Network.h"

namespace sd {
namespace {

constexpr int kCallers = 16;

NDArray wavy(ListView<Long> extents, double pace) {
  NDArray array(DataType::DOUBLE, extents);
  for (Long i = 0; i < array.lengthOf(); ++i) array.bufferAsT<double>()[i] = 1.5 + std::sin(pace * double(i));
  return array;
}

class Threads : public testing::Test {
 protected:
  using Bits = std::vector<std::vector<double>>;

  Threads() {
    const int threads = maxThreads();
    setMaxThreads(1);
    expected_ = callInEveryWay();
    setMaxThreads(threads);
  }

  void check() const {
    for (int round = 0; round < 3; ++round) EXPECT_TRUE(callInEveryWay() == expected_);
  }

 private:
  NDArray throughAContext() const {
    NDArray dx = x_.dup();
    NDArray dy = y_.dup();
    OpaqueContext* context = createGraphContext(0);
    const auto set = [&](auto setter, int index, const NDArray& array) {
      setter(context, index, array.buffer(), const_cast<Long*>(array.shapeInfo()), nullptr, nullptr);
    };
    set(setGraphContextInputArray, 0, x_);
    set(setGraphContextInputArray, 1, y_);
    set(setGraphContextInputArray, 2, g_);
    set(setGraphContextOutputArray, 0, dx);
    set(setGraphContextOutputArray, 1, dy);
    EXPECT_EQ(execCustomOp2(nullptr, ops::hashOpName("Pow_bp"), context), ND4J_STATUS_OK);
    EXPECT_NE(execCustomOp2(nullptr, 0, context), ND4J_STATUS_OK);
    EXPECT_EQ(lastErrorCode(), 1);
    deleteGraphContext(context);
    return dy;
  }

  NDArray throughTheTape() const {
    const NDArray y = y_.dup().requireGradient();
    (x_.pow(y) * g_).sum().backward();
    return y.gradient();
  }

  static graph::PreparedGraph prepare(const NDArray& y) {
    graph::Graph graph;
    graph.placeholder("x", DataType::DOUBLE).pow(graph.variable("y", y)).sum().rename("loss");
    return graph.prepare({.gradients = {"y"}, .losses = {"loss"}});
  }

  /// Its weight is packed while the callers run, and the sum follows the product block by block.
  static graph::PreparedGraph prepareLayer(const NDArray& y) {
    graph::Graph graph;
    (graph.placeholder("x", DataType::DOUBLE).matmul(graph.variable("w", wavy({200, 70}, 0.9))) +
     graph.variable("b", y.slice(0, 0, 70)))
        .rename("z");
    return graph.prepare({{"z"}});
  }

  /// Each caller imports a model of its own, and trains it.
  NDArray throughAnOptimizer() const {
    test::Model model = test::Model::onnx();
    model.input("x", DataType::DOUBLE, test::Extents{-1, 200}).stored("w", "float64[200,3] 0.1 -0.2");
    const graph::Graph graph = model.node("MatMul", {"x", "w"}, {"z"}).output("z").load();
    fitting::Optimizer optimizer(graph["z"].pow(2).sum(), fitting::Rule::sgd(1e-6, 0.5));
    for (int step = 0; step < 2; ++step) optimizer.step({{"x", x_}});
    return graph["w"].value();
  }

  NDArray throughRowsAndWindows() const {
    const NDArray images = x_.softmax().gather(rows_).reshape({1, 2, -1, 200});
    return images.maxPool({3, 3}, {1, 1}, {1, 1}).im2col({2, 2}, {1, 1}, {0, 0}).col2im({150, 200}, {1, 1}, {0, 0});
  }

  Bits callInEveryWay() const {
    Bits bits;
    for (const NDArray& result :
         {x_.pow(y_), y_.pow(3), throughAContext(), throughTheTape(), shared_.run({{"x", x_}}).gradients.at("y"),
          shared_.run({{"x", y_}}).gradients.at("y"), prepare(y_).run({{"x", g_}}).gradients.at("y"),
          layer_.run({{"x", x_.slice(0, 0, 40)}}).outputs.at("z"), throughAnOptimizer(), throughRowsAndWindows()}) {
      bits.push_back(result.toVector<double>());
    }
    return bits;
  }

  NDArray x_ = wavy({300, 200}, 0.7);
  NDArray y_ = wavy({200}, 1.1);
  NDArray g_ = wavy({300, 200}, 0.3);
  NDArray rows_ = (wavy({300}, 0.4) * 100).cast(DataType::INT32);
  graph::PreparedGraph shared_ = prepare(y_);
  graph::PreparedGraph layer_ = prepareLayer(y_);
  Bits expected_;
};

TEST_F(Threads, OfOneCaller) {
  for (int round = 0; round < 10; ++round) check();
}

TEST_F(Threads, OfTheirOwn) {
  std::vector<std::jthread> callers;
  while (callers.size() < kCallers) callers.emplace_back([this] { check(); });
}

TEST(ManyCallers, RunEachShapedOp) {
  std::vector<std::jthread> callers;
  while (callers.size() < kCallers) {
    callers.emplace_back([seed = callers.size()] {
      test::Random random(seed);
      for (const test::ShapedOpRow& row : test::shapedOpTable()) {
        const test::ShapedCall call = row.draw(DataType::FLOAT32, random);
        EXPECT_TRUE(call.gives(0, test::evaluate(row.name, call.inputs, call.args)[0])) << row.name;
      }
    });
  }
}

/// They plan it, pack its weights and export it at the same time.
TEST(ManyCallers, ShareANetworkOfEachKind) {
  const auto resultOf = [](const graph::PreparedGraph& prepared, Long side) {
    return prepared.run({{"images", test::imagesOfSize(side)}}).outputs.at("z").toVector<float>();
  };
  const graph::PreparedGraph alone = test::networkOfEachKind().prepare({{"z"}});
  const std::array expected{resultOf(alone, 8), resultOf(alone, 24), resultOf(alone, 40)};
  const std::vector<uint8_t> exported = test::networkOfEachKind().toBytes(graph::FileFormat::Onnx);
  const graph::Graph graph = test::networkOfEachKind();
  const graph::PreparedGraph shared = graph.prepare({{"z"}});
  std::vector<std::jthread> callers;
  while (callers.size() < kCallers) {
    callers.emplace_back([&, first = std::ssize(callers)] {
      for (Long turn = first; turn < first + 4; ++turn)
        EXPECT_EQ(resultOf(shared, 8 + 16 * (turn % 3)), expected[turn % 3]);
      EXPECT_EQ(graph.toBytes(graph::FileFormat::Onnx), exported);
    });
  }
}

TEST_F(Threads, OfAnOpenMpRegion) {
  for (const int levels : {1, 2}) {
    omp_set_max_active_levels(levels);
    // One member stays out, so that a barrier which bound to this region would hang.
#pragma omp parallel num_threads(kCallers + 1)
    if (omp_get_thread_num() != 1) check();
  }
}

}  // namespace
}  // namespace sd
