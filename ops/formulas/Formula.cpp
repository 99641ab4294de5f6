#include "ops/formulas/Formula.h"

#include <deque>

#include "libnd4j/Memory.h"
#include "libnd4j/Placement.h"
#include "loops/program/Program.h"
#include "loops/program/Recorder.h"
#include "ops/formulas/Folding.h"
#include "ops/formulas/LoweringBuilder.h"

namespace sd::ops {
namespace {

class ShapeBuilder final : public Builder {
 public:
  Expression add(const PartialShape& shape) {
    shapes_.push_back(shape);
    return {*this, static_cast<int>(shapes_.size()) - 1};
  }

  Expressions apply(const OpDefinition& op, ListView<Expression> inputs, const Parameters& parameters,
                    ListView<Expression> /*likes*/) override {
    const std::vector<PartialShape> shapes = shapesOf(inputs);
    const Call call{shapes, parameters};
    Shapes inferred;
    inferChecked(op, call, inferred);
    Results known;
    if (areShortLists(inferred) && isFoldable(op, call) && readsOnlyHost(op, call)) fold(op, call, known);
    Expressions outputs(inferred.size());
    for (int i = 0; i < inferred.size(); ++i) {
      if (op.wantsOutput(parameters, i)) outputs[i] = known.size() > 0 ? constant(*known[i]) : add(inferred[i]);
    }
    return outputs;
  }

  Expression constant(const NDArray& array) override { return add(PartialShape(arrays_.emplace_back(array))); }
  PartialShape shapeOf(int value) const override { return shapes_[value]; }

 private:
  std::vector<PartialShape> shapes_;
  std::deque<NDArray> arrays_;
};

/// Runs each op as it is emitted.
class EagerBuilder final : public Builder {
 public:
  explicit EagerBuilder(Device device) : device_(device) {}

  Expressions apply(const OpDefinition& op, ListView<Expression> inputs, const Parameters& parameters,
                    ListView<Expression> /*likes*/) override {
    std::vector<const NDArray*> from;
    const auto count = static_cast<int>(inputs.size());
    for (int i = 0; i < count; ++i) {
      NDArray& array = arrays[inputs[i].value];
      if (op.roleOf(i, count, parameters) != Role::Parameter) array = placed(array, device_);
      from.push_back(&array);
    }
    Results results;
    evaluate({op, from, parameters}, true, results, device_);
    Expressions outputs(results.size());
    for (int i = 0; i < results.size(); ++i) {
      if (results[i].has_value()) outputs[i] = constant(*results[i]);
    }
    return outputs;
  }

  Expression constant(const NDArray& array) override {
    arrays.push_back(array);
    return {*this, static_cast<int>(arrays.size()) - 1};
  }

  PartialShape shapeOf(int value) const override { return PartialShape(arrays[value]); }

  std::deque<NDArray> arrays;

 private:
  Device device_;
};

void lowerInline(const OpDefinition& op, const BoundCall& call) {
  LoweringBuilder builder(call.lowering);
  std::vector<Expression> inputs;
  inputs.reserve(call.size());
  for (int i = 0; i < call.size(); ++i) {
    const NDArray* elements = call.inputs[i].elements();
    const bool mayBeImages = elements == nullptr && !call.input(i).shape.isDense();
    inputs.push_back(mayBeImages ? builder.addImages(call.input(i)) : builder.add(call.input(i), elements));
  }
  const Expressions results = op.formula(inputs, call.parameters);
  for (size_t i = 0; i < results.size(); ++i) {
    if (call.outputs[i] != nullptr) call.lowering.copy(builder.tensorOf(*results[i]), *call.outputs[i]);
  }
}

/// Whether fusing a formula's ops saves more time than planning them takes.
bool paysToPlan(const BoundCall& call) {
  constexpr Long kFewestElements = 1 << 16;
  const auto isLarge = [](const Tensor* tensor) { return tensor != nullptr && tensor->length() >= kFewestElements; };
  return call.lowering.device.isHost() &&
         (std::ranges::any_of(call.outputs, isLarge) ||
          std::ranges::any_of(call.tensors, [&](const Tensor& input) { return isLarge(&input); }));
}

/// A program's result can go straight to an output that lies as a new array would.
bool takesResult(const BoundCall& call, const Tensor& output) {
  return output.shape.isDense() && output.offset % kCacheLine == 0 &&
         std::ranges::none_of(call.tensors, [&](const Tensor& input) { return mayOverlap(input, output); });
}

ShapeInfo inCOrder(const ShapeInfo& shape) {
  return isShapeless(shape) ? shape : ShapeInfo(shape.dataType(), shape.extents());
}

/// Throws NeedsElements before it writes.
void planAndRun(const OpDefinition& op, const BoundCall& call) {
  Recorder recorder(Device::host());
  std::vector<Tensor> inputs;
  for (const PartialShape& input : call.inputs) inputs.push_back(recorder.constant(*input.array));
  StableList<Tensor, 2> results;
  std::vector<const Tensor*> targets;
  for (const Tensor* output : call.outputs) {
    targets.push_back(output == nullptr ? nullptr : &results.emplace(recorder.temporary(inCOrder(output->shape))));
  }
  lowerInline(op, {call, recorder, inputs, targets});
  for (int i = 0; i < results.size(); ++i) recorder.addResult(results[i]);
  const Program program(std::move(recorder).finish(), true);

  const std::shared_ptr<std::byte> arena = allocateHost(program.blockSizes()[0]);
  std::vector<std::byte*> blocks{arena.get()};
  std::vector<std::pair<Tensor, const Tensor*>> copies;
  for (size_t i = 0; i < targets.size(); ++i) {
    if (targets[i] == nullptr) continue;
    const Tensor& output = *call.outputs[i];
    blocks.push_back(addressOf(takesResult(call, output)
                                   ? output
                                   : copies.emplace_back(call.lowering.temporary(targets[i]->shape), &output).first));
  }
  program.run({{}, blocks});
  for (const auto& [result, output] : copies) call.lowering.copy(result, *output);
}

}  // namespace

void inferFormula(const Formula& formula, ListView<PartialShape> inputs, Shapes& outputs) {
  ShapeBuilder builder;
  std::vector<Expression> expressions;
  for (const PartialShape& input : inputs) expressions.push_back(builder.add(input));
  for (const std::optional<Expression>& result : formula(expressions)) {
    const PartialShape shape = result.value().shape();
    outputs.emplace(shape.as(shape.type));
  }
}

std::vector<std::optional<NDArray>> evaluateFormula(const Formula& formula, ListView<NDArray> inputs, Device device) {
  EagerBuilder builder(device);
  std::vector<Expression> expressions;
  for (const NDArray& input : inputs) expressions.push_back(builder.constant(input));
  std::vector<std::optional<NDArray>> results;
  for (const std::optional<Expression>& result : formula(expressions))
    results.push_back(result.has_value() ? std::optional(builder.arrays[result->value]) : std::nullopt);
  return results;
}

std::vector<std::optional<NDArray>> evaluateFormula(const OpDefinition& op, const Call& call, Device device) {
  std::vector<NDArray> arrays;
  for (const PartialShape& input : call.inputs) arrays.push_back(*input.array);
  return evaluateFormula([&](ListView<Expression> inputs) { return op.formula(inputs, call.parameters); }, arrays,
                         device);
}

void lowerFormula(const OpDefinition& op, const BoundCall& call) {
  requireDistinctElements(call.outputs);
  // An op inside another's formula has only tensors.
  const auto hasArray = [](const PartialShape& input) { return input.array != nullptr; };
  if (!call.lowering.isEager() || !std::ranges::all_of(call.inputs, hasArray)) return lowerInline(op, call);
  try {
    if (paysToPlan(call)) return planAndRun(op, call);
  } catch (const NeedsElements&) {
    // A shape inside the formula depends on what the formula computes, so it runs op by op.
  }
  const std::vector<std::optional<NDArray>> results = evaluateFormula(op, call, call.lowering.device);
  // A result may be a view of an input that an earlier output would overwrite.
  std::vector<Tensor> sources;
  for (const std::optional<NDArray>& result : results) {
    const Tensor source = result.has_value() ? Tensor(*result) : Tensor::absent();
    sources.push_back(results.size() > 1 ? call.lowering.apartFrom(call.outputs, source) : source);
  }
  for (size_t i = 0; i < results.size(); ++i) {
    if (call.outputs[i] != nullptr) call.lowering.copy(sources[i], *call.outputs[i]);
  }
}

}  // namespace sd::ops
