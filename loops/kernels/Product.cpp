#include "loops/kernels/Product.h"

#include <limits>
#include <utility>

#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"

namespace sd {
namespace {

enum ProductOperand { kA, kB, kC };

/// A tensor with some batch axes moved in front of its rows or its columns, and the shape in which they are merged.
struct BatchFolding {
  BatchFolding(const Tensor& tensor, AxisSet folded, bool intoRows) : moved(tensor), merged(tensor.extents()) {
    const int rows = tensor.rank() - 2;
    const int target = intoRows ? rows : rows + 1;
    AxisValues order;
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      for (int other = 0; axis == target && other < rows; ++other) {
        if (!folded[other]) continue;
        order.push_back(other);
        merged[target] *= std::exchange(merged[other], 1);
      }
      if (!folded[axis]) order.push_back(axis);
    }
    moved = tensor.permuted(order);
  }

  /// Empty if merging takes a copy.
  std::optional<Tensor> asView() const {
    const std::optional<View> view = reshaped(moved.shape, merged);
    return view.has_value() ? std::optional(moved.view(*view)) : std::nullopt;
  }

  Tensor asViewOrCopy(Lowering& lowering) const {
    const std::optional<Tensor> view = asView();
    return view.has_value() ? *view : lowering.copyOf(moved, moved.dataType()).reshaped(merged);
  }

  Tensor moved;
  AxisValues merged;
};

/// A sum over the batch is a longer k.
void foldSums(Lowering& lowering, Tensor& a, Tensor& b, const Tensor& c) {
  if (c.rank() == 2) return;
  AxisSet summed;
  AxisValues left(a.extents());
  AxisValues right(b.extents());
  for (int axis = 0; axis < a.rank() - 2; ++axis) {
    summed[axis] = c.extent(axis) == 1 && (left[axis] != 1 || right[axis] != 1);
    if (summed[axis]) left[axis] = right[axis] = left[axis] == 1 ? right[axis] : left[axis];
  }
  if (summed.none()) return;
  a = BatchFolding(a.broadcastTo(left), summed, false).asViewOrCopy(lowering);
  b = BatchFolding(b.broadcastTo(right), summed, true).asViewOrCopy(lowering);
}

/// Folds the batch axes along which b is shared into the rows of a and c. Says whether c's rows keep their order.
bool foldRows(Tensor& a, const Tensor& b, Tensor& c) {
  AxisSet shared;
  bool keepsOrder = true;
  for (int axis = 0; axis < c.rank() - 2; ++axis) {
    keepsOrder = keepsOrder && (shared.none() || b.extent(axis) == 1);
    shared[axis] = b.extent(axis) == 1 && a.extent(axis) > 1;
  }
  if (shared.none()) return true;
  const std::optional<Tensor> left = BatchFolding(a, shared, true).asView();
  const std::optional<Tensor> result = BatchFolding(c, shared, true).asView();
  if (!left.has_value() || !result.has_value() || !matricesOf(*left).has_value()) return true;
  const std::optional<Matrices> output = matricesOf(*result);
  if (!output.has_value() || output->transposed) return true;
  a = *left;
  c = *result;
  return keepsOrder;
}

/// Whether this product can use a packed weight. It cannot if it has one column, sums over its batch, or writes
/// a transposed result. The weight must be one matrix that BLAS could read.
bool takesPackedWeight(const Tensor& a, const Tensor& b, const Tensor& c) {
  const int rows = c.rank() - 2;
  if (significantExtents(b.extents()).size() != 2 || !matricesOf(b).has_value()) return false;
  return c.extent(-1) > 1 && c.shape.isDense() &&
         ListView<Long>(a.extents().first(rows)) == ListView<Long>(c.extents().first(rows));
}

void usePackedWeight(const Lowering& lowering, Product& product, const Tensor& a, const Tensor& b) {
  const bool rounds = lowering.allowsBFloat16 && product.computeType == DataType::FLOAT32 && multipliesBFloat16();
  const WeightFormat format = rounds ? WeightFormat::BFloat16Pairs : formatOf(b.dataType(), product.computeType);
  const auto use = lowering.weightUseOf(b.reshaped({1, b.extent(-2), b.extent(-1)}), kB, format);
  // A part of a weight may differ with each shape, and its packed forms would pile up.
  if (!use.has_value() || !use->isWhole) return;
  product.weightUse = use;
  product.weightUse->takesPlain = b.dataType() == product.computeType && !rounds;
  product.needsDenseBatch = a.extent(-2) == 1 || rounds;
}

Products productsOf(const Product& kernel, const Tensor& a, const Tensor& b, const Tensor& c) {
  return {kernel.computeType,    AxisValues(c.extents().first(c.rank() - 2)),
          c.extent(-2),          c.extent(-1),
          a.extent(-1),          matricesOf(a).value(),
          matricesOf(b).value(), matricesOf(c).value(),
          kernel.alpha,          kernel.beta};
}

/// With extent 1 along `axis`.
Tensor zerosLike(Lowering& lowering, const Tensor& tensor, int axis, DataType type) {
  Tensor zeros = lowering.temporary(ShapeInfo(type, tensor.sliced(axis, 0, 1).extents()));
  lowering.fill(zeros, 0);
  return zeros;
}

}  // namespace

Need Product::needOf(int operand) const {
  const bool isResult = operand == kC + postOps.operands;
  if (operand != kA && !isResult && weightUse.has_value()) return {.layout = Layout::Any};
  return {.type = isResult ? resultType : factorType,
          .layout = needsDenseBatch ? Layout::Dense : Layout::Matrices,
          .accumulates = isResult && beta != 0};
}

void lowerProduct(Lowering& lowering, Product product, Tensor a, Tensor b, const Tensor& c) {
  if (c.isEmpty()) return;
  if (a.isEmpty() || b.isEmpty()) {
    // A sum of nothing is a product of zeros.
    a = zerosLike(lowering, c, -1, product.computeType);
    b = zerosLike(lowering, c, -2, product.computeType);
  }
  if (takesPackedWeight(a, b, c)) usePackedWeight(lowering, product, a, b);
  foldSums(lowering, a, b, c);
  const Long longest = std::max({c.extent(-2), c.extent(-1), a.extent(-1)});
  if (!lowering.device.isHost() && longest > std::numeric_limits<int>::max())
    refuse("a matrix on a GPU has fewer than 2^31 rows and columns, not ", longest);
  if (!lowering.device.isHost() && product.computeType == DataType::FLOAT32 && isNarrowFloat(a.dataType()) &&
      b.dataType() == a.dataType()) {
    product.factorType = a.dataType();
    if (c.dataType() == a.dataType()) product.resultType = a.dataType();
  }
  lowering.run(product, {a, b}, {c});
}

std::optional<Matrices> matricesOf(const Tensor& tensor) {
  Matrices matrices{nullptr, false, 0, {}};
  const int rank = tensor.rank();
  for (int axis = 0; axis < rank - 2; ++axis) {
    matrices.batchStrides.push_back(tensor.extent(axis) == 1 ? 0 : tensor.strides()[axis]);
    if (matrices.batchStrides[axis] < 0) return std::nullopt;
  }
  for (const bool isTransposed : {false, true}) {
    const int dense = rank - (isTransposed ? 2 : 1);
    const int other = rank - (isTransposed ? 1 : 2);
    matrices.transposed = isTransposed;
    matrices.leading = tensor.extent(other) == 1 ? tensor.extent(dense) : tensor.strides()[other];
    const bool fits = tensor.device.isHost() || matrices.leading <= std::numeric_limits<int>::max();
    if ((tensor.extent(dense) == 1 || tensor.strides()[dense] == 1) && matrices.leading >= tensor.extent(dense) && fits)
      return matrices;
  }
  return std::nullopt;
}

ProductLayout::ProductLayout(const Product& kernel, const Operands& operands)
    : products_(productsOf(kernel, operands.inputs[kA], operands.inputs[kB], operands.outputs[0])),
      swapsFactors_(products_.c.transposed),
      keepsRows_(!swapsFactors_) {
  if (!swapsFactors_ && products_.batch.size() == 0) return;
  const auto oriented = [&](const Tensor& tensor) { return swapsFactors_ ? tensor.transposedMatrices() : tensor; };
  Tensor a = oriented(operands.inputs[swapsFactors_ ? kB : kA]);
  const Tensor b = oriented(operands.inputs[swapsFactors_ ? kA : kB]);
  Tensor c = oriented(operands.outputs[0]);
  keepsRows_ = foldRows(a, b, c) && !swapsFactors_;
  products_ = productsOf(kernel, a, b, c);
}

Products ProductLayout::bound(const Bindings& bindings) const {
  Products products = products_;
  products.a.data = bindings.operands[swapsFactors_ ? kB : kA];
  products.b.data = bindings.operands[swapsFactors_ ? kA : kB];
  products.c.data = bindings.operands.back();
  products.isPacked = bindings.packedWeight != nullptr;
  products.packedB = bindings.packedWeight;
  products.stripsOfB = bindings.packedWeight == nullptr ? nullptr : bindings.packedWeight->strips();
  products.epilogue = keepsRows_ ? bindings.epilogue : nullptr;
  return products;
}

}  // namespace sd
