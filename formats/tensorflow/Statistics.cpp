// tf.nn.batch_normalization writes x * s + (offset - mean * s), where s is rsqrt(variance + epsilon), perhaps times a
// scale.
#include <unordered_map>
#include <unordered_set>

#include "formats/tensorflow/TensorFlow.h"

namespace sd::importers::tensorflow {
namespace {

class Search {
 public:
  explicit Search(const ForeignGraph& graph) {
    for (const ForeignNode& node : graph.nodes) nodes_.emplace(node.name, &node);
    for (const ForeignNode& node : graph.nodes) {
      if (node.op == "Sub" && node.inputs.size() == 2) findIn(node.inputs[1]);
      if (node.op.starts_with("FusedBatchNorm") && node.inputs.size() == 5)
        statistics.insert({stored(node.inputs[3]), stored(node.inputs[4])});
    }
  }

  std::unordered_set<std::string_view> statistics;

 private:
  /// The input of the node that gives `value`, if that is one of `op`; and else nothing.
  std::string_view input(std::string_view value, std::string_view op, size_t index) const {
    const auto found = nodes_.find(value);
    const bool matches = found != nodes_.end() && found->second->op == op && index < found->second->inputs.size();
    return matches ? found->second->inputs[index] : "";
  }

  /// A frozen variable is read through an Identity, and perhaps a cast and a reshape.
  std::string_view stored(std::string_view value) const {
    constexpr int kMostSteps = 4;
    for (int step = 0; step < kMostSteps; ++step) {
      const auto found = nodes_.find(value);
      if (found == nodes_.end() || !passesElementsOn(found->second->op) || found->second->inputs.empty()) break;
      value = found->second->inputs[0];
    }
    return value;
  }

  void findIn(std::string_view shift) {
    const std::string_view factor = input(shift, "Mul", 1);
    for (const std::string_view root : {factor, input(factor, "Mul", 0)}) {
      for (const std::string_view add : {"Add", "AddV2"}) {
        const std::string_view variance = input(input(root, "Rsqrt", 0), add, 0);
        if (!variance.empty()) statistics.insert({stored(variance), stored(input(shift, "Mul", 0))});
      }
    }
  }

  std::unordered_map<std::string_view, const ForeignNode*> nodes_;
};

}  // namespace

void keepStatisticsConstant(ForeignGraph& graph) {
  const Search search(graph);
  for (graph::Value& source : graph.sources) {
    if (source.kind == graph::VariableType::Variable && search.statistics.contains(source.name))
      source.kind = graph::VariableType::Constant;
  }
}

}  // namespace sd::importers::tensorflow
