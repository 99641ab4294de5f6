// Data types inside the library: dispatch on them, and the rules that relate them.
#pragma once

#include <type_traits>

#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd {

/// A caller's bool. Any non-zero byte is true, which C++'s bool does not allow.
struct BoolByte {
  uint8_t byte;
};

/// Calls `visit(std::type_identity<T>)` with the C++ type that stores `type`.
template <class Visitor>
SD_HOST_DEVICE constexpr decltype(auto) visitType(DataType type, Visitor&& visit) {
  // clang-format off
  switch (type) {
    case DataType::BOOL:     return visit(std::type_identity<BoolByte>());
    case DataType::INT8:     return visit(std::type_identity<int8_t>());
    case DataType::INT16:    return visit(std::type_identity<int16_t>());
    case DataType::INT32:    return visit(std::type_identity<int32_t>());
    case DataType::INT64:    return visit(std::type_identity<int64_t>());
    case DataType::UINT8:    return visit(std::type_identity<uint8_t>());
    case DataType::UINT16:   return visit(std::type_identity<uint16_t>());
    case DataType::UINT32:   return visit(std::type_identity<uint32_t>());
    case DataType::UINT64:   return visit(std::type_identity<uint64_t>());
    case DataType::HALF:     return visit(std::type_identity<float16>());
    case DataType::BFLOAT16: return visit(std::type_identity<bfloat16>());
    case DataType::FLOAT32:  return visit(std::type_identity<float>());
    default:                 return visit(std::type_identity<double>());
  }
  // clang-format on
}

/// Calls `visit(std::type_identity<T>)` with the unsigned integer of `bytes` bytes, for code that only moves elements.
template <class Visitor>
SD_HOST_DEVICE constexpr decltype(auto) visitSize(int bytes, Visitor&& visit) {
  if (bytes == 1) return visit(std::type_identity<uint8_t>());
  if (bytes == 2) return visit(std::type_identity<uint16_t>());
  if (bytes == 4) return visit(std::type_identity<uint32_t>());
  return visit(std::type_identity<uint64_t>());
}

SD_HOST_DEVICE constexpr bool isSigned(DataType type) { return type >= DataType::INT8 && type <= DataType::INT64; }

constexpr bool isByte(DataType type) { return type == DataType::INT8 || type == DataType::UINT8; }

constexpr bool isNarrowFloat(DataType type) { return type == DataType::HALF || type == DataType::BFLOAT16; }

/// The type whose kernel computes values of `type`.
constexpr DataType computeType(DataType type) {
  if (isNarrowFloat(type)) return DataType::FLOAT32;
  return type == DataType::BOOL ? DataType::UINT8 : type;
}

/// The type whose kernel adds up values of `type`.
constexpr DataType addingType(DataType type) {
  if (isFloat(type)) return computeType(type);
  return isSigned(type) ? DataType::INT64 : DataType::UINT64;
}

/// `type` if it is a float, else the narrowest of float32 and float64 that holds its values best.
constexpr DataType floatType(DataType type) {
  if (isFloat(type)) return type;
  return sizeOf(type) <= 2 ? DataType::FLOAT32 : DataType::DOUBLE;
}

/// The element type with libnd4j's number, or a refusal.
DataType dataTypeFromNumber(Long number);

}  // namespace sd
