// Products at sizes that cross their blocks. The op table has the small ones.
#include "support/Draws.h"

namespace sd::test {
namespace {

struct Size {
  Long m;
  Long k;
  Long n;
};

NDArray naiveProduct(const NDArray& x, const NDArray& y, Value alpha, const NDArray& added) {
  const Values left = valuesOf(x);
  const Values right = valuesOf(y);
  Values results = valuesOf(added);
  const Long k = x.sizeAt(1);
  const Long n = y.sizeAt(1);
  for (Long i = 0; i < std::ssize(results); ++i) {
    for (Long step = 0; step < k; ++step) results[i] += alpha * left[i / n * k + step] * right[step * n + i % n];
  }
  return arrayOf(x.dataType(), extentsOf(added), results);
}

TEST(MatMul, IsRightAcrossItsBlocksInEitherOrderAndAddsToItsOutput) {
  Random random(3);
  const std::vector<Size> sizes{{139, 385, 75}, {37, 256, 200}, {5, 800, 130}, {300, 9, 10},
                                {1, 403, 2100}, {2100, 35, 1},  {1, 5000, 1},  {70, 1, 70}};
  for (const DataType type : {DataType::FLOAT32, DataType::DOUBLE}) {
    for (const auto [m, k, n] : sizes) {
      const Arrays given{smallWholes(type, {m, k}, random), smallWholes(type, {k, n}, random),
                         smallWholes(type, {m, n}, random)};
      const NDArray expected = naiveProduct(given[0], given[1], 2, -given[2]);
      SCOPED_TRACE(testing::Message() << m << 'x' << k << 'x' << n);
      forEachInstructionSet([&] {
        for (int orders = 0; orders < 8; ++orders) {
          const auto laid = [&](int i) {
            return inLayout(given[i], (orders >> i & 1) != 0 ? Layout::Fortran : Layout::C, random);
          };
          const NDArray z = laid(2);
          exec("matmul", {laid(0), laid(1)}, {z}, {.t = {2, -1}});
          ASSERT_TRUE(matches(z, expected, 0, false)) << "orders " << orders;
        }
      });
    }
  }
}

TEST(MatMul, GivesTheSameBitsOnAnyThreads) {
  Random random(4);
  for (const auto [m, k, n] : {Size{101, 500, 77}, {1, 700, 900}, {900, 700, 1}, {13, 400, 400}}) {
    const auto drawn = [&](const Extents& shape) {
      return filled(DataType::FLOAT32, shape, [&] { return random.uniform(-1, 1); });
    };
    const Arrays inputs{drawn({m, k}), drawn({k, n})};
    Arrays results;
    for (const int threads : {1, 2, 7}) withThreads(threads, [&] { results.push_back(evaluate("matmul", inputs)[0]); });
    for (const NDArray& result : results) EXPECT_TRUE(matches(result, results[0]));
  }
}

TEST(MatMul, IsExactModulo2To64ForIntegersOfAnySize) {
  Random random(9);
  for (const DataType type : {DataType::INT8, DataType::UINT16, DataType::INT32, DataType::INT64, DataType::UINT64}) {
    for (const Long k : {0, 1, 7, 3000}) {
      const auto drawn = [&](const Extents& shape) { return filled(type, shape, [&] { return random.anyOf(type); }); };
      const NDArray x = drawn({2, 3, k});
      const NDArray y = drawn({k, 2});
      const std::array values{valuesOf(x), valuesOf(y)};
      const auto bitsOf = [](Value value) { return static_cast<uint64_t>(static_cast<__int128_t>(value)); };
      const DataType wide = isSignedInteger(type) ? DataType::INT64 : DataType::UINT64;
      Values sums;
      for (Long place = 0; place < 12; ++place) {
        uint64_t sum = 0;
        for (Long i = 0; i < k; ++i) sum += bitsOf(values[0][place / 2 * k + i]) * bitsOf(values[1][i * 2 + place % 2]);
        sums.push_back(wrapTo(wide, sum));
      }
      EXPECT_TRUE(matches(x.matmul(y), arrayOf(wide, {2, 3, 2}, sums))) << type << " with " << k << " terms";
    }
  }
}

TEST(MatMul, ReadsItsOutputOnlyForABetaAndOnlyIfItIsGiven) {
  const NDArray x = parse("float32[2,2] 1 2 3 4");
  const NDArray z = parse("float32[2,2] nan");
  exec("matmul", {x, x}, {z});
  EXPECT_TRUE(matches(z, "float32[2,2] 7 10 15 22"));
  exec("matmul", {x, x}, {x}, {.t = {1, 1}});
  EXPECT_TRUE(matches(x, "float32[2,2] 8 12 18 26"));
  EXPECT_THROW(ops::OpRegistrator::getInstance().getOperation("matmul")->evaluate({&x, &x}, {1, 1}), Error);
}

}  // namespace
}  // namespace sd::test
