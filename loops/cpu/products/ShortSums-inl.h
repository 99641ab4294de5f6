// Exact products of bytes on an x86 CPU without VNNI.
//
// vpmaddubsw multiplies a register of bytes and adds neighbours, in 16 bits that saturate. Widening its results at each
// step would take as long again. So a run of steps is added up in 16 bits, wherever two bounds prove that exact:
//
// - No pair saturates if the largest left byte times the largest |b0| + |b1| fits.
// - A run's sum of (a - zero) b fits if the product of the two norms does, by the Cauchy-Schwarz inequality. The sum
//   starts at minus zero times the sum of b, and may wrap on its way.
//
// Real activations lie close to their zero point, so most runs pass. One that passes only the first bound is widened at
// each step. The others multiply in 16-bit lanes.
#if defined(SD_SHORT_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_SHORT_SUMS_INL_H
#undef SD_SHORT_SUMS_INL_H
#else
#define SD_SHORT_SUMS_INL_H
#endif

#include "loops/cpu/products/Dots-inl.h"

#undef SD_HAS_SHORT_SUMS
#define SD_HAS_SHORT_SUMS (SD_HAS_VECTORS && HWY_ARCH_X86)

#if SD_HAS_SHORT_SUMS
SD_TARGET_BEGIN

#undef SD_ON_HALVES
#if HWY_TARGET <= HWY_AVX3
#define SD_ON_HALVES(NAME) _mm512_##NAME##_epi16
#else
#define SD_ON_HALVES(NAME) _mm256_##NAME##_epi16
#endif

/// Words as two halves of 16 bits.
struct Halves {
  SD_LANES static Words of(decltype(Words().at[0].raw) raw) {
    Words words;
    words.at[0].raw = raw;
    return words;
  }

  SD_LANES static Words both(int number) { return number * 0x10001; }
  SD_LANES static Words plus(Words a, Words b) { return of(SD_ON_HALVES(add)(a.at[0].raw, b.at[0].raw)); }
  SD_LANES static Words minus(Words a, Words b) { return of(SD_ON_HALVES(sub)(a.at[0].raw, b.at[0].raw)); }
  SD_LANES static Words times(Words a, Words b) { return of(SD_ON_HALVES(mullo)(a.at[0].raw, b.at[0].raw)); }
  /// The sum of the two halves' products, in 32 bits.
  SD_LANES static Words dot(Words a, Words b) { return of(SD_ON_HALVES(madd)(a.at[0].raw, b.at[0].raw)); }
  /// In each half, the sum of its unsigned bytes of a times its signed bytes of b.
  SD_LANES static Words dotBytes(Words a, Words b) { return of(SD_ON_HALVES(maddubs)(a.at[0].raw, b.at[0].raw)); }
  /// The first or the second byte of each half.
  SD_LANES static Words unsignedByte(Words a, int byte) {
    return byte == 0 ? a & both(0xff) : of(SD_ON_HALVES(srli)(a.at[0].raw, 8));
  }
  SD_LANES static Words signedByte(Words a, int byte) {
    return of(SD_ON_HALVES(srai)(byte == 0 ? SD_ON_HALVES(slli)(a.at[0].raw, 8) : a.at[0].raw, 8));
  }
};

/// Of one run: for a strip over all its columns, and for a left factor over the rows of a tile.
struct RunBounds {
  static constexpr int kSteps = 8;

  /// The largest squared norm of the bytes that meet in one half.
  int32_t squares;
  /// The largest left byte, or the largest |b0| + |b1| in a half.
  int32_t largest;

  static constexpr int64_t kMost = 32767;

  SD_LANES bool pairsFitWith(const RunBounds& other) const { return largest * other.largest <= kMost; }
  SD_LANES bool fitsWith(const RunBounds& other) const {
    return allOf(int64_t{squares} * other.squares <= kMost * kMost, pairsFitWith(other));
  }
};

inline RunBounds boundsOfStrip(const int32_t* words) {
  RunBounds bounds{0, 0};
  constexpr Long kHalves = 2 * kStripColumns<int32_t>;
  const auto* bytes = reinterpret_cast<const int8_t*>(words);
  std::array<int32_t, kHalves> squares{};
  for (int step = 0; step < RunBounds::kSteps; ++step, bytes += 2 * kHalves) {
    for (Long half = 0; half < kHalves; ++half) {
      squares[half] += bytes[2 * half] * bytes[2 * half] + bytes[2 * half + 1] * bytes[2 * half + 1];
      bounds.largest = std::max(bounds.largest, std::abs(bytes[2 * half]) + std::abs(bytes[2 * half + 1]));
    }
  }
  for (const int32_t square : squares) bounds.squares = std::max(bounds.squares, square);
  return bounds;
}

/// A run of a row fills 256 bits.
SD_LANES RunBounds boundsOfRows(const int32_t* words, Long rows, Long leading, int zero) {
  const __m256i centre = _mm256_set1_epi16(static_cast<int16_t>(zero));
  const __m256i nothing = _mm256_setzero_si256();
  __m256i largest = nothing;
  __m128i squares = _mm_setzero_si128();
  for (Long row = 0; row < rows; ++row) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(words + row * leading));
    const __m256i low = _mm256_sub_epi16(_mm256_unpacklo_epi8(bytes, nothing), centre);
    const __m256i high = _mm256_sub_epi16(_mm256_unpackhi_epi8(bytes, nothing), centre);
    const __m256i eight = _mm256_add_epi32(_mm256_madd_epi16(low, low), _mm256_madd_epi16(high, high));
    const __m128i four = _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
    squares = _mm_max_epi32(squares, _mm_add_epi32(four, _mm_unpackhi_epi64(four, four)));
    largest = _mm256_max_epu8(largest, bytes);
  }
  const int32_t square = std::max(_mm_cvtsi128_si32(squares), _mm_extract_epi32(squares, 1));
  const __m128i sixteen = _mm_max_epu8(_mm256_castsi256_si128(largest), _mm256_extracti128_si256(largest, 1));
  const __m128i eight = _mm_max_epu8(sixteen, _mm_slli_epi16(sixteen, 8));
  return {square, 255 - (_mm_extract_epi16(_mm_minpos_epu16(_mm_xor_si128(eight, _mm_set1_epi8(-1))), 0) >> 8)};
}

/// In each half, the sum of the bytes that meet there.
SD_LANES Words columnSumsOfRun(const int32_t* b) {
  Words total = 0;
  SD_EACH(step, RunBounds::kSteps)
  total = Halves::plus(total, Halves::dotBytes(0x01010101, Words::load(b + step * kStripColumns<int32_t>)));
  return total;
}

/// Writes, for each run of a strip, the halves at which its sums start.
SD_LANES void writeStarts(const int32_t* b, Long runs, int zero, int32_t* starts) {
  constexpr Long kWidth = kStripColumns<int32_t>;
  for (Long run = 0; run < runs; ++run, b += RunBounds::kSteps * kWidth, starts += kWidth) {
    for (Long at = 0; at < kWidth; at += Words::kLanes)
      Halves::minus(0, Halves::times(columnSumsOfRun(b + at), Halves::both(zero))).store(starts + at);
  }
}

/// Adds one run's sums of (a - zero) b to those in memory, whose rows are a strip wide.
template <int Rows, int Registers>
struct ShortSums {
  static constexpr Long kWidth = kStripColumns<int32_t>;

  SD_LANES static void addInHalves(int32_t* sums, const int32_t* a, Long leading, const int32_t* b,
                                   const int32_t* starts) {
    Tile<int32_t, Rows, Registers> tile;
    tile.forEach([&](Words& sum, int /*row*/, int column) SD_LAMBDA { sum = Words::load(starts + column); });
    const int32_t* lower = a + (Rows > 3 ? 3 * leading : 0);
    SD_EACH(step, RunBounds::kSteps) {
      tile.forEach([&](Words& sum, int row, int column) SD_LAMBDA {
        const int32_t* half = row < 3 ? a : lower;
        sum = Halves::plus(sum,
                           Halves::dotBytes(half[row % 3 * leading + step], Words::load(b + step * kWidth + column)));
        keepInRegister(sum);
      });
    }
    tile.forEach([&](Words& sum, int row, int column) SD_LAMBDA {
      int32_t* own = sums + row * kWidth + column;
      (Words::load(own) + Halves::dot(sum, Halves::both(1))).store(own);
    });
  }

  /// It takes three rows at a time, since its terms need registers too.
  SD_OUTLINED static void addInPairs(int32_t* sums, const int32_t* a, Long leading, const int32_t* b, int zero) {
    constexpr int kRows = std::min(Rows, 3);
    std::array<Words, Registers> offsets;
    SD_EACH(i, Registers)
    offsets[i] = zero == 0 ? 0 : Halves::dot(columnSumsOfRun(b + i * Words::kLanes), Halves::both(zero));
    Tile<int32_t, kRows, Registers> tile;
    tile.forEach([&](Words& sum, int row, int column)
                     SD_LAMBDA { sum = Words::load(sums + row * kWidth + column) - offsets[column / Words::kLanes]; });
    SD_EACH(step, RunBounds::kSteps) {
      tile.forEach([&](Words& sum, int row, int column) SD_LAMBDA {
        sum = sum + Halves::dot(Halves::dotBytes(a[row * leading + step], Words::load(b + step * kWidth + column)),
                                Halves::both(1));
        keepInRegister(sum);
      });
    }
    tile.forEach([&](Words& sum, int row, int column) SD_LAMBDA { sum.store(sums + row * kWidth + column); });
    if constexpr (Rows > kRows)
      ShortSums<Rows - kRows, Registers>::addInPairs(sums + kRows * kWidth, a + kRows * leading, leading, b, zero);
  }

  SD_OUTLINED static void addInWords(int32_t* sums, const int32_t* a, Long leading, const int32_t* b, int zero) {
    // The left factor's first and second bytes of each half, less the zero point.
    std::array<int32_t, 2 * Rows * std::max(RunBounds::kSteps, Words::kLanes)> wide;
    constexpr int kStride = wide.size() / 2 / Rows;
    SD_EACH(byte, 2) SD_EACH(row, Rows) {
      const Words bytes = loadUpTo(a + row * leading, RunBounds::kSteps);
      Halves::minus(Halves::unsignedByte(bytes, byte), Halves::both(zero)).store(&wide[(byte * Rows + row) * kStride]);
    }
    Tile<int32_t, Rows, Registers> tile;
    tile.forEach([&](Words& sum, int row, int column) SD_LAMBDA { sum = Words::load(sums + row * kWidth + column); });
    SD_EACH(byte, 2) {
#pragma GCC unroll 1
      for (int step = 0; step < RunBounds::kSteps; ++step) {
        tile.forEach([&](Words& sum, int row, int column) SD_LAMBDA {
          sum = sum + Halves::dot(wide[(byte * Rows + row) * kStride + step],
                                  Halves::signedByte(Words::load(b + step * kWidth + column), byte));
          keepInRegister(sum);
        });
      }
    }
    tile.forEach([&](Words& sum, int row, int column) SD_LAMBDA { sum.store(sums + row * kWidth + column); });
  }

 private:
  /// g++ would regroup the integer sums, and run out of registers.
  SD_LANES static void keepInRegister(Words& sum) { asm volatile("" : "+v"(sum.at[0].raw)); }
};

SD_TARGET_END
#endif

#endif
