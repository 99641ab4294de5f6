// What a warm run of a graph costs in launches, waits and allocations, and what happens if CUDA refuses its capture.
#include <cstdlib>
#include <future>

#include "StandInFixture.h"
#include "support/Draws.h"
#include "support/Models.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::NamedArrays;
using graph::Variable;

class Replay : public StandIn {
 protected:
  static standin::Statistics costOfWarm(const std::function<void()>& run, int warmingRuns = 2) {
    for (int i = 0; i < warmingRuns; ++i) run();
    standin::configure({});
    run();
    return standin::statistics();
  }

  static void expectOneLaunchAndOneWait(const standin::Statistics& cost, Long furtherLaunches = 0) {
    EXPECT_EQ(cost.graphLaunches, 1);
    EXPECT_EQ(cost.launches, furtherLaunches);
    EXPECT_EQ(cost.captures, 0);
    EXPECT_EQ(cost.waits, 1);
    EXPECT_EQ(cost.allocations, 0);
  }

  NDArray drawn(DataType type, const Extents& extents, Value low, Value high) {
    return filled(type, extents, [&] { return random.uniform(low, high); });
  }

  Variable dense(Graph& graph, const Variable& x, Long from, Long to) {
    return x.matmul(graph.variable("", drawn(kFloat, {from, to}, -0.3, 0.3))) +
           graph.variable("", drawn(kFloat, {to}, -1, 1));
  }

  /// MiniLM's six layers and twelve heads, at a sixteenth of its width.
  Graph encoder() {
    constexpr Long kWidth = 24;
    Graph graph;
    const auto embedding = [&](const char* input, Long rows) {
      const auto table = graph.variable("", drawn(kFloat, {rows, kWidth}, -1, 1));
      return graph.apply("gather", {table, graph.placeholder(input, DataType::INT64)}, {.i = {0}})[0];
    };
    const auto norm = [&](const Variable& x) {
      return x.layerNorm(graph.variable("", drawn(kFloat, {kWidth}, 0.5, 1)),
                         graph.variable("", drawn(kFloat, {kWidth}, -1, 1)), 1e-12);
    };
    auto x = norm(embedding("ids", 100) + embedding("types", 2) + embedding("positions", 16));
    const auto hidden = (1 - graph.placeholder("mask", DataType::INT64).cast(kFloat)) * -1e9;
    for (int layer = 0; layer < 6; ++layer) {
      const auto heads = [&] { return dense(graph, x, kWidth, kWidth).reshape({-1, 12, 2}).permute({1, 0, 2}); };
      const auto scores = heads().matmul(heads().permute({0, 2, 1}));
      const auto context = (scores * 0.7 + hidden).softmax().matmul(heads()).permute({1, 0, 2}).reshape({-1, kWidth});
      x = norm(dense(graph, context, kWidth, kWidth) + x);
      x = norm(dense(graph, dense(graph, x, kWidth, 4 * kWidth).apply("gelu_erf"), 4 * kWidth, kWidth) + x);
    }
    x.rename("z");
    return graph;
  }

  static NamedArrays sentence() {
    return {{"ids", onGpu("int64[16] 5 99 0 31")},
            {"types", onGpu("int64[16] 0")},
            {"positions", onGpu("int64[16] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15")},
            {"mask", onGpu("int64[16] 1 1 1 0")}};
  }

  Random random{1};
};

TEST_F(Replay, TheFourExampleWorkloadsAreOneLaunchEach) {
  struct Workload {
    const char* name;
    NamedArrays feeds;
    std::vector<std::string> gradients;
    Long mostKernels;
  };
  const auto fed = [&](DataType type, const Extents& extents) { return drawn(type, extents, 0.1, 1).to(kGpu); };
  const std::vector<Workload> workloads{
      {"focal_loss", {{"x", fed(kFloat, {2, 50, 80})}}, {"x"}, 1},
      {"gamma_curve", {{"x", fed(kFloat, {40, 50, 3})}, {"target", fed(kFloat, {40, 50, 3})}}, {"x", "gamma"}, 3},
      {"box_cox", {{"x", fed(DataType::DOUBLE, {1000, 10})}}, {"lambda"}, 8},
      {"gem_pooling", {{"x", fed(kFloat, {2, 512, 7, 7})}, {"target", fed(kFloat, {2, 512, 1, 1})}}, {"x", "p"}, 8},
  };
  const Folder folder;
  for (const auto& [name, feeds, gradients, mostKernels] : workloads) {
    SCOPED_TRACE(name);
    const std::string file = folder.path / "graph.fb";
    // NOLINTNEXTLINE(bugprone-command-processor): the example saves its graph
    ASSERT_EQ(std::system(("'" SD_EXAMPLES "/" + std::string(name) + "' '" + file + "'").c_str()), 0);
    Graph graph = Graph::load(file);
    const auto prepared = graph.prepare({.outputs = {"loss"}, .gradients = gradients});
    NamedArrays onHost;
    for (const auto& [input, array] : feeds) onHost.emplace(input, array.to(kHost));
    const graph::Results expected = prepared.run(onHost);
    graph.to(kGpu);
    const standin::Statistics cost = costOfWarm([&, &all = feeds] { prepared.run(all); });
    expectOneLaunchAndOneWait(cost);
    EXPECT_LE(cost.kernels, mostKernels) << prepared.describePlan(feeds);
    const graph::Results found = prepared.run(feeds);
    EXPECT_TRUE(matches(found.outputs.at("loss").to(kHost), expected.outputs.at("loss"), 64));
    for (const auto& [input, gradient] : expected.gradients)
      EXPECT_TRUE(
          matches(found.gradients.at(input).to(kHost), gradient, 1024, false, gradient.abs().max().e<double>(0)));
  }
}

TEST_F(Replay, AnEncoderIsOneLaunch) {
  const auto prepared = encoder().to(kGpu).prepare({.outputs = {"z"}});
  const NamedArrays feeds = sentence();
  const NDArray first = prepared.run(feeds).outputs.at("z").to(kHost);
  expectOneLaunchAndOneWait(costOfWarm([&] { prepared.run(feeds); }));
  EXPECT_TRUE(matches(prepared.run(feeds).outputs.at("z").to(kHost), first));
}

TEST_F(Replay, NewFeedsAndHeldResultsLeaveOnlyTheirOwnStepsOutside) {
  const auto prepared = encoder().to(kGpu).prepare({.outputs = {"z"}});
  NamedArrays feeds = sentence();
  std::vector<graph::Results> held;
  const standin::Statistics cost = costOfWarm([&] {
    feeds.at("ids") = feeds.at("ids").dup();
    held.push_back(prepared.run(feeds));
  });
  EXPECT_EQ(cost.captures, 0);
  EXPECT_LE(cost.graphLaunches, 2);
  EXPECT_LE(cost.launches, 8);
  EXPECT_GT(cost.kernels, 100);
  EXPECT_TRUE(matches(held.back().outputs.at("z").to(kHost), held.front().outputs.at("z").to(kHost)));
  expectOneLaunchAndOneWait(costOfWarm([&] { prepared.run(feeds); }, 4));
}

TEST_F(Replay, AnAdamStepIsOneGraphLaunchAndTwoKernels) {
  Graph graph;
  auto x = graph.placeholder("x", kFloat);
  for (int layer = 0; layer < 5; ++layer) x = dense(graph, x, 10, 10).relu();
  const auto loss = x.crossEntropy(graph.placeholder("labels", DataType::INT64)).mean();
  graph.to(kGpu);
  fitting::Optimizer optimizer(loss, {.clipNorm = 1});
  const NamedArrays feeds{{"x", drawn(kFloat, {32, 10}, -1, 1).to(kGpu)}, {"labels", onGpu("int64[32] 1 9 4")}};
  expectOneLaunchAndOneWait(costOfWarm([&] { optimizer.step(feeds); }), 2);
}

TEST_F(Replay, AConstantIsCopiedOnceForAllPlans) {
  Graph graph;
  graph.placeholder("x", kFloat).matmul(graph.constant("", NDArray(kFloat, {1000, 1000}))).sum().rename("z");
  const auto prepared = graph.to(kGpu).prepare({.outputs = {"z"}});
  prepared.run({{"x", parse("float32[4,1000] 1")}});
  standin::configure({});
  const Long before = standin::liveBytes();
  for (const char* x : {"float32[3,1000] 1", "float32[2,1000] 1"}) prepared.run({{"x", parse(x)}});
  EXPECT_LT(standin::statistics().peakBytes - before, 1000 * 1000);
}

TEST_F(Replay, RunOnStreamOnlyQueuesBehindTheCallersWork) {
  Stream stream;
  const auto prepared = encoder().to(kGpu).prepare({.outputs = {"z"}});
  const NamedArrays feeds = sentence();
  const NDArray& types = feeds.at("types");
  NDArray(types).assign(1);
  const NDArray expected = prepared.run(feeds).outputs.at("z").to(kHost);
  NDArray(types).assign(0);
  prepared.run(feeds);
  ASSERT_EQ(callWhereTheyAre("add", {types, parse("int64[] 1")}, {types}, {.stream = stream.address()}),
            ND4J_STATUS_OK);
  standin::configure({.measureTraffic = true});
  const graph::Results results = prepared.runOnStream(stream.get(), feeds);
  EXPECT_EQ(standin::statistics().graphLaunches, 1);
  EXPECT_EQ(standin::statistics().waits, 0);
  EXPECT_EQ(standin::statistics().movedBytes, 0);
  standin::configure({});
  results.wait();
  EXPECT_TRUE(matches(results.outputs.at("z").to(kHost), expected));
  EXPECT_TRUE(holds(types, "int64[16] 1"));
}

TEST_F(Replay, ARefusedCaptureFallsBackToLaunches) {
  Graph graph;
  const auto x = graph.placeholder("x", kFloat);
  (x.matmul(x.transpose()).softmax() * 8).sum({0}).rename("z");
  const NamedArrays feeds{{"x", onGpu("float32[4,3] 1")}};
  int fallbacks = 0;
  for (Long failing = 1;; ++failing) {
    SCOPED_TRACE(failing);
    const auto prepared = graph.prepare({.outputs = {"z"}});
    prepared.run(feeds);
    standin::configure({.failingCall = failing});
    std::optional<NDArray> z;
    try {
      z = prepared.run(feeds).outputs.at("z");
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("could not"));
    }
    if (standin::callCount() < failing) break;
    const standin::Statistics seen = standin::statistics();
    standin::configure({});
    if (z.has_value()) {
      EXPECT_TRUE(holds(*z, "float32[4] 8"));
      fallbacks += seen.graphLaunches == 0 && seen.launches == 3 ? 1 : 0;
    }
    z.reset();
    EXPECT_TRUE(holds(prepared.run(feeds).outputs.at("z"), "float32[4] 8"));
  }
  // At least its beginning, its three launches, its end and its instantiation.
  EXPECT_GE(fallbacks, 6);
}

TEST_F(Replay, AGraphRefusesAStreamThatItsCallerIsCapturing) {
  Stream stream;
  const auto prepared = encoder().to(kGpu).prepare({.outputs = {"z"}});
  const NamedArrays feeds = sentence();
  ASSERT_EQ(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal), cudaSuccess);
  EXPECT_THAT([&] { prepared.runOnStream(stream.get(), feeds); }, refusesWith("a stream that is being captured"));
  cudaGraph_t captured = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(stream.get(), &captured), cudaSuccess);
  cudaGraphDestroy(captured);
}

TEST_F(StandIn, EnforcesTheRulesOfCapture) {
  struct Breach {
    const char* name;
    std::function<cudaError_t(cudaStream_t)> call;
    cudaError_t error;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal;
    unsigned flags = cudaStreamNonBlocking;
  };
  const NDArray x = onGpu("float32[] 0");
  float copy = 0;
  cudaEvent_t outside = nullptr;
  ASSERT_EQ(cudaEventCreateWithFlags(&outside, cudaEventDisableTiming), cudaSuccess);
  ASSERT_EQ(cudaEventRecord(outside, cudaStreamPerThread), cudaSuccess);
  const auto allocate = [](cudaStream_t /*stream*/) {
    void* memory = nullptr;
    const cudaError_t error = cudaMalloc(&memory, 4);
    return error == cudaSuccess ? cudaFree(memory) : error;
  };
  const auto elsewhere = [](auto call) {
    return [=](cudaStream_t stream) { return std::async(std::launch::async, call, stream).get(); };
  };
  const auto waitForDevice = [](cudaStream_t /*stream*/) { return cudaDeviceSynchronize(); };
  const auto useLegacy = [&](cudaStream_t /*stream*/) { return cudaMemsetAsync(x.buffer(), 0, 4, nullptr); };
  const std::vector<Breach> rules{
      {"a wait", &cudaStreamSynchronize, cudaErrorStreamCaptureUnsupported},
      {"another thread's wait for the device", elsewhere(waitForDevice), cudaErrorStreamCaptureUnsupported},
      {"a read", [&](cudaStream_t stream) { return cudaMemcpyAsync(&copy, x.buffer(), 4, cudaMemcpyDefault, stream); },
       cudaErrorStreamCaptureUnsupported},
      {"an outside event", [&](cudaStream_t stream) { return cudaStreamWaitEvent(stream, outside, 0); },
       cudaErrorStreamCaptureIsolation},
      {"an allocation", allocate, cudaErrorStreamCaptureUnsupported},
      {"a relaxed allocation", allocate, cudaSuccess, cudaStreamCaptureModeRelaxed},
      {"another thread's allocation", elsewhere(allocate), cudaSuccess},
      {"that in the global mode", elsewhere(allocate), cudaErrorStreamCaptureUnsupported, cudaStreamCaptureModeGlobal},
      {"the legacy stream", useLegacy, cudaSuccess},
      {"that beside a blocking one", useLegacy, cudaErrorStreamCaptureImplicit, cudaStreamCaptureModeThreadLocal,
       cudaStreamDefault},
  };
  for (const auto& [name, call, error, mode, flags] : rules) {
    SCOPED_TRACE(name);
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, flags), cudaSuccess);
    ASSERT_EQ(cudaStreamBeginCapture(stream, mode), cudaSuccess);
    EXPECT_EQ(cudaStreamBeginCapture(stream, mode), cudaErrorIllegalState);
    EXPECT_EQ(call(stream), error);
    EXPECT_EQ(cudaStreamEndCapture(stream, &graph),
              error == cudaSuccess ? cudaSuccess : cudaErrorStreamCaptureInvalidated);
    cudaGraphDestroy(graph);
  }
  EXPECT_EQ(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeRelaxed), cudaErrorStreamCaptureUnsupported);
  const Stream stream;
  ASSERT_EQ(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal), cudaSuccess);
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(elsewhere([&](cudaStream_t own) { return cudaStreamEndCapture(own, &graph); })(stream.get()),
            cudaErrorStreamCaptureWrongThread);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  cudaEventDestroy(outside);
  cudaGetLastError();
}

}  // namespace
}  // namespace sd::test
