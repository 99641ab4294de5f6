#include "loops/program/Recorder.h"

#include "libnd4j/ArrayInternals.h"
#include "libnd4j/Placement.h"
#include "loops/program/Weight.h"

namespace sd {
namespace {

/// With no unit axes in front, and stride 0 on the others, so that equal elements compare equal.
Tensor normalized(const Tensor& tensor) {
  const ListView<Long> extents = significantExtents(tensor.extents());
  AxisValues strides(tensor.strides().last(extents.size()));
  for (int axis = 0; axis < strides.size(); ++axis) strides[axis] = extents[axis] == 1 ? 0 : strides[axis];
  return tensor.view({0, ShapeInfo(tensor.dataType(), extents, strides)});
}

}  // namespace

/// A GPU loads whole groups of elements where their address allows.
Long Recorder::startOf(const NDArray& array) {
  const Long alignment = array.device().isHost() ? sizeOf(array.dataType()) : kBufferAlignment;
  return reinterpret_cast<intptr_t>(ArrayInternals::firstOf(array)) & (alignment - 1);
}

int Recorder::addBuffer(Buffer buffer) {
  const auto number = static_cast<int>(recording_.buffers.size());
  if (buffer.storage == kNone) buffer.storage = number;
  recording_.buffers.push_back(std::move(buffer));
  writes_.emplace_back();
  return number;
}

Tensor Recorder::input(const NDArray& like, bool isWeight) {
  const int buffer = addBuffer({.storage = kNone, .input = inputCount_++, .start = startOf(like)});
  if (isWeight) weights_.emplace(buffer, like.lengthOf());
  return {isWeight || hasElements(like) ? buffer : kNoBuffer, startOf(like), like.device(), like.shape()};
}

Tensor Recorder::constant(const NDArray& array) { return weight(std::make_shared<const NDArray>(array), nullptr); }

Tensor Recorder::weight(const std::shared_ptr<const NDArray>& array, std::shared_ptr<Weight> packed) {
  if (!hasElements(*array)) return {kNoBuffer, 0, device, array->shape()};
  const bool stays = array->device() == device;
  const auto moved = stays ? array : std::make_shared<const NDArray>(placed(*array, device));
  const int buffer = addBuffer(
      {.storage = kNone, .start = startOf(*moved), .constant = moved, .weight = stays ? std::move(packed) : nullptr});
  if (recording_.buffers[buffer].weight != nullptr) weights_.emplace(buffer, moved->lengthOf());
  return {buffer, startOf(*moved), moved->device(), moved->shape()};
}

Tensor Recorder::temporary(const ShapeInfo& shape) {
  return {addBuffer({.storage = kNone, .bytes = shape.length() * sizeOf(shape.dataType())}), 0, device,
          withoutGaps(shape)};
}

std::optional<WeightUse> Recorder::weightUseOf(const Tensor& matrices, int operand, WeightFormat format) const {
  if (!weights_.contains(matrices.buffer) || !device.isHost()) return std::nullopt;
  return WeightUse{operand, matrices.offset / sizeOf(matrices.dataType()), PackedShape(matrices.shape), format,
                   matrices.length() == weights_.at(matrices.buffer) && !overlapsItself(matrices.shape)};
}

std::optional<Tensor> Recorder::sourceOfCopy(const Tensor& tensor) const {
  if (tensor.buffer == kNoBuffer || writes_[tensor.buffer].writer == kNone ||
      recording_.buffers[tensor.buffer].isShared)
    return std::nullopt;
  const Instruction& copy = recording_.instructions[writes_[tensor.buffer].writer];
  if (!copy.isPlainCopy() || !tensor.shape.isDense() || !copy.outputs[0].unpacked().shape.isDense())
    return std::nullopt;
  Tensor source = copy.inputs[0].unpacked().broadcastTo(copy.domain);
  source.buffer = recording_.buffers[source.buffer].storage;
  return source.length() == tensor.length() ? std::optional(source) : std::nullopt;
}

void Recorder::startOp(int origin) {
  origin_ = origin;
  lastCheck_ = kNone;
}

void Recorder::check(ListView<Tensor> inputs, const HostFunction& refuseIfWrong) {
  Instruction instruction{std::make_unique<HostKernel>("check", Layout::Dense, refuseIfWrong)};
  for (const Tensor& input : inputs) instruction.inputs.push_back(read(input));
  // The output has no elements. It is there for the op's later instructions to wait for.
  const int passed = instruction.outputs.emplace_back(temporary(ShapeInfo(DataType::BOOL, {0}))).buffer;
  add(std::move(instruction), {});
  lastCheck_ = passed;
  recording_.loneChecks.push_back(passed);
}

void Recorder::readVerdict(const Tensor& verdict, VerdictReader reader) {
  recording_.deferredChecks.push_back({verdict.buffer, origin_, std::move(reader)});
}

/// A result is the caller's, so a view can be one only if it is all of a buffer that nothing else keeps.
void Recorder::addResult(const Tensor& tensor) {
  const Long bytes = tensor.buffer == kNoBuffer ? 0 : recording_.buffers[tensor.buffer].bytes;
  const bool fillsBuffer = bytes > 0 && tensor.shape.isDense() && tensor.length() * sizeOf(tensor.dataType()) == bytes;
  const Tensor own =
      fillsBuffer && resultStorage_.insert(tensor.buffer).second ? tensor : copyOf(tensor, tensor.dataType());
  recording_.results.emplace_back(own).buffer = latest(own.buffer);
}

int Recorder::aliasOf(int storage) {
  recording_.buffers[storage].isShared = true;
  return addBuffer({.storage = storage});
}

/// The buffer that stands for all that has been written to the storage.
int Recorder::latest(int storage) {
  if (writes_[storage].parts.empty()) return writes_[storage].whole == kNone ? storage : writes_[storage].whole;
  Instruction barrier{.kernel = nullptr, .origin = origin_, .after = std::exchange(writes_[storage].parts, {})};
  const int whole = barrier.outputs.emplace_back().buffer = aliasOf(storage);
  recording_.instructions.push_back(std::move(barrier));
  return writes_[storage].whole = whole;
}

PackedTensor Recorder::read(const Tensor& tensor) {
  if (tensor.buffer == kNoBuffer) addressOf(tensor);  // It refuses an array that is only a shape.
  PackedTensor packed(tensor);
  packed.buffer = tensor.isEmpty() ? kNoBuffer : latest(tensor.buffer);
  return packed;
}

PackedTensor Recorder::written(const Tensor& tensor, Instruction& writer) {
  PackedTensor packed(tensor);
  const int storage = tensor.buffer;
  const bool isWhole = tensor.length() * sizeOf(tensor.dataType()) == recording_.buffers[storage].bytes;
  const int earlier = isWhole && !writes_[storage].parts.empty() ? latest(storage) : writes_[storage].whole;
  if (earlier != kNone) {
    writer.after.push_back(earlier);
    recording_.buffers[storage].isOverwritten = true;
  }
  if (!isWhole || earlier != kNone) packed.buffer = aliasOf(storage);
  writes_[storage].writer = static_cast<int>(recording_.instructions.size());
  if (isWhole) writes_[storage].whole = packed.buffer;
  if (!isWhole) writes_[storage].parts.push_back(packed.buffer);
  return packed;
}

void Recorder::add(Instruction instruction, ListView<Long> domain) {
  const ListView<Long> kept = significantExtents(domain);
  instruction.domain.assign(kept.begin(), kept.end());
  instruction.origin = origin_;
  if (lastCheck_ != kNone) instruction.after.push_back(lastCheck_);
  if (!recording_.loneChecks.empty() && recording_.loneChecks.back() == lastCheck_) recording_.loneChecks.pop_back();
  recording_.instructions.push_back(std::move(instruction));
}

void Recorder::submit(const Job& job) {
  auto kernel = std::make_unique<KernelOf<Elementwise>>(job);
  const Elementwise* description = &kernel->description;
  Instruction instruction{std::move(kernel), description};
  instruction.inputs.reserve(job.inputCount);
  instruction.outputs.reserve(kMaxOutputs);
  for (int i = 0; i < job.inputCount; ++i) instruction.inputs.push_back(read(normalized(*job.inputs[i])));
  for (const Tensor* output : job.outputs)
    instruction.outputs.push_back(output == nullptr ? PackedTensor() : written(normalized(*output), instruction));
  add(std::move(instruction), job.domain->extents());
}

void Recorder::submit(const Kernel& kernel, const Operands& operands) {
  Instruction instruction{kernel.clone()};
  for (const Tensor& input : operands.inputs) instruction.inputs.push_back(read(input));
  for (const Tensor& output : operands.outputs)
    instruction.outputs.push_back(output.buffer == kNoBuffer ? PackedTensor(output) : written(output, instruction));
  add(std::move(instruction), operands.outputs[0].extents());
}

}  // namespace sd
