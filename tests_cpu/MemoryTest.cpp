// What a call may take from the heap. This program replaces the allocator's entry points, to count.
#include <NativeOps.h>
#include <gtest/gtest.h>
#include <sd/sdops.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <iostream>
#include <new>

namespace {
std::atomic<size_t> bytesAllocated = 0;
}  // namespace

// The library allocates through these two alone.

SD_EXPORT void* operator new(size_t bytes) {
  bytesAllocated += bytes;
  void* memory = std::malloc(bytes == 0 ? 1 : bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

SD_EXPORT void operator delete(void* memory) noexcept { std::free(memory); }
SD_EXPORT void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
extern "C" SD_EXPORT int posix_memalign(void** memory, size_t alignment, size_t bytes) {
  bytesAllocated += bytes;
  *memory = std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
  return *memory == nullptr ? ENOMEM : 0;
}

namespace sd {
namespace {

/// The heap bytes that execCustomOp takes beyond its arguments.
size_t bytesTakenBy(const char* op, const std::vector<NDArray>& arrays, int inputs) {
  std::vector<Nd4jPointer> buffers;
  std::vector<Nd4jPointer> shapes;
  for (const NDArray& array : arrays) {
    buffers.push_back(array.buffer());
    shapes.push_back(const_cast<Long*>(array.shapeInfo()));
  }
  const size_t before = bytesAllocated;
  const int status = execCustomOp(nullptr, ops::hashOpName(op), buffers.data(), shapes.data(), inputs, &buffers[inputs],
                                  &shapes[inputs], static_cast<int>(arrays.size()) - inputs, nullptr, 0, nullptr, 0,
                                  nullptr, 0, false);
  const size_t taken = bytesAllocated - before;
  EXPECT_EQ(status, ND4J_STATUS_OK) << lastErrorMessage();
  return taken;
}

NDArray ones(ListView<Long> extents) { return NDArray(DataType::FLOAT32, extents).assign(1); }

size_t bytesTakenByGradient(ListView<Long> x, ListView<Long> y, ListView<Long> z) {
  const std::vector arrays{ones(x), ones(y), ones(z), ones(x), ones(y)};
  const size_t bytes = bytesTakenBy("Pow_bp", arrays, 3);
  std::cout << "Pow_bp of " << arrays[0].shape() << " and " << arrays[1].shape() << ": " << bytes << " bytes\n";
  return bytes;
}

TEST(Memory, IsCounted) {
  const NDArray x = ones({1000, 1000});
  EXPECT_GE(bytesTakenBy("add", {x, x.transpose(), x}, 2), 4000000) << "an overlapped input is copied";
}

TEST(Memory, SmallCallsTakeNone) {
  EXPECT_EQ(bytesTakenBy("add", {ones({8}), ones({8}), ones({8})}, 2), 0);
  EXPECT_EQ(bytesTakenBy("Pow", {ones({10, 3}), NDArray::scalar(2.5), ones({3, 10}).transpose()}, 2), 0);
  EXPECT_EQ(bytesTakenByGradient({20, 10}, {10}, {20, 10}), 0);
}

TEST(Memory, GradientsNeedNoTemporaryOfTheBroadcastSize) {
  constexpr size_t kLimit = size_t{8} << 20;
  setMaxThreads(16);
  EXPECT_LE(bytesTakenByGradient({10000, 4000}, {4000}, {10000, 4000}), kLimit);
  EXPECT_LE(bytesTakenByGradient({4000, 1}, {4000}, {4000, 4000}), kLimit);
  EXPECT_LE(bytesTakenByGradient({3, 4000000}, {4000000}, {3, 4000000}), kLimit);
  EXPECT_LE(bytesTakenByGradient({4000000, 1}, {3}, {4000000, 3}), kLimit);
}

TEST(Memory, AFusedGraphHasNoFullSizeIntermediatesAndReusesItsBuffers) {
  graph::Graph graph;
  const auto x = graph.placeholder("x", DataType::FLOAT32);
  const auto p = graph.variable("p", ones({1000}));
  const auto pooled = x.apply("maximum", 1e-6).pow(p).mean({0}).pow(1 / p);
  (pooled.sum() + (-(1 - x.apply("sigmoid")).pow(1.5) * p).mean()).rename("loss");
  const graph::NamedArrays feeds{{"x", ones({4000, 1000})}};
  constexpr size_t kArray = 16000000;
  const auto bytesTakenByARun = [&](const graph::PreparedGraph& prepared) {
    const size_t before = bytesAllocated;
    prepared.run(feeds);
    return bytesAllocated - before;
  };
  setMaxThreads(2);
  const auto fused = graph.prepare({{"loss"}, {"p", "x"}, {"loss"}});
  const auto unfused = graph.prepare({{"loss"}, {"p", "x"}, {"loss"}, false});
  EXPECT_LT(bytesTakenByARun(fused), kArray * 3) << "x's gradient, and the part of it that the first pass gives";
  EXPECT_GT(bytesTakenByARun(unfused), kArray * 5);
  EXPECT_LT(bytesTakenByARun(fused), kArray / 2);
  EXPECT_LT(bytesTakenByARun(unfused), kArray / 2);
  EXPECT_LT(bytesTakenByARun(graph.prepare({{"loss"}, {"p"}, {"loss"}})), kArray / 2);
}

}  // namespace
}  // namespace sd
