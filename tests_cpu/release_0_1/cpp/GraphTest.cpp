// Building, running and saving graphs.
#include <unistd.h>

#include "Checks.h"

namespace release {
namespace {

using sd::DataType;
using sd::NDArray;
using namespace sd::graph;

static_assert(kMaxNodes >= 2'000'000 && kMaxVariables >= 8'000'000 && kMaxNameBytes >= 65'536);

TEST(Graphs, NameTheirValues) {
  Graph graph;
  const Variable w = graph.variable("w", vectorOf({1, 2}));
  const Variable c = graph.constant("", vectorOf({3, 4}));
  const Variable x = graph.placeholder("x", DataType::FLOAT32);
  const Variable z = (w * x).rename("z");
  const std::vector<std::pair<Variable, VariableType>> kinds{{w, VariableType::Variable},
                                                             {c, VariableType::Constant},
                                                             {z, VariableType::Array},
                                                             {x, VariableType::Placeholder}};
  for (int i = 0; i < 4; ++i) {
    EXPECT_EQ(graph[kinds[i].first.name()].variableType(), kinds[i].second);
    EXPECT_EQ(static_cast<int>(kinds[i].second), i);
  }
  EXPECT_EQ(z.dataType(), DataType::DOUBLE);
  EXPECT_EQ(graph.variables().size(), 4U);
  EXPECT_EQ(graph.variables().back().name(), "z");
  EXPECT_TRUE(holds(c.value(), {3, 4}));
  EXPECT_THROW(graph["absent"], sd::Error);
}

TEST(Graphs, HaveShortForms) {
  Graph graph;
  const Variable x = graph.constant("x", vectorOf({-1, 2, 5}));
  const Variable m = graph.constant("m", matrix());
  const Term two = 2;
  const Extents axes{1};
  const std::vector<std::pair<Variable, Values>> cases{
      {x + x, {-2, 4, 10}},
      {1 - x, {2, -1, -4}},
      {x * two, {-2, 4, 10}},
      {x / 2, {-0.5, 1, 2.5}},
      {-x, {1, -2, -5}},
      {x < 2, {1, 0, 0}},
      {x <= 2, {1, 1, 0}},
      {x > 2, {0, 0, 1}},
      {x >= 2, {0, 1, 1}},
      {x.pow(2), {1, 4, 25}},
      {x.cast(DataType::UINT8), {0, 2, 5}},
      {x.apply("abs"), {1, 2, 5}},
      {x.apply("maximum", 0), {0, 2, 5}},
      {Term::combine("minimum", 3, x), {-1, 2, 3}},
      {m.sum(), {21}},
      {m.mean(), {3.5}},
      {m.sum({0}), {5, 7, 9}},
      {m - m.sum({1}, true), {-5, -4, -3, -11, -10, -9}},
      {m - m.mean({1}, true), {-1, 0, 1, -1, 0, 1}},
      {graph.apply("select", {x > 0, x, -x}).at(0), {1, 2, 5}},
      {graph.apply("reduce_sum", {m}, {.i = axes}).at(0), {6, 15}},
      {graph.apply("percentile", {m}, {.t = {100}, .i = {0}}).at(0), {4, 5, 6}},
  };
  for (const auto& [variable, expected] : cases) {
    const std::string name = variable.name();
    EXPECT_TRUE(holds(graph.prepare({.outputs = {name}}).run().outputs.at(name), expected)) << name;
  }
}

Graph product() {
  Graph graph;
  const Variable x = graph.placeholder("x", DataType::FLOAT32, {{-1, 3}});
  const Variable w = graph.variable("w", NDArray::create<float>({3}, {1, 0, 2}));
  (x * w).sum().rename("loss");
  (w * w).rename("penalty");
  graph.setLosses({"loss"});
  return graph;
}

TEST(Graphs, RunWithGradientsAndSeeLaterValues) {
  for (const bool fuse : {true, false}) {
    const Graph graph = product();
    const Request request{.outputs = {"loss"}, .gradients = {"w"}, .losses = {"loss", "penalty"}, .fuse = fuse};
    const PreparedGraph prepared = graph.prepare(request);
    NamedArrays feeds{{"x", matrix()}};
    const Results results = prepared.run(feeds);

    graph["w"].value() += 1;
    EXPECT_TRUE(holds(prepared.run(feeds).outputs.at("loss"), {44}));
    graph["w"].setValue(NDArray::create<float>({3}, {0, 1, 0}));
    EXPECT_TRUE(holds(prepared.run(feeds).outputs.at("loss"), {7}));
    feeds.emplace("w", NDArray::create<float>({3}, {1, 0, 0}));
    EXPECT_TRUE(holds(prepared.run(feeds).outputs.at("loss"), {5}));

    EXPECT_TRUE(holds(results.outputs.find(std::string_view("loss"))->second, {23}));
    EXPECT_TRUE(holds(results.gradients.at("w"), {7, 7, 13}));
  }
}

TEST(Graphs, ComeBackFromFilesAndBytes) {
  const std::filesystem::path file = testing::TempDir() + "release-0.1-" + std::to_string(getpid()) + ".fb";
  product().save(file);
  const std::vector<uint8_t> bytes = product().toBytes();
  for (const Graph& graph : {Graph::load(file), Graph::fromBytes(bytes)}) {
    EXPECT_EQ(graph.losses(), std::vector<std::string>{"loss"});
    EXPECT_TRUE(holds(graph.prepare({{}, {"w"}}).run({{"x", matrix()}}).gradients.at("w"), {5, 7, 9}));
  }
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace release
