#include "fitting/GpuStep.h"

#include <algorithm>

#include "libnd4j/Memory.h"
#include "libnd4j/PendingWork.h"
#include "libnd4j/Types.h"
#include "libnd4j/WriteGuard.h"
#include "loops/kernels/Descent.h"

namespace sd::fitting {
namespace {

std::byte* firstOf(const NDArray& array) { return static_cast<std::byte*>(array.buffer()); }

bool liesDense(const NDArray& array, Device device) {
  return array.device() == device && array.shape().isDense() && Tensor(array).isAligned();
}

/// What the variable's memory will be after the step, with its arrays on the GPU and in C order.
Memory memoryAfter(const Rule& rule, const Moving& moving) {
  const NDArray& variable = moving.variable;
  const Device device = variable.device();
  const auto settled = [&](const NDArray& array) {
    return liesDense(array, device) ? array : array.to(device).dup('c');
  };
  Memory memory = *moving.memory;
  ++memory.steps;
  for (NDArray& moment : memory.moments) moment = settled(moment);
  const ShapeInfo shape(computeType(variable.dataType()), variable.extents());
  while (memory.moments.size() < momentCount(rule))
    memory.moments.push_back(NDArray::uninitialized(shape, device).assign(0));
  if (isNarrowFloat(variable.dataType()))
    memory.master = settled(memory.master.has_value() ? *memory.master : variable.cast(DataType::FLOAT32));
  return memory;
}

}  // namespace

bool GpuStep::suits(const NDArray& loss, const std::vector<Moving>& variables) {
  const Device device = loss.device();
  if (device.isHost() || !isFloat(loss.dataType()) || !liesDense(loss, device)) return false;
  std::vector<std::pair<std::byte*, std::byte*>> spans;
  for (const auto& [variable, gradient, memory] : variables) {
    if (!liesDense(variable, device) || !liesDense(gradient, device) || gradient.dataType() != variable.dataType())
      return false;
    spans.emplace_back(firstOf(variable), firstOf(variable) + variable.lengthOf() * sizeOf(variable.dataType()));
  }
  std::ranges::sort(spans);
  return std::ranges::adjacent_find(spans, [](const auto& a, const auto& b) { return a.second > b.first; }) ==
         spans.end();
}

Ruling GpuStep::run(const Rule& rule, const NDArray& loss, const std::vector<Moving>& variables) {
  const Device device = loss.device();
  const PendingWork* work = PendingWork::writing(loss);
  const NDArray* verdicts = work == nullptr ? nullptr : work->verdicts();
  Descent kernel{verdicts == nullptr ? 0 : verdicts->lengthOf(), {loss.dataType(), loss.lengthOf()}, rule.clipNorm};
  std::vector<std::byte*> operands{nullptr, verdicts == nullptr ? nullptr : firstOf(*verdicts), firstOf(loss)};
  std::vector<Memory> memories;
  memories.reserve(variables.size());
  for (const Moving& moving : variables) {
    const NDArray& variable = moving.variable;
    requireWritable(variable);
    kernel.variables.push_back({{variable.dataType(), variable.lengthOf()},
                                updateRuleOf(rule, *moving.memory),
                                normLimitOf(rule, variable.dataType())});
    const Memory& memory = memories.emplace_back(memoryAfter(rule, moving));
    const auto momentAt = [&](size_t i) { return i < memory.moments.size() ? firstOf(memory.moments[i]) : nullptr; };
    operands.insert(operands.end(),
                    {firstOf(moving.gradient), firstOf(variable),
                     memory.master.has_value() ? firstOf(*memory.master) : nullptr, momentAt(0), momentAt(1)});
  }

  const std::unique_ptr<PreparedKernel> prepared = KernelOf<Descent>(std::move(kernel)).prepare({{}, {}, device});
  static_assert(sizeof(Ruling) <= kCacheLine);
  const Long bytes = kCacheLine + prepared->scratchBytes;
  if (!memory_.has_value() || memory_->device() != device || memory_->lengthOf() < bytes)
    memory_ = NDArray::uninitialized(ShapeInfo(DataType::UINT8, {bytes}), device);
  operands[Descent::kRuling] = firstOf(*memory_);
  Ruling ruling{};
  queueTogether(device, [&] {
    prepared->launch({operands, firstOf(*memory_) + kCacheLine});
    readOnHost(Tensor(*memory_).sliced(0, 0, sizeof ruling), &ruling);
  });
  for (size_t i = 0; ruling.objection == Ruling::Objection::None && i < variables.size(); ++i)
    *variables[i].memory = std::move(memories[i]);
  return ruling;
}

}  // namespace sd::fitting
