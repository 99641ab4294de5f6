#include "importers/Translate.h"

#include <algorithm>
#include <unordered_map>

#include "graph/Feeds.h"
#include "graph/RunningOrder.h"
#include "importers/Draft.h"

namespace sd::importers {
namespace {

using graph::Value;

/// A refusal may only follow from what is unsupported, as a loop's cycle does. Then that is the one to report.
template <class Work>
void unlessIncomplete(const ForeignGraph& foreign, Work work) try {
  work();
} catch (const Error&) {
  if (foreign.unsupported.empty()) throw;
}

class Translator {
 public:
  Translator(ForeignGraph& foreign, Rules rules) : foreign_(foreign) {
    for (const ForeignNode& node : foreign.nodes) rules_.push_back(ruleFor(node, rules));
  }

  void translateAll() {
    for (const Value& source : foreign_.sources) within([&] { addSource(source); }, "'", source.name, "'");
    for (const int place : runningOrder()) {
      const ForeignNode& node = foreign_.nodes[place];
      if (rules_[place] == nullptr) continue;
      const auto add = [&] { foreign_.attempt([&] { addNode(*rules_[place], node); }); };
      unlessIncomplete(foreign_, [&] { within(add, "node '", node.name, "' (", node.op, ")"); });
    }
  }

  graph::NamedModel finish() && {
    if (foreign_.numbersOutputs) addLaterOutputs();
    graph::NamedModel model = std::move(draft_).finish();
    for (const Value& declared : foreign_.outputs) {
      if (!isWhole() && !values_.contains(declared.name)) continue;
      const int output = model.outputs.emplace_back(within([&] { return model.find(declared.name); }, "an output"));
      const Value& value = model.values[output];
      if (isWhole() && declared.type != DataType::INHERIT && declared.type != value.type)
        refuse("the output '", value.name, "' is declared as ", declared.type, ", but is ", value.type);
      model.declareExtents(output, declared.extents);
    }
    return model;
  }

 private:
  bool isWhole() const { return foreign_.unsupported.empty(); }

  /// A node that is an output of the graph gives all its own.
  void addLaterOutputs() {
    for (const Value& first : std::exchange(foreign_.outputs, {})) {
      foreign_.outputs.push_back(first);
      for (int next = 1; values_.contains(concatenate(first.name, ':', next)); ++next)
        foreign_.outputs.push_back({concatenate(first.name, ':', next), first.kind, first.type});
    }
  }

  /// Null if there is none that takes the node.
  const Rule* ruleFor(const ForeignNode& node, Rules rules) {
    const auto rule = std::find_if(rules.begin(), rules.end(), [&](const Rule& own) { return own.name == node.op; });
    if (rule == rules.end()) foreign_.unsupported.insert("the op " + node.op);
    return rule != rules.end() && rule->admits(node, foreign_.unsupported) && !node.unreadable ? &*rule : nullptr;
  }

  std::vector<int> runningOrder() const {
    std::unordered_map<std::string_view, int> makers;
    for (int place = 0; const ForeignNode& node : foreign_.nodes) {
      for (const std::string_view output : node.outputs) makers.emplace(output, place);
      if (foreign_.numbersOutputs) makers.emplace(node.name, place);
      ++place;
    }
    graph::RunningOrder order(foreign_.nodes.size());
    for (int place = 0; const ForeignNode& node : foreign_.nodes) {
      for (const std::string_view input : node.inputs) {
        const auto maker = makers.find(foreign_.numbersOutputs ? input.substr(0, input.find(':')) : input);
        if (!input.empty() && maker != makers.end()) order.putAfter(place, maker->second);
      }
      ++place;
    }
    return std::move(order).sorted([&](int place) { return foreign_.nodes[place].name; });
  }

  void enter(const std::string& name, const Expression& value) {
    if (name.empty()) refuse("a value has no name");
    if (!values_.emplace(name, value).second) refuse("two values have the name '", name, "'");
  }

  void addSource(const Value& source) {
    if (source.type == DataType::INHERIT) return;
    source.requirePossibleShape();
    if (source.array != nullptr) sourceArray(source, source.array.get(), nullptr);
    enter(source.name, draft_.add(source));
  }

  void addNode(const Rule& rule, const ForeignNode& node) {
    draft_.startNode(node.name);
    ops::Expressions inputs;
    bool hasInputs = true;
    for (const std::string_view name : node.inputs) {
      std::optional<Expression>& input = inputs.emplace_back();
      if (const auto found = values_.find(std::string(name)); found != values_.end()) input = found->second;
      if (input.has_value() || name.empty()) continue;
      if (isWhole()) refuse("its input '", name, "' is missing");
      // On a stand-in, the rule can still say what else is unsupported.
      input = draft_.add({"", graph::VariableType::Placeholder, DataType::FLOAT32});
      hasInputs = false;
    }
    const Outputs outputs = rule.translate(Node(rule, node, foreign_.opset, draft_, std::move(inputs)));
    std::vector<std::string> names(node.outputs.begin(), node.outputs.end());
    for (size_t i = 0; foreign_.numbersOutputs && i < outputs.size(); ++i)
      names.push_back(i == 0 ? std::string(node.name) : concatenate(node.name, ':', i));
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty()) continue;
      if (i >= outputs.size()) throw Lack{concatenate("output ", i, " of ", node.op)};
      if (hasInputs) enter(names[i], draft_.named(outputs[i], names[i]));
    }
  }

  ForeignGraph& foreign_;
  /// For each node.
  std::vector<const Rule*> rules_;
  Draft draft_;
  std::unordered_map<std::string, Expression> values_;
};

}  // namespace

graph::NamedModel translate(ForeignGraph& foreign, Rules rules) {
  Translator translator(foreign, rules);
  unlessIncomplete(foreign, [&] { translator.translateAll(); });
  return std::move(translator).finish();
}

}  // namespace sd::importers
