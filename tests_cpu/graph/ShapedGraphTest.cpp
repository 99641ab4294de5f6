// Views, reductions and joins in graphs, in files and on the tape.
#include <cmath>

#include "ops/cases/ShapedOpTable.h"
#include "support/Refusals.h"

namespace sd::test {

void PrintTo(const ShapedOpRow& row, std::ostream* out) { *out << row.name; }

namespace {

using graph::Graph;
using graph::Variable;

class ShapedNode : public testing::TestWithParam<ShapedOpRow> {
 protected:
  const ShapedOpRow& row = GetParam();
  Random random{17};

  /// A placeholder that knows some of the array's shape, or for a list perhaps a constant.
  Variable sourceFor(Graph& graph, const NDArray& array, graph::NamedArrays& feeds) {
    if (!isFloat(array.dataType()) && random.chance(0.5)) return graph.constant("", array);
    Extents extents = extentsOf(array);
    for (Long& extent : extents) extent = random.chance(0.4) ? -1 : extent;
    const Variable source = random.chance(0.2) ? graph.placeholder("", array.dataType())
                                               : graph.placeholder("", array.dataType(), ListView<Long>(extents));
    feeds.emplace(source.name(), inLayout(array, random.pick(kLayouts), random));
    return source;
  }

  NDArray randomLike(const NDArray& like) {
    Values values(like.lengthOf());
    for (Value& value : values) value = random.uniform(-2, 2);
    return arrayOf(like.dataType(), extentsOf(like), values);
  }
};

TEST_P(ShapedNode, GivesTheOpsResultWhateverIsKnownOfItsInputs) {
  for (int round = 0; round < 80; ++round) {
    const ShapedCall call = row.draw(random.pick(kAllDataTypes), random);
    Graph built;
    graph::NamedArrays feeds;
    std::vector<Variable> inputs;
    for (const NDArray& input : call.inputs) {
      const Variable source =
          std::ssize(inputs) == call.constantInput ? built.constant("", input) : sourceFor(built, input, feeds);
      inputs.push_back(random.chance(0.5) ? source : source.apply("identity"));
    }
    const Variable z = built.apply(row.name, inputs, argumentsOf(call.args))[0];
    (random.chance(0.5) ? z : z.apply("identity")).rename("z");
    const Graph graph = random.chance(0.5) ? built : Graph::fromBytes(built.toBytes());
    const NDArray result = graph.prepare({.outputs = {"z"}, .fuse = random.chance(0.7)}).run(feeds).outputs.at("z");
    ASSERT_TRUE(call.gives(0, result)) << "round " << round;
  }
}

INSTANTIATE_TEST_SUITE_P(All, ShapedNode, testing::ValuesIn(shapedOpTable()),
                         [](const auto& test) { return test.param.name; });

class ShapedNodeGradient : public ShapedNode {};

TEST_P(ShapedNodeGradient, MatchesFiniteDifferencesInAGraphAndOnTheTape) {
  const ops::DeclarableOp& op = *ops::OpRegistrator::getInstance().getOperation(row.name);
  const size_t varied = row.firstOperand();
  for (int round = 0; round < 40; ++round) {
    ShapedCall call = row.draw(DataType::DOUBLE, random);
    if (row.name == "cast") call.args.i = {static_cast<Long>(DataType::DOUBLE)};
    for (NDArray& input : std::span(call.inputs).subspan(varied))
      input = isFloat(input.dataType()) ? randomLike(input) : input;
    if (row.takesProbabilities() && isFloat(call.inputs[1].dataType())) call.inputs[1] = call.inputs[1].sigmoid();
    const NDArray x = call.inputs[varied];
    const NDArray weights = randomLike(call.expected[0]);
    const auto lossAt = [&](const NDArray& point) {
      const NDArray scaled = point * 3;
      std::vector<const NDArray*> inputs;
      for (const NDArray& input : call.inputs) inputs.push_back(inputs.size() == varied ? &scaled : &input);
      return (op.evaluateWith(inputs, argumentsOf(call.args)).at(0)->square() * weights).sum();
    };
    const NDArray tracked = x.dup().requireGradient();
    lossAt(tracked).backward();
    const NDArray direction = randomLike(x);
    const double slope = (lossAt(x + direction * 1e-9) - lossAt(x - direction * 1e-9)).e<double>(0) / 2e-9;
    ASSERT_NEAR((tracked.gradient() * direction).sum().e<double>(0), slope, 1e-3 * (1 + std::abs(slope)));

    Graph graph;
    graph::NamedArrays feeds;
    std::vector<Variable> inputs;
    for (const NDArray& input : call.inputs)
      inputs.push_back(std::ssize(inputs) == call.constantInput ? graph.constant("", input)
                                                                : sourceFor(graph, input, feeds));
    const std::string name = inputs[varied].name();
    inputs[varied] = inputs[varied] * 3;
    (graph.apply(row.name, inputs, argumentsOf(call.args))[0].square() * graph.constant("", weights)).rename("loss");
    const NDArray gradient = graph.prepare({{}, {name}, {"loss"}, random.chance(0.7)}).run(feeds).gradients.at(name);
    ASSERT_EQ(gradient.extents(), x.extents());
    graph["loss"].differentiate(graph[name]).rename("gradient");
    const NDArray stored = Graph::fromBytes(graph.toBytes()).prepare({{"gradient"}}).run(feeds).outputs.at("gradient");
    for (const NDArray& one : {gradient, stored, lossAt(tracked).differentiate(tracked).detach()})
      ASSERT_LE((one - tracked.gradient()).abs().max().e<double>(0), 1e-9) << "round " << round;
  }
}

TEST(StopGradient, HoldsInGraphsAndOnTheTape) {
  const NDArray x = parse("float32[2] 2 3").requireGradient();
  (x * x.stopGradient()).sum().backward();
  EXPECT_TRUE(matches(x.gradient(), "float32[2] 2 3"));
  Graph graph;
  const Variable w = graph.variable("w", parse("float32[2] 2 3"));
  (w * w.stopGradient()).rename("loss");
  EXPECT_TRUE(matches(graph.prepare({{}, {"w"}, {"loss"}}).run().gradients.at("w"), "float32[2] 2 3"));
}

TEST(ShapedOps, RunAsMethods) {
  const NDArray x = parse("float32[2,2] 1 2 3 5");
  const NDArray ones = parse("float32[2] 1");
  const NDArray indices = parse("int32[2] -1 1");
  const std::vector<std::pair<NDArray, std::string>> cases{
      {x.matmul(ones), "float32[2] 3 8"},
      {x.variance({1}, true, true), "float32[2,1] 0.5 2"},
      {x.cumsum(0, true, true), "float32[2,2] 3 5 0 0"},
      {x.layerNorm(ones * 2, ones, 0), "float32[2,2] -1 3 -1 3"},
      {ones.rmsNorm(ones * 4, 3), "float32[2] 2"},
      {x.gather(indices, 1), "float32[2,2] 2 2 5 5"},
      {x.scatterAdd(indices, x), "float32[2,2] 1 2 7 12"},
      {indices.oneHot(2), "float32[2,2] 0 0 0 1"},
      {x.triu(1), "float32[2,2] 0 2 0 0"},
      {x.unstack(1).at(1), "float32[2] 2 5"},
      {x.split(2).at(1).squeeze().reverse(), "float32[2] 5 3"},
      {ones.stack(1, {ones * 2}).tile({1, 2}).clip(0, 1.5), "float32[2,4] 1 1.5"},
      {x.where(x > 2, 0).where(x < 4, ones * 9), "float32[2,2] 0 0 3 9"},
      {x.percentile(100, {0}), "float32[2] 3 5"},
      {x.block({1, 0}, {1, -1}), "float32[1,2] 3 5"},
      {x.splitInto(indices, 1).at(1), "float32[2,1] 2 5"},
      {x.min().rangeTo(x.max(), x.min() * 2), "float32[2] 1 3"},
      {x.shapeOf().fill(x.elementCount()), "int64[2,2] 4"},
      {ones.meshgrid({parse("float32[1] 7")}).at(1), "float32[1,2] 7"},
      {x.nesterovsUpdate({x}, {2, 0.5}, 0).at(1), "float32[2,2] -1.5 -3 -4.5 -7.5"},
  };
  for (const auto& [actual, expected] : cases) EXPECT_TRUE(matches(actual, expected));
}

TEST(ShapedOps, RefuseWhatDoesNotFit) {
  const NDArray x = parse("float32[2,3] 1");
  const auto with = [&](const char* op, const Arguments& arguments) { return [=] { x.applyWith(op, arguments); }; };
  const auto beside = [&](const char* op, const char* y) { return [=] { x.apply(op, parse(y)); }; };
  expectRefusals({
      {beside("matmul", "float32[2,3]"), "has 3 columns, but the right one has 2 rows"},
      {beside("matmul", "float32[]"), "rank 1 or more"},
      {beside("gather", "int32[2] 0 2"), "index 2 is out of range for axis 0"},
      {beside("gather", "int64[] -3"), "index -3 is out of range"},
      {beside("gather", "uint64[] 18446744073709551615"), "index 18446744073709551615 is out of range"},
      {beside("gather", "float32[1] 0"), "must be an array of integers"},
      {beside("gather_elements", "int32[1,4] 0"), "no larger extents"},
      {beside("biasadd", "float32[2]"), "do not broadcast"},
      {beside("layer_norm", "float32[4,2,3]"), "more axes"},
      {beside("split_v", "int32[2] 1 2"), "do not add up"},
      {beside("split_v", "int32[2] -1 -1"), "do not add up"},
      {beside("stack", "float32[3,2]"), "does not have the shape"},
      {with("split", {.i = {2, 1}}), "does not divide into 2"},
      {with("split", {.i = {Long{1} << 40}}), "from 1 to 1024"},
      {with("squeeze", {.i = {0}}), "does not have extent 1"},
      {with("slice", {.i = {0, 2, 1, 2}}), "do not fit axis 1"},
      {with("tile", {.i = {1, -1}}), "cannot be -1"},
      {with("tile", {.i = {1, Long{1} << 62}}), "overflows"},
      {with("onehot", {}), "takes a depth"},
      {with("sgd_updater", {}), "takes 1 rates"},
      {[&] { parse("float32[] 1").apply("range", parse("float32[] inf")); }, "too many elements"},
      {[&] { parse("int32[1] -2").applyWith("fill", {.t = {1}}); }, "negative extent"},
  });
}

std::vector<ShapedOpRow> differentiableRows() {
  std::vector<ShapedOpRow> rows = shapedOpTable();
  std::erase_if(rows, [](const ShapedOpRow& row) { return row.gradient == ShapedOpRow::Gradient::None; });
  return rows;
}

INSTANTIATE_TEST_SUITE_P(All, ShapedNodeGradient, testing::ValuesIn(differentiableRows()),
                         [](const auto& test) { return test.param.name; });

/// The same random steps on an array or on a variable, of shape [4,4].
template <class Operand>
Operand randomChain(const Operand& x, uint64_t seed) {
  Random random(seed);
  std::vector<Operand> made{x};
  for (int step = 0; step < 14; ++step) {
    const Operand a = random.pick(made);
    const Operand b = random.pick(made);
    const std::vector<std::function<Operand()>> steps{
        [&] { return a.transpose(); },
        [&] {
          return a.reshape({2, 2, 4}).permute({2, 0, 1}).reshape({4, -1});
        },
        [&] {
          return a.stridedSlice({3, 0}, {-5, 4}, {-1, 1});
        },
        [&] {
          return a.stridedSlice({1}, {2}, {1}).broadcastTo({4, 4});
        },
        [&] {
          return a.concat(1, {b}).stridedSlice({0, 1}, {4, 8}, {1, 2});
        },
        [&] {
          return (a.reshape({16}) * 0.5).reshape({4, 4});
        },
        [&] { return a * b.tanh(); },
        [&] { return a.leakyRelu(0.25) + b.leakyRelu(0.5); },
        [&] { return a - b.max({0}); },
        [&] { return a.softmax(0) + b.mean({1}, true); },
    };
    made.push_back(random.pick(steps)());
  }
  return made.back();
}

TEST(Views, MixWithArithmeticInGraphsAsTheyDoOnArrays) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Values values(16);
    for (Value& value : values) value = random.uniform(-2, 2);
    const NDArray x =
        inLayout(arrayOf(DataType::DOUBLE, {4, 4}, values), random.pick(kLayouts), random).requireGradient();
    const NDArray z = randomChain(x, seed);
    z.square().backward();
    Graph graph;
    randomChain(graph.placeholder("x", DataType::DOUBLE, {{-1, 4}}), seed).rename("z").square().rename("loss");
    for (const bool fuse : {true, false}) {
      const graph::Results results = graph.prepare({{"z"}, {"x"}, {"loss"}, fuse}).run({{"x", x}});
      ASSERT_LE((results.outputs.at("z") - z.detach()).abs().max().e<double>(0), 1e-12) << "seed " << seed;
      ASSERT_LE((results.gradients.at("x") - x.gradient()).abs().max().e<double>(0), 1e-10) << "seed " << seed;
    }
  }
}

TEST(Views, NeverMakeAResultShareMemory) {
  Graph graph;
  const Variable x = graph.placeholder("x", DataType::FLOAT32);
  x.reshape({-1}).rename("fed");
  (x + 1).rename("sum").reshape({-1}).rename("flat");
  graph.apply("reshape", {x, graph.placeholder("extents", DataType::INT32)})[0].rename("late");
  const NDArray feed = parse("float32[2,1] 1 2");
  graph::NamedArrays outputs =
      graph.prepare({{"fed", "sum", "flat", "late"}}).run({{"x", feed}, {"extents", parse("int32[1] 2")}}).outputs;
  for (const char* name : {"fed", "flat", "late"}) outputs.at(name).assign(9);
  EXPECT_TRUE(matches(feed, "float32[2,1] 1 2"));
  EXPECT_TRUE(matches(outputs.at("sum"), "float32[2,1] 2 3"));
}

TEST(ShapedOps, NameTheCauseOfARefusal) {
  const NDArray x = parse("float32[2,3] 1");
  const auto slice = [&](const Extents& arguments) { x.applyWith("strided_slice", {.i = arguments}); };
  expectRefusals({
      {[&] {
         x.reshape({4, -1});
       },
       "cannot be reshaped to [4,-1]"},
      {[&] {
         x.reshape({-1, -1});
       },
       "only one of the extents"},
      {[&] {
         x.reshape({-2, -3});
       },
       "negative extent"},
      {[&] { x.reshape(Extents(33, 1)); }, "at most 32 integers"},
      {[&] {
         parse("float32[0]").reshape({0, -1});
       },
       "cannot be reshaped"},
      {[&] {
         x.permute({1, 1});
       },
       "do not permute"},
      {[&] { x.permute({0}); }, "do not permute"},
      {[&] { x.apply("reshape", sd::NDArray::scalar(~uint64_t{0})); }, "below 2^63"},
      {[&] {
         x.broadcastTo({3, 3});
       },
       "does not broadcast to [3,3]"},
      {[&] { x.stridedSlice({0}, {1}, {0}); }, "the step along axis 0 is 0"},
      {[&] {
         x.stridedSlice({0}, {1, 1}, {1});
       },
       "differ in length"},
      {[&] {
         x.stridedSlice({0, 0, 0}, {1, 1, 1}, {1, 1, 1});
       },
       "ranges for 3 axes"},
      {[&] {
         slice({0, 0, 0, 0, 1, 2, 3, 1});
       },
       "index 2 is out of range"},
      {[&] {
         slice({0, 3, 0, 0, 0, 0, 0, 0, 0, 1, 1});
       },
       "at most one ellipsis"},
      {[&] {
         slice({0, 0, 0, 0, 0, 1});
       },
       "differ in length"},
      {[&] { slice({0}); }, "at least 5 I arguments"},
      {[&] { x.concat(0, {x.transpose()}); }, "float32[3,2] does not fit"},
      {[&] { x.concat(2, {x}); }, "axis 2 is out of range"},
      {[&] { x.apply("concat"); }, "one axis"},
      {[&] { x.softmax(2); }, "axis 2 is out of range"},
      {[&] { parse("float32[0,3]").argMax({0}); }, "an empty slice has no position"},
      {[&] { x.applyWith("argmax", {.d = {DataType::HALF}}); }, "int32 or int64"},
  });
  constexpr Long kFar = std::numeric_limits<Long>::max();
  EXPECT_EQ(x.stridedSlice({-kFar - 1, kFar}, {kFar, -kFar - 1}, {kFar, -kFar - 1}).lengthOf(), 1);
}

}  // namespace
}  // namespace sd::test
