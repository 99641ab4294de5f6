// Convolutions in graphs: packed weights, post-ops, epilogues and layouts.
#include <regex>

#include "support/Geometry.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Variable;

/// The same random layers on an array or on a variable. `weight` makes an operand of an array.
template <class Operand, class Weight>
Operand randomLayers(Operand x, Long channels, bool channelsLast, DataType type, uint64_t seed, Weight weight) {
  Random random(seed);
  const Long axis = channelsLast ? 3 : 1;
  const auto drawn = [&](const Extents& shape, Value low = -1) -> Operand {
    return weight(someFloats(type, shape, random, low));
  };
  const auto kernel = [&](const Extents& shape) -> Operand {
    const Long terms = lengthOf(shape) / shape[0];
    return weight(someFloats(type, shape, random) * (2 / std::sqrt(static_cast<double>(terms))));
  };
  for (int layer = 0; layer < 3; ++layer) {
    const Operand before = x;
    const Long inputs = channels;
    const Long kind = random.between(0, 4);
    const Long taps = random.pick({1, 3, 3});
    if (kind > 1) channels = random.pick({5, 16, 37});
    if (kind == 0) {
      x = x.depthwiseConv(kernel({channels, 1, 3, 3}), {}, {1}, {}, channelsLast);
    } else if (kind == 4) {
      x = x.convTranspose(kernel({inputs, channels, 2, taps}), {2, 1}, {}, {}, {}, 1, channelsLast);
    } else {
      const Operand weights = kernel({channels, inputs, taps, taps});
      x = x.convWithBias(weights, drawn({channels}), {kind == 3 ? 2 : 1}, {taps / 2}, {}, 1, channelsLast);
    }
    const Extents perChannel = channelsLast ? Extents{channels} : Extents{channels, 1, 1};
    const std::vector<std::function<void()>> steps{
        [&] { x = x.relu(); },
        [&] { x = x.clip(-0.5, 1); },
        [&] { x = x.hardSwish(); },
        [&] { x = x.swish(); },
        [&] { x = x * 1.5 - 0.25; },
        [&] { x = drawn(perChannel) - x; },
        [&] {
          x = x * x.mean(channelsLast ? Extents{1, 2} : Extents{2, 3}, true).sigmoid();
        },
        [&] { x = kind < 2 ? before + x : x; },
        [&] {
          const std::array all{drawn({channels}), drawn({channels}, 0.5), drawn({channels}), drawn({channels})};
          x = x.batchNorm(all[0], all[1], all[2], all[3], 1e-5, axis);
        },
    };
    for (Long count = random.between(0, 4); count > 0; --count) random.pick(steps)();
    if (random.chance(0.2)) x = x.concat(axis, {x.tanh()}), channels *= 2;
    if (random.chance(0.2)) x = x.maxPool({2, 2}, {1}, {0, 0, 1, 1}, {}, false, channelsLast);
  }
  return x;
}

TEST(ImageGraphs, GiveTheBitsOfEagerCallsAndTheTapesGradients) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const DataType type = seed % 4 == 0 ? DataType::DOUBLE : kFloat;
    const bool channelsLast = random.chance(0.3);
    const Long channels = random.pick({3, 33});
    const NDArray images =
        someFloats(type, {random.between(1, 2), channels, random.between(1, 13), random.between(1, 13)}, random);
    const NDArray x = (channelsLast ? withChannelsLast(images) : images.dup()).requireGradient();
    Arrays tracked{x};
    const NDArray z = randomLayers(x, channels, channelsLast, type, seed,
                                   [&](NDArray array) { return tracked.emplace_back(array.requireGradient()); });
    z.square().backward();

    Graph graph;
    std::vector<std::string> names{"x"};
    randomLayers(graph.placeholder("x", type, {{-1, -1, -1, -1}}), channels, channelsLast, type, seed,
                 [&](const NDArray& array) {
                   return graph.variable(names.emplace_back("w" + std::to_string(names.size())), array);
                 })
        .rename("z")
        .square()
        .rename("loss");
    const graph::NamedArrays feeds{{"x", x.detach()}};
    const NDArray unfused = graph.prepare({.outputs = {"z"}, .fuse = false}).run(feeds).outputs.at("z");
    EXPECT_LE((unfused - z.detach()).abs().max().e<double>(0), 1e-5 * z.detach().abs().max().e<double>(0));
    const graph::PreparedGraph fused = graph.prepare({{"z"}});
    for (const int threads : {1, 3})
      withThreads(threads, [&] { EXPECT_TRUE(matches(fused.run(feeds).outputs.at("z"), unfused)); });
    const graph::NamedArrays gradients = graph.prepare({{}, names, {"loss"}}).run(feeds).gradients;
    for (size_t i = 0; i < names.size(); ++i) {
      const NDArray expected = tracked[i].gradient();
      EXPECT_LE((gradients.at(names[i]) - expected).abs().max().e<double>(0),
                1e-3 * (1 + expected.abs().max().e<double>(0)));
      if (i > 0) {
        EXPECT_TRUE(matches(graph[names[i]].value(), tracked[i].detach()));
      }
    }
  }
}

TEST(ImageGraphs, RunWhatFollowsAConvolutionInsideItAndCopyOnlyAtTheEnds) {
  Random random(3);
  Graph graph;
  const auto weight = [&](const Extents& shape) { return graph.variable("", someFloats(kFloat, shape, random, 0.1)); };
  const auto statistic = [&] { return graph.constant("", someFloats(kFloat, {8}, random, 0.1)); };
  const Variable stem =
      graph.placeholder("x", kFloat, {{-1, 3, -1, -1}}).convWithBias(weight({8, 3, 3, 3}), weight({8})).relu();
  const Variable normalized =
      stem.depthwiseConv(weight({8, 1, 3, 3}), {}, {1}).batchNorm(statistic(), statistic(), statistic(), statistic());
  const Variable hard = normalized * (normalized + 3).clip(0, 6) / 6;
  const Variable mixed = hard.conv(weight({8, 8, 1, 1})) + stem;
  const Variable joined = (mixed * mixed.sigmoid()).concat(1, {stem.conv(weight({4, 8, 1, 1})).relu6()});
  joined.conv(weight({5, 12, 1, 1})).rename("z");

  const std::string plan = graph.prepare({{"z"}}).describePlan({{"x", someFloats(kFloat, {2, 3, 9, 9}, random)}});
  const std::regex ofOps("\n +[0-9]+  [a-z+ ]*?  +([a-z].*?) over");
  std::multiset<std::string> steps;
  for (auto match = std::sregex_iterator(plan.begin(), plan.end(), ofOps); match != std::sregex_iterator(); ++match)
    steps.insert((*match)[1]);
  // The two further steps of `conv` put the channels last, and first again.
  const std::multiset<std::string> expected{
      "conv",         "conv + relu", "conv + subtract + multiply + add + hardswish", "conv + add + swish",
      "conv + relu6", "conv + copy"};
  EXPECT_EQ(steps, expected) << plan;
}

TEST(ImageGraphs, HaveSecondDerivatives) {
  Random random(4);
  const NDArray x = someFloats(DataType::DOUBLE, {2, 4, 5, 4}, random).requireGradient();
  const NDArray w = someFloats(DataType::DOUBLE, {6, 2, 2, 3}, random);
  const NDArray gain = someFloats(DataType::DOUBLE, {6}, random);
  const auto curvatureAt = [&](const NDArray& weights) {
    const NDArray z = x.padReflect({1, 0}).conv(weights, {2, 1}, {1}, {}, 2).batchNormTraining(gain, gain)[0];
    return z.resizeLinear({5, 3}).cube().sum().differentiate(x).square().sum();
  };
  const NDArray tracked = w.dup().requireGradient();
  curvatureAt(tracked).backward();
  const NDArray direction = someFloats(DataType::DOUBLE, extentsOf(w), random);
  const double slope =
      (curvatureAt(w + direction * 1e-6) - curvatureAt(w - direction * 1e-6)).detach().e<double>(0) / 2e-6;
  EXPECT_NEAR((tracked.gradient() * direction).sum().e<double>(0), slope, 1e-6 * std::abs(slope));
}

}  // namespace
}  // namespace sd::test
