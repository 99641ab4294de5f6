#include "loops/kernels/Lowering.h"

#include <limits>

#include "libnd4j/InlineVector.h"
#include "sd/NDArray.h"

namespace sd {

/// An output may be the very same view as an input: each block of it is read before that block is written.
bool Lowering::isOverwrittenEarly(const Tensor& input, const Job& job) {
  return std::ranges::any_of(job.outputs, [&](const Tensor* output) {
    return output != nullptr && mayOverlap(input, *output) && !sameView(input, *output);
  });
}

/// Runs the job on a copy of one input, in which a broadcast element is stored only once.
[[gnu::noinline]] void Lowering::runOnSnapshot(Job job, int input) {
  const Tensor& original = *job.inputs[input];
  AxisValues distinct(original.extents());
  for (int axis = 0; axis < original.rank(); ++axis) {
    if (original.strides()[axis] == 0) distinct[axis] = 1;
  }
  const Tensor stored = temporary(ShapeInfo(original.dataType(), distinct, original.shape.order()));
  copy(original.view({0, ShapeInfo(original.dataType(), distinct, original.strides())}), stored);
  const Tensor snapshot = stored.broadcastTo(original.extents());
  std::replace(job.inputs.begin(), job.inputs.begin() + job.inputCount, &original, &snapshot);
  run(job);
}

[[gnu::noinline]] void Lowering::writeEmptySums(const Job& job) {
  for (const Tensor* output : job.outputs) {
    if (output != nullptr && !output->isEmpty())
      fill(*output, job.divisor == 0 ? std::numeric_limits<double>::quiet_NaN() : 0);
  }
}

[[gnu::flatten, gnu::noinline]] void Lowering::run(const Job& job) {
  if (job.outputs[0] == nullptr && job.outputs[1] == nullptr) return;
  if (job.outputs[1] != nullptr || !job.outputs[0]->shape.isContiguous()) requireDistinctElements(job.outputs);
  if (job.domain->length() == 0) return writeEmptySums(job);
  for (int i = 0; i < job.inputCount; ++i) {
    if (isOverwrittenEarly(*job.inputs[i], job)) return runOnSnapshot(job, i);
  }
  submit(job);
}

void Lowering::runTogether(ListView<Job> jobs) {
  for (const Job& job : jobs) run(job);
}

[[gnu::noinline]] void Lowering::runKernel(const Kernel& kernel, ListView<Tensor> inputs, ListView<Tensor> outputs) {
  if (std::ranges::all_of(outputs, &Tensor::isEmpty)) return;
  if (outputs.size() > 1 || !outputs[0].shape.isContiguous()) {
    InlineVector<const Tensor*, 2> targets(outputs.size());
    for (const Tensor& output : outputs) targets.emplace(output.buffer == kNoBuffer ? nullptr : &output);
    requireDistinctElements(targets.items());
  }
  bool areSuited = true;
  int operand = 0;
  for (const Tensor& input : inputs) areSuited = areSuited && kernel.needOf(operand++).isMetBy(input, device);
  for (const Tensor& output : outputs) areSuited = areSuited && canWrite(output, kernel.needOf(operand++), inputs);
  areSuited ? submit(kernel, {inputs, outputs, device}) : runOnCopies(kernel, inputs, outputs);
}

bool Lowering::canWrite(const Tensor& output, const Need& need, ListView<Tensor> inputs) const {
  const auto isInTheWay = [&](const Tensor& input) {
    return mayOverlap(input, output) && !(need.inPlace && sameView(input, output));
  };
  return need.isMetBy(output, device) && std::ranges::none_of(inputs, isInTheWay);
}

[[gnu::noinline]] void Lowering::runOnCopies(const Kernel& kernel, ListView<Tensor> inputs, ListView<Tensor> outputs) {
  InlineVector<Tensor, 6> operands(inputs.size() + outputs.size());
  const auto nextNeed = [&] { return kernel.needOf(static_cast<int>(operands.size())); };
  for (const Tensor& input : inputs) operands.emplace(suited(input, nextNeed()));
  const ListView<Tensor> from = operands.items();
  for (const Tensor& output : outputs) {
    const Need need = nextNeed();
    if (canWrite(output, need, from)) {
      operands.emplace(output);
      continue;
    }
    const Tensor& own = operands.emplace(temporary(need.shapeFor(output.dataType(), output.extents())));
    if (need.accumulates) copy(output, own);
  }
  const ListView<Tensor> to = operands.items().subspan(from.size());
  submit(kernel, {from, to, device});
  for (size_t i = 0; i < to.size(); ++i) {
    if (to[i].buffer != outputs[i].buffer || to[i].offset != outputs[i].offset) copy(to[i], outputs[i]);
  }
}

void Lowering::accumulate(const Kernel& kernel, ListView<Tensor> inputs, const Tensor& initial, const Tensor& output) {
  copy(initial, output);
  submit(kernel, {inputs, {output}, device});
}

[[gnu::noinline]] void Lowering::copy(const Tensor& source, const Tensor& target, DataType via) {
  Job job = copyJob(source, target);
  if (via != DataType::INHERIT) job.outputVia[0] = via;
  run(job);
}

void Lowering::fill(const Tensor& target, double value) { copy(constant(NDArray::scalar(value)), target); }

Tensor Lowering::copyOf(const Tensor& source, DataType type) {
  Tensor target = temporary(isShapeless(source.shape) ? ShapeInfo::shapeless(type) : ShapeInfo(type, source.extents()));
  copy(source, target);
  return target;
}

Tensor Lowering::suited(const Tensor& tensor, const Need& need) {
  if (need.isMetBy(tensor, device)) return tensor;
  if (need.layout != Layout::Pixels)
    return copyOf(tensor, need.type == DataType::INHERIT ? tensor.dataType() : need.type);
  Tensor target = temporary(need.shapeFor(tensor.dataType(), tensor.extents()));
  copy(tensor, target);
  return target;
}

Tensor Lowering::apartFrom(ListView<const Tensor*> outputs, const Tensor& input) {
  const auto overlaps = [&](const Tensor* output) { return output != nullptr && mayOverlap(input, *output); };
  if (std::ranges::none_of(outputs, overlaps)) return input;
  Tensor apart = temporary(input.shape);
  copy(input, apart);
  return apart;
}

}  // namespace sd
