// What the two formats' stored arrays share.
#pragma once

#include <string>
#include <vector>

#include "formats/import/ForeignGraph.h"

namespace sd::importers {

/// A format's number for a type. One that sdops lacks has only a name.
struct ForeignType {
  Long number;
  DataType type;
  const char* name = nullptr;
};

/// Throws a Lack for any but the 13.
DataType typeNumbered(Long number, ListView<ForeignType> types);

/// The elements that a tensor message holds, in whichever field.
struct StoredElements {
  /// Little-endian.
  std::string_view raw;
  std::string floats;
  /// Of which the low bytes count. A 16-bit float is stored by its bits.
  std::vector<Long> integers;

  /// Refuses bytes that are no whole number of elements.
  Long count(DataType type) const;
  /// A new array. If there are too few elements, the last is repeated, or else zero.
  NDArray toArray(const ShapeInfo& shape, const ModelFile& file) const;
};

/// Bounds the memory that a model takes beyond the size of its files, by repeating elements.
class Allowance {
 public:
  static constexpr Long kBytes = Long{2} << 30;

  void addFile(Long bytes) { left_ += bytes; }
  void take(Long bytes);

 private:
  Long left_ = kBytes;
};

inline Long bytesOf(const ShapeInfo& shape) { return shape.length() * sizeOf(shape.dataType()); }

}  // namespace sd::importers
