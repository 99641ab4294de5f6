#include "formats/onnx/Initializers.h"

#include <algorithm>
#include <unordered_map>

namespace sd::importers::onnx {
namespace {

using graph::Value;
using graph::VariableType;

/// Whether the input is given and not trained: a batch norm's mean or variance, the scale of quantised numbers, or a
/// resizing's scales.
bool isStatistic(const ForeignNode& node, size_t input) {
  if (node.op == "BatchNormalization") return input >= 3;
  if (node.op == "Resize" || node.op == "Upsample") return input >= 1;
  return node.op.find("QLinear") != std::string::npos || node.op.ends_with("QGemm") ||
         (node.op.ends_with("uantizeLinear") && input == 1);
}

/// Makes constants of the initializers that are read only as statistics, perhaps in another type or shape.
void keepStatisticsConstant(ForeignGraph& graph) {
  std::unordered_map<std::string_view, bool> onlyStatistic;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const bool passesOn = passesElementsOn(node->op) && !node->outputs.empty() && onlyStatistic[node->outputs[0]];
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      onlyStatistic.try_emplace(node->inputs[i], true).first->second &= (passesOn && i == 0) || isStatistic(*node, i);
    }
  }
  for (Value& source : graph.sources) {
    const auto found = onlyStatistic.find(source.name);
    if (found != onlyStatistic.end() && found->second) source.kind = VariableType::Constant;
  }
}

/// Whether an array holds only zeros or only ones, as the gain, the bias and the statistics of a fresh norm do.
bool isFresh(const NDArray& array) {
  if (array.rankOf() == 0 || array.isEmpty()) return false;
  const auto first = array.e<double>(0);
  return (first == 0 || first == 1) && (array == first).all().e<bool>(0);
}

class Separator {
 public:
  Separator(ForeignGraph& graph, const std::set<std::string_view>& inputs) : graph_(graph) {
    for (size_t place = 0; place < graph.sources.size(); ++place) {
      const Value& source = graph.sources[place];
      if (source.array != nullptr && isFloat(source.type) && !inputs.contains(source.name))
        places_.emplace(source.name, place);
    }
  }

  /// The TorchScript exporter gives each merged initializer back through Identity, under its own name.
  void replaceIdentities() {
    std::erase_if(graph_.nodes, [&](const ForeignNode& node) {
      const bool isCopy = node.op == "Identity" && node.inputs.size() == 1 && node.outputs.size() == 1 &&
                          !node.outputs[0].empty() && node.attributes.empty() && node.lacks.empty() &&
                          places_.contains(node.inputs[0]);
      if (isCopy) addCopy(node.inputs[0], node.outputs[0]);
      return isCopy;
    });
  }

  /// The dynamo exporter leaves no trace of a merge, but tells each node's module. Equal weights may be tied on
  /// purpose, so only fresh arrays are parted: one for each module, op and place among its inputs.
  void partByModule() {
    std::map<std::string_view, std::vector<Use>> uses;
    for (ForeignNode& node : graph_.nodes) {
      for (size_t i = 0; i < node.inputs.size() && node.module.has_value() && !node.outputs.empty(); ++i) {
        if (places_.contains(node.inputs[i])) uses[node.inputs[i]].push_back({&node, i});
      }
    }
    for (auto& [name, all] : uses) {
      if (all.size() > 1 && isFresh(*graph_.sources[places_.find(name)->second].array)) part(name, all);
    }
  }

 private:
  struct Use {
    ForeignNode* node;
    size_t input;
  };

  void part(std::string_view name, std::vector<Use>& uses) {
    // The module that the initializer is named after keeps it.
    const std::string_view owner = name.substr(0, name.rfind('.'));
    std::stable_partition(uses.begin(), uses.end(), [&](const Use& use) { return use.node->module == owner; });
    std::map<std::tuple<std::string_view, std::string_view, size_t>, std::string_view> names;
    for (const auto& [node, input] : uses) {
      const auto [own, isNew] = names.try_emplace({*node->module, node->op, input}, name);
      if (isNew && names.size() > 1) {
        own->second = graph_.texts.emplace_back(concatenate(node->outputs[0], "/input", input));
        addCopy(name, own->second);
      }
      node->inputs[input] = own->second;
    }
  }

  void addCopy(std::string_view initializer, std::string_view name) {
    Value& kept = graph_.sources[places_.find(initializer)->second];
    kept.sharesArray = true;
    Value own = kept;
    own.name = name;
    graph_.mergedInto.emplace(own.name, kept.name);
    graph_.add(std::move(own));
  }

  ForeignGraph& graph_;
  /// The places among the sources of the float initializers that cannot be fed.
  std::map<std::string, size_t, std::less<>> places_;
};

}  // namespace

void sortOutInitializers(ForeignGraph& graph, const std::set<std::string_view>& inputs) {
  // A statistic may be read only through Identity, or may have been merged with a gain.
  keepStatisticsConstant(graph);
  Separator separator(graph, inputs);
  separator.replaceIdentities();
  separator.partByModule();
  keepStatisticsConstant(graph);
}

}  // namespace sd::importers::onnx
