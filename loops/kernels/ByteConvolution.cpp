#include "loops/kernels/ByteConvolution.h"

#include "loops/kernels/PackedFactor.h"

namespace sd {

void runByteConvolution(Lowering& lowering, const ConvolutionShape& shape, const Tensor& images, const Tensor& weights,
                        const ByteOperands& operands, const Tensor& results) {
  ByteConvolution kernel{shape, lowering.weightUseOf(weights, ByteConvolution::kWeights, WeightFormat::ByteQuads)};
  if (kernel.weightUse.has_value() && !kernel.weightUse->isWhole) kernel.weightUse.reset();
  std::vector inputs{
      images, kernel.weightUse.has_value() ? weights : PackedFactor::packed(lowering, weights, WeightFormat::ByteQuads),
      operands.imageZero, operands.weightZeros};
  if (operands.scale.has_value()) inputs.push_back(*operands.scale);
  if (results.dataType() == DataType::INT32) return lowering.run(kernel, inputs, {results});
  const Tensor sums = lowering.temporary(ShapeInfo(DataType::INT32, results.extents()));
  lowering.run(kernel, inputs, {sums});
  lowering.copy(sums, results);
}

}  // namespace sd
