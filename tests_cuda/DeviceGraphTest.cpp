// Graphs and the tape on a GPU.
#include <SdGraph.h>

#include <cmath>
#include <set>
#include <thread>

#include "Fixtures.h"
#include "support/Models.h"
#include "support/RandomFormula.h"

namespace sd::ops {

/// Twice its input, by way of its own call and a copy on a stream that waits for no other.
DECLARE_CUSTOM_OP(test_doubled, 1, 1, false, 0, 0);
CUSTOM_OP_IMPL(test_doubled, 1, 1, false, 0, 0) {
  const NDArray doubled = *INPUT_VARIABLE(0) * 2;
  const test::Stream stream;
  EXPECT_EQ(cudaMemcpyAsync(OUTPUT_VARIABLE(0)->buffer(), doubled.buffer(), doubled.lengthOf() * sizeof(float),
                            cudaMemcpyDefault, stream.get()),
            cudaSuccess);
  stream.wait();
  return Status::OK();
}
DECLARE_SHAPE_FN(test_doubled) { return SHAPELIST(inputShape->shape(0).dense()); }
DECLARE_TYPES(test_doubled) {}

}  // namespace sd::ops

namespace sd::test {
namespace {

using graph::Graph;
using graph::Results;

TEST(DeviceGraph, GivesTheBitsOfTheOpsCalledOneByOne) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const RandomFormula formula(random, RandomFormula::Style::Wild, 200);
    SCOPED_TRACE(formula);
    Arrays inputs;
    for (const NDArray& input : formula.inputs) inputs.push_back(input.to(kGpu));
    const Arrays expected = formula.evaluate(inputs);
    const std::string last = RandomFormula::nameOf(expected.size() - 1);
    const NDArray result = formula.build().prepare({.outputs = {last}}).run(formula.feeds(kGpu)).outputs.at(last);
    EXPECT_EQ(result.device(), kGpu);
    ASSERT_TRUE(matches(result.to(kHost), expected.back().to(kHost)));
  }
}

/// Expects the same bits with fusion and without, at the first run and once it is replayed.
void expectFusionKeepsBits(const Graph& graph, graph::Request request, const graph::NamedArrays& feeds) {
  const auto fused = graph.prepare(request);
  request.fuse = false;
  const Results expected = graph.prepare(request).run(feeds);
  for (int run = 0; run < 2; ++run) {
    const Results found = fused.run(feeds);
    for (const auto& [name, array] : expected.outputs)
      ASSERT_TRUE(matches(found.outputs.at(name).to(kHost), array.to(kHost))) << name;
  }
}

TEST(DeviceGraph, FusionKeepsTheBitsOfRandomFormulas) {
  Random random(2);
  for (int round = 0; round < 150; ++round) {
    const RandomFormula formula(random, RandomFormula::Style::Wild, round % 10 == 0 ? 3000 : 100);
    SCOPED_TRACE(formula);
    graph::Request request;
    const size_t count = formula.inputs.size() + formula.calls.size();
    for (size_t value = formula.inputs.size(); value < count; ++value) {
      if (value + 1 == count || random.chance(0.3)) request.outputs.push_back(RandomFormula::nameOf(value));
    }
    expectFusionKeepsBits(formula.build(), request, formula.feeds(kGpu));
  }
}

TEST(DeviceGraph, FusedGradientsAreThoseOfTheHost) {
  Random random(3);
  for (int round = 0; round < 60; ++round) {
    const RandomFormula formula(random, RandomFormula::Style::Smooth, 100);
    SCOPED_TRACE(formula);
    graph::Request request{.losses = {RandomFormula::nameOf(formula.inputs.size() + formula.calls.size() - 1)}};
    for (size_t input = 0; input < formula.inputs.size(); ++input)
      request.gradients.push_back(RandomFormula::nameOf(input));
    const auto prepared = formula.build().prepare(request);
    const Results found = prepared.run(formula.feeds(kGpu));
    for (const auto& [name, expected] : prepared.run(formula.feeds()).gradients) {
      const Value scale = 1 + (expected.isEmpty() ? 0 : expected.abs().max().e<double>(0));
      ASSERT_TRUE(matches(found.gradients.at(name).to(kHost), expected, 4096, false, scale)) << name;
    }
  }
}

TEST(DeviceGraph, FusesMoreThanFitsInOneLaunch) {
  for (const DataType type : {DataType::HALF, DataType::DOUBLE}) {
    Graph graph;
    graph::NamedArrays feeds;
    std::vector<graph::Variable> terms;
    for (int i = 0; i < 40; ++i) {
      const Extents shape = i % 3 == 0 ? Extents{7, 1} : i % 3 == 1 ? Extents{7, 30} : Extents{30};
      const auto x = graph.placeholder("", type);
      feeds.emplace(x.name(), arrayOf(type, shape, {0.25L * i, -1, 0.5}).to(kGpu));
      terms.push_back(x.leakyRelu(0.125 * i) +
                      (terms.empty() ? graph.constant("", NDArray(type, {7, 30})) : terms.back()));
    }
    // Every term is needed again at the end, so all are alive at once.
    auto z = terms.back();
    for (size_t i = 0; i < terms.size(); ++i) z = (z * 0.5 + static_cast<double>(i)).maximum(terms[i]);
    expectFusionKeepsBits(graph, {.outputs = {z.name(), terms[20].name()}}, feeds);
  }
}

TEST(DeviceGraph, FusesSumsOverDifferentAxes) {
  for (const DataType type : {DataType::FLOAT32, DataType::INT16}) {
    Graph graph;
    const auto y = graph.placeholder("x", type).square() - 2;
    graph::Request request{.outputs = {y.name(), y.mean({0, 1}).name()}};
    for (const Extents& axes : {Extents{}, {0}, {1}, {2}, {0, 1}, {0, 2}})
      request.outputs.push_back(y.sum(axes).name());
    expectFusionKeepsBits(graph, request, {{"x", arrayOf(type, {20, 150, 3}, {1, 2, 0, -3, 1, 1, 2}).to(kGpu)}});
  }
}

/// z = table[ids] * w.
Graph lookUp() {
  Graph graph;
  const auto table = graph.constant("table", arrayOf(DataType::FLOAT32, {20, 2}, {1, 2, 3, 4, 5, 6}));
  const auto rows =
      graph.apply("gather", {table, graph.placeholder("ids", DataType::INT64)}, {.i = {0}})[0].rename("rows");
  (rows * graph.variable("w", parse("float32[2] 1 10"))).rename("z");
  return graph;
}

TEST(DeviceGraph, MovesToAGpuAndBack) {
  Graph graph = lookUp();
  const auto prepared = graph.prepare({.outputs = {"z"}});
  for (const Device device : {kHost, kGpu, kGpu, kHost}) {
    EXPECT_EQ(graph.to(device).device(), device);
    EXPECT_EQ(graph["w"].value().device(), device);
    const NDArray z = prepared.run({{"ids", parse("int64[2] 2 0")}}).outputs.at("z");
    EXPECT_EQ(z.device(), device);
    EXPECT_TRUE(holds(z, "float32[2,2] 5 60 1 20"));
  }
  EXPECT_THAT([&] { graph.to(Device::cuda(deviceCount())); }, refusesWith("there is no device"));
  EXPECT_EQ(graph.device(), kHost);

  graph.to(kGpu)["w"].setValue(parse("float32[2] 2"));
  graph.setTrainable("table", true);
  for (const graph::Variable& later : {graph["w"], graph["table"], graph.variable("", parse("float32[2] 0"))})
    EXPECT_EQ(later.value().device(), kGpu);
  EXPECT_TRUE(matches(Graph::fromBytes(graph.toBytes())["w"].value(), "float32[2] 2"));
}

TEST(DeviceGraph, AQueuedRunReportsABadIndexWhenItsResultsAreUsed) {
  Stream stream;
  const auto prepared = lookUp().to(kGpu).prepare({.outputs = {"z"}});
  const graph::NamedArrays good{{"ids", onGpu("int64[2] 1 -1")}};
  const graph::NamedArrays bad{{"ids", onGpu("int64[2] 1 4000000000000")}};
  const auto isRefused = refusesWith("node 'rows': gather: index 4000000000000 is out of range");
  for (int round = 0; round < 3; ++round) {
    const Results first = prepared.runOnStream(stream.get(), bad);
    const Results second = prepared.runOnStream(stream.get(), good);
    EXPECT_TRUE(holds(second.outputs.at("z"), "float32[2,2] 3 40 3 40"));
    EXPECT_THAT([&] { first.outputs.at("z").sum(); }, isRefused);
    EXPECT_THAT([&] { first.wait(); }, isRefused);
    EXPECT_THAT([&] { first.outputs.at("z").toVector<float>(); }, isRefused);
    EXPECT_THAT([&] { prepared.run(bad); }, isRefused);
  }

  Graph next;
  next.placeholder("x", DataType::FLOAT32).neg().rename("y");
  const Results chained =
      next.prepare({.outputs = {"y"}})
          .runOnStream(stream.get(), {{"x", prepared.runOnStream(stream.get(), bad).outputs.at("z")}});
  EXPECT_THAT([&] { chained.wait(); }, isRefused);
}

TEST(DeviceGraph, QueuedRunsKeepWhatTheyNeed) {
  std::array<Stream, 2> streams;
  std::vector<NDArray> results;
  {
    Graph graph;
    (graph.placeholder("x", DataType::FLOAT32).softmax() * graph.variable("w", parse("float32[4] 4")))
        .cumsum(0)
        .rename("z");
    const auto prepared = graph.to(kGpu).prepare({.outputs = {"z"}});
    for (int run = 0; run < 8; ++run) {
      graph["w"].setValue(arrayOf(DataType::FLOAT32, {4}, {4.0L * run}));
      results.push_back(
          prepared.runOnStream(streams[run / 2 % 2].get(), {{"x", onGpu("float32[4] 1")}}).outputs.at("z"));
    }
  }
  for (int run = 7; run >= 0; --run)
    EXPECT_TRUE(matches(results[run].to(kHost), parse("float32[4] 1 2 3 4") * run)) << run;
}

TEST(DeviceGraph, ALongChainOfQueuedRunsFeedsItself) {
  Stream stream;
  Graph graph;
  (graph.placeholder("x", DataType::INT32) + 1).rename("z");
  const auto prepared = graph.prepare({.outputs = {"z"}});
  NDArray state = onGpu("int32[2] 0");
  for (int run = 0; run < 500; ++run) state = prepared.runOnStream(stream.get(), {{"x", state}}).outputs.at("z");
  EXPECT_TRUE(holds(state, "int32[2] 500"));
}

TEST(DeviceGraph, ReplaysFollowFeedsScalarsAndVariables) {
  Graph graph;
  const auto w = graph.variable("w", parse("float32[2,2] 1 0 0 1"));
  auto z = graph.placeholder("x", DataType::FLOAT32);
  for (int layer = 0; layer < 4; ++layer) z = z.matmul(w);
  const auto prepared =
      graph.to(kGpu).prepare({.outputs = {(z * graph.placeholder("scale", DataType::FLOAT32)).rename("z").name()}});
  Random random(4);
  NDArray x = onGpu("float32[1,2] 1");
  std::array<int, 3> numbers{1, 1, 1};
  std::optional<Results> held;
  for (int run = 0; run < 300; ++run) {
    const Long change = random.between(0, 15);
    const auto number = static_cast<int>(random.between(1, 3));
    if (change == 0) x = arrayOf(DataType::FLOAT32, {1, 2}, {static_cast<Value>(numbers[0] = number)}).to(kGpu);
    if (change == 1) x.assign(numbers[0] = number);
    if (change == 2) numbers[1] = number;
    if (change == 3) w.setValue(parse("float32[2,2] 1 0 0 1") * (numbers[2] = number));
    const Results results = prepared.run({{"x", x}, {"scale", NDArray::scalar(static_cast<float>(numbers[1]))}});
    ASSERT_EQ(results.outputs.at("z").e<double>(1), numbers[0] * numbers[1] * std::pow(numbers[2], 4)) << run;
    if (change == 4) held = results;
  }
}

TEST(DeviceGraph, AReplayDrawsNewRandomNumbers) {
  Graph graph = Model::onnx().node("RandomUniform", {}, {"u"}, {{"shape", Extents{50}}}).output("u").load();
  graph["u"].softmax().cumsum(0).softmax().rename("z");
  const auto prepared = graph.to(kGpu).prepare({.outputs = {"z"}});
  std::set<std::vector<double>> drawn;
  for (int run = 0; run < 5; ++run) drawn.insert(prepared.run().outputs.at("z").toVector<double>());
  EXPECT_EQ(drawn.size(), 5);
}

TEST(DeviceGraph, ServesManyThreadsWhileOthersWaitForTheDevice) {
  const auto prepared = lookUp().to(kGpu).prepare({.outputs = {"z"}});
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&] {
      for (int round = 0; round < 10; ++round) {
        // Freeing a data buffer waits for the whole device.
        const Buffer buffer(4, false);
        const graph::NamedArrays feeds{{"ids", onGpu("int64[" + std::to_string(round + 1) + "] 1")}};
        for (int run = 0; run < 3; ++run) EXPECT_EQ(prepared.run(feeds).outputs.at("z").e<int>(1), 40);
      }
    });
  }
}

TEST(DeviceGraph, MovesAndQueuesFromC) {
  const std::vector<uint8_t> bytes = lookUp().toBytes();
  SdGraph* graph = sdGraphFromBytes(bytes.data(), std::ssize(bytes));
  EXPECT_EQ(sdGraphDevice(graph), SD_HOST);
  EXPECT_NE(sdGraphTo(graph, -2), 0);
  ASSERT_EQ(sdGraphTo(graph, 0), 0);
  EXPECT_EQ(sdGraphDevice(graph), 0);
  const char* output = "z";
  const char* input = "ids";
  SdPreparedGraph* prepared = sdGraphPrepare(graph, &output, 1, nullptr, 0, nullptr, 0, true);
  Stream stream;
  for (const auto& [ids, isGood] : {std::pair{"int64[2] 1 2", true}, {"int64[2] 1 20", false}}) {
    const NDArray array = parse(ids);
    SdArray* feed = sdArrayWrap(array.buffer(), array.shape().data(), SD_HOST);
    SdArray* result = nullptr;
    ASSERT_EQ(sdPreparedGraphRunOnStream(prepared, stream.get(), &input, &feed, 1, &result, 1), 0);
    EXPECT_EQ(sdArrayWait(result) == 0, isGood);
    if (isGood) {
      EXPECT_TRUE(holds({sdArrayData(result), ShapeInfo(sdArrayShapeInfo(result)), kGpu}, "float32[2,2] 3 40 5 60"));
    }
    sdArrayDelete(result);
    sdArrayDelete(feed);
  }
  sdPreparedGraphDelete(prepared);
  sdGraphDelete(graph);
}

TEST(DeviceGraph, RunsWhereItsVariablesAndFeedsAre) {
  Graph graph;
  const auto w = graph.variable("w", parse("float32[2] 2 3"));
  const auto scaled = graph.placeholder("x", DataType::FLOAT32) * w * graph.constant("c", parse("float32[2] 1 10"));
  graph.apply("reduce_sum", {scaled.pow(2), graph.constant("axes", parse("int32[2] 0 1"))})[0].rename("loss");
  const auto prepared = graph.prepare({{"loss"}, {"w"}, {"loss"}});
  const NDArray x = parse("float32[3,2] 1");
  EXPECT_THAT([&] { prepared.run({{"x", x.to(kGpu)}}); }, refusesWith("'x' is on cuda:0, and 'w' on host"));
  for (const Device device : {kGpu, kHost, kGpu}) {
    w.setValue(w.value().to(device));
    const Results results = prepared.run({{"x", x.to(device)}});
    EXPECT_EQ(results.gradients.at("w").device(), device);
    EXPECT_TRUE(holds(results.outputs.at("loss"), "float32[] 2712"));
    EXPECT_TRUE(holds(results.gradients.at("w"), "float32[2] 12 1800"));
  }
  EXPECT_TRUE(matches(Graph::fromBytes(graph.toBytes())["w"].value(), "float32[2] 2 3"));
}

TEST(DeviceGraph, RunsViewsRowsAndJoins) {
  const auto formula = [](const auto& x, const auto& scale) {
    const auto joined = x.transpose().leakyRelu(0.5).concat(0, {scale.broadcastTo({1, 2})});
    return joined.softmax(0).reshape({-1}).stridedSlice({1}, {8}, {2}).tanh().max() * x.argMax();
  };
  const NDArray x = parse("float64[2,3] 1 -2 3 0.5 4 -1").requireGradient();
  const NDArray scale = parse("float64[] 2");
  const NDArray expected = formula(x, scale);
  expected.backward();
  Graph graph;
  formula(graph.placeholder("x", DataType::DOUBLE), graph.placeholder("scale", DataType::DOUBLE)).rename("z");
  const Results results = graph.prepare({{"z"}, {"x"}, {"z"}}).run({{"x", x.detach().to(kGpu)}, {"scale", scale}});
  EXPECT_TRUE(matches(results.outputs.at("z").to(kHost), expected.detach(), 16));
  EXPECT_TRUE(matches(results.gradients.at("x").to(kHost), x.gradient(), 256, false));
}

TEST(DeviceGraph, TheTapeWorksThere) {
  const NDArray x = onGpu("float32[2,2] 1 2 3 4").requireGradient();
  const NDArray scale = parse("float32[] 2").requireGradient();
  (x.transpose().slice(0, 1, 1).pow(2) * scale).mean().backward();
  EXPECT_TRUE(holds(x.gradient(), "float32[2,2] 0 4 0 8"));
  EXPECT_TRUE(holds(scale.gradient(), "float32[] 10"));
  EXPECT_EQ(scale.gradient().device(), kHost);
}

TEST(DeviceGraph, AUsersOpMeetsFinishedArrays) {
  Graph graph;
  (graph.placeholder("x", kFloat).neg().apply("test_doubled") + 1).rename("z");
  const auto prepared = graph.to(kGpu).prepare({.outputs = {"z"}});
  const Stream stream;
  EXPECT_TRUE(holds(prepared.run({{"x", onGpu("float32[2] 1 2")}}).outputs.at("z"), "float32[2] -1 -3"));
  EXPECT_TRUE(
      holds(prepared.runOnStream(stream.get(), {{"x", onGpu("float32[2] 3 4")}}).outputs.at("z"), "float32[2] -5 -7"));
}

TEST(DeviceGraph, AMovedGraphIsFittedToDataOnTheHost) {
  Graph graph;
  const auto w = graph.variable("w", parse("float64[2] 0"));
  const auto errors = graph.placeholder("x", DataType::DOUBLE) - w - graph.variable("frozen", parse("float64[2] 1"));
  graph.setTrainable("frozen", false);
  graph.to(kGpu);
  EXPECT_TRUE(fitting::leastSquares(errors, {{"x", parse("float64[2,2] 1 2 3 6")}}).hasCovariance());
  EXPECT_TRUE(matches(w.value().to(kHost), "float64[2] 1 3", 8));
}

TEST(DeviceGraph, AMovedGraphLoadsACheckpointThatTrainsAConstant) {
  Model model = Model::onnx();
  model.node("Constant", {}, {"c"}, {{"value", Tensor{"float32[2] 3 4"}}}).node("Neg", {"c"}, {"y"}).output("y");
  const auto lossOf = [](Graph& graph) { return (graph.variable("w", parse("float32[2] 1 2")) * graph["y"]).sum(); };
  const Folder folder;
  Graph saved = model.load();
  saved.setTrainable("c", true);
  fitting::Optimizer first(lossOf(saved), fitting::Rule::sgd(0.5));
  first.step();
  first.save(folder.path / "checkpoint");
  Graph moved = model.load();
  fitting::Optimizer second(lossOf(moved), fitting::Rule::sgd(1));
  moved.to(kGpu);
  second.load(folder.path / "checkpoint");
  EXPECT_EQ(second.step(), first.step());
}

TEST(DeviceGraph, FitsAndTrainsThere) {
  Graph graph;
  const auto w = graph.variable("w", onGpu("float64[2] 0"));
  const auto errors = graph.placeholder("x", DataType::DOUBLE) - w;
  const graph::NamedArrays data{{"x", onGpu("float64[2,2] 1 2 3 6")}};
  EXPECT_TRUE(fitting::leastSquares(errors, data).hasCovariance());
  EXPECT_EQ(w.value().device(), kGpu);
  EXPECT_TRUE(matches(w.value().to(kHost), "float64[2] 2 4", 8));
  fitting::Optimizer(errors, {.rate = 0.5, .epsilon = 1e-30}).step(fitting::Random(1).batches(data, 1).at(0));
  EXPECT_TRUE(matches(w.value().to(kHost), "float64[2] 2.5 4.5", 8));
  const NDArray x = onGpu("float32[2] 1 2").requireGradient();
  EXPECT_TRUE(holds(x.cube().hessian(x).detach(), "float32[2,2] 6 0 0 12"));
}

}  // namespace
}  // namespace sd::test
