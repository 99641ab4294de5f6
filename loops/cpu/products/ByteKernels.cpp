// A strip's words are followed by its columns' sums, and a left row's by its own sum less the zero points. For short
// sums, the bounds of each run come after those; a tile has them in its first row.
#include "loops/cpu/products/ByteKernels.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/products/ByteKernels.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/products/Quantizing-inl.h"
#include "loops/cpu/products/ShortSums-inl.h"
#include "loops/cpu/products/Strip-inl.h"

SD_TARGET_BEGIN

inline constexpr Long kByteColumns = kStripColumns<int32_t>;

/// A factor whose type is not the one that the instructions take has its top bits flipped, and so has its zero point.
template <class Wanted>
SD_LANES uint8_t flipFor(DataType type) {
  return type == kDataTypeOf<Wanted> ? 0 : 0x80;
}

SD_LANES int leftZeroOf(const cpu::ByteProduct& product) {
  return static_cast<LeftByte>(product.leftZero ^ flipFor<LeftByte>(product.leftType));
}

/// A way to sum a tile's (a - zero) b: with one dot product for each word.
template <class Terms>
struct WordSums {
  static constexpr Long kStepsInRun = 1;
  static constexpr Long kScratchBytes = 0;

  static Long boundBytes(Long /*depth*/) { return 0; }
  static void boundStrip(int32_t* /*words*/, Long /*depth*/) {}
  static void boundRows(int32_t* /*words*/, Long /*rows*/, Long /*leading*/, Long /*depth*/, int /*zero*/) {}
  static void startStrip(const cpu::Strip& /*strip*/) {}

  template <int Rows, int Registers>
  SD_LANES static void sum(const cpu::Strip& strip, Long number, int32_t* sums) {
    const int32_t* columnSums = static_cast<const int32_t*>(strip.b) + strip.depth * kByteColumns;
    const Words factor = -leftZeroOf(*strip.bytes);
    Tile<int32_t, Rows, Registers> tile;
    tile.forEach([&](Words& sum, int /*row*/, int column)
                     SD_LAMBDA { sum = Words::load(columnSums + column) * factor; });
    addTermsOfTile<Terms>(tile, strip, number);
    tile.forEach([&](Words& sum, int row, int column) SD_LAMBDA { sum.store(sums + row * kByteColumns + column); });
  }
};

#if SD_HAS_SHORT_SUMS
struct RunSums {
  static constexpr Long kStepsInRun = RunBounds::kSteps;
  static constexpr Long kRunWords = kStepsInRun * kByteColumns;
  static constexpr Long kScratchBytes = kByteColumns * 4 / kStepsInRun;

  static Long boundBytes(Long depth) { return depth / kStepsInRun * Long{sizeof(RunBounds)}; }

  static void boundStrip(int32_t* words, Long depth) {
    auto* bounds = reinterpret_cast<RunBounds*>(words + (depth + 1) * kByteColumns);
    for (Long run = 0; run < depth / kStepsInRun; ++run) bounds[run] = boundsOfStrip(words + run * kRunWords);
  }

  static void boundRows(int32_t* words, Long rows, Long leading, Long depth, int zero) {
    auto* bounds = reinterpret_cast<RunBounds*>(words + depth + 1);
    for (Long run = 0; run < depth / kStepsInRun; ++run)
      bounds[run] = boundsOfRows(words + run * kStepsInRun, rows, leading, zero);
  }

  static void startStrip(const cpu::Strip& strip) {
    const int zero = leftZeroOf(*strip.bytes);
    writeStarts(static_cast<const int32_t*>(strip.b), zero == 0 ? 1 : strip.depth / kStepsInRun, zero,
                reinterpret_cast<int32_t*>(strip.scratch));
  }

  template <int Rows, int Registers>
  SD_LANES static void sum(const cpu::Strip& strip, Long number, int32_t* sums) {
    using Sums = ShortSums<Rows, Registers>;
    const int zero = leftZeroOf(*strip.bytes);
    const int32_t* a = static_cast<const int32_t*>(strip.a) + number * strip.aTileStride;
    const auto* b = static_cast<const int32_t*>(strip.b);
    const auto* left = reinterpret_cast<const RunBounds*>(a + strip.depth + 1);
    const auto* right = reinterpret_cast<const RunBounds*>(b + (strip.depth + 1) * kByteColumns);
    const auto* starts = reinterpret_cast<const int32_t*>(strip.scratch);
    const Long startStep = zero == 0 ? 0 : kByteColumns;
    const Long leading = strip.aRowStride;
    const Long fetched = number < strip.next.tiles ? strip.next.step * Rows / cpu::kTileRows * kStepsInRun : 0;
    uintptr_t next = strip.next.first + number * strip.next.tileStride;
    for (Long at = 0; at < Rows * kByteColumns; at += Words::kLanes) Words(0).store(sums + at);
    for (const int32_t* end = a + strip.depth; a < end;
         a += kStepsInRun, b += kRunWords, starts += startStep, ++left, ++right) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside any array.
      for (Long at = 0; at < fetched; at += kCacheLine) __builtin_prefetch(reinterpret_cast<void*>(next + at), 0, 2);
      next += fetched;
      if (left->fitsWith(*right)) [[likely]] {
        Sums::addInHalves(sums, a, leading, b, starts);
      } else if (left->pairsFitWith(*right)) {
        Sums::addInPairs(sums, a, leading, b, zero);
      } else {
        Sums::addInWords(sums, a, leading, b, zero);
      }
    }
  }
};

using EmulatedSums = RunSums;
#else
using EmulatedSums = WordSums<ByteTerms>;
#endif

/// Takes the right factor's zero points off a tile's sums.
SD_OUTLINED void subtractRightZeros(const cpu::Strip& strip, Long number, Long rows, int32_t* sums) {
  const cpu::ByteProduct& product = *strip.bytes;
  const uint8_t* first = product.rightZeros + strip.c.firstColumn * product.rightZeroStride;
  const uint8_t flip = flipFor<int8_t>(product.rightType);
  std::array<int32_t, kByteColumns> zeros;
  const auto zeroAt = [&](Long column) SD_LAMBDA { return (first[column] ^ flip ^ 0x80) - 128; };
  zeros.fill(zeroAt(0));
  for (Long i = 0; product.rightZeroStride != 0 && i < strip.columns; ++i) zeros[i] = zeroAt(i);
  const int32_t* rowSums = static_cast<const int32_t*>(strip.a) + number * strip.aTileStride + strip.depth;
  for (Long row = 0; row < rows; ++row, sums += kByteColumns) {
    for (Long at = 0; at < strip.columns; at += Words::kLanes)
      (Words::load(sums + at) - Words::load(&zeros[at]) * rowSums[row * strip.aRowStride]).store(sums + at);
  }
}

template <class Sums>
struct ByteTiles {
  using T = int32_t;

  template <int Rows, int Registers>
  SD_OUTLINED static void run(const cpu::Strip& strip, Long first, Long end) {
    const TargetPrefetcher<float> target(strip);
    alignas(kCacheLine) std::array<int32_t, Rows * kByteColumns> sums;
    for (Long number = first; number < end; ++number) {
      target.fetch<Rows>(number, sizeOf(strip.bytes->resultType));
      Sums::template sum<Rows, Registers>(strip, number, sums.data());
      if (strip.bytes->rightZeros != nullptr) subtractRightZeros(strip, number, Rows, sums.data());
      finishIntegers<Rows>(sums.data(), strip.c, strip.bytes->resultType, number * cpu::kTileRows, strip.columns);
    }
  }
};

template <class Sums>
struct ByteFormat {
  static Long stripNotes(Long depth) { return roundUp(4 * kByteColumns + Sums::boundBytes(depth), kCacheLine); }
  static Long rowNotes(Long depth) { return 1 + Sums::boundBytes(depth) / 4; }
  static Long stepsFor(Long terms) { return roundUp(divideUp(terms, 4), Sums::kStepsInRun); }

  static void strip(const cpu::Strip& strip) {
    Sums::startStrip(strip);
    runStrip<ByteTiles<Sums>, 2>(strip);
  }

  static void interleave(const cpu::PlainStrip& plain, std::byte* packed) {
    const Long depth = stepsFor(plain.rows);
    interleaveWords(plain, depth, flipFor<int8_t>(plain.type), reinterpret_cast<uint32_t*>(packed));
    auto* words = reinterpret_cast<int32_t*>(packed);
    for (Long column = 0; column < kByteColumns; column += Words::kLanes) {
      Words sum = 0;
      for (Long step = 0; step < depth; ++step)
        sum = ByteTerms::added(sum, 0x01010101, Words::load(words + step * kByteColumns + column));
      sum.store(words + depth * kByteColumns + column);
    }
    Sums::boundStrip(words, depth);
  }

  static void finishRows(const cpu::ByteProduct& product, std::byte* rows, Long count, Long leading, Long terms) {
    const Long depth = stepsFor(terms);
    const uint8_t flip = flipFor<LeftByte>(product.leftType);
    const int zero = leftZeroOf(product);
    auto* words = reinterpret_cast<int32_t*>(rows);
    for (Long row = 0; row < count; ++row) {
      auto* bytes = reinterpret_cast<LeftByte*>(words + row * leading);
      if (terms < 4 * depth) std::memset(bytes + terms, product.leftZero, 4 * depth - terms);
      if (flip != 0) {
        for (Long at = 0; at < 4 * depth; ++at) bytes[at] = static_cast<LeftByte>(bytes[at] ^ flip);
      }
      if (product.rightZeros == nullptr) continue;
      uint32_t sum = 0;
      for (Long at = 0; at < 4 * depth; ++at) sum += bytes[at] - zero;
      words[row * leading + depth] = static_cast<int32_t>(sum);
    }
    for (Long row = 0; row < count; row += cpu::kTileRows)
      Sums::boundRows(words + row * leading, std::min(cpu::kTileRows, count - row), leading, depth, zero);
  }
};

void quantizeRow(const cpu::ByteProduct& product, const float* x, float scale, Long count, std::byte* target) {
  using V = Register<float>;
  const ByteRange range(product.leftType);
  const V zero = product.leftZero;
  const auto stepsOf = [&](V numbers) SD_LAMBDA { return range.saturated(nearestWhole(numbers / scale) + zero); };
  Long at = 0;
  for (; at + V::kLanes <= count; at += V::kLanes) storeBytes(stepsOf(V::load(x + at)), target + at, V::kLanes);
  if (at < count) storeBytes(stepsOf(loadUpTo(x + at, count - at)), target + at, count - at);
}

template <class Sums>
constexpr cpu::ByteKernels kByteKernels{{.stored = DataType::INT8,
                                         .stripColumns = kByteColumns,
                                         .strip = &ByteFormat<Sums>::strip,
                                         .scratchBytes = Sums::kScratchBytes,
                                         .termsInStep = 4,
                                         .stepsInRun = Sums::kStepsInRun,
                                         .stripNotes = &ByteFormat<Sums>::stripNotes,
                                         .rowNotes = &ByteFormat<Sums>::rowNotes,
                                         .interleave = &ByteFormat<Sums>::interleave},
                                        &ByteFormat<Sums>::finishRows,
                                        &quantizeRow};

const cpu::ByteKernels* findByteKernels() {
  // NOLINTNEXTLINE(misc-redundant-expression): the two are the same on the portable target.
  return nativeDots().bytes ? &kByteKernels<WordSums<NativeByteTerms>> : &kByteKernels<EmulatedSums>;
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findByteKernels);

const cpu::ByteKernels& cpu::byteKernels() { return *HWY_DYNAMIC_DISPATCH(findByteKernels)(); }

}  // namespace sd
#endif
