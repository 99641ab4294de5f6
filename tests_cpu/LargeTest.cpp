// More than 2^31 elements. This takes 5 GiB, so ctest runs it only with `-C large`.
#include <gtest/gtest.h>
#include <sd/sdops.h>

#include <algorithm>
#include <span>

namespace sd {
namespace {

constexpr Long kRows = (Long{1} << 31) / 3 + 1000;

TEST(Large, ElementsPast2To31AreComputedAndSummed) {
  NDArray x(DataType::INT8, {kRows, 3});
  x += NDArray::create<int8_t>({3}, {1, 2, 3});
  x.p(x.lengthOf() - 1, 5);
  x.powi(2);
  const std::span elements(x.bufferAsT<int8_t>(), x.lengthOf());
  EXPECT_EQ(std::count(elements.begin(), elements.end(), 9), kRows - 1);
  EXPECT_EQ(elements.back(), 25);

  NDArray sums(DataType::INT64, {3});
  ops::reduce_sum().execute({&x}, {&sums}, {}, {0});
  EXPECT_EQ(sums.toVector<Long>(), (std::vector{kRows, 4 * kRows, 9 * kRows + 16}));

  const NDArray backwards = x.slice(0, kRows - 1, kRows, -1) * int8_t{2};
  EXPECT_EQ(backwards.e<int>(2), 50);
  EXPECT_EQ(backwards.e<int>(backwards.lengthOf() - 1), 18);
}

TEST(Large, GradientsSumMoreThan2To32Terms) {
  constexpr Long kSide = 66000;
  const NDArray x = NDArray(DataType::FLOAT32, {kSide, 1}).assign(1);
  const NDArray y = NDArray(DataType::FLOAT32, {kSide}).assign(3);
  const NDArray g = NDArray::scalar(1.0F).broadcastTo({kSide, kSide});
  ResultSet gradients = ops::Pow_bp().evaluate({&x, &y, &g});
  EXPECT_EQ(gradients.at(0)->toVector<float>(), std::vector<float>(kSide, 3 * kSide));
  EXPECT_EQ(ops::reduce_sum().evaluate({&g}).at(0)->e<float>(0), static_cast<float>(kSide * kSide));
}

}  // namespace
}  // namespace sd
