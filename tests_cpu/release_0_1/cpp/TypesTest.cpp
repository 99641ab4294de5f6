// The small types that the rest is built from.
#include <gmock/gmock.h>

#include "Checks.h"

namespace release {
namespace {

using sd::DataType;
using sd::ListView;
using sd::Long;
using sd::ShapeInfo;

static_assert(std::is_same_v<Long, long long>);
static_assert(std::is_same_v<Nd4jLong, long long>);
static_assert(std::is_same_v<Nd4jStatus, int> && sd::Status::OK() == ND4J_STATUS_OK);
static_assert(static_cast<int>(DataType::INHERIT) == 0 && static_cast<int>(DataType::ANY) == 100);
static_assert(sd::Element<sd::float16> && sd::Element<char> && !sd::Element<std::string>);
static_assert(NOT_EXCLUDED(OP_anything));

SD_HOST_DEVICE constexpr float widened(sd::float16 value) { return value; }
static_assert(widened(sd::float16(1.5F)) == 1.5F && sd::float16(1.5F).bits == 0x3e00 && sd::float16().bits == 0);
static_assert(float{sd::bfloat16(1.5F)} == 1.5F && sd::bfloat16(1.5F).bits == 0x3fc0 && sd::bfloat16().bits == 0);

template <class T>
void expectType(DataType type, int number, const char* name) {
  SCOPED_TRACE(name);
  constexpr DataType kType = sd::kDataTypeOf<T>;
  constexpr bool kIsInteger = std::is_integral_v<T> && !std::is_same_v<T, bool>;
  EXPECT_EQ(kType, type);
  EXPECT_EQ(static_cast<int>(type), number);
  EXPECT_EQ(printed(type), name);
  static_assert(sd::sizeOf(kType) == sizeof(T));
  static_assert(sd::isInteger(kType) == kIsInteger && sd::isFloat(kType) != std::is_integral_v<T>);
  EXPECT_THAT(sd::kAllDataTypes, testing::Contains(type));
  EXPECT_EQ(testing::Value(std::vector{ALL_INTS}, testing::Contains(type)), kIsInteger);
  EXPECT_NE(testing::Value(std::vector{ALL_FLOATS}, testing::Contains(type)), std::is_integral_v<T>);
  EXPECT_TRUE(holds(sd::NDArray::scalar(T(1)), {1}));
}

TEST(DataTypes, KeepTheirNumbersAndNames) {
  expectType<bool>(DataType::BOOL, 1, "bool");
  expectType<sd::float16>(DataType::HALF, 3, "float16");
  expectType<float>(DataType::FLOAT32, 5, "float32");
  expectType<double>(DataType::DOUBLE, 6, "float64");
  expectType<int8_t>(DataType::INT8, 7, "int8");
  expectType<int16_t>(DataType::INT16, 8, "int16");
  expectType<int32_t>(DataType::INT32, 9, "int32");
  expectType<int64_t>(DataType::INT64, 10, "int64");
  expectType<uint8_t>(DataType::UINT8, 11, "uint8");
  expectType<uint16_t>(DataType::UINT16, 12, "uint16");
  expectType<uint32_t>(DataType::UINT32, 13, "uint32");
  expectType<uint64_t>(DataType::UINT64, 14, "uint64");
  expectType<sd::bfloat16>(DataType::BFLOAT16, 17, "bfloat16");
}

TEST(DataTypes, PromoteAndIndex) {
  EXPECT_EQ(sd::promote(DataType::INT64, DataType::HALF), DataType::HALF);
  EXPECT_EQ(sd::promote(DataType::HALF, DataType::BFLOAT16), DataType::FLOAT32);
  EXPECT_EQ(sd::promote(DataType::INT8, DataType::UINT64), DataType::DOUBLE);

  sd::PerDataType<int> counts;
  counts[DataType::BFLOAT16] = 4;
  EXPECT_EQ(std::as_const(counts)[DataType::BFLOAT16], 4);
  EXPECT_EQ(counts.values[17], 4);
}

TEST(Errors, AreInvalidArgumentsWithAStatus) {
  const sd::Error error("mine", ND4J_STATUS_BAD_RANK);
  EXPECT_STREQ(static_cast<const std::invalid_argument&>(error).what(), "mine");
  EXPECT_EQ(error.status(), 3);
  EXPECT_EQ(sd::Error("mine").status(), 1);
}

TEST(Lists, BorrowAnySequence) {
  const Extents items{4, 5, 6};
  const ListView<Long> list = items;
  EXPECT_EQ(list.data(), items.data());
  EXPECT_EQ(list.at(2), 6);
  EXPECT_THROW(list.at(3), sd::Error);
  EXPECT_TRUE((list == ListView<Long>{4, 5, 6}));
  EXPECT_TRUE(ListView<Long>(list.first(2)) == ListView<Long>(items.data(), 2));
  EXPECT_TRUE(list != ListView<Long>{4} && ListView<Long>().empty());
}

TEST(Arguments, AreFourLists) {
  const Values t{0.5};
  const Extents i{4, 5, 6};
  const std::array b{true};
  const std::array d{DataType::INT8};
  sd::Arguments arguments{t, i, b, d};
  EXPECT_TRUE(arguments.t[0] == 0.5 && arguments.b.front() && arguments.d.at(0) == DataType::INT8);

  const ListView<Long> list = arguments.i;
  const std::span<const Long> span = arguments.i;
  EXPECT_TRUE(arguments.i == list && list == ListView<Long>(i));
  EXPECT_EQ(span.size(), arguments.i.size());
  EXPECT_EQ(Extents(arguments.i.begin(), arguments.i.end()), i);
  EXPECT_EQ(arguments.i.subspan(1)[1], arguments.i.back());
  EXPECT_EQ(*arguments.i.data(), 4);

  const Extents other{7};
  arguments.i = other;
  arguments.t = {};
  EXPECT_TRUE(arguments.t.empty() && arguments.i[0] == 7);
}

TEST(Shapes, AreLibnd4jsWords) {
  const Extents words{2, 2, 3, 3, 1, 8192, 1, 'c'};
  ShapeInfo shape(DataType::FLOAT32, {2, 3});
  EXPECT_EQ(Extents(shape.data(), shape.data() + 8), words);
  EXPECT_TRUE(shape.rank() == 2 && shape.length() == 6 && shape.order() == 'c' && shape.isDense());
  EXPECT_EQ(printed(ShapeInfo(words.data())), "float32[2,3]");

  shape = ShapeInfo(DataType::INT8, {2, 3}, 'f');
  EXPECT_TRUE(shape.isContiguous() && shape.isDense('f') && !shape.isDense('c'));
  EXPECT_EQ(listOf(shape.strides()), (Extents{1, 2}));
  EXPECT_EQ(shape.denseAs(DataType::DOUBLE).dataType(), DataType::DOUBLE);

  const ShapeInfo strided(DataType::INT8, {2, 3}, {12, 2});
  EXPECT_FALSE(strided.isContiguous());
  EXPECT_EQ(listOf(strided.dense().strides()), (Extents{3, 1}));
  EXPECT_EQ(listOf(strided.extents()), (Extents{2, 3}));

  const ShapeInfo none = ShapeInfo::shapeless(DataType::DOUBLE);
  EXPECT_TRUE(none.rank() == 0 && none.length() == 0);
  static_assert(sd::kMaxRank >= 32);
  EXPECT_EQ(ShapeInfo(DataType::BOOL, Extents(32, 1)).rank(), 32);
}

TEST(Shapes, GoInLists) {
  const sd::NDArray x = matrix();
  const ShapeInfo pair(DataType::INT8, {2});
  sd::ShapeList list = sd::ShapeList::of(pair, x.shapeInfo());
  list.push_back(pair.data());
  list.push_back(x.shape());
  ASSERT_EQ(list.size(), 4);
  EXPECT_TRUE(list.shape(2).length() == 2 && list.at(3)[0] == 2);
  EXPECT_EQ(sd::ShapeList().size(), 0);
  const std::array arrays{&x};
  EXPECT_EQ(sd::ShapeList(arrays).shape(0).length(), 6);
}

TEST(Runtime, NamesDevicesAndLimitsThreads) {
  using sd::Device;
  static_assert(Device::host().isHost() && !Device::cuda().isHost() && Device::cuda(2).index() == 2);
  static_assert(Device::cuda() == Device::cuda(0) && Device::cuda() != Device::host());
  EXPECT_EQ(printed(Device::host()) + ' ' + printed(Device::cuda(1)), "host cuda:1");
  EXPECT_EQ(sd::deviceCount(), 0);
  EXPECT_STRNE(sd::instructionSet(), "");

  const int before = sd::maxThreads();
  sd::setMaxThreads(1);
  EXPECT_EQ(sd::maxThreads(), 1);
  sd::setMaxThreads(before);
}

}  // namespace
}  // namespace release
