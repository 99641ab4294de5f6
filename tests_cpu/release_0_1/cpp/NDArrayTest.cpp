// Arrays, their arithmetic and eager gradients.
#include "Checks.h"

namespace release {
namespace {

using sd::DataType;
using sd::Device;
using sd::NDArray;
using sd::ShapeInfo;

TEST(Arrays, DescribeThemselves) {
  const NDArray zeros(DataType::INT16, {2, 3}, 'f');
  EXPECT_TRUE(holds(zeros, Values(6, 0)));
  EXPECT_EQ(zeros.dataType(), DataType::INT16);
  EXPECT_TRUE(zeros.rankOf() == 2 && zeros.lengthOf() == 6 && zeros.sizeAt(-1) == 3 && zeros.ordering() == 'f');
  EXPECT_EQ(listOf(zeros.extents()), (Extents{2, 3}));
  EXPECT_EQ(listOf(zeros.strides()), (Extents{1, 2}));
  EXPECT_EQ(zeros.shapeInfo()[5], 65536);
  EXPECT_EQ(zeros.device(), Device::host());
  EXPECT_EQ(zeros.to(Device::host()).buffer(), zeros.buffer());
  EXPECT_TRUE(!zeros.isEmpty() && NDArray(DataType::BOOL, {0, 3}).isEmpty());
  EXPECT_EQ(NDArray::scalar(2.5).rankOf(), 0);
  EXPECT_NE(printed(NDArray::scalar(2.5)).find("2.5"), std::string::npos);

  EXPECT_TRUE(holds(NDArray::uninitialized(zeros.shape(), Device::host()).assign(4), Values(6, 4)));
  EXPECT_EQ(NDArray::uninitialized(zeros.shape()).ordering(), 'f');
  EXPECT_EQ(NDArray::withoutData(zeros.shape()).lengthOf(), 6);
  EXPECT_THROW(NDArray::withoutData(zeros.shape()).buffer(), sd::Error);
}

TEST(Arrays, BorrowMemoryAndKeepItsOwner) {
  const ShapeInfo shape(DataType::DOUBLE, {2});
  auto owner = std::make_shared<Values>(Values{1, 2});
  const std::weak_ptr<Values> watched = owner;
  double* first = owner->data();
  std::vector<NDArray> arrays{
      {first, shape},        {first, shape.data()},        {first, shape, Device::host()},
      {first, shape, owner}, {first, shape.data(), owner}, {first, shape, Device::host(), owner},
  };
  owner.reset();
  ASSERT_FALSE(watched.expired());
  for (const NDArray& array : arrays) EXPECT_EQ(array.bufferAsT<double>(), first);
  EXPECT_THROW(arrays[0].bufferAsT<float>(), sd::Error);
  arrays.clear();
  EXPECT_TRUE(watched.expired());
}

TEST(Arrays, ShareElementsWithTheirViews) {
  NDArray x = matrix();
  const std::vector<std::pair<NDArray, Values>> views{
      {x, {1, 9, 3, 4, 5, 6}},
      {x.permute({1, 0}), {1, 4, 9, 5, 3, 6}},
      {x.transpose(), {1, 4, 9, 5, 3, 6}},
      {x.slice(1, 1, 2), {9, 3, 5, 6}},
      {x.slice(-1, 1, 2, -1), {9, 1, 5, 4}},
      {x.slice(0, 0, 1).broadcastTo({2, 3}), {1, 9, 3, 1, 9, 3}},
      {x.view({2, 2}, {1, 1}), {1, 9, 9, 3}},
      {x.reshape({3, 2}).slice(0, 0, 1), {1, 9}},
      // These are copies.
      {x.dup(), {1, 2, 3, 4, 5, 6}},
      {x.dup('f').view({6}, {1}), {1, 4, 2, 5, 3, 6}},
      {x.cast(DataType::UINT8), {1, 2, 3, 4, 5, 6}},
  };
  x.p(1, 9);
  for (const auto& [view, expected] : views) EXPECT_TRUE(holds(view, expected));
  EXPECT_EQ(x.e<int>(1), 9);
  EXPECT_EQ(vectorOf({0, 0.5}).toVector<bool>(), (std::vector{false, true}));
}

TEST(Arrays, HaveOperators) {
  const NDArray x = vectorOf({-1, 2, 5});
  const sd::Operand two = 2;
  const std::vector<std::pair<NDArray, Values>> cases{
      {x + x, {-2, 4, 10}},
      {1 - x, {2, -1, -4}},
      {x * two, {-2, 4, 10}},
      {x / 2, {-0.5, 1, 2.5}},
      {x % 3, {2, 2, 2}},
      {-x, {1, -2, -5}},
      {x.pow(2), {1, 4, 25}},
      {x == 2, {0, 1, 0}},
      {x != 2, {1, 0, 1}},
      {x < 2, {1, 0, 0}},
      {x <= 2, {1, 1, 0}},
      {x > 2, {0, 0, 1}},
      {x >= 2, {0, 1, 1}},
      {x.dup() += 2, {1, 4, 7}},
      {x.dup() -= x, {0, 0, 0}},
      {x.dup() *= 3, {-3, 6, 15}},
      {x.dup() /= 4, {-0.25, 0.5, 1.25}},
      {x.dup() %= 4, {3, 2, 1}},
      {x.dup().powi(3), {-1, 8, 125}},
      {x.dup().assign(-x), {1, -2, -5}},
  };
  for (const auto& [actual, expected] : cases) EXPECT_TRUE(holds(actual, expected));
  EXPECT_EQ((matrix() * 0.5).dataType(), DataType::FLOAT32);
  EXPECT_EQ((matrix().cast(DataType::HALF) * 0.5).dataType(), DataType::HALF);
  EXPECT_EQ((matrix() + x).dataType(), DataType::DOUBLE);
  EXPECT_EQ((x < 2).dataType(), DataType::BOOL);
}

TEST(Arrays, Reduce) {
  const NDArray x = matrix();
  EXPECT_TRUE(holds(x.sum(), {21}));
  EXPECT_TRUE(holds(x.sum({0}), {5, 7, 9}));
  EXPECT_TRUE(holds(x.mean(), {3.5}));
  EXPECT_TRUE(holds(x.mean({-1}), {2, 5}));
  EXPECT_EQ(listOf(x.sum({1}, true).extents()), (Extents{2, 1}));
  EXPECT_EQ(listOf(x.mean({0}, true).extents()), (Extents{1, 3}));
  EXPECT_EQ(x.cast(DataType::INT8).sum().dataType(), DataType::INT64);  // int8 until 0.3
}

TEST(Arrays, RecordGradients) {
  const NDArray w = vectorOf({1, 2, 3}).requireGradient();
  const NDArray loss = (w * w * matrix()).transpose().slice(0, 1, 2).sum();
  EXPECT_TRUE(loss.isTracked() && !loss.detach().isTracked());
  loss.backward();
  EXPECT_TRUE(holds(w.gradient(), {0, 28, 54}));

  // A second pass replaces the gradient.
  w.detach() -= w.gradient();
  (w * w).backward();
  EXPECT_TRUE(holds(w.gradient(), {2, -52, -102}));
}

}  // namespace
}  // namespace release
