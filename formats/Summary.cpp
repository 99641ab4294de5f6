#include "formats/Summary.h"

#include <sstream>

#include "graph/model/Training.h"
#include "libnd4j/Printable.h"

namespace sd::importers {
namespace {

using graph::Value;
using graph::VariableType;

std::string lineOf(const Value& value) {
  if (value.type == DataType::INHERIT) return value.name;
  const bool isOptional = value.kind == VariableType::Placeholder && value.array != nullptr;
  const std::string extents = value.extents.has_value() ? concatenate(ListView<Long>(*value.extents)) : "[...]";
  return concatenate(value.name, "  ", value.type, extents, isOptional ? ", with a default" : "");
}

void addSection(std::string& text, const std::string& title, const std::vector<std::string>& lines) {
  text += title + (lines.empty() ? ": none\n" : ":\n");
  for (const std::string& line : lines) text += "  " + printable(line) + '\n';
}

void addArrays(std::string& text, const std::string& title, const graph::Model& model, graph::Training training) {
  std::vector<std::string> lines;
  Long elements = 0;
  for (const Value& value : model.values) {
    if (!graph::isListed(value) || graph::trainingOf(value) != training) continue;
    lines.push_back(lineOf(value));
    elements += value.array->lengthOf();
  }
  addSection(text, lines.empty() ? title : concatenate(title, ", ", elements, " elements"), lines);
}

std::vector<std::string> outputLines(const graph::NamedModel& model, const ForeignGraph* foreign) {
  std::vector<std::string> lines;
  const auto add = [&](int output) {
    const Value& value = model.values[output];
    lines.push_back(lineOf({value.name, value.kind, value.type, model.reportedExtents(output)}));
  };
  if (foreign == nullptr) {
    for (const int output : model.outputsOrEnds()) add(output);
    lines.insert(lines.end(), model.omissions.outputs.begin(), model.omissions.outputs.end());
    return lines;
  }
  for (const Value& declared : foreign->outputs) {
    const auto found = model.indexByName.find(declared.name);
    found == model.indexByName.end() || found->second == graph::kNone ? lines.push_back(lineOf(declared))
                                                                      : add(found->second);
  }
  return lines;
}

std::vector<std::string> opLines(const graph::NamedModel& model, const ForeignGraph* foreign) {
  std::map<std::string_view, Long> counts;
  if (foreign == nullptr) {
    for (const graph::Node& node : model.nodes) ++counts[node.op->name()];
  } else {
    for (const ForeignNode& node : foreign->nodes) ++counts[node.op];
  }
  std::vector<std::string> lines;
  lines.reserve(counts.size());
  for (const auto& [op, count] : counts) lines.push_back(concatenate(op, "  ", count));
  return lines;
}

}  // namespace

std::string summaryOf(const graph::NamedModel& model, const ForeignGraph* foreign) {
  std::vector<std::string> inputs;
  for (const Value& value : foreign == nullptr ? model.values : foreign->sources) {
    if (value.kind == VariableType::Placeholder) inputs.push_back(lineOf(value));
  }
  std::string text = "Format: " + (foreign == nullptr ? "SameDiff" : foreign->format) + '\n';
  addSection(text, "Inputs", inputs);
  addSection(text, "Outputs", outputLines(model, foreign));
  addArrays(text, "Weights that train", model, graph::Training::Trained);
  addArrays(text, "Frozen arrays", model, graph::Training::Frozen);
  addArrays(text, "Undecided arrays", model, graph::Training::Undecided);
  addSection(text, "Ops", opLines(model, foreign));
  addSection(text, "Unsupported", model.omissions.unsupported);
  return text;
}

}  // namespace sd::importers
