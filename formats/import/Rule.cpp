#include "formats/import/Rule.h"

#include <algorithm>
#include <charconv>

#include "formats/import/Idioms.h"
#include "libnd4j/Types.h"

namespace sd::importers {
namespace {

std::vector<std::string_view> wordsIn(std::string_view list, char separator) {
  std::vector<std::string_view> words;
  while (!list.empty())
    list.remove_prefix(std::min(words.emplace_back(list.substr(0, list.find(separator))).size() + 1, list.size()));
  return words;
}

/// What follows the sign, if the text has it.
std::string_view after(std::string_view text, char sign) {
  const size_t place = text.find(sign);
  return place == std::string_view::npos ? "" : text.substr(place + 1);
}

/// "3" or "1-3". An end that is left out is open, so "" has every number.
struct Interval {
  static constexpr Long kOpen = std::numeric_limits<Long>::max();

  explicit Interval(std::string_view text) {
    const std::string_view low = text.substr(0, text.find('-'));
    const std::string_view high = low.size() == text.size() ? text : after(text, '-');
    std::from_chars(low.data(), low.data() + low.size(), first);
    std::from_chars(high.data(), high.data() + high.size(), last);
  }

  bool contains(Long number) const { return number >= first && number <= last; }

  std::string inWords() const {
    if (first == last) return std::to_string(first);
    if (last == kOpen) return concatenate(first, " or more");
    return first == 0 ? concatenate(last, " or less") : concatenate(first, " to ", last);
  }

  Long first = 0;
  Long last = kOpen;
};

/// One word of a rule's inputs or attributes: "name=value|value@opsets".
struct Item {
  explicit Item(std::string_view word)
      : name(word.substr(0, word.find_first_of("=@"))),
        values(after(word.substr(0, word.find('@')), '=')),
        opsets(after(word, '@')) {}

  std::string_view name;
  std::string_view values;
  Interval opsets;
};

template <class Matches>
std::optional<Item> findItem(std::string_view list, Matches matches) {
  for (const std::string_view word : wordsIn(list, ' ')) {
    if (const Item item(word); matches(item)) return item;
  }
  return std::nullopt;
}

std::optional<Item> attributeNamed(const Rule& rule, std::string_view name) {
  return findItem(rule.attributes, [&](const Item& item) { return item.name == name; });
}

void requireSignature(const Rule& rule, const ForeignNode& node, Long inputCount) {
  const std::string where = node.opset == 0 ? "" : " in opset " + std::to_string(node.opset);
  const std::optional<Item> inputs =
      findItem(rule.inputs, [&](const Item& item) { return item.opsets.contains(node.opset); });
  if (!inputs.has_value())
    refuse("there is no such op", where, ": it came with opset ", Item(wordsIn(rule.inputs, ' ')[0]).opsets.first);
  const Interval counts(inputs->name);
  if (!counts.contains(inputCount))
    refuse("it takes ", counts.inWords(), " inputs, not ", inputCount, where.empty() ? "" : ",", where);
  for (const auto& entry : node.attributes) {
    const Interval opsets = attributeNamed(rule, entry.first)->opsets;
    if (!opsets.contains(node.opset))
      refuse("it has no attribute ", entry.first, where, ": that needs an opset of ", opsets.inWords());
  }
}

std::string textOf(const Attribute& attribute) {
  if (const Long* integer = std::get_if<Long>(&attribute)) return std::to_string(*integer);
  const auto* text = std::get_if<std::string_view>(&attribute);
  return text == nullptr ? "?" : std::string(*text);
}

}  // namespace

Node::Node(const Rule& rule, const ForeignNode& foreign, ops::Builder& builder, ops::Expressions inputs)
    : op(rule.op.id),
      opset(foreign.opset),
      foreign_(foreign),
      builder_(builder),
      inputs_(std::move(inputs)),
      widened_(inputs_) {
  for (std::optional<Expression>& input : widened_) {
    if (rule.rounding == Rounding::Once && input.has_value() && isNarrowFloat(input->dataType()))
      input = input->as(DataType::FLOAT32);
  }
}

const Expression& Node::operator[](size_t input) const {
  unwidened(input);
  return *widened_[input];
}

const Expression& Node::unwidened(size_t input) const {
  if (!has(input)) refuse("it lacks input ", input);
  return *inputs_[input];
}

std::vector<Expression> Node::inputs() const {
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
  return listed.has_value() ? std::optional(integersBeside((*this)[0], *listed)) : std::nullopt;
}

Outputs sameOp(const Node& n) {
  const Expression result = call(n.op, n.inputs());
  const bool keepsType = result.dataType() == DataType::BOOL || n.op == BuiltIn::select;
  return keepsType ? result : result.as(n[0].dataType());
}

const std::vector<Rule>& joined(ListView<Rules> lists) {
  auto& all = *new std::vector<Rule>;
  for (const Rules list : lists) all.insert(all.end(), list.begin(), list.end());
  std::ranges::sort(all, {}, &Rule::name);
  return all;
}

bool Rule::admits(ForeignNode& node) const {
  bool all = true;
  for (const auto& [key, value] : node.attributes) {
    const std::optional<Item> item = attributeNamed(*this, key);
    if (item.has_value() && (item->values.empty() || std::ranges::count(wordsIn(item->values, '|'), textOf(value)) > 0))
      continue;
    node.lacks.insert(concatenate("the attribute ", key, item.has_value() ? '=' + textOf(value) : "", " of ", name));
    all = false;
  }
  return all;
}

Outputs Rule::apply(const ForeignNode& node, ops::Builder& builder, ops::Expressions values) const {
  while (!values.empty() && !values.back().has_value()) values.pop_back();
  requireSignature(*this, node, std::ssize(values));
  const Node n(*this, node, builder, std::move(values));
  Outputs outputs = translate(n);
  if (rounding == Rounding::Once) {
    for (Expression& output : outputs) output = output.as(n.unwidened(0).dataType());
  }
  return outputs;
}

}  // namespace sd::importers
