// Products in graphs: packed weights, and the work that follows a product block by block.
#include <gmock/gmock.h>

#include <thread>

#include "support/Draws.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Variable;
using testing::Key;

NDArray drawn(DataType type, const Extents& shape, Random& random) {
  const NDArray some = filled(type, {257}, [&] { return random.uniform(-1, 1); });
  const Long length = lengthOf(shape);
  return some.tile({length / 257 + 1}).slice(0, 0, length).reshape(shape).dup();
}

/// Runs on arrays too, where nothing is packed or fused. Its results are the values that it names.
template <class T>
std::vector<T> layer(int form, const T& x, const T& w, const T& bias, const T& other) {
  const T product = x.matmul(form % 2 == 0 ? w : w.transpose());
  switch (form / 2) {
    case 0:
      return {product};
    case 1:
      return {(product + bias).geluErf()};
    case 2:
      return {(other + (product + bias)).layerNorm(bias, bias, 1e-5)};
    case 3:
      return {product.softmax(), product};
    case 4:
      return {(product + bias).tanh() * product, product + bias};
    case 5:
      return {(product * 0.5 + other).logSoftmax(), (product * 0.5).sum({-1}).gt(1e9), product.permute({1, 0, 2})};
    default:
      return {(product > other).cast(DataType::INT32), product.permute({1, 0, 2}).reshape({-1})};
  }
}

TEST(ProductGraphs, HaveTheBitsOfSingleOps) {
  Random random(3);
  forEachInstructionSet([&] {
    for (int round = 0; round < 42; ++round) {
      const int form = round % 14;
      const DataType type = random.pick({kFloat, kFloat, DataType::DOUBLE, DataType::HALF});
      const Long k = random.pick({1, 33, 64, 400});
      const Long n = random.pick({1, 11, 128, 201});
      const NDArray w = drawn(type, form % 2 == 0 ? Extents{k, n} : Extents{n, k}, random);
      const NDArray bias = drawn(type, {n}, random);
      Graph graph;
      std::vector<std::string> names;
      for (const Variable& result :
           layer(form, graph.placeholder("x", type, {{-1, -1, k}}),
                 round % 3 == 0 ? graph.constant("w", w) : graph.variable("w", w), graph.variable("bias", bias),
                 graph.placeholder("other", type, {{-1, -1, -1}})))
        names.push_back(result.name());
      const auto prepared = graph.prepare({names});
      for (int run = 0; run < 4; ++run) {
        const Extents rows =
            random.pick({Extents{1, 2}, Extents{1, 7}, Extents{5, 1}, Extents{3, 17}, Extents{2, 101}});
        const NDArray x = drawn(type, {rows[0], rows[1], k}, random);
        const NDArray other =
            inLayout(drawn(type, broadcastable({rows[0], rows[1], n}, random), random), random.pick(kLayouts), random);
        SCOPED_TRACE(testing::Message() << "form " << form << ", " << x.shape() << ", " << w.shape() << ", "
                                        << other.shape());
        const std::vector<NDArray> expected = layer(form, x, w, bias, other.dup());
        withThreads(1 + run % 2, [&] {
          const graph::NamedArrays results = prepared.run({{"x", x}, {"other", other}}).outputs;
          for (size_t i = 0; i < names.size(); ++i) EXPECT_TRUE(matches(results.at(names[i]), expected[i]));
        });
      }
      EXPECT_TRUE(matches(graph["w"].value(), w));
    }
  });
}

TEST(ProductGraphs, GiveASingleRowTheBitsThatItHasInABatch) {
  Random random(4);
  forEachInstructionSet([&] {
    for (const DataType type : {kFloat, DataType::DOUBLE, DataType::HALF, DataType::BFLOAT16}) {
      for (const Long n : {23, 64, 300}) {
        const NDArray x = drawn(type, {3, 210}, random);
        const NDArray w = drawn(type, {n, 210}, random);
        Graph graph;
        graph.placeholder("x", type, {{-1, 210}}).matmul(graph.constant("w", w).transpose()).rename("z");
        const auto prepared = graph.prepare({{"z"}});
        for (Long row = 0; row < 3; ++row)
          EXPECT_TRUE(matches(prepared.run({{"x", x.slice(0, row, 1)}}).outputs.at("z"),
                              x.matmul(w.transpose()).slice(0, row, 1)));
      }
    }
  });
}

class PackedWeight : public testing::Test {
 protected:
  /// Often enough that it would be packed.
  void expectProductsOf(double element) const {
    for (int run = 0; run < 3; ++run)
      EXPECT_EQ(prepared.run({{"x", x}}).outputs.at("z").toVector<double>(), std::vector(2 * 70, 64 * element));
  }

  Graph graph;
  const NDArray x = parse("float32[2,64] 1");
  const Variable w = graph.variable("w", parse("float32[64,70] 1"));
  const graph::PreparedGraph prepared = graph.prepare({{graph.placeholder("x", kFloat).matmul(w).rename("z").name()}});
};

TEST_F(PackedWeight, IsNeverStale) {
  expectProductsOf(1);
  w.setValue(parse("float32[64,70] 2"));
  expectProductsOf(2);
  EXPECT_EQ(prepared.run({{"x", x}, {"w", parse("float32[64,70] 5")}}).outputs.at("z").e<float>(0), 320);
  auto* elements = w.value().bufferAsT<float>();
  expectProductsOf(2);
  std::fill_n(elements, 64 * 70, 3);
  expectProductsOf(3);
}

TEST_F(PackedWeight, IsStillThereForOtherUses) {
  expectProductsOf(1);
  EXPECT_TRUE(matches(Graph::fromBytes(graph.toBytes())["w"].value(), "float32[64,70] 1"));
  w.setValue(parse("float32[64,70] 2"));
  expectProductsOf(2);
  const auto step = graph.prepare({{w.sum().rename("sum").name()}, {"x", "w"}, {"z"}});
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      for (int run = 0; run < 3; ++run) {
        const graph::Results results = step.run({{"x", x}});
        EXPECT_TRUE(matches(results.outputs.at("sum"), "float32[] 8960"));
        EXPECT_TRUE(matches(results.gradients.at("x"), "float32[2,64] 140"));
        expectProductsOf(2);
      }
    });
  }
}

TEST(Planning, KeepsResultsApartAcrossShapes) {
  Graph graph;
  ((graph.placeholder("x", kFloat) + 1).cumsum(0) * 2).rename("z");
  const auto prepared = graph.prepare({{"z"}});
  std::vector<NDArray> kept;
  for (Long run = 0; run < 400; ++run) {
    const Long length = run == 0 ? 100'000 : 1 + run * 7 % 150;
    const NDArray z = prepared.run({{"x", NDArray(kFloat, {length})}}).outputs.at("z");
    if (run % 3 == 1) kept.push_back(z);
  }
  for (const NDArray& z : kept) EXPECT_EQ(z.sum().e<Long>(0), z.lengthOf() * (z.lengthOf() + 1));
}

}  // namespace
}  // namespace sd::test
