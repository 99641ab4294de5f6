// Whole models on a GPU.
#include "Fixtures.h"
#include "support/Draws.h"
#include "support/Models.h"

namespace sd::test {
namespace {

/// One block of a transformer with two heads, between an embedding of 11 tokens and their logits.
Model transformer() {
  Model model = Model::onnx();
  model.input("tokens", DataType::INT64, Extents{-1, -1}).input("mask", DataType::BOOL, Extents{-1, 1, 1, -1});
  model.stored("table", "float32[11,16] 0").stored("gain", "float32[16] 0").stored("bias", "float32[16] 0");
  model.stored("up", "float32[16,40] 0").stored("down", "float32[40,16] 0").stored("out", "float32[16,11] 0");
  model.stored("cut", "int64[4] 0 0 2 8").stored("whole", "int64[3] 0 0 16");
  model.node("Constant", {}, {"hidden"}, {{"value", Tensor{"float32[] -inf"}}});
  model.node("Gather", {"table", "tokens"}, {"x"}).node("LayerNormalization", {"x", "gain", "bias"}, {"normed"});
  for (const std::string name : {"q", "k", "v"}) {
    model.stored("w" + name, "float32[16,16] 0").node("MatMul", {"normed", "w" + name}, {name + "1"});
    model.node("Reshape", {name + "1", "cut"}, {name + "2"});
    model.node("Transpose", {name + "2"}, {name}, {{"perm", name == "k" ? Extents{0, 2, 3, 1} : Extents{0, 2, 1, 3}}});
  }
  model.node("MatMul", {"q", "k"}, {"scores"}).node("Where", {"mask", "scores", "hidden"}, {"masked"});
  model.node("Softmax", {"masked"}, {"shares"}).node("MatMul", {"shares", "v"}, {"heads"});
  model.node("Transpose", {"heads"}, {"turned"}, {{"perm", Extents{0, 2, 1, 3}}});
  model.node("Reshape", {"turned", "whole"}, {"joined"}).node("Add", {"x", "joined"}, {"attended"});
  model.node("MatMul", {"attended", "up"}, {"wide"}).node("Gelu", {"wide"}, {"active"});
  model.node("MatMul", {"active", "down"}, {"narrow"}).node("Add", {"attended", "narrow"}, {"y"});
  return model.node("MatMul", {"y", "out"}, {"logits"}).output("logits");
}

struct Outcome {
  NDArray logits;
  std::vector<double> losses = {};
};

Outcome runAndTrain(Device device) {
  Random random(1);
  graph::Graph graph = transformer().load();
  for (const char* name : {"table", "gain", "bias", "up", "down", "out", "wq", "wk", "wv"}) {
    const auto weight = [&] { return static_cast<Value>(random.between(-64, 64)) / 128; };
    graph[name].setValue(filled(DataType::FLOAT32, extentsOf(graph[name].value()), weight).to(device));
  }
  const graph::NamedArrays feeds{{"tokens", parse("int64[3,7] 1 5 0 10 3 3 8 2").to(device)},
                                 {"mask", parse("bool[3,1,1,7] 1 1 1 1 0").to(device)}};
  const NDArray logits = graph.prepare({.outputs = {"logits"}}).run(feeds).outputs.at("logits");
  EXPECT_EQ(logits.device(), device);
  Outcome run{logits.to(kHost)};
  fitting::Optimizer optimizer(graph["logits"].crossEntropy(graph["tokens"]).mean(), fitting::Rule::sgd(0.1, 0.5));
  while (run.losses.size() < 10) run.losses.push_back(optimizer.step(feeds));
  EXPECT_EQ(graph["table"].value().device(), device);
  return run;
}

TEST(DeviceModel, AnImportedTransformerRunsAndTrainsAsOnTheHost) {
  const Outcome expected = runAndTrain(kHost);
  const Outcome actual = runAndTrain(kGpu);
  EXPECT_TRUE(matches(actual.logits, expected.logits, 64, false, 1));
  EXPECT_THAT(actual.losses, testing::Pointwise(testing::DoubleNear(1e-4), expected.losses));
  EXPECT_LT(actual.losses.back(), actual.losses.front() / 2);
}

Outcome trainOnImages(Device device) {
  Random random(2);
  const auto drawn = [&](const Extents& shape) { return someFloats(kFloat, shape, random); };
  graph::Graph graph;
  const auto weights = [&](const Extents& shape) { return graph.variable("", drawn(shape) * 0.4); };
  const auto ones = [&] { return graph.constant("", parse("float32[6] 1")); };
  auto x = graph.placeholder("x", kFloat, {{-1, 3, -1, -1}}).padReflect({1, 1, 1, 1}).conv(weights({6, 3, 3, 3}), {2});
  x = x.batchNorm(ones(), ones(), graph.variable("", parse("float32[6] 1")), weights({6})).relu();
  x = (x + x.depthwiseConv(weights({6, 1, 3, 3}), {}, {1})).maxPool({2, 2}).dropout(0.1, 5);
  x = x.convTranspose(weights({6, 4, 3, 3}), {2}).resizeLinear({4, 4}).hardSwish();
  const auto logits = x.conv(weights({3, 4, 1, 1})).mean({2, 3}).rename("logits");
  const auto loss = logits.crossEntropy(graph.constant("", parse("int64[4] 0 2 1 2"))).mean();
  if (!device.isHost()) graph.to(device);
  const graph::NamedArrays feeds{{"x", drawn({4, 3, 11, 14})}};
  fitting::Optimizer optimizer(loss, fitting::Rule::sgd(0.2, 0.5));
  std::vector<double> losses;
  while (losses.size() < 6) losses.push_back(optimizer.step(feeds));
  const NDArray after = graph.prepare({.outputs = {"logits"}}).run(feeds).outputs.at("logits");
  EXPECT_EQ(after.device(), device);
  return {after.to(kHost), losses};
}

TEST(DeviceModel, AConvolutionalNetworkTrainsAsOnTheHost) {
  const Outcome expected = trainOnImages(kHost);
  const Outcome actual = trainOnImages(kGpu);
  EXPECT_LT((actual.logits - expected.logits).abs().max().e<double>(0), 1e-4);
  EXPECT_THAT(actual.losses, testing::Pointwise(testing::DoubleNear(1e-4), expected.losses));
  EXPECT_LT(actual.losses.back(), actual.losses.front());
}

/// The patches take 74 MB, and so three blocks, of which the last is shorter.
TEST(DeviceModel, ALargeConvolutionAndItsWeightGradientGoInBlocks) {
  Random random(3);
  const auto drawn = [&](const Extents& shape) {
    return filled(DataType::DOUBLE, shape, [&] { return random.between(-9, 9); });
  };
  const Arrays operands{drawn({1, 2, 9773}), drawn({1, 2, 500}), drawn({1, 1, 9274})};
  const auto run = [&](Device device) {
    const NDArray w = operands[1].to(device).dup().requireGradient();
    const NDArray z = operands[0].to(device).conv(w);
    (z * operands[2].to(device)).sum().backward();
    return Arrays{z.detach().to(kHost), w.gradient().to(kHost)};
  };
  const Arrays expected = run(kHost);
  for (size_t i = 0; const NDArray& actual : run(kGpu)) EXPECT_TRUE(matches(actual, expected[i++]));
}

/// A quantised layer feeds an LSTM, whose outputs a scan sums with a branch. A loop then halves that sum until it is
/// small.
Arrays sequenceResults(Device device) {
  using Variables = std::vector<graph::Variable>;
  Random random(4);
  graph::Graph graph;
  const auto constant = [&](const std::string& text) { return graph.constant("", parse(text)); };
  const auto weights = [&](const char* name, const Extents& shape) {
    return graph.variable(name, someFloats(kFloat, shape, random));
  };
  const graph::Variable scale = constant("float32[] 0.03125");
  const graph::Variable zero = constant("int8[] 3");
  const auto rounded = [&](const graph::Variable& x) { return x.quantize(scale, zero).dequantize(scale, zero); };
  const graph::Variable features =
      rounded(graph.placeholder("x", kFloat, {{-1, 2, 5}})).matmul(rounded(weights("q", {5, 4})));
  const graph::Variable bias = weights("b", {2, 12});
  const graph::Variable outputs = features.lstm(weights("w", {2, 12, 4}), weights("r", {2, 12, 3}), bias, bias, {})[0];
  const graph::Variable sum =
      graph.scan({constant("float32[2,6] 1")}, {outputs.attention(outputs, outputs, true)}, [&](const Variables& a) {
        return graph.ifElse(
            a[1].sum() > 0, a, [](const Variables& b) { return Variables{b[0] + b[1]}; },
            [](const Variables& b) { return Variables{b[0] - b[1].sin()}; });
      })[0];
  graph
      .loop(constant("int64[] 9"), constant("bool[] 1"), {sum},
            [](const Variables& a) {
              return Variables{a[1].max() > 0.3, a[1] / 2};
            })[0]
      .rename("z");
  graph.setLosses({outputs.attention(outputs, outputs).square().name()});
  graph.to(device);
  const graph::Results results =
      graph.prepare({{"z"}, {"w", "r", "b"}}).run({{"x", someFloats(kFloat, {4, 2, 5}, random)}});
  EXPECT_EQ(results.outputs.at("z").device(), device);
  Arrays all{results.outputs.at("z").to(kHost)};
  for (const auto& [name, gradient] : results.gradients) all.push_back(gradient.to(kHost));
  return all;
}

TEST(DeviceModel, QuantisedLayersRecurrenceAttentionAndLoopsRunAsOnTheHost) {
  const Arrays expected = sequenceResults(kHost);
  for (size_t i = 0; const NDArray& actual : sequenceResults(kGpu))
    EXPECT_TRUE(matches(actual, expected[i++], 64, false, 1));
}

}  // namespace
}  // namespace sd::test
