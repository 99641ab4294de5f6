#include "libnd4j/Shapes.h"

#include "libnd4j/Refuse.h"

namespace sd {

int normalizeAxis(Long axis, int rank) {
  if (axis < -rank || axis >= rank) refuse("axis ", axis, " is out of range for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

ShapeInfo broadcastShapes(const ShapeInfo& x, const ShapeInfo& y, DataType type) {
  if (isShapeless(x) || isShapeless(y)) return ShapeInfo::shapeless(type);
  const ShapeInfo& longer = y.rank() > x.rank() ? y : x;
  const ShapeInfo& shorter = y.rank() > x.rank() ? x : y;
  AxisValues extents(longer.extents());
  const int offset = longer.rank() - shorter.rank();
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    const Long other = shorter.extents()[axis];
    Long& extent = extents[offset + axis];
    if (extent != other && extent != 1 && other != 1) {
      refuseWith(ND4J_STATUS_KERNEL_FAILURE, "shapes ", x.extents(), " and ", y.extents(), " do not broadcast");
    }
    if (extent == 1) extent = other;
  }
  return {type, extents, (longer.length() == 1 && shorter.length() != 1 ? shorter : longer).order()};
}

bool sameButForUnitAxes(ListView<Long> a, ListView<Long> b) {
  for (;; a = a.subspan(1), b = b.subspan(1)) {
    a = significantExtents(a);
    b = significantExtents(b);
    if (a.empty() || b.empty()) return a.empty() && b.empty();
    if (a.front() != b.front()) return false;
  }
}

bool hasShapeOf(const ShapeInfo& actual, const ShapeInfo& expected) {
  if (isShapeless(actual) || isShapeless(expected)) return actual.length() == expected.length();
  return significantExtents(actual.extents()) == significantExtents(expected.extents());
}

void refuseShape(const ShapeInfo& actual, const ShapeInfo& expected, std::string_view what) {
  refuse(what, " has shape ", actual.extents(), isShapeless(actual) ? " (empty)" : "", ", but must have shape ",
         expected.extents(), isShapeless(expected) ? " (empty)" : "");
}

}  // namespace sd
