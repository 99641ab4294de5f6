// Convolutions at sizes that reach each algorithm, against plain loops in float64.
#include <cmath>

#include "support/Geometry.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

NDArray randomFloats(const Extents& shape, Random& random, Value low = -1) {
  return filled(kFloat, shape, [&] { return random.uniform(low, 1); });
}

/// As a share of the largest expected element.
double errorOf(const NDArray& actual, const NDArray& expected) {
  return ((actual.cast(DataType::DOUBLE) - expected).abs().max() / expected.abs().max()).e<double>(0);
}

/// Winograd's algorithm takes the first two kinds, if they have enough channels and pixels.
PlainConvolution drawLayer(Random& random) {
  const Long kind = random.between(0, 4);
  WindowShape shape = WindowShape::draw(random, kind < 2 ? 2 : random.pick({1, 2, 2, 3}), 9);
  if (kind < 2) {
    const Extents taps = kind == 0 ? Extents{3, 3} : random.pick({Extents{1, 3}, Extents{3, 1}});
    const Long step = random.pick({1, 1, 2});
    shape = {{random.between(7, 19), random.between(7, 19)},
             taps,
             {1, 1},
             {random.between(0, 2), step},
             {step, random.between(0, 2)},
             {step, step}};
    return {shape, random.between(1, 2), random.pick({32, 35, 70}), random.pick({32, 41, 67})};
  }
  if (kind == 2) return {shape, random.between(1, 3), 1, random.pick({1, 1, 2}), random.pick({2, 8, 19, 64, 83})};
  return {shape, random.between(1, 2), random.pick({1, 3, 16, 47}), random.pick({1, 7, 24, 70}),
          random.pick({1, 1, 2})};
}

void expectRight(const PlainConvolution& plain, Random& random, Value low = -1) {
  const NDArray x = randomFloats(plain.images(), random, low);
  const NDArray w = randomFloats(plain.weights(), random, low);
  const NDArray g = randomFloats(plain.results(), random, low);
  const Arrays expected{plain.slope(0, w, g), plain.slope(1, x, g), plain.slope(2, x, w)};
  if (expected[2].abs().max().e<double>(0) == 0) return;
  forEachInstructionSet([&] {
    const auto all = [&] {
      Arrays arrays = evaluate("conv_bp", {x, w, g}, plain.arguments());
      arrays.push_back(evaluate("conv", {x, w}, plain.arguments())[0]);
      return arrays;
    };
    Arrays alone;
    withThreads(1, [&] { alone = all(); });
    withThreads(3, [&] {
      for (size_t part = 0; const NDArray& actual : all()) {
        EXPECT_LT(errorOf(actual, expected[part]), 1e-5)
            << "part " << part << " of " << x.shape() << " and " << w.shape();
        EXPECT_TRUE(matches(actual, alone[part++]));
      }
    });
  });
}

TEST(Convolution, AndItsGradientsAreWithinTheBoundWhateverTheThreads) {
  Random random(31);
  for (int round = 0; round < 30; ++round) expectRight(drawLayer(random), random, round % 4 == 0 ? 0 : -1);
}

/// Many tiles, many channels, a long sum, and a weight gradient in several parts.
TEST(Convolution, IsRightWhereItsWorkIsCutIntoBlocks) {
  Random random(32);
  const WindowShape padded{{41, 38}, {3, 3}, {1, 1}, {1, 1}};
  expectRight({padded, 2, 20, 19}, random);
  expectRight({{{8, 7}, {3, 3}, {1, 1}, {1, 1}}, 1, 290, 33}, random);
  expectRight({{{5, 6}, {5, 5}, {2, 1}, {2, 2}}, 1, 61, 18}, random);
  expectRight({{{36, 30}, {1, 1}}, 2, 9, 21}, random);
  expectRight({padded, 2, 1, 1, 11}, random);
}

TEST(Convolution, IsRightWhereMostTapsMeetThePadding) {
  Random random(35);
  expectRight({{{11, 10}, {3, 3}, {1, 1}, {7, 12}, {7, 12}, {7, 12}}, 1, 256, 5}, random);
  expectRight({{{40}, {4}, {2}, {45}, {44}, {29}}, 5, 257, 2, 2}, random);
}

TEST(Convolution, HasTheGradientOfWindowsThatTileTheImages) {
  Random random(36);
  for (const WindowShape& shape :
       {WindowShape{{12}, {3}, {3}}, {{6, 8}, {2, 4}, {2, 4}}, {{2, 3, 4}, {2, 1, 2}, {2, 1, 2}}}) {
    const PlainConvolution plain{shape, 2, random.pick({1, 5}), 7};
    expectRight(plain, random);
    const NDArray w = randomFloats(plain.weights(), random);
    const NDArray g = randomFloats(plain.results(), random);
    EXPECT_LT(errorOf(evaluate("conv_transpose", {withChannelsLast(g), w}, plain.arguments(true, true))[0],
                      withChannelsLast(plain.slope(0, w, g))),
              1e-5);
  }
}

TEST(Convolution, KeepsANanOrAnInfinityToTheWindowsThatHoldIt) {
  Random random(33);
  for (int round = 0; round < 16; ++round) {
    const PlainConvolution plain = drawLayer(random);
    NDArray x = randomFloats(plain.images(), random);
    const NDArray w = randomFloats(plain.weights(), random);
    const NDArray g = randomFloats(plain.results(), random);
    x.p(random.between(0, x.lengthOf() - 1), random.pick({NAN, INFINITY, -INFINITY}));
    const Arrays expected{plain.slope(2, x, w), plain.slope(1, x, g)};
    forEachInstructionSet([&] {
      const Arrays actual{evaluate("conv", {x, w}, plain.arguments())[0],
                          evaluate("conv_bp", {x, w, g}, plain.arguments())[1]};
      for (const size_t i : {0, 1}) {
        const NDArray isFinite = expected[i].isFinite();
        EXPECT_TRUE(matches(actual[i].where(isFinite.logicalNot(), 0),
                            expected[i].where(isFinite.logicalNot(), 0).cast(kFloat)));
        EXPECT_LT((actual[i] - expected[i]).where(isFinite, 0).abs().max().e<double>(0), 1e-3);
      }
    });
  }
}

/// Weights that shift the image by a pixel never meet its first line. A transform would still mix that line in.
TEST(Convolution, LosesNoDigitsToLargePixelsThatOnlyZerosMeet) {
  Random random(34);
  const PlainConvolution plain{{{12, 12}, {3, 3}, {1, 1}, {1, 1}}, 1, 32, 32};
  for (const auto& pair : {std::pair{1e2, 1.0}, {1e4, 1.0}, {1e8, 1.0}, {1e6, 1e-31}}) {
    const double large = pair.first;
    const NDArray x = randomFloats(plain.images(), random) * pair.second;
    x.slice(2, 0, 1).assign(x.slice(2, 0, 1) * large);
    const NDArray w = randomFloats(plain.weights(), random);
    w.slice(2, 0, 2).assign(0);
    const double bound = 1e-5 * plain.slope(2, x.abs(), w.abs()).max().e<double>(0);
    forEachInstructionSet([&] {
      EXPECT_LT((evaluate("conv", {x, w}, plain.arguments())[0] - plain.slope(2, x, w)).abs().max().e<double>(0),
                bound);
    });
  }
}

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
