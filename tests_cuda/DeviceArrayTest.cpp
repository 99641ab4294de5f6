// Arrays on a GPU, through the C++ API.
#include <map>
#include <numeric>
#include <thread>

#include "Fixtures.h"

#ifdef SD_STAND_IN
#include "standin/StandIn.h"
#endif

namespace sd::test {
namespace {

TEST(DeviceArray, MovesInEveryTypeAndLayout) {
  Random random(1);
  for (const DataType type : kAllDataTypes) {
    for (const Layout layout : kLayouts) {
      const NDArray x = inLayout(arrayOf(type, {3, 5, 7}, {0, 1, 2, 3}), layout, random);
      const NDArray there = x.to(kGpu);
      EXPECT_EQ(there.device(), kGpu);
      EXPECT_EQ(there.to(kGpu).buffer(), there.buffer());
      EXPECT_TRUE(matches(there.to(kHost), x));
      EXPECT_TRUE(matches(there.slice(2, 6, 3, -2).transpose().to(kHost), x.slice(2, 6, 3, -2).transpose()));
    }
  }
  EXPECT_TRUE(holds(onGpu("float32[2,0]") + onGpu("float32[2,1]"), "float32[2,0]"));
}

TEST(DeviceArray, RefusesFactorisationsByName) {
  const NDArray x = onGpu("float32[2,2] 2 1 1 2");
  EXPECT_THAT([&] { x.solve(x); }, refusesWith("matrix factorisation"));
  EXPECT_THAT([&] { x.svd(); }, refusesWith("singular_system("));
  EXPECT_THAT([&] { x.eig(); }, refusesWith("eigensystem"));
}

TEST(DeviceArray, ComputesWhereItIsAndTakesHostScalars) {
  NDArray x = onGpu("float32[2,3] 1 2 3 4 5 6");
  const NDArray z = -(x.pow(2) + parse("float64[] 1")) * onGpu("int8[3] 1 0 -1");
  EXPECT_EQ(z.device(), kGpu);
  EXPECT_EQ(z.toVector<int>(), (std::vector{-2, 0, 10, -17, 0, 37}));
  x.slice(1, 1, 1).assign(9);
  x.p(0, 7);
  EXPECT_EQ(x.e<int>(4), 9);
  EXPECT_EQ(testing::PrintToString(x), "float32[2,3]\n[[7.0, 9.0, 3.0],\n [4.0, 9.0, 6.0]]");
  EXPECT_TRUE(holds(onGpu("int64[2] -1 5") < onGpu("uint64[2] 3 5"), "bool[2] 1 0"));

  const NDArray y = parse("float32[] 1");
  ResultSet gradients = ops::multiply_bp().evaluate({&x, &y, &x});
  EXPECT_EQ(gradients.at(1)->device(), kGpu);
  EXPECT_TRUE(holds(*gradients.at(1), "float32[] 272"));
}

TEST(DeviceArray, AxesMayBeOnEitherSide) {
  const NDArray x = onGpu("int32[2,1,2] 1 2 3 4");
  for (const NDArray& axes : {parse("int32[2] 0 1"), onGpu("int32[2] 0 1")}) {
    EXPECT_TRUE(holds(*ops::reduce_sum().evaluate({&x, &axes}).at(0), "int32[2] 4 6"));
  }
}

TEST(DeviceArray, LargeOnesGiveEachThreadSeveralSteps) {
  const std::vector<std::pair<Extents, Extents>> shapes{
      {{8500003}, {8500003}}, {{830, 5124}, {5124}}, {{33001, 128}, {33001, 1}}};
  const auto counting = [](const Extents& extents) {
    NDArray array = NDArray::uninitialized(ShapeInfo(DataType::FLOAT32, extents));
    std::iota(array.bufferAsT<float>(), array.bufferAsT<float>() + array.lengthOf(), 0.0F);
    return array;
  };
  for (const auto& [whole, part] : shapes) {
    const NDArray x = counting(whole);
    const NDArray y = counting(part);
    NDArray z = x.to(kGpu);
    z += y.to(kGpu);
    EXPECT_TRUE(z.toVector<float>() == (x + y).toVector<float>()) << x.shape();
  }
}

/// Small enough for compute-sanitizer's racecheck.
TEST(DeviceArray, WholeBlocksShareSumsAndRows) {
  const NDArray x = arrayOf(DataType::FLOAT32, {3, 9000}, {1, -2, 3, 0, 4, -1, 2});
  const auto results = [](const NDArray& a) {
    return Arrays{a.sum(), a.reshape({-1, 8}).sum({0}), a.max({1}), a.softmax(), a.cumsum(1)};
  };
  const Arrays expected = results(x);
  const Arrays found = results(x.to(kGpu));
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(matches(found[i].to(kHost), expected[i], 4)) << i;
}

struct HostOnly {
  template <class T>
  static T apply(T x, T y) {
    return x + y;
  }
};

TEST(DeviceArray, RefusesWhatWouldCrossSides) {
  NDArray there = onGpu("float32[3] 1");
  NDArray here = parse("float32[3] 2");
  NDArray scalar = parse("float32[] 3");
  NDArray grid = onGpu("float32[3,3] 4");
  NDArray hostGrid = parse("float32[3,3] 4");
  expectRefusals({
      {[&] { there + here; }, "different devices: float32[3] is on cuda:0, and float32[3] on host"},
      {[&] { here += there; }, "different devices"},
      {[&] { there.assign(here); }, "different devices"},
      {[&] { ops::reduce_sum().execute({&there}, {&scalar}); }, "different devices"},
      {[&] {
         ops::meshgrid().execute({&there, &there}, {&grid, &hostGrid});
       },
       "different devices"},
      {[&] { there.bufferAsT<float>(); }, "are on cuda:0, where the host cannot reach them"},
      {[&] { applyBroadcast(Kernels::of<HostOnly>(), there, there, there); }, "the host's alone"},
      {[&] { here.to(Device::cuda(deviceCount())); }, "there is no device"},
      {[&] { here.to(Device::cuda(-1)); }, "there is no device cuda:-1"},
      {[&] {
         const NDArray all = there.broadcastTo({Long{1} << 50, 3});
         ops::reduce_sum().evaluate({&all});
       },
       "at most 2^44 elements"},
  });
  EXPECT_TRUE(holds(there, "float32[3] 1"));
  EXPECT_TRUE(holds(here, "float32[3] 2"));
  EXPECT_TRUE(holds(grid, "float32[3,3] 4"));
}

TEST(DeviceArray, IsUsableAfterRunningOutOfMemory) {
  const NDArray x = onGpu("float32[5] 5 1 4 2 3");
  EXPECT_THAT([&] { x.broadcastTo({Long{1} << 38, 5}) + 1; }, refusesWith("bytes on cuda:0: out of memory"));
  EXPECT_TRUE(holds(*ops::percentile().evaluate({&x}, {50}).at(0), "float32[] 3"));
}

TEST(DeviceArray, OnASecondGpuLeavesTheThreadsDeviceAlone) {
  if (deviceCount() < 2) GTEST_SKIP() << "it needs two GPUs";
  const NDArray first = onGpu("float32[9000] 2");
  const NDArray second = first.to(Device::cuda(1));
  const NDArray sum = *ops::reduce_sum().evaluate({&second}).at(0);
  EXPECT_EQ(sum.device(), Device::cuda(1));
  EXPECT_TRUE(holds(sum, "float32[] 18000"));
  EXPECT_THAT([&] { first + sum; }, refusesWith("is on cuda:0, and float32[] on cuda:1"));
  int current = -1;
  EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
  EXPECT_EQ(current, 0);
}

TEST(DeviceArray, ServesManyThreadsWithTheSameBits) {
  const NDArray x = onGpu("float64[300,70] 0.3 1.7 2.9");
  const NDArray y = onGpu("float64[70] 0.1 -1.3");
  const auto gradient = [&] { return ops::Pow_bp().evaluate({&x, &y, &x}).at(1)->to(kHost); };
  const NDArray expected = gradient();
  std::vector<std::jthread> threads;
  while (threads.size() < 8) threads.emplace_back([&] { EXPECT_TRUE(matches(gradient(), expected)); });
}

/// Only a few places are looked at, and the stand-in runs only the blocks near them.
class Past2To31 : public testing::Test {
 protected:
  void SetUp() override {
    size_t unused = 0;
    size_t total = 0;
    ASSERT_EQ(cudaMemGetInfo(&unused, &total), cudaSuccess);
    if (unused < size_t{6} << 30) GTEST_SKIP() << "it needs 6 GiB on the GPU";
#ifdef SD_STAND_IN
    standin::Settings settings;
    for (const Long place : kPlaces) settings.sparse.push_back(static_cast<double>(place) / kSide / kSide);
    standin::configure(settings);
  }
  void TearDown() override {
    standin::configure({});
#endif
  }

  static constexpr Long kSide = 70001;
  static constexpr Long kTwoTo31 = Long{1} << 31;
  static constexpr std::array<Long, 7> kPlaces{
      0, kTwoTo31 - 70000, kTwoTo31 - 1, kTwoTo31, 2 * kTwoTo31 - 9, 2 * kTwoTo31 + 9, kSide* kSide - 1};
};

TEST_F(Past2To31, IndicesAreDividedIn64Bits) {
  const Values rows{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const Values columns{0, 20, 40, 60, 80};
  const NDArray z =
      arrayOf(DataType::INT8, {kSide, 1}, rows).to(kGpu) + arrayOf(DataType::INT8, {kSide}, columns).to(kGpu);
  for (const Long place : kPlaces)
    EXPECT_EQ(z.e<int>(place), rows[place / kSide % 11] + columns[place % kSide % 5]) << place;
}

TEST_F(Past2To31, SumsReachEveryElement) {
  NDArray x = NDArray::uninitialized(ShapeInfo(DataType::INT8, {kSide * kSide}), kGpu).assign(0);
  int8_t mark = 1;
  for (const Long place : kPlaces) x.p(place, std::exchange(mark, static_cast<int8_t>(2 * mark)));
  const NDArray rowSums = x.reshape({kSide, kSide}).sum({1});
  std::map<Long, int> expected;
  for (const Long place : kPlaces) expected[place / kSide] += x.e<int>(place);
  for (const auto& [row, sum] : expected) EXPECT_EQ(rowSums.e<int>(row), sum) << row;
#ifndef SD_STAND_IN
  // A sum is not there until all its blocks have run.
  EXPECT_TRUE(holds(*ops::reduce_sum().evaluate({&x}).at(0), "int8[] 127"));
#endif
}

}  // namespace
}  // namespace sd::test
