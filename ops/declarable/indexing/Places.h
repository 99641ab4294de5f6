#pragma once

#include "loops/kernels/Indexing.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {

/// The places in an array x that indices name along an axis: whole slices, or with `perElement` single elements.
class Places {
 public:
  /// The axis is empty while it is unknown.
  Places(const PartialShape& x, const PartialShape& indices, std::optional<Long> axis, bool perElement);

  /// The shape of what is gathered.
  PartialShape shape() const;
  /// The job on a table of x's shape, and a list that has that of `shape` or is a scalar.
  IndexJob job(Tensor table, const Tensor& indices, const Tensor& list, bool refusesNegative) const;

 private:
  const PartialShape& x_;
  const PartialShape& indices_;
  bool perElement_;
  int axis_ = kUnknown;
};

/// Whether a ranked array can have the extents that another starts with.
inline bool hasFirstExtentsOf(const PartialShape& part, const PartialShape& whole) {
  return part.rank() <= whole.rank() &&
         std::equal(part.extents.begin(), part.extents.end(), whole.extents.begin(), mayBeEqual);
}

/// Refuses a number that stands for none.
inline Combination combinationOf(Long number) {
  requireWithin(number, 0, static_cast<Long>(Combination::Max), "the combination");
  return static_cast<Combination>(number);
}

/// Refuses updates that have neither the shape of what would be gathered, nor rank 0.
inline void requireUpdates(const PartialShape& updates, const PartialShape& gathered) {
  if (updates.rank() > 0 || updates.shapeless) requireShape(updates, gathered, "the updates");
}

}  // namespace sd::ops
