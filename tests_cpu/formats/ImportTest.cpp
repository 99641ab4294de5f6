// Whole models: their names, weights and files, and what is refused.
#include <SdGraph.h>

#include <fstream>
#include <sstream>

#include "support/Calls.h"
#include "support/Models.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

using graph::FileFormat;
using graph::Graph;
using graph::VariableType;
using testing::ElementsAre;
using testing::HasSubstr;

/// y = 2 (x w + b)
Model dense(Model model) {
  model.input("x", kFloat, Extents{-1, 2}).stored("w", "float32[2,1] 1 2").stored("b", "float32[1] 3");
  model.stored("two", "float32[] 2").node("MatMul", {"x", "w"}, {"xw"}).node("Add", {"xw", "b"}, {"sum"});
  return model.node("Mul", {"sum", "two"}, {"y"}).output("y");
}

NDArray outputOf(const Graph& graph, const std::string& x = "float32[1,2] 1 1") {
  return graph.prepare({{"y"}}).run({{"x", parse(x)}}).outputs.at("y");
}

std::function<void()> loading(const Model& model) {
  return [model] { model.load(); };
}

TEST(Import, OfAFlattenKeepsTheKnownLengthOfItsRows) {
  Model model = Model::onnx();
  model.input("x", DataType::FLOAT32, Extents{-1, 4, 3, 1}).node("Flatten", {"x"}, {"z"});
  EXPECT_EQ(model.load()["z"].extents(), (Extents{-1, 12}));
}

TEST(Import, GivesAnOrdinaryGraph) {
  for (const Model& model : {dense(Model::onnx()), dense(Model::tensorFlow())}) {
    Graph graph = model.load();
    graph.setLosses({graph["y"].square().name()});
    graph["w"].value() += 1;
    for (const Graph& each : {graph, Graph::fromBytes(graph.toBytes())}) {
      EXPECT_THAT(namesOf(each.inputs()), ElementsAre("x"));
      EXPECT_THAT(namesOf(each.outputs()), ElementsAre("y"));
      EXPECT_THAT(namesOf(each.variables(), VariableType::Variable), ElementsAre("w", "b"));
      EXPECT_EQ(each["y"].extents(), Extents({-1, 1}));
      const auto gradients =
          each.prepare({{}, {"w", "two", "xw"}}).run({{"x", parse("float32[2,2] 1 0 0 1")}}).gradients;
      EXPECT_TRUE(matches(gradients.at("w"), "float32[2,1] 40 48"));
      EXPECT_TRUE(matches(gradients.at("two"), "float32[] 244"));
      EXPECT_TRUE(matches(gradients.at("xw"), "float32[2,1] 40 48"));
    }
  }
}

TEST(Import, GoesByTheExtension) {
  const Folder folder;
  for (const auto& [name, model] : {std::pair("a.ONNX", Model::onnx()), std::pair("a.Pb", Model::tensorFlow())}) {
    const Graph graph = Graph::load(folder.write(name, dense(model).bytes()));
    EXPECT_TRUE(matches(outputOf(graph), "float32[1,1] 12"));
    EXPECT_THROW(Graph::load(folder.write("a.bin", dense(model).bytes())), Error);
  }
  const std::string released = contentsOf(SD_SOURCE_FOLDER "/tests_cpu/release_0_1/stored/model.fb");
  for (const char* name : {"old.onnx", "old.pb"})
    EXPECT_EQ(Graph::load(folder.write(name, released)).toBytes(),
              graphOf(released, FileFormat::FlatBuffers).toBytes());
}

TEST(Import, NoSaveReplacesAFileOfAnotherFormat) {
  namespace fs = std::filesystem;
  const Folder folder;
  const std::string bytes = dense(Model::onnx()).bytes();
  const Graph graph = Graph::load(folder.write("a.onnx", bytes));
  folder.write("blob", bytes);
  fs::create_symlink("a.onnx", folder.path / "link");
  fs::create_symlink("blob", folder.path / "cached.onnx");
  fs::create_symlink("cached.onnx", folder.path / "chain");
  SdGraph* handle = sdGraphCreate();
  for (const char* name : {"a.onnx", "new.ONNX", "new.pB", ".onnx", "link", "cached.onnx", "chain"}) {
    const fs::path file = folder.path / name;
    expectRefusals({{[&] { saveNpy(file, parse("int8[] 1")); }, "but this would be a NumPy array"}});
  }
  for (const char* name : {"new.pB", "link", "chain"}) {
    const fs::path file = folder.path / name;
    expectRefusals({{[&] { graph.save(file); }, "but this would be a SameDiff file. Use a name that ends in .fb"}});
    EXPECT_NE(sdGraphSave(handle, file.c_str()), 0);
  }
  sdGraphDelete(handle);
  expectRefusals({{[&] { saveNpy(folder.path / "a.fb", parse("int8[] 1")); }, ".fb stands for a SameDiff file"},
                  {[&] { graph.save(folder.path / "a.npy"); }, ".npy stands for a NumPy array"}});
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path), {}), 5);
  for (const char* name : {"a.onnx", "blob"}) EXPECT_EQ(contentsOf(folder.path / name), bytes);
  graph.save(folder.path / "a.onnx.fb");
  EXPECT_TRUE(matches(outputOf(Graph::load(folder.path / "a.onnx.fb")), "float32[1,1] 12"));
}

TEST(Import, ReadsAStreamOfAnyLength) {
  Model model = dense(Model::onnx());
  std::istringstream small(model.bytes());
  EXPECT_TRUE(matches(outputOf(Graph::load(small, graph::FileFormat::Onnx)), "float32[1,1] 12"));
  std::istringstream large(model.stored("table", "float32[700001] 1 2 3").bytes());
  EXPECT_TRUE(matches(Graph::load(large, graph::FileFormat::Onnx)["table"].value(), "float32[700001] 1 2 3"));
  std::istringstream cut(model.bytes().substr(0, 1 << 20));
  std::ifstream missing(Folder().path / "none");
  expectRefusals({{[&] { Graph::load(cut, graph::FileFormat::Onnx); }, "cut short"},
                  {[&] { Graph::load(missing, graph::FileFormat::Onnx); }, "cannot read the stream"}});
}

TEST(Import, RunsASpeltOutNormOfSixteenBitFloatsInFloat32) {
  const Attributes last{{"axes", Extents{-1}}};
  Model model = Model::onnx(14);
  model.input("x", DataType::HALF, Extents{-1, 4}).stored("two", "float16[] 2").stored("one", "float16[] 1");
  model.stored("epsilon", "float16[] 1e-5").node("ReduceMean", {"x"}, {"mean"}, last).node("Sub", {"x", "mean"}, {"d"});
  model.node("Pow", {"d", "two"}, {"d2"}).node("ReduceMean", {"d2"}, {"v"}, last).node("Add", {"v", "epsilon"}, {"s"});
  model.node("Sqrt", {"s"}, {"r"}).node("Div", {"d", "r"}, {"y"});
  model.node("Pow", {"x", "two"}, {"x2"}).node("ReduceMean", {"x2"}, {"m"}, last).node("Add", {"m", "epsilon"}, {"t"});
  model.node("Sqrt", {"t"}, {"q"}).node("Div", {"one", "q"}, {"scale"}).node("Mul", {"x", "scale"}, {"rms"});
  for (const Graph& graph : {model.load(), Graph::fromBytes(model.load().toBytes())}) {
    const auto results = graph.prepare({{"y", "rms", "m"}}).run({{"x", parse("float16[1,4] 500 2 -1 0")}}).outputs;
    EXPECT_TRUE(matches(results.at("y"), "float16[1,4] 1.73203 -0.56964 -0.58350 -0.57888", 1));
    EXPECT_TRUE(matches(results.at("rms"), "float16[1,4] 1.99998 0.0079999 -0.00399996 0", 1));
    EXPECT_TRUE(matches(results.at("m"), "float16[1,1] inf"));
  }
}

TEST(Import, KeepsRunningStatisticsConstant) {
  Model onnx = Model::onnx();
  Model frozen = Model::tensorFlow();
  for (Model* model : {&onnx, &frozen}) {
    model->input("x", kFloat, Extents{-1, 2});
    for (const char* name : {"gain", "bias", "mean", "variance"}) model->stored(name, "float32[2] 1 4");
    model->stored("two", "int64[1] 2")
        .node("Identity", {"variance"}, {"same"})
        .node("Reshape", {"same", "two"}, {"read"});
  }
  onnx.node("BatchNormalization", {"x", "gain", "bias", "mean", "read"}, {"y"}, {{"epsilon", 0.0}});
  frozen.stored("epsilon", "float32[] 0").node("AddV2", {"read", "epsilon"}, {"a"}).node("Rsqrt", {"a"}, {"r"});
  frozen.node("Mul", {"r", "gain"}, {"s"}).node("Mul", {"mean", "s"}, {"m"}).node("Sub", {"bias", "m"}, {"d"});
  frozen.node("Mul", {"x", "s"}, {"p"}).node("AddV2", {"p", "d"}, {"y"});
  for (const Graph& graph : {onnx.load(), frozen.load()}) {
    EXPECT_THAT(namesOf(graph.variables(), VariableType::Variable), ElementsAre("gain", "bias"));
    const auto step = graph.prepare({{}, {"mean"}, {"y"}});
    EXPECT_TRUE(matches(step.run({{"x", parse("float32[1,2] 0")}}).gradients.at("mean"), "float32[2] -1 -2"));
  }
}

TEST(Import, TakesDefaultsControlInputsAndAnyOrder) {
  Model frozen = Model::tensorFlow();
  frozen.node("Neg", {"x:0", "^nothing"}, {"y"}).node("NoOp", {}, {"nothing"});
  frozen.node("PlaceholderWithDefault", {"c"}, {"x"}, {{"dtype", DataType::INT32}}).stored("c", "int32[] 4");
  Model onnx = Model::onnx();
  onnx.node("Neg", {"same"}, {"y"}).node("Identity", {"x"}, {"same"}).output("y");
  onnx.stored("x", "int32[] 4").input("x", DataType::INT32, Extents());
  for (const Graph& graph : {frozen.load(), onnx.load()}) {
    EXPECT_TRUE(graph.inputs().empty());
    EXPECT_THAT(namesOf(graph.outputs()), ElementsAre("y"));
    EXPECT_TRUE(matches(graph.prepare({{"y"}}).run().outputs.at("y"), "int32[] -4"));
    EXPECT_TRUE(matches(outputOf(graph, "int32[] 5"), "int32[] -5"));
  }
}

TEST(Import, LetsADefaultHaveOpenExtents) {
  Model model = Model::onnx();
  model.stored("x", "float32[1] 4").input("x", kFloat, Extents{-1}).node("Neg", {"x"}, {"y"});
  EXPECT_TRUE(matches(outputOf(Graph::fromBytes(model.load().toBytes()), "float32[2] 1 2"), "float32[2] -1 -2"));
}

TEST(Import, DoesNotRelyOnDeclaredExtents) {
  Model model = Model::onnx();
  model.input("x", kFloat, Extents{-1, 1}).node("Relu", {"x"}, {"y"}).output("y", Extents{1, 1});
  model.stored("w", "float32[2,1] 3 4")
      .stored("b", "float32[1] 1")
      .node("Gemm", {"y", "w", "b"}, {"dense"}, {{"transA", 1}});
  const auto step = model.load().prepare({{}, {"x"}, {"dense"}});
  EXPECT_TRUE(matches(step.run({{"x", parse("float32[2,1] 1")}}).gradients.at("x"), "float32[2,1] 3 4"));
  EXPECT_THAT([&] { step.run({{"x", parse("float32[3,1] 1")}}); }, refusesWith("node 'dense_"));
}

TEST(Import, ListsEachOutputOfALastNode) {
  Model model = dense(Model::tensorFlow());
  model.node("Unpack", {"x"}, {"columns"}, {{"num", 2}, {"axis", 1}});
  EXPECT_THAT(namesOf(model.load().outputs()), ElementsAre("y", "columns", "columns:1"));
}

TEST(Import, KeepsDeclaredExtentsAndTheFilesNames) {
  Model model = Model::onnx();
  model.input("x", kFloat, std::nullopt)
      .node("HardSwish", {"x"}, {"h"})
      .node("Neg", {"h"}, {"h_2"})
      .node("Identity", {"h_2"}, {"y"});
  const Graph graph = model.output("y", Extents{-1, 2}).load();
  EXPECT_EQ(graph["x"].extents(), std::nullopt);
  EXPECT_EQ(Graph::fromBytes(graph.toBytes())["y"].extents(), Extents({-1, 2}));
  EXPECT_TRUE(matches(outputOf(graph, "float32[1,2] 3 6"), "float32[1,2] -3 -6"));
}

std::string frozenConstant(const Extents& extents, Long type, const std::string& elements) {
  std::string shape;
  for (const Long extent : extents) shape += bytesField(2, integerField(1, extent));
  const std::string tensor = integerField(1, type) + bytesField(2, shape) + elements;
  const std::string value = bytesField(1, "value") + bytesField(2, bytesField(8, tensor));
  return bytesField(1, bytesField(1, "c") + bytesField(2, "Const") + bytesField(5, value));
}

std::string initializer(const Extents& extents, Long type, const std::string& elements) {
  std::string fields = bytesField(8, "c") + integerField(2, type) + elements;
  for (const Long extent : extents) fields += integerField(1, extent);
  return bytesField(5, fields);
}

TEST(Import, ReadsElementsFromEachField) {
  const std::string floats = bytesOf(parse("float32[2] 1 2"));
  const std::vector<std::pair<Model, std::string>> cases{
      {Model::onnx().with(initializer({2}, 1, bytesField(4, floats))), "float32[2] 1 2"},
      {Model::onnx().with(initializer({}, 11, bytesField(10, bytesOf(parse("float64[] 0.1"))))), "float64[] 0.1"},
      {Model::onnx().with(initializer({2}, 3, integerField(5, -3) + integerField(5, 4))), "int8[2] -3 4"},
      {Model::onnx().with(initializer({1}, 10, bytesField(5, "\x80\x78"))), "float16[1] 1"},
      {Model::onnx().with(initializer({1}, 13, integerField(11, -1))), "uint64[1] 18446744073709551615"},
      {Model::tensorFlow().with(frozenConstant({2, 2}, 1, bytesField(5, floats))), "float32[2,2] 1 2 2 2"},
      {Model::tensorFlow().with(frozenConstant({3}, 9, "")), "int64[3] 0"},
      {Model::tensorFlow().with(frozenConstant({2}, 10, integerField(11, 1))), "bool[2] 1"},
  };
  for (const auto& [model, expected] : cases) EXPECT_TRUE(matches(model.load()["c"].value(), expected));
}

TEST(Import, ReadsLargeArraysFromAFileWhole) {
  const Folder folder;
  const std::string large = "int32[700001] 1 2 3 4 5 6 7";
  for (auto [name, model] : {std::pair("a.onnx", Model::onnx()), std::pair("a.pb", Model::tensorFlow())}) {
    const Graph graph = Graph::load(folder.write(name, model.stored("a", large).stored("b", large).bytes()));
    for (const char* array : {"a", "b"}) EXPECT_EQ(bytesOf(graph[array].value()), bytesOf(parse(large)));
  }
}

TEST(Import, ListsAllThatIsUnsupportedAtOnce) {
  Model onnx = dense(Model::onnx(27));
  onnx.node("DeformConv", {"y", "w"}, {"a"})
      .node("MelWeightMatrix", {"a"}, {"b2"})
      .node("Relu", {"b2"}, {"c"}, {{"odd", 1}});
  onnx.node("Gelu", {"y"}, {"d"}, {{"approximate", "fast\n"}}).input("text", DataType::ANY, {});
  onnx.input("mode", DataType::BOOL, Extents()).node("Dropout", {"a", "", "mode"}, {"e"});
  onnx.node("BatchNormalization", {"a", "b", "b", "b", "b"}, {"f", "running"});
  onnx.node("com.vendor.Relu", {}, {});
  expectRefusals(
      {{loading(onnx),
        "unsupported: a Dropout whose training_mode or ratio is no constant, output 1 of BatchNormalization, "
        "the attribute approximate=fast\\x0a of Gelu, the attribute "
        "odd of Relu, the op DeformConv, the op MelWeightMatrix, the op com.vendor.Relu, the opset 27 (7 to 26 load), "
        "the "
        "type string"}});
  Model frozen = Model::tensorFlow();
  frozen.node("Merge", {"next"}, {"m"}).node("Neg", {"m:1"}, {"next"}, {{"T", DataType::ANY}});
  frozen.node("GatherV2", {"m", "m", "m"}, {"g"}, {{"batch_dims", 1}});
  expectRefusals({{loading(frozen), "the attribute batch_dims=1 of GatherV2, the op Merge, the type string"}});
  const Folder folder;
  const std::string text = Graph::describe(folder.write("a.onnx", onnx.bytes()));
  for (const char* part : {"  x  float32[-1,2]\n", "Outputs:\n  y\n", "Undecided arrays, 3 elements:\n  w",
                           "  DeformConv  1\n", "Unsupported:\n  a Dropout"})
    EXPECT_THAT(text, HasSubstr(part));
}

TEST(Import, LeavesOutOnlyWhatNeedsSomethingUnsupported) {
  const Folder folder;
  for (Model model : {dense(Model::onnx()), dense(Model::tensorFlow())}) {
    model.node("Neg", {"y"}, {"kept"}).output("kept").input("text", DataType::ANY, {});
    model.node("DeformConv", {"y", "w"}, {"a"})
        .node("Relu", {"a"}, {"b2"})
        .node("Hash", {"text", "b2"}, {"c"})
        .output("c");
    const Graph imported = model.load();
    imported["kept"].square().rename("added");
    const Graph reloaded = Graph::fromBytes(imported.toBytes());
    reloaded.save(folder.path / "a.fb");
    for (Graph graph : {imported, reloaded, Graph::load(folder.path / "a.fb")}) {
      EXPECT_THAT(namesOf(graph.inputs()), ElementsAre("x"));
      const auto results = graph.prepare({{"added"}, {"b"}, {"y"}}).run({{"x", parse("float32[1,2] 1 1")}});
      EXPECT_TRUE(matches(results.outputs.at("added"), "float32[1,1] 144"));
      EXPECT_TRUE(matches(results.gradients.at("b"), "float32[1] 2"));
      expectRefusals({
          {[&] { graph["b2"]; }, "'b2' needs what is unsupported: the op DeformConv"},
          {[&] { graph["text"]; }, "'text' needs what is unsupported: the type string"},
          {[&] {
             graph.prepare({{"y", "a:1"}});
           },
           "the op DeformConv"},
          {[&] {
             graph.prepare({{}, {"w"}, {"a"}});
           },
           "the op DeformConv"},
          {[&] { graph.outputs(); }, "'c' needs what is unsupported: the op DeformConv, the op Hash, the type string"},
          {[&] { graph["y"].neg().rename("c"); }, "already has a variable 'c'"},
      });
    }
    EXPECT_THAT(Graph::describe(folder.path / "a.fb"), HasSubstr("\n  c\n"));
    for (const auto& file : {folder.path / "a.fb", folder.write(model.isOnnx() ? "a.onnx" : "a.pb", model.bytes())})
      EXPECT_THAT(Graph::describe(file),
                  HasSubstr("Unsupported:\n  the op DeformConv\n  the op Hash\n  the type string\n"));
    expectRefusals({{loading(model.node("Neg", {"lost"}, {"p"})), "its input 'lost' is missing"}});
  }
}

TEST(Import, LoadsIfAnyOutputIsLeft) {
  Model spare = dense(Model::onnx());
  spare.node("DeformConv", {"y", "w"}, {"a"}).with(initializer({1}, 8, ""));
  EXPECT_THAT(namesOf(spare.load().outputs()), ElementsAre("y"));

  Model loop = dense(Model::tensorFlow());
  loop.node("Merge", {"x", "next"}, {"m"}).node("Neg", {"m"}, {"next"}).node("Abs", {"x", "^m"}, {"after"});
  EXPECT_TRUE(matches(outputOf(loop.load()), "float32[1,1] 12"));
  expectRefusals({{[&] { loop.load()["after"]; }, "the op Merge"}});

  Model none = dense(Model::tensorFlow());
  none.stored("stray", "int32[] 1").node("Dilation2D", {"y"}, {"a"}).node("Print", {"x"}, {"p"});
  expectRefusals({{loading(none), "the model needs what is unsupported: the op Dilation2D, the op Print"}});
}

TEST(Import, BoundsTheMessageOfAValueThatNeedsVeryMany) {
  Model model = dense(Model::onnx());
  for (int i = 0; i < 3000; ++i)
    model.node("Op" + std::to_string(i), {i == 0 ? "y" : std::to_string(i - 1)}, {std::to_string(i)});
  const Graph graph = model.load();
  expectRefusals({{[&] { graph["1"]; }, ": the op Op0, the op Op1"}, {[&] { graph["2999"]; }, ", and more"}});
}

TEST(Import, RefusesWhatIsWrong) {
  const Long huge = Long{1} << 40;
  for (const Model& empty : {Model::onnx(), Model::tensorFlow()}) {
    expectRefusals({
        {loading(dense(empty).node("Neg", {"q"}, {"p"}).node("Neg", {"p"}, {"q"})), "a cycle, on which node 'p'"},
        {loading(dense(empty).node("Neg", {"lost"}, {"p"})), "node 'p' (Neg): its input 'lost' is missing"},
        {loading(dense(empty).node("Neg", {"x"}, {"w"})), "name 'w'"},
        {loading(dense(empty).node("Relu", {"x", "two"}, {"p"})), "takes 1 inputs, not 2"},
        {loading(dense(empty).node("MatMul", {"w", "w"}, {"p"})), "1 columns, but the right one has 2 rows"},
        {loading(dense(empty).node("LeakyRelu", {"x"}, {"p"}, {{"alpha", "much"}})), "alpha is of the wrong kind"},
        {loading(dense(empty).input("wide", kFloat, Extents(33, 1))), "'wide'"},
        {loading(dense(empty).input("vast", kFloat, Extents{huge, huge})), "'vast'"},
        {[&] { graphOf("", empty.format); }, "it is no "},
        {[&] { graphOf("version https://git-lfs.github.com/spec/v1", empty.format); }, "or in another format"},
    });
  }
  expectRefusals({
      {loading(dense(Model::onnx()).output("lost")), "no variable 'lost'"},
      {loading(dense(Model::onnx(6))), "the opset 6"},
      {loading(Model::onnx().with(initializer({huge}, 1, bytesField(9, "1234")))), "has 1 elements, but is float32["},
      {loading(Model::onnx().with(initializer({-1}, 1, ""))), "initializer 'c'"},
      {loading(Model::tensorFlow().with(frozenConstant({huge}, 1, ""))), "more than its files hold"},
      {loading(Model::tensorFlow().with(frozenConstant({2}, 1, bytesField(4, "1234")))), "has 1 elements"},
      {[] { graphOf("", FileFormat{7}); }, "no file format 7"},
  });
}

TEST(Import, SurvivesAnyCutOrChangedByte) {
  Random random(11);
  for (const Model& model : {dense(Model::onnx()), dense(Model::tensorFlow())}) {
    const std::string whole = model.bytes();
    size_t refused = 0;
    for (size_t at = 0; at < whole.size(); ++at) {
      std::string changed = whole;
      changed[at] = static_cast<char>(random.between(0, 255));
      for (const std::string& bytes : {whole.substr(0, at), changed}) {
        try {
          outputOf(graphOf(bytes, model.format));
        } catch (const Error&) {
          refused += bytes.size() < whole.size() ? 1 : 0;
        }
      }
    }
    // A GraphDef that ends after its last node is whole.
    EXPECT_EQ(refused, whole.size() - (model.isOnnx() ? 0 : 1));
  }
}

TEST(ExternalData, LoadsFromInsideTheFolderOnly) {
  const Folder folder;
  const std::string data = "skip" + bytesOf(parse("float32[2] 1 2"));
  folder.write("model/weights/data", data);
  folder.write("model-other/data", data);
  std::filesystem::create_symlink(folder.path / "model-other/data", folder.path / "model/link");
  std::filesystem::create_symlink("weights/data", folder.path / "model/inner");
  const auto modelWith = [](const std::string& location, const std::string& offset = "4", Long count = 2) {
    const auto entry = [](const char* key, const std::string& text) {
      return bytesField(13, bytesField(1, key) + bytesField(2, text));
    };
    return Model::onnx().with(
        initializer({count}, 1, integerField(14, 1) + entry("location", location) + entry("offset", offset)));
  };
  const auto load = [&](const Model& model) { return Graph::load(folder.write("model/a.onnx", model.bytes())); };
  for (const char* location : {"weights/data", "./weights/../inner"})
    EXPECT_TRUE(matches(load(modelWith(location))["c"].value(), "float32[2] 1 2"));
  expectRefusals({
      {[&] { load(modelWith("../model-other/data")); }, "inside the model's folder"},
      {[&] { load(modelWith("link")); }, "inside the model's folder"},
      {[&] { load(modelWith(folder.path / "model/inner")); }, "must be a relative path"},
      {[&] { load(modelWith("lost")); }, "No such file"},
      {[&] { load(modelWith("weights")); }, "cannot read"},
      {[&] { load(modelWith("inner", "5")); }, "is cut short"},
      {[&] { load(modelWith("inner", "-4")); }, "no number of bytes"},
      {[&] { load(modelWith("inner", "0", Long{1} << 40)); }, "is cut short"},
      {loading(modelWith("inner")), "load the model from a file"},
  });
}

TEST(ExternalData, LoadsThroughLinksIntoTheFolderOfTheModelsFile) {
  namespace fs = std::filesystem;
  const Folder folder;
  const fs::path snapshot = folder.path / "snapshots/main";
  fs::create_directories(snapshot);
  for (const char* name : {"blobs/2", "blobs-other/2", "secret"}) folder.write(name, bytesOf(parse("float32[2] 1 2")));
  fs::create_symlink("../../blobs/1", snapshot / "a.onnx");
  fs::create_symlink("../../blobs/2", snapshot / "data");
  fs::create_symlink("../../secret", snapshot / "leak");
  fs::create_symlink("../secret", folder.path / "blobs/3");
  const auto load = [&](const std::string& location) {
    const std::string place = bytesField(13, bytesField(1, "location") + bytesField(2, location));
    folder.write("blobs/1", Model::onnx().with(initializer({2}, 1, integerField(14, 1) + place)).bytes());
    return Graph::load(snapshot / "a.onnx");
  };
  for (const char* location : {"data", "2"}) EXPECT_TRUE(matches(load(location)["c"].value(), "float32[2] 1 2"));
  for (const char* location : {"leak", "3", "../secret", "../../secret", "../../blobs-other/2"})
    EXPECT_THAT([&] { load(location); }, refusesWith("inside the model's folder"));
}

TEST(Import, ServesC) {
  const std::string bytes = dense(Model::tensorFlow()).bytes();
  EXPECT_EQ(sdGraphFromBytesAs(bytes.data(), std::ssize(bytes), SD_FORMAT_ONNX), nullptr);
  SdGraph* graph = sdGraphFromBytesAs(bytes.data(), std::ssize(bytes), SD_FORMAT_TENSORFLOW);
  for (const auto& [list, columns] : {std::pair(&sdGraphInputs, 2), std::pair(&sdGraphOutputs, 1)}) {
    SdVariable* variable = nullptr;
    ASSERT_EQ(list(graph, &variable, 1), 1);
    Extents extents(3, 7);
    EXPECT_EQ(sdVariableExtents(variable, nullptr, 0), 2);
    EXPECT_EQ(sdVariableExtents(variable, extents.data(), 3), 2);
    EXPECT_THAT(extents, ElementsAre(-1, columns, 7));
    sdVariableDelete(variable);
  }
  sdGraphDelete(graph);
}

}  // namespace
}  // namespace sd::test
