#include "cuda/elementwise/Bytecode.h"

#include <algorithm>
#include <utility>

#include "cuda/kernels/KernelSet.h"
#include "libnd4j/Memory.h"
#include "libnd4j/Types.h"
#include "loops/kernels/LoopNest.h"

namespace sd::cuda {
namespace {

using Kind = Instruction::Kind;

/// One access to shared memory. Slots and records are multiples of it.
constexpr int kSlotUnit = 16;

/// What a sum or a quotient is rounded to before the tensor's type. It has more digits than its terms, and keeps them.
DataType viaAfterSum(const Port& port) {
  return port.conversion.via == port.conversion.loopType ? port.tensor.dataType() : port.conversion.via;
}

}  // namespace

Bytecode::Bytecode(ListView<FusedJob::Register> registers, const Stretch& stretch) : domain(stretch.domain) {
  for (const Port& read : stretch.reads) reads_.emplace(read.number, &read);
  std::unordered_multimap<int, const Port*> writes;
  for (const Port& write : stretch.writes) {
    writes.emplace(write.number, &write);
    valueOfRegister_.emplace(write.number, kNone);
  }
  std::vector<const FusedJob::Step*> needed;
  for (auto step = stretch.steps.rbegin(); step != stretch.steps.rend(); ++step) {
    if (std::ranges::none_of(step->outputs, [&](int output) { return valueOfRegister_.contains(output); })) continue;
    needed.push_back(&*step);
    for (int i = 0; i < step->inputCount; ++i) valueOfRegister_.emplace(step->inputs[i], kNone);
  }

  // Each value is written as soon as it is there, which frees its slot.
  const auto addWritesOf = [&](int number) {
    for (auto [write, end] = writes.equal_range(number); write != end; ++write) addWrite(*write->second);
  };
  for (const Port& read : stretch.reads) addWritesOf(read.number);
  for (; !needed.empty(); needed.pop_back()) {
    addStep(*needed.back(), registers);
    std::ranges::for_each(needed.back()->outputs, addWritesOf);
  }
  batchInstructions_ = static_cast<int>(code_.size());
  for (const auto& [total, port] : sums_) addStore(total, *port, viaAfterSum(*port));
  inputCount = static_cast<int>(operands.size());
  operands.insert(operands.end(), outputs_.begin(), outputs_.end());
  assignSlots();
}

int Bytecode::newValue(const Value& value) {
  values_.push_back(value);
  return static_cast<int>(values_.size()) - 1;
}

/// An input is converted at its first use.
int Bytecode::valueOf(int number) {
  int& known = valueOfRegister_.at(number);
  if (known != kNone) return known;
  const Port& port = *reads_.at(number);
  const Tensor& tensor = port.tensor;
  const auto [via, loopType, divisor] = port.conversion;
  if (tensor.device.isHost() ||
      (tensor.length() == 1 && tensor.isAligned() && tensor.dataType() == loopType && via == loopType)) {
    const Slot slot{static_cast<uint16_t>(Slot::kUniform + uniforms.size() * kGroupBytes)};
    uniforms.push_back(&port);
    return known = newValue({loopType, slot, true});
  }
  operands.push_back(&port);
  return known = cast(cast(loaded_.emplace_back(newValue({tensor.dataType()})), via), loopType);
}

/// Adds an instruction with one input. Returns its output, unless `result` is INHERIT. A finished sum stays in its
/// slot.
int Bytecode::emit(Kind kind, int input, DataType result, int detail, int index) {
  const Value from = values_[input];
  Operation& operation = code_.emplace_back(Operation{
      {kind, static_cast<uint8_t>(from.type), static_cast<uint16_t>(detail), static_cast<uint16_t>(index), {}, {}}});
  operation.inputs[0] = input;
  if (result == DataType::INHERIT) return kNone;
  const bool isSum = from.isFixed && !from.slot.isUniform();
  return operation.outputs[0] = newValue(isSum ? Value{result, from.slot, true} : Value{result});
}

int Bytecode::cast(int value, DataType type) {
  return values_[value].type == type ? value : emit(Kind::Cast, value, type, static_cast<int>(type), 0);
}

void Bytecode::addStep(FusedJob::Step step, ListView<FusedJob::Register> registers) {
  if (!step.functor.has_value()) {
    valueOfRegister_[step.outputs[0]] = cast(valueOf(step.inputs[0]), registers[step.outputs[0]].type);
    return;
  }
  if (kernelSetOf(*step.functor).swapsOperands) {
    std::swap(step.inputs[0], step.inputs[1]);
    if (step.gradients) std::swap(step.outputs[0], step.outputs[1]);
  }
  Operation operation{{step.gradients ? Kind::Gradients : Kind::Forward,
                       static_cast<uint8_t>(registers[step.inputs[0]].type),
                       static_cast<uint16_t>(*step.functor),
                       0,
                       {},
                       {}}};
  for (int i = 0; i < step.inputCount; ++i) operation.inputs[i] = valueOf(step.inputs[i]);
  for (int i = 0; i < kMaxOutputs; ++i) {
    if (const auto wanted = valueOfRegister_.find(step.outputs[i]); wanted != valueOfRegister_.end())
      wanted->second = operation.outputs[i] = newValue({registers[step.outputs[i]].type});
  }
  operation.instruction.index = static_cast<uint16_t>(attributes_.size());
  std::copy_n(step.attributes.begin(), traitsOf(*step.functor).attributes, std::back_inserter(attributes_));
  code_.push_back(operation);
}

void Bytecode::addWrite(const Port& port) {
  const int value = valueOf(port.number);
  if (port.tensor.length() == domain.length())
    return addStore(value, port, port.conversion.divisor == 1 ? port.conversion.via : viaAfterSum(port));
  const DataType adding = addingType(values_[value].type);
  const auto number = static_cast<int>(sums_.size());
  emit(Kind::Accumulate, cast(value, adding), DataType::INHERIT, 0, number);
  sums_.emplace_back(newValue({sumType(adding), {static_cast<uint16_t>(number * kGroupBytes)}, true}), &port);
}

void Bytecode::addStore(int value, const Port& port, DataType via) {
  if (port.conversion.divisor != 1 && isFloat(values_[value].type)) {
    value =
        emit(Kind::Divide, cast(value, DataType::DOUBLE), DataType::DOUBLE, 0, static_cast<int>(attributes_.size()));
    attributes_.push_back(port.conversion.divisor);
  }
  emit(Kind::Store, cast(cast(value, via), port.tensor.dataType()), DataType::INHERIT, 0,
       static_cast<int>(outputs_.size()));
  outputs_.push_back(&port);
}

void Bytecode::assignSlots() {
  for (int index = 0; index < std::ssize(code_); ++index) {
    for (const int input : code_[index].inputs) {
      if (input != kNone) values_[input].lastUse = index;
    }
  }
  // The free slots of one unit, and of two.
  std::array<std::vector<Slot>, 2> free;
  const auto unitsOf = [](const Value& value) { return sizeOf(value.type) * kGroupLength > kSlotUnit ? 2 : 1; };
  const auto take = [&](int number) {
    if (number == kNone || values_[number].isFixed) return;
    const int units = unitsOf(values_[number]);
    std::vector<Slot>& slots = free[units - 1];
    if (slots.empty())
      slots.push_back({static_cast<uint16_t>(std::exchange(groupBytes_, groupBytes_ + units * kSlotUnit))});
    values_[number].slot = slots.back();
    slots.pop_back();
  };
  std::ranges::for_each(loaded_, take);
  for (int index = 0; index < batchInstructions_; ++index) {
    const Operation& operation = code_[index];
    const int written = std::ranges::max(operation.outputs);
    const auto giveBack = [&](bool onlyForOutputs) {
      for (const int input : operation.inputs) {
        if (input == kNone || values_[input].isFixed || values_[input].lastUse != index) continue;
        Value& value = values_[input];
        if (onlyForOutputs && (written == kNone || sizeOf(value.type) != sizeOf(values_[written].type))) continue;
        free[unitsOf(value) - 1].push_back(value.slot);
        value.lastUse = kNone;
      }
    };
    giveBack(true);
    std::ranges::for_each(operation.outputs, take);
    giveBack(false);
  }
}

/// An odd number of units spreads a warp's accesses over all the banks of shared memory.
int Bytecode::recordBytes(int batch) const {
  return (static_cast<int>(sums_.size()) * kGroupBytes + batch * groupBytes_) | kSlotUnit;
}

bool Bytecode::fits() const {
  using Limits = GeneralLaunch;
  return std::ssize(operands) <= Limits::kMostOperands && std::ssize(uniforms) <= Limits::kMostUniforms &&
         std::ssize(code_) <= Limits::kMostInstructions && std::ssize(attributes_) <= Limits::kMostAttributes &&
         std::ssize(sums_) <= Limits::kMostSums && std::ssize(operands) * (domain.rank() - 1) <= Limits::kMostJumps &&
         recordBytes(1) <= Limits::kMostRecordBytes;
}

int Bytecode::mostBatch() const {
  // Larger records would leave room for fewer blocks than the registers do.
  constexpr int kUsualRecordBytes = 272;
  int batch = 8;
  while (batch > 1 && recordBytes(batch) > kUsualRecordBytes) --batch;
  return batch;
}

void Bytecode::writeTo(GeneralLaunch& launch) const {
  launch.sumCount = static_cast<int>(sums_.size());
  for (int sum = 0; sum < launch.sumCount; ++sum) launch.floatSums |= isFloat(values_[sums_[sum].first].type) << sum;
  launch.recordBytes = recordBytes(launch.batch);
  launch.uniformCount = static_cast<int>(uniforms.size());
  launch.inputCount = inputCount;
  launch.batchInstructions = batchInstructions_;
  launch.allInstructions = static_cast<int>(code_.size());
  std::ranges::copy(attributes_, launch.attributes.begin());

  const auto slotOf = [&](int number) {
    if (number == kNone) return Slot();
    const Value& value = values_[number];
    if (value.isFixed) return value.slot;
    return Slot{static_cast<uint16_t>(launch.sumCount * kGroupBytes + value.slot.bits * launch.batch)};
  };
  for (int i = 0; i < inputCount; ++i) launch.operands[i].slot = slotOf(loaded_[i]);
  for (size_t i = 0; i < code_.size(); ++i) {
    Instruction& instruction = launch.instructions[i] = code_[i].instruction;
    std::ranges::transform(code_[i].inputs, instruction.inputs.begin(), slotOf);
    std::ranges::transform(code_[i].outputs, instruction.outputs.begin(), slotOf);
    if (instruction.kind == Kind::Store) instruction.index += inputCount;
  }
}

}  // namespace sd::cuda
