// A convolution and its weight gradient as a batch of products, whose left factors are patches.

#include "loops/cpu/convolution/Patches.h"
#include "loops/cpu/products/ProductPass.h"
#include "loops/cpu/products/WeightFormats.h"

namespace sd::cpu {
namespace {

/// The batch's last axis has the groups. If the patches are transposed, its first has the parts of the windows.
class PatchFactor final : public GatheredFactor {
 public:
  PatchFactor(const ConvolutionLayout& layout, const Products& products, const std::byte* images)
      : layout_(layout), products_(products), images_(images) {}

  void gather(Long index, const Epilogue::Block& block, std::byte* target, Long leading) const override {
    const Long firstWindow = index / layout_.groups * products_.k + block.firstColumn;
    gatherPatches(
        layout_, images_ + index % layout_.groups * layout_.inputs * sizeOf(layout_.type),
        products_.a.transposed ? Epilogue::Block{firstWindow, block.columns, block.firstRow, block.rows} : block,
        target, leading);
  }

 private:
  const ConvolutionLayout& layout_;
  const Products& products_;
  const std::byte* images_;
};

class DirectAlgorithm : public Algorithm {
 protected:
  DirectAlgorithm(const ConvolutionLayout& layout, Products products)
      : layout_(layout), products_(std::move(products)), resources_(resourcesFor(products_)) {
    scratchBytes = resources_.team.size * resources_.workerBytes;
  }

  void runProducts(Products products, const ConvolutionArrays& arrays) const {
    const PatchFactor patches(layout_, products, arrays.images);
    products.a.data = arrays.images;
    if (gathers()) products.gatheredA = &patches;
    runBlockedProducts(products, resources_, arrays.scratch);
  }

  ConvolutionLayout layout_;
  /// With no data.
  Products products_;

 private:
  /// The patches of a pointwise convolution are its pixels, as they lie.
  bool gathers() const { return !layout_.slides.isPointwise() || products_.a.transposed; }

  ProductResources resourcesFor(Products products) const {
    const PatchFactor patches(layout_, products, nullptr);
    if (gathers()) products.gatheredA = &patches;
    return resourcesForBlocks(products);
  }

  ProductResources resources_;
};

class DirectConvolution final : public DirectAlgorithm {
 public:
  DirectConvolution(const ConvolutionLayout& layout, WeightFormat format)
      : DirectAlgorithm(layout, productsOfPatches(layout, format)) {}

  void run(const ConvolutionArrays& arrays) const override {
    Products products = products_;
    products.stripsOfB = arrays.weights;
    products.packedB = arrays.packedWeights;
    products.c.data = arrays.results;
    products.postOps = arrays.postOps;
    // An epilogue would take the groups for further rows.
    if (layout_.groups == 1) products.epilogue = arrays.epilogue;
    runProducts(products, arrays);
  }
};

class DirectWeightGradient final : public DirectAlgorithm {
 public:
  DirectWeightGradient(const ConvolutionLayout& layout, Long parts)
      : DirectAlgorithm(layout, productsOf(layout, parts)) {}

  void run(const ConvolutionArrays& arrays) const override {
    Products products = products_;
    products.b.data = arrays.results;
    products.c.data = arrays.weights;
    runProducts(products, arrays);
  }

 private:
  static Products productsOf(const ConvolutionLayout& layout, Long parts) {
    const Long windows = layout.windows() / parts;
    const Long weights = layout.terms() * layout.outputs;
    return {.type = layout.type,
            .batch = AxisValues({parts, layout.groups}),
            .m = layout.terms(),
            .n = layout.outputs,
            .k = windows,
            .a = {nullptr, true, layout.terms(), AxisValues({0, 0})},
            .b = {nullptr, false, layout.resultStride, AxisValues({windows * layout.resultStride, layout.outputs})},
            .c = {nullptr, false, layout.outputs, AxisValues({layout.groups * weights, weights})},
            .alpha = 1,
            .beta = 0};
  }
};

}  // namespace

Products productsOfPatches(const ConvolutionLayout& layout, WeightFormat format) {
  return {.type = format == WeightFormat::Float64 ? DataType::DOUBLE : DataType::FLOAT32,
          .batch = AxisValues({layout.groups}),
          .m = layout.windows(),
          .n = layout.outputs,
          .k = kernelsFor(format).stepsFor(layout.terms()),
          .a = {nullptr, false, layout.imageStride, AxisValues({layout.inputs})},
          .b = {nullptr, false, layout.outputs, AxisValues({1})},
          .c = {nullptr, false, layout.resultStride, AxisValues({layout.outputs})},
          .alpha = 1,
          .beta = 0,
          .isPacked = true,
          .format = format,
          .isSideBySide = true};
}

AlgorithmPointer directConvolution(const ConvolutionLayout& layout, WeightFormat format) {
  return std::make_unique<DirectConvolution>(layout, format);
}

AlgorithmPointer directWeightGradient(const ConvolutionLayout& layout, Long parts) {
  return std::make_unique<DirectWeightGradient>(layout, parts);
}

}  // namespace sd::cpu
