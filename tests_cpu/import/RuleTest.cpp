// Each foreign op, with its inputs known more or less well, as imported and after a save.
#include <set>

#include "import/RuleCases.h"
#include "support/Refusals.h"

namespace sd::test {
namespace {

using graph::Graph;

enum class Knowledge { Elements, Extents, Rank, Type };

std::vector<RuleCase> casesOf(bool onnx) {
  std::vector<RuleCase> all = onnx ? onnxCases() : tensorFlowCases();
  for (const RuleCase& shared : sharedCases()) all.push_back(shared);
  return all;
}

void check(const RuleCase& row, bool onnx, Knowledge knowledge) {
  Model model = onnx ? Model::onnx(row.opset) : Model::tensorFlow();
  graph::NamedArrays feeds;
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
  Names outputs;
  for (size_t i = 0; i < row.outputs.size(); ++i) outputs.push_back(i == 0 ? "z" : "z:" + std::to_string(i));
  model.node(row.op, inputs, outputs.empty() ? Names{"z"} : outputs, row.attributes);

  const bool multipliesIntegers = (row.op == "MatMul" || row.op == "Gemm") && row.inputs[0].starts_with("int");
  if (knowledge == Knowledge::Type && (multipliesIntegers || row.op == "RMSNormalization")) {
    EXPECT_THAT([&] { model.load(); }, refusesWith("whose rank is unknown"));
    return;
  }
  for (const Graph& graph : {model.load(), Graph::fromBytes(model.load().toBytes())}) {
    const graph::NamedArrays results = graph.prepare({outputs}).run(feeds).outputs;
    for (size_t i = 0; i < outputs.size(); ++i)
      EXPECT_TRUE(matches(results.at(outputs[i]), parse(row.outputs[i]), 6, false));
  }
}

class Rules : public testing::TestWithParam<bool> {};

TEST_P(Rules, GiveWhatTheManualSays) {
  for (const RuleCase& row : casesOf(GetParam())) {
    for (const Knowledge knowledge : {Knowledge::Elements, Knowledge::Extents, Knowledge::Rank, Knowledge::Type}) {
      SCOPED_TRACE(row.op + testing::PrintToString(row.inputs) + ", knowledge " +
                   std::to_string(static_cast<int>(knowledge)));
      EXPECT_NO_THROW(check(row, GetParam(), knowledge));
    }
  }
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
  std::set<std::string> tested;
  for (const RuleCase& row : casesOf(GetParam())) tested.insert(row.op);
  EXPECT_EQ(tested, listed);
}

INSTANTIATE_TEST_SUITE_P(Import, Rules, testing::Bool(),
                         [](const auto& given) { return given.param ? "Onnx" : "TensorFlow"; });

}  // namespace
}  // namespace sd::test
