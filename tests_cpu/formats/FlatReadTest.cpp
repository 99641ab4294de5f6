// Reading SameDiff's files, whole or damaged, and executeFlatGraph.
#include <NativeOps.h>

#include <cmath>

#include "formats/FlatFiles.h"
#include "support/Calls.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

using graph::Graph;
using Change = std::function<void(FlatFile&)>;

NDArray outputOf(const FlatFile& file, const std::string& name = "z") {
  return Graph::fromBytes(file.bytes()).prepare({.outputs = {name}}).run().outputs.at(name);
}

Change scalarNode(OpType type, Long number, const char* scalar, DataType result = DataType::FLOAT32) {
  return [=](FlatFile& file) { file.node(3, "z", type, number, {1}, result).scalar = flatArray(parse(scalar)); };
}

Change plainNode(OpType type, Long number, const std::vector<int>& inputs, DataType result = DataType::FLOAT32) {
  return [=](FlatFile& file) { file.node(3, "z", type, number, inputs, result); };
}

TEST(FlatRead, SavesTheStepsOfAForeignOpOnlyIfSomethingNewReadsThem) {
  FlatFile file = twoConstants();
  file.variables[0]->variabletype = VarType::VARIABLE;
  file.custom(3, "z", "mean_sqerr_loss", {1, 2, 2}).extraInteger = {2};
  Graph graph = Graph::fromBytes(file.bytes());
  const Bytes untouched = graph.toBytes();
  EXPECT_EQ(unpack<FlatGraph>(untouched.data(), untouched.size())->nodes.size(), 1);
  graph["z"].differentiate(graph["x"]).rename("dx");
  const auto results = Graph::fromBytes(graph.toBytes()).prepare({.outputs = {"z", "dx"}}).run().outputs;
  EXPECT_TRUE(matches(results.at("z"), "float32[] 2.25"));
  EXPECT_TRUE(matches(results.at("dx"), "float32[2,2] -0.8 0.3 0.8 0.7", 1));
}

TEST(FlatRead, RefusesAForeignOpThatLacksAPart) {
  FlatFile file = twoConstants();
  FlatNodeT& node = file.custom(3, "z", "huber_loss", {1, 2});
  EXPECT_THAT([&] { outputOf(file); }, refusesWith("takes 3 inputs, but got 2"));
  node.inputPaired.push_back(pairOf(2));
  EXPECT_THAT([&] { outputOf(file); }, refusesWith("it lacks T argument 0"));
  node.extraParams = {1};
  node.extraInteger = {4};
  EXPECT_THAT([&] { outputOf(file); }, refusesWith("there is no loss reduction 4"));
}

TEST(FlatRead, RefusesAnUnlistedOpWhoseGradientHasAnotherShape) {
  for (const std::string op : {"standardize_dx", "rms_norm_dx", "gather_bp", "gather_elements_bp"}) {
    FlatFile file = twoConstants();
    file.constant(4, "indices", parse("int64[2,2] 0"));
    FlatNodeT& node = file.custom(3, "z", op.c_str(), {1, 2});
    if (op.starts_with("gather")) node.inputPaired.push_back(pairOf(4));
    node.extraInteger = {1};
    node.properties.emplace_back(std::make_unique<FlatPropertiesT>())->name = "sdopsBuiltIn";
    EXPECT_THAT([&] { outputOf(file); }, refusesWith("the upstream gradient has shape [2]")) << op;
  }
}

TEST(FlatRead, RunsEachKindOfNode) {
  const std::vector<std::pair<Change, std::string>> cases{
      {scalarNode(OpType::SCALAR, 31, "float32[] 2"), "float32[2,2] 1 4 9 16"},
      {scalarNode(OpType::SCALAR, 45, "float64[1] 2"), "float32[2,2] 2 4 8 16"},
      {scalarNode(OpType::SCALAR, 32, "float32[] 2"), "float32[2,2] 2 4 6 8"},
      {scalarNode(OpType::SCALAR, 5, "int32[] 1"), "float32[2,2] 0 -1 -2 -3"},
      {scalarNode(OpType::SCALAR, 18, "float32[] -3"), "float32[2,2] 1 2 0 1"},
      {scalarNode(OpType::SCALAR, 26, "float32[] 0"), "float32[2,2] 0"},
      {scalarNode(OpType::SCALAR, 3, "float32[] 2", DataType::INT64), "int64[2,2] 0 1 1 2"},
      {scalarNode(OpType::SCALAR_BOOL, 1, "float32[] 2", DataType::BOOL), "bool[2,2] 0 0 1 1"},
      {plainNode(OpType::PAIRWISE, 4, {1, 1}), "float32[2,2] 1 4 27 256"},
      {plainNode(OpType::TRANSFORM_SAME, 4, {1, 1}), "float32[2,2] 1 4 27 256"},
      {plainNode(OpType::PAIRWISE_BOOL, 9, {1, 1}, DataType::BOOL), "bool[2,2] 0"},
      {plainNode(OpType::TRANSFORM_SAME, 3, {2}), "float32[2] -2 -0.5"},
      {plainNode(OpType::TRANSFORM_SAME, 12, {2}, DataType::INHERIT), "float32[2] 4 0.25"},
      {plainNode(OpType::TRANSFORM_FLOAT, 1, {1}, DataType::INT8), "int8[2,2] 1 1 1 2"},
      {plainNode(OpType::TRANSFORM_STRICT, 23, {2}, DataType::UINT8), "uint8[2] 7 1"},
      {plainNode(OpType::REDUCE_SAME, 0, {1}), "float32[] 10"},
      {[](auto& file) { file.node(3, "z", OpType::REDUCE_FLOAT, 0, {1}).dimensions = {2147483647}; }, "float32[] 2.5"},
      {[](auto& file) {
         FlatNodeT& node = file.node(3, "z", OpType::REDUCE_SAME, 0, {1});
         node.dimensions = {1};
         node.extraBools = {1, 1};
       },
       "float32[2,1] 3 7"},
      {[](auto& file) {
         file.constant(4, "axes", parse("int32[1] 0"));
         FlatPropertiesT& keep = *file.node(3, "z", OpType::REDUCE_SAME, 0, {1, 4})
                                      .properties.emplace_back(std::make_unique<FlatPropertiesT>());
         keep.name = "keepDims";
         keep.b = {1};
       },
       "float32[1,2] 4 6"},
      {[](auto& file) {
         file.custom(4, "product", "multiply", {1, 2});
         file.custom(3, "z", "cast", {4}, DataType::INT16).extraInteger = {8};
       },
       "int16[2,2] 2 1 6 2"},
      {[](auto& file) {
         file.custom(3, "z", "realdiv", {1, 2}, DataType::INT32);
       },
       "int32[2,2] 0 4 1 8"},
      {[](auto& file) { file.custom(3, "z", "noop", {}, DataType::BOOL); }, "bool[] 1"},
      {[](auto& file) {
         file.custom(3, "first", "identity_n", {1, 2});
         file.variable(3, "z", VarType::ARRAY, DataType::FLOAT32, 1);
       },
       "float32[2] 2 0.5"},
      {[](auto& file) {
         file.custom(3, "z", "add", {}).input = {2, 2};
         file.variables.pop_back();
         file.variable(4, "a string that nothing reads", VarType::CONSTANT, DataType{50});
       },
       "float32[2] 4 1"},
  };
  for (const auto& [change, expected] : cases) {
    FlatFile file = twoConstants();
    change(file);
    EXPECT_TRUE(matches(outputOf(file), expected)) << expected;
  }
}

TEST(FlatRead, TakesArraysOfEveryType) {
  for (const DataType type : kAllDataTypes) {
    for (const NDArray& array : {arrayOf(type, {2, 3}, {0, 1, 100, 3}), arrayOf(type, {}, {1}),
                                 arrayOf(type, {0, 3}, {0}), NDArray::uninitialized(ShapeInfo::shapeless(type))}) {
      FlatFile file;
      file.constant(1, "z", array);
      EXPECT_TRUE(matches(outputOf(file), array));
      EXPECT_EQ(Graph::fromBytes(Graph::fromBytes(file.bytes()).toBytes())["z"].value().toVector<int>(),
                array.toVector<int>());
    }
  }
}

TEST(FlatRead, DifferentiatesLegacyNodes) {
  FlatFile file = twoConstants();
  scalarNode(OpType::SCALAR, 31, "float32[] 3")(file);
  file.node(4, "rest", OpType::SCALAR, 18, {3}).scalar = flatArray(parse("float32[] 5"));
  file.node(5, "loss", OpType::REDUCE_FLOAT, 0, {4});
  file.lossVariables = {"loss"};
  EXPECT_TRUE(matches(Graph::fromBytes(file.bytes()).prepare({.gradients = {"x"}}).run().gradients.at("x"),
                      "float32[2,2] 0.75 3 6.75 12"));
}

TEST(FlatRead, LeavesOutOnlyWhatNeedsSomethingUnsupported) {
  FlatFile file = twoConstants();
  file.custom(3, "z", "add", {1, 2});
  file.node(4, "loop", OpType::LOGIC, 60, {1, 5}).opName = "merge";
  file.custom(5, "body", "add", {4, 2});
  file.custom(6, "after", "add", {1, 2}).controlDeps = {"loop"};
  file.constant(7, "text", parse("int8[2] 7")).ndarray->dtype = 50;
  file.custom(8, "copy", "identity", {7});
  const Graph loaded = Graph::fromBytes(file.bytes());
  const Bytes saved = loaded.toBytes();
  EXPECT_EQ(unpack<FlatGraph>(saved.data(), saved.size())->nodes.size(), 5);
  for (const Graph& graph : {loaded, Graph::fromBytes(saved)}) {
    EXPECT_TRUE(matches(graph.prepare({{"z"}}).run().outputs.at("z"), "float32[2,2] 3 2.5 5 4.5"));
    expectRefusals({{[&] { graph["body"]; }, "'body' needs what is unsupported: merge (control flow)"},
                    {[&] { graph.prepare({{"after"}}); }, "merge (control flow)"},
                    {[&] { graph["copy"]; }, "a read of 'text' (type 50)"},
                    {[&] { graph.outputs(); }, "needs what is unsupported"}});
  }
  EXPECT_EQ(executeFlatGraphSized(nullptr, saved.data(), std::ssize(saved)), nullptr);
  EXPECT_THAT(lastErrorMessage(), testing::HasSubstr("(type 50), merge (control flow)"));
  file.lossVariables = {"z", "body"};
  EXPECT_THAT([&] { Graph::fromBytes(file.bytes()); }, refusesWith("(type 50), merge (control flow)"));
}

TEST(FlatRead, NamesWhatIsWrong) {
  const std::vector<std::pair<Change, std::string>> cases{
      {[](auto& file) {
         file.custom(3, "a", "custom", {1});
         file.custom(4, "b", "custom", {1});
         file.node(5, "c", OpType::LOGIC, 30, {1}).opName = "switch";
         file.node(6, "d", OpType::TRANSFORM_STRICT, 999, {1}).opName = "later";
         file.node(7, "e", OpType::SCALAR, 1000, {1});
       },
       "unsupported ops: (SCALAR 1000), custom, later (TRANSFORM_STRICT 999), switch (control flow)"},
      {[](auto& file) {
         file.custom(3, "z", "add", {1, 3});
       },
       "a cycle, on which node 'z' depends"},
      {[](auto& file) {
         file.custom(3, "z", "add", {1, 9});
       },
       "node 'z': its input 9:0 is missing"},
      {[](auto& file) { file.custom(3, "z", "add", {1}); }, "node 'z': add(float32[2,2]): takes 2 inputs"},
      {plainNode(OpType::SCALAR, 31, {1}), "node 'z': it lacks an operand"},
      {plainNode(OpType::PAIRWISE, 4, {1}), "it lacks an operand"},
      {scalarNode(OpType::SCALAR, 31, "float32[2] 1"), "its scalar"},
      {plainNode(OpType::TRANSFORM_SAME, 3, {1}, DataType{50}), "unsupported data type number 50"},
      {[](auto& file) {
         file.variable(4, "p", VarType::PLACEHOLDER, DataType::FLOAT32);
         file.custom(3, "z", "add", {1, 4});
       },
       "the placeholder 'p' has no array"},
      {[](auto& file) {
         file.variables[0]->ndarray = nullptr;
         file.custom(3, "z", "add", {1, 2});
       },
       "its input 'x' is missing"},
      {[](auto& file) { file.variables[0]->ndarray->buffer.pop_back(); },
       "variable 'x': it has 15 bytes, but float32[2,2] takes 16"},
      {[](auto& file) { file.variables[0]->ndarray->shape[1] = Long{1} << 50; }, "it has 16 bytes, but"},
      {[](auto& file) { file.variables[0]->ndarray->shape[1] = -2; }, "negative extent"},
      {[](auto& file) { file.variables[0]->ndarray->shape[0] = 5; }, "is no shapeInfo"},
      {[](auto& file) { file.variables[0]->id = nullptr; }, "variable 'x' has no id"},
      {[](auto& file) { file.variables[0]->id->first = 2; }, "two variables have the id 2:0"},
      {[](auto& file) { file.variables[0]->name = "y"; }, "two variables have the name 'y'"},
      {[](auto& file) { file.lossVariables = {"lost"}; }, "a loss: the graph has no variable 'lost'"},
  };
  for (const auto& [change, cause] : cases) {
    FlatFile file = twoConstants();
    change(file);
    EXPECT_THAT([&] { outputOf(file); }, refusesWith(cause));
  }
}

TEST(FlatRead, RefusesASmallFileThatRefersToAHugeOne) {
  flatbuffers::FlatBufferBuilder builder;
  const auto text = builder.CreateString("s");
  const auto texts = builder.CreateVector(std::vector(200000, text));
  UpdaterStateBuilder state(builder);
  state.add_updaterStateKeys(texts);
  const auto states = builder.CreateVector(std::vector(200000, state.Finish()));
  FlatGraphBuilder root(builder);
  root.add_updaterState(states);
  builder.Finish(root.Finish());
  EXPECT_THAT(
      [&] {
        Graph::fromBytes({builder.GetBufferPointer(), builder.GetSize()});
      },
      refusesWith("refers to over 8 times its size"));
}

using Wrapper = std::unique_ptr<OpaqueResultWrapper, void (*)(Nd4jPointer)>;

Wrapper executed(const Bytes& bytes) {
  return {executeFlatGraphSized(nullptr, bytes.data(), static_cast<Long>(bytes.size())), &deleteResultWrapper};
}

FlatFile smallChain() {
  FlatFile file = twoConstants();
  file.id = 42;
  file.custom(3, "product", "multiply", {1, 2});
  file.node(4, "z", OpType::SCALAR, 31, {3}).scalar = flatArray(parse("float32[] 2"));
  return file;
}

TEST(FlatRead, ACutFileIsRefusedAndADamagedOneDoesNoHarm) {
  const Bytes whole = smallChain().bytes();
  // Only padding follows the last byte that counts.
  for (size_t length = 1; length + 8 < whole.size(); ++length) {
    EXPECT_EQ(executed(Bytes(whole.begin(), whole.begin() + static_cast<Long>(length))), nullptr) << length;
    EXPECT_THAT(lastErrorMessage(), testing::HasSubstr("cut or corrupt"));
  }
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    Bytes damaged = whole;
    for (int i = 0; i < 2; ++i)
      damaged[random.between(0, static_cast<Long>(whole.size()) - 1)] = random.pick({0, 1, 4, 12, 127, 255});
    if (executed(damaged) != nullptr) continue;
    ++refused;
    ASSERT_STRNE(lastErrorMessage(), "");
  }
  EXPECT_GT(refused, 1000);
}

TEST(ExecuteFlatGraph, GivesTheVariablesOfItsOutputModeAndATimeForEachNode) {
  const std::vector<std::pair<OutputMode, std::vector<std::string>>> cases{
      {OutputMode::IMPLICIT, {"z"}},
      {OutputMode::EXPLICIT, {"product"}},
      {OutputMode::EXPLICIT_AND_IMPLICIT, {"product", "z"}},
      {OutputMode::VARIABLE_SPACE, {"x", "y", "product", "z"}},
  };
  for (const auto& [mode, expected] : cases) {
    FlatFile file = smallChain();
    file.outputs.push_back(pairOf(3));
    file.configuration = std::make_unique<FlatConfigurationT>();
    file.configuration->outputMode = mode;
    Bytes bytes = file.bytes();
    Bytes shifted = bytes;
    shifted.insert(shifted.begin(), 0);
    for (OpaqueResultWrapper* handle : {executeFlatGraph(nullptr, bytes.data()),
                                        executeFlatGraphSized(nullptr, &shifted[1], static_cast<Long>(bytes.size()))}) {
      const Wrapper wrapper(handle, &deleteResultWrapper);
      ASSERT_NE(wrapper, nullptr) << lastErrorMessage();
      const auto result = unpack<FlatResult>(getResultWrapperPointer(handle), getResultWrapperSize(handle));
      EXPECT_EQ(result->id, 42);
      EXPECT_EQ(result->timing.size(), 2);
      std::vector<std::string> names;
      for (const auto& variable : result->variables) names.push_back(variable->name);
      ASSERT_EQ(names, expected);
      const FlatVariableT& last = *result->variables.back();
      const std::vector<Long> shape(last.ndarray->shape.begin(), last.ndarray->shape.end());
      EXPECT_EQ(last.id->first, last.name == "z" ? 4 : 3);
      EXPECT_TRUE(matches(NDArray(last.ndarray->buffer.data(), shape.data()),
                          last.name == "z" ? "float32[2,2] 4 1 36 4" : "float32[2,2] 2 1 6 2"));
    }
  }
  EXPECT_EQ(executeFlatGraph(nullptr, nullptr), nullptr);
  EXPECT_EQ(executeFlatGraphSized(nullptr, "", -1), nullptr);
  EXPECT_THAT(lastErrorMessage(), testing::HasSubstr("bytes, not -1"));
}

}  // namespace
}  // namespace sd::test
