// What is known of an array before a run.
#pragma once

#include <iosfwd>
#include <string_view>

#include "libnd4j/ArrayInternals.h"
#include "libnd4j/Shapes.h"

namespace sd {

inline constexpr Long kUnknown = -1;

inline bool mayBeEqual(Long extent, Long other) { return extent == other || extent == kUnknown || other == kUnknown; }

struct PartialShape {
  PartialShape(DataType dataType, ListView<Long> known, char ordering = 'c')
      : type(dataType), order(ordering), extents(known) {}
  explicit PartialShape(const ShapeInfo& shape) : PartialShape(shape.dataType(), shape.extents(), shape.order()) {
    shapeless = isShapeless(shape);
  }
  explicit PartialShape(const NDArray& given) : PartialShape(given.shape()) { array = &given; }

  static PartialShape unranked(DataType type);

  DataType type;
  bool ranked = true;
  /// libnd4j's empty array of rank 0.
  bool shapeless = false;
  /// A graph typed it as an array, since it did not know the rank. So it counts as one at rank 0 too.
  bool typedAsArray = false;
  char order;
  /// An array of this shape, if there is one. It may have no elements.
  const NDArray* array = nullptr;
  /// Any may be kUnknown.
  AxisValues extents;

  int rank() const { return extents.size(); }
  bool isScalar() const { return ranked && rank() == 0 && !typedAsArray; }
  bool isComplete() const;
  /// kUnknown unless it is complete.
  Long length() const;
  const NDArray* elements() const { return array != nullptr && hasElements(*array) ? array : nullptr; }

  /// For a result: the same extents and order, and no array.
  PartialShape as(DataType newType) const {
    PartialShape result(newType, extents, order);
    result.ranked = ranked;
    result.shapeless = shapeless;
    return result;
  }

  /// A dense array's shape. This one must be complete.
  ShapeInfo dense() const { return shapeless ? ShapeInfo::shapeless(type) : ShapeInfo(type, extents, order); }
};

/// Prints "float32[-1,3]".
std::ostream& operator<<(std::ostream& out, const PartialShape& shape);

/// As `promote`, except that a scalar float beside a float array takes that array's type.
inline DataType promoteOperands(const PartialShape& x, const PartialShape& y) {
  if (x.type == y.type) return x.type;
  if (x.isScalar() != y.isScalar() && isFloat(x.type) && isFloat(y.type)) return (x.isScalar() ? y : x).type;
  return promote(x.type, y.type);
}

/// `promote` over the types of one array or more.
DataType promoteAll(ListView<PartialShape> arrays);

/// The shape to which x and y broadcast, in the order of the one that is nearer to it.
PartialShape broadcastShapes(const PartialShape& x, const PartialShape& y, DataType type);

/// Refuses an array, named by `what`, that cannot have the expected extents, give or take leading 1s.
void requireShape(const PartialShape& actual, const PartialShape& expected, std::string_view what);

/// Refuses an array of another rank, and ends that message with `layout`. An unranked array's extents are kUnknown.
AxisValues extentsOfRank(const PartialShape& array, int rank, const char* layout);

}  // namespace sd
