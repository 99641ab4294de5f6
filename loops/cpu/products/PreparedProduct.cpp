// The product kernel on the CPU: it chooses between blocks and vectors, and rounds a left factor to bfloat16.
#include "loops/cpu/elementwise/Converters.h"
#include "loops/cpu/products/ProductPass.h"
#include "loops/kernels/Product.h"

namespace sd::cpu {
namespace {

/// A dense matrix of float32, as words of two bfloat16.
class RoundedFactor final : public GatheredFactor {
 public:
  RoundedFactor(const std::byte* matrix, Long terms) : matrix_(reinterpret_cast<const float*>(matrix)), terms_(terms) {}

  void gather(Long /*index*/, const Epilogue::Block& block, std::byte* target, Long leading) const override {
    const Converter round = converterFor(DataType::FLOAT32, DataType::BFLOAT16);
    const Long count = std::min(2 * block.columns, terms_ - 2 * block.firstColumn);
    for (Long row = 0; row < block.rows; ++row) {
      uint16_t* own = reinterpret_cast<uint16_t*>(target) + 2 * row * leading;
      own[2 * block.columns - 1] = 0;
      round(matrix_ + (block.firstRow + row) * terms_ + 2 * block.firstColumn, own, count);
    }
  }

 private:
  const float* matrix_;
  Long terms_;
};

class PreparedProduct final : public PreparedKernel {
 public:
  PreparedProduct(const Product& kernel, const Operands& operands)
      : layout_(kernel, operands),
        postOps_(kernel.postOps),
        format_(kernel.weightUse.has_value() ? std::optional(kernel.weightUse->format) : std::nullopt),
        resources_(hasVector() ? resourcesForVectors(layout_.products()) : resourcesForBlocks(layout_.products())) {
    if (format_.has_value()) {
      // A weight may come plain at first, and packed later.
      const RoundedFactor rounded(nullptr, 0);
      Products packed = inFormat(layout_.products(), rounded);
      packed.isPacked = true;
      resources_.workerBytes = std::max(resources_.workerBytes, resourcesForBlocks(packed).workerBytes);
    }
    scratchBytes = resources_.team.size * resources_.workerBytes;
  }

  void launch(const Bindings& bindings) const override {
    Products products = layout_.bound(bindings);
    if (hasVector()) return runVectorProducts(products, resources_, bindings.scratch);
    if (!format_.has_value()) return runBlockedProducts(products, resources_, bindings.scratch);
    const PostOps postOps = postOps_.bound(bindings.operands);
    const RoundedFactor rounded(products.a.data, products.k);
    products.postOps = postOps.all();
    runBlockedProducts(inFormat(products, rounded), resources_, bindings.scratch);
  }

 private:
  bool hasVector() const {
    const Products& products = layout_.products();
    return (products.m == 1 || products.n == 1) && products.k > 1 && !format_.has_value();
  }

  Products inFormat(Products products, const RoundedFactor& rounded) const {
    products.format = *format_;
    if (!hasWords(*format_)) return products;
    products.k = divideUp(products.k, 2);
    products.a.transposed = false;
    products.gatheredA = &rounded;
    return products;
  }

  ProductLayout layout_;
  PostOps postOps_;
  /// Of a weight.
  std::optional<WeightFormat> format_;
  ProductResources resources_;
};

const Registration<Product, PreparedProduct> kProduct;

}  // namespace
}  // namespace sd::cpu
