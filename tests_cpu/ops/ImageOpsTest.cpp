// The methods of the ops on images: worked examples, refusals, and dropout's mask.
#include "support/Geometry.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

TEST(ImageOps, RunAsMethods) {
  const NDArray line = parse("float32[1,1,4] 1 2 4 8");
  const NDArray pair = parse("float32[1,1,2] 1 -1");
  const NDArray square = parse("float32[1,1,2,2] 1 2 3 4");
  const NDArray one = parse("float32[1] 1");
  const NDArray boxes = parse("float32[4,4] 0 0 2 2  0 0 2 3  5 5 4 4  9 9 8 8");
  const std::vector<std::pair<NDArray, std::string>> cases{
      {line.conv(pair), "float32[1,1,3] -1 -2 -4"},
      {line.convWithBias(pair, one, {2}, {1, 0}), "float32[1,1,2] 0 -1"},
      {line.reshape({1, 2, 2}).depthwiseConv(parse("float32[2,1,2] 1 1 1 -1")), "float32[1,2,1] 3 -4"},
      {pair.convTranspose(pair, {3}), "float32[1,1,5] 1 -1 0 -1 1"},
      {pair.convTransposeWithBias(pair, one, {2}, {}, {1}), "float32[1,1,5] 2 0 0 2 1"},
      {line.maxPool({2}), "float32[1,1,2] 2 8"},
      {line.maxPoolIndices({3}, {2}, {}, {}, true), "int64[1,1,2] 2 3"},
      {line.avgPool({2}, {3}, {1}), "float32[1,1,2] 1 6"},
      {pair.pad({1, 2}, 7), "float32[1,1,5] 7 1 -1 7 7"},
      {line.padReflect({2, 0}), "float32[1,1,6] 4 2 1 2 4 8"},
      {line.padSymmetric({2, 0}), "float32[1,1,6] 2 1 1 2 4 8"},
      {line.padEdge({2, -1}), "float32[1,1,5] 1 1 1 2 4"},
      {line.padWrap({2, 0}), "float32[1,1,6] 4 8 1 2 4 8"},
      {pair.resizeNearest({3}), "float32[1,1,3] 1 1 -1"},
      {pair.resizeLinear({4}), "float32[1,1,4] 1 0.5 -0.5 -1"},
      {pair.resizeCubic({3}, {}, false, 1), "float32[1,1,3] 1 0 -1"},
      {square.spaceToDepth(2).depthToSpace(2), "float32[1,1,2,2] 1 2 3 4"},
      {pair.batchNorm(one, one * 3, one * 4, one, 1), "float32[1,1,2] 1 -3"},
      {pair.instanceNorm(one * 2, one, 0), "float32[1,1,2] 3 -1"},
      {square.gridSample(parse("float32[1,1,1,2] 0 0.5")), "float32[1,1,1,1] 3.5"},
      {square.roiAlign(parse("float32[1,4] 0 0 2 1"), parse("int64[1] 0"), {1, 2}), "float32[1,1,1,2] 1 2"},
      {boxes.nonMaxSuppression(parse("float32[4] 2 3 1 nan"), 9), "int64[2] 1 2"},
      {boxes.nonMaxSuppression(parse("float32[4] 2 2 5 1"), 2, 0.7), "int64[2] 2 0"},
  };
  for (const auto& [actual, expected] : cases) EXPECT_TRUE(matches(actual, parse(expected), 0, false));
}

/// The expected values are PyTorch's.
TEST(ImageOps, ResizeWithAntialiasingLeavesOutWhatIsOutside) {
  const NDArray line = parse("float64[5] 1 2 4 8 16");
  EXPECT_LT(errorOf(line.resizeLinear({2}, {}, true), parse("float64[2] 2.4090909091 9.3636363636")), 1e-9);
  EXPECT_LT(errorOf(line.resizeCubic({2}, {}, true), parse("float64[2] 1.8686954671 9.8631623750")), 1e-9);
}

TEST(ImageOps, NameTheCauseOfARefusal) {
  const NDArray x = parse("float32[1,4,3,3] 1");
  const NDArray w = parse("float32[6,4,2,2] 1");
  const NDArray four = parse("float32[4] 1");
  // clang-format off
  expectRefusals({
      {[&] { x.conv(parse("float32[6,3,2,2]")); }, "the images have 4 channels, but the weights are for 3"},
      {[&] { x.conv(parse("float32[3,2,2,2]"), {}, {}, {}, 2); }, "no multiple of the 2 groups"},
      {[&] { x.conv(w, {}, {}, {}, 0); }, "at least one group"},
      {[&] { x.conv(parse("float32[6,4,2]")); }, "must have 3 axes"},
      {[&] { four.conv(four); }, "1 to 3 dimensions"},
      {[&] { x.conv(w, {1, 1, 1}); }, "the strides [1,1,1] do not suit images of 2 axes"},
      {[&] { x.conv(w, {0}); }, "a stride must be from 1"},
      {[&] { x.conv(w, {}, {-1}); }, "a padding must be from 0"},
      {[&] { x.conv(w, {}, {}, {3}); }, "a window spans 4 pixels, but the padded image only 3"},
      {[&] { x.conv(parse("float32[6,4,0,2]")); }, "a kernel's size must be from 1"},
      {[&] { x.convWithBias(w, four); }, "the bias"},
      {[&] { x.convTranspose(w); }, "the images have 4 channels, but the weights are for 6"},
      {[&] { x.convTranspose(parse("float32[4,1,2,2]"), {}, {3}); }, "the result's extent must be from 0"},
      {[&] { x.applyWith("max_pool", {.i = {5, 2}}); }, "a list of 5 I arguments is announced, but 1 follow"},
      {[&] { x.maxPool({2}); }, "must have 3 axes"},
      {[&] { x.pad({1}); }, "two amounts for each padded axis"},
      {[&] { x.pad({-2, -2}); }, "take more from axis 3"},
      {[&] { x.padWrap({-3, 1}); }, "no element to pad with"},
      {[&] { x.pad({0, Long{1} << 50}); }, "within 2^40"},
      {[&] { x.resizeLinear({-1}); }, "cannot be resized to -1"},
      {[&] { x.resizeLinear({2, 2}, {1}); }, "a size for each resized axis"},
      {[&] { x.depthToSpace(3); }, "the number of channels, 4, is no multiple of 9"},
      {[&] { x.spaceToDepth(2); }, "3, is no multiple of 2"},
      {[&] { x.groupNorm(3, four, four); }, "4 channels do not make 3 groups"},
      {[&] { x.batchNorm(four, four, four, parse("float32[1] 1")); }, "there are 4 channels"},
      {[&] { x.dropout(1.5, 1); }, "the rate must be from 0 to 1"},
      {[&] { x.gridSample(parse("float32[1,2,2,3]")); }, "the grid"},
      {[&] { x.roiAlign(parse("float32[1,4] 0 0 1 1"), parse("int64[1] 1"), {2, 2}); }, "box 0 is for image 1 of 1"},
      {[&] { x.roiAlign(parse("float32[1,4] 0 0 nan 1"), parse("int64[1] 0"), {2, 2}); }, "a box cannot reach"},
  });
  // clang-format on
}

TEST(Dropout, DropsItsShareIndependentlyAndTheSameForOneSeed) {
  const NDArray ones = parse("float32[200,500] 1");
  const auto droppedFor = [&](Long seed, Long step) {
    return evaluate("seeded_dropout", {ones, NDArray::scalar(step)}, {.t = {0.25}, .i = {seed}})[0] == 0;
  };
  const auto share = [](const NDArray& mask) { return mask.cast(kFloat).mean().e<double>(0); };
  const NDArray dropped = droppedFor(7, 0);
  EXPECT_NEAR(share(dropped), 0.25, 0.006);
  for (const NDArray& other : {droppedFor(8, 0), droppedFor(7, 1), dropped.reverse({1})})
    EXPECT_NEAR(share(dropped.logicalAnd(other)), 0.0625, 0.004);
  EXPECT_TRUE(matches(ones.transpose().dup().transpose().dropout(0.25, 7) == 0, dropped));
  EXPECT_TRUE(matches(parse("float32[2] inf nan").dropout(1, 7), "float32[2] 0"));
}

}  // namespace
}  // namespace sd::test
