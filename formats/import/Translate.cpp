#include "formats/import/Translate.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "formats/import/Draft.h"
#include "formats/import/Trainables.h"
#include "graph/model/Feeds.h"
#include "graph/model/ModelRegion.h"
#include "graph/model/RunningOrder.h"

namespace sd::importers {
namespace {

using graph::Value;

graph::Omissions omissionsOf(const ForeignGraph& foreign) {
  std::vector<graph::Dependency> dependencies;
  for (const auto& [name, lacks] : foreign.valueLacks) dependencies.push_back({{}, {name}, lacks});
  for (const ForeignNode& node : foreign.nodes) {
    const ListView<std::string_view> keys = foreign.keysOf(node);
    graph::Dependency& own = dependencies.emplace_back(graph::Dependency{{}, {keys.begin(), keys.end()}, node.lacks});
    for (const auto* inputs : {&node.inputs, &node.controlInputs}) {
      for (const std::string_view input : *inputs) own.inputs.push_back(foreign.keyOf(input));
    }
  }
  std::vector<std::string_view> outputs;
  for (const Value& output : foreign.outputs) outputs.emplace_back(output.name);
  return graph::Omissions::of(dependencies, outputs);
}

class Translator {
 public:
  Translator(ForeignGraph& foreign, Rules rules) : foreign_(foreign) {
    for (const auto& entry : foreign.valueLacks) leftOut_.insert(entry.first);
    for (ForeignNode& node : foreign.nodes) {
      rules_.push_back(ruleFor(node, rules));
      if (!node.lacks.empty()) leaveOut(node);
    }
  }

  void translateAll() {
    for (const Value& source : foreign_.sources)
      notingFault([&] { within([&] { addSource(source); }, "'", source.name, "'"); });
    std::vector<int> order;
    notingFault([&] { order = runningOrder(); });
    for (const int place : order) {
      if (rules_[place] != nullptr) translateNode(*rules_[place], foreign_.nodes[place]);
    }
  }

  Translation finish() && {
    if (foreign_.numbersOutputs) addLaterOutputs();
    graph::NamedModel model = std::move(draft_).finish(omissionsOf(foreign_));
    findParameters(model);
    model.mergedInto = foreign_.mergedInto;
    bool hasOutput = false;
    for (const Value& declared : foreign_.outputs) {
      if (leftOut_.contains(declared.name)) continue;
      notingFault([&] { addOutput(model, declared); });
      // A constant that nothing reads is no reason to load a TensorFlow graph.
      hasOutput = hasOutput || !foreign_.numbersOutputs || !sourceNames_.contains(declared.name);
    }
    const std::vector<std::string>& unsupported = model.omissions.unsupported;
    if (fault_.has_value() && unsupported.empty()) throw Error(*fault_);
    if (!unsupported.empty() && !hasOutput)
      fault_.emplace("the model needs what is unsupported: " + model.omissions.listed(), ND4J_STATUS_BAD_GRAPH);
    return {std::move(model), fault_};
  }

 private:
  /// Keeps the first refusal, and goes on, so that all that is unsupported is still found.
  template <class Work>
  void notingFault(Work work) try {
    work();
  } catch (const Error& error) {
    if (!fault_.has_value()) fault_ = error;
  }

  static void addOutput(graph::NamedModel& model, const Value& declared) {
    const int output = model.outputs.emplace_back(within([&] { return model.find(declared.name); }, "an output"));
    const Value& value = model.values[output];
    if (declared.type != DataType::INHERIT && declared.type != value.type)
      refuse("the output '", value.name, "' is declared as ", declared.type, ", but is ", value.type);
    model.declareExtents(output, declared.extents);
  }

  /// A node that is an output of the graph gives all its own.
  void addLaterOutputs() {
    for (const Value& first : std::exchange(foreign_.outputs, {})) {
      foreign_.outputs.push_back(first);
      for (int next = 1; values_.contains(concatenate(first.name, ':', next)); ++next)
        foreign_.outputs.push_back({concatenate(first.name, ':', next), first.kind, first.type});
    }
  }

  /// Null if there is none that takes the node.
  static const Rule* ruleFor(ForeignNode& node, Rules rules) {
    const auto rule = std::find_if(rules.begin(), rules.end(), [&](const Rule& own) { return own.name == node.op; });
    if (rule == rules.end()) node.lacks.insert("the op " + node.op);
    return rule != rules.end() && rule->admits(node) ? &*rule : nullptr;
  }

  void leaveOut(const ForeignNode& node) {
    for (const std::string_view key : foreign_.keysOf(node)) {
      if (!key.empty()) leftOut_.insert(key);
    }
  }

  bool needsUnsupported(const ForeignNode& node) const {
    const auto isLeftOut = [&](std::string_view name) { return leftOut_.contains(foreign_.keyOf(name)); };
    return !node.lacks.empty() || std::ranges::any_of(node.inputs, isLeftOut) ||
           std::ranges::any_of(node.controlInputs, isLeftOut);
  }

  /// An unsupported node waits for nothing, since a loop's nodes are a cycle.
  std::vector<int> runningOrder() const {
    std::unordered_map<std::string_view, int> makers;
    for (int place = 0; const ForeignNode& node : foreign_.nodes) {
      for (const std::string_view key : foreign_.keysOf(node)) makers.emplace(key, place);
      ++place;
    }
    graph::RunningOrder order(foreign_.nodes.size());
    for (int place = 0; const ForeignNode& node : foreign_.nodes) {
      for (const auto* inputs : {&node.inputs, &node.controlInputs}) {
        for (const std::string_view input : *inputs) {
          const auto maker = makers.find(foreign_.keyOf(input));
          if (node.lacks.empty() && !input.empty() && maker != makers.end()) order.putAfter(place, maker->second);
        }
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
    if (leftOut_.contains(source.name)) return;
    sourceNames_.insert(source.name);
    source.requirePossibleShape();
    if (source.array != nullptr) sourceArray(source, source.array.get(), nullptr);
    enter(source.name, draft_.add(source));
  }

  void translateNode(const Rule& rule, ForeignNode& node) {
    draft_.startNode(node.name);
    if (!needsUnsupported(node)) {
      const auto add = [&] { attempt(node.lacks, [&] { addNode(rule, node); }); };
      notingFault([&] { within(add, "node '", node.name, "' (", node.op, ")"); });
      if (!node.lacks.empty()) leaveOut(node);
      return;
    }
    leaveOut(node);
    try {
      attempt(node.lacks, [&] { outputsOf(rule, node, true); });
    } catch (const Error&) {
      // The rule ran on stand-ins, only to say what else is unsupported.
    }
  }

  Outputs outputsOf(const Rule& rule, const ForeignNode& node, bool takesStandIns) {
    ops::Expressions inputs;
    for (const std::string_view name : node.inputs) {
      std::optional<Expression>& input = inputs.emplace_back();
      if (const auto found = values_.find(std::string(name)); found != values_.end()) input = found->second;
      if (input.has_value() || name.empty()) continue;
      if (!takesStandIns) refuse("its input '", name, "' is missing");
      input = draft_.add({"", graph::VariableType::Placeholder, DataType::FLOAT32});
    }
    Outputs outputs = rule.apply(node, draft_, std::move(inputs));
    for (size_t i = outputs.size(); i < node.outputs.size(); ++i) {
      if (!node.outputs[i].empty()) throw Lack{concatenate("output ", i, " of ", node.op)};
    }
    return outputs;
  }

  void addNode(const Rule& rule, const ForeignNode& node) {
    const Outputs outputs = outputsOf(rule, node, false);
    std::vector<std::string> names(node.outputs.begin(), node.outputs.end());
    for (size_t i = 0; foreign_.numbersOutputs && i < outputs.size(); ++i)
      names.push_back(i == 0 ? std::string(node.name) : concatenate(node.name, ':', i));
    for (size_t i = 0; i < names.size(); ++i) {
      if (!names[i].empty() && !leftOut_.contains(names[i])) enter(names[i], draft_.named(outputs[i], names[i]));
    }
  }

  ForeignGraph& foreign_;
  /// For each node.
  std::vector<const Rule*> rules_;
  Draft draft_;
  std::unordered_map<std::string, Expression> values_;
  std::unordered_set<std::string_view> sourceNames_;
  /// The keys of the values that need something unsupported.
  std::unordered_set<std::string_view> leftOut_;
  std::optional<Error> fault_;
};

}  // namespace

Translation translate(ForeignGraph& foreign, Rules rules) {
  Translator translator(foreign, rules);
  translator.translateAll();
  return std::move(translator).finish();
}

std::shared_ptr<const ops::Region> RegionParts::region() && {
  return std::make_shared<graph::ModelRegion>(std::move(model), std::move(inputs), std::move(results));
}

RegionParts translateBranch(const Branch& branch, ListView<PartialShape> inputs, int opset, BranchShapes within,
                            Rules rules) {
  std::vector<std::string> names(branch.arguments.begin(), branch.arguments.end());
  names.insert(names.end(), branch.captures.begin(), branch.captures.end());
  if (inputs.size() != names.size())
    refuse("it takes ", branch.arguments.size(), " inputs, but its node gives it ",
           std::ssize(inputs) - std::ssize(branch.captures));
  ForeignGraph foreign = *branch.graph;
  for (ForeignNode& node : foreign.nodes) {
    node.opset = opset;
    node.branchShapes = within;
  }
  for (size_t i = 0; i < names.size(); ++i) {
    Value source = inputs[i].elements() == nullptr
                       ? Value::computed(inputs[i])
                       : Value::holding("", graph::VariableType::Constant, *inputs[i].array);
    if (source.array == nullptr) source.kind = graph::VariableType::Placeholder;
    // Only the other branch needs the outer value if this one has its own of that name.
    if (std::ranges::count(foreign.sources, names[i], &Value::name) > 0 || foreign.computes(names[i]))
      names[i] += " outside";
    source.name = names[i];
    foreign.add(std::move(source));
  }
  RegionParts parts{translate(foreign, rules).model, std::move(names)};
  if (!parts.model.omissions.unsupported.empty()) throw Lack{parts.model.omissions.listed()};
  for (const int output : parts.model.outputs) parts.results.push_back(parts.model.values[output].name);
  return parts;
}

}  // namespace sd::importers
