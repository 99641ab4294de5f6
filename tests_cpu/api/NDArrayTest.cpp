#include <gmock/gmock.h>

#include "support/Calls.h"

namespace sd::test {
namespace {

TEST(NDArray, PowReadsWellInPlaceOrNot) {
  NDArray x = NDArray::create<float>({2, 2}, {1, 2, 3, 4});
  const NDArray y = NDArray::create<float>({2}, {2, 3});
  EXPECT_TRUE(matches(x.pow(y), "float32[2,2] 1 8 9 64"));
  EXPECT_TRUE(matches(x.powi(2).powi(0.5), "float32[2,2] 1 2 3 4"));
  EXPECT_THROW(NDArray(y).powi(x), Error);

  const NDArray g = parse("float32[2,2] 1");
  const ops::Pow_bp op;
  ResultSet gradients = op.evaluate({&x, &y, &g}, {}, {}, {true, false});
  EXPECT_TRUE(matches(*gradients.at(0), "float32[2,2] 2 12 6 48"));
  EXPECT_EQ(gradients.at(1), nullptr);
  EXPECT_THROW(op.evaluate({&x, &y, nullptr}), Error);
}

TEST(NDArray, HasTheNaturalOperators) {
  NDArray x = parse("int32[3] -7 0 7");
  EXPECT_TRUE(matches(1 + x * 2 - x, "int32[3] -6 1 8"));
  EXPECT_TRUE(matches(-x / 2, "int32[3] 3 0 -3"));
  EXPECT_TRUE(matches(x % 4, "int32[3] -3 0 3"));
  EXPECT_TRUE(matches(x == 0, "bool[3] 0 1 0"));
  EXPECT_TRUE(matches(x != 0, "bool[3] 1 0 1"));
  EXPECT_TRUE(matches(x < 0, "bool[3] 1 0 0"));
  EXPECT_TRUE(matches(x <= 0, "bool[3] 1 1 0"));
  EXPECT_TRUE(matches(x > 0, "bool[3] 0 0 1"));
  EXPECT_TRUE(matches(0 >= x, "bool[3] 1 1 0"));
  ((((x += 8) *= 4) -= 2) /= 2) %= 10;
  EXPECT_TRUE(matches(x, "int32[3] 1 5 9"));
}

TEST(NDArray, ANumberTakesTheArraysTypeWhereItFits) {
  EXPECT_TRUE(matches(parse("int8[1] 1") + -128, "int8[1] -127"));
  EXPECT_TRUE(matches(parse("int8[1] 1") + 128, "int32[1] 129"));
  EXPECT_TRUE(matches(parse("uint8[1] 1") + -2, "int32[1] -1"));
  EXPECT_TRUE(matches(parse("uint64[1] 1") + 2, "uint64[1] 3"));
  EXPECT_TRUE(matches(parse("int8[1] 1") * 0.5, "float64[1] 0.5"));
  EXPECT_TRUE(matches(parse("float16[] 1") * 0.5, "float16[] 0.5"));
}

TEST(NDArray, ANumberBesideA16BitFloatKeepsItsRangeInArithmetic) {
  NDArray x = parse("float16[2] 0.01 0");
  EXPECT_TRUE(matches(x * 1e5, "float16[2] 1000 0"));
  EXPECT_TRUE(matches(x.applyTrueBroadcast(BroadcastOpsTuple::Multiply(), 1e5), "float16[2] 1000 0"));
  EXPECT_TRUE(matches(1e5 * parse("float16[] 0.01"), "float16[] 1000"));
  EXPECT_TRUE(matches(parse("float16[] 1") / 100000, "float16[] 1e-5"));
  EXPECT_TRUE(matches(parse("bfloat16[1] 256") - 257, "bfloat16[1] -1"));
  EXPECT_TRUE(matches(parse("float16[] 0.1") == 0.1, "bool[] 1"));
  EXPECT_TRUE(matches(parse("float16[] 2") * parse("float32[] 1e5"), "float32[] 2e5"));
  EXPECT_TRUE(matches(x *= 1e5, "float16[2] 1000 0"));
}

TEST(NDArray, ViewsShareElementsAndOutliveTheirSource) {
  NDArray column = [] {
    const NDArray x = parse("float64[2,3] 1 2 3 4 5 6");
    EXPECT_TRUE(matches(x.transpose(), "float64[3,2] 1 4 2 5 3 6"));
    EXPECT_EQ(x.transpose().ordering(), 'f');
    EXPECT_TRUE(matches(x.transpose().reshape({6}), "float64[6] 1 4 2 5 3 6"));
    x.slice(-1, 2, 2, -2).assign(parse("int8[2] 30 10"));
    x.reshape({6}).p(1, 20);
    EXPECT_THAT(x.toVector<int>(), testing::ElementsAre(10, 20, 30, 10, 5, 30));
    x.dup().assign(0);
    return x.slice(1, 1, 1);
  }();
  column.reshape({2}).powi(2);
  EXPECT_EQ(column.e<double>(0), 400);
  EXPECT_EQ(testing::PrintToString(column), "float64[2,1]\n[[400.0],\n [ 25.0]]");
}

TEST(NDArray, RefusesWhatDoesNotFit) {
  const NDArray x = parse("float32[2,3]");
  const std::vector<std::function<void()>> mistakes{
      [] {
        NDArray::create<float>({2}, {1, 2, 3});
      },
      [] { NDArray(DataType::ANY, {2}).isEmpty(); },
      [] { NDArray(DataType::BOOL, Extents(33, 1)).isEmpty(); },
      [] { NDArray(DataType::BOOL, {2}, 'k').isEmpty(); },
      [&] { x.e<float>(6); },
      [&] { x.sizeAt(2); },
      [&] { x.bufferAsT<double>(); },
      [&] {
        x.permute({0, 0});
      },
      [&] { x.slice(1, 1, 3); },
      [&] { x.slice(1, 0, 2, std::numeric_limits<Long>::max()); },
      [&] { x.reshape({5}); },
      [&] {
        x.broadcastTo({2, 4});
      },
      [&] { x.slice(0, 0, 1).assign(x); },
      [&] {
        x.slice(0, 0, 1).broadcastTo({2, 3}).assign(1);
      },
      [&] { NDArray::withoutData(x.shape()).dup(); },
  };
  for (size_t i = 0; i < mistakes.size(); ++i) EXPECT_THROW(mistakes[i](), Error) << i;
}

TEST(NDArray, StaysOnTheHostInTheCpuLibrary) {
  const NDArray x = parse("float32[2] 1");
  EXPECT_EQ(deviceCount(), 0);
  EXPECT_EQ(x.to(Device::host()).buffer(), x.buffer());
  const auto refusal = testing::ThrowsMessage<Error>(testing::HasSubstr("this library has no CUDA back end"));
  EXPECT_THAT([&] { x.to(Device::cuda()); }, refusal);
  EXPECT_THAT([&] { NDArray(x.buffer(), x.shape(), Device::cuda()) += 1; }, refusal);
}

TEST(NDArray, MethodsThatAddIntegersUpWidenThemAndOpsDoNot) {
  const std::vector<std::array<std::string, 5>> cases{
      {"int32[2] 2000000000", "int64[] 4000000000", "int64[] 4000000000000000000", "int64[2] 2000000000 4000000000",
       "int64[] 8000000000000000000"},
      {"int8[3] 100 100 -100", "int64[] 100", "int64[] -1000000", "int64[3] 100 200 100", "int64[] 30000"},
      {"uint8[2] 200", "uint64[] 400", "uint64[] 40000", "uint64[2] 200 400", "uint64[] 80000"},
      {"bool[3] 1 0 1", "int64[] 2", "int64[] 0", "int64[3] 1 1 2", "int64[] 2"},
      {"int64[2] 94906267 1", "int64[] 94906268", "int64[] 94906267", "int64[2] 94906267 94906268",
       "int64[] 9007199515875290"},
  };
  const auto methods = [](const auto& x) { return std::array{x.sum(), x.prod(), x.cumsum(0), x.matmul(x)}; };
  for (const auto& row : cases) {
    const NDArray x = parse(row[0]);
    graph::Graph graph;
    const auto inGraph = methods(graph.placeholder("x", x.dataType(), {{-1}}));
    const graph::Graph stored = graph::Graph::fromBytes(graph.toBytes());
    for (size_t i = 0; i < inGraph.size(); ++i) {
      EXPECT_TRUE(matches(methods(x)[i], row[i + 1]));
      for (const graph::Graph& one : {graph, stored})
        EXPECT_TRUE(matches(one.prepare({{inGraph[i].name()}}).run({{"x", x}}).outputs.begin()->second, row[i + 1]));
    }
    EXPECT_EQ(x.apply("reduce_sum").dataType(), x.dataType());
    EXPECT_TRUE(isFloat(x.apply("matmul", x).dataType()));
  }
}

TEST(BroadcastOpsTuple, PicksItsScalarPairwiseOrBroadcastKernel) {
  const auto tuple = BroadcastOpsTuple::custom(scalar::Pow, pairwise::Add, broadcast::Subtract);
  const NDArray x = parse("float32[2,2] 3");
  EXPECT_TRUE(matches(x.applyTrueBroadcast(tuple, 2), "float32[2,2] 9"));
  EXPECT_TRUE(matches(x.applyTrueBroadcast(tuple, x), "float32[2,2] 6"));
  EXPECT_TRUE(matches(x.applyTrueBroadcast(tuple, parse("float32[2] 2")), "float32[2,2] 1"));

  const std::vector<std::pair<BroadcastOpsTuple, const char*>> factories{
      {BroadcastOpsTuple::Add(), "add"},
      {BroadcastOpsTuple::Assign(), "assign"},
      {BroadcastOpsTuple::Divide(), "divide"},
      {BroadcastOpsTuple::DivideNoNan(), "divide_no_nan"},
      {BroadcastOpsTuple::Multiply(), "multiply"},
      {BroadcastOpsTuple::Subtract(), "subtract"},
      {BroadcastOpsTuple::IGamma(), "igamma"},
      {BroadcastOpsTuple::IGammac(), "igammac"},
      {BroadcastOpsTuple::Pow(), "Pow"}};
  const NDArray y = parse("float32[2] 0 5");
  for (const auto& [factory, op] : factories)
    EXPECT_TRUE(matches(x.applyTrueBroadcast(factory, y), evaluate(op, {x, y})[0])) << op;
}

}  // namespace
}  // namespace sd::test
