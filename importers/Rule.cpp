#include "importers/Rule.h"

#include "importers/Idioms.h"

namespace sd::importers {
namespace {

bool lists(std::string_view list, char separator, const std::string& item) {
  return concatenate(separator, list, separator).find(concatenate(separator, item, separator)) != std::string::npos;
}

std::string textOf(const Attribute& attribute) {
  if (const Long* integer = std::get_if<Long>(&attribute)) return std::to_string(*integer);
  const auto* text = std::get_if<std::string_view>(&attribute);
  return text == nullptr ? "?" : std::string(*text);
}

}  // namespace

Node::Node(const Rule& rule, const ForeignNode& foreign, int version, ops::Builder& builder, ops::Expressions inputs)
    : op(rule.op), opset(version), foreign_(foreign), builder_(builder), inputs_(std::move(inputs)) {}

const Expression& Node::operator[](size_t input) const {
  if (!has(input)) refuse("it lacks input ", input);
  return *inputs_[input];
}

std::vector<Expression> Node::inputs(std::optional<int> count) const {
  if (count.has_value() && *count != std::ssize(inputs_)) refuse("it takes ", *count, " inputs, not ", inputs_.size());
  std::vector all{(*this)[0]};
  for (size_t i = 1; i < inputs_.size(); ++i) all.push_back((*this)[i]);
  return all;
}

Long Node::integer(std::string_view attribute, std::optional<Long> otherwise) const {
  return get<Long>(attribute, otherwise);
}

std::optional<Expression> Node::integers(std::string_view attribute, size_t input) const {
  if (has(input)) return (*this)[input];
  const std::optional<std::vector<Long>> listed = find<std::vector<Long>>(attribute);
  return listed.has_value() ? std::optional(listOf(*listed, (*this)[0])) : std::nullopt;
}

Outputs sameOp(const Node& n) {
  const Expression result = call(n.op, n.inputs(builtIn(n.op).descriptor().getNumberOfInputs()));
  const bool keepsType = result.dataType() == DataType::BOOL || n.op == BuiltIn::select;
  return keepsType ? result : result.as(n[0].dataType());
}

bool Rule::admits(const ForeignNode& node, Unsupported& unsupported) const {
  bool all = true;
  for (const auto& [key, value] : node.attributes) {
    const std::string attribute(key);
    if (lists(attributes, ' ', attribute)) continue;
    const size_t start = concatenate(' ', attributes).find(' ' + attribute + '=');
    const bool isKnown = start != std::string::npos;
    const std::string_view values = isKnown ? attributes.substr(start + key.size() + 1) : "";
    if (isKnown && lists(values.substr(0, values.find(' ')), '|', textOf(value))) continue;
    unsupported.insert(concatenate("the attribute ", key, isKnown ? '=' + textOf(value) : "", " of ", name));
    all = false;
  }
  return all;
}

}  // namespace sd::importers
