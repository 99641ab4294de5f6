// The ops on an image's windows, at hard values and at sizes that threads share.
#include "support/Draws.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

TEST(Windows, AreRightAtTheirHardValues) {
  struct Case {
    std::string op;
    std::vector<std::string> inputs;
    Extents arguments;
    std::string expected;
  };
  const Extents pairs{1, 2, 1, 2, 0, 0, 1, 1, 0, 2};
  const Extents overlapping{1, 2, 1, 1, 0, 0, 1, 1, 0, 0};
  const Extents padded{1, 1, 1, 1, 0, 1, 1, 1, 0, 0};
  const std::vector<Case> cases{
      {"maxpool2d", {"float32[1,1,1,6] nan 1 1 nan -inf -inf"}, pairs, "float32[1,1,1,3] nan nan -inf"},
      {"maxpool2d", {"float32[1,1,1,1] -5"}, padded, "float32[1,1,1,3] -inf -5 -inf"},
      {"maxpool2d", {"float32[1,1,1,0]"}, padded, "float32[1,1,1,2] -inf"},
      {"maxpool2d_bp",
       {"float32[1,1,1,6] 3 3 -inf -inf nan nan", "float32[1,1,1,3] 1 2 inf"},
       pairs,
       "float32[1,1,1,6] 1 0 2 0 inf 0"},
      {"maxpool2d_bp", {"float32[1,1,1,3] 1 9 2", "float32[1,1,1,2] 3 4"}, overlapping, "float32[1,1,1,3] 0 7 0"},
      {"maxpool2d_bp", {"float32[1,1,1,1] 1", "float32[1,1,1,3] 3 4 5"}, padded, "float32[1,1,1,1] 4"},
      {"avgpool2d", {"float32[1,1,1,2] 3e38"}, pairs, "float32[1,1,1,1] 3e38"},
      {"avgpool2d", {"float16[1,1,64,80] 3"}, {64, 80, 1, 1, 0, 0, 1, 1, 0}, "float16[1,1,1,1] 3"},
      {"pnormpool2d", {"float32[1,1,1,2] 0x3p100 -0x4p100"}, pairs, "float32[1,1,1,1] 0x5p100"},
      {"pnormpool2d_bp", {"float32[1,1,1,4] 0 0 0 -2", "float32[1,1,1,2] 3"}, pairs, "float32[1,1,1,4] 0 0 0 -3"},
      {"col2im", {"float32[1,1,1,1,0,0]"}, {1, 1, 0, 0, 1, 2, 1, 1}, "float32[1,1,1,2] 0"},
      {"im2col", {"int8[1,1,1,0]"}, padded, "int8[1,1,1,1,1,2] 0"},
  };
  forEachInstructionSet([&] {
    for (const Case& c : cases) {
      Arrays inputs;
      for (const std::string& text : c.inputs) inputs.push_back(parse(text));
      EXPECT_TRUE(matches(evaluate(c.op, inputs, {.i = c.arguments})[0], parse(c.expected), 0, false)) << c.op;
    }
  });
}

TEST(Windows, ColumnsInDl4jsLayoutsGiveWhatDenseOnesGive) {
  Random random(6);
  for (const Long taps : {2, 3, 5, 7}) {
    const NDArray x = smallWholes(DataType::FLOAT32, {2, 35, 9, 21}, random);
    const Args windows{.i = {taps, taps, 2, 1, 1, 2, 1, 1, 0}};
    const Args image{.i = {2, 1, 1, 2, 9, 21, 1, 1}};
    const NDArray dense = evaluate("im2col", {x}, windows)[0];
    const NDArray sums = evaluate("col2im", {dense}, image)[0];
    forEachInstructionSet([&] {
      for (NDArray columns : {dense.permute({0, 4, 5, 1, 2, 3}).dup().permute({0, 3, 4, 5, 1, 2}),
                              dense.permute({1, 2, 3, 0, 4, 5}).dup().permute({3, 0, 1, 2, 4, 5})}) {
        columns.assign(99);
        ops::OpRegistrator::getInstance().getOperation("im2col")->executeWith({&x}, {&columns}, {.i = windows.i});
        EXPECT_TRUE(matches(columns, dense)) << taps;
        EXPECT_TRUE(matches(evaluate("col2im", {columns}, image)[0], sums)) << taps;
      }
    });
  }
}

TEST(Windows, PoolingIsAReductionOfTheColumnsAndItsGradientTheirSum) {
  Random random(7);
  const NDArray x = smallWholes(DataType::FLOAT32, {3, 37, 20, 23}, random);
  const Args args{.t = {-9}, .i = {2, 4, 2, 1, 1, 2, 1, 1, 0, 1}};
  const NDArray g = smallWholes(DataType::FLOAT32, {3, 37, 11, 24}, random);
  const NDArray shares = (g / 8).reshape({3, 37, 1, 1, 11, 24}).broadcastTo({3, 37, 2, 4, 11, 24});
  const NDArray columnsLast = shares.permute({0, 4, 5, 1, 2, 3}).dup().permute({0, 3, 4, 5, 1, 2});
  forEachInstructionSet([&] {
    EXPECT_TRUE(matches(evaluate("maxpool2d", {x}, args)[0], evaluate("im2col", {x}, args)[0].max({2, 3})));
    const NDArray dx = evaluate("avgpool2d_bp", {x, g}, args)[0];
    for (const NDArray& columns : {shares.dup(), columnsLast})
      EXPECT_TRUE(matches(dx, evaluate("im2col_bp", {x, columns}, args)[0], 0, false));
  });
}

TEST(Windows, ANormWhosePowersAreOutOfRangeIsRefused) {
  for (const char* images : {"float32[1,1,1,2] 1 -1e4", "float32[1,1,1,2] 1e-4", "float64[1,1,1,2] 1e200"})
    EXPECT_THAT([&] { parse(images).normPool(100, {1, 2}, {1, 1}, {0, 0}); }, refusesWith("float64 cannot hold"));
  EXPECT_TRUE(matches(parse("float32[1,1,1,2] 1 -1e3").normPool(100, {1, 2}, {1, 1}, {0, 0}), "float32[1,1,1,1] 1e3"));
}

}  // namespace
}  // namespace sd::test
