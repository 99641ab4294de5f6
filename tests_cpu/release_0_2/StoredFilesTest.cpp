// Files that release 0.2 wrote. They are never written again: if one fails to open whole, the library is wrong.
#include "fitting/Problems.h"

namespace sd::test {
namespace {

using fitting::Optimizer;
using fitting::Rule;
using graph::Graph;
using graph::Variable;

std::filesystem::path stored(const char* name) { return std::filesystem::path(SD_TEST_DATA) / name; }

// Between them, the three files have each op of that release. Beside each result "out/NAME" stands the constant
// "want/NAME", which is what 0.2 computed. The second file is a graph file too, under an ONNX model's name.
TEST(Release02, GraphFilesKeepEveryOp) {
  for (const auto& [file, results] : {std::pair{"elementwise.fb", 189}, {"shaped.onnx", 200}, {"numbered.fb", 5}}) {
    const Graph loaded = Graph::load(stored(file));
    for (const Graph& graph : {loaded, Graph::fromBytes(loaded.toBytes())}) {
      int checked = 0;
      for (const Variable& want : graph.variables()) {
        if (!want.name().starts_with("want/")) continue;
        const std::string name = "out" + want.name().substr(4);
        // The last bits may differ between instruction sets.
        const double ulps = isFloat(want.dataType()) ? 64 : 0;
        EXPECT_TRUE(matches(graph.prepare({.outputs = {name}}).run().outputs.at(name), want.value(), ulps, false, 1))
            << name;
        ++checked;
      }
      EXPECT_EQ(checked, results) << file;
    }
  }
}

// Each checkpoint is from after two steps, of which "frozen" took only the first.
TEST(Release02, CheckpointsResumeInEveryFloatType) {
  const std::vector<std::pair<const char*, Values>> cases{{"sgd-checkpoint.fb", {0.2578125, -0.171875, 1.5}},
                                                          {"adam-checkpoint.fb", {1.00268884, -0.54961542, 1.8125}}};
  const std::map<std::string, double> shares{
      {"float16", 1e-3}, {"bfloat16", 1e-2}, {"float32", 1e-6}, {"float64", 1e-7}};
  for (const auto& [file, afterThird] : cases) {
    Graph graph;
    Variable loss = graph.variable("frozen", parse("float32[] 0")).square().cast(kDouble);
    for (const auto& [type, share] : shares)
      loss = loss + graph.variable(type, parse(type + "[2] 0")).cast(kDouble).square().sum();
    Optimizer optimizer(loss, Rule::sgd(1));
    optimizer.load(stored(file));
    optimizer.step();
    EXPECT_EQ(optimizer.steps(), 3);
    for (const auto& [type, share] : shares) expectClose(graph[type].value(), {afterThird[0], afterThird[1]}, share);
    expectClose(graph["frozen"].value(), {afterThird[2]}, 0);
  }
}

// export.onnx is laid out as PyTorch's exporter does it: it has the buffers "mean" and "mask", and two norms whose
// equal weights were merged. Release 0.2 trained all of these for three steps, and saved the graph and a checkpoint.
TEST(Release02, AnImportedModelsRunGoesOn) {
  const graph::NamedArrays batch{{"x", parse("float32[3,4] 1 2 0 -1 0.5 -1 2 1 -2 0 1 3")}};
  const Values laterLosses{1.72742712, 1.32382405, 1.07340217, 0.930877805};

  Optimizer onSavedGraph(Graph::load(stored("export-tuned.fb"))["loss"], Rule::sgd(1));
  onSavedGraph.load(stored("export-checkpoint.fb"));
  for (const Value loss : laterLosses) EXPECT_NEAR(onSavedGraph.step(batch), loss, 1e-5);

  const Graph model = Graph::load(stored("export.onnx"));
  Optimizer onModel((model["y"] - model["x"]).square().mean(), Rule::sgd(1));
  onModel.load(stored("export-checkpoint.fb"));
  expectClose(model["mask"].value(), {1.13101, 0.149423, 0.989264, 0.967287}, 1e-5);
  EXPECT_NEAR(onModel.step(batch), laterLosses[0], 1e-5);
  EXPECT_NEAR(onModel.step(batch), laterLosses[1], 0.1);
  EXPECT_EQ(onModel.steps(), 5);
  EXPECT_FALSE(matches(model["norm1.weight"].value(), model["norm2.weight"].value()));

  Graph settled = Graph::load(stored("export.onnx"));
  settled.setTrainable("m*", false);
  Optimizer onSettled((settled["y"] - settled["x"]).square().mean(), Rule::sgd(1));
  onSettled.load(stored("export-checkpoint.fb"));
  EXPECT_NEAR(onSettled.step(batch), laterLosses[0], 1e-5);
  expectClose(settled["mask"].value(), {1.13101, 0.149423, 0.989264, 0.967287}, 1e-5);
}

}  // namespace
}  // namespace sd::test
