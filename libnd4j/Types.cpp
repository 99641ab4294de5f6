#include "libnd4j/Types.h"

#include <utility>

#include "libnd4j/Refuse.h"

namespace sd {
namespace {

int kindRank(DataType type) { return isFloat(type) ? 2 : static_cast<int>(isInteger(type)); }

DataType widerSigned(DataType unsignedType) {
  if (unsignedType == DataType::UINT8) return DataType::INT16;
  if (unsignedType == DataType::UINT16) return DataType::INT32;
  return unsignedType == DataType::UINT32 ? DataType::INT64 : DataType::DOUBLE;
}

}  // namespace

DataType promote(DataType a, DataType b) {
  if (a == b) return a;
  if (kindRank(a) != kindRank(b)) return kindRank(a) > kindRank(b) ? a : b;
  if (isSigned(a) != isSigned(b)) {
    if (isSigned(b)) std::swap(a, b);
    return sizeOf(a) > sizeOf(b) ? a : widerSigned(b);
  }
  if (sizeOf(a) == sizeOf(b)) return DataType::FLOAT32;  // float16 with bfloat16
  return sizeOf(a) > sizeOf(b) ? a : b;
}

DataType dataTypeFromNumber(Long number) {
  for (const DataType type : kAllDataTypes) {
    if (static_cast<Long>(type) == number) return type;
  }
  refuseWith(ND4J_STATUS_VALIDATION, "unsupported data type number ", number);
}

std::ostream& operator<<(std::ostream& out, DataType type) {
  if (sizeOf(type) == 0) return out << "data type " << static_cast<int>(type);
  if (type == DataType::BOOL) return out << "bool";
  if (type == DataType::BFLOAT16) return out << "bfloat16";
  if (isInteger(type) && !isSigned(type)) out << 'u';
  return out << (isFloat(type) ? "float" : "int") << 8 * sizeOf(type);
}

}  // namespace sd
