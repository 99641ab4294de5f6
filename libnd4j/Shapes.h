// How shapes relate: axes, broadcasting and fit.
#pragma once

#include <array>
#include <bitset>
#include <limits>

#include "sd/ShapeInfo.h"

namespace sd {

/// In a shapeInfo's extras.
inline constexpr Long kEmptyFlag = 8;

/// SameDiff's axis that stands for all axes.
inline constexpr int kAllAxes = std::numeric_limits<int32_t>::max();

/// Up to kMaxRank values, one for each axis, without the heap.
class AxisValues {
 public:
  AxisValues() noexcept {}  // NOLINT(modernize-use-equals-default): "= default" would zero the storage
  explicit AxisValues(ListView<Long> values) : size_(static_cast<int>(values.size())) {
    for (size_t axis = 0; axis < values.size(); ++axis) values_[axis] = values[axis];
  }

  // Copies take only the values in use, which keeps small calls cheap.
  AxisValues(const AxisValues& other) noexcept { *this = other; }
  AxisValues& operator=(const AxisValues& other) noexcept {  // NOLINT(bugprone-unhandled-self-assignment): harmless
    size_ = other.size_;
    for (int axis = 0; axis < size_; ++axis) values_[axis] = other.values_[axis];
    return *this;
  }
  ~AxisValues() = default;

  void push_back(Long value) { values_[size_++] = value; }
  int size() const { return size_; }
  Long& operator[](int axis) { return values_[axis]; }
  Long operator[](int axis) const { return values_[axis]; }
  const Long* begin() const { return values_.data(); }
  const Long* end() const { return values_.data() + size_; }
  operator ListView<Long>() const { return {values_.data(), static_cast<size_t>(size_)}; }

 private:
  int size_ = 0;
  std::array<Long, kMaxRank> values_;
};

/// An axis from 0 to rank - 1, given one that may count from the end.
int normalizeAxis(Long axis, int rank);

using AxisSet = std::bitset<kMaxRank>;

/// No axes means all. Refuses one that is named twice.
AxisSet axisSetOf(ListView<Long> axes, int rank);

/// The axes, counted from the start. Refuses a list that is no permutation.
AxisValues permutationOf(ListView<Long> axes, int rank);
AxisValues reversedAxes(int rank);

/// The permutation that moves these axes to the end, or all if there are none. Both groups keep their order.
AxisValues axesLast(ListView<Long> axes, int rank);

/// libnd4j's empty array with no shape.
inline bool isShapeless(const ShapeInfo& shape) { return shape.rank() == 0 && shape.length() == 0; }

/// Whether two shapes differ only in their axes of extent 1.
bool sameButForUnitAxes(ListView<Long> a, ListView<Long> b);

/// The extents without their leading 1s.
inline ListView<Long> significantExtents(ListView<Long> extents) {
  size_t ones = 0;
  while (ones < extents.size() && extents[ones] == 1) ++ones;
  return extents.subspan(ones);
}

}  // namespace sd
