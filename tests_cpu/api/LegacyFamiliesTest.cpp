// Each legacy function for transforms, reductions and distributions finds its arrays and arguments. The tests of the
// ND4J back end hold every number to ND4J.
#include <gmock/gmock.h>

#include <memory>

#include "api/BorrowedBuffers.h"
#include "ops/cases/OpTable.h"
#include "support/Accuracy.h"

namespace sd::test {
namespace {

class LegacyFamilies : public testing::Test {
 protected:
  /// `call` writes z, which has the expected type and shape.
  template <class Call>
  void expectResult(const char* expected, Call call) {
    z = parse(expected);
    z.assign(113);
    lastErrorMessage();
    call();
    EXPECT_EQ(lastErrorCode(), 0) << lastErrorMessage();
    EXPECT_TRUE(matches(z, expected));
  }

  BorrowedBuffers buffers;
  NDArray x = parse("float32[2,2] 1 -3 0 4");
  NDArray y = parse("float32[2,2] 2 1 1 1");
  NDArray rows = parse("int32[1] 1");
  NDArray z = x;
};

#define SD_X SD_ARGUMENTS_OF(x)
#define SD_Y SD_ARGUMENTS_OF(y)
#define SD_Z SD_ARGUMENTS_OF(z)
#define SD_ROWS SD_ARGUMENTS_OF(rows)
#define SD_NO_SLICES nullptr, nullptr, nullptr, nullptr

TEST_F(LegacyFamilies, Transforms) {
  std::array<float, 3> belowOne{1, 0, 2};
  expectResult("float32[2,2] 1 3 0 4", [&] { execTransformSame(nullptr, 0, SD_X, SD_Z, nullptr); });
  expectResult("int32[2,2] 1 -3 0 4", [&] { execTransformAny(nullptr, 0, SD_X, SD_Z, nullptr); });
  expectResult("bool[2,2] 0 1 1 0", [&] { execTransformBool(nullptr, 5, SD_X, SD_Z, belowOne.data()); });
  expectResult("float32[2,2] 1 -1 0 1", [&] { execTransformStrict(nullptr, 33, SD_X, SD_Z, nullptr); });
  x = parse("int32[2] 4 9");
  expectResult("float32[2] 2 3", [&] { execTransformFloat(nullptr, 1, SD_X, SD_Z, nullptr); });
}

TEST_F(LegacyFamilies, AScalarForEachSlice) {
  y = parse("float32[2] 1 4");
  expectResult("float32[2,2] 2 -2 4 8",
               [&] { execScalarTad(nullptr, 0, SD_X, SD_Z, SD_Y, nullptr, SD_ROWS, SD_NO_SLICES); });
  expectResult("bool[2,2] 1 0 0 1",
               [&] { execScalarBoolTad(nullptr, 0, SD_X, SD_Z, SD_Y, nullptr, SD_ROWS, SD_NO_SLICES); });
}

TEST_F(LegacyFamilies, Reductions) {
  expectResult("float32[] 8", [&] { execReduceSame(nullptr, 4, SD_X, nullptr, SD_Z); });
  expectResult("float32[2] -2 4", [&] { execReduceSame2(nullptr, 0, SD_X, nullptr, SD_Z, SD_ROWS); });
  expectResult("float32[] 0.5", [&] { execReduceFloat(nullptr, 0, SD_X, nullptr, SD_Z); });
  expectResult("float32[2] -1 2", [&] { execReduceFloat2(nullptr, 0, SD_X, nullptr, SD_Z, SD_ROWS); });
  expectResult("bool[] 1", [&] { execReduceBool(nullptr, 0, SD_X, nullptr, SD_Z); });
  expectResult("bool[2] 1 0", [&] { execReduceBool2(nullptr, 1, SD_X, nullptr, SD_Z, SD_ROWS); });
  expectResult("int64[] 3", [&] { execReduceLong(nullptr, 0, SD_X, nullptr, SD_Z); });
  expectResult("int64[2] 0 1", [&] { execReduceLong2(nullptr, 1, SD_X, nullptr, SD_Z, SD_ROWS); });
  expectResult("int64[] 3", [&] { execIndexReduceScalar(nullptr, 0, SD_X, nullptr, SD_Z); });
  expectResult("int64[2] 1 0", [&] { execIndexReduce(nullptr, 1, SD_X, nullptr, SD_Z, SD_ROWS); });
  expectResult("float32[] 6.25", [&] { execSummaryStats(nullptr, 0, SD_X, nullptr, SD_Z, false); });
  expectResult("float32[] 2.5", [&] { execSummaryStatsScalar(nullptr, 1, SD_X, nullptr, SD_Z, false); });
  expectResult("float32[2] 8 8",
               [&] { execSummaryStatsTad(nullptr, 0, SD_X, nullptr, SD_Z, SD_ROWS, true, nullptr, nullptr); });
}

TEST_F(LegacyFamilies, Distances) {
  expectResult("float32[] 9", [&] { execReduce3(nullptr, 0, SD_X, nullptr, SD_Y, SD_Z); });
  expectResult("float32[] 3", [&] { execReduce3Scalar(nullptr, 3, SD_X, nullptr, SD_Y, SD_Z); });
  expectResult("float32[2] -1 4",
               [&] { execReduce3Tad(nullptr, 3, SD_X, nullptr, SD_Y, SD_Z, SD_ROWS, SD_NO_SLICES); });
  expectResult("float32[2,2] -1 -2 4 4",
               [&] { execReduce3All(nullptr, 3, SD_X, nullptr, SD_Y, SD_Z, SD_ROWS, SD_NO_SLICES); });
}

/// The first three results are those of ND4J 1.0.0-M2.1 with these states.
TEST_F(LegacyFamilies, RandomNumbersAreNd4js) {
  const std::shared_ptr<OpaqueRandomGenerator> generator(createRandomGenerator(42, 7), &deleteRandomGenerator);
  std::array<float, 2> extra{0, 1};
  const auto uniform = [&] { execRandom(nullptr, 0, generator.get(), SD_Z, extra.data()); };
  expectResult("float32[3] 0.3884915 0.09106505 0.50191474", uniform);
  expectResult("float32[3] 0.9287337 0.18180788 0.09236956", uniform);
  EXPECT_EQ(getRandomGeneratorNextInt(generator.get()), 296283480);
  extra[0] = 1;
  expectResult("float32[2,2] 1 -3 0 4", [&] { execRandom2(nullptr, 1, generator.get(), SD_X, SD_Z, extra.data()); });
  x = parse("float32[3] 5 6 7");
  y = parse("float32[3] 0 1 0");
  expectResult("float32[4] 6", [&] { execRandom3(nullptr, 5, generator.get(), SD_X, SD_Y, SD_Z, nullptr); });
}

TEST_F(LegacyFamilies, BadCallsAreRefused) {
  z = parse("float32[3] 7");
  execTransformSame(nullptr, 99, SD_X, SD_Z, nullptr);
  EXPECT_THAT(lastErrorMessage(), testing::HasSubstr("number 99"));
  execReduceSame2(nullptr, 0, SD_X, nullptr, SD_Z, SD_ROWS);
  EXPECT_THAT(lastErrorMessage(), testing::HasSubstr("[3]"));
  execReduceSame(nullptr, 0, nullptr, x.shapeInfo(), nullptr, nullptr, SD_Z);
  EXPECT_THAT(lastErrorMessage(), testing::HasSubstr("null"));
  EXPECT_TRUE(matches(z, "float32[3] 7"));
}

}  // namespace
}  // namespace sd::test
