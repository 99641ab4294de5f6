// Moves a group of elements between an operand's memory and a thread's registers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "cuda/kernels/GlobalMemory.h"
#include "cuda/kernels/Launch.h"
#include "cuda/kernels/Unrolling.h"
#include "libnd4j/Cast.h"
#include "loops/lanes/Target.h"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace sd::cuda {

template <class T, int Length>
struct alignas(Length * sizeof(T)) Pack : std::array<T, Length> {};

struct Group {
  uint32_t inner;
  uint32_t outer;
  /// Less than a pack's length at the end of `inner`. The pack's other places then repeat the last element.
  int count;
};

/// The unsigned integer of T's size.
template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <class T>
SD_LANES T fromLowBits(uint64_t bits) {
  return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
}

/// The offsets of a group's first `Count` places.
template <int Count>
SD_LANES std::array<Long, Count> offsetsOf(const Launch& launch, int index, const Group& group) {
  const LaunchOperand& operand = launch.operands[index];
  std::array<uint32_t, Count> inner;
  std::array<uint64_t, Count> sums;  // The terms may wrap; their sum does not.
  SD_UNROLLED for (int i = 0; i < Count; ++i) {
    inner[i] = group.inner + (i == 0 ? 0 : std::min(i, group.count - 1));
    sums[i] = inner[i] * operand.innerStride + group.outer * operand.outerStride;
  }
  SD_ROLLED for (int place = 0; place < operand.carryCount; ++place) {
    const Carry& carry = launch.carries[place];
    SD_UNROLLED for (int i = 0; i < Count; ++i) {
      const uint32_t position = carry.onOuter ? group.outer : inner[i];
      // No operand of a wide launch is spread.
      if (Count == 1 && launch.wide) {
        sums[i] += carry.period.divide(position + (carry.onOuter ? launch.outerOrigin : launch.innerOrigin)) *
                   carry.jumps[index];
      } else {
        sums[i] += uint64_t{carry.period.divide(position)} * carry.jumps[index];
      }
    }
  }
  std::array<Long, Count> offsets;
  SD_UNROLLED for (int i = 0; i < Count; ++i) offsets[i] = static_cast<Long>(sums[i]);
  return offsets;
}

SD_LANES std::byte* addressOf(const Launch& launch, int index, const Group& group) {
  return launch.operands[index].data + offsetsOf<1>(launch, index, group)[0];
}

/// The group of an operand with Access::Linear.
template <class T, int Length>
SD_LANES Pack<T, Length>& linearPack(const LaunchOperand& operand, const Group& group) {
  return inGlobalMemory<Pack<T, Length>>(operand.data +
                                         (group.inner * Long{sizeof(T)} + group.outer * operand.outerStride));
}

template <class T>
SD_LANES T loadConverted(const LaunchOperand& operand, std::byte* address) {
  const int size = sizeOf(operand.type);
  uint64_t bits = 0;
  if (operand.aligned) {
    bits = visitSize(size,
                     [=]<class Bits>(std::type_identity<Bits>) -> uint64_t { return inGlobalMemory<Bits>(address); });
  } else {
    SD_ROLLED for (int i = size - 1; i >= 0; --i) bits = bits << 8 | inGlobalMemory<uint8_t>(address + i);
  }
  return visitType(operand.type,
                   [=]<class Stored>(std::type_identity<Stored>) { return castValue<T>(fromLowBits<Stored>(bits)); });
}

template <class T>
SD_LANES void storeConverted(const LaunchOperand& operand, std::byte* address, T value) {
  const int size = sizeOf(operand.type);
  const uint64_t bits = visitType(operand.type, [=]<class Stored>(std::type_identity<Stored>) -> uint64_t {
    return std::bit_cast<BitsOf<Stored>>(castValue<Stored>(value));
  });
  if (operand.aligned) {
    visitSize(size, [=]<class Bits>(std::type_identity<Bits>) { inGlobalMemory<Bits>(address) = Bits(bits); });
  } else {
    SD_ROLLED for (int i = 0; i < size; ++i) inGlobalMemory<uint8_t>(address + i) = uint8_t(bits >> (8 * i));
  }
}

// The GPU has instructions for the 16-bit floats. They differ from castValue only in a NaN's payload.

SD_LANES float widenHalf(uint16_t bits) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(bits));
#else
  return std::bit_cast<float16>(bits);
#endif
}

SD_LANES uint16_t narrowToHalf(float value, bool toBfloat16) {
#ifdef __CUDA_ARCH__
  return toBfloat16 ? __bfloat16_as_ushort(__float2bfloat16_rn(value)) : __half_as_ushort(__float2half_rn(value));
#else
  return toBfloat16 ? bfloat16(value).bits : float16(value).bits;
#endif
}

/// Drops the first value, and puts `last` at the end.
template <class T, int Length>
SD_LANES void shift(Pack<T, Length>& pack, T last) {
  SD_UNROLLED for (int i = 0; i + 1 < Length; ++i) pack[i] = pack[i + 1];
  pack[Length - 1] = last;
}

/// Aligned elements of one type, with several loads in flight at once.
template <class T, int Length, class Stored, class Convert>
SD_LANES Pack<T, Length> gatherInBatches(const Launch& launch, int index, const Group& group, Convert convert) {
  constexpr int kBatch = std::min(Length, 4);
  Pack<T, Length> pack{};
  SD_ROLLED for (int first = 0; first < Length; first += kBatch) {
    const int passed = std::min(first, group.count - 1);
    const auto offsets = offsetsOf<kBatch>(launch, index, {group.inner + passed, group.outer, group.count - passed});
    SD_UNROLLED for (int i = 0; i < kBatch; ++i)
        shift(pack, static_cast<T>(convert(inGlobalMemory<Stored>(launch.operands[index].data + offsets[i]))));
  }
  return pack;
}

template <class T, int Length>
SD_OUTLINED Pack<T, Length> gather(const Launch& launch, int index, Group group) {
  if (const DataType type = launch.operands[index].type; launch.operands[index].aligned && !launch.wide) {
    if (std::integral<T> && type == kDataTypeOf<T>)
      return gatherInBatches<T, Length, T>(launch, index, group, [](T value) { return value; });
    if (std::floating_point<T> && type == DataType::BOOL)
      return gatherInBatches<T, Length, uint8_t>(launch, index, group, [](uint8_t byte) { return byte != 0; });
    if (std::is_same_v<T, float> && (type == DataType::HALF || type == DataType::BFLOAT16)) {
      return gatherInBatches<T, Length, uint16_t>(launch, index, group, [type](uint16_t bits) {
        return type == DataType::HALF ? widenHalf(bits) : float(std::bit_cast<bfloat16>(bits));
      });
    }
  }
  Pack<T, Length> pack{};
  SD_ROLLED for (int i = 0; i < Length; ++i) {
    const Group element{group.inner + std::min(i, group.count - 1), group.outer, 1};
    shift(pack, loadConverted<T>(launch.operands[index], addressOf(launch, index, element)));
  }
  return pack;
}

template <class T, int Length>
SD_OUTLINED void scatter(const Launch& launch, int index, Group group, Pack<T, Length> pack) {
  SD_ROLLED for (int i = 0; i < group.count; ++i) {
    storeConverted(launch.operands[index], addressOf(launch, index, {group.inner + i, group.outer, 1}), pack[0]);
    shift(pack, T{});
  }
}

/// Whether a kernel has the code for Access::Spread. Integers do without, which halves the time of the build.
template <class T>
inline constexpr bool kSpreads = std::floating_point<T>;

/// How this group is accessed: a short one cannot be packed.
template <int Length>
SD_LANES Access accessTo(const LaunchOperand& operand, const Group& group) {
  return group.count == Length ? operand.access : operand.tailAccess;
}

/// Starts the loads. Nothing here waits for them, so those of all the inputs are in flight together.
template <class T, int Length>
SD_LANES Pack<T, Length> fetch(const Launch& launch, int index, const Group& group) {
  const LaunchOperand& operand = launch.operands[index];
  const Access access = accessTo<Length>(operand, group);
  if (access == Access::Linear) [[likely]]
    return linearPack<T, Length>(operand, group);
  Pack<T, Length> pack{};
  if (access == Access::Constant) {
    pack[0] = fromLowBits<T>(operand.constant);
  } else if (access == Access::Converted || (!kSpreads<T> && access == Access::Spread)) {
    pack = gather<T, Length>(launch, index, group);
  } else if (kSpreads<T> && access == Access::Spread) {
    const auto offsets = offsetsOf<Length>(launch, index, group);
    SD_UNROLLED for (int i = 0; i < Length; ++i) pack[i] = inGlobalMemory<T>(operand.data + offsets[i]);
  } else if (std::byte* first = addressOf(launch, index, group); access == Access::Repeated) {
    pack[0] = inGlobalMemory<T>(first);
  } else if (std::is_same_v<T, float> && access != Access::Packed) {
    const Pack<T, Length / 2> halves = inGlobalMemory<Pack<T, Length / 2>>(first);
    SD_UNROLLED for (int i = 0; i < Length / 2; ++i) pack[i] = halves[i];
  } else {
    pack = inGlobalMemory<Pack<T, Length>>(first);
  }
  return pack;
}

/// Turns what `fetch` gave into one value for each element.
template <class T, int Length>
SD_LANES void unpack(const LaunchOperand& operand, const Group& group, Pack<T, Length>& pack) {
  const Access access = accessTo<Length>(operand, group);
  if (access < Access::Constant) [[likely]]
    return;
  if (access <= Access::Repeated) {
    SD_UNROLLED for (int i = 1; i < Length; ++i) pack[i] = pack[0];
  } else if constexpr (std::is_same_v<T, float>) {
    SD_UNROLLED for (int i = Length - 1; i >= 0; --i) {
      const auto bits = static_cast<uint16_t>(std::bit_cast<uint32_t>(pack[i / 2]) >> (i % 2 * 16));
      pack[i] = access == Access::PackedHalf ? widenHalf(bits) : float(std::bit_cast<bfloat16>(bits));
    }
  }
}

template <class T, int Length>
SD_LANES void store(const Launch& launch, int index, const Group& group, const Pack<T, Length>& pack) {
  const LaunchOperand& operand = launch.operands[index];
  const Access access = accessTo<Length>(operand, group);
  if (access == Access::Linear) [[likely]] {
    linearPack<T, Length>(operand, group) = pack;
  } else if (access == Access::Converted || (!kSpreads<T> && access == Access::Spread)) {
    scatter(launch, index, group, pack);
  } else if (kSpreads<T> && access == Access::Spread) {
    const auto offsets = offsetsOf<Length>(launch, index, group);
    SD_UNROLLED for (int i = 0; i < Length; ++i) {
      if (i < group.count) inGlobalMemory<T>(operand.data + offsets[i]) = pack[i];
    }
  } else if (std::byte* first = addressOf(launch, index, group); std::is_same_v<T, float> && access != Access::Packed) {
    Pack<uint16_t, Length> halves;
    SD_UNROLLED for (int i = 0; i < Length; ++i) {
      halves[i] = narrowToHalf(static_cast<float>(pack[i]), access == Access::PackedBfloat16);
    }
    inGlobalMemory<Pack<uint16_t, Length>>(first) = halves;
  } else {
    inGlobalMemory<Pack<T, Length>>(first) = pack;
  }
}

}  // namespace sd::cuda
