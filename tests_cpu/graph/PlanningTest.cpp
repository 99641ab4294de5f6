// What a graph works out before it runs, and how users' ops take part.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "support/Calls.h"
#include "support/Refusals.h"

namespace sd::ops {
namespace {

std::atomic<int> shapeQuestions = 0;

}  // namespace

/// x itself, which must have 3 columns. It counts how often it is asked for its shape.
DECLARE_CUSTOM_OP(three_columns, 1, 1, false, 0, 0);
CUSTOM_OP_IMPL(three_columns, 1, 1, false, 0, 0) {
  OUTPUT_VARIABLE(0)->assign(*INPUT_VARIABLE(0));
  return Status::OK();
}
DECLARE_SHAPE_FN(three_columns) {
  ++shapeQuestions;
  REQUIRE_TRUE(inputShape->shape(0).extents().back() == 3, 0, "needs 3 columns");
  return SHAPELIST(inputShape->shape(0).dense());
}
DECLARE_TYPES(three_columns) {}

/// 1, 2, 3, ... from call to call.
DECLARE_CUSTOM_OP(ticket, 0, 1, false, 0, 0);
CUSTOM_OP_IMPL(ticket, 0, 1, false, 0, 0) {
  static int last = 0;
  OUTPUT_VARIABLE(0)->assign(++last);
  return Status::OK();
}
DECLARE_SHAPE_FN(ticket) { return SHAPELIST(ShapeInfo(DataType::INT32, {})); }
DECLARE_TYPES(ticket) {}

/// As many ones as its input's first element says.
DECLARE_CUSTOM_OP(some_ones, 1, 1, false, 0, 0);
CUSTOM_OP_IMPL(some_ones, 1, 1, false, 0, 0) {
  OUTPUT_VARIABLE(0)->assign(1);
  return Status::OK();
}
DECLARE_SHAPE_FN(some_ones) { return SHAPELIST(ShapeInfo(DataType::FLOAT32, {INPUT_VARIABLE(0)->e<Long>(0)})); }
DECLARE_TYPES(some_ones) {}

}  // namespace sd::ops

namespace sd::test {
namespace {

using graph::Graph;
using graph::Variable;

TEST(Inference, KeepsKnownExtents) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{-1, 3}});
  const Variable four = graph.constant("four", parse("float32[4] 1"));
  x.tanh().apply("three_columns").rename("z");
  EXPECT_TRUE(matches(graph.prepare({{"z"}}).run({{"x", parse("float32[2,3] 0")}}).outputs.at("z"), "float32[2,3] 0"));
  expectRefusals({
      {[&] { x + four; }, "add(float32[-1,3], float32[4]): shapes"},
      {[&] { x.exp().softmax().max({0}) * four; }, "[3] and [4] do not broadcast"},
      {[&] { x.concat(1, {x}).transpose().stridedSlice({0}, {5}, {1}).sum({1}) * four; }, "[5] and [4]"},
      {[&] {
         x.reshape({-1, 2}).apply("three_columns");
       },
       "needs 3 columns"},
  });
}

TEST(Inference, FixesTheTypeInWhichANodeComputes) {
  Graph graph;
  const Variable x = graph.placeholder("x", DataType::DOUBLE);
  (x * graph.constant("ones", parse("float32[3] 1"))).rename("z");
  (x > graph.constant("tenth", parse("float32[1] 0.1"))).rename("above");
  for (const bool fuse : {true, false}) {
    const auto prepared = graph.prepare({{"z", "above"}, {}, {}, fuse});
    for (const double value : {0.1, 1e300, 0.100000002}) {
      const graph::NamedArrays outputs = prepared.run({{"x", NDArray::scalar(value)}}).outputs;
      EXPECT_EQ(outputs.at("z").toVector<double>(), std::vector(3, value));
      EXPECT_EQ(outputs.at("above").e<bool>(0), value > 0.1F);
    }
  }
}

TEST(Arguments, OwnTheirItems) {
  Graph graph;
  const Variable x = graph.constant("x", parse("float32[2,2] 1 2 3 4"));
  const Arguments second{.i = {1}};
  EXPECT_TRUE(matches(graph.prepare({{graph.apply("reduce_sum", {x}, second)[0].name()}}).run().outputs.begin()->second,
                      "float32[2] 3 7"));
  for (const size_t length : {0, 3, 100}) {
    Arguments copy{.i = Extents(length, 7)};
    Arguments moved = std::move(copy);
    copy = moved;
    moved.i = moved.i.subspan(length / 2);
    EXPECT_EQ(copy.i, ListView<Long>(Extents(length, 7)));
    EXPECT_EQ(moved.i, ListView<Long>(Extents(length - length / 2, 7)));
  }
}

TEST(Methods, CountTruthValues) {
  const NDArray x = parse("float32[4] 1 2 -3 4");
  EXPECT_TRUE(matches((x > 0).sum(), "int64[] 3"));
  Graph graph;
  (graph.constant("x", x) > 0).sum().rename("count");
  EXPECT_TRUE(matches(graph.prepare({{"count"}}).run().outputs.at("count"), "int64[] 3"));
}

TEST(Planning, RunsAUsersOpEachTimeAndSavesItWithoutInputs) {
  Graph graph;
  (graph.apply("ticket", {})[0] * 10).rename("z");
  const auto prepared = Graph::fromBytes(graph.toBytes()).prepare({{"z"}});
  const int first = prepared.run().outputs.at("z").e<int>(0);
  EXPECT_EQ(prepared.run().outputs.at("z").e<int>(0), first + 10);
}

TEST(Planning, IsDoneOnceEvenIfAShapeDependsOnData) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{-1, 3}});
  const Variable count = graph.placeholder("count", DataType::INT32, {{-1}});
  (x.apply("three_columns").sum().rename("planned") * count.apply("some_ones")).rename("z");
  const auto prepared = graph.prepare({{"z", "planned"}});
  for (const int ones : {2, 5, 0}) {
    ops::shapeQuestions = 0;
    const auto outputs =
        prepared.run({{"x", parse("float32[2,3] 1")}, {"count", NDArray::create<int>({1}, {ones})}}).outputs;
    EXPECT_TRUE(matches(outputs.at("z"), arrayOf(kFloat, {ones}, {6})));
    EXPECT_TRUE(matches(outputs.at("planned"), "float32[] 6"));
    EXPECT_EQ(ops::shapeQuestions, 1) << "once for each call";
  }
}

TEST(Planning, GivesEqualDeferredResultsMemoryOfTheirOwn) {
  graph::Graph graph;
  const graph::Variable x = graph.variable("x", parse("float32[2,2] 1"));
  const graph::Variable h = x.apply("biasadd", {graph.constant("b", parse("float32[2] 1"))}).rename("h");
  const graph::Variable axes = graph.placeholder("axes", DataType::INT64);
  h.square().apply("reduce_sum", {axes}).rename("loss");
  const graph::NamedArrays gradients =
      graph.prepare({.gradients = {"x", "h"}, .losses = {"loss"}}).run({{"axes", parse("int64[1] 0")}}).gradients;
  EXPECT_TRUE(matches(gradients.at("h"), "float32[2,2] 4"));
  EXPECT_NE(gradients.at("x").buffer(), gradients.at("h").buffer());
}

TEST(Planning, FollowsShapeArithmeticAndTheStridesOfFeeds) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat);
  const Variable rows = x.apply("shape_of").stridedSlice({0}, {1}, {1}) / 2;
  const Variable extents = rows.concat(0, {graph.constant("", parse("int64[1] -1"))});
  graph.apply("reshape", {x, extents})[0].max({1}).rename("z");
  const auto prepared = graph.prepare({{"z"}, {"x"}, {"z"}});
  const NDArray square = parse("float32[4,4] 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16");
  EXPECT_TRUE(matches(prepared.run({{"x", square}}).outputs.at("z"), "float32[2] 8 16"));
  EXPECT_TRUE(matches(prepared.run({{"x", square.transpose()}}).outputs.at("z"), "float32[2] 14 16"));
  EXPECT_TRUE(matches(prepared.run({{"x", parse("float32[2,2] 1 9 3 4")}}).gradients.at("x"), "float32[2,2] 0 1 0 0"));
}

TEST(Fork, LeavesTheChildFreeWhileAnotherThreadTrains) {
  if (dlsym(RTLD_DEFAULT, "__asan_init") != nullptr)
    GTEST_SKIP() << "AddressSanitizer's own locks stay held in a child";
  Graph graph;
  const Variable w = graph.variable("w", parse("float32[4] 2"));
  const auto prepared = graph.prepare({{}, {"w"}, {w.pow(2).name()}});
  const auto train = [&] {
    const NDArray x = parse("float32[4] 3").requireGradient();
    x.pow(2).sum().backward();
    return x.gradient().e<float>(0) == 6 && prepared.run().gradients.at("w").e<float>(0) == 4;
  };
  train();
  const std::jthread trainer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) train();
  });
  for (int round = 0; round < 200; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      _exit(train() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0) << "round " << round;
  }
}

}  // namespace
}  // namespace sd::test
