#pragma once

#include <cstdint>

#include "libnd4j/Types.h"
#include "loops/lanes/Format.h"

namespace sd {

/// The type of 4 or 8 bytes in which kernels put elements of `type` in order.
constexpr DataType orderingType(DataType type) {
  return sizeOf(type) >= 4 ? type : isFloat(type) ? DataType::FLOAT32 : DataType::INT32;
}

/// Calls `visit(std::type_identity<T>)` with the C++ type of such a type.
template <class Visitor>
SD_HOST_DEVICE void visitOrderingType(DataType type, Visitor&& visit) {
  visitType(type, [&]<class T>(std::type_identity<T> tag) {
    if constexpr (sizeof(T) >= 4) visit(tag);
  });
}

/// Recodes elements of 4 or 8 bytes as unsigned keys that compare as the elements do. Every NaN gets the highest key.
class OrderKeys {
 public:
  explicit OrderKeys(DataType type) : bits(8 * sizeOf(type)), isFloat_(isFloat(type)), isSigned_(isSigned(type)) {}

  int bits;

  // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): every array's type has a size
  SD_HOST_DEVICE uint64_t signBit() const { return uint64_t{1} << (bits - 1); }
  SD_HOST_DEVICE uint64_t highest() const { return 2 * signBit() - 1; }

  /// -0 comes before +0.
  SD_HOST_DEVICE uint64_t keyOf(uint64_t element) const {
    if (!isFloat_) return isSigned_ ? element ^ signBit() : element;
    const uint64_t infinity = bits == 32 ? Format<float>::kExponentMask : Format<double>::kExponentMask;
    if ((element & ~signBit()) > infinity) return highest();
    return element ^ ((element & signBit()) != 0 ? highest() : signBit());
  }

  /// As keyOf, but -0 has the key of +0.
  SD_HOST_DEVICE uint64_t keyOfValue(uint64_t element) const {
    return keyOf(isFloat_ && element == signBit() ? 0 : element);
  }

  SD_HOST_DEVICE bool isNan(uint64_t key) const { return isFloat_ && key == highest(); }

  SD_HOST_DEVICE uint64_t elementOf(uint64_t key) const {
    if (!isFloat_) return isSigned_ ? key ^ signBit() : key;
    return key ^ ((key & signBit()) != 0 ? signBit() : highest());
  }

 private:
  bool isFloat_;
  bool isSigned_;
};

}  // namespace sd
