// Dot products within each lane: a word of four bytes, or of two bfloat16, times another, added to a sum.
#if defined(SD_DOTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_DOTS_INL_H
#undef SD_DOTS_INL_H
#else
#define SD_DOTS_INL_H
#endif

#include "loops/cpu/products/Instructions.h"
#include "loops/cpu/products/Tile-inl.h"
#include "loops/cpu/products/WeightFormats.h"

SD_TARGET_BEGIN

using Words = Register<int32_t>;

/// Of a byte product's left factor. The right one is always signed.
using LeftByte = std::conditional_t<HWY_ARCH_ARM_A64 && SD_HAS_VECTORS, int8_t, uint8_t>;

inline cpu::DotInstructions nativeDots() {
  static const auto kFound = SD_HAS_VECTORS ? cpu::dotInstructions(kIsAvx512) : cpu::DotInstructions();
  return kFound;
}

/// For any CPU.
struct ByteTerms {
  using Element = int32_t;

  SD_LANES static Words added(Words sum, Words a, Words b) {
    SD_EACH(byte, 4) {
      const Words left = (a << (24 - 8 * byte)) >> 24;
      sum = sum + (std::is_signed_v<LeftByte> ? left : left & 0xff) * ((b << (24 - 8 * byte)) >> 24);
    }
    return sum;
  }
};

#if HWY_ARCH_ARM_A64 && SD_HAS_VECTORS
inline constexpr uint32_t kSdot = 0x4e809400;
inline constexpr uint32_t kBfdot = 0x6e40fc00;

/// It spells the instruction as a number. The assembler would take its name only after a change of architecture, which
/// would hold for the rest of the file.
template <uint32_t Opcode, class V>
SD_LANES void runArmDot(V& sum, V a, V b) {
  asm volatile inline(
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      ".set .Lv\\n, \\n\n"
      ".endr\n"
      ".inst %c3 | .L%0 | (.L%1 << 5) | (.L%2 << 16)"
      : "+w"(sum.at[0].raw)
      : "w"(a.at[0].raw), "w"(b.at[0].raw), "n"(Opcode));
}
#endif

// These two need what nativeDots finds. In assembly, they need no compiler's target of their own. Unless it is
// volatile, g++ reorders a tile's instructions until its sums no longer fit the registers.

#if SD_HAS_VECTORS
struct NativeByteTerms {
  using Element = int32_t;

  SD_LANES static Words added(Words sum, Words a, Words b) {
#if HWY_ARCH_ARM_A64
    runArmDot<kSdot>(sum, a, b);
#elif HWY_TARGET <= HWY_AVX3
    asm volatile("vpdpbusd %2, %1, %0" : "+v"(sum.at[0].raw) : "v"(a.at[0].raw), "v"(b.at[0].raw));
#else
    asm volatile("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.at[0].raw) : "x"(a.at[0].raw), "x"(b.at[0].raw));
#endif
    return sum;
  }
};
#else
using NativeByteTerms = ByteTerms;
#endif

#undef SD_HAS_BFLOAT16_DOTS
#define SD_HAS_BFLOAT16_DOTS (SD_HAS_VECTORS && (HWY_ARCH_ARM_A64 || HWY_TARGET <= HWY_AVX3))

#if SD_HAS_BFLOAT16_DOTS
struct BFloat16Terms {
  using Element = float;

  SD_LANES static Register<float> added(Register<float> sum, Register<float> a, Register<float> b) {
#if HWY_ARCH_ARM_A64
    runArmDot<kBfdot>(sum, a, b);
#else
    asm volatile("vdpbf16ps %2, %1, %0" : "+v"(sum.at[0].raw) : "v"(a.at[0].raw), "v"(b.at[0].raw));
#endif
    return sum;
  }
};
#endif

/// Packs a strip of narrow elements into words, each with consecutive rows of one column, and zeros past the ends.
/// `Bits` is an unsigned element, in which the bits `flipped` change.
template <class Bits>
SD_LANES void interleaveWords(const cpu::PlainStrip& plain, Long steps, Bits flipped, uint32_t* __restrict words) {
  constexpr Long kWidth = kStripColumns<int32_t>;
  constexpr int kTerms = 4 / sizeof(Bits);
  const Bits* __restrict rows = static_cast<const Bits*>(plain.first);
  const auto wordAt = [&](Long row, Long column, Long terms) SD_LAMBDA {
    uint32_t word = 0;
    SD_EACH(term, kTerms) {
      if (term < terms)
        word |= static_cast<uint32_t>(rows[(row + term) * plain.leading + column] ^ flipped) << (32 / kTerms * term);
    }
    return word;
  };
  for (Long row = 0; row < steps * kTerms; row += kTerms, words += kWidth) {
    if (row + kTerms <= plain.rows && plain.columns == kWidth) {
#pragma omp simd
      for (Long column = 0; column < kWidth; ++column) words[column] = wordAt(row, column, kTerms);
      continue;
    }
    for (Long column = 0; column < kWidth; ++column)
      words[column] = wordAt(row, column, column < plain.columns ? plain.rows - row : 0);
  }
}

SD_TARGET_END

#endif
