// What only the stand-in can see: how kernels touch memory, when they run, and what follows from each CUDA error.
#include <thread>

#include "StandInFixture.h"
#include "cuda/kernels/Divisor.h"

namespace sd::test {
namespace {

using testing::HasSubstr;

Long settledBytes() {
  for (const int device : {1, 0}) {
    EXPECT_EQ(cudaSetDevice(device), cudaSuccess);
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  }
  return standin::liveBytes();
}

TEST_F(StandIn, FailsOnAStrayAccessAsAGpuDoes) {
  NDArray x = onGpu("float32[8] 1");
  EXPECT_THAT([&] { x.view({9}, {1}) += 1; }, refusesWith("an illegal memory access"));
  EXPECT_THAT([&] { x += 1; }, refusesWith("an illegal memory access"));
  EXPECT_TRUE(holds(parse("float32[2] 1") + 1, "float32[2] 2"));
  standin::configure({});
}

TEST_F(StandIn, KernelsAreCoalescedWideAndFrugal) {
  struct Case {
    const char* op;
    const char* x;
    const char* y;
    /// The least shares of the traffic that are in 16-byte accesses, and of the touched sectors that are used.
    double wide;
    double coalesced;
    bool transposed = false;
  };
  // A dense kernel moves what does not fill a block element by element, so these lengths leave little over.
  const std::vector<Case> cases{
      {"Pow", "float32[102401]", "float32[102401]", 0.999, 0.999},
      {"Pow", "float32[100,1024]", "float32[1024]", 1, 1},
      {"Pow", "float32[2048,36]", "float32[36]", 1, 0.98},
      {"Pow", "float64[100,1024]", "float64[100,1]", 0.8, 0.97},
      {"Pow", "float32[90000,3]", "float32[3]", 0.66, 0.98},
      {"add", "int8[256,320]", "int8[320]", 1, 1},
      {"add", "float16[256,320]", "float16[256,320]", 1, 1},
      {"add", "float32[256,384]", "float32[384,256]", 0.66, 0.75, true},
      {"Pow_bp", "float32[102400]", "float32[102400]", 1, 1},
      {"Pow_bp", "float32[100000]", "float32[]", 0.9, 0.98},
      {"Pow_bp", "float32[400,512]", "float32[512]", 0.99, 0.99},
      {"Pow_bp", "float32[400,512]", "float32[400,1]", 0.9, 0.98},
      {"Pow_bp", "float32[30000,3]", "float32[3]", 0, 0.98},
      {"Pow_bp", "float32[30000,2]", "float32[30000,1]", 0, 0.99},
      {"Pow_bp", "float32[16,64,7,7]", "float32[64,1,1]", 0, 0.75},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(std::string(c.op) + " " + c.x + " " + c.y);
    Arrays inputs{parse(c.x), c.transposed ? parse(c.y).transpose() : parse(c.y)};
    if (std::string_view(c.op).ends_with("_bp")) inputs.push_back(parse(c.x));
    Arrays outputs = outputsFor(c.op, inputs);
    for (Arrays* arrays : {&inputs, &outputs}) {
      for (NDArray& array : *arrays) array = array.to(kGpu);
    }
    const Long before = settledBytes();
    standin::configure({.measureTraffic = true});
    ASSERT_EQ(callWhereTheyAre(c.op, inputs, outputs), ND4J_STATUS_OK);
    const standin::Statistics seen = standin::statistics();
    EXPECT_GE(static_cast<double>(seen.wideBytes) / static_cast<double>(seen.movedBytes), c.wide);
    EXPECT_GE(static_cast<double>(seen.touchedBytes) / static_cast<double>(seen.sectorBytes), c.coalesced);
    EXPECT_EQ(seen.launches, 1);
    EXPECT_LE(seen.peakBytes - before, inputs[0].lengthOf() / 4) << "scratch memory";
    EXPECT_EQ(settledBytes(), before);
  }
}

TEST_F(StandIn, ACallWaitsExactlyWhenItHasNoStream) {
  Stream stream;
  const NDArray x = onGpu("float32[3000,4] 1");
  const NDArray z = onGpu("float32[4] 0");
  const std::vector<std::tuple<const char*, Arrays, Arrays, Args>> calls{
      {"reduce_sum", {x}, {z}, {.i = {0}}},
      {"reduce_mean_bp", {x, z}, {x}, {.i = {0}}},
      {"Pow_bp", {x.slice(1, 0, 1), z, x}, {x.slice(1, 0, 1), z}, {}},
      {"percentile", {x}, {z}, {.t = {50}, .i = {0}}},
      {"meshgrid", {z}, {z}, {}},
      {"add", {z, parse("int8[] 1")}, {z}, {}},
      {"reduce_variance", {x}, {z}, {.i = {0}}},
  };
  for (auto [op, inputs, outputs, args] : calls) {
    SCOPED_TRACE(op);
    args.stream = stream.address();
    standin::configure({.measureTraffic = true});
    ASSERT_EQ(callWhereTheyAre(op, inputs, outputs, args), ND4J_STATUS_OK) << lastErrorMessage();
    EXPECT_EQ(standin::statistics().waits, 0);
    EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
    EXPECT_EQ(standin::statistics().movedBytes, 0) << "a kernel is on the default stream";
    stream.wait();
    const Long moved = standin::statistics().movedBytes;
    EXPECT_GT(moved, 0);

    args.stream = nullptr;
    const Long waits = standin::statistics().waits;
    ASSERT_EQ(callWhereTheyAre(op, inputs, outputs, args), ND4J_STATUS_OK);
    EXPECT_EQ(standin::statistics().movedBytes, 2 * moved);
    EXPECT_EQ(standin::statistics().waits, waits + 1);
  }
}

TEST_F(StandIn, CommonLayoutsTakeOneKernelAndNoCopy) {
  const auto dense = [](const char* type) { return onGpu(type + std::string("[40,6,64] 1")); };
  const NDArray x = dense("float32");
  const NDArray half = dense("float16");
  const NDArray brain = dense("bfloat16");
  const NDArray wide = dense("float64");
  const NDArray mask = dense("bool");
  const NDArray row = onGpu("float16[64] 1");
  const NDArray column = onGpu("float16[6,1] 1");
  const NDArray matrix = onGpu("bfloat16[64,8] 1");
  const NDArray columns = onGpu("float32[50000,3] 1");
  const std::vector<std::tuple<const char*, const char*, std::function<NDArray()>>> cases{
      {"float32", "Dense", [&] { return x + x; }},
      {"float64", "Dense", [&] { return wide.tanh(); }},
      {"bfloat16", "Dense", [&] { return brain.relu(); }},
      {"a row", "Dense", [&] { return half * row; }},
      {"a column", "Dense", [&] { return column - half; }},
      {"a scalar", "Dense", [&] { return half.pow(1.7); }},
      {"a mask", "Dense", [&] { return brain.where(mask, parse("bfloat16[] 0")); }},
      {"a cast", "Dense", [&] { return half.cast(DataType::FLOAT32); }},
      {"a transposition", "General", [&] { return x.transpose().dup('c'); }},
      {"a sum in parts", "General", [&] { return columns.sum({0}); }},
      {"a reducer in parts", "Row", [&] { return columns.max({0}); }},
      {"a 16-bit softmax", "Row", [&] { return brain.softmax(); }},
      {"a 16-bit norm", "Row", [&] { return half.layerNorm(row, row, 1e-5); }},
      {"a 16-bit product", "", [&] { return brain.matmul(matrix); }},
  };
  for (const auto& [name, kernel, call] : cases) {
    standin::configure({});
    call();
    const standin::Statistics seen = standin::statistics();
    EXPECT_EQ(seen.launches, 1) << name;
    for (const auto& [argument, count] : seen.kernelsByArgument)
      EXPECT_THAT(argument, HasSubstr(kernel + std::string("Launch"))) << name;
  }
}

TEST_F(StandIn, AGatherWaitsOnce) {
  const NDArray table = onGpu("float32[50,8] 1");
  const NDArray indices = onGpu("int64[3000] 7");
  const NDArray rows = onGpu("float32[3000,8] 0");
  standin::configure({});
  ASSERT_EQ(callWhereTheyAre("gather", {table, indices}, {rows}, {.i = {0}}), ND4J_STATUS_OK);
  EXPECT_EQ(standin::statistics().launches, 2);
  EXPECT_EQ(standin::statistics().waits, 1);
}

TEST_F(StandIn, EachThreadHasItsOwnStreamAndAContextForProducts) {
  const NDArray x = onGpu("float32[2,2] 3");
  void* legacy = nullptr;
  const NDArray later = x.dup();
  ASSERT_EQ(callWhereTheyAre("neg", {later}, {later}, {.stream = static_cast<void*>(&legacy)}), ND4J_STATUS_OK);
  std::jthread([&] { EXPECT_TRUE(holds(x.matmul(x), "float32[2,2] 18")); }).join();
  EXPECT_TRUE(holds(later, "float32[2,2] 3")) << "a call has run the legacy stream's work";
  EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
}

/// tests_cpu/thread_sanitizer_test.sh runs this under ThreadSanitizer.
TEST_F(StandIn, BarriersHoldOnRealThreads) {
  standin::configure({.realThreads = true});
  const NDArray x = arrayOf(DataType::FLOAT32, {2, 2400}, {1, -2, 3, 0, 4, -1, 2});
  const NDArray tall = x.reshape({-1, 8});
  const auto results = [&](Device device) {
    graph::Graph graph;
    const auto w = graph.variable("w", x);
    graph.to(device);
    fitting::Optimizer((w * w * 0.5).sum(), fitting::Rule::sgd(0.5)).step();
    const NDArray a = x.to(device);
    const NDArray b = tall.to(device);
    return Arrays{w.value(),   a.sum(),
                  b.sum({0}),  b.broadcastTo({5, 600, 8}).dup().norm2({0, 1}),
                  a.softmax(), a.slice(1, 0, 600).cumsum(1)};
  };
  const Arrays expected = results(kHost);
  const Arrays found = results(kGpu);
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(matches(found[i].to(kHost), expected[i], 4)) << i;
}

TEST_F(StandIn, GpusCountOnlyIfOneHasKernels) {
  for (const auto& [capability, count] : {std::pair{75, 0}, {80, 2}, {89, 2}, {90, 0}, {100, 2}, {120, 2}}) {
    standin::configure({.capabilities = {75, capability}});
    EXPECT_EQ(deviceCount(), count) << capability;
  }
  EXPECT_THAT([] { onGpu("float32[2] 1").exp(); }, refusesWith("this GPU's capability in -cc"));
}

TEST_F(StandIn, ThePoolKeepsAsMuchToSpareWhateverIsInUse) {
  onGpu("float32[1] 0");
  const Long idle = standin::releaseThreshold();
  {
    const NDArray held = onGpu("float32[1000] 0");
    EXPECT_EQ(standin::releaseThreshold(), idle + 4000);
  }
  EXPECT_EQ(standin::releaseThreshold(), idle);
}

TEST_F(StandIn, AContextTakesItsOwnStreamBeforeTheExtraOne) {
  Stream own;
  Stream other;
  std::array<Nd4jPointer, 2> extra{nullptr, other.address()};
  const Buffer x(2, false);
  x.deviceSide().assign(3);
  const Context context({x}, {x});
  EXPECT_EQ(context.run("square", extra.data()), "");
  setGraphContextCudaContext(context.get(), own.address(), nullptr, nullptr);
  EXPECT_EQ(context.run("neg", extra.data()), "");
  EXPECT_TRUE(holds(x.deviceSide(), "float32[2] 3"));
  other.wait();
  EXPECT_TRUE(holds(x.deviceSide(), "float32[2] 9"));
  own.wait();
  EXPECT_TRUE(holds(x.deviceSide(), "float32[2] -9"));
}

TEST_F(StandIn, AStreamOfAnotherDeviceIsRefused) {
  Stream stream;
  const NDArray x = parse("float32[2] 3").to(Device::cuda(1));
  EXPECT_EQ(callWhereTheyAre("neg", {x}, {x}, {.stream = stream.address()}), ND4J_STATUS_KERNEL_FAILURE);
  EXPECT_THAT(lastErrorMessage(), HasSubstr("CUDA could not launch a kernel"));
  EXPECT_TRUE(holds(x, "float32[2] 3"));
}

TEST_F(StandIn, EveryFailingRuntimeCallBecomesAMessageAndTheNextCallWorks) {
  const NDArray x = onGpu("float32[900,1] 2");
  const NDArray y = onGpu("float32[5] 3");
  const NDArray g = onGpu("float32[900,5] 1");
  const NDArray dx = x.dup();
  const NDArray dy = y.dup();
  const NDArray z = onGpu("float32[] 0");
  const auto attempt = [&] {
    const int status = callWhereTheyAre("multiply_bp", {x, y, g}, {dx, dy});
    return status != ND4J_STATUS_OK ? status : callWhereTheyAre("percentile", {dy}, {z}, {.t = {50}});
  };
  standin::configure({});
  ASSERT_EQ(attempt(), ND4J_STATUS_OK);
  const Long calls = standin::callCount();
  int refused = 0;
  for (Long failing = 1; failing <= calls; ++failing) {
    SCOPED_TRACE(failing);
    NDArray(dx).assign(-1);
    standin::configure({.failingCall = failing});
    const int status = attempt();
    const std::string message = status == ND4J_STATUS_OK ? "" : lastErrorMessage();
    standin::configure({});
    if (status != ND4J_STATUS_OK) {
      ++refused;
      EXPECT_EQ(status, ND4J_STATUS_KERNEL_FAILURE);
      EXPECT_THAT(message, HasSubstr("CUDA could not"));
    }
    if (message.starts_with("multiply_bp") && message.find("allocate") != std::string::npos) {
      EXPECT_TRUE(holds(dx, "float32[900,1] -1"));
    }
    ASSERT_EQ(attempt(), ND4J_STATUS_OK) << lastErrorMessage();
    EXPECT_TRUE(holds(dx, "float32[900,1] 15"));
    EXPECT_TRUE(holds(z, "float32[] 1800"));
  }
  // A failure while memory is freed has nobody to go to.
  EXPECT_GT(refused, calls / 2);
}

TEST(Divisor, IsExactUpToItsLimits) {
  Random random(1);
  for (int round = 0; round < 200000; ++round) {
    for (const int bits : {31, 63}) {
      const uint64_t limit = (uint64_t{1} << bits) - 1;
      const uint64_t near = (uint64_t{1} << random.between(1, bits - 1)) + random.between(-1, 1);
      const uint64_t value = random.chance(0.5) ? near : random.between(1, static_cast<Long>(near));
      const uint64_t multiple =
          (random.chance(0.5) ? limit : random.between(0, static_cast<Long>(limit) - 1)) / value * value;
      const cuda::Divisor divisor(value);
      for (const uint64_t dividend : {multiple, multiple - (multiple > 0 ? 1 : 0), limit}) {
        ASSERT_EQ(bits == 31 ? divisor.divide(static_cast<uint32_t>(dividend)) : divisor.divide(dividend),
                  dividend / value)
            << dividend << " / " << value;
      }
    }
  }
}

}  // namespace
}  // namespace sd::test
