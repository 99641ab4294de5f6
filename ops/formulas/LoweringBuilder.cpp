#include "ops/formulas/LoweringBuilder.h"

#include "loops/kernels/EagerLowering.h"
#include "ops/formulas/Folding.h"

namespace sd::ops {

Expression LoweringBuilder::add(Value value) {
  values_.push_back(std::move(value));
  return {*this, static_cast<int>(values_.size()) - 1};
}

Expression LoweringBuilder::add(const Tensor& tensor, const NDArray* elements) {
  return add(Value{PackedTensor(tensor), {std::shared_ptr<void>(), elements}});
}

Expression LoweringBuilder::add(std::shared_ptr<const NDArray> elements) {
  const PackedTensor shapeAlone({kNoBuffer, 0, lowering_.device, elements->shape()});
  return add(Value{shapeAlone, std::move(elements)});
}

Expression LoweringBuilder::weight(const std::shared_ptr<const NDArray>& array, const std::shared_ptr<Weight>& packed) {
  if (packed == nullptr || !lowering_.device.isHost()) return add(array);
  return add(Value{PackedTensor(lowering_.weight(array, packed)), array});
}

Expression LoweringBuilder::addImages(const Tensor& tensor) {
  const bool liesSo = tensor.rank() > 2 && (tensor.strides()[1] == 1 || tensor.extent(1) == 1);
  return add(Value{.tensor = PackedTensor(tensor), .hasChannelsLast = liesSo});
}

Expression LoweringBuilder::typedAsArray(const Expression& value) {
  Value twin = values_[value.value];
  twin.typedAsArray = true;
  return add(std::move(twin));
}

PartialShape LoweringBuilder::shapeOf(int value) const {
  const auto& [tensor, elements, typedAsArray, hasChannelsLast] = values_[value];
  PartialShape shape(tensor.shape.dataType(), tensor.shape.extents());
  shape.shapeless = tensor.shape.isShapeless();
  shape.array = elements.get();
  shape.typedAsArray = typedAsArray;
  return shape;
}

Tensor LoweringBuilder::tensorOf(const Expression& value) {
  Value& own = values_[value.value];
  if (own.tensor.buffer == kNoBuffer && own.elements != nullptr)
    own.tensor = PackedTensor(lowering_.constant(*own.elements));
  return own.tensor.unpacked();
}

Expressions LoweringBuilder::apply(const OpDefinition& op, ListView<Expression> inputs, const Parameters& parameters,
                                   bool mustFold) {
  if (op.isLoop()) throw NeedsElements();
  const std::vector<PartialShape> shapes = shapesOf(inputs);
  const Call call{shapes, parameters};
  const bool foldable = isFoldable(op, call);
  std::vector<Long> key = foldable ? foldingKey(op, call) : std::vector<Long>();
  if (const auto found = foldings_.find(key); found != foldings_.end()) return twinsOf(found->second);

  Shapes inferred;
  inferChecked(op, call, inferred);
  if (foldable && (mustFold || (hasAtMost(kMaxRank, inferred) && readsOnlyHost(op, call)))) {
    Expressions outputs = folded(op, call);
    if (!key.empty()) foldings_.emplace(std::move(key), outputs);
    return outputs;
  }
  if (!hasAtMost(std::numeric_limits<Long>::max(), inferred)) throw NeedsElements();
  return lowered(op, call, inputs, inferred);
}

/// A gradient tells values apart by their numbers, so each call's outputs have new ones.
Expressions LoweringBuilder::twinsOf(Expressions values) {
  for (std::optional<Expression>& value : values) {
    if (value.has_value()) value = add(values_[value->value]);
  }
  return values;
}

/// All that a foldable call's outputs depend on, or nothing if that cannot be told. An input's address stands for
/// its elements, since a repeated folding gives the very same array.
std::vector<Long> LoweringBuilder::foldingKey(const OpDefinition& op, const Call& call) {
  std::vector<Long> key;
  key.reserve(32);
  key.insert(key.end(), {reinterpret_cast<intptr_t>(&op), call.size()});
  for (const PartialShape& input : call.inputs) {
    key.insert(key.end(), {reinterpret_cast<intptr_t>(input.array), input.typedAsArray});
    if (input.array != nullptr) continue;
    key.insert(key.end(), {static_cast<Long>(input.type), input.shapeless, input.rank()});
    key.insert(key.end(), input.extents.begin(), input.extents.end());
  }
  if (!call.parameters.describe(key)) key.clear();
  return key;
}

Expressions LoweringBuilder::folded(const OpDefinition& op, const Call& call) {
  Results results;
  fold(op, call, results);
  Expressions outputs(results.size());
  for (int i = 0; i < results.size(); ++i) {
    if (results[i].has_value()) outputs[i] = constant(*results[i]);
  }
  return outputs;
}

Expressions LoweringBuilder::lowered(const OpDefinition& op, const Call& call, ListView<Expression> inputs,
                                     const Shapes& shapes) {
  const auto roleOf = [&](int input) { return op.roleOf(input, call.size(), call.parameters); };
  bool parametersKnown = true;
  for (int i = 0; i < call.size(); ++i)
    parametersKnown = parametersKnown && (roleOf(i) != Role::Parameter || call.inputs[i].elements() != nullptr);
  if (!parametersKnown && !op.readsParametersAtLaunch()) throw NeedsElements();
  if (op.isComposite() && parametersKnown) return op.formula(inputs, call.parameters);
  InlineVector<Tensor, 4> tensors(call.size());
  for (int i = 0; i < call.size(); ++i) {
    const bool isRead = !parametersKnown || roleOf(i) == Role::Operand || roleOf(i) == Role::Condition;
    tensors.emplace(isRead ? tensorOf(inputs[i]) : values_[inputs[i].value].tensor.unpacked());
  }

  Expressions outputs(shapes.size());
  if (const int viewed = op.viewedInput(call); viewed >= 0 && tensors[viewed].device == lowering_.device) {
    const std::vector<View> views = op.views(call, tensors[viewed].shape);
    for (int i = 0; i < std::ssize(views); ++i) {
      const Tensor view = tensors[viewed].view(views[i]);
      outputs[i] = (values_[inputs[viewed].value].hasChannelsLast ? addImages(view) : add(view)).as(shapes[i].type);
    }
    if (!views.empty()) return outputs;
  }

  InlineVector<Tensor, 2> results(shapes.size());
  InlineVector<const Tensor*, 2> targets(shapes.size());
  for (int i = 0; i < shapes.size(); ++i) {
    PartialShape shape = shapes[i];
    shape.order = 'c';
    const bool wanted = op.wantsOutput(call.parameters, i);
    const auto lendsLayout = [&](const Expression& input) {
      return values_[input.value].hasChannelsLast &&
             std::ssize(values_[input.value].tensor.shape.extents()) == shape.rank();
    };
    const bool isImages =
        shape.rank() > 2 && (op.wantsChannelsLast(call.parameters) || std::ranges::any_of(inputs, lendsLayout));
    const ShapeInfo layout =
        isImages ? Need{.layout = Layout::Pixels, .channelAxis = 1}.shapeFor(shape.type, shape.extents) : shape.dense();
    targets.emplace(wanted ? &results.emplace(lowering_.temporary(layout)) : nullptr);
    if (wanted) outputs[i] = isImages ? addImages(*targets[i]) : add(*targets[i]);
  }
  const BoundCall bound{call, lowering_, tensors.items(), targets.items()};
  try {
    parametersKnown ? op.lower(bound) : lowerAtLaunch(op, bound);
  } catch (const Error& error) {
    refuseWith(error.status(), describeCall(op, call.inputs), ": ", error.what());
  }
  return outputs;
}

void lowerAtLaunch(const OpDefinition& op, const BoundCall& call) {
  std::vector<bool> typedAsArrays;
  for (const PartialShape& input : call.inputs) typedAsArrays.push_back(input.typedAsArray);
  const auto lowerNow = [&op, parameters = call.parameters, typedAsArrays, device = call.lowering.device](
                            ListView<Tensor> inputs, ListView<Tensor> outputs) {
    InlineVector<NDArray, 8> arrays(inputs.size());
    InlineVector<PartialShape, 8> shapes(inputs.size());
    for (const Tensor& input : inputs) {
      const bool isArray = typedAsArrays[arrays.size()];
      shapes.emplace(arrays.emplace(arrayOf(input))).typedAsArray = isArray;
    }
    InlineVector<const Tensor*, 4> targets(outputs.size());
    for (const Tensor& output : outputs) targets.emplace(output.buffer == kNoBuffer ? nullptr : &output);
    EagerLowering lowering(device);
    op.lower({{shapes.items(), parameters}, lowering, inputs, targets.items()});
  };
  std::vector<Tensor> outputs;
  for (const Tensor* output : call.outputs) outputs.push_back(output == nullptr ? Tensor::absent() : *output);
  call.lowering.runKernel(HostKernel("lowered at launch", Layout::Any, lowerNow), call.tensors, outputs);
}

}  // namespace sd::ops
