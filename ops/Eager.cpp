#include "ops/Eager.h"

#include <algorithm>
#include <deque>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Placement.h"
#include "libnd4j/WriteGuard.h"
#include "loops/kernels/EagerLowering.h"
#include "ops/Track.h"
#include "ops/formulas/Formula.h"

namespace sd::ops {
namespace {

/// A call whose inputs have passed the op's checks, and whose outputs' shapes are known.
class CheckedCall {
 public:
  /// Runs `work(checked)`, and puts the call in front of any refusal.
  template <class Work>
  static void with(const EagerCall& given, ListView<NDArray*> outputs, Work work) {
    InlineVector<PartialShape, 4> inputs(given.inputs.size());
    try {
      for (const NDArray* input : given.inputs) {
        const size_t index = inputs.size();
        if (input == nullptr) refuse("input ", index, " is a null pointer");
        inputs.emplace(*input).typedAsArray = index < 32 && (given.typedAsArrays >> index & 1) != 0;
      }
      work(CheckedCall(given, inputs.items()));
    } catch (const Error& error) {
      refuseWith(error.status(), describeCall(given.op, inputs.items(), outputs), ": ", error.what());
    }
  }

  const Call call;
  Shapes shapes;

  /// The results of a loop, or of a composite whose shapes depend on its inputs' elements. It took them to find those.
  std::vector<std::optional<NDArray>> earlyResults;

  bool wants(int output) const {
    return call.parameters.wantsOutput(output) || !given_.descriptor.hasOptionalOutputs();
  }

  void run(ListView<NDArray*> outputs) const {
    const auto given = static_cast<int>(outputs.size());
    InlineVector<NDArray*, 4> wanted(shapes.size());
    for (int i = 0; i < std::max(given, shapes.size()); ++i) {
      if (i < shapes.size() && !wants(i)) {
        wanted.emplace(nullptr);
        continue;
      }
      if (i >= given || i >= shapes.size()) refuse("gives ", shapes.size(), " outputs, but got ", given);
      if (outputs[i] == nullptr) refuse("output ", i, " is a null pointer");
      checkOutput(i, *wanted.emplace(outputs[i]));
    }
    runInto(wanted.items(), deviceOf(given_.op, given_.inputs, call.parameters, wanted.items()));
  }

  /// The outputs have been checked.
  void runInto(ListView<NDArray*> outputs, Device device) const {
    // A user's op may count on each of its own calls having finished, so nothing is queued for it.
    if (!given_.op.isBuiltIn()) return given_.op.runBody(given_.inputs, outputs, call.parameters);
    InlineVector<Tensor, 6> tensors(given_.inputs.size() + outputs.size());
    for (const NDArray* input : given_.inputs) tensors.emplace(*input);
    const ListView<Tensor> inputs = tensors.items();
    InlineVector<const Tensor*, 4> targets(outputs.size());
    for (const NDArray* output : outputs) {
      Tensor* target = output == nullptr ? nullptr : &tensors.emplace(*output);
      const PartialShape& inferred = shapes[targets.size()];
      if (target != nullptr && (target->rank() != inferred.rank() || target->isEmpty())) [[unlikely]]
        takeExtents(*target, inferred);
      targets.emplace(target);
    }
    EagerLowering lowering(device);
    const BoundCall bound{call, lowering, inputs, targets.items()};
    device.isHost() && earlyResults.empty() ? given_.op.lower(bound) : lowerAndWait(bound);
  }

 private:
  CheckedCall(const EagerCall& given, ListView<PartialShape> inputs) : call{inputs, given.parameters}, given_(given) {
    DescriptorChecks::checkInputs(given.descriptor, inputs);
    if (given.op.isLoop() || (given.op.countsElements() && std::ranges::all_of(inputs, &PartialShape::elements)))
        [[unlikely]] {
      runEarly();
      return;
    }
    given.op.infer(call, shapes);
    for (int i = 0; i < shapes.size(); ++i) {
      if (!shapes[i].isComplete()) completeShapes(i);
    }
  }

  [[gnu::noinline]] void runEarly() {
    const Device device = deviceOf(given_.op, given_.inputs, call.parameters);
    if (given_.op.isLoop()) {
      std::vector<NDArray> inputs;
      for (const NDArray* input : given_.inputs) inputs.push_back(*input);
      std::ranges::copy(given_.op.runLoop(inputs, call.parameters, device), std::back_inserter(earlyResults));
    } else {
      earlyResults = evaluateFormula(given_.op, call, device);
    }
    for (int i = 0; i < std::ssize(earlyResults); ++i) {
      const PartialShape shape(earlyResults[i].value().shape());
      i < shapes.size() ? shapes[i] = shape : shapes.emplace(shape);
    }
  }

  [[gnu::noinline]] void completeShapes(int incomplete) {
    if (!given_.op.isComposite())
      refuse("the shape of output ", incomplete, " depends on an input whose data is a null pointer");
    runEarly();
  }

  /// A caller's array may have more or fewer leading 1s than the result, and an empty one may have no shape.
  [[gnu::noinline]] static void takeExtents(Tensor& output, const PartialShape& inferred) {
    output.shape = output.isEmpty() ? inferred.as(output.dataType()).dense() : output.reshaped(inferred.extents).shape;
  }

  [[gnu::noinline]] void lowerAndWait(const BoundCall& bound) const {
    queueTogether(bound.lowering.device, [&] {
      if (earlyResults.empty()) return given_.op.lower(bound);
      // Early results are on the host if all operands were scalars there, though the outputs may be on a GPU.
      for (size_t i = 0; i < earlyResults.size(); ++i)
        bound.lowering.copy(bound.lowering.constant(*earlyResults[i]), *bound.outputs[i]);
    });
  }

  void checkOutput(int index, const NDArray& output) const {
    const PartialShape& expected = shapes[index];
    if (output.extents() != ListView<Long>(expected.extents) || output.isEmpty() || expected.shapeless) [[unlikely]]
      requireOutputShape(index, output);
    DescriptorChecks::checkOutputType(given_.descriptor, call, index, output.dataType());
    requireWritable(output);
  }

  [[gnu::noinline]] void requireOutputShape(int index, const NDArray& output) const {
    requireShape(PartialShape(output), shapes[index], "output " + std::to_string(index));
  }

  const EagerCall& given_;
};

const sd::detail::Track* firstTrack(ListView<const NDArray*> inputs) {
  for (const NDArray* input : inputs) {
    if (input != nullptr && input->isTracked()) return ArrayInternals::trackOf(*input).get();
  }
  return nullptr;
}

/// `work` runs the call on untracked handles, so that what the op does with them is not recorded again, and returns the
/// outputs.
template <class Work>
[[gnu::noinline]] void recording(const EagerCall& call, Work work) {
  const OpDefinition& lasting = within([&]() -> const OpDefinition& { return call.op.lasting(); }, call.op.name());
  std::deque<NDArray> handles;
  std::vector<const NDArray*> untracked;
  for (const NDArray* input : call.inputs)
    untracked.push_back(input == nullptr ? nullptr : &handles.emplace_back(input->detach()));
  const std::vector<NDArray*> outputs =
      work({call.op, untracked, call.parameters, call.typedAsArrays, call.descriptor});
  firstTrack(call.inputs)->record(lasting, call.inputs, call.parameters, outputs);
}

/// An output may have more or fewer leading 1s than the result. The tape then has the result, and a reshape of it.
[[gnu::noinline]] void executeRecorded(const EagerCall& tracked, ListView<NDArray*> outputs) {
  std::deque<NDArray> results;
  std::vector<NDArray*> recorded;
  recording(tracked, [&](const EagerCall& call) {
    CheckedCall::with(call, outputs, [&](const CheckedCall& checked) {
      for (int i = 0; i < checked.shapes.size(); ++i) {
        NDArray* output = recorded.emplace_back(checked.wants(i) && i < std::ssize(outputs) ? outputs[i] : nullptr);
        const auto overlaps = [&](const NDArray* input) { return mayOverlap(*input, *output); };
        if (output != nullptr && !output->isTracked() && std::any_of(call.inputs.begin(), call.inputs.end(), overlaps))
          refuse("it would write in place to an input that the tape needs");
      }
      checked.run(outputs);
      for (int i = 0; i < checked.shapes.size(); ++i) {
        const PartialShape& shape = checked.shapes[i];
        if (recorded[i] != nullptr && !shape.shapeless && recorded[i]->rankOf() != shape.rank())
          recorded[i] = &results.emplace_back(viewOf(*outputs[i], *reshaped(outputs[i]->shape(), shape.extents)));
      }
    });
    return recorded;
  });
  for (size_t i = 0; i < recorded.size(); ++i) {
    if (recorded[i] == nullptr || recorded[i] == outputs[i] || !recorded[i]->isTracked()) continue;
    firstTrack({recorded[i]})
        ->record(builtIn(BuiltIn::reshape), {recorded[i]}, schema::Reshape{outputs[i]->extents()}, {outputs[i]});
  }
}

[[gnu::noinline]] Device placedDevice(const OpDefinition& op, ListView<const NDArray*> inputs,
                                      const Parameters& parameters, ListView<NDArray*> outputs) {
  Placement placement;
  const auto count = static_cast<int>(inputs.size());
  for (int i = 0; i < count; ++i) {
    if (op.roleOf(i, count, parameters) != Role::Parameter) placement.addInput(inputs[i]);
  }
  for (const NDArray* output : outputs) placement.addOutput(output);
  return placement.device();
}

/// Says whether the outputs are views.
[[gnu::noinline]] bool takeViews(const OpDefinition& op, const CheckedCall& checked, const NDArray& base,
                                 Results& results) {
  const std::vector<View> views = op.views(checked.call, base.shape());
  for (int i = 0; i < std::ssize(views); ++i) {
    const NDArray view = viewOf(base, views[i]);
    const DataType type = checked.shapes[i].type;
    results.emplace(view.dataType() == type ? view : denseCopy(view, type, 'c'));
  }
  return !views.empty();
}

/// Says whether the early results are what new arrays would be: dense, on the device, and with memory of their own.
[[gnu::noinline]] bool takeEarlyResults(const CheckedCall& checked, Device device, Results& results) {
  const auto isNew = [&](const std::optional<NDArray>& result) {
    return result->device() == device && result->shape().isDense() && ArrayInternals::ownerOf(*result).use_count() == 1;
  };
  if (!std::ranges::all_of(checked.earlyResults, isNew)) return false;
  for (const std::optional<NDArray>& result : checked.earlyResults) results.emplace(result);
  return true;
}

[[gnu::flatten, gnu::noinline]] void evaluateUntracked(const EagerCall& call, bool views, Results& results,
                                                       std::optional<Device> device) {
  CheckedCall::with(call, {}, [&](const CheckedCall& checked) {
    requireNewOutputs(call.op, call.parameters);
    const Device where = device.has_value() ? *device : deviceOf(call.op, call.inputs, call.parameters);
    if (const int viewed = views ? call.op.viewedInput(checked.call) : -1;
        viewed >= 0 && takeViews(call.op, checked, *call.inputs[viewed], results))
      return;
    if (!checked.earlyResults.empty() && takeEarlyResults(checked, where, results)) [[unlikely]]
      return;
    InlineVector<NDArray*, 4> outputs(checked.shapes.size());
    for (int i = 0; i < checked.shapes.size(); ++i) {
      std::optional<NDArray>& result = results.emplace();
      if (checked.wants(i)) DescriptorChecks::checkOutputType(call.descriptor, checked.call, i, checked.shapes[i].type);
      outputs.emplace(checked.wants(i) ? &result.emplace(NDArray::uninitialized(checked.shapes[i].dense(), where))
                                       : nullptr);
    }
    checked.runInto(outputs.items(), where);
  });
}

}  // namespace

Device deviceOf(const OpDefinition& op, ListView<const NDArray*> inputs, const Parameters& parameters,
                ListView<NDArray*> outputs) {
  bool onHost = true;
  for (const NDArray* input : inputs) onHost &= input->device().isHost();
  for (const NDArray* output : outputs) onHost &= output == nullptr || output->device().isHost();
  return onHost ? Device::host() : placedDevice(op, inputs, parameters, outputs);
}

void outputShapes(const EagerCall& call, Shapes& shapes) {
  CheckedCall::with(call, {}, [&](const CheckedCall& checked) {
    for (int i = 0; i < checked.shapes.size(); ++i) shapes.emplace(checked.shapes[i].dense());
  });
}

[[gnu::flatten, gnu::noinline]] void execute(const EagerCall& call, ListView<NDArray*> outputs) {
  if (firstTrack(call.inputs) != nullptr) return executeRecorded(call, outputs);
  CheckedCall::with(call, outputs, [&](const CheckedCall& checked) { checked.run(outputs); });
}

void evaluate(const EagerCall& call, bool views, Results& results, std::optional<Device> device) {
  if (firstTrack(call.inputs) != nullptr) {
    return recording(call, [&](const EagerCall& untracked) {
      evaluate(untracked, views, results, device);
      std::vector<NDArray*> outputs(results.size());
      for (int i = 0; i < results.size(); ++i) outputs[i] = results[i].has_value() ? &*results[i] : nullptr;
      return outputs;
    });
  }
  evaluateUntracked(call, views, results, device);
}

}  // namespace sd::ops
