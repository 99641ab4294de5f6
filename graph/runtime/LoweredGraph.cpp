#include "graph/runtime/LoweredGraph.h"

#include <algorithm>
#include <deque>
#include <set>

#include "graph/runtime/KnownValues.h"
#include "libnd4j/Placement.h"
#include "loops/program/Recorder.h"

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
        known_(graph),
        states_(graph.values.size()) {}

  void planAll() {
    lowered_.instructions.reserve(graph_.nodes.size());
    for (int i = 0; i < std::ssize(sources_); ++i)
      assign(graph_.sources[i], wholeOf({.source = i}, sources_[i].array.shape()));
    for (const Node& node : graph_.nodes) graph_.naming(node, [&] { plan(node); });
    std::set<int> claimed;
    for (const int result : graph_.results) lowered_.results.push_back(resultFor(result, claimed));
  }

 private:
  struct ValueState {
    const Tensor* tensor = nullptr;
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

  void assign(int value, Tensor tensor) { states_[value].tensor = &tensors_.emplace_back(std::move(tensor)); }

  const Tensor& tensorOf(int value) {
    if (states_[value].tensor == nullptr) {
      const std::shared_ptr<const NDArray>& known = known_[value];
      const bool stays = known->device() == device_;
      const auto moved = stays ? known : std::make_shared<const NDArray>(placed(*known, device_));
      assign(value,
             wholeOf({.constant = moved, .weight = stays ? graph_.values[value].weight : nullptr}, moved->shape()));
    }
    return *states_[value].tensor;
  }

  /// An op needs no elements of a prototype, and reads a parameter on the host.
  Tensor inputTensor(const Node& node, size_t input) {
    const int value = node.inputs[input];
    const std::shared_ptr<const NDArray>& known = known_[value];
    const Role role = node.roleOf(input);
    if (role == Role::Prototype) return {kNone, 0, known ? PackedShape(known->shape()) : states_[value].tensor->shape};
    return role == Role::Parameter && known ? wholeOf({.constant = known}, known->shape()) : tensorOf(value);
  }

  bool isOnDevice(const Tensor& tensor) const {
    const Buffer& buffer = lowered_.buffers[tensor.buffer];
    if (buffer.source != kNone) return sources_[buffer.source].array.device() == device_;
    return buffer.constant == nullptr || buffer.constant->device() == device_;
  }

  void plan(const Node& node) {
    const auto isDeferred = [&](int input) { return states_[input].deferred; };
    if (std::any_of(node.inputs.begin(), node.inputs.end(), isDeferred)) return defer(node);
    const bool mayFollow = known_.consider(
        node, [&](int value) -> auto& { return states_[value].tensor->shape; });
    if (mayFollow && known_.recall(node)) return;
    Inputs inputs;
    inputs.shapes.reserve(node.inputs.size());
    for (const int input : node.inputs) {
      const NDArray& array = known_[input] ? *known_[input] : inputs.symbols.emplace(*states_[input].tensor);
      inputs.shapes.emplace_back(array).typedAsArray = !graph_.values[input].extents.has_value();
    }
    ops::Shapes outputs;
    if (!inferComplete(node, inputs.shapes, outputs)) return defer(node);
    if (!mayFollow || !known_.evaluate(node, inputs.shapes, outputs)) lower(node, inputs, outputs);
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

  void lower(const Node& node, Inputs& inputs, const ops::Shapes& shapes) {
    std::vector<Access> from;
    from.reserve(node.inputs.size());
    bool parametersKnown = true;
    bool anyEmpty = false;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Tensor& tensor = from.emplace_back(Access{inputTensor(node, i)}).tensor;
      PartialShape& shape = inputs.shapes[i];
      if (node.roleOf(i) == Role::Parameter) {
        parametersKnown = parametersKnown && known_[node.inputs[i]];
        continue;
      }
      if (known_[node.inputs[i]]) shape.array = &inputs.symbols.emplace(tensor);
      anyEmpty = anyEmpty || shape.array->isEmpty();
    }
    const ops::Call call{inputs.shapes, node.arguments};
    const std::vector<ops::InputView> views = parametersKnown ? node.op->views(call) : std::vector<ops::InputView>();
    const bool viewed = !views.empty() && isOnDevice(from[views[0].input].tensor);

    std::vector<Access> to(shapes.size());
    for (int i = 0; i < shapes.size(); ++i) {
      if (node.outputs[i] == kNone) continue;
      anyEmpty = anyEmpty || shapes[i].length() == 0;
      to[i].tensor = viewed ? windowOn(from[views[i].input].tensor, views[i].window)
                            : lowered_.newTensor(layoutOf(node.outputs[i], shapes[i]));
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
      assign(node.outputs[i], tensor.shape.dataType() == declared ? tensor : copyOf(tensor, declared));
    }
  }

  ShapeInfo layoutOf(int value, const PartialShape& shape) const {
    const auto order = graph_.axisOrders.find(value);
    if (!fuse_ || order == graph_.axisOrders.end() || std::ssize(order->second) != shape.rank())
      return inCOrder(shape, shape.type);
    AxisValues strides(shape.extents);
    Long stride = 1;
    for (auto axis = order->second.rbegin(); axis != order->second.rend(); ++axis)
      strides[static_cast<int>(*axis)] = std::exchange(stride, stride * shape.extents[static_cast<int>(*axis)]);
    return {shape.type, shape.extents, strides};
  }

  static Tensor windowOn(const Tensor& base, const View& window) {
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
  KnownValues known_;
  std::vector<ValueState> states_;
  std::deque<Tensor> tensors_;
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
