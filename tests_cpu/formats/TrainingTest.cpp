// Which of an imported model's arrays train.
#include "support/Models.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

using graph::Graph;
using graph::Training;

/// Each step is "output = Op input input". The last output is the model's. An array is stored for each input that
/// starts with a type of array: m is a matrix, v a vector and s a scalar.
Graph modelOfSteps(Model model, const std::vector<std::string>& steps) {
  model.input("x", kFloat, {{-1, 2}}).input("ids", DataType::INT64, {{-1}}).stored("last", "int64[1] -1");
  std::set<std::string> known{"x", "ids", "last"};
  for (const std::string& step : steps) {
    std::istringstream words(step);
    const Names all{std::istream_iterator<std::string>(words), {}};
    const Names inputs(all.begin() + 3, all.end());
    for (const std::string& input : inputs) {
      if (known.insert(input).second)
        model.stored(input, input[0] == 'm'   ? "float32[2,2] 1 2 3 5"
                            : input[0] == 'v' ? "float32[2] 1"
                                              : "float32[] 2");
    }
    known.insert(all[0]);
    const Attributes attributes = all[2] == "Cast"   ? Attributes{{"to", kFloat}}
                                  : all[2] == "Mean" ? Attributes{{"keep_dims", Long{1}}}
                                                     : Attributes();
    model.node(all[2], inputs, {all[0]}, attributes);
  }
  return (model.isOnnx() ? model.output("y") : model).load();
}

std::string namesWith(const Graph& graph, Training training) {
  std::set<std::string> sorted;
  for (const graph::Variable& one : graph.variables()) {
    if (one.variableType() == graph::VariableType::Variable && one.training() == training) sorted.insert(one.name());
  }
  std::string names;
  for (const std::string& name : sorted) names += (names.empty() ? "" : " ") + name;
  return names;
}

TEST(ImportedTraining, GoesByHowEachArrayIsUsed) {
  struct Case {
    std::vector<std::string> steps;
    std::string trained;
    std::string undecided;
    bool isOnnx = true;
  };
  const std::vector<Case> cases{
      {{"p = MatMul x m", "y = Add v p"}, "m v", ""},
      {{"y = Gemm x m v"}, "m v", ""},
      {{"t = Transpose m", "c = Cast t", "y = MatMul x c"}, "m", ""},
      {{"p = MatMul x m1", "q = MatMul x m2", "r = Add p q", "y = Add r v"}, "m1 m2 v", ""},
      {{"p = MatMul x m", "q = Add p v1", "y = Add q v2"}, "m v1", "v2"},
      {{"p = MatMul x m1", "y = Add p m2"}, "m1", "m2"},
      {{"p = Sub x v1", "q = Div p v2", "y = MatMul q m"}, "m", "v1 v2"},
      {{"t = Transpose x", "p = MatMul x t", "r = Sqrt s", "q = Div p r", "y = Add q v"}, "", "v"},
      {{"w = Mul m1 m2", "y = MatMul x w"}, "", "m1 m2"},
      {{"y = Gather m ids"}, "m", ""},
      {{"c = Cast ids", "y = MatMul c v"}, "", "v"},
      {{"y = PRelu x v"}, "v", ""},
      {{"n = LayerNormalization x v1 v2", "y = Mul n v3"}, "v1 v2", "v3"},
      {{"y = BatchNormalization x v1 v2 v3 v4"}, "v1 v2", ""},
      {{"v2 = Identity v1", "y = BatchNormalization x v1 v3 v4 v2"}, "v1 v3", ""},
      {{"v2 = Identity v1", "n = LayerNormalization x v1", "y = Mul n v2"}, "v1", "v2"},
      {{"c = ReduceMean x last", "d = Sub x c", "q = Pow d s", "e = ReduceMean q last", "f = Add e s", "r = Sqrt f",
        "n = Div d r", "g = Mul n v1", "b = Add g v2", "y = Mul b v3"},
       "v1 v2",
       "v3"},
      {{"q = Mul x x", "e = ReduceMean q last", "r = Sqrt e", "i = Div s r", "n = Mul x i", "o = Add v s",
        "y = Mul o n"},
       "v",
       ""},
      {{"p = MatMul x m", "y = BiasAdd p v"}, "m v", "", false},
      {{"e = AddV2 v4 s", "r = Rsqrt e", "k = Mul r v1", "a = Mul x k", "b = Mul v3 k", "c = Sub v2 b",
        "y = AddV2 a c"},
       "v1 v2",
       "",
       false},
      {{"r = Identity v", "y = Mul x r"}, "", "v", false},
  };
  for (const auto& [steps, trained, undecided, isOnnx] : cases) {
    const Graph graph = modelOfSteps(isOnnx ? Model::onnx() : Model::tensorFlow(), steps);
    for (const Graph& one : {graph, Graph::fromBytes(graph.toBytes())}) {
      EXPECT_EQ(namesWith(one, Training::Trained), trained) << testing::PrintToString(steps);
      EXPECT_EQ(namesWith(one, Training::Undecided), undecided) << testing::PrintToString(steps);
    }
  }
}

TEST(ImportedTraining, MasksAndTablesOfWavesAreNoWeights) {
  const std::vector<std::pair<const char*, Training>> tables{{"float32[2,2] 0 -inf 0 0", Training::Undecided},
                                                             {"float32[2] 0 -1e4", Training::Undecided},
                                                             {"float32[4,1] 1 0.54 -0.416 -0.99", Training::Undecided},
                                                             {"float32[4,1] 0 0.841 0.909 0.141", Training::Undecided},
                                                             {"float32[4,1] 0 0.841 0.909 0.5", Training::Trained},
                                                             {"float32[2] -2e4 -1e4", Training::Trained},
                                                             {"float32[2] 0", Training::Trained}};
  for (const auto& [table, training] : tables) {
    Model model = Model::onnx().input("ids", DataType::INT64, {{-1}}).stored("table", table);
    EXPECT_EQ(model.node("Gather", {"table", "ids"}, {"y"}).output("y").load()["table"].training(), training) << table;
  }
}

/// As PyTorch's dynamo exporter writes a net whose buffer `std`, gains and running variance all hold ones.
TEST(ImportedTraining, FreshArraysArePartedByModule) {
  Model model = Model::onnx().input("x", kFloat, {{-1, 2}});
  model.stored("n1.weight", "float32[2] 1").stored("n1.bias", "float32[2] 0").stored("tied", "float32[2] 1 2");
  const auto add = [&](const std::string& module, const char* op, const Names& inputs, const std::string& output) {
    std::string node = bytesField(4, op) + bytesField(2, output);
    for (const std::string& input : inputs) node += bytesField(1, input);
    const std::string scopes = "['', " + (module.empty() ? "" : "'" + module + "', ") + "'" + output + "']";
    model.with(
        bytesField(1, node + bytesField(9, bytesField(1, "pkg.torch.onnx.name_scopes") + bytesField(2, scopes))));
  };
  add("", "Div", {"x", "n1.weight"}, "a");
  add("n1", "LayerNormalization", {"a", "n1.weight", "n1.bias"}, "b");
  add("n2", "BatchNormalization", {"b", "n1.weight", "tied", "n1.bias", "n1.weight"}, "c");
  add("n1", "LayerNormalization", {"c", "n1.weight", "n1.bias"}, "d");
  add("n3", "PRelu", {"d", "tied"}, "y");
  const Graph graph = model.output("y").load();
  EXPECT_EQ(namesWith(graph, Training::Trained), "c/input1 n1.bias n1.weight tied");
  EXPECT_EQ(namesWith(graph, Training::Undecided), "a/input1");
  EXPECT_EQ(graph["c/input4"].training(), Training::Frozen);
}

class ExportedNet : public testing::Test {
 protected:
  Graph graph = modelOfSteps(
      Model::onnx(), {"v.norm2 = Identity v.norm1", "a = Sub x v.mean", "b = LayerNormalization a v.norm1",
                      "c = MatMul b m", "d = Mul c v.mask", "e = LayerNormalization d v.norm2", "y = Mul e scale"});
  graph::Variable loss = (graph["y"] + graph["c"] - graph["x"]).square().mean().rename("loss");
  graph::NamedArrays batch{{"x", parse("float32[3,2] 1 2 0 -1 3 0.5")}};
  fitting::Rule rule = fitting::Rule::adam(0.1);
  Folder folder;
};

TEST_F(ExportedNet, TrainsNoBufferUnaskedAndItsNormsApart) {
  fitting::Optimizer optimizer(loss, rule);
  const char* names = "'v.mean', 'v.mask'. Call setTrainable";
  expectRefusals({{[&] { optimizer.step(batch); }, names},
                  {[&] { optimizer.save(folder.path / "c.fb"); }, names},
                  {[&] { fitting::minimize(loss, batch); }, names}});
  graph.setTrainable("v.m*", false);
  for (int step = 0; step < 3; ++step) optimizer.step(batch);
  fitting::minimize(loss, batch, {.maxIterations = 2});
  for (const char* buffer : {"v.mean", "v.mask"}) EXPECT_TRUE(matches(graph[buffer].value(), "float32[2] 1"));
  EXPECT_TRUE(matches(graph["scale"].value(), "float32[] 2"));
  EXPECT_FALSE(matches(graph["v.norm1"].value(), graph["v.norm2"].value()));
}

TEST_F(ExportedNet, KeepsTheChoiceThroughSavesAndCheckpoints) {
  const Graph fresh = Graph::fromBytes(graph.toBytes());
  const graph::PreparedGraph earlier = graph.prepare({.outputs = {"scale"}});
  Graph loaded = Graph::fromBytes(graph.toBytes());
  for (Graph one : {graph, loaded}) {
    one.setTrainable("v.mean", true);
    one.setTrainable("v.mask", false);
    one.setTrainable("sc*", true);
    fitting::Optimizer optimizer(one["loss"], rule);
    optimizer.step(batch);
    optimizer.save(folder.path / "c.fb");
    const Graph saved = Graph::fromBytes(one.toBytes());
    EXPECT_EQ(namesWith(saved, Training::Trained), "m scale v.mean v.norm1 v.norm2");
    EXPECT_EQ(namesWith(saved, Training::Frozen), "v.mask");
    EXPECT_NEAR(saved["scale"].value().e<double>(0), 1.9, 1e-6);
  }
  EXPECT_TRUE(matches(earlier.run().outputs.at("scale"), "float32[] 2"));
  fitting::Optimizer resumed(fresh["loss"], rule);
  resumed.load(folder.path / "c.fb");
  EXPECT_TRUE(matches(fresh["scale"].value(), graph["scale"].value()));
  resumed.step(batch);
  EXPECT_TRUE(matches(fresh["v.mask"].value(), "float32[2] 1"));
}

TEST_F(ExportedNet, WhatTheGraphCallsFrozenDoesNotMove) {
  graph.setTrainable("v.*", false);
  graph.setTrainable("v.mean", true);
  fitting::Optimizer optimizer(loss, rule);
  const auto moves = [&] {
    const NDArray before = graph["m"].value().dup();
    optimizer.step(batch);
    return !matches(graph["m"].value(), before);
  };
  optimizer.save(folder.path / "c.fb");
  graph.setTrainable("m", false);
  optimizer.load(folder.path / "c.fb");
  EXPECT_FALSE(moves());
  for (const bool trains : {false, true}) {
    graph.setTrainable("m", trains);
    optimizer.setFrozen("m", trains);
    EXPECT_EQ(moves(), !trains);
    graph.setTrainable("m", trains);
    EXPECT_EQ(moves(), trains);
  }
}

TEST_F(ExportedNet, APatternLeavesTheNumbersOfFormulasAlone) {
  static_cast<void>(loss * 0.5 + graph.variable("own[0]", parse("float32[] 1")));
  graph.setTrainable("*", true);
  EXPECT_EQ(namesWith(graph, Training::Trained), "m own[0] scale v.mask v.mean v.norm1 v.norm2");
  graph.setTrainable("*[0]", false);
  EXPECT_EQ(namesWith(graph, Training::Frozen), "own[0]");
  expectRefusals({{[&] { graph.setTrainable("w*", true); }, "a name like 'w*'"},
                  {[&] { graph.setTrainable("w", true); }, "no variable 'w'"},
                  {[&] { graph.setTrainable("y", true); }, "no float array"},
                  {[&] { graph.setTrainable("last", true); }, "no float array"}});
}

TEST_F(ExportedNet, IsDescribedInThreeLists) {
  graph.save(folder.path / "net.fb");
  EXPECT_THAT(Graph::describe(folder.path / "net.fb"),
              testing::HasSubstr(
                  "Weights that train, 8 elements:\n  v.norm1  float32[2]\n  m  float32[2,2]\n  v.norm2  float32[2]\n"
                  "Frozen arrays, 1 elements:\n  scale  float32[]\n"
                  "Undecided arrays, 4 elements:\n  v.mean  float32[2]\n  v.mask  float32[2]\n"));
}

}  // namespace
}  // namespace sd::test
