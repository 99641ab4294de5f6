#include <cstring>

#include "loops/cpu/convolution/Patches.h"
#include "loops/cpu/products/ByteKernels.h"
#include "loops/cpu/products/ProductPass.h"
#include "loops/kernels/ByteConvolution.h"

namespace sd::cpu {
namespace {

/// The patches of the images, as ByteKernels wants its left factor. A block always has all their terms.
class BytePatches final : public GatheredFactor {
 public:
  BytePatches(const ConvolutionLayout& layout, const ByteProduct& product, const std::byte* images, float scale)
      : layout_(layout), product_(product), images_(images), scale_(scale) {}

  void gather(Long group, const Epilogue::Block& block, std::byte* target, Long leading) const override {
    const ByteKernels& kernels = byteKernels();
    const std::byte* images = images_ + group * layout_.inputs * sizeOf(layout_.type);
    if (layout_.type == DataType::FLOAT32) {
      for (Long row = 0; row < block.rows; ++row) {
        kernels.quantize(product_,
                         reinterpret_cast<const float*>(images) + (block.firstRow + row) * layout_.imageStride, scale_,
                         layout_.inputs, target + 4 * row * leading);
      }
    } else if (layout_.slides.isPointwise()) {
      for (Long row = 0; row < block.rows; ++row)
        std::memcpy(target + 4 * row * leading, images + (block.firstRow + row) * layout_.imageStride, layout_.inputs);
    } else {
      gatherPatches(layout_, images, {block.firstRow, block.rows, 0, layout_.terms()}, target, 4 * leading,
                    static_cast<uint8_t>(product_.leftZero));
    }
    kernels.finishRows(product_, target, block.rows, leading, layout_.terms());
  }

 private:
  const ConvolutionLayout& layout_;
  const ByteProduct& product_;
  const std::byte* images_;
  float scale_;
};

class PreparedByteConvolution final : public PreparedKernel {
 public:
  PreparedByteConvolution(const ByteConvolution& kernel, const Operands& operands)
      : layout_(kernel.shape, operands.inputs[ByteConvolution::kImages], operands.outputs[0]),
        postOps_(kernel.postOps),
        zeroCount_(operands.inputs[ByteConvolution::kWeightZeros].length()),
        product_{operands.inputs[ByteConvolution::kImageZero].dataType(),
                 0,
                 operands.inputs[ByteConvolution::kWeightZeros].dataType(),
                 nullptr,
                 zeroCount_ == 1 ? 0 : 1,
                 operands.outputs[0].dataType()},
        resources_(resourcesForBlocks(productsOf(product_, BytePatches(layout_, product_, nullptr, 1)))) {
    scratchBytes = resources_.team.size * resources_.workerBytes;
  }

  void launch(const Bindings& bindings) const override {
    const ByteProduct product = boundProduct(bindings);
    const float scale = layout_.type == DataType::FLOAT32 ? *bindings.at<float>(ByteConvolution::kScale) : 1;
    const BytePatches patches(layout_, product, bindings.operands[ByteConvolution::kImages], scale);
    const PostOps postOps = postOps_.bound(bindings.operands);
    Products products = productsOf(product, patches);
    products.packedB = bindings.packedWeight;
    products.stripsOfB =
        products.packedB == nullptr ? bindings.operands[ByteConvolution::kWeights] : products.packedB->strips();
    products.c.data = bindings.operands.back();
    products.postOps = postOps.all();
    // An epilogue would take the groups for further rows.
    if (layout_.groups == 1) products.epilogue = bindings.epilogue;
    runBlockedProducts(products, resources_, bindings.scratch);
  }

 private:
  Products productsOf(const ByteProduct& product, const BytePatches& patches) const {
    Products products = productsOfPatches(layout_, WeightFormat::ByteQuads);
    products.gatheredA = &patches;
    products.bytes = &product;
    return products;
  }

  ByteProduct boundProduct(const Bindings& bindings) const {
    ByteProduct product = product_;
    const uint8_t zero = *bindings.at<uint8_t>(ByteConvolution::kImageZero);
    product.leftZero = product.leftType == DataType::INT8 ? static_cast<int8_t>(zero) : zero;
    // Weights are packed as int8, in which uint8's 128 is 0.
    const uint8_t idle = product.rightType == DataType::INT8 ? 0 : 128;
    const uint8_t* zeros = bindings.at<uint8_t>(ByteConvolution::kWeightZeros);
    if (std::count(zeros, zeros + zeroCount_, idle) < zeroCount_) product.rightZeros = zeros;
    return product;
  }

  ConvolutionLayout layout_;
  PostOps postOps_;
  Long zeroCount_;
  /// With no zero points.
  ByteProduct product_;
  ProductResources resources_;
};

const Registration<ByteConvolution, PreparedByteConvolution> kByteConvolution;

}  // namespace
}  // namespace sd::cpu
