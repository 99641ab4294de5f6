// Neighbouring elements that move in one access, and their conversion to the type that computes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "cuda/kernels/Unrolling.h"
#include "libnd4j/Cast.h"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace sd::cuda {

/// The most that one instruction loads or stores.
inline constexpr int kWidestAccess = 16;

template <size_t Bytes>
using UnsignedOf =
    std::conditional_t<Bytes == 1, uint8_t,
                       std::conditional_t<Bytes == 2, uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;

template <class T>
SD_LANES T fromLowBits(uint64_t bits) {
  return std::bit_cast<T>(static_cast<UnsignedOf<sizeof(T)>>(bits));
}

/// As sd::computeType.
template <class Stored>
using ComputeOf =
    std::conditional_t<HalfFloat<Stored>, float, std::conditional_t<std::is_same_v<Stored, BoolByte>, uint8_t, Stored>>;

/// castValue, with the GPU's instructions for the 16-bit floats. They differ from it only in a NaN's payload.
template <class To, class From>
SD_LANES To convert(From value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<From, float16> && !std::is_same_v<To, From>) {
    return convert<To>(__half2float(__ushort_as_half(value.bits)));
  } else if constexpr (std::is_same_v<From, float> && std::is_same_v<To, float16>) {
    return std::bit_cast<To>(__half_as_ushort(__float2half_rn(value)));
  } else if constexpr (std::is_same_v<From, float> && std::is_same_v<To, bfloat16>) {
    return std::bit_cast<To>(__bfloat16_as_ushort(__float2bfloat16_rn(value)));
  } else
#endif
    return castValue<To>(value);
}

/// Narrow elements share a word, so that a pack takes no more registers than its bytes fill.
template <class Stored, int Length>
struct alignas(std::min<size_t>(Length * sizeof(Stored), kWidestAccess)) Pack {
  using Word = UnsignedOf<std::max(sizeof(Stored), std::min<size_t>(Length * sizeof(Stored), 4))>;
  static constexpr int kWords = Length * sizeof(Stored) / sizeof(Word);
  static constexpr int kPerWord = Length / kWords;
  static constexpr int kBits = 8 * sizeof(Stored);

  std::array<Word, kWords> words;

  /// The elements `valueAt(i)`, converted.
  template <class ValueAt>
  SD_LANES static Pack of(ValueAt valueAt) {
    Pack pack;
    SD_UNROLLED for (int word = 0; word < kWords; ++word) pack.words[word] = wordOf(valueAt, word * kPerWord);
    return pack;
  }

  SD_LANES Stored operator[](int i) const { return fromLowBits<Stored>(words[i / kPerWord] >> (i % kPerWord * kBits)); }

 private:
  template <class ValueAt>
  SD_LANES static Word wordOf(ValueAt valueAt, int first) {
#ifdef __CUDA_ARCH__
    // One instruction narrows two floats.
    if constexpr (HalfFloat<Stored> && kPerWord == 2 && std::is_same_v<decltype(valueAt(0)), float>) {
      if constexpr (std::is_same_v<Stored, float16>) {
        const __half2_raw pair = __floats2half2_rn(valueAt(first), valueAt(first + 1));
        return std::bit_cast<Word>(pair);
      } else {
        const __nv_bfloat162_raw pair = __floats2bfloat162_rn(valueAt(first), valueAt(first + 1));
        return std::bit_cast<Word>(pair);
      }
    }
#endif
    Word word = 0;
    SD_UNROLLED for (int i = 0; i < kPerWord; ++i) {
      word |= Word{std::bit_cast<UnsignedOf<sizeof(Stored)>>(convert<Stored>(valueAt(first + i)))} << (i * kBits);
    }
    return word;
  }
};

}  // namespace sd::cuda
