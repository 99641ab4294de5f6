// The way of integer sums to memory: through float32 and the post-ops, and perhaps back into bytes.
#if defined(SD_QUANTIZING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_QUANTIZING_INL_H
#undef SD_QUANTIZING_INL_H
#else
#define SD_QUANTIZING_INL_H
#endif

#include <cstring>

#include "loops/cpu/products/Dots-inl.h"

SD_TARGET_BEGIN

#if SD_HAS_VECTORS
SD_LANES Register<float> toFloats(Words words) {
  Register<float> floats;
  floats.at[0] = hn::ConvertTo(hn::ScalableTag<float>(), words.at[0]);
  return floats;
}

/// Toward zero, for numbers in range.
SD_LANES Words toIntegers(Register<float> floats) {
  Words words;
#if HWY_ARCH_X86
  // Highway's conversion takes further steps to saturate.
  using RawWords [[gnu::vector_size(sizeof(Words))]] = int32_t;
  words.at[0].raw = reinterpret_cast<decltype(words.at[0].raw)>(__builtin_convertvector(floats.at[0].raw, RawWords));
#else
  words.at[0] = hn::ConvertTo(hn::ScalableTag<int32_t>(), floats.at[0]);
#endif
  return words;
}

/// The lowest byte of each lane.
SD_LANES void storeBytes(Words lanes, std::byte* target, Long count) {
  const hn::ScalableTag<uint32_t> words;
  const hn::Rebind<uint8_t, decltype(words)> tag;
  const auto bytes = hn::TruncateTo(tag, hn::BitCast(words, lanes.at[0]));
  if (count >= Words::kLanes) return hn::StoreU(bytes, tag, reinterpret_cast<uint8_t*>(target));
  std::array<uint8_t, Words::kLanes> all;
  hn::StoreU(bytes, tag, all.data());
  std::memcpy(target, all.data(), count);
}
#else
SD_LANES Register<float> toFloats(Words words) { return words.value; }

SD_LANES Words toIntegers(Register<float> floats) { return floats.value; }
SD_LANES void storeBytes(Words lanes, std::byte* target, Long /*count*/) {
  *target = static_cast<std::byte>(lanes.value);
}
#endif

struct ByteRange {
  SD_LANES explicit ByteRange(DataType type) : low(type == DataType::INT8 ? -128 : 0), high(low + 255) {}

  /// What a cast to the type makes of the numbers.
  SD_LANES Words saturated(Register<float> x) const { return toIntegers(zeroWhere(isNan(x), min(max(x, low), high))); }

  Register<float> low;
  Register<float> high;
};

/// Each register has `count` lanes that matter.
template <int Rows, int Registers>
SD_LANES void finishIntegerTile(const int32_t* sums, const cpu::TileTarget& target, DataType type, Long firstRow,
                                Long firstColumn, Long count) {
  using V = Register<float>;
  Tile<float, Rows, Registers> tile;
  tile.forEach([&](V& sum, int row, int column) SD_LAMBDA {
    sum = toFloats(Words::load(sums + row * kStripColumns<int32_t> + firstColumn + column));
  });
  const TilePlace place{target.firstRow + firstRow, 1, target.firstColumn + firstColumn, count};
  for (const PostOp& step : target.postOps) {
    if (step.kind == PostOp::Kind::Divide) {
      tile.combineWith(step, place, [](V a, V b) SD_LAMBDA { return a / b; });
    } else if (step.kind == PostOp::Kind::Rint) {
      tile.forEach([](V& sum, int /*row*/, int /*column*/) SD_LAMBDA { sum = nearestWhole(sum); });
    } else if (step.kind == PostOp::Kind::Saturate) {
      const ByteRange range(step.type);
      tile.forEach([&](V& sum, int /*row*/, int /*column*/) SD_LAMBDA { sum = toFloats(range.saturated(sum)); });
    } else {
      tile.apply(step, place);
    }
  }
  const Long stride = target.rowStride;
  const Long first = firstRow * stride + firstColumn;
  if (type == DataType::FLOAT32) {
    float* floats = static_cast<float*>(target.data) + first;
    return tile.forEach([&](V& sum, int row, int column)
                            SD_LAMBDA { storeUpTo(sum, floats + row * stride + column, count); });
  }
  std::byte* bytes = static_cast<std::byte*>(target.data) + first;
  tile.forEach([&](V& sum, int row, int column)
                   SD_LAMBDA { storeBytes(toIntegers(sum), bytes + row * stride + column, count); });
}

/// Stores the first `columns` of sums whose rows are a strip wide, as elements of `type`, from the target's `firstRow`.
template <int Rows>
SD_OUTLINED void finishIntegers(const int32_t* sums, const cpu::TileTarget& target, DataType type, Long firstRow,
                                Long columns) {
  constexpr Long kWidth = kStripColumns<int32_t>;
  if (type != DataType::INT32 && columns == kWidth) [[likely]]
    return finishIntegerTile<Rows, kTileRegisters>(sums, target, type, firstRow, 0, Words::kLanes);
  for (Long column = 0; column < columns; column += Words::kLanes) {
    if (type != DataType::INT32) {
      finishIntegerTile<Rows, 1>(sums, target, type, firstRow, column, columns - column);
      continue;
    }
    int32_t* first = static_cast<int32_t*>(target.data) + firstRow * target.rowStride + column;
    SD_EACH(row, Rows)
    storeUpTo(Words::load(sums + row * kWidth + column), first + row * target.rowStride, columns - column);
  }
}

SD_TARGET_END

#endif
