// Convolutions at sizes that reach each algorithm, against plain loops in float64.
#include <cmath>

#include "support/Geometry.h"

namespace sd::test {
namespace {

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
  const NDArray x = someFloats(kFloat, plain.images(), random, low);
  const NDArray w = someFloats(kFloat, plain.weights(), random, low);
  const NDArray g = someFloats(kFloat, plain.results(), random, low);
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
    const NDArray w = someFloats(kFloat, plain.weights(), random);
    const NDArray g = someFloats(kFloat, plain.results(), random);
    EXPECT_LT(errorOf(evaluate("conv_transpose", {withChannelsLast(g), w}, plain.arguments(true, true))[0],
                      withChannelsLast(plain.slope(0, w, g))),
              1e-5);
  }
}

TEST(Convolution, KeepsANanOrAnInfinityToTheWindowsThatHoldIt) {
  Random random(33);
  for (int round = 0; round < 16; ++round) {
    const PlainConvolution plain = drawLayer(random);
    NDArray x = someFloats(kFloat, plain.images(), random);
    const NDArray w = someFloats(kFloat, plain.weights(), random);
    const NDArray g = someFloats(kFloat, plain.results(), random);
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
    const NDArray x = someFloats(kFloat, plain.images(), random) * pair.second;
    x.slice(2, 0, 1).assign(x.slice(2, 0, 1) * large);
    const NDArray w = someFloats(kFloat, plain.weights(), random);
    w.slice(2, 0, 2).assign(0);
    const double bound = 1e-5 * plain.slope(2, x.abs(), w.abs()).max().e<double>(0);
    forEachInstructionSet([&] {
      EXPECT_LT((evaluate("conv", {x, w}, plain.arguments())[0] - plain.slope(2, x, w)).abs().max().e<double>(0),
                bound);
    });
  }
}

}  // namespace
}  // namespace sd::test
