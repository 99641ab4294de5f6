#include "loops/cpu/products/WeightFormats.h"

#include "loops/cpu/products/ByteKernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/products/WeightFormats.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/products/Dots-inl.h"
#include "loops/cpu/products/Strip-inl.h"

SD_TARGET_BEGIN

template <class T, class Stored>
SD_LANES Register<T> loadWidened(const Stored* source) {
  if constexpr (std::is_same_v<T, Stored>) {
    return Register<T>::load(source);
  } else {
#if SD_HAS_VECTORS
    const hn::ScalableTag<float> floats;
    Register<float> wide;
    if constexpr (std::is_same_v<Stored, int8_t>) {
      const hn::RebindToSigned<decltype(floats)> integers;
      wide.at[0] =
          hn::ConvertTo(floats, hn::PromoteTo(integers, hn::LoadU(hn::Rebind<int8_t, decltype(floats)>(), source)));
    } else {
      using Narrow = std::conditional_t<std::is_same_v<Stored, float16>, hwy::float16_t, hwy::bfloat16_t>;
      wide.at[0] = hn::PromoteTo(
          floats, hn::LoadU(hn::Rebind<Narrow, decltype(floats)>(), reinterpret_cast<const Narrow*>(source)));
    }
    return wide;
#else
    return static_cast<float>(*source);
#endif
  }
}

/// A single row takes this many strips at once, so that enough sums are in flight.
inline constexpr int kStripsForRow = 8 / kTileRegisters;

template <class T, class Stored, int Strips>
SD_OUTLINED void multiplyRow(const cpu::Strip& strip, Long first) {
  using V = Register<T>;
  constexpr Long kWidth = kStripColumns<T>;
  const Long stride = strip.stripBytes / Long{sizeof(Stored)};
  const T* a = static_cast<const T*>(strip.a);
  const Stored* b = static_cast<const Stored*>(strip.b) + first * stride;
  Tile<T, 1, Strips * kTileRegisters> tile;
  for (Long left = strip.depth; left > 0; --left, a += strip.aStep, b += kWidth) {
    const V factor = *a;
    tile.forEach([&](V& sum, int /*row*/, int column) SD_LAMBDA {
      sum = plusProduct(sum, factor, loadWidened<T>(b + column / kWidth * stride + column % kWidth));
    });
  }
  const Long columns = strip.columns - first * kWidth;
  if (columns >= Strips * kWidth) return tile.finishWith(strip.c, 0, 1, first * kWidth, V::kLanes);
  tile.finishPart(strip.c, 0, 1, 1, first * kWidth, columns);
}

/// For several rows, a narrow strip is widened once, into the first-level cache.
template <class T, class Stored>
void multiplyByStrip(const cpu::Strip& strip) {
  if (strip.rows == 1) {
    if (strip.columns > (kStripsForRow - 1) * kStripColumns<T>) return multiplyRow<T, Stored, kStripsForRow>(strip, 0);
    for (Long first = 0; first * kStripColumns<T> < strip.columns; ++first) multiplyRow<T, Stored, 1>(strip, first);
    return;
  }
  static const auto kMultiply = cpu::productKernelsFor(kDataTypeOf<T>).strip;
  if constexpr (std::is_same_v<T, Stored>) return kMultiply(strip);
  T* wide = reinterpret_cast<T*>(strip.scratch);
  for (Long at = 0; at < strip.depth * kStripColumns<T>; at += Register<T>::kLanes)
    loadWidened<T>(static_cast<const Stored*>(strip.b) + at).store(wide + at);
  cpu::Strip widened = strip;
  widened.b = wide;
  kMultiply(widened);
}

template <class T, class Stored>
constexpr cpu::FormatKernels kWidening{kDataTypeOf<Stored>, kStripColumns<T>, &multiplyByStrip<T, Stored>,
                                       kStripsForRow,
                                       std::is_same_v<T, Stored> ? 0 : kStripColumns<T>* Long{sizeof(T)}};

#if SD_HAS_BFLOAT16_DOTS
void interleavePairs(const cpu::PlainStrip& plain, std::byte* packed) {
  interleaveWords<uint16_t>(plain, divideUp(plain.rows, 2), 0, reinterpret_cast<uint32_t*>(packed));
}

constexpr cpu::FormatKernels kPairs{.stored = DataType::BFLOAT16,
                                    .stripColumns = kStripColumns<float>,
                                    .strip = &runStrip<FloatTiles<BFloat16Terms>, kTileRegisters>,
                                    .termsInStep = 2,
                                    .interleave = &interleavePairs};
#else
constexpr cpu::FormatKernels kPairs{};
#endif

const cpu::FormatKernels* findFormatKernels(WeightFormat format) {
  // In the order of WeightFormat.
  static const std::array kTable{kWidening<double, double>,  kWidening<float, float>,  kWidening<float, float16>,
                                 kWidening<float, bfloat16>, kWidening<float, int8_t>, kPairs,
                                 cpu::byteKernels().format};
  return &kTable.at(static_cast<size_t>(format));
}

bool hasBFloat16Dots() { return nativeDots().bfloat16; }

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findFormatKernels);
HWY_EXPORT(hasBFloat16Dots);

const cpu::FormatKernels& cpu::kernelsFor(WeightFormat format) {
  return *HWY_DYNAMIC_DISPATCH(findFormatKernels)(format);
}

bool multipliesBFloat16() { return HWY_DYNAMIC_DISPATCH(hasBFloat16Dots)(); }

}  // namespace sd
#endif
