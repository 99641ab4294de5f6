// Each foreign op, with its inputs known more or less well, as imported, after a save, and after an export to ONNX.
#include <set>

#include "formats/Exports.h"
#include "formats/RuleCases.h"
#include "support/Draws.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

using graph::Graph;

enum class Knowledge { Elements, Extents, Rank, Type };

std::vector<RuleCase> casesOf(bool onnx) {
  std::vector<RuleCase> all = onnx ? onnxCases() : tensorFlowCases();
  for (const auto& more :
       onnx ? std::vector{sharedCases(), onnxArrayCases(), onnxImageCases(), onnxQuantizedCases(), onnxSequenceCases()}
            : std::vector{sharedCases(), tensorFlowArrayCases(), tensorFlowImageCases(), tensorFlowSequenceCases()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

constexpr std::array kAllKnowledge{Knowledge::Elements, Knowledge::Extents, Knowledge::Rank, Knowledge::Type};

/// A model of the row's one node.
struct OneNode {
  Model model;
  graph::NamedArrays feeds = {};
  Names outputs = {};

  graph::NamedArrays run(const Graph& graph) const { return graph.prepare({outputs}).run(feeds).outputs; }
};

OneNode oneNodeOf(const RuleCase& row, bool onnx, Knowledge knowledge) {
  OneNode one{onnx ? Model::onnx(row.opset) : Model::tensorFlow()};
  auto& [model, feeds, outputs] = one;
  Names inputs;
  for (const std::string& text : row.inputs) {
    const std::string& name = inputs.emplace_back(text.empty() ? "" : "x" + std::to_string(inputs.size()));
    if (text.empty()) continue;
    if (knowledge == Knowledge::Elements) {
      model.stored(name, text);
      continue;
    }
    const NDArray& array = feeds.emplace(name, parse(text)).first->second;
    const Extents extents = knowledge == Knowledge::Extents ? extentsOf(array) : Extents(array.rankOf(), -1);
    model.input(name, array.dataType(), knowledge == Knowledge::Type ? std::nullopt : std::optional(extents));
  }
  for (size_t i = 0; i < row.outputs.size(); ++i) outputs.push_back(i == 0 ? "z" : "z:" + std::to_string(i));
  model.node(row.op, inputs, outputs.empty() ? Names{"z"} : outputs, row.attributes);
  return one;
}

void check(const RuleCase& row, bool onnx, Knowledge knowledge) {
  const OneNode one = oneNodeOf(row, onnx, knowledge);
  const Model& model = one.model;
  if (knowledge == Knowledge::Type && row.op == "RMSNormalization") {
    EXPECT_THAT([&] { model.load(); }, refusesWith("whose rank is unknown"));
    return;
  }
  if ((knowledge == Knowledge::Type && row.op == "GridSample") ||
      (knowledge >= Knowledge::Rank && row.op.ends_with("ND") && !onnx)) {
    EXPECT_THAT([&] { model.load(); }, refusesWith("must be known to have"));
    return;
  }
  for (const Graph& graph : {model.load(), Graph::fromBytes(model.load().toBytes())}) {
    const graph::NamedArrays results = one.run(graph);
    for (size_t i = 0; i < one.outputs.size(); ++i)
      EXPECT_TRUE(matches(results.at(one.outputs[i]), parse(row.outputs[i]), 6, false));
  }
  if (one.outputs.empty()) return;
  // ONNX takes some things only as attributes, which TensorFlow or an open shape may leave to a run.
  const bool mustExport = onnx && knowledge <= Knowledge::Extents;
  const bool isExported = exportsFaithfully(model.load(), one.outputs, one.feeds, 6);
  EXPECT_TRUE(isExported || !mustExport);
}

class Rules : public testing::TestWithParam<bool> {};

TEST_P(Rules, GiveWhatTheManualSays) {
  for (const RuleCase& row : casesOf(GetParam())) {
    for (const Knowledge knowledge : kAllKnowledge) {
      SCOPED_TRACE(row.op + testing::PrintToString(row.inputs) + ", knowledge " +
                   std::to_string(static_cast<int>(knowledge)));
      EXPECT_NO_THROW(check(row, GetParam(), knowledge));
    }
  }
}

TEST_P(Rules, RefuseWhatTheirFormatDoesNotAllow) {
  for (const RuleCase& row : GetParam() ? onnxRefusals() : tensorFlowRefusals()) {
    for (const Knowledge knowledge : kAllKnowledge) {
      SCOPED_TRACE(row.op + testing::PrintToString(row.inputs) + ", knowledge " +
                   std::to_string(static_cast<int>(knowledge)));
      const OneNode one = oneNodeOf(row, GetParam(), knowledge);
      EXPECT_THAT([&] { one.run(one.model.load()); }, refusesWith(row.outputs[0]));
      EXPECT_THAT([&] { one.run(Graph::fromBytes(one.model.load().toBytes())); }, refusesWith(row.outputs[0]));
    }
  }
}

/// The oracle is the same node in float32, on the same numbers.
TEST_P(Rules, RoundSixteenBitFloatsOnce) {
  // These take their result's length from the rounded numbers, or are defined by a rounded quotient. Few
  // random matrices have a Cholesky factor, and an empty segment has its own type's lowest number.
  const std::set<std::string> others{"Cholesky", "UnsortedSegmentMax", "Range",
                                     "FloorDiv", "TruncateDiv",        "QuantizeLinear"};
  Random random(22);
  for (const RuleCase& row : casesOf(GetParam())) {
    if (others.contains(row.op) || row.inputs.empty() || !row.inputs[0].starts_with("float32")) continue;
    if (row.op.starts_with("com.microsoft.")) continue;  // Their floats are float32.
    for (const DataType type : {DataType::HALF, DataType::BFLOAT16}) {
      const OneNode wide = oneNodeOf(row, GetParam(), Knowledge::Extents);
      RuleCase narrowRow = row;
      for (std::string& text : narrowRow.inputs) {
        if (text.starts_with("float32")) text.replace(0, 7, type == DataType::HALF ? "float16" : "bfloat16");
      }
      OneNode narrow = oneNodeOf(narrowRow, GetParam(), Knowledge::Extents);
      const auto wideGraph = wide.model.load().prepare({{"z"}});
      const auto narrowGraph = narrow.model.load().prepare({{"z"}});
      for (int draw = 0; draw < 40; ++draw) {
        for (auto& [name, array] : narrow.feeds) {
          if (array.dataType() != type || row.op == "OneHot") continue;
          setValues(array, valuesOf(filled(type, extentsOf(array), [&] { return random.uniform(-3, 3); })));
          setValues(wide.feeds.at(name), valuesOf(array));
        }
        const NDArray actual = narrowGraph.run(narrow.feeds).outputs.at("z");
        const NDArray expected = wideGraph.run(wide.feeds).outputs.at("z");
        ASSERT_TRUE(matches(actual, expected.dataType() == kFloat ? expected.cast(type) : expected, 0, false))
            << row.op;
      }
    }
  }
}

TEST(Celu, HasItsWholeSlopeAtZero) {
  const OneNode node = oneNodeOf({"Celu", {"float32[2] 0 1"}, {"float32[2] 0 1"}}, true, Knowledge::Extents);
  const std::string x = node.feeds.begin()->first;
  EXPECT_TRUE(matches(node.model.load().prepare({{}, {x}, {"z"}}).run(node.feeds).gradients.at(x), "float32[2] 1"));
}

TEST_P(Rules, EachHaveACase) {
  std::istringstream page(contentsOf(SD_SOURCE_FOLDER "/docs/imported-ops.md"));
  std::set<std::string> listed;
  bool inSection = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("## ")) inSection = line == (GetParam() ? "## ONNX" : "## TensorFlow");
    if (inSection && line.find('`') != std::string::npos && line.starts_with("| "))
      listed.insert(line.substr(2, line.find(' ', 2) - 2));
  }
  // BranchTest.cpp and LoopTest.cpp have these.
  std::set<std::string> tested;
  if (GetParam()) tested = {"If", "Loop", "RandomUniform", "Scan"};
  for (const RuleCase& row : casesOf(GetParam())) tested.insert(row.op);
  EXPECT_EQ(tested, listed);
}

INSTANTIATE_TEST_SUITE_P(Import, Rules, testing::Bool(),
                         [](const auto& given) { return given.param ? "Onnx" : "TensorFlow"; });

}  // namespace
}  // namespace sd::test
