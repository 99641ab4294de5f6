#include "loops/program/Weight.h"

#include "libnd4j/Shapes.h"
#include "libnd4j/Types.h"
#include "libnd4j/Views.h"

namespace sd {
namespace {

NDArray oriented(const NDArray& matrix, bool isTransposed) {
  return isTransposed ? viewOf(matrix, transposed(matrix.shape())) : matrix;
}

}  // namespace

/// A small one stays in the cache, where packing it anew costs little.
bool Weight::suits(const NDArray& array) {
  constexpr Long kFewestElements = 4096;
  return array.rankOf() == 2 && isFloat(array.dataType()) && array.device().isHost() && array.shape().isDense() &&
         array.lengthOf() >= kFewestElements;
}

NDArray Weight::plain() {
  const std::scoped_lock lock(mutex_);
  keepsPlain_ = true;
  return restored();
}

std::optional<bool> Weight::orientationOf(const ShapeInfo& view, const ShapeInfo& weight) {
  const ShapeInfo other = transposed(weight).shape;
  for (const ShapeInfo* own : {&weight, &other}) {
    if (significantExtents(view.extents()) == own->extents() &&
        ListView<Long>(view.strides().last(2)) == own->strides())
      return own == &other;
  }
  return std::nullopt;
}

const NDArray& Weight::restored() {
  if (plain_.has_value()) return *plain_;
  const NDArray matrix = NDArray::uninitialized(shape_);
  const bool isTransposed = orientations_[0].packed == nullptr;
  orientations_[isTransposed ? 1 : 0].packed->unpackInto(oriented(matrix, isTransposed));
  return plain_.emplace(matrix);
}

Weight::Factor Weight::asFactor(bool transposed) {
  const std::scoped_lock lock(mutex_);
  Orientation& own = orientations_[transposed ? 1 : 0];
  const DataType type = computeType(shape_.dataType());
  if (!std::exchange(own.used, true) && type == shape_.dataType()) return {restored(), nullptr};
  if (own.packed == nullptr) {
    own.packed = std::make_shared<const PackedFactor>(oriented(restored(), transposed), type);
    if (!keepsPlain_) plain_.reset();
  }
  return {std::nullopt, own.packed};
}

}  // namespace sd
