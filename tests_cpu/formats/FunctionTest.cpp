// The functions that an ONNX model defines for itself.
#include "support/Models.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

Model withInput() { return Model::onnx().input("x", kFloat, Extents{-1}); }

void expectValues(const Model& model, const std::map<std::string, std::string>& expected) {
  for (const graph::Graph& graph : {model.load(), graph::Graph::fromBytes(model.load().toBytes())}) {
    for (const auto& [name, values] : expected) {
      const auto results = graph.prepare({{name}}).run({{"x", parse("float32[2] -4 8")}});
      EXPECT_TRUE(matches(results.outputs.at(name), values)) << name;
    }
  }
}

TEST(Functions, NestAndPassAttributesOn) {
  Model model = withInput();
  model.function("my.Leak", {"a"}, {"b"},
                 Model::onnx().node("LeakyRelu", {"a"}, {"b"}, {{"alpha", Reference{"slope"}}}), {{"slope", 0.5}});
  Model twice = Model::onnx();
  twice.node("my.Leak", {"x"}, {"t"}, {{"slope", Reference{"first"}}}).node("my.Leak", {"t"}, {"y"});
  model.function("my.Twice", {"x"}, {"y"}, twice);
  model.function("my.As", {"a"}, {"b"}, Model::onnx().node("Cast", {"a"}, {"b"}, {{"to", Reference{"type"}}}));
  model.node("my.Twice", {"x"}, {"given"}, {{"first", 0.25}}).node("my.Twice", {"x"}, {"default"});
  model.node("Neg", {"x"}, {"given/t"}).node("my.As", {"x"}, {"cast"}, {{"type", DataType::INT8}});
  expectValues(model, {{"given", "float32[2] -0.5 8"},
                       {"default", "float32[2] -1 8"},
                       {"given/t", "float32[2] 4 -8"},
                       {"cast", "int8[2] -4 8"}});
}

TEST(Functions, TakeOptionalInputsAndOutputs) {
  Model model = withInput();
  model.function("my.Bound", {"a", "low", "high"}, {"b", "minus", "a", "b"},
                 Model::onnx().node("Clip", {"a", "low", "high"}, {"b"}).node("Neg", {"b"}, {"minus"}));
  model.stored("one", "float32[] 1").node("my.Bound", {"x", "one"}, {"raised"});
  model.node("my.Bound", {"x", "", "one"}, {"", "minus", "same", "lowered"})
      .node("my.Bound", {"x"}, {"y", "", "", "again"});
  expectValues(model, {{"raised", "float32[2] 1 8"},
                       {"minus", "float32[2] 4 -1"},
                       {"same", "float32[2] -4 8"},
                       {"lowered", "float32[2] -4 1"},
                       {"again", "float32[2] -4 8"}});
}

TEST(Functions, HaveOverloadsAndOpsetsOfTheirOwn) {
  Model model = withInput();
  model.function("my.F", {"a"}, {"b"}, Model::onnx(10).node("Clip", {"a"}, {"b"}, {{"max", 2.0}}));
  model.function("my.F:negative", {"a"}, {"b"}, Model::onnx().node("my.F", {"a"}, {"c"}).node("Neg", {"c"}, {"b"}));
  model.function("your.F", {"a"}, {"b"}, Model::onnx(6).node("Abs", {"a"}, {"b"}));
  model.function("my.Unused", {"a"}, {"b"}, Model::onnx().node("DeformConv", {"a"}, {"b"}));
  model.node("my.F", {"x"}, {"y"}).node("my.F:negative", {"x"}, {"z"}).output("y").node("your.F", {"x"}, {"old"});
  expectValues(model, {{"y", "float32[2] -4 2"}, {"z", "float32[2] 4 -2"}});
  EXPECT_THAT([&] { model.load()["old"]; }, refusesWith("the opset 6"));
}

TEST(Functions, GiveEachCallItsConstantFromAFile) {
  const std::string large = "int32[300001] 1 2 3";
  Model model = withInput();
  model.function("my.Table", {}, {"t"}, Model::onnx().node("Constant", {}, {"t"}, {{"value", Tensor{large}}}));
  const Folder folder;
  model.node("my.Table", {}, {"a"}).node("my.Table", {}, {"b"});
  const graph::Graph graph = graph::Graph::load(folder.write("a.onnx", model.bytes()));
  for (const char* name : {"a", "b"}) EXPECT_EQ(bytesOf(graph[name].value()), bytesOf(parse(large)));
}

/// Each function calls the one before it `calls` times.
Model tower(int height, int calls, const Model& base = Model::onnx().node("Neg", {"a"}, {"b"})) {
  Model model = withInput().function("my.F0", {"a"}, {"b"}, base);
  for (int level = 1; level < height; ++level) {
    Model definition = Model::onnx();
    for (int call = 0; call < calls; ++call)
      definition.node("my.F" + std::to_string(level - 1), {"a"}, {call == 0 ? "b" : std::to_string(call)});
    model.function("my.F" + std::to_string(level), {"a"}, {"b"}, definition);
  }
  return model.node("my.F" + std::to_string(height - 1), {"x"}, {"y"});
}

TEST(Functions, AreRefusedIfFaultyOrEndless) {
  expectValues(tower(100, 1), {{"y", "float32[2] 4 -8"}});
  const Model table = Model::onnx().node("Constant", {}, {"b"}, {{"value", Tensor{"int8[300000] 1"}}});
  const std::vector<std::pair<Model, std::string>> cases{
      {tower(1, 1, Model::onnx().node("my.F0", {"a"}, {"b"})), "the function my.F0 is recursive"},
      {tower(3, 1, Model::onnx().node("my.F1", {"a"}, {"b"})), "the function my.F1 is recursive"},
      {tower(101, 1), "nest more than 100 deep"},
      {tower(90, 2), "more than 1000000 nodes"},
      {tower(90, 2, Model::onnx()), "more than 1000000 nodes"},
      {tower(14, 2, table), "over 1073741824 bytes"},
      {tower(1, 1, Model::onnx().node("Neg", {"x"}, {"b"})), "its input 'y/x' is missing"},
      {tower(1, 1).node("my.F0", {"x", "x"}, {"z"}), "but the function my.F0 has 1 and 1"},
      {tower(1, 1).function("my.F0", {}, {}, Model::onnx()), "defines the function my.F0 twice"},
      {tower(1, 1).node("Elu", {"x"}, {"z"}, {{"alpha", Reference{"a"}}}), "is in no function"},
      {tower(1, 1).node("my.F0:other", {"x"}, {"z"}), "the op my.F0"},
  };
  for (const auto& row : cases) EXPECT_THAT([&] { row.first.load(); }, refusesWith(row.second));
}

}  // namespace
}  // namespace sd::test
