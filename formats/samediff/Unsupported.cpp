#include "formats/samediff/Unsupported.h"

#include <algorithm>
#include <deque>
#include <map>

#include "formats/samediff/NodeForms.h"
#include "libnd4j/Printable.h"

namespace sd::graph::flat {
namespace {

/// The file as dependencies between names. An id stands for all the outputs of its node.
class NameSurvey {
 public:
  NameSurvey(const FlatGraphT& graph, const std::set<int>& helpers) {
    for (const auto& variable : graph.variables) {
      if (!variable->name.empty()) names_[variable->id->first].emplace_back(variable->name);
      const DataType type{variable->ndarray == nullptr ? variable->dtype : variable->ndarray->dtype};
      if (sizeOf(type) == 0) typesOfSources_[variable->id->first] = type;
    }
    for (const auto& node : graph.nodes) {
      typesOfSources_.erase(node->id);
      if (helpers.contains(node->id)) continue;
      nodes.push_back(node.get());
      std::vector<std::string_view>& own = names_[node->id];
      if (own.empty()) own.assign(node->outputNames.begin(), node->outputNames.end());
      if (own.empty() || own[0].empty())
        own = {madeNames_.emplace_back(node->name.empty() ? concatenate('#', node->id) : node->name)};
      idsByName_.emplace(node->name, node->id);
    }
    for (const FlatNodeT* node : nodes) add(*node);
    for (const auto& output : graph.outputs) outputs.push_back(nameOf(output->first));
    for (const FlatNodeT* node : nodes) {
      if (graph.outputs.empty() && !read_.contains(node->id)) outputs.push_back(nameOf(node->id));
    }
  }

  std::string_view nameOf(int id) { return names_[id].empty() ? "" : names_[id][0]; }

  std::vector<const FlatNodeT*> nodes;
  /// For each of those.
  std::vector<Dependency> dependencies;
  /// The outputs that the file names, or else those of the nodes that nothing reads.
  std::vector<std::string_view> outputs;

 private:
  void add(const FlatNodeT& node) {
    Dependency& own = dependencies.emplace_back(Dependency{{}, names_[node.id], {}});
    const std::vector<Id> inputs = inputsOf(node);
    if (meaningOf(originalOf(node), inputs.size()).kind == NodeMeaning::Kind::Unsupported)
      own.lacks.insert(describeOp(originalOf(node)));
    for (const Id& input : inputs) {
      read_.insert(input.first);
      own.inputs.push_back(nameOf(input.first));
      if (const auto type = typesOfSources_.find(input.first); type != typesOfSources_.end())
        own.lacks.insert(
            concatenate("a read of '", nameOf(input.first), "' (type ", static_cast<int>(type->second), ')'));
    }
    for (const auto* list : {&node.controlDeps, &node.varControlDeps}) {
      for (const std::string& name : *list) {
        const auto earlier = idsByName_.find(name);
        own.inputs.push_back(earlier == idsByName_.end() ? std::string_view(name) : nameOf(earlier->second));
      }
    }
  }

  std::map<int, std::vector<std::string_view>> names_;
  std::deque<std::string> madeNames_;
  std::map<std::string_view, int> idsByName_;
  /// Only those that sdops lacks, such as strings.
  std::map<int, DataType> typesOfSources_;
  std::set<int> read_;
};

void addStored(const FlatOmissionsT& stored, Omissions& omissions) {
  omissions.unsupported.insert(omissions.unsupported.end(), stored.unsupported.begin(), stored.unsupported.end());
  omissions.outputs.insert(omissions.outputs.end(), stored.outputs.begin(), stored.outputs.end());
  for (const auto& group : stored.groups) omissions.groups.push_back({printable(group->needs), group->names});
}

}  // namespace

UnsupportedPart unsupportedPartOf(const FlatGraphT& graph, const std::set<int>& helpers) {
  NameSurvey survey(graph, helpers);
  UnsupportedPart part{Omissions::of(survey.dependencies, survey.outputs), {}};
  std::set<std::string_view> leftOut;
  for (const Omissions::Group& group : part.omissions.groups) leftOut.insert(group.names.begin(), group.names.end());
  const auto isLeftOut = [&](std::string_view name) { return leftOut.contains(name); };
  if (!leftOut.empty() &&
      (std::ranges::all_of(survey.outputs, isLeftOut) || std::ranges::any_of(graph.lossVariables, isLeftOut)))
    refuseWith(ND4J_STATUS_BAD_GRAPH, "the graph has unsupported ops: ", part.omissions.listed());
  for (const FlatNodeT* node : survey.nodes) {
    if (isLeftOut(survey.nameOf(node->id))) part.nodes.insert(node->id);
  }
  if (graph.omissions != nullptr) addStored(*graph.omissions, part.omissions);
  return part;
}

}  // namespace sd::graph::flat
