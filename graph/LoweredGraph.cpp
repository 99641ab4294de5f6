#include "graph/LoweredGraph.h"

#include <algorithm>
#include <map>
#include <set>

#include "graph/Interpreter.h"
#include "graph/Recorder.h"

namespace sd::graph {
namespace {

using ops::Role;
using Kind = Instruction::Kind;

ShapeInfo inCOrder(const PartialShape& like, DataType type) {
  return like.shapeless ? ShapeInfo::shapeless(type) : ShapeInfo(type, like.extents);
}

/// Takes the nodes in order. Each is deferred, evaluated, seen as a view, taken apart into jobs, or left whole.
class Planner {
 public:
  Planner(const Subgraph& graph, const Sources& sources, Device device, bool fuse, LoweredGraph& lowered)
      : graph_(graph),
        sources_(sources),
        device_(device),
        fuse_(fuse),
        lowered_(lowered),
        states_(graph.values.size()) {}

  void planAll() {
    lowered_.instructions.reserve(graph_.nodes.size());
    for (size_t value = 0; value < states_.size(); ++value) states_[value].known = graph_.values[value].array;
    for (int i = 0; i < std::ssize(sources_); ++i)
      states_[graph_.sources[i]].tensor = wholeOf({.source = i}, sources_[i].array.shape());
    for (const Node& node : graph_.nodes) graph_.naming(node, [&] { plan(node); });
    std::set<int> claimed;
    for (const int result : graph_.results) lowered_.results.push_back(resultFor(result, claimed));
  }

 private:
  struct ValueState {
    /// The elements of a constant, or of a few that follow from constants and shapes.
    std::shared_ptr<const NDArray> known;
    std::optional<Tensor> tensor;
    bool deferred = false;
    bool handedOver = false;
  };

  /// A node's inputs, and the arrays that these shapes point to.
  struct Inputs {
    std::vector<PartialShape> shapes;
    StableList<Symbol, 3> symbols;
  };

  Tensor wholeOf(Buffer buffer, const ShapeInfo& shape) {
    lowered_.buffers.push_back(std::move(buffer));
    return {static_cast<int>(lowered_.buffers.size()) - 1, 0, PackedShape(shape)};
  }

  const Tensor& tensorOf(int value) {
    ValueState& state = states_[value];
    if (!state.tensor.has_value()) {
      const bool stays = state.known->device() == device_;
      const auto moved = stays ? state.known : std::make_shared<const NDArray>(placed(*state.known, device_));
      state.tensor =
          wholeOf({.constant = moved, .weight = stays ? graph_.values[value].weight : nullptr}, moved->shape());
    }
    return *state.tensor;
  }

  /// An op needs no elements of a prototype, and reads a parameter on the host.
  Tensor inputTensor(const Node& node, size_t input) {
    const ValueState& state = states_[node.inputs[input]];
    const Role role = node.roleOf(input);
    if (role == Role::Prototype)
      return {kNone, 0, state.known ? PackedShape(state.known->shape()) : state.tensor->shape};
    if (role == Role::Parameter && state.known) return wholeOf({.constant = state.known}, state.known->shape());
    return tensorOf(node.inputs[input]);
  }

  bool isOnDevice(const Tensor& tensor) const {
    const Buffer& buffer = lowered_.buffers[tensor.buffer];
    if (buffer.source != kNone) return sources_[buffer.source].array.device() == device_;
    return buffer.constant == nullptr || buffer.constant->device() == device_;
  }

  void plan(const Node& node) {
    const auto isDeferred = [&](int input) { return states_[input].deferred; };
    if (std::any_of(node.inputs.begin(), node.inputs.end(), isDeferred)) return defer(node);
    const bool mayFollow = describeKnown(node);
    if (mayFollow && repeatsEvaluated(node)) return;
    Inputs inputs;
    inputs.shapes.reserve(node.inputs.size());
    for (const int input : node.inputs) {
      const ValueState& state = states_[input];
      const NDArray& array = state.known ? *state.known : inputs.symbols.emplace(*state.tensor);
      inputs.shapes.emplace_back(array).typedAsArray = !graph_.values[input].extents.has_value();
    }
    ops::Shapes outputs;
    if (!inferComplete(node, inputs.shapes, outputs)) return defer(node);
    if (!mayFollow || !evaluate(node, inputs, outputs)) return lower(node, inputs, outputs);
    evaluated_.emplace(description_, &node);
  }

  /// Says whether all that the node reads is known. If so, `description_` has all that its outputs depend on.
  bool describeKnown(const Node& node) {
    description_.assign({reinterpret_cast<intptr_t>(node.op), graph_.typedAsArrays(node)});
    const auto add = [&](auto words) {
      description_.push_back(std::ssize(words));
      description_.insert(description_.end(), words.begin(), words.end());
    };
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueState& state = states_[node.inputs[i]];
      if (state.known == nullptr && node.roleOf(i) != Role::Prototype) return false;
      description_.push_back(reinterpret_cast<intptr_t>(state.known.get()));
      if (state.known != nullptr) continue;
      description_.push_back(static_cast<Long>(state.tensor->shape.dataType()) *
                             (state.tensor->shape.isShapeless() ? -1 : 1));
      add(state.tensor->shape.extents());
    }
    add(ListView<Long>(node.arguments.i));
    add(ListView<bool>(node.arguments.b));
    for (const int output : node.outputs)
      description_.push_back(output == kNone ? 0 : static_cast<Long>(graph_.values[output].type));
    // Other arguments are rare, so such a node counts as unlike any other.
    if (!node.arguments.t.empty() || !node.arguments.d.empty())
      description_.push_back(reinterpret_cast<intptr_t>(&node));
    return node.op->isBuiltIn();
  }

  /// The layers of a network repeat one another's shape arithmetic.
  bool repeatsEvaluated(const Node& node) {
    const auto found = evaluated_.find(description_);
    if (found == evaluated_.end()) return false;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] != kNone) states_[node.outputs[i]].known = states_[found->second->outputs[i]].known;
    }
    return true;
  }

  static bool inferComplete(const Node& node, ListView<PartialShape> inputs, ops::Shapes& outputs) {
    try {
      ops::inferChecked(*node.op, {inputs, node.arguments}, outputs);
    } catch (const Error&) {
      // A user's shape function may have reached for elements. If it has another reason, it will give that again.
      if (node.op->isBuiltIn()) throw;
      return false;
    }
    bool complete = outputs.size() == std::ssize(node.outputs);
    for (int i = 0; i < outputs.size(); ++i) complete = complete && outputs[i].isComplete();
    return complete;
  }

  void defer(const Node& node) {
    lowered_.deferred.push_back(&node);
    for (const int input : node.inputs) {
      ValueState& state = states_[input];
      if (state.deferred || graph_.values[input].array != nullptr || std::exchange(state.handedOver, true)) continue;
      lowered_.handedOver.emplace_back(input, tensorOf(input));
    }
    for (const int output : node.outputs) {
      if (output != kNone) states_[output].deferred = true;
    }
  }

  /// Shape arithmetic: a few elements that follow from what is known.
  bool evaluate(const Node& node, const Inputs& inputs, const ops::Shapes& outputs) {
    bool follows = true;
    for (int i = 0; i < outputs.size(); ++i) follows = follows && outputs[i].length() <= kMaxRank;
    std::vector<const NDArray*> arrays;
    for (size_t i = 0; i < inputs.shapes.size() && follows; ++i) {
      const NDArray& array = *arrays.emplace_back(inputs.shapes[i].array);
      follows = array.device().isHost();
    }
    if (!follows) return false;
    evaluateNode(graph_, node, arrays, Device::host(), [&](int output, const NDArray& array) {
      states_[output].known = std::make_shared<const NDArray>(array);
    });
    return true;
  }

  void lower(const Node& node, Inputs& inputs, const ops::Shapes& shapes) {
    std::vector<Access> from;
    from.reserve(node.inputs.size());
    bool parametersKnown = true;
    bool anyEmpty = false;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Tensor& tensor = from.emplace_back(Access{inputTensor(node, i)}).tensor;
      PartialShape& shape = inputs.shapes[i];
      if (node.roleOf(i) == Role::Parameter) {
        parametersKnown = parametersKnown && states_[node.inputs[i]].known;
        continue;
      }
      if (states_[node.inputs[i]].known) shape.array = &inputs.symbols.emplace(tensor);
      anyEmpty = anyEmpty || shape.array->isEmpty();
    }
    const ops::Call call{inputs.shapes, node.arguments};
    const std::vector<ops::View> views = parametersKnown ? node.op->views(call) : std::vector<ops::View>();
    const bool viewed = !views.empty() && isOnDevice(from[views[0].input].tensor);

    std::vector<Access> to(shapes.size());
    for (int i = 0; i < shapes.size(); ++i) {
      if (node.outputs[i] == kNone) continue;
      anyEmpty = anyEmpty || shapes[i].length() == 0;
      to[i].tensor = viewed ? windowOn(from[views[i].input].tensor, views[i].window)
                            : lowered_.newTensor(layoutOf(node, i, shapes[i]));
    }
    if (!viewed && fuse_ && parametersKnown && !anyEmpty && node.op->fuses(call)) {
      addJobs(node, call, from, to);
    } else if (!viewed) {
      const Extents domain = fuse_ ? domainOf(shapes[0].extents) : Extents();
      lowered_.instructions.push_back(
          {.kind = Kind::Call, .node = &node, .inputs = std::move(from), .outputs = to, .domain = domain});
    }
    for (int i = 0; i < shapes.size(); ++i) {
      if (node.outputs[i] == kNone) continue;
      const DataType declared = graph_.values[node.outputs[i]].type;
      const Tensor& tensor = to[i].tensor;
      states_[node.outputs[i]].tensor = tensor.shape.dataType() == declared ? tensor : copyOf(tensor, declared);
    }
  }

  /// C order; or for a product that is only permuted, the order in which that view is dense. A reshape of it is then a
  /// view too.
  ShapeInfo layoutOf(const Node& node, int output, const PartialShape& shape) const {
    const ShapeInfo plain = inCOrder(shape, shape.type);
    const Node* reader = graph_.permuters[node.outputs[output]];
    if (!fuse_ || reader == nullptr || !node.op->writesAnyLayout() || plain.length() == 0 || plain.rank() < 2)
      return plain;
    // Strides that number the axes show where each goes.
    AxisValues numbers;
    for (int axis = 0; axis < plain.rank(); ++axis) numbers.push_back(axis + 1);
    const NDArray numbered = NDArray::withoutData(ShapeInfo(shape.type, plain.extents(), numbers));
    std::vector inputs{PartialShape(numbered)};
    for (const int parameter : std::span(reader->inputs).subspan(1)) {
      if (states_[parameter].known == nullptr) return plain;
      inputs.emplace_back(*states_[parameter].known);
    }
    const ShapeInfo turned = graph_.naming(*reader, [&] {
      return reader->op->views({inputs, reader->arguments})[0].window.shape;
    });
    const ShapeInfo dense(shape.type, turned.extents());
    AxisValues strides = numbers;
    for (int axis = 0; axis < plain.rank(); ++axis)
      strides[static_cast<int>(turned.strides()[axis]) - 1] = dense.strides()[axis];
    return strides[plain.rank() - 1] == 1 ? ShapeInfo(shape.type, plain.extents(), strides) : plain;
  }

  static Tensor windowOn(const Tensor& base, const Window& window) {
    return {base.buffer, base.offset + window.offset, PackedShape(window.shape)};
  }

  /// An output that would only be a copy of an input becomes that.
  void addJobs(const Node& node, const ops::Call& call, const std::vector<Access>& inputs,
               std::vector<Access>& outputs) {
    StableList<Symbol, 2> symbols;
    std::vector<NDArray*> targets(outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      Tensor& output = outputs[i].tensor;
      if (output.buffer == kNone) continue;
      const std::optional<int> source = node.op->inputSummedTo(static_cast<int>(i));
      const PackedShape* copied = source.has_value() ? &inputs[*source].tensor.shape : nullptr;
      if (copied != nullptr && copied->dataType() == output.shape.dataType() &&
          copied->extents() == output.shape.extents() && isFloat(copied->dataType())) {
        output = inputs[*source].tensor;
      } else {
        targets[i] = &symbols.emplace(output);
      }
    }
    if (symbols.size() == 0) return;
    Recorder recorder(&node, call, targets, lowered_);
    try {
      node.op->lower(recorder);
    } catch (const Error& error) {
      refuseWith(error.status(), ops::describeCall(*node.op, call.inputs), ": ", error.what());
    }
  }

  Tensor copyOf(const Tensor& source, DataType type) {
    const Symbol from(source);
    Tensor target = lowered_.newTensor(inCOrder(PartialShape(from), type));
    if (fuse_ && !from.isEmpty()) {
      const Arguments none;
      const ops::Call call{{}, none};
      Recorder(nullptr, call, {}, lowered_).run(copyJob(from, Symbol(target)));
    } else {
      lowered_.instructions.push_back({.inputs = {{source}}, .outputs = {{target}}});
    }
    return target;
  }

  /// A result is the caller's, so a view can be one only if it is all of a buffer that nothing else keeps.
  Tensor resultFor(int value, std::set<int>& claimed) {
    if (states_[value].deferred) return {};
    const Tensor tensor = tensorOf(value);
    const ShapeInfo shape = tensor.shape.unpacked();
    const Long bytes = lowered_.buffers[tensor.buffer].bytes;
    const bool fillsBuffer = bytes > 0 && shape.isDense() && shape.length() * sizeOf(shape.dataType()) == bytes;
    return fillsBuffer && claimed.insert(tensor.buffer).second ? tensor : copyOf(tensor, shape.dataType());
  }

  const Subgraph& graph_;
  const Sources& sources_;
  Device device_;
  bool fuse_;
  LoweredGraph& lowered_;
  std::vector<ValueState> states_;
  std::vector<Long> description_;
  std::map<std::vector<Long>, const Node*> evaluated_;
};

/// Values that only lent their shape to a node are no longer needed.
void dropUnneeded(LoweredGraph& graph) {
  std::vector<bool> needed = graph.lasting();
  const auto isUnneeded = [&](const Instruction& instruction) {
    return std::none_of(instruction.outputs.begin(), instruction.outputs.end(),
                        [&](const Access& output) { return output.buffer() != kNone && needed[output.buffer()]; });
  };
  for (auto instruction = graph.instructions.rbegin(); instruction != graph.instructions.rend(); ++instruction) {
    if (isUnneeded(*instruction)) continue;
    for (const Access& input : instruction->inputs) {
      if (input.buffer() != kNone) needed[input.buffer()] = true;
    }
    for (Access& output : instruction->outputs) {
      if (instruction->isElementwise() && output.buffer() != kNone && !needed[output.buffer()]) output = {};
    }
  }
  std::erase_if(graph.instructions, isUnneeded);
}

}  // namespace

LoweredGraph::LoweredGraph(const Subgraph& graph, const Sources& sources, Device device, bool fuse) {
  Planner(graph, sources, device, fuse, *this).planAll();
  dropUnneeded(*this);
}

ShapeInfo normalized(const ShapeInfo& shape) {
  const ListView<Long> extents = significantExtents(shape.extents());
  AxisValues strides(shape.strides().last(extents.size()));
  for (int axis = 0; axis < strides.size(); ++axis) strides[axis] = extents[axis] == 1 ? 0 : strides[axis];
  return {shape.dataType(), extents, strides};
}

Extents domainOf(ListView<Long> extents) {
  const ListView<Long> kept = significantExtents(extents);
  return {kept.begin(), kept.end()};
}

bool Tensor::hasElementsOf(const Tensor& other) const {
  const ListView<Long> extents = significantExtents(shape.extents());
  bool same = buffer == other.buffer && offset == other.offset && shape.dataType() == other.shape.dataType() &&
              extents == significantExtents(other.shape.extents());
  for (size_t axis = 0; same && axis < extents.size(); ++axis)
    same = extents[axis] == 1 ||
           shape.strides().last(extents.size())[axis] == other.shape.strides().last(extents.size())[axis];
  return same;
}

Tensor LoweredGraph::newTensor(const ShapeInfo& dense) {
  buffers.push_back({.bytes = dense.length() * sizeOf(dense.dataType())});
  return {static_cast<int>(buffers.size()) - 1, 0, PackedShape(dense)};
}

std::vector<bool> LoweredGraph::lasting() const {
  std::vector<bool> lasts(buffers.size());
  for (const Tensor& result : results) {
    if (result.buffer != kNone) lasts[result.buffer] = true;
  }
  for (const auto& [value, tensor] : handedOver) lasts[tensor.buffer] = true;
  return lasts;
}

}  // namespace sd::graph
