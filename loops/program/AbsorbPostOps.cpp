#include <cmath>

#include "loops/kernels/Convolution.h"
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

  /// A convolution takes the place of the instruction that it absorbs, where that one's other input is ready.
  void run() {
    std::vector<bool> moved(instructions_.size());
    for (size_t index = 0; index < instructions_.size(); ++index) {
      Instruction& head = instructions_[index];
      auto* kernel = dynamic_cast<KernelOf<Convolution>*>(head.kernel.get());
      const int reader = kernel == nullptr ? kNone : onlyReader_[head.outputs[0].buffer];
      if (reader == kNone || !absorb(head, kernel->description, instructions_[reader])) continue;
      instructions_[reader] = std::move(head);
      moved[index] = true;
    }
    std::erase_if(instructions_, [&](const Instruction& one) { return moved[&one - instructions_.data()]; });
  }

 private:
  static bool computesOnlyIn(DataType type, const Instruction& next) {
    const Elementwise& kernel = *next.elementwise;
    bool does = kernel.computeType == type && kernel.outputVia[0] == type && next.outputs[0].shape.dataType() == type;
    for (int i = 0; i < kernel.inputCount; ++i)
      does = does && kernel.inputVia[i] == type && next.inputs[i].shape.dataType() == type;
    return does;
  }

  static bool absorb(Instruction& head, Convolution& convolution, const Instruction& next) {
    const ConvolutionShape& shape = convolution.shape;
    if (next.elementwise == nullptr || next.domain != head.domain || convolution.postOps.isFull()) return false;
    std::optional<PostOp> step = postOpOf(*next.elementwise);
    if (!step.has_value() || next.sums(next.outputs[0]) || !computesOnlyIn(shape.type, next)) return false;
    const bool isOnLeft = next.inputs[0].hasElementsOf(head.outputs[0]);
    if (!isOnLeft && (step->kind == PostOp::Kind::Subtract || !next.inputs.back().hasElementsOf(head.outputs[0])))
      return false;

    const ListView<Long> extents = head.outputs[0].shape.extents();
    const Tensor output = next.outputs[0].unpacked().broadcastTo(extents);
    if (!shape.needOfImages().isMetBy(output, Device::host())) return false;
    if (next.inputs.size() > 1) {
      const PackedTensor& other = next.inputs[isOnLeft ? 1 : 0];
      const Tensor operand = other.unpacked().broadcastTo(extents);
      const std::optional<Long> stride = pixelStrideOf(operand, shape.channelAxis);
      step->isNumber = other.shape.extents().empty();
      if (!operand.isAligned() || !(step->isNumber || stride.has_value())) return false;
      step->pixelStride = stride.value_or(0);
      step->operand = convolution.output++;
      head.inputs.push_back(other);
    }
    convolution.postOps.add(*step);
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
