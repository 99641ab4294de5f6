// The two kernels around the sort that finds percentiles. A key has its element's row above the element's bits, which
// are recoded to compare as an unsigned number. So one radix sort orders all rows, whether they are few or many.
#pragma once

#include <bit>

#include "cuda/kernels/Divisor.h"
#include "cuda/kernels/GlobalMemory.h"
#include "libnd4j/Types.h"
#include "loops/lanes/Format.h"

namespace sd::cuda {

/// Elements are 4 or 8 bytes. `Key` has room for them and for the row.
template <class Key>
struct RankLaunch {
  /// One thread for each: the elements for MakeKeys, the rows for PickRank.
  Long threads;
  std::byte* values;
  Key* keys;
  DataType type;
  Long rowLength;
  Divisor rowLengthDivisor;
  Long rank;

  SD_HOST_DEVICE int valueBits() const { return 8 * sizeOf(type); }
  // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): every array's type has a size
  SD_HOST_DEVICE uint64_t signBit() const { return uint64_t{1} << (valueBits() - 1); }
  SD_HOST_DEVICE uint64_t allBits() const { return 2 * signBit() - 1; }
};

/// Every NaN gets the highest key.
template <class Key>
struct MakeKeys {
  using Argument = RankLaunch<Key>;

  SD_HOST_DEVICE static void run(const Argument& launch, Long index) {
    const bool narrow = launch.valueBits() == 32;
    std::byte* address = launch.values + index * sizeOf(launch.type);
    uint64_t bits = narrow ? inGlobalMemory<uint32_t>(address) : inGlobalMemory<uint64_t>(address);
    if (isFloat(launch.type)) {
      const uint64_t infinity = narrow ? Format<float>::kExponentMask : Format<double>::kExponentMask;
      const bool isNan = (bits & ~launch.signBit()) > infinity;
      bits = isNan ? launch.allBits() : bits ^ ((bits & launch.signBit()) != 0 ? launch.allBits() : launch.signBit());
    } else if (isSigned(launch.type)) {
      bits ^= launch.signBit();
    }
    const Key row = launch.rowLengthDivisor.divide(static_cast<uint64_t>(index));
    inGlobalMemory<Key>(launch.keys + index) = row << launch.valueBits() | bits;
  }
};

template <class Key>
struct PickRank {
  using Argument = RankLaunch<Key>;

  SD_HOST_DEVICE static void run(const Argument& launch, Long row) {
    const auto bitsAt = [&](Long place) {
      return static_cast<uint64_t>(inGlobalMemory<Key>(launch.keys + row * launch.rowLength + place)) &
             launch.allBits();
    };
    uint64_t bits = bitsAt(launch.rank);
    if (isFloat(launch.type)) {
      if (bitsAt(launch.rowLength - 1) == launch.allBits()) bits = launch.allBits();
      bits ^= (bits & launch.signBit()) != 0 ? launch.signBit() : launch.allBits();
    } else if (isSigned(launch.type)) {
      bits ^= launch.signBit();
    }
    std::byte* address = launch.values + row * sizeOf(launch.type);
    if (launch.valueBits() == 32) {
      inGlobalMemory<uint32_t>(address) = static_cast<uint32_t>(bits);
    } else {
      inGlobalMemory<uint64_t>(address) = bits;
    }
  }
};

}  // namespace sd::cuda
