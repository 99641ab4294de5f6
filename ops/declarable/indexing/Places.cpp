#include "ops/declarable/indexing/Places.h"

#include "libnd4j/Types.h"

namespace sd::ops {

Places::Places(const PartialShape& x, const PartialShape& indices, std::optional<Long> axis, bool perElement)
    : x_(x), indices_(indices), perElement_(perElement) {
  if (!isInteger(indices.type) || indices.shapeless) refuse("the indices must be an array of integers, not ", indices);
  if (axis.has_value() && x.ranked) axis_ = normalizeAxis(*axis, x.rank());
}

PartialShape Places::shape() const {
  if (axis_ == kUnknown || !indices_.ranked) return PartialShape::unranked(x_.type);
  if (perElement_) {
    bool fits = indices_.rank() == x_.rank();
    for (int axis = 0; fits && axis < x_.rank(); ++axis)
      fits = axis == axis_ || x_.extents[axis] == kUnknown || indices_.extents[axis] <= x_.extents[axis];
    if (!fits) refuse("the indices must have the array's rank, and along its other axes no larger extents");
    return {x_.type, indices_.extents};
  }
  if (x_.rank() - 1 + indices_.rank() > kMaxRank) refuse("the result would have more than ", kMaxRank, " axes");
  PartialShape gathered(x_.type, ListView<Long>(x_.extents).first(axis_));
  for (const Long extent : indices_.extents) gathered.extents.push_back(extent);
  for (int axis = axis_ + 1; axis < x_.rank(); ++axis) gathered.extents.push_back(x_.extents[axis]);
  return gathered;
}

IndexJob Places::job(Tensor table, const Tensor& indices, const Tensor& list, bool refusesNegative) const {
  if (axis_ == kUnknown) refuse("the data of the axis is a null pointer");
  for (int axis = 0; perElement_ && axis < x_.rank(); ++axis) {
    if (axis != axis_) table = table.sliced(axis, 0, indices_.extents[axis]);
  }
  const PartialShape listed = shape();
  const bool repeats = list.rank() == 0 && listed.length() != list.length();
  return {table,       axis_,
          indices,     repeats ? list.broadcastTo(listed.extents) : list.reshaped(listed.extents),
          perElement_, refusesNegative};
}

}  // namespace sd::ops
