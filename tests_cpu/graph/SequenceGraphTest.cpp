// Attention as exporters spell it out, and the gradients of recurrent layers.
#include <gmock/gmock.h>

#include <cmath>

#include "support/Sequences.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Variable;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

/// The queries are [batch, tokens, heads, width] and so on, and the mask is of bools.
struct SpeltForm {
  const char* name;
  std::function<Variable(const Variable& q, const Variable& k, const Variable& v, const Variable& mask)> build;
  bool isFound = true;
};

Variable byHeads(const Variable& x) { return x.permute({0, 2, 1, 3}); }
Variable scoresOf(const Variable& q, const Variable& k) { return byHeads(q).matmul(k.permute({0, 2, 3, 1})); }
Variable mixed(const Variable& weights, const Variable& v) { return byHeads(weights.matmul(byHeads(v))); }

/// Each head twice, as for queries that share their keys.
Variable repeated(const Variable& x) {
  return x.stridedSlice({0, 0, 0}, {99, 9999, 2}, {1, 1, 1})
      .permute({0, 2, 1, 3})
      .expandDims(2)
      .broadcastTo({2, 2, 2, 70, 16})
      .reshape({2, 4, 70, 16});
}

std::vector<SpeltForm> speltForms(Graph& graph) {
  const auto number = [&graph](double value) { return graph.constant("", NDArray::scalar(static_cast<float>(value))); };
#define SD_SPELT(...)                                                                                   \
  [=](const Variable& q, const Variable& k, const Variable& v, [[maybe_unused]] const Variable& mask) { \
    return __VA_ARGS__;                                                                                 \
  }
  return {
      {"plain", SD_SPELT(mixed(scoresOf(q, k).softmax(), v))},
      {"BERT", SD_SPELT(mixed((scoresOf(q, k) / 4 + (1 - mask.cast(kFloat)) * -10000).softmax(3), v))},
      {"scaled factors", SD_SPELT(mixed(scoresOf(q * 0.5, k).softmax(), v))},
      {"filled", SD_SPELT(mixed((scoresOf(q, k) * 0.25).where(mask, number(-1e4)).softmax(), v))},
      {"hidden", SD_SPELT(mixed(scoresOf(q, k).where(mask, number(-HUGE_VAL)).softmax(), v))},
      {"two masks",
       SD_SPELT(mixed((scoresOf(q, k).where(mask, number(-3e38)) + mask.cast(kFloat).reverse({3})).softmax(), v))},
      {"shared heads", SD_SPELT(byHeads(q).matmul(repeated(k).permute({0, 1, 3, 2})).softmax().matmul(repeated(v)))},
      {"another axis", SD_SPELT(mixed(scoresOf(q, k).softmax(2), v)), false},
      {"scaled after the mask", SD_SPELT(mixed(((scoresOf(q, k) + mask.cast(kFloat)) * 0.5).softmax(), v)), false},
  };
#undef SD_SPELT
}

TEST(SpeltAttention, RunsAsTheOpWithTheFormulasResultsAndGradients) {
  Random random(1);
  const auto some = [&](Long tokens) { return someFloats(kFloat, {2, tokens, 4, 16}, random); };
  const graph::NamedArrays feeds{{"q", some(30)},
                                 {"k", some(70)},
                                 {"v", some(70)},
                                 {"mask", filled(DataType::BOOL, {2, 1, 30, 70}, [&] { return random.chance(0.7); })}};
  Graph graph;
  for (const SpeltForm& form : speltForms(graph)) {
    SCOPED_TRACE(form.name);
    graph = Graph();
    const auto fed = [&](const char* name) {
      return graph.placeholder(name, feeds.at(name).dataType(), {{-1, -1, -1, -1}});
    };
    form.build(fed("q"), fed("k"), fed("v"), fed("mask")).rename("z").sin().rename("loss");
    const graph::Results expected = graph.prepare({{"z"}, {"q", "k", "v"}, {"loss"}, false}).run(feeds);
    const auto forward = graph.prepare({{"z"}});
    EXPECT_EQ(forward.profile(feeds).contains("attention"), form.isFound);
    EXPECT_LE(errorOf(forward.run(feeds).outputs.at("z"), expected.outputs.at("z")), 2e-6);
    const auto backward = graph.prepare({{}, {"q", "k", "v"}, {"loss"}});
    EXPECT_EQ(backward.profile(feeds).contains("attention_bp"), form.isFound);
    for (const auto& [name, gradient] : backward.run(feeds).gradients)
      EXPECT_LE(errorOf(gradient, expected.gradients.at(name)), 1e-5) << name;
  }
}

TEST(SpeltAttention, StaysAsItIsIfItsWeightsAreWanted) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{1, 5, 2, 3}});
  mixed(scoresOf(x, x).softmax().rename("weights"), x).rename("z");
  EXPECT_THAT(graph.prepare({{"z", "weights"}}).profile({{"x", parse("float32[1,5,2,3] 1")}}),
              Not(Contains(Key(HasSubstr("attention")))));
}

/// Three layers, whose queries and keys turn by their position. Each gives its joined keys and values.
Graph decoder(Random& random) {
  Graph graph;
  Variable x = graph.placeholder("x", kFloat, {{-1, 2, -1, 8}});
  const Variable mask = graph.placeholder("mask", DataType::BOOL, {{-1}});
  std::optional<Variable> angles;
  for (const std::string layer : {"0", "1", "2"}) {
    const Variable past = graph.placeholder("past" + layer, kFloat, {{-1, 2, -1, 8}});
    const auto projected = [&] { return x.matmul(graph.variable("", someFloats(kFloat, {8, 8}, random))); };
    if (!angles.has_value()) angles = past.shapeOf().stridedSlice({2}, {3}, {1}).cast(kFloat).tile({4});
    const Variable keys =
        past.concat(2, {projected().rotaryEmbedding(angles->cos(), angles->sin())}).rename("joined" + layer);
    x = x + projected().maskedAttention(keys, keys * 2, mask.reverse());
  }
  x.rename("y");
  return graph;
}

TEST(Decoders, KeepTheirProductsOutOfTheSegmentsThatGrow) {
  Random random(4);
  const Graph graph = decoder(random);
  const auto prepared = graph.prepare({{"y", "joined0", "joined1", "joined2"}});
  // With a gradient, nothing is cut.
  const auto whole = graph.prepare({{"y"}, {"x"}, {"y"}});
  graph::NamedArrays feeds;
  for (const char* name : {"past0", "past1", "past2"}) feeds.emplace(name, NDArray(kFloat, {1, 2, 0, 8}));
  for (Long seen = 0; seen < 12;) {
    const Long tokens = seen == 0 ? 5 : 1;
    feeds.insert_or_assign("x", someFloats(kFloat, {1, 2, tokens, 8}, random));
    feeds.insert_or_assign("mask", filled(DataType::BOOL, {seen += tokens}, [&] { return random.chance(0.8); }));
    const graph::NamedArrays outputs = prepared.run(feeds).outputs;
    EXPECT_LE(errorOf(outputs.at("y"), whole.run(feeds).outputs.at("y")), 1e-6);
    const std::string plan = prepared.describePlan(feeds);
    EXPECT_THAT(plan, HasSubstr("Segment 7"));
    EXPECT_THAT(plan, Not(testing::ContainsRegex("attention over[^S]*matmul")));
    for (const std::string layer : {"0", "1", "2"}) feeds.at("past" + layer) = outputs.at("joined" + layer);
  }
  feeds.at("past2") = NDArray(kFloat, {1, 2, 3, 7});
  EXPECT_THROW(prepared.run(feeds), Error);
}

/// Checks the gradient of each input of floats, with a loss from all outputs.
void expectFiniteDifferences(const std::string& op, const Arrays& inputs, const Args& args, Random& random) {
  Graph graph;
  graph::NamedArrays feeds;
  std::vector<Variable> fed;
  graph::Request request;
  for (const NDArray& input : inputs) {
    feeds.emplace(fed.emplace_back(graph.placeholder("", input.dataType(), Extents(input.rankOf(), -1))).name(), input);
    if (isFloat(input.dataType())) request.gradients.push_back(fed.back().name());
  }
  Variable loss = graph.constant("", NDArray::scalar(0.0));
  for (const Variable& output : graph.apply(op, fed, argumentsOf(args))) loss = loss + (output + 1).sin().sum();
  request.losses = {loss.name()};
  const auto forward = graph.prepare({request.losses});
  for (const auto& [name, gradient] : graph.prepare(request).run(feeds).gradients) {
    const NDArray direction = someFloats(DataType::DOUBLE, extentsOf(gradient), random);
    const auto lossAt = [&, &varied = name](double shift) {
      graph::NamedArrays moved = feeds;
      moved.at(varied) = feeds.at(varied) + direction * shift;
      return forward.run(moved).outputs.at(loss.name()).e<double>(0);
    };
    EXPECT_NEAR((gradient * direction).sum().e<double>(0), (lossAt(1e-7) - lossAt(-1e-7)) / 2e-7, 1e-5)
        << op << ", " << name;
  }
}

TEST(RecurrentLayers, GiveEachArrayItsGradient) {
  Random random(2);
  for (int round = 0; round < 30; ++round) {
    const PlainRecurrence plain = PlainRecurrence::draw(
        static_cast<PlainRecurrence::Cell>(round % 3), random.between(1, 4), random.between(1, 3), random.pick({2, 19}),
        random, [&](const Extents& shape) { return someFloats(DataType::DOUBLE, shape, random) * 0.5; });
    expectFiniteDifferences(plain.op(), plain.inputs, plain.arguments(), random);
  }
}

TEST(RecurrentLayers, UnrollLongSequences) {
  Random random(5);
  const auto some = [&](const Extents& shape) { return someFloats(DataType::DOUBLE, shape, random) * 0.5; };
  const PlainRecurrence plain{PlainRecurrence::Cell::Rnn,
                              {some({1100, 1, 1}), some({1, 2, 1}), some({1, 2, 2}), some({1, 2}), some({1, 2})}};
  expectFiniteDifferences(plain.op(), plain.inputs, plain.arguments(), random);
}

TEST(SpeltAttention, StaysAsItIsIfAMaskSpreadsOneKey) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{1, 1, 2}});
  (x.matmul(x.permute({0, 2, 1})) + graph.constant("", parse("float32[4] 0")))
      .softmax()
      .matmul(graph.constant("", parse("float32[1,4,1] 1 2 3 6")))
      .rename("z");
  EXPECT_TRUE(
      matches(graph.prepare({{"z"}}).run({{"x", parse("float32[1,1,2] 1")}}).outputs.at("z"), "float32[1,1,1] 3"));
}

TEST(Attention, GivesAMaskOfFloatsItsGradient) {
  Random random(3);
  const auto some = [&](const Extents& shape) { return someFloats(DataType::DOUBLE, shape, random); };
  expectFiniteDifferences("attention", {some({2, 4, 3, 5}), some({2, 2, 6, 5}), some({2, 2, 6, 2}), some({4, 1, 6})},
                          {}, random);
}

}  // namespace
}  // namespace sd::test
