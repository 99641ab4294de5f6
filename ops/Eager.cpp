#include "ops/Eager.h"

#include <algorithm>
#include <deque>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Placement.h"
#include "libnd4j/WriteGuard.h"
#include "ops/Expression.h"
#include "ops/Track.h"

namespace sd::ops {
namespace {

/// A user's op may count on each of its own calls having finished.
void lowerAndWait(const OpDefinition& op, Lowering& lowering) {
  if (lowering.device.isHost() || !op.isBuiltIn()) return op.lower(lowering);
  queueTogether(lowering.device, nullptr, [&] { op.lower(lowering); });
}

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

  bool wants(int output) const { return DescriptorChecks::wantsOutput(given_.descriptor, call.arguments, output); }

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
    Lowering lowering(call, wanted.items(), deviceOf(given_.op, given_.inputs, call.arguments, wanted.items()));
    lowerAndWait(given_.op, lowering);
  }

 private:
  CheckedCall(const EagerCall& given, ListView<PartialShape> inputs) : call{inputs, given.arguments}, given_(given) {
    DescriptorChecks::checkInputs(given.descriptor, call);
    given.op.infer(call, shapes);
    for (int i = 0; i < shapes.size(); ++i) {
      if (!shapes[i].isComplete())
        refuse("the shape of output ", i, " depends on an input whose data is a null pointer");
    }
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
  const std::vector<NDArray*> outputs = work({call.op, untracked, call.arguments, call.typedAsArrays, call.descriptor});
  firstTrack(call.inputs)->record(lasting, call.inputs, call.arguments, outputs);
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
        ->record(builtIn(BuiltIn::reshape), {recorded[i]}, {.i = outputs[i]->extents()}, {outputs[i]});
  }
}

[[gnu::noinline]] Device placedDevice(const OpDefinition& op, ListView<const NDArray*> inputs,
                                      const Arguments& arguments, ListView<NDArray*> outputs) {
  Placement placement;
  const auto count = static_cast<int>(inputs.size());
  for (int i = 0; i < count; ++i) {
    if (op.roleOf(i, count, arguments) != Role::Parameter) placement.addInput(inputs[i]);
  }
  for (const NDArray* output : outputs) placement.addOutput(output);
  return placement.device();
}

[[gnu::noinline]] void takeViews(const CheckedCall& checked, const std::vector<InputView>& views, Results& results) {
  for (int i = 0; i < checked.shapes.size(); ++i) {
    const NDArray view = viewOf(checked.call.array(views[i].input), views[i].window);
    const DataType type = checked.shapes[i].type;
    results.emplace(view.dataType() == type ? view : denseCopy(view, type, 'c'));
  }
}

[[gnu::flatten, gnu::noinline]] void evaluateUntracked(const EagerCall& call, bool views, Results& results,
                                                       std::optional<Device> device) {
  CheckedCall::with(call, {}, [&](const CheckedCall& checked) {
    requireNewOutputs(call.op, call.arguments);
    const Device where = device.has_value() ? *device : deviceOf(call.op, call.inputs, call.arguments);
    if (const auto all = views ? call.op.views(checked.call) : std::vector<InputView>(); !all.empty())
      return takeViews(checked, all, results);
    InlineVector<NDArray*, 4> outputs(checked.shapes.size());
    for (int i = 0; i < checked.shapes.size(); ++i) {
      std::optional<NDArray>& result = results.emplace();
      if (checked.wants(i)) DescriptorChecks::checkOutputType(call.descriptor, checked.call, i, checked.shapes[i].type);
      outputs.emplace(checked.wants(i) ? &result.emplace(NDArray::uninitialized(checked.shapes[i].dense(), where))
                                       : nullptr);
    }
    Lowering lowering(checked.call, outputs.items(), where);
    lowerAndWait(call.op, lowering);
  });
}

/// Runs each op as it is emitted.
class EagerBuilder final : public Builder {
 public:
  explicit EagerBuilder(Device device) : device_(device) {}

  Expressions apply(const OpDefinition& op, ListView<Expression> inputs, const Arguments& arguments,
                    ListView<Expression> /*likes*/) override {
    std::vector<const NDArray*> from;
    const auto count = static_cast<int>(inputs.size());
    for (int i = 0; i < count; ++i) {
      NDArray& array = arrays[inputs[i].value];
      if (op.roleOf(i, count, arguments) != Role::Parameter) array = placed(array, device_);
      from.push_back(&array);
    }
    Results results;
    evaluate({op, from, arguments}, true, results, device_);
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

}  // namespace

Device deviceOf(const OpDefinition& op, ListView<const NDArray*> inputs, const Arguments& arguments,
                ListView<NDArray*> outputs) {
  bool onHost = true;
  for (const NDArray* input : inputs) onHost &= input->device().isHost();
  for (const NDArray* output : outputs) onHost &= output == nullptr || output->device().isHost();
  return onHost ? Device::host() : placedDevice(op, inputs, arguments, outputs);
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

void lowerByDecomposition(const OpDefinition& op, Lowering& lowering) {
  EagerBuilder builder(lowering.device);
  std::vector<Expression> inputs;
  for (const PartialShape& input : lowering.call.inputs) inputs.push_back(builder.constant(*input.array));
  const Expressions results = op.decompose(inputs, lowering.call.arguments);
  for (size_t i = 0; i < results.size(); ++i) {
    if (lowering.outputs[i] != nullptr) copyArray(builder.arrays[results[i]->value], *lowering.outputs[i]);
  }
}

}  // namespace sd::ops
