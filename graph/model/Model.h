// A graph as data: values, and nodes in an order in which they can run.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/model/Omissions.h"
#include "libnd4j/Mutex.h"
#include "libnd4j/Refuse.h"
#include "ops/OpDefinition.h"
#include "sd/Graph.h"

namespace sd {
class Weight;
}

namespace sd::graph {

using Extents = std::vector<Long>;

/// In place of a value's index: an output that is not wanted, or an input that is not read.
inline constexpr int kNone = -1;

struct Value {
  std::string name;
  VariableType kind;
  /// A node's result is cast to this.
  DataType type;
  /// As far as they are known before a run, with -1 for any extent.
  std::optional<Extents> extents = {};
  /// A variable's or a constant's, or a placeholder's default.
  std::shared_ptr<const NDArray> array = {};
  /// Whether a caller has had that array, and so may change it at any time.
  bool handedOut = false;
  /// Once a variable has this, its `array` is only a shape.
  std::shared_ptr<Weight> weight = {};
  /// Whether another value has the same array, which a caller must then get a copy of.
  bool sharesArray = false;
  /// Whether it is a number that its file holds inside a node, where no new value could be saved.
  bool isInNode = false;
  /// For a variable. A constant is Frozen if an imported file names it, so that a pattern can find it.
  Training training = Training::Trained;
  /// For the output of a dropout or a batch norm: what `trainsInSteps` gave when its file was saved.
  std::optional<bool> trainedInSteps = {};

  static Value holding(std::string name, VariableType kind, const NDArray& array) {
    return {std::move(name), kind, array.dataType(), Extents(array.extents().begin(), array.extents().end()),
            std::make_shared<const NDArray>(array)};
  }

  /// A node's output, with no name yet.
  static Value computed(const PartialShape& shape);

  /// Its array, wherever the elements are kept.
  NDArray elements() const;

  NDArray inDeclaredType(const NDArray& result) const;

  /// With the elements of a constant.
  PartialShape shape() const;

  /// Refuses extents that no array could have.
  void requirePossibleShape() const;
};

struct Node {
  const ops::OpDefinition* op;
  std::vector<int> inputs;
  std::vector<int> outputs = {};
  ops::Parameters parameters = {};

  ops::Role roleOf(size_t input) const {
    return op->roleOf(static_cast<int>(input), static_cast<int>(inputs.size()), parameters);
  }
};

struct Model {
  std::vector<Value> values;
  std::vector<Node> nodes;

  int add(Value value) {
    values.push_back(std::move(value));
    return static_cast<int>(values.size()) - 1;
  }

  /// For each value: whether the results need it.
  std::vector<bool> neededFor(const std::vector<int>& results) const;
  bool computesAny(const Node& node, const std::vector<bool>& needed) const;
  /// Returns `neededFor(results)`.
  std::vector<bool> removeNodesNotNeededFor(const std::vector<int>& results);

  std::vector<PartialShape> shapesOf(ListView<int> indices) const;
  /// The name of its first output that has one, if any.
  std::string_view nameOf(const Node& node) const;

  /// For EagerCall, so that a node computes in the type that it declared.
  uint32_t typedAsArrays(const Node& node) const;

  /// Runs `work`, and puts the node's name in front of any refusal.
  template <class Work>
  decltype(auto) naming(const Node& node, Work work) const {
    try {
      return work();
    } catch (const Error& error) {
      if (nameOf(node).empty()) throw;
      refuseWith(error.status(), "node '", nameOf(node), "': ", error.what());
    }
  }
};

/// The outputs that a node would have, with no names: their types, and their extents as far as they follow.
std::vector<Value> inferOutputs(const Node& node, ListView<PartialShape> inputs);
std::vector<Value> inferOutputs(const Model& model, const Node& node);

namespace flat {
struct Origin;
}

/// What Graph::setLoopLimit and setBFloat16Products have said.
struct RunSettings {
  Long loopLimit = kDefaultLoopLimit;
  bool allowsBFloat16 = false;
};

/// A model whose values have names of their own.
struct NamedModel : Model {
  /// kNone for a name that is taken by a variable that stays in the file alone.
  std::unordered_map<std::string, int> indexByName;
  std::vector<int> losses;
  /// The outputs that its file names, unless Graph::setOutputs has chosen others.
  std::vector<int> outputs;
  bool hasSetOutputs = false;
  /// What a file says of its outputs' extents. It may be stale, so it is only reported, and no node relies on it.
  std::unordered_map<int, Extents> declaredExtents;
  Omissions omissions;
  /// The SameDiff file that it was loaded from, if any.
  std::shared_ptr<const flat::Origin> origin;
  /// How many of the values came from a file.
  int loadedValues = 0;
  /// For each variable that an exporter had merged with an equal one: the name of that one.
  std::map<std::string, std::string> mergedInto;
  /// The values whose training has been set, in order, so that an optimiser can catch up.
  std::vector<int> trainingChanges;
  /// What Graph::setTrainingMode has said, if anything.
  std::optional<bool> trainingMode;
  RunSettings settings;
  /// Where Graph::to has moved it.
  Device device = Device::host();

  /// Takes from a file's extents what the value's own leave open.
  void declareExtents(int index, const std::optional<Extents>& declared);
  std::optional<Extents> reportedExtents(int index) const;
  /// Without `outputs`, the nodes' outputs that nothing reads.
  std::vector<int> outputsOrEnds() const;
  /// Refuses a name that no value has.
  int find(std::string_view name) const;
  std::vector<int> findAll(const std::vector<std::string>& names) const;
  /// Refuses a name that is taken or too long, and a value too many. If it has no name, it gets one after `stem`.
  int addNamed(Value value, std::string_view stem);
  /// Gives the node its outputs, and returns those that its parameters ask for.
  std::vector<int> addNode(Node node);
  /// `longer` began as a copy of this model. What it has gained is added as far as the results need it, whose places
  /// are returned. A value whose name is empty or taken gets one after `stem`.
  std::vector<int> extendBy(Model longer, std::vector<int> results, std::string_view stem);
  /// Marks the names of the omitted values as taken.
  void reserveOmittedNames();
  void rename(int index, std::string name);
  void requireRoom(size_t newValues, size_t newNodes) const;
};

struct SharedModel {
  NamedModel model;
  Mutex mutex;
  /// How often an optimiser has made variables of a batch norm's constant statistics.
  std::atomic<int> freedStatistics = 0;
  /// For a body that is being built: the model around it, and the values here that stand for values there.
  std::shared_ptr<SharedModel> outer;
  std::map<int, int> captured;
};

}  // namespace sd::graph
