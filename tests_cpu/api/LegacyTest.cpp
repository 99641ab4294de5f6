// execScalar, execPairwiseTransform, execBroadcast and their Bool forms, by libnd4j's numbers.
#include <NativeOps.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "api/BorrowedBuffers.h"
#include "ops/cases/OpTable.h"
#include "support/Accuracy.h"

namespace sd::test {
namespace {

enum Family { kScalar, kPairwise, kBroadcast };

/// Returns the error message, which is empty after a success.
std::string call(Family family, bool isBool, int number, const NDArray& x, const NDArray& y, const NDArray& z,
                 const NDArray& axes = parse("int32[1] 1"), void* extra = nullptr) {
  BorrowedBuffers buffers;
  lastErrorMessage();
  if (family == kScalar) {
    (isBool ? execScalarBool : execScalar)(nullptr, number, SD_ARGUMENTS_OF(x), SD_ARGUMENTS_OF(z), SD_ARGUMENTS_OF(y),
                                           extra);
  } else if (family == kPairwise) {
    (isBool ? execPairwiseTransformBool : execPairwiseTransform)(nullptr, number, SD_ARGUMENTS_OF(x),
                                                                 SD_ARGUMENTS_OF(y), SD_ARGUMENTS_OF(z), extra);
  } else if (isBool) {
    execBroadcastBool(nullptr, number, SD_ARGUMENTS_OF(x), SD_ARGUMENTS_OF(y), SD_ARGUMENTS_OF(z), extra,
                      SD_ARGUMENTS_OF(axes));
  } else {
    execBroadcast(nullptr, number, SD_ARGUMENTS_OF(x), SD_ARGUMENTS_OF(y), SD_ARGUMENTS_OF(z), SD_ARGUMENTS_OF(axes));
  }
  return lastErrorCode() == 0 ? "" : lastErrorMessage();
}

struct Numbered {
  std::array<int, 3> numbers;
  /// The custom op with the same result, with x and y swapped after a "~"; or a row of `legacyOnly`.
  std::string op;
  bool isBool = false;
};

const std::vector<Numbered>& numbered() {
  // clang-format off
  static const std::vector<Numbered> kRows{
      {{0, 0, 0}, "add"},                {{1, 6, 1}, "subtract"},            {{2, 3, 2}, "multiply"},
      {{3, 2, 3}, "divide"},             {{4, 11, 4}, "~divide"},            {{5, 5, 5}, "~subtract"},
      {{6, 7, 14}, "maximum"},           {{13, 8, 13}, "minimum"},           {{14, 1, 6}, "assign"},
      {{15, 23, 22}, "mod"},             {{16, 21, 20}, "~mod"},             {{17, 14, -1}, "remainder"},
      {{18, 15, -1}, "fmod"},            {{19, 17, 23}, "truncatediv"},      {{20, 18, 19}, "floordiv"},
      {{21, 19, 18}, "floormod"},        {{22, 20, 17}, "squaredsubtract"},  {{44, -1, -1}, "~squaredsubtract"},
      {{23, 22, 21}, "divide_no_nan"},   {{46, 38, 31}, "divide_no_nan"},    {{26, 16, 26}, "~tf_atan2"},
      {{27, 27, 27}, "boolean_or"},      {{28, 28, 28}, "boolean_xor"},      {{29, 29, 29}, "nand"},
      {{30, 30, 30}, "boolean_and"},     {{31, 4, 7}, "Pow"},                {{32, 31, 34}, "PowDerivative"},
      {{45, -1, -1}, "~Pow"},            {{47, 39, 32}, "igamma"},           {{48, 40, 33}, "igammac"},
      {{0, 0, 0}, "equals", true},       {{1, 1, 1}, "greater", true},       {{2, 2, 2}, "less", true},
      {{4, 4, 4}, "greater_equal", true}, {{6, 6, 6}, "not_equals", true},   {{7, 7, 7}, "boolean_and", true},
      {{8, 8, 8}, "boolean_or", true},   {{9, 9, 9}, "boolean_xor", true},   {{11, 11, 11}, "less_equal", true},
  };
  // clang-format on
  return kRows;
}

NDArray expectedResult(const Numbered& row, const NDArray& x, const NDArray& y) {
  using Whole = OpRow::Whole;
  const std::vector<OpRow> legacyOnly{
      {"remainder", 2, [](Value a, Value b) { return std::remainder(a, b); },
       [](Whole a, Whole b) {
         return b == 0 ? 0 : static_cast<Whole>(std::remainder(static_cast<Value>(a), static_cast<Value>(b)));
       }},
      {"fmod", 2, [](Value a, Value b) { return std::fmod(a, b); },
       [](Whole a, Whole b) { return b == 0 ? 0 : a % b; }},
      {"nand", 2, [](Value a, Value b) { return a != 0 && b != 0 ? 0.0L : 1.0L; }},
  };
  for (const OpRow& own : legacyOnly) {
    if (own.name == row.op) return naiveResult(own, x, y, extentsOf(x));
  }
  const NDArray z = row.op[0] == '~' ? evaluate(row.op.substr(1), {y, x})[0] : evaluate(row.op, {x, y})[0];
  return row.isBool ? z.cast(DataType::BOOL) : z;
}

TEST(Legacy, EveryNumberGivesItsOp) {
  Random random(1);
  for (const DataType type : kAllDataTypes) {
    Values values = specialValues(type);
    while (values.size() < 41) values.push_back(random.uniform(-9, 9));
    const NDArray x = arrayOf(type, {41, 1}, values).broadcastTo({41, 41}).dup();
    const std::array ys{arrayOf(type, {}, {3}), arrayOf(type, {41, 41}, values), arrayOf(type, {41}, values)};
    for (const Numbered& row : numbered()) {
      for (const Family family : {kScalar, kPairwise, kBroadcast}) {
        if (row.numbers[family] < 0) continue;
        const NDArray expected = expectedResult(row, x, ys[family]);
        const NDArray z = arrayOf(expected.dataType(), {41, 41}, {113});
        ASSERT_EQ(call(family, row.isBool, row.numbers[family], x, ys[family], z), "");
        ASSERT_TRUE(matches(z, expected)) << ": " << row.op << " in family " << family;
      }
    }
  }
}

TEST(Legacy, ScalarPowersHaveTheBitsOfTheShortForms) {
  Random random(2);
  Values bases(999);
  for (Value& base : bases) base = random.uniform(0, 4);
  const NDArray x = arrayOf(DataType::FLOAT32, {999}, bases);
  const NDArray y = parse("float32[] -3");
  const NDArray z = x.dup();
  EXPECT_EQ(call(kScalar, false, 31, x, y, z), "");
  EXPECT_TRUE(matches(z, evaluate("Pow", {x, y})[0]));
  EXPECT_TRUE(matches(
      y.applyTrueBroadcast(BroadcastOpsTuple::custom(scalar::ReversePow, pairwise::Pow, broadcast::Pow), x), z));
  EXPECT_EQ(call(kScalar, false, 32, x, y, z), "");
  EXPECT_TRUE(matches(z, evaluate("PowDerivative", {x, y})[0]));
}

TEST(Legacy, EveryOtherNumberIsRefusedByNumber) {
  const NDArray x = parse("float32[1,1] 5");
  std::vector<int> numbers{-1, 999, 1000, 1019, 1020, 1024};
  for (int number = 0; number < 64; ++number) numbers.push_back(number);
  // By family. The back end's tests hold these to ND4J.
  const std::array<std::set<int>, 3> others{
      {{24, 25, 35, 36, 37, 38, 39, 40, 41}, {10, 12, 13, 26, 34, 35, 37}, {15, 16}}};
  for (const Family family : {kScalar, kPairwise, kBroadcast}) {
    for (const bool isBool : {false, true}) {
      for (const int number : numbers) {
        const auto isIt = [&](const Numbered& row) { return row.isBool == isBool && row.numbers[family] == number; };
        if (number >= 0 && std::any_of(numbered().begin(), numbered().end(), isIt)) continue;
        if (isBool ? number == 3 || number == 10 || (number == 5 && family == kPairwise)
                   : others[family].contains(number))
          continue;
        EXPECT_THAT(call(family, isBool, number, x, x, x), testing::HasSubstr("op number " + std::to_string(number)));
      }
    }
  }
  EXPECT_TRUE(matches(x, "float32[1,1] 5"));
}

TEST(Legacy, BroadcastSpansTheNamedAxes) {
  const NDArray x = parse("int32[2,2,2] 0");
  NDArray z = x.dup();
  const auto spanning = [&](const char* y, const char* axes) {
    EXPECT_EQ(call(kBroadcast, false, 0, x, parse(y), z, parse(axes)), "");
    return z;
  };
  EXPECT_TRUE(matches(spanning("int32[2] 1 2", "int32[1] 0"), "int32[2,2,2] 1 1 1 1 2 2 2 2"));
  EXPECT_TRUE(matches(spanning("int32[1,2] 1 2", "int64[] -2"), "int32[2,2,2] 1 1 2 2"));
  EXPECT_TRUE(matches(spanning("int32[2,2] 1 2 3 4", "int32[2] 0 2"), "int32[2,2,2] 1 2 1 2 3 4 3 4"));
  EXPECT_EQ(call(kBroadcast, false, 1, parse("int32[2] 1 2"), x, z), "");
  EXPECT_TRUE(matches(z, "int32[2,2,2] 1 1 2 2")) << "x may be the smaller operand";
  const NDArray batchOfOne = parse("int32[1,3] 1");
  EXPECT_EQ(call(kBroadcast, false, 1, parse("int32[3] 4 5 6"), batchOfOne, batchOfOne), "");
  EXPECT_TRUE(matches(batchOfOne, "int32[1,3] 3 4 5"));
  EXPECT_THAT(call(kBroadcast, false, 0, x, parse("int32[3]"), z), testing::HasSubstr("must have shape [1,2,1]"));
  EXPECT_THAT(call(kBroadcast, false, 0, x, parse("int32[2]"), z, parse("int32[1] 3")), testing::HasSubstr("axis 3"));
}

TEST(Legacy, PairwiseDoesNotBroadcastAndEmptyInputsDoNothing) {
  const NDArray x = parse("float32[2,3] 4");
  EXPECT_THAT(call(kPairwise, false, 0, x, parse("float32[3]"), x), testing::HasSubstr("must have shape [2,3]"));
  EXPECT_THAT(call(kScalar, false, 0, x, parse("float32[3]"), x), testing::HasSubstr("must have shape []"));
  EXPECT_EQ(call(kPairwise, false, 0, parse("float32[0]"), x, x), "");
  EXPECT_TRUE(matches(x, "float32[2,3] 4"));
}

TEST(Legacy, BoolLogicTakesItsFalseValueFromExtraParams) {
  const NDArray z = parse("bool[4]");
  float falseValue = 5;
  EXPECT_EQ(call(kPairwise, true, 7, parse("float32[4] 5 5 0 1"), parse("float32[4] 5 0 0 5"), z, z, &falseValue), "");
  EXPECT_TRUE(matches(z, "bool[4] 0 0 1 0"));
}

}  // namespace
}  // namespace sd::test
