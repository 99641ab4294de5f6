#include <cmath>

#include "libnd4j/Types.h"
#include "loops/kernels/ByteConvolution.h"
#include "loops/program/Passes.h"

namespace sd {
namespace {

/// The post-op of a functor, with no operand yet.
std::optional<PostOp> postOpOf(const Elementwise& kernel) {
  using enum PostOp::Kind;
  if (kernel.loops == nullptr || kernel.loops->row < 0 || kernel.gradients) return std::nullopt;
  const std::string_view name = traitsOf(FunctorId{kernel.loops->row}).name;
  const auto clip = [&](double high) { return PostOp{.kind = Clip, .low = kernel.attributes[0], .high = high}; };
  if (name == "Add") return PostOp{Add};
  if (name == "Subtract") return PostOp{Subtract};
  if (name == "Multiply") return PostOp{Multiply};
  if (name == "Relu") return clip(HUGE_VAL);
  if (name == "Relu6") return clip(6);
  if (name == "Clip") return clip(kernel.attributes[1]);
  if (name == "Divide") return PostOp{Divide};
  if (name == "Rint") return PostOp{Rint};
  if (name == "HardSwish") return PostOp{HardSwish};
  return std::nullopt;
}

class PostOpFinder {
 public:
  explicit PostOpFinder(Recording& recording)
      : instructions_(recording.instructions), onlyReader_(recording.buffers.size(), kNone) {
    std::vector<bool> isTaken = recording.resultBuffers();
    for (int index = 0; index < std::ssize(instructions_); ++index) {
      instructions_[index].forEachRead([&](int buffer) {
        onlyReader_[buffer] =
            isTaken[buffer] || recording.buffers[recording.buffers[buffer].storage].isShared ? kNone : index;
        isTaken[buffer] = true;
      });
    }
  }

  /// A kernel takes the place of the instruction that it absorbs, where that one's other input is ready.
  void run() {
    std::vector<bool> moved(instructions_.size());
    for (size_t index = 0; index < instructions_.size(); ++index) {
      Instruction& head = instructions_[index];
      const bool takesPostOps = head.kernel != nullptr && head.kernel->postOps() != nullptr;
      const int reader = takesPostOps ? onlyReader_[head.outputs[0].buffer] : kNone;
      if (reader == kNone || !absorb(head, instructions_[reader])) continue;
      instructions_[reader] = std::move(head);
      moved[index] = true;
    }
    std::erase_if(instructions_, [&](const Instruction& one) { return moved[&one - instructions_.data()]; });
  }

 private:
  /// Whether the instruction computes in `type`, and reads in it all but the kernel's result, which is input `own`.
  static bool computesIn(DataType type, const Instruction& next, int own) {
    const Elementwise& kernel = *next.elementwise;
    bool does = kernel.computeType == type && kernel.outputVia[0] == type && next.outputs[0].shape.dataType() == type;
    for (int i = 0; i < kernel.inputCount; ++i)
      does = does && kernel.inputVia[i] == type && (i == own || next.inputs[i].shape.dataType() == type);
    return does;
  }

  /// Whether the instruction only casts its input to its output's type.
  static bool isCast(const Instruction& next) {
    const Elementwise& kernel = *next.elementwise;
    const auto isAnEnd = [&](DataType type) {
      return type == next.inputs[0].shape.dataType() || type == next.outputs[0].shape.dataType();
    };
    return kernel.loops == nullptr && isAnEnd(kernel.inputVia[0]) && isAnEnd(kernel.computeType) &&
           isAnEnd(kernel.outputVia[0]);
  }

  /// Integer sums become float32 in their registers, and floats can become bytes.
  static bool absorbCast(Instruction& head, DataType target) {
    if (target == DataType::FLOAT32) return true;
    if (!isByte(target) || head.outputs[0].shape.dataType() != DataType::FLOAT32) return false;
    head.kernel->postOps()->add({.kind = PostOp::Kind::Saturate, .type = target});
    return true;
  }

  static bool absorbFunctor(Instruction& head, const Instruction& next, int own, bool hasIntegerSums) {
    std::optional<PostOp> step = postOpOf(*next.elementwise);
    const DataType type = hasIntegerSums ? DataType::FLOAT32 : head.outputs[0].shape.dataType();
    if (!step.has_value() || !computesIn(type, next, own) || (step->kind >= PostOp::Kind::Divide && !hasIntegerSums))
      return false;
    if (own == 1 && (step->kind == PostOp::Kind::Subtract || step->kind == PostOp::Kind::Divide)) return false;
    PostOps& postOps = *head.kernel->postOps();
    if (next.inputs.size() > 1) {
      const PackedTensor& other = next.inputs[1 - own];
      const Tensor operand = other.unpacked().broadcastTo(head.outputs[0].shape.extents());
      const std::optional<Long> stride = pixelStrideOf(operand, head.kernel->columnAxis());
      step->isNumber = other.shape.extents().empty();
      if (!operand.isAligned() || !(step->isNumber || stride.has_value())) return false;
      step->pixelStride = stride.value_or(0);
      step->operand = static_cast<int>(head.inputs.size());
      head.inputs.push_back(other);
      ++postOps.operands;
    }
    postOps.add(*step);
    return true;
  }

  static bool absorb(Instruction& head, const Instruction& next) {
    if (next.elementwise == nullptr || next.domain != head.domain || head.kernel->postOps()->isFull() ||
        next.outputs[0].buffer == kNoBuffer || next.sums(next.outputs[0]))
      return false;
    const int own = next.inputs[0].hasElementsOf(head.outputs[0]) ? 0 : static_cast<int>(next.inputs.size()) - 1;
    if (!next.inputs[own].hasElementsOf(head.outputs[0])) return false;
    const Tensor output = next.outputs[0].unpacked().broadcastTo(head.outputs[0].shape.extents());
    const Need pixels{.layout = Layout::Pixels, .channelAxis = head.kernel->columnAxis()};
    const Need need = head.kernel->needOf(static_cast<int>(head.inputs.size()));
    if (!pixels.isMetBy(output, Device::host()) || !need.isMetBy(output, Device::host())) return false;
    const bool hasIntegerSums = head.kernel->name() == ByteConvolution::kName;
    if (!(hasIntegerSums && isCast(next) ? absorbCast(head, output.dataType())
                                         : absorbFunctor(head, next, own, hasIntegerSums)))
      return false;
    head.outputs[0] = PackedTensor(output);
    head.after.insert(head.after.end(), next.after.begin(), next.after.end());
    head.postOpOrigins.push_back(next.origin);
    return true;
  }

  std::vector<Instruction>& instructions_;
  /// For each buffer: the instruction that reads it, if that alone needs it, and only once.
  std::vector<int> onlyReader_;
};

}  // namespace

void absorbPostOps(Recording& recording) { PostOpFinder(recording).run(); }

}  // namespace sd
