// The fused kernel on the CPU.

#include "libnd4j/InlineVector.h"
#include "loops/cpu/elementwise/TiledPass.h"

namespace sd::cpu {
namespace {

class PreparedFusedJob final : public PreparedKernel {
 public:
  PreparedFusedJob(const FusedJob& job, const Operands& operands) : program_(job), inputCount_(job.inputs.size()) {
    std::vector<LoopTensor> all;
    for (size_t i = 0; i < job.inputs.size(); ++i) all.push_back({&operands.inputs[i], job.inputs[i]});
    for (size_t i = 0; i < job.outputs.size(); ++i) all.push_back({&operands.outputs[i], job.outputs[i]});
    if (operands.isEpilogue) {
      for (const auto& [tensor, conversion] : all) epilogueOperands_.emplace_back(PackedTensor(*tensor), conversion);
      return;
    }
    pass_ = std::make_unique<TiledPass>(tileWork(), ShapeInfo(DataType::BOOL, operands.domain), all, inputCount_);
    scratchBytes = pass_->scratchBytes();
  }

  void launch(const Bindings& bindings) const override { pass_->run(bindings.operands.data(), bindings.scratch); }

  /// The boxes follow from a product's threads, so each is tiled when it comes, on the stack.
  void launchOn(const Box& box, const Bindings& bindings) const override {
    const size_t count = epilogueOperands_.size();
    InlineVector<Tensor, 12> parts(count);
    InlineVector<LoopTensor, 12> all(count);
    InlineVector<std::byte*, 12> addresses(count);
    for (const auto& [whole, conversion] : epilogueOperands_) {
      const Tensor& part = parts.emplace(partOf(whole, box));
      addresses.emplace(bindings.operands[addresses.size()] + (part.offset - whole.offset));
      all.emplace(LoopTensor{&part, conversion});
    }
    TiledPass(tileWork(), ShapeInfo(DataType::BOOL, box.count), all.items(), inputCount_).run(addresses.items().data());
  }

 private:
  TileWork tileWork() const { return {&program_, nullptr, program_.cost, program_.widest}; }

  /// What lies in the box of a tensor that broadcasts to the domain.
  static Tensor partOf(const PackedTensor& whole, const Box& box) {
    AxisValues extents(whole.shape.extents());
    const ListView<Long> strides = whole.shape.strides();
    const DataType type = whole.shape.dataType();
    Long offset = whole.offset;
    for (int own = extents.size() - 1, axis = box.count.size() - 1; own >= 0 && axis >= 0; --own, --axis) {
      if (extents[own] == 1) continue;
      extents[own] = box.count[axis];
      offset += box.first[axis] * strides[own] * sizeOf(type);
    }
    return {whole.buffer, offset, whole.device, ShapeInfo(type, extents, strides)};
  }

  BlockProgram program_;
  size_t inputCount_;
  std::unique_ptr<TiledPass> pass_;
  std::vector<std::pair<PackedTensor, FusedJob::Conversion>> epilogueOperands_;
};

const Registration<FusedJob, PreparedFusedJob> kFusedJob;

}  // namespace
}  // namespace sd::cpu
