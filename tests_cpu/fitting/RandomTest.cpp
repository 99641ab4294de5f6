// Seeded arrays, and those that follow from a few numbers.
#include <algorithm>

#include "fitting/Problems.h"
#include "support/Accuracy.h"

namespace sd::test {
namespace {

/// Threefry-2x32-20 as its paper gives it.
uint64_t threefry(uint64_t key, uint64_t counter) {
  std::array<uint32_t, 3> keys{static_cast<uint32_t>(key), static_cast<uint32_t>(key >> 32)};
  keys[2] = keys[0] ^ keys[1] ^ 0x1BD11BDA;
  std::array<uint32_t, 2> x{static_cast<uint32_t>(counter), static_cast<uint32_t>(counter >> 32)};
  for (uint32_t group = 0;; ++group) {
    x = {x[0] + keys[group % 3], x[1] + keys[(group + 1) % 3] + group};
    if (group == 5) return uint64_t{x[1]} << 32 | x[0];
    for (const int by : group % 2 == 0 ? std::array{13, 15, 26, 6} : std::array{17, 29, 16, 24})
      x = {x[0] + x[1], (x[1] << by | x[1] >> (32 - by)) ^ (x[0] + x[1])};
  }
}

/// Kolmogorov and Smirnov's statistic, which exceeds 2 once in 1,500 samples.
Value distanceFrom(Values sample, const std::function<Value(Value)>& share) {
  std::ranges::sort(sample);
  const auto count = static_cast<Value>(sample.size());
  Value distance = 0;
  for (size_t i = 0; i < sample.size(); ++i) distance = std::max(distance, std::abs(share(sample[i]) - i / count));
  return distance * std::sqrt(count);
}

/// A count of 60,000 draws has a deviation of at most 0.002 in its share.
void expectShares(const NDArray& drawn, const Values& shares) {
  const Values values = valuesOf(drawn);
  for (size_t i = 0; i < shares.size(); ++i)
    EXPECT_NEAR(static_cast<Value>(std::ranges::count(values, i)) / values.size(), shares[i], shares[i] == 0 ? 0 : 0.01)
        << i;
}

TEST(Random, IntegersAreEvenOverAnyRange) {
  fitting::Random random(3);
  expectShares(random.integers(DataType::INT8, {60000}, -1, 2) + 1, {1 / 3.0, 1 / 3.0, 1 / 3.0, 0});
  // Without a second draw, every third number of this range would come twice as often.
  expectShares(random.integers(DataType::INT64, {60000}, -(Long{3} << 61), Long{3} << 61).floorMod(3),
               {1 / 3.0, 1 / 3.0, 1 / 3.0});
  EXPECT_TRUE(matches(random.integers(DataType::UINT8, {2, 1}, 255, 256), "uint8[2,1] 255"));
}

TEST(Random, ChoicesFollowTheirWeights) {
  fitting::Random random(4);
  const NDArray weights = parse("int32[4] 1 0 3 4");
  expectShares(random.choice(weights, 60000), {0.125, 0, 0.375, 0.5});
  Values firsts;
  while (firsts.size() < 60000) {
    const NDArray drawn = random.choice(weights, 3, false);
    ASSERT_TRUE(matches(drawn.sort(), "int64[3] 0 2 3"));
    firsts.push_back(drawn.e<Long>(0));
  }
  expectShares(arrayOf(kDouble, {60000}, firsts), {0.125, 0, 0.375, 0.5});
}

TEST(Random, HasThreefrysBitsOnAnyTargetAndThreads) {
  // The known answers of Random123.
  ASSERT_EQ(threefry(0, 0), 0x99ba4efe6b200159);
  ASSERT_EQ(threefry(0x0370734413198a2e, 0x85a308d3243f6a88), 0x483df7a0c4923a9c);
  Values expected(70001);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = std::ldexp(threefry(threefry(~0ULL, 6), i) << 12, -64);
  const int before = maxThreads();
  forEachInstructionSet([&] {
    const NDArray normal = fitting::Random(3).normal(DataType::FLOAT32, {300001});
    for (const int threads : {1, 5}) {
      setMaxThreads(threads);
      fitting::Random random(~0ULL, 5);
      random.permutation(3);
      EXPECT_TRUE(matches(random.uniform(kDouble, {70001}), vectorOf(expected)));
      EXPECT_TRUE(matches(fitting::Random(3).normal(DataType::FLOAT32, {300001}), normal));
    }
  });
  setMaxThreads(before);
}

TEST(Random, FollowsItsDistributions) {
  fitting::Random random(11);
  for (const DataType type : {DataType::FLOAT32, kDouble}) {
    EXPECT_LT(distanceFrom(valuesOf(random.uniform(type, {333, 601}, -2, 6)), [](Value x) { return (x + 2) / 8; }), 2);
    const NDArray normal = random.normal(type, {3, 66667}, 5, 2);
    EXPECT_LT(distanceFrom(valuesOf(normal), [](Value x) { return std::erfc((5 - x) / std::sqrt(8.0L)) / 2; }), 2);
    const NDArray pair = random.normal(type, {2, 50000});
    EXPECT_LT(std::abs(pair.prod({0}).mean().e<double>(0)), 0.02);
  }
  std::map<std::vector<Long>, int> orders;
  for (int i = 0; i < 24000; ++i) ++orders[random.permutation(4).toVector<Long>()];
  ASSERT_EQ(orders.size(), 24);
  for (const auto& [order, count] : orders) EXPECT_NEAR(count, 1000, 130);
}

TEST(Random, NeverReachesTheHighEnd) {
  for (const DataType type : {ALL_FLOATS}) {
    const NDArray numbers = fitting::Random(1).uniform(type, {100000}, 64, 65);
    EXPECT_EQ(numbers.dataType(), type);
    EXPECT_TRUE((numbers >= 64).logicalAnd(numbers < 65).all().e<bool>(0)) << type;
    EXPECT_TRUE(fitting::Random(1).normal(type, {0, 3}).isEmpty());
    EXPECT_EQ(fitting::Random(1).normal(type, {}).rankOf(), 0);
  }
}

TEST(Random, BatchesHaveEachRowOnceWithItsLabel) {
  const NDArray labels = NDArray::arange(DataType::INT32, 0, 10);
  std::vector<int> seen;
  for (const auto& batch : fitting::Random(2).batches({{"x", labels.stack(1, {labels * 2})}, {"y", labels}}, 4)) {
    EXPECT_EQ(batch.at("y").lengthOf(), seen.size() < 8 ? 4 : 2);
    EXPECT_TRUE(matches(batch.at("x").sum({1}), batch.at("y").cast(DataType::INT64) * 3));
    for (const int label : batch.at("y").toVector<int>()) seen.push_back(label);
  }
  EXPECT_NE(seen, labels.toVector<int>());
  EXPECT_THAT(seen, testing::UnorderedElementsAreArray(labels.toVector<int>()));
}

TEST(Patterns, AreRightAtTheirEnds) {
  EXPECT_TRUE(matches(NDArray::arange(DataType::INT64, 5, 0, -2), "int64[3] 5 3 1"));
  EXPECT_TRUE(matches(NDArray::arange(kDouble, 1, 1), "float64[0]"));
  EXPECT_TRUE(matches(NDArray::linspace(DataType::FLOAT32, 1, -1, 5), "float32[5] 1 0.5 0 -0.5 -1"));
  EXPECT_TRUE(matches(NDArray::linspace(kDouble, -1.5e308, 1.5e308, 3), "float64[3] -1.5e308 0 1.5e308"));
  EXPECT_TRUE(matches(NDArray::linspace(kDouble, 2, 9, 1), "float64[1] 2"));
  EXPECT_EQ(NDArray::linspace(kDouble, 0.1, 0.7, 50).e<double>(49), 0.7);
  EXPECT_TRUE(matches(NDArray::eye(DataType::INT8, 2), "int8[2,2] 1 0 0 1"));
  EXPECT_TRUE(NDArray::eye(kDouble, 0).isEmpty());
}

TEST(Random, BadInputIsNamed) {
  fitting::Random random(0);
  expectRefusals({
      {[&] { random.uniform(DataType::INT32, {2}); }, "random numbers are floats"},
      {[&] { random.uniform(kDouble, {2}, 1, 1); }, "a low end below the high one"},
      {[&] { random.uniform(DataType::HALF, {2}, 0, 1e6); }, "finite distance"},
      {[&] { random.normal(kDouble, {2}, 0, -1); }, "deviation"},
      {[&] { random.integers(kDouble, {2}, 0, 2); }, "cast them afterwards"},
      {[&] { random.integers(DataType::INT8, {2}, 0, 129); }, "in the range of int8"},
      {[&] { random.integers(DataType::UINT64, {2}, -1, 1); }, "in the range of uint64"},
      {[&] { random.choice(parse("float32[2] 1 -1"), 1); }, "from 0 up"},
      {[&] { random.choice(parse("float32[3] 1 0 1"), 3, false); }, "3 indices from 2 weights above 0"},
      {[&] { random.permutation(-1); }, "negative"},
      {[&] {
         random.batches({{"x", parse("int8[2] 1")}, {"y", parse("int8[3] 1")}}, 1);
       },
       "'y' has 3"},
      {[&] {
         random.batches({{"x", parse("int8[] 1")}}, 1);
       },
       "no rows"},
      {[&] {
         random.batches({{"x", parse("int8[2] 1")}}, 0);
       },
       "at least one row"},
      {[&] { NDArray::linspace(kDouble, 0, 1, -1); }, "-1 numbers"},
      {[&] { NDArray::arange(kDouble, 0, 1, 0); }, "the step is 0"},
  });
}

}  // namespace
}  // namespace sd::test
