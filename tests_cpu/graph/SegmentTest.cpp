// Graphs in which a shape depends on data, and the layouts that plans choose.
#include <regex>

#include "support/Calls.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Variable;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The ops of each step, with "|" before the first step of each later segment.
std::vector<std::string> stepsOf(const Variable& z, Graph& graph, const graph::NamedArrays& feeds) {
  std::istringstream plan(graph.prepare({{z.name()}}).describePlan(feeds));
  const std::regex step(R"( +\d+  \S.*?  +(\S.*?)( over .*|, for .*)?)");
  std::vector<std::string> steps;
  for (std::string line; std::getline(plan, line);) {
    std::smatch parts;
    if (std::regex_match(line, parts, step)) {
      steps.push_back(parts[1]);
    } else if (!steps.empty()) {
      steps.emplace_back("|");
    }
  }
  return steps;
}

/// The first elements of x: as many as it has positive ones.
Variable frontOf(Graph& graph, const Variable& x) {
  return graph.apply("slice", {x, graph.constant("", parse("int64[1] 0")), (x > 0).sum().reshape({1})})[0];
}

TEST(Segments, EndWhereAShapeDependsOnDataAndTheRestIsFused) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{-1}});
  const Variable z = (frontOf(graph, x).exp() * 2).tanh();
  const std::vector<std::string> steps = stepsOf(z, graph, {{"x", parse("float32[9000] 1 -1 2")}});
  EXPECT_EQ(std::ranges::count(steps, "|"), 1);
  EXPECT_EQ(steps.back(), "exp + multiply + tanh");
}

TEST(Segments, FollowTheDataFromRunToRun) {
  for (const bool fuse : {true, false}) {
    Graph graph;
    const Variable x = graph.placeholder("x", kFloat, {{-1}});
    const Variable early = (x * 3).rename("early");
    const Variable front = frontOf(graph, x).rename("front");
    const Variable again = frontOf(graph, front - 1);
    (again.sum() + early.transpose()).rename("z");
    const auto prepared = graph.prepare({{"z", "front", "early", "x"}, {"x"}, {"z"}, fuse});
    Random random(fuse);
    std::vector<std::pair<NDArray, NDArray>> kept;
    for (int run = 0; run < 300; ++run) {
      Values values(random.between(0, 6));
      for (Value& value : values) value = static_cast<Value>(random.between(-2, 4));
      const auto length = std::ssize(values);
      const Long count = std::ranges::count_if(values, [](Value value) { return value > 0; });
      const Long fewer = std::count_if(values.begin(), values.begin() + count, [](Value value) { return value > 1; });
      Values z;
      Values slopes;
      for (Long i = 0; i < length; ++i) {
        z.push_back(std::accumulate(values.begin(), values.begin() + fewer, 3 * values[i] - static_cast<Value>(fewer)));
        slopes.push_back(static_cast<Value>(3 + (i < fewer ? length : 0)));
      }
      const graph::Results results = prepared.run({{"x", arrayOf(kFloat, {length}, values)}});
      kept.emplace_back(results.outputs.at("z"), arrayOf(kFloat, {length}, z));
      kept.emplace_back(results.outputs.at("front"),
                        arrayOf(kFloat, {count}, Values(values.begin(), values.begin() + count)));
      kept.emplace_back(results.gradients.at("x"), arrayOf(kFloat, {length}, slopes));
    }
    for (const auto& [actual, expected] : kept) ASSERT_TRUE(matches(actual, expected, 0, false));
  }
}

TEST(Segments, LetACompositeBeFusedOnBothSidesOfItsEnd) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{-1}});
  const Variable z = (x.gather((x > 1).nonzero()).tril(9000) * 3).rename("z");
  const graph::NamedArrays feeds{{"x", parse("float32[9000] 8 1 0.5")}};
  EXPECT_EQ(std::ranges::count(stepsOf(z, graph, feeds), "|"), 1);
  EXPECT_THAT(stepsOf(z, graph, feeds).back(), testing::EndsWith("select + multiply"));
  const graph::Results results = graph.prepare({{"z"}, {"x"}, {"z"}}).run(feeds);
  EXPECT_TRUE(matches(results.outputs.at("z"), "float32[1,3000] 24"));
  EXPECT_TRUE(matches(results.gradients.at("x"), "float32[9000] 3 0 0"));
}

TEST(Segments, AreOneIfShapesFollowFromFeedsAndOtherShapes) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{-1, -1}});
  const Variable axes = graph.placeholder("axes", DataType::INT64, {{1}});
  const Variable turned = graph.apply("reshape", {x.exp(), x.shapeOf().reverse()})[0];
  const Variable z = graph.apply("reduce_sum", {turned, axes})[0];
  const auto prepared = graph.prepare({{z.name()}});
  for (const Long axis : {0, 1, 0}) {
    const graph::NamedArrays feeds{{"x", parse("float32[2,3] 0")}, {"axes", NDArray::create<Long>({1}, {axis})}};
    EXPECT_TRUE(matches(prepared.run(feeds).outputs.at(z.name()), axis == 0 ? "float32[2] 3" : "float32[3] 2"));
    EXPECT_THAT(stepsOf(z, graph, feeds), Not(testing::Contains("|")));
  }
}

TEST(Segments, NameTheNodeThatRefusesDuringARun) {
  Graph graph;
  const Variable indices = graph.placeholder("i", DataType::INT64, {{-1}});
  graph.variable("table", parse("float32[3,2] 1")).gather(indices).rename("rows").sum().rename("z");
  const auto prepared = graph.prepare({{"z"}});
  EXPECT_TRUE(matches(prepared.run({{"i", parse("int64[2] 0 2")}}).outputs.at("z"), "float32[] 4"));
  EXPECT_THAT(
      [&] {
        prepared.run({{"i", parse("int64[2] 0 3")}});
      },
      refusesWith("node 'rows': gather: index 3 is out of range"));
}

TEST(Segments, CheckIndicesEvenIfTheResultIsEmpty) {
  Graph graph;
  graph.variable("table", parse("float32[2,0]")).gather(graph.placeholder("i", DataType::INT64, {{1}})).rename("z");
  const auto run = [&] { graph.prepare({{"z"}}).run({{"i", parse("int64[1] 9")}}); };
  EXPECT_THAT(run, refusesWith("index 9 is out of range"));
}

TEST(Layouts, LetConcatBeWrittenInPlace) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{64, 32}});
  const Variable w = graph.variable("w", parse("float32[32,48] 0.5 -0.25 0"));
  const graph::NamedArrays feeds{{"x", parse("float32[64,32] 1 0 -1")}};
  for (const Long axis : {0, 1}) {
    // A kernel on rows writes a dense array, so only its place along the first axis suits it.
    const Variable z = x.exp().concat(axis, {x.tanh(), axis == 0 ? x.softmax() : x * x});
    EXPECT_THAT(stepsOf(z, graph, feeds), testing::Each(Not(testing::AnyOf(HasSubstr("copy"), "concat")))) << axis;
  }
  const Variable z = x.matmul(w).concat(1, {x.matmul(w + 1)});
  EXPECT_THAT(stepsOf(z, graph, feeds), testing::Each(Not(HasSubstr("concat"))));
}

TEST(Layouts, KeepChannelsLastBetweenPoolings) {
  Graph graph;
  const Variable images = graph.placeholder("x", kFloat, {{2, 16, 16, 32}}).permute({0, 3, 1, 2});
  const Variable z =
      images.maxPool({2, 2}, {2, 2}, {0, 0}).relu().avgPool({2, 2}, {2, 2}, {0, 0}).permute({0, 2, 3, 1});
  EXPECT_THAT(stepsOf(z, graph, {{"x", parse("float32[2,16,16,32] 1 -2 3")}}),
              ElementsAre("max_pool", "relu", "avg_pool"));
}

}  // namespace
}  // namespace sd::test
