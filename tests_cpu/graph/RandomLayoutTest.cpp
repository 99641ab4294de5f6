// Random graphs of the ops whose layouts a plan chooses, against the same calls on arrays.
#include <numeric>

#include "support/Draws.h"

namespace sd::test {
namespace {

/// One value as an array and as a node.
struct Twin {
  NDArray array;
  graph::Variable node;
};

class RandomLayouts {
 public:
  explicit RandomLayouts(uint64_t seed) : random_(seed) {
    Extents shape(random_.between(2, 4));
    for (Long& extent : shape) extent = random_.pick({1, 2, 3, 4, 8, 17});
    const NDArray x = inLayout(smallWholes(DataType::DOUBLE, shape, random_), random_.pick(kLayouts), random_);
    feeds.emplace("x", x);
    twins.push_back({x.dup().requireGradient(), graph.placeholder("x", DataType::DOUBLE, Extents(shape.size(), -1))});
    for (Long count = random_.between(3, 14); count > 0; --count) addStep();
  }

  graph::Graph graph;
  graph::NamedArrays feeds;
  std::vector<Twin> twins;

 private:
  Twin constant(const NDArray& array) { return {array, graph.constant("", array)}; }

  template <class Formula>
  void add(const Twin& x, const Twin& y, Formula formula) {
    Twin result{formula(x.array, y.array), formula(x.node, y.node)};
    if (result.array.rankOf() > 0 && result.array.rankOf() < 6 && !result.array.isEmpty() &&
        result.array.lengthOf() < 20000)
      twins.push_back(std::move(result));
  }

  void addStep() {
    const Twin x = random_.chance(0.6) ? twins.back() : random_.pick(twins);
    const Extents shape = extentsOf(x.array);
    const Long rank = std::ssize(shape);
    const Long axis = random_.between(0, rank - 1);
    const Long first = random_.between(0, shape[axis] - 1);
    std::vector<Twin> alike;
    std::ranges::copy_if(twins, std::back_inserter(alike),
                         [&](const Twin& one) { return extentsOf(one.array) == shape; });
    const Twin y = random_.pick(alike);
    std::vector<int> order(rank);
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[axis], order[random_.between(0, rank - 1)]);
    const Twin indices =
        constant(filled(DataType::INT64, {shape[axis]}, [&] { return random_.between(0, shape[axis] - 1); }));
    const Twin weight = constant(smallWholes(DataType::DOUBLE, {shape.back(), random_.pick({1, 3, 16})}, random_));

#define STEP(Y, ...) \
  add(x, Y, [&]([[maybe_unused]] const auto& a, [[maybe_unused]] const auto& b) { return __VA_ARGS__; })
    const std::vector<std::function<void()>> steps{
        [&] { STEP(y, a.permute(order)); },
        [&] { STEP(y, a.permute(order).identity()); },
        [&] {
          STEP(y, a.reshape({-1, shape[axis]}));
        },
        [&] { STEP(y, a.reverse({axis})); },
        [&] { STEP(y, a.stridedSlice({0}, {shape[0]}, {2})); },
        [&] { STEP(y, a.concat(axis, {b})); },
        [&] {
          STEP(y, (a + 1).concat(axis, {b * 2, a}));
        },
        [&] { STEP(y, a.neg().stack(axis, {b.abs()})); },
        [&] { STEP(y, a.concat(axis, {b}).split(2, axis)[first % 2]); },
        [&] { STEP(y, a.tile(Extents(rank, 1 + first % 2))); },
        [&] { STEP(y, (a - b).clip(-9.5, 9.5)); },
        [&] { STEP(y, a + a.sum({axis}, true)); },
        [&] { STEP(y, a.cast(kFloat).cast(DataType::DOUBLE)); },
        [&] { STEP(y, a.cumsum(axis)); },
        [&] { STEP(y, a.max({axis}, true)); },
        [&] { STEP(y, a.topK(first + 1, axis)[0]); },
        [&] { STEP(weight, (a.matmul(b) - 1).relu()); },
        [&] { STEP(indices, a.gather(b, axis)); },
        [&] { STEP(indices, a.scatterAdd(b, a, axis)); },
        [&] { STEP(y, a.reshape({-1}).gather((b > 0).reshape({-1}).nonzero().squeeze({0}))); },
        [&] {
          if (rank == 4) STEP(y, a.maxPool({2, 2}, {1, 1}, {1, 1}));
        },
        [&] {
          if (rank == 4) STEP(y, a.im2col({1, 2}, {1, 1}, {0, 1}).sum({3}));
        },
    };
#undef STEP
    random_.pick(steps)();
  }

  Random random_;
};

TEST(RandomLayouts, GiveTheResultsAndGradientsOfEagerCalls) {
  for (uint64_t seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    RandomLayouts made(seed);
    const Twin other = Random(seed).pick(made.twins);
    const Twin& last = made.twins.back();
    const std::string loss = (last.node.square().sum() + other.node.sum()).name();
    (last.array.square().sum() + other.array.sum()).backward();
    const NDArray gradient = made.twins[0].array.gradient();
    for (const bool withGradient : {false, true}) {
      const std::vector<std::string> wanted(withGradient ? 1 : 0, "x");
      const auto prepared = made.graph.prepare({{last.node.name(), other.node.name()}, wanted, {loss}, seed % 4 != 0});
      for (int run = 0; run < 2; ++run) {
        const graph::Results results = prepared.run(made.feeds);
        for (const Twin* twin : {&last, &other})
          ASSERT_TRUE(matches(results.outputs.at(twin->node.name()), twin->array.detach(), 0, false));
        if (!withGradient) continue;
        // Ties share a gradient in thirds and fifths, which a cast to float32 rounds.
        const Value scale = gradient.abs().max().e<double>(0);
        ASSERT_TRUE(matches(results.gradients.at("x"), gradient, 0x1p32, false, scale));
      }
    }
  }
}

}  // namespace
}  // namespace sd::test
