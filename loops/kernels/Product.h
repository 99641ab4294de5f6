// The kernel of matrix products.
#pragma once

#include "loops/kernels/Lowering.h"
#include "loops/kernels/Products.h"

namespace sd {

/// c = alpha a b + beta c over the last two axes. Its operands are a, b and c. They have one rank, and a and b
/// broadcast to c along the other axes.
struct Product {
  static constexpr std::string_view kName = "product";
  static constexpr bool kTakesEpilogue = true;

  /// float32 or float64.
  DataType computeType;
  double alpha = 1;
  double beta = 0;
  /// Set if b is a weight that the kernel takes packed.
  std::optional<WeightUse> weightUse = {};
  /// Whether a and c must be dense. A batch of single rows then becomes one matrix, which reads a packed b once.
  bool needsDenseBatch = false;
  /// A GPU's tensor cores take two factors of one 16-bit type as they lie, and may write that type too.
  DataType factorType = computeType;
  DataType resultType = computeType;

  /// Their operands come between b and c.
  PostOps postOps = {};

  Need needOf(int operand) const;
  bool takesPostOps() const { return weightUse.has_value() && beta == 0; }
};

/// The tensors may have any type and strides. c receives the sum over the batch axes along which it is broadcast.
void lowerProduct(Lowering& lowering, Product product, Tensor a, Tensor b, const Tensor& c);

/// How BLAS would see the tensor's last two axes, if it can. The result has no data.
std::optional<Matrices> matricesOf(const Tensor& tensor);

/// The products that a back end runs for a kernel's operands. A transposed c becomes c^T = b^T a^T. Products that share
/// their b become one with more rows, which packs b only once.
class ProductLayout {
 public:
  ProductLayout(const Product& kernel, const Operands& operands);

  /// With no data.
  const Products& products() const { return products_; }
  Products bound(const Bindings& bindings) const;

 private:
  Products products_;
  bool swapsFactors_;
  /// Whether c's rows are numbered as its own are, which an epilogue relies on.
  bool keepsRows_;
};

}  // namespace sd
