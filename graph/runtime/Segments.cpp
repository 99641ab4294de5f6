#include "graph/runtime/Segments.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "graph/runtime/GrowingNodes.h"
#include "graph/runtime/Workspace.h"

namespace sd::graph {
namespace {

using ops::Role;

/// Whether a node may have to run without a plan: a user's op, a loop, or a composite that could not be inlined, inside
/// which a shape may depend on data.
bool standsApart(const Node& node) { return !node.op->isBuiltIn() || node.op->isLoop() || node.op->isComposite(); }

bool decidesShapes(const Node& node, size_t input) {
  return node.op->isBuiltIn() && node.roleOf(input) == Role::Parameter && !node.op->readsParametersAtLaunch();
}

template <class Visit>
void forEachOutput(const Node& node, Visit visit) {
  for (const int output : node.outputs) {
    if (output != kNone) visit(output);
  }
}

/// Gives each node a level, and the nodes of one level are a segment. The levels take the kinds of node in turn.
class Levels {
 public:
  explicit Levels(const Subgraph& graph)
      : ofValue(graph.values.size(), kNone), followsFromShapes(graph.values.size()), graph_(graph) {
    for (size_t value = 0; value < graph.values.size(); ++value)
      followsFromShapes[value] = graph.values[value].kind == VariableType::Constant;
    for (const Node& node : graph.nodes) noteWhetherFollows(node);
    growth_ = growthOfNodes(graph, followsFromShapes);
    for (const Node& node : graph.nodes)
      placeEarly(node, standsApart(node) ? kApart : growth_[ofNode.size()] != Growth::None ? kGrowing : kUsual);
    if (std::ranges::any_of(ofNode, [](int level) { return level > 0; })) delayNodes();
  }

  std::vector<int> ofNode;
  /// kNone for a value that no node computes.
  std::vector<int> ofValue;
  /// For each value: whether shapes and constants determine its elements.
  std::vector<bool> followsFromShapes;

 private:
  enum Kind { kUsual, kApart, kGrowing, kKinds };

  void setLevel(const Node& node, int level) {
    forEachOutput(node, [&](int output) { ofValue[output] = level; });
  }

  void noteWhetherFollows(const Node& node) {
    bool follows = node.op->isBuiltIn() && !node.op->hasEffects();
    for (size_t i = 0; i < node.inputs.size(); ++i)
      follows = follows && (followsFromShapes[node.inputs[i]] || node.roleOf(i) == Role::Prototype);
    forEachOutput(node, [&](int output) { followsFromShapes[output] = follows; });
  }

  void placeEarly(const Node& node, Kind kind) {
    int level = 0;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const int input = node.inputs[i];
      level = std::max(level, ofValue[input] + (!followsFromShapes[input] && decidesShapes(node, i) ? 1 : 0));
    }
    while (level % kKinds != kind) ++level;
    setLevel(node, ofNode.emplace_back(level));
  }

  bool isView(const Node& node) const {
    return node.op->isBuiltIn() && node.op->viewedInput({graph_.shapesOf(node.inputs), node.parameters}) >= 0;
  }

  /// A view that left its segment would be copied, so it moves to that of its first reader. Work that serves one layer
  /// of a decoder moves there too, which gives each layer's segment the same form.
  void delayNodes() {
    constexpr int kUnread = std::numeric_limits<int>::max();
    // For each value: the level of its first reader, or 0 if it must not move; and that of its last.
    std::vector<int> firstRead(graph_.values.size(), kUnread);
    std::vector<int> lastRead(graph_.values.size(), 0);
    std::vector<bool> isResult(graph_.values.size());
    for (const int result : graph_.results) isResult[result] = true;
    for (size_t index = graph_.nodes.size(); index-- > 0;) {
      const Node& node = graph_.nodes[index];
      int first = kUnread;
      int last = 0;
      forEachOutput(node, [&](int output) {
        first = std::min(first, firstRead[output]);
        last = std::max(last, lastRead[output]);
      });
      const bool servesOneLayer = growth_[index] == Growth::InLayer && first == last && first % kKinds == kGrowing;
      if (first > ofNode[index] && first != kUnread &&
          (servesOneLayer || (growth_[index] == Growth::None && !graph_.computesAny(node, isResult) && isView(node))))
        setLevel(node, ofNode[index] = first);
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        // A parameter that depends on data must stay where it is: before its reader's segment.
        const int input = node.inputs[i];
        const bool stays = decidesShapes(node, i) && !followsFromShapes[input];
        firstRead[input] = std::min(firstRead[input], stays ? 0 : ofNode[index]);
        lastRead[input] = std::max(lastRead[input], ofNode[index]);
      }
    }
  }

  const Subgraph& graph_;
  std::vector<Growth> growth_;
};

/// Finds the segment's inputs, and what its planner must know the elements of.
void findInputs(const Subgraph& graph, const Levels& levels, int level, Segment& segment, ListView<int> results) {
  std::unordered_map<int, bool> elementsNeeded;
  for (const int result : results) elementsNeeded.emplace(result, false);
  segment.mustFold.resize(segment.nodes.size());
  for (size_t index = segment.nodes.size(); index-- > 0;) {
    const Node& node = *segment.nodes[index];
    bool mustFold = false;
    forEachOutput(node, [&](int output) {
      const auto read = elementsNeeded.extract(output);
      mustFold = mustFold || (!read.empty() && read.mapped());
    });
    segment.mustFold[index] = mustFold;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const int input = node.inputs[i];
      if (graph.values[input].kind == VariableType::Constant) continue;
      bool& needed = elementsNeeded[input];
      needed = needed || decidesShapes(node, i) || (mustFold && node.roleOf(i) != Role::Prototype);
    }
  }
  // They are in the order of their first use, so that segments which do the same have the same form.
  const auto addInput = [&](int value) {
    const auto read = elementsNeeded.extract(value);
    if (!read.empty() && graph.values[value].kind != VariableType::Constant && levels.ofValue[value] != level)
      segment.inputs.push_back({value, kNone, read.mapped()});
  };
  for (const Node* node : segment.nodes) std::ranges::for_each(node->inputs, addInput);
  std::ranges::for_each(results, addInput);
}

void assignBlocks(Segments& segments, size_t sourceCount) {
  std::vector<int> blockOfPlace(sourceCount, kNone);
  std::vector<int> free;
  int count = Workspace::kVerdictBlock + 1;
  for (Segment& segment : segments.all) {
    for (Segment::Output& output : segment.outputs) {
      if (free.empty()) free.push_back(count++);
      blockOfPlace.push_back(output.block = free.back());
      free.pop_back();
    }
    for (const int place : segment.released) {
      if (blockOfPlace[place] != kNone) free.push_back(blockOfPlace[place]);
    }
  }
}

}  // namespace

Segments::Segments(const Subgraph& graph, ListView<int> sources) {
  const Levels levels(graph);
  const int lastLevel = levels.ofNode.empty() ? 0 : std::ranges::max(levels.ofNode);
  all.resize(lastLevel + 1);
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    Segment& segment = all[levels.ofNode[index]];
    segment.nodes.push_back(&graph.nodes[index]);
    segment.isPlanned = segment.isPlanned && graph.nodes[index].op->isBuiltIn() && !graph.nodes[index].op->isLoop();
  }

  // The first segment copies the results that are sources or constants.
  std::vector<std::vector<int>> outputs(all.size());
  std::vector<std::pair<int, size_t>> resultOutputs;
  std::vector<bool> leaves(graph.values.size());
  for (const int result : graph.results) {
    const int level = std::max(levels.ofValue[result], 0);
    resultOutputs.emplace_back(level, outputs[level].size());
    outputs[level].push_back(result);
    leaves[result] = true;
  }
  for (int level = lastLevel; level >= 0; --level) {
    findInputs(graph, levels, level, all[level], outputs[level]);
    for (const Segment::Input& input : all[level].inputs) {
      if (levels.ofValue[input.value] == kNone || leaves[input.value]) continue;
      outputs[levels.ofValue[input.value]].push_back(input.value);
      leaves[input.value] = true;
    }
  }

  std::unordered_map<int, int> places;
  for (const int source : sources) places.emplace(source, placeCount++);
  std::vector<int> firstPlaces;
  std::vector<int> lastReader;
  for (int level = 0; level <= lastLevel; ++level) {
    lastReader.resize(placeCount, kNone);
    for (Segment::Input& input : all[level].inputs) lastReader[input.place = places.at(input.value)] = level;
    firstPlaces.push_back(placeCount);
    for (const int value : outputs[level]) {
      all[level].outputs.push_back({value});
      places.emplace(value, placeCount++);
    }
  }
  lastReader.resize(placeCount, kNone);
  for (const auto& [level, output] : resultOutputs)
    lastReader[resultPlaces.emplace_back(firstPlaces[level] + static_cast<int>(output))] = kNone;
  for (auto place = static_cast<int>(sources.size()); place < placeCount; ++place) {
    if (lastReader[place] != kNone) all[lastReader[place]].released.push_back(place);
  }
  std::erase_if(all, [](const Segment& segment) { return segment.outputs.empty(); });
  assignBlocks(*this, sources.size());
}

}  // namespace sd::graph
