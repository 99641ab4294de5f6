// The ops of the op table. No op of a user's can displace these.
#pragma once

#include <span>

#include "libnd4j/Types.h"
#include "ops/OpDefinition.h"

namespace sd::ops {

enum class BuiltIn : int {
#define SD_OP(NAME, ...) NAME,
#include "sd/OpTable.inc"
};

const OpDefinition& builtIn(BuiltIn id);

struct BuiltInEntry {
  const OpDefinition* definition;
  /// Whether the build has the op, and whether it has a name for users. The registry takes those with both.
  bool selected;
  bool listed;
};

/// In the order of BuiltIn, and then the `_bp` ops.
std::span<const BuiltInEntry> builtIns();

/// The result type by which a method asks for 64 bits from integers and bools. Floats keep their own.
inline DataType widenedType(DataType x, DataType y) {
  const DataType type = promote(x, y);
  return isFloat(type) ? DataType::INHERIT : type == DataType::BOOL ? DataType::INT64 : addingType(type);
}

}  // namespace sd::ops
