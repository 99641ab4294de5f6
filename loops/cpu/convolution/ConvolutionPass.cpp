// The kernels of a convolution and of its weight gradient on the CPU. Each chooses an algorithm.

#include "loops/cpu/convolution/Algorithms.h"
#include "loops/kernels/PackedFactor.h"

namespace sd::cpu {
namespace {

class PreparedConvolution final : public PreparedKernel {
 public:
  PreparedConvolution(const Convolution& kernel, const Operands& operands) : postOps_(kernel.postOps) {
    const ConvolutionLayout layout(kernel.shape, operands.inputs[Convolution::kImages], operands.outputs[0]);
    const WeightFormat format =
        kernel.weightUse.has_value() ? kernel.weightUse->format : formatOf(layout.type, layout.type);
    algorithm_ = layout.isDepthwise()    ? depthwiseConvolution(layout)
                 : suitsWinograd(layout) ? winogradConvolution(layout)
                                         : directConvolution(layout, format);
    scratchBytes = algorithm_->scratchBytes;
  }

  void launch(const Bindings& bindings) const override {
    const PackedFactor* packed = bindings.packedWeight;
    std::byte* weights =
        packed == nullptr ? bindings.operands[Convolution::kWeights] : const_cast<std::byte*>(packed->strips());
    const PostOps postOps = postOps_.bound(bindings.operands);
    algorithm_->run({bindings.operands[Convolution::kImages], weights, bindings.operands.back(), bindings.scratch,
                     packed, postOps.all(), bindings.epilogue});
  }

 private:
  PostOps postOps_;
  AlgorithmPointer algorithm_;
};

class PreparedWeightGradient final : public PreparedKernel {
 public:
  PreparedWeightGradient(const WeightGradient& kernel, const Operands& operands) {
    const ConvolutionLayout layout(kernel.shape, operands.inputs[0], operands.inputs[1]);
    algorithm_ = layout.isDepthwise()                         ? depthwiseWeightGradient(layout, kernel.parts)
                 : kernel.parts == 1 && suitsWinograd(layout) ? winogradWeightGradient(layout)
                                                              : directWeightGradient(layout, kernel.parts);
    scratchBytes = algorithm_->scratchBytes;
  }

  void launch(const Bindings& bindings) const override {
    algorithm_->run({bindings.operands[0], bindings.operands[2], bindings.operands[1], bindings.scratch});
  }

 private:
  AlgorithmPointer algorithm_;
};

const Registration<Convolution, PreparedConvolution> kConvolution;
const Registration<WeightGradient, PreparedWeightGradient> kWeightGradient;

}  // namespace
}  // namespace sd::cpu
