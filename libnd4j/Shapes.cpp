#include "libnd4j/Shapes.h"

#include <utility>

#include "libnd4j/Refuse.h"

namespace sd {

int normalizeAxis(Long axis, int rank) {
  if (axis < -rank || axis >= rank) refuse("axis ", axis, " is out of range for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

AxisSet axisSetOf(ListView<Long> axes, int rank) {
  AxisSet set;
  if (axes.empty() || (axes.size() == 1 && axes[0] == kAllAxes)) return set.set();
  for (const Long given : axes) {
    const int axis = normalizeAxis(given, rank);
    if (set[axis]) refuse("axis ", axis, " is named twice");
    set[axis] = true;
  }
  return set;
}

AxisValues permutationOf(ListView<Long> axes, int rank) {
  AxisValues order;
  AxisSet seen;
  for (size_t i = 0; std::cmp_equal(axes.size(), rank) && i < axes.size(); ++i) {
    order.push_back(normalizeAxis(axes[i], rank));
    seen[order[order.size() - 1]] = true;
  }
  if (std::cmp_not_equal(axes.size(), rank) || std::cmp_not_equal(seen.count(), rank))
    refuse("axes ", axes, " do not permute an array of rank ", rank);
  return order;
}

AxisValues axesLast(ListView<Long> axes, int rank) {
  const AxisSet moved = axisSetOf(axes, rank);
  AxisValues order;
  for (const bool isMoved : {false, true}) {
    for (int axis = 0; axis < rank; ++axis) {
      if (moved[axis] == isMoved) order.push_back(axis);
    }
  }
  return order;
}

AxisValues reversedAxes(int rank) {
  AxisValues axes;
  for (int axis = rank - 1; axis >= 0; --axis) axes.push_back(axis);
  return axes;
}

bool sameButForUnitAxes(ListView<Long> a, ListView<Long> b) {
  for (;; a = a.subspan(1), b = b.subspan(1)) {
    a = significantExtents(a);
    b = significantExtents(b);
    if (a.empty() || b.empty()) return a.empty() && b.empty();
    if (a.front() != b.front()) return false;
  }
}

}  // namespace sd
