#include "ops/PartialShape.h"

#include <algorithm>

#include "libnd4j/Refuse.h"

namespace sd {
namespace {

bool mayHaveShapeOf(const PartialShape& actual, const PartialShape& expected) {
  if (!actual.ranked || !expected.ranked) return true;
  if (actual.shapeless || expected.shapeless) return actual.length() <= 0 && expected.length() <= 0;
  for (int back = 1; back <= std::max(actual.rank(), expected.rank()); ++back) {
    const Long one = back <= actual.rank() ? actual.extents[actual.rank() - back] : 1;
    const Long other = back <= expected.rank() ? expected.extents[expected.rank() - back] : 1;
    if (one != other && one != kUnknown && other != kUnknown) return false;
  }
  return true;
}

bool isSingle(const PartialShape& shape) { return significantExtents(shape.extents).empty(); }

}  // namespace

PartialShape PartialShape::unranked(DataType type) {
  PartialShape shape(type, {});
  shape.ranked = false;
  return shape;
}

bool PartialShape::isComplete() const {
  return ranked && std::none_of(extents.begin(), extents.end(), [](Long extent) { return extent == kUnknown; });
}

Long PartialShape::length() const { return isComplete() ? dense().length() : kUnknown; }

std::ostream& operator<<(std::ostream& out, const PartialShape& shape) {
  if (!shape.ranked) return out << shape.type << "[...]";
  return out << shape.type << ListView<Long>(shape.extents) << (shape.shapeless ? " (empty)" : "");
}

PartialShape broadcastShapes(const PartialShape& x, const PartialShape& y, DataType type) {
  if (x.ranked && y.ranked && !y.shapeless && ListView<Long>(x.extents) == ListView<Long>(y.extents)) return x.as(type);
  const PartialShape& longer = y.rank() > x.rank() ? y : x;
  const PartialShape& shorter = y.rank() > x.rank() ? x : y;
  if (x.shapeless || y.shapeless) return PartialShape(ShapeInfo::shapeless(type));
  if (!x.ranked || !y.ranked) return PartialShape::unranked(type);
  PartialShape result(type, longer.extents, (isSingle(longer) && !isSingle(shorter) ? shorter : longer).order);
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    const Long other = shorter.extents[axis];
    Long& extent = result.extents[longer.rank() - shorter.rank() + axis];
    if (extent == other || other == 1) continue;
    if (extent == 1 || extent == kUnknown) {
      extent = other;
    } else if (other != kUnknown) {
      refuseWith(ND4J_STATUS_KERNEL_FAILURE, "shapes ", ListView<Long>(x.extents), " and ", ListView<Long>(y.extents),
                 " do not broadcast");
    }
  }
  return result;
}

DataType promoteAll(ListView<PartialShape> arrays) {
  DataType type = arrays[0].type;
  for (const PartialShape& array : arrays) type = promote(type, array.type);
  return type;
}

AxisValues extentsOfRank(const PartialShape& array, int rank, const char* layout) {
  if (array.ranked && array.rank() != rank) refuse(array, " must have ", rank, " axes, ", layout);
  return array.ranked ? array.extents : AxisValues(std::vector(rank, kUnknown));
}

void requireShape(const PartialShape& actual, const PartialShape& expected, std::string_view what) {
  if (mayHaveShapeOf(actual, expected)) return;
  refuse(what, " has shape ", ListView<Long>(actual.extents), actual.shapeless ? " (empty)" : "",
         ", but must have shape ", ListView<Long>(expected.extents), expected.shapeless ? " (empty)" : "");
}

}  // namespace sd
