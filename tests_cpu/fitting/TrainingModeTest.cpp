// Dropout and batch norm in an optimiser's steps, and in other runs.
#include "support/Models.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

using fitting::Optimizer;
using fitting::Rule;
using graph::Graph;

const graph::NamedArrays& twoRows() {
  static const graph::NamedArrays kFeeds{{"x", parse("float32[2,1] 1 5")}};
  return kFeeds;
}

/// Its statistics are 0 and 1, and each step takes half of the batch's: 3, and a corrected 8.
Graph builtNorm() {
  Graph graph;
  const auto vector = [&](const char* name, const char* value) {
    return graph.variable(name, parse(std::string("float32[1] ") + value));
  };
  graph.placeholder("x", kFloat)
      .batchNorm(vector("mean", "0"), vector("variance", "1"), vector("gain", "2"), vector("bias", "1"), 0, 1, 0.5)
      .rename("z");
  return graph;
}

Graph importedNorm(Long trainingMode) {
  Model model = Model::onnx();
  model.input("x", kFloat, Extents{-1, 1}).stored("gain", "float32[1] 2").stored("bias", "float32[1] 1");
  model.stored("mean", "float32[1] 0").stored("variance", "float32[1] 1");
  return model
      .node("BatchNormalization", {"x", "gain", "bias", "mean", "variance"}, {"z"},
            {{"epsilon", 0.0}, {"momentum", 0.5}, {"training_mode", trainingMode}})
      .load();
}

NDArray resultOf(const Graph& graph) { return graph.prepare({{"z"}}).run(twoRows()).outputs.at("z"); }

/// With a rate of 0, only the statistics move.
bool stepTrains(const Graph& graph) {
  const double loss = Optimizer(graph["z"].square().sum(), Rule::sgd(0)).step(twoRows());
  const bool trains = loss == 10;
  EXPECT_EQ(loss, trains ? 10 : 130);
  EXPECT_TRUE(matches(graph["mean"].value(), trains ? "float32[1] 1.5" : "float32[1] 0"));
  EXPECT_TRUE(matches(graph["variance"].value(), trains ? "float32[1] 4.5" : "float32[1] 1"));
  return trains;
}

TEST(TrainingMode, IsForTheStepsOfOwnNodesAndForModelsExportedInIt) {
  EXPECT_TRUE(stepTrains(builtNorm()));
  EXPECT_TRUE(matches(resultOf(builtNorm()), "float32[2,1] 3 11"));
  EXPECT_FALSE(stepTrains(importedNorm(0)));
  EXPECT_TRUE(stepTrains(importedNorm(1)));
  EXPECT_TRUE(matches(resultOf(importedNorm(1)), "float32[2,1] -1 3"));
}

TEST(TrainingMode, CanBeSetForAnyGraph) {
  const std::vector<std::function<Graph()>> makers{builtNorm, [] { return importedNorm(0); },
                                                   [] { return importedNorm(1); },
                                                   [] { return Graph::fromBytes(importedNorm(0).toBytes()); }};
  for (const auto& make : makers) {
    for (const bool training : {false, true}) {
      Graph graph = make();
      graph.setTrainingMode(training);
      EXPECT_TRUE(matches(resultOf(graph), training ? "float32[2,1] -1 3" : "float32[2,1] 3 11"));
      EXPECT_EQ(stepTrains(graph), training);
    }
  }
}

TEST(TrainingMode, ReachesAnOptimiserThatExistsAndInferenceSeesItsStatistics) {
  Graph graph = importedNorm(0);
  Optimizer optimizer(graph["z"].square().sum(), Rule::adamW(0));
  EXPECT_EQ(optimizer.step(twoRows()), 130);
  graph.setTrainingMode(true);
  EXPECT_EQ(optimizer.step(twoRows()), 10);
  EXPECT_THAT([&] { optimizer.step({{"x", parse("float32[2,1] 1 nan")}}); }, refusesWith("no step was taken"));
  graph.setTrainingMode(false);
  EXPECT_TRUE(matches(resultOf(graph), "float32[2,1] 0.52859548 4.29983165", 4));
}

TEST(TrainingMode, AGraphThatWasPreparedEarlierSeesTheStatisticsMove) {
  Graph graph = importedNorm(0);
  const graph::PreparedGraph earlier = graph.prepare({{"z"}});
  EXPECT_TRUE(matches(earlier.run(twoRows()).outputs.at("z"), "float32[2,1] 3 11"));
  graph.setTrainingMode(true);
  EXPECT_TRUE(stepTrains(graph));
  EXPECT_TRUE(matches(earlier.run(twoRows()).outputs.at("z"), "float32[2,1] 0.52859548 4.29983165", 4));
}

TEST(TrainingMode, IsSavedForStepsAndNeverForOtherRuns) {
  const auto reloaded = [](const Graph& graph) {
    return Graph::fromBytes(Graph::fromBytes(graph.toBytes()).toBytes());
  };
  EXPECT_TRUE(stepTrains(reloaded(builtNorm())));
  EXPECT_FALSE(stepTrains(reloaded(importedNorm(0))));
  for (const bool training : {false, true}) {
    for (Graph graph : {builtNorm(), importedNorm(0), importedNorm(1), reloaded(builtNorm())}) {
      graph.setTrainingMode(training);
      EXPECT_TRUE(matches(resultOf(reloaded(graph)), "float32[2,1] 3 11"));
      EXPECT_EQ(stepTrains(reloaded(graph)), training);
    }
  }
}

TEST(TrainingMode, RefusesAStepWhoseVarianceOverflows) {
  const Graph graph = builtNorm();
  Optimizer optimizer(graph["z"].square().sum(), Rule::sgd(0.1));
  EXPECT_THAT(
      [&] {
        optimizer.step({{"x", parse("float32[2,1] -1e20 1e20")}});
      },
      refusesWith("'variance' would not be finite"));
  EXPECT_TRUE(stepTrains(graph));
}

Graph droppingGraph() {
  Graph graph;
  graph.variable("w", parse("float32[1000] 1")).dropout(0.5, 3).rename("z").sum().rename("loss");
  return graph;
}

TEST(TrainingMode, DropsOtherElementsInEachRunAndNoneOutsideIt) {
  for (Graph graph : {droppingGraph(), Graph::fromBytes(droppingGraph().toBytes())}) {
    const graph::PreparedGraph inferring = graph.prepare({{"z"}});
    graph.setTrainingMode(true);
    const graph::PreparedGraph training = graph.prepare({{"z"}, {"w"}, {"loss"}});
    const graph::Results first = training.run();
    EXPECT_NEAR(first.outputs.at("z").mean().e<double>(0), 1, 0.15);
    EXPECT_TRUE(matches(first.gradients.at("w"), first.outputs.at("z")));
    EXPECT_FALSE(matches(training.run().outputs.at("z"), first.outputs.at("z")));
    EXPECT_TRUE(matches(inferring.run().outputs.at("z"), "float32[1000] 1"));
  }
}

TEST(TrainingMode, GoesOnFromACheckpointWithTheSameMasksAndStatistics) {
  const auto make = [] {
    const Graph graph = builtNorm();
    graph["z"].broadcastTo({2, 100}).dropout(0.5, 1).square().mean().rename("loss");
    return graph;
  };
  const Folder folder;
  const Graph graph = make();
  Optimizer optimizer(graph["loss"], Rule::adam(0.1));
  optimizer.step(twoRows());
  optimizer.save(folder.path / "checkpoint");
  const Graph other = make();
  Optimizer resumed(other["loss"], Rule::adam(0.1));
  resumed.load(folder.path / "checkpoint");
  EXPECT_EQ(resumed.step(twoRows()), optimizer.step(twoRows()));
  EXPECT_TRUE(matches(other["mean"].value(), "float32[1] 2.25"));
}

}  // namespace
}  // namespace sd::test
