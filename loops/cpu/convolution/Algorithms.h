// The CPU's ways to run a convolution and its weight gradient. The choice among them, and the order of each sum,
// follow from shapes alone. So the bits do not depend on the threads.
#pragma once

#include <memory>

#include "loops/cpu/products/ProductKernels.h"
#include "loops/kernels/Convolution.h"
#include "loops/kernels/Products.h"

namespace sd::cpu {

/// A convolution with the distances, in elements, between the pixels of its images and between those of its results.
struct ConvolutionLayout : ConvolutionShape {
  ConvolutionLayout(const ConvolutionShape& shape, const Tensor& images, const Tensor& results)
      : ConvolutionShape(shape), imageStride(pixelStrideOf(images)), resultStride(pixelStrideOf(results)) {}

  Long imageStride;
  Long resultStride;
};

/// The memory of one launch. A convolution writes the results, and a weight gradient the weights.
struct ConvolutionArrays {
  std::byte* images;
  std::byte* weights;
  std::byte* results;
  std::byte* scratch;
  /// Only for a convolution. An algorithm may leave the epilogue alone.
  const PackedFactor* packedWeights = nullptr;
  ListView<PostOp> postOps = {};
  Epilogue* epilogue = nullptr;
};

class Algorithm {
 public:
  Algorithm() = default;
  Algorithm(const Algorithm&) = delete;
  Algorithm& operator=(const Algorithm&) = delete;
  virtual ~Algorithm() = default;

  Long scratchBytes = 0;

  virtual void run(const ConvolutionArrays& arrays) const = 0;
};

using AlgorithmPointer = std::unique_ptr<const Algorithm>;

/// A convolution as a product for each group, with no data.
Products productsOfPatches(const ConvolutionLayout& layout, WeightFormat format);

// Products on patches, which are gathered a block at a time. They take any convolution that is not depthwise.

AlgorithmPointer directConvolution(const ConvolutionLayout& layout, WeightFormat format);
AlgorithmPointer directWeightGradient(const ConvolutionLayout& layout, Long parts);

AlgorithmPointer depthwiseConvolution(const ConvolutionLayout& layout);
AlgorithmPointer depthwiseWeightGradient(const ConvolutionLayout& layout, Long parts);

/// Whether Winograd's algorithm applies, and saves time.
bool suitsWinograd(const ConvolutionShape& shape);
AlgorithmPointer winogradConvolution(const ConvolutionLayout& layout);
/// For a single part.
AlgorithmPointer winogradWeightGradient(const ConvolutionLayout& layout);

}  // namespace sd::cpu
