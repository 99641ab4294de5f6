// Hand-built graphs as ONNX models. RuleTest.cpp exports each imported op.
#include <set>

#include "formats/Exports.h"
#include "ops/cases/Nd4jArrayCases.h"
#include "ops/cases/Nd4jFormulaCases.h"
#include "ops/cases/OpTable.h"
#include "support/Draws.h"
#include "support/Refusals.h"

namespace sd::test {

void PrintTo(const OpRow& row, std::ostream* out) { *out << row.name; }
void PrintTo(const ShapedOpRow& row, std::ostream* out) { *out << row.name; }

namespace {

using graph::Graph;
using graph::Variable;

bool isListedUnder(const std::string& heading, const std::string& op) {
  static const std::string kPage = contentsOf(SD_SOURCE_FOLDER "/docs/exporting.md");
  const size_t start = kPage.find(heading);
  return kPage.find('`' + op + '`', start) < kPage.find("\n## ", start);
}

bool isListedAsFormless(const std::string& op) { return isListedUnder("## Ops with no ONNX form", op); }

/// A graph of one node. With `open`, its placeholders know only their ranks. Integers after the first input are
/// constants then.
bool exportsCall(const std::string& op, const Arrays& arrays, const Args& args, bool open, double ulps) {
  Graph graph;
  graph::NamedArrays feeds;
  std::vector<Variable> inputs;
  for (const NDArray& array : arrays) {
    const bool isList = !isFloat(array.dataType()) && array.rankOf() < 3 && (!inputs.empty() || op == "fill");
    Extents extents = extentsOf(array);
    if (open && inputs.empty()) std::ranges::fill(extents, -1);
    inputs.push_back(isList ? graph.constant("", array)
                            : graph.placeholder("", array.dataType(), ListView<Long>(extents)));
    if (!isList) feeds.emplace(inputs.back().name(), array);
  }
  Names outputs;
  for (const Variable& output : graph.apply(op, inputs, argumentsOf(args))) outputs.push_back(output.name());
  return exportsFaithfully(graph, outputs, feeds, ulps);
}

class ExportedFunction : public testing::TestWithParam<OpRow> {};

TEST_P(ExportedFunction, GivesTheOpsResultInEachType) {
  const OpRow& row = GetParam();
  Random random(5);
  for (const DataType type : kAllDataTypes) {
    SCOPED_TRACE(type);
    const bool isOfIntegers = row.onIntegers != nullptr && !isFloat(type);
    const Values points = isOfIntegers && isSignedInteger(type) ? Values{-5, -2, -1, 1, 3, 4}
                          : isFloat(type)                       ? smoothPointsOf(row)
                                                                : Values{1, 2, 3, 5};
    Arrays inputs{filled(type, {4, 6}, [&] { return random.pick(points); })};
    if (row.inputs > 1) inputs.push_back(filled(type, {6}, [&] { return random.pick(points); }));
    EXPECT_NE(exportsCall(row.name, inputs, {}, true, 8), isListedAsFormless(row.name));
  }
}

INSTANTIATE_TEST_SUITE_P(All, ExportedFunction, testing::ValuesIn(opTable()),
                         [](const auto& test) { return test.param.name; });

class ExportedShapedOp : public testing::TestWithParam<ShapedOpRow> {};

/// ONNX's formulas overflow where sdops's kernels do not, so extreme floats make way for small ones.
NDArray tamed(const NDArray& array) {
  if (!isFloat(array.dataType())) return array;
  Values values = valuesOf(array);
  for (size_t i = 0; i < values.size(); ++i) {
    if (!(std::abs(values[i]) < 1000 && (values[i] == 0 || std::abs(values[i]) > 1e-3))) values[i] = 1 + i % 7;
  }
  return arrayOf(array.dataType(), extentsOf(array), values);
}

TEST_P(ExportedShapedOp, GivesTheOpsResultForRandomCalls) {
  const ShapedOpRow& row = GetParam();
  Random random(6);
  int exported = 0;
  for (int round = 0; round < 30; ++round) {
    SCOPED_TRACE(round);
    ShapedCall call = row.draw(round % 2 == 0 ? kFloat : random.pick(kAllDataTypes), random);
    std::ranges::transform(call.inputs, call.inputs.begin(), tamed);
    exported +=
        exportsCall(row.name, call.inputs, call.args, call.constantInput != 0 && random.chance(0.5), 64) ? 1 : 0;
  }
  EXPECT_EQ(exported == 0, isListedAsFormless(row.name));
  EXPECT_TRUE(exported % 30 == 0 || isListedUnder("## Ops that export only in part", row.name));
}

INSTANTIATE_TEST_SUITE_P(All, ExportedShapedOp, testing::ValuesIn(shapedOpTable()),
                         [](const auto& test) { return test.param.name; });

TEST(Export, WritesNd4jsOpsThroughTheirFormulas) {
  const auto check = [](const auto& row) {
    SCOPED_TRACE(row.op);
    Arrays inputs;
    for (const std::string& text : row.inputs) inputs.push_back(parse(text));
    EXPECT_TRUE(exportsCall(row.op, inputs, row.args, false, 8) || row.op.ends_with("_bp") ||
                isListedAsFormless(row.op));
  };
  std::ranges::for_each(nd4jArrayCases(), check);
  std::ranges::for_each(nd4jFormulaCases(), check);
}

/// A classifier with its loss.
Graph classifier() {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{-1, 2}});
  const Variable hidden = x.matmul(graph.variable("w", parse("float32[2,3] 1 -2 3 0.5 1 -1"))).dropout(0.5, 1);
  const Variable logits = (hidden * graph.constant("mask", parse("float32[3] 1 0 1"))).rename("logits");
  logits.crossEntropy(graph.placeholder("labels", DataType::INT64, {{-1}})).mean().rename("loss");
  return graph;
}

TEST(Export, HasTheNamedOutputsAndOnlyWhatTheyNeed) {
  Graph graph = classifier();
  EXPECT_EQ(namesOf(throughOnnx(graph).inputs()), (Names{"x", "labels"}));
  graph.setOutputs({"logits"});
  graph.setTrainingMode(true);
  const Folder folder;
  graph.save(folder.path / "a.onnx");
  const Graph loaded = graphOf(contentsOf(folder.path / "a.onnx"), graph::FileFormat::Onnx);
  EXPECT_EQ(namesOf(loaded.inputs()), Names{"x"});
  EXPECT_EQ(namesOf(loaded.outputs()), Names{"logits"});
  EXPECT_FALSE(loaded.has("loss"));
  EXPECT_EQ(loaded["w"].training(), graph::Training::Trained);
  EXPECT_EQ(loaded["mask"].training(), graph::Training::Frozen);
  EXPECT_TRUE(matches(loaded.prepare({{"logits"}}).run({{"x", parse("float32[1,2] 1 2")}}).outputs.at("logits"),
                      "float32[1,3] 2 0 1"));
}

TEST(Export, TakesAnyValueAsAnOutput) {
  Graph graph = classifier();
  graph["x"].identity().rename("copy").identity().rename("copy of copy");
  graph["mask"].sum().rename("_1");
  EXPECT_TRUE(exportsFaithfully(graph, {"copy", "x", "w", "mask", "copy of copy", "_1", "loss"},
                                {{"x", parse("float32[1,2] 1 2")}, {"labels", parse("int64[1] 2")}}, 2));
}

TEST(Export, KeepsAFilesInputsUntilItsOutputsAreSet) {
  Model model = Model::onnx();
  model.input("x", kFloat, Extents{2}).input("unread", kFloat, Extents{2}).node("Neg", {"x"}, {"y"}).output("y");
  Graph graph = model.load();
  EXPECT_EQ(namesOf(throughOnnx(graph).inputs()), (Names{"x", "unread"}));
  graph.setOutputs({"y"});
  EXPECT_EQ(namesOf(throughOnnx(graph).inputs()), Names{"x"});
}

TEST(Export, WritesBranchesAndLoops) {
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{-1, 2}});
  const Variable w = graph.variable("w", parse("float32[2] 0.5 -1"));
  const auto scaled = [&](double factor) {
    return [&, factor](const std::vector<Variable>& given) { return std::vector{given[0] * w * factor}; };
  };
  graph.ifElse(x.sum() > 0, {x}, scaled(2), scaled(3))[0].rename("branch");
  const Variable turns = graph.constant("", parse("int64[] 9"));
  graph
      .loop(turns, turns > 0, {w},
            [&](const std::vector<Variable>& given) {
              return std::vector{given[0] < 2, given[1] + x.sum({0}), given[1]};
            })[1]
      .rename("loop");
  graph.scan({w}, {x},
             [](const std::vector<Variable>& given) {
               return std::vector{given[0] * given[1], given[0]};
             })[1]
      .rename("scan");
  for (const char* feed : {"float32[3,2] 1 2 3 4 5 6", "float32[1,2] -1 -2"})
    EXPECT_TRUE(exportsFaithfully(graph, {"branch", "loop", "scan"}, {{"x", parse(feed)}}, 8));
}

TEST(Export, NamesWhatItCannotWriteAndLeavesTheOldFile) {
  const Folder folder;
  const std::filesystem::path file = folder.write("a.onnx", "old");
  Graph graph;
  const Variable x = graph.placeholder("x", kFloat, {{2, 2}});
  x.lgamma().rename("gamma");
  x.apply("logdet").rename("composite");
  const auto saving = [&](const char* output) { return [&, output] { graph.setOutputs({output}), graph.save(file); }; };
  expectRefusals({{saving("gamma"), "node 'gamma': the op lgamma has no ONNX form"},
                  {saving("composite"), "the op logdet has no ONNX form, since cholesky has none"},
                  {saving("gama"), "no variable 'gama'"},
                  {[&] {
                     graph.setOutputs({"x", "x"});
                   },
                   "'x' is named twice"},
                  {[&] { graph.setOutputs({}); }, "at least one output"},
                  {[&] { Graph().save(file); }, "needs an output"},
                  {[&] { graph.toBytes(graph::FileFormat::TensorFlow); }, "only in SameDiff's format and in ONNX's"}});
  EXPECT_EQ(contentsOf(file), "old");
}

TEST(SetOutputs, AreKeptByEachSave) {
  Graph graph = Graph::fromBytes(classifier().toBytes());
  for (const Names& outputs : {Names{"logits", "x"}, Names{"loss"}}) {
    graph.setOutputs(outputs);
    graph = Graph::fromBytes(graph.toBytes());
    EXPECT_EQ(namesOf(graph.outputs()), outputs);
  }
}

}  // namespace
}  // namespace sd::test
