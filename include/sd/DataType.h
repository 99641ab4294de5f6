#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <type_traits>

#include "sd/Export.h"
#include "sd/Float16.h"

namespace sd {

/// Element types, with libnd4j's numbers. INHERIT and ANY appear only in DECLARE_TYPES.
enum class DataType : int {
  INHERIT = 0,
  BOOL = 1,
  HALF = 3,
  FLOAT32 = 5,
  DOUBLE = 6,
  INT8 = 7,
  INT16 = 8,
  INT32 = 9,
  INT64 = 10,
  UINT8 = 11,
  UINT16 = 12,
  UINT32 = 13,
  UINT64 = 14,
  BFLOAT16 = 17,
  ANY = 100,
};

#define ALL_FLOATS ::sd::DataType::HALF, ::sd::DataType::BFLOAT16, ::sd::DataType::FLOAT32, ::sd::DataType::DOUBLE
#define ALL_INTS                                                                                                    \
  ::sd::DataType::INT8, ::sd::DataType::INT16, ::sd::DataType::INT32, ::sd::DataType::INT64, ::sd::DataType::UINT8, \
      ::sd::DataType::UINT16, ::sd::DataType::UINT32, ::sd::DataType::UINT64

inline constexpr std::array kAllDataTypes{DataType::BOOL, ALL_INTS, ALL_FLOATS};

/// One value for each element type.
template <class T>
struct PerDataType {
  std::array<T, static_cast<size_t>(DataType::BFLOAT16) + 1> values{};

  constexpr T& operator[](DataType type) { return values[static_cast<size_t>(type)]; }
  constexpr const T& operator[](DataType type) const { return values[static_cast<size_t>(type)]; }
};

SD_HOST_DEVICE constexpr bool isFloat(DataType type) {
  return type == DataType::FLOAT32 || type == DataType::DOUBLE || type == DataType::HALF || type == DataType::BFLOAT16;
}

SD_HOST_DEVICE constexpr bool isInteger(DataType type) { return type >= DataType::INT8 && type <= DataType::UINT64; }

/// Bytes in one element, or 0 for a value that is no element type.
SD_HOST_DEVICE constexpr int sizeOf(DataType type) {
  switch (type) {
    case DataType::BOOL:
    case DataType::INT8:
    case DataType::UINT8:
      return 1;
    case DataType::HALF:
    case DataType::BFLOAT16:
    case DataType::INT16:
    case DataType::UINT16:
      return 2;
    case DataType::FLOAT32:
    case DataType::INT32:
    case DataType::UINT32:
      return 4;
    case DataType::DOUBLE:
    case DataType::INT64:
    case DataType::UINT64:
      return 8;
    default:
      return 0;
  }
}

/// A C++ type that an array can hold.
template <class T>
concept Element =
    (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float16> || std::is_same_v<T, bfloat16>;

template <Element T>
inline constexpr DataType kDataTypeOf = [] {
  if (std::is_same_v<T, bool>) return DataType::BOOL;
  if (std::is_same_v<T, float16>) return DataType::HALF;
  if (std::is_same_v<T, bfloat16>) return DataType::BFLOAT16;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DataType::FLOAT32 : DataType::DOUBLE;
  const DataType narrowest = std::is_signed_v<T> ? DataType::INT8 : DataType::UINT8;
  return static_cast<DataType>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
}();

/// The type in which two arrays are combined: a float beats an integer, which beats bool, and the wider type wins.
SD_EXPORT DataType promote(DataType a, DataType b);

/// Prints NumPy's name for the type: "float32", "uint8".
SD_EXPORT std::ostream& operator<<(std::ostream& out, DataType type);

}  // namespace sd
