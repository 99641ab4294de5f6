// Memory does not creep, and running out of it is a refusal like any other.
#include <NativeOps.h>
#include <SdRuntime.h>
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <sd/sdops.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <functional>
#include <latch>
#include <thread>

#include "ops/cases/ShapedOpTable.h"
#include "support/Accuracy.h"
#include "support/Heap.h"
#include "support/Models.h"
#include "support/Network.h"

namespace {
std::atomic<bool> threadsAreUsedUp = false;
}

/// Stands in for a limit on the number of threads, which does not bind root.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
SD_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                             void* argument) {
  static const auto real = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return threadsAreUsedUp ? EAGAIN : real(thread, attributes, start, argument);
}

namespace sd::test {
namespace {

struct ProcessBytes {
  size_t mapped = 0;
  size_t resident = 0;

  ProcessBytes() {
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    mapped *= getpagesize();
    resident *= getpagesize();
  }
};

NDArray filled(ListView<Long> extents, double value, DataType type = DataType::FLOAT32) {
  return NDArray(type, extents).assign(value);
}

/// An execCustomOp call that takes no memory of its own.
struct Call {
  const char* op;
  int inputs;
  std::vector<NDArray> arrays;
  std::vector<double> t = {};
  std::vector<Long> integers = {};

  int operator()() {
    std::array<Nd4jPointer, 8> buffers{};
    std::array<Nd4jPointer, 8> shapes{};
    for (size_t i = 0; i < arrays.size(); ++i) {
      buffers[i] = arrays[i].buffer();
      shapes[i] = const_cast<Long*>(arrays[i].shapeInfo());
    }
    return execCustomOp(nullptr, ops::hashOpName(op), buffers.data(), shapes.data(), inputs, &buffers[inputs],
                        &shapes[inputs], static_cast<int>(arrays.size()) - inputs, t.data(), static_cast<int>(t.size()),
                        integers.data(), static_cast<int>(integers.size()), nullptr, 0, false);
  }
};

/// Lets each of the first thousand allocations of `work` fail in turn, and then ever fewer of them. After a failure
/// that it reports, `checkFailure` runs.
void failEachAllocation(const std::function<void()>& work, const std::function<void()>& checkFailure) {
  for (long successes = 0;; successes += successes < 1000 ? 1 : successes / 200) {
    allocationsBeforeFailure = successes;
    try {
      work();
      if (allocationsBeforeFailure.exchange(-1) >= 0) return;
    } catch (const std::exception& error) {
      ASSERT_LT(allocationsBeforeFailure.exchange(-1), 0) << error.what();
      checkFailure();
    }
  }
}

/// A dense layer and its loss.
Model layerIn(Model model) {
  model.input("x", DataType::FLOAT32, Extents{-1, 3}).stored("w", "float32[3,2] 1 2 3");
  return model.node("MatMul", {"x", "w"}, {"product"}).node("Tanh", {"product"}, {"z"}).output("z");
}

TEST(Scarcity, TenMillionShapesLeaveResidentMemoryFlat) {
  std::vector<float> x(size_t{1} << 22, 1);
  std::array<float, 12> z{};
  const Long add = ops::hashOpName("add");
  size_t before = 0;
  for (Long call = 0; call < 10000000; ++call) {
    if (call == 100000) before = ProcessBytes().resident;
    const Long rows = 2 + call % 2;
    const Long columns = 2 + call / 2 % 3;
    std::array<Long, 8> strided{2, rows, columns, call / 6, 1, 8192, 0, 'c'};
    std::array<Long, 8> dense{2, rows, columns, columns, 1, 8192, 1, 'c'};
    std::array<Nd4jPointer, 3> buffers{x.data(), x.data(), z.data()};
    std::array<Nd4jPointer, 3> shapes{strided.data(), dense.data(), dense.data()};
    if (call % 8 == 0) deleteShapeList(calculateOutputShapes(nullptr, add, shapes.data(), 2, nullptr, 0, nullptr, 0));
    ASSERT_EQ(execCustomOp(nullptr, add, buffers.data(), shapes.data(), 2, &buffers[2], &shapes[2], 1, nullptr, 0,
                           nullptr, 0, nullptr, 0, false),
              ND4J_STATUS_OK);
  }
  EXPECT_LT(ProcessBytes().resident, before + (1 << 20));
}

TEST(Scarcity, AnyAllocationOfACallMayFail) {
  const NDArray x = filled({600, 600}, 2);
  const NDArray square = filled({600, 600}, 7);
  const NDArray row = filled({600}, 3);
  const NDArray images = x.reshape({2, 3, 200, 300});
  const NDArray indices = filled({600}, 5, DataType::INT32);
  const std::vector<Long> window{3, 3, 2, 2, 1, 1, 1, 1, 0, 2};
  const auto output = [](ListView<Long> extents = {600, 600}) { return filled(extents, 7); };
  const NDArray flags = filled({600}, 0, DataType::BOOL);
  for (Call call : std::vector<Call>{
           {"Pow_bp", 3, {x, row, x, filled({600, 600}, 7), filled({600}, 7)}},
           {"add", 2, {square, square.transpose(), square}},
           {"less", 2, {filled({600}, -1, DataType::INT64), filled({600}, 1, DataType::UINT64), flags}},
           {"percentile", 1, {x.transpose(), filled({}, 7)}, {30}},
           {"meshgrid", 2, {row, row, filled({600, 600}, 7), filled({600, 600}, 7)}},
           {"matmul", 2, {x.slice(0, 0, 40).cast(DataType::HALF), x.transpose(), output({40, 600})}},
           {"softmax", 1, {x.transpose(), output()}},
           {"layer_norm_bp", 3, {x, row, x, output(), output({600})}, {}, {1}},
           {"reduce_variance", 1, {x, output({600})}, {}, {0}},
           {"gather", 2, {x.transpose(), indices, output()}, {}, {0}},
           {"scatter_add", 3, {x, indices, x.transpose(), output()}},
           {"concat", 2, {row, row.cast(DataType::INT8), output({1200})}, {}, {0}},
           {"range", 0, {output({5000})}, {}, {5000}},
           {"cross_entropy", 2, {x, indices, output({600})}},
           {"adam_updater", 3, {x, x, x, output(), output(), output()}, {0.1, 0.9, 0.9, 1e-8}},
           {"im2col", 1, {images, output({2, 3, 3, 3, 100, 150})}, {}, window},
           {"maxpool2d_bp", 2, {images, output({2, 3, 100, 150}), output({2, 3, 200, 300})}, {}, window},
           {"pnormpool2d", 1, {images, output({2, 3, 100, 150})}, {}, window},
       }) {
    SCOPED_TRACE(call.op);
    const auto outputs = [&] {
      return std::array{call.arrays[call.inputs].toVector<float>(), call.arrays.back().toVector<float>()};
    };
    const auto before = outputs();
    for (long successes = 0;; ++successes) {
      allocationsBeforeFailure = successes;
      const int status = call();
      if (allocationsBeforeFailure.exchange(-1) >= 0) {
        EXPECT_EQ(status, ND4J_STATUS_OK) << lastErrorMessage();
        break;
      }
      ASSERT_NE(status, ND4J_STATUS_OK);
      ASSERT_THAT(lastErrorMessage(), testing::HasSubstr("out of memory"));
      ASSERT_TRUE(outputs() == before) << "after " << successes << " allocations";
    }
    EXPECT_FALSE(outputs() == before);
  }
}

TEST(Scarcity, AnyAllocationOfAnyShapedOpMayFail) {
  for (const ShapedOpRow& row : shapedOpTable()) {
    SCOPED_TRACE(row.name);
    Random random(3);
    const ShapedCall call = row.draw(DataType::FLOAT32, random);
    const ops::DeclarableOp& op = *ops::OpRegistrator::getInstance().getOperation(row.name);
    std::vector<const NDArray*> inputs;
    for (const NDArray& input : call.inputs) inputs.push_back(&input);
    const Arguments arguments = argumentsOf(call.args);
    std::optional<ResultSet> results;
    failEachAllocation([&] { results = op.evaluateWith(inputs, arguments); }, [] {});
    EXPECT_TRUE(call.gives(0, *results->at(0)));
  }
}

/// Each failure leaves the plans and the packed weights as far as they have got, and the next run goes on from there.
TEST(Scarcity, ANetworkOfEachKindOutlivesFailedRunsAndExports) {
  const graph::NamedArrays feeds{{"images", imagesOfSize(6)}};
  const NDArray expected = networkOfEachKind().prepare({{"z"}}).run(feeds).outputs.at("z");
  const graph::Graph graph = networkOfEachKind();
  const std::vector<uint8_t> exported = graph.toBytes(graph::FileFormat::Onnx);
  const graph::PreparedGraph prepared = graph.prepare({{"z"}});
  int failures = 0;
  for (int run = 0; run < 3; ++run) failEachAllocation([&] { prepared.run(feeds); }, [&] { ++failures; });
  failEachAllocation([&] { graph.toBytes(graph::FileFormat::Onnx); }, [&] { ++failures; });
  EXPECT_GT(failures, 1000);
  EXPECT_TRUE(matches(prepared.run(feeds).outputs.at("z"), expected));
  EXPECT_EQ(graph.toBytes(graph::FileFormat::Onnx), exported);
}

TEST(Scarcity, AnyAllocationOfAGraphsRunMayFail) {
  graph::Graph graph;
  graph.placeholder("x", DataType::FLOAT32).pow(graph.variable("p", filled({3}, 2))).mean({0}).sum().rename("loss");
  const graph::NamedArrays feeds{{"x", filled({5, 3}, 4)}};
  bool failed = true;
  for (long successes = 0; failed; ++successes) {
    const graph::PreparedGraph prepared = graph.prepare({{"loss"}, {"p"}, {"loss"}});
    allocationsBeforeFailure = successes;
    try {
      prepared.run(feeds);
    } catch (const std::exception&) {
      EXPECT_LT(allocationsBeforeFailure, 0);
    }
    failed = allocationsBeforeFailure.exchange(-1) < 0;
    ASSERT_EQ(prepared.run(feeds).outputs.at("loss").toVector<float>()[0], 48);
  }
}

TEST(Scarcity, AnyAllocationOfAnImportOrASaveMayFail) {
  for (const Model& model : {layerIn(Model::onnx()), layerIn(Model::tensorFlow())}) {
    const std::string bytes = model.bytes();
    const std::vector<uint8_t> expected = model.load().toBytes();
    int failures = 0;
    failEachAllocation([&] { graph::Graph::fromBytes(graphOf(bytes, model.format).toBytes()); }, [&] { ++failures; });
    EXPECT_GT(failures, 100);
    EXPECT_EQ(model.load().toBytes(), expected);
  }
}

TEST(Scarcity, AStepOrAFitThatRunsOutOfMemoryLeavesTheVariables) {
  graph::Graph graph;
  const graph::Variable w = graph.variable("w", filled({2}, 1, DataType::DOUBLE));
  const graph::Variable errors = graph.placeholder("x", DataType::DOUBLE) - w;
  const graph::NamedArrays data{{"x", filled({3, 2}, 4, DataType::DOUBLE)}};
  fitting::Optimizer optimizer(errors.square().sum(), fitting::Rule::adam(0.5));
  for (const std::function<void()>& work : std::vector<std::function<void()>>{
           [&] { optimizer.step(data); }, [&] { fitting::leastSquares(errors, data); }}) {
    const std::vector<double> before = w.value().toVector<double>();
    failEachAllocation(work, [&] { ASSERT_EQ(w.value().toVector<double>(), before); });
    EXPECT_GT(w.value().toVector<double>()[0], before[0]);
  }
}

TEST(Scarcity, LoadingAndTrainingAgainAndAgainLeaveResidentMemoryFlat) {
  const Model model = layerIn(Model::onnx());
  size_t before = 0;
  for (Long round = 0; round < 2000; ++round) {
    if (round == 200) before = ProcessBytes().resident;
    fitting::Optimizer optimizer(model.load()["z"], fitting::Rule::adam());
    for (Long step = 0; step < 5; ++step) optimizer.step({{"x", filled({1 + (round + step) % 100, 3}, 0.1)}});
  }
  EXPECT_LT(ProcessBytes().resident, before + (1 << 20));
}

TEST(Scarcity, UnderACapACallIsRefusedAndTheNextWorks) {
  const NDArray x = filled({6000, 6000}, 1);
  Call needsACopy{"add", 2, {x, x.transpose(), x}};
  Call needsThreads{"add", 2, {x, x, x}};
  // A new thread has no OpenMP threads yet.
  std::jthread([&] {
    setMaxThreads(16);
    rlimit before{};
    getrlimit(RLIMIT_AS, &before);
    const rlimit cap{ProcessBytes().mapped + (4 << 20), before.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
    EXPECT_NE(needsACopy(), ND4J_STATUS_OK);
    EXPECT_THAT(lastErrorMessage(), testing::HasSubstr("out of memory"));
    EXPECT_EQ(needsThreads(), ND4J_STATUS_OK);
    setrlimit(RLIMIT_AS, &before);
  }).join();
  EXPECT_EQ(x.mean().toVector<float>()[0], 2);
}

TEST(Scarcity, TheCountFollowsArraysAndTheLimitRefusesThem) {
  const Long before = sdMemoryInUse();
  for (const Long bytes : {10, 50000, 10000000}) {
    const NDArray held(DataType::UINT8, {bytes});
    const NDArray view = held.slice(0, 0, 2);
    EXPECT_EQ(sdMemoryInUse(), before + bytes);
    ASSERT_EQ(sdSetMemoryLimit(before + 2 * bytes), ND4J_STATUS_OK);
    EXPECT_EQ(NDArray(DataType::UINT8, {bytes}).lengthOf(), bytes);
    EXPECT_THAT([&] { NDArray(DataType::UINT8, {bytes + 1}).lengthOf(); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("memory limit of " + std::to_string(memoryLimit()))));
    setMemoryLimit(0);
  }
  EXPECT_NE(sdSetMemoryLimit(-1), ND4J_STATUS_OK);
  EXPECT_EQ(sdMemoryLimit(), 0);
  EXPECT_EQ(sdMemoryInUse(), before);
}

TEST(Scarcity, TheCountStaysExactAsThreadsComeAndGo) {
  constexpr int kThreads = 200;
  const Long before = memoryInUse();
  std::vector<std::optional<NDArray>> arrays(kThreads);
  for (Long bytes = 100; bytes <= 300; bytes += 100) {
    std::latch allStarted(kThreads);
    {
      std::vector<std::jthread> threads;
      for (std::optional<NDArray>& array : arrays) {
        threads.emplace_back([&, own = &array] {
          own->emplace(DataType::UINT8, ListView<Long>{bytes});
          allStarted.arrive_and_wait();
        });
      }
    }
    EXPECT_EQ(memoryInUse(), before + kThreads * bytes);
  }
}

/// A graph whose result and whose arena are each as large as its input.
class Workspaces : public testing::Test {
 protected:
  static constexpr Long kLargeBytes = 20 << 20;

  Workspaces() {
    graph::Graph graph;
    graph.placeholder("x", DataType::FLOAT32).softmax().softmax().rename("z");
    prepared_ = graph.prepare({{"z"}});
  }

  NDArray run(Long bytes) const { return prepared_->run({{"x", x_.slice(0, 0, bytes / 16)}}).outputs.at("z"); }

 private:
  NDArray x_ = filled({kLargeBytes / 16, 4}, 1);
  std::optional<graph::PreparedGraph> prepared_;
};

TEST_F(Workspaces, ASmallResultDoesNotHoldALargeBlock) {
  run(kLargeBytes);
  const Long before = memoryInUse();
  std::vector<NDArray> kept;
  for (int round = 0; round < 20; ++round) {
    run(kLargeBytes);
    kept.push_back(run(16));
  }
  EXPECT_EQ(memoryInUse() - before, 20 * 16);
}

TEST_F(Workspaces, AlternatingSizesAllocateOnlyOnce) {
  const auto runEach = [&] {
    for (const Long share : {1, 3, 1000, 2, 9}) run(kLargeBytes / 16 / share);
  };
  runEach();
  const size_t before = bytesAllocated;
  for (int round = 0; round < 100; ++round) runEach();
  EXPECT_LT(bytesAllocated - before, 500 * 4000) << "a run's lists take a few KB";
}

TEST_F(Workspaces, TheMemoryOfABurstComesBack) {
  // The C library keeps blocks of this size once it has freed one.
  filled({kLargeBytes / 3}, 0);
  run(16);
  const Long counted = memoryInUse();
  const size_t resident = ProcessBytes().resident;
  {
    std::vector<std::jthread> callers;
    while (callers.size() < 8) {
      callers.emplace_back([&] {
        for (int round = 0; round < 3; ++round) run(kLargeBytes);
      });
    }
  }
  EXPECT_GT(memoryInUse(), counted + 3 * kLargeBytes) << "the requests did not overlap";
  for (int round = 0; round < 1000; ++round) run(16);
  EXPECT_LT(memoryInUse(), counted + 1000);
  EXPECT_LT(ProcessBytes().resident, resident + kLargeBytes / 2);
}

TEST(Scarcity, ThreadsWhoseStacksDoNotFitAreNotStarted) {
  // OpenMP reads its settings when a program starts.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  setenv("OMP_STACKSIZE", "4 g", 1);
  const auto sumUnderACap = [] {
    const rlimit cap{ProcessBytes().mapped + (1 << 30), RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &cap);
    setMaxThreads(2);
    _exit(filled({2000, 2000}, 7).mean().e<int>(0));
  };
  EXPECT_EXIT(sumUnderACap(), testing::ExitedWithCode(7), "");
  unsetenv("OMP_STACKSIZE");
}

TEST(Scarcity, WithNoThreadLeftToStartACallUsesItsOwn) {
  const NDArray x = filled({2000, 2000}, 1);
  Call call{"add", 2, {x, x, x}};
  std::jthread([&] {
    setMaxThreads(16);
    threadsAreUsedUp = true;
    EXPECT_EQ(call(), ND4J_STATUS_OK);
    threadsAreUsedUp = false;
  }).join();
  EXPECT_EQ(x.mean().toVector<float>()[0], 2);
}

}  // namespace
}  // namespace sd::test
