// An imported model on a GPU.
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

}  // namespace
}  // namespace sd::test
