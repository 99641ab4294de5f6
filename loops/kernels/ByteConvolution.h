// The CPU's kernel for convolutions of bytes. A product of bytes is one too, with a pixel for each row.
#pragma once

#include "loops/kernels/Convolution.h"

namespace sd {

/// Sums (images - their zero point) (weights - theirs), exactly modulo 2^32. The padding counts as the zero point. Its
/// output is int32; or after post-ops float32, int8 or uint8.
struct ByteConvolution {
  static constexpr std::string_view kName = "byte product";
  static constexpr bool kTakesEpilogue = true;

  /// The post-ops' operands follow these. The weights are the strips of a PackedFactor.
  enum Operand { kImages, kWeights, kImageZero, kWeightZeros, kScale };

  /// Its type is that of the images: int8 or uint8; or for a product float32, which the kernel quantises by the scale.
  ConvolutionShape shape;
  std::optional<WeightUse> weightUse = {};
  PostOps postOps = {};

  bool quantizes() const { return shape.type == DataType::FLOAT32; }

  Need needOf(int operand) const {
    const int inputs = quantizes() ? kScale + 1 : kScale;
    if (operand == kImages) return shape.needOfImages();
    if (operand == inputs + postOps.operands) return {.layout = Layout::Pixels, .channelAxis = shape.channelAxis};
    return (operand == kWeights && weightUse.has_value()) || operand >= inputs ? Need{.layout = Layout::Any} : Need();
  }

  int columnAxis() const { return shape.channelAxis; }
  static bool takesPostOps() { return true; }
};

struct ByteOperands {
  /// One element, in the images' type or in that to which they are quantised.
  Tensor imageZero;
  /// In the weights' type: one element, or one for each output channel.
  Tensor weightZeros;
  /// One float32, for images of that type.
  std::optional<Tensor> scale = {};
};

/// The weights are [groups, terms..., outputs]. No tensor is empty.
void runByteConvolution(Lowering& lowering, const ConvolutionShape& shape, const Tensor& images, const Tensor& weights,
                        const ByteOperands& operands, const Tensor& results);

}  // namespace sd
