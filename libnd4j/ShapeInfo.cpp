#include "sd/ShapeInfo.h"

#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "libnd4j/Types.h"

namespace sd {
namespace {

constexpr Long kUnsignedFlag = 8388608;
/// Every bit that libnd4j uses to say what the elements are: all types, and sparse, compressed or complex storage.
constexpr Long kTypeBits = ((Long{1} << 25) - 1) & ~kEmptyFlag & ~Long{1} & ~Long{2097152};
constexpr Long kSmallestTypeBit = 2048;
/// Beyond any address space, with room to add up the reaches of arrays.
constexpr Long kMaxBytes = Long{1} << 61;

constexpr PerDataType<Long> kExtras = [] {
  PerDataType<Long> extras;
  extras[DataType::BFLOAT16] = 2048;
  extras[DataType::HALF] = 4096;
  extras[DataType::FLOAT32] = 8192;
  extras[DataType::DOUBLE] = 16384;
  extras[DataType::INT8] = 32768;
  extras[DataType::INT16] = 65536;
  extras[DataType::INT32] = 131072;
  extras[DataType::INT64] = 262144;
  extras[DataType::BOOL] = 524288;
  extras[DataType::UINT8] = extras[DataType::INT8] | kUnsignedFlag;
  extras[DataType::UINT16] = extras[DataType::INT16] | kUnsignedFlag;
  extras[DataType::UINT32] = extras[DataType::INT32] | kUnsignedFlag;
  extras[DataType::UINT64] = extras[DataType::INT64] | kUnsignedFlag;
  return extras;
}();

DataType typeFromExtras(Long extras) {
  if ((extras & kTypeBits) == kExtras[DataType::FLOAT32]) return DataType::FLOAT32;
  static constexpr std::array kLikeliestFirst{DataType::DOUBLE, ALL_INTS, DataType::BOOL, DataType::HALF,
                                              DataType::BFLOAT16};
  for (const DataType type : kLikeliestFirst) {
    if (kExtras[type] == (extras & kTypeBits)) return type;
  }
  refuseWith(ND4J_STATUS_VALIDATION, "unsupported data type: the shapeInfo's extras field is ", extras);
}

void checkRank(Long rank) {
  if (rank < 0 || rank > kMaxRank) refuse("rank ", rank, " is outside 0 to ", kMaxRank);
}

bool liesDensely(ListView<Long> extents, ListView<Long> strides, char order) {
  Long expected = 1;
  for (size_t step = 0; step < strides.size(); ++step) {
    const size_t axis = order == 'c' ? strides.size() - 1 - step : step;
    if (strides[axis] != expected && extents[axis] != 1) return false;
    expected *= extents[axis];
  }
  return true;
}

}  // namespace

ShapeInfo::ShapeInfo(DataType type, ListView<Long> extents, char order) {
  if (order != 'c' && order != 'f') refuse("the order must be 'c' or 'f', not character ", static_cast<int>(order));
  setExtents(type, extents);
  const int axes = rank();
  Long stride = length_ == 0 ? 0 : 1;
  for (int step = 0; step < axes; ++step) {
    const int axis = order == 'c' ? axes - 1 - step : step;
    words_[1 + axes + axis] = stride;
    stride *= extents[axis];
  }
  setTrailer(1, order);
}

ShapeInfo::ShapeInfo(DataType type, ListView<Long> extents, ListView<Long> strides) {
  if (strides.size() != extents.size()) refuse("extents ", extents, " and strides ", strides, " differ in rank");
  setExtents(type, extents);
  setStrides(strides, 'c');
}

ShapeInfo::ShapeInfo(const Long* words) {
  if (words == nullptr) refuse("the shapeInfo is a null pointer");
  checkRank(words[0]);
  const auto axes = static_cast<size_t>(words[0]);
  // Later libnd4j revisions give rank 0 an unused extent and stride.
  const bool padded = axes == 0 && words[1] < kSmallestTypeBit;
  const Long* trailer = words + 1 + (padded ? 2 : 2 * axes);
  type_ = typeFromExtras(trailer[0]);

  // Most arrays of a small call are dense in C order, which one pass over their axes shows.
  bool isPlain = (trailer[0] & kEmptyFlag) == 0 && trailer[2] != 'f';
  Long length = 1;
  for (size_t axis = axes; axis > 0 && isPlain; --axis) {
    const Long extent = words_[axis] = words[axis];
    const Long stride = words_[axes + axis] = words[axes + axis];
    isPlain = extent > 0 && stride == length && !__builtin_mul_overflow(length, extent, &length);
  }
  if (isPlain && length <= kMaxBytes / Long{sizeof(double)}) {
    words_[0] = words[0];
    length_ = length;
    setTrailer(1, 'c');
    return;
  }

  setExtents(type_, {words + 1, axes});
  if ((trailer[0] & kEmptyFlag) != 0 && length_ != 0) {
    if (axes != 0) refuse("the shapeInfo is flagged empty, but its extents are ", extents());
    length_ = 0;
  }
  setStrides({words + 1 + axes, axes}, trailer[2] == 'f' ? 'f' : 'c');
}

ShapeInfo ShapeInfo::shapeless(DataType type) {
  ShapeInfo shape(type, {});
  shape.length_ = 0;
  shape.setTrailer(1, 'c');
  return shape;
}

bool ShapeInfo::isDense(char order) const {
  return isContiguous() && (order == this->order() || length_ == 0 || liesDensely(extents(), strides(), order));
}

ShapeInfo ShapeInfo::denseAs(DataType type) const {
  if (rank() == 0 && length_ == 0) return shapeless(type);
  return {type, extents(), order()};
}

void ShapeInfo::setExtents(DataType type, ListView<Long> extents) {
  if (sizeOf(type) == 0) refuseWith(ND4J_STATUS_VALIDATION, "unsupported ", type);
  checkRank(static_cast<Long>(extents.size()));
  type_ = type;
  words_[0] = static_cast<Long>(extents.size());
  // Zero extents count as 1 here, so that any subset of the axes has a length that fits.
  Long bytes = sizeOf(type);
  Long length = 1;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    const Long extent = extents[axis];
    if (extent < 0) refuse("shape ", extents, " has a negative extent");
    if (__builtin_mul_overflow(bytes, std::max(extent, Long{1}), &bytes) || bytes > kMaxBytes) {
      refuse("the length of shape ", extents, " overflows the address space");
    }
    words_[1 + axis] = extent;
    length *= extent;
  }
  length_ = length;
}

void ShapeInfo::setStrides(ListView<Long> strides, char preferredOrder) {
  const auto axes = static_cast<int>(strides.size());
  const bool empty = length_ == 0;
  for (int axis = 0; axis < axes; ++axis) words_[1 + axes + axis] = empty ? 0 : strides[axis];
  const char otherOrder = preferredOrder == 'c' ? 'f' : 'c';
  if (empty || liesDensely(extents(), strides, preferredOrder)) return setTrailer(1, preferredOrder);
  if (liesDensely(extents(), strides, otherOrder)) return setTrailer(1, otherOrder);
  __int128_t reach = 0;
  for (int axis = 0; axis < axes; ++axis) {
    reach += (strides[axis] < 0 ? -__int128_t{strides[axis]} : strides[axis]) * (extents()[axis] - 1);
    if (reach * sizeOf(type_) > kMaxBytes)
      refuse("strides ", strides, " over shape ", extents(), " overflow the address space");
  }
  setTrailer(0, preferredOrder);
}

void ShapeInfo::setTrailer(Long elementStride, char order) {
  const int start = 2 * rank() + 1;
  words_[start] = kExtras[type_] | (length_ == 0 ? kEmptyFlag : 0);
  words_[start + 1] = elementStride;
  words_[start + 2] = static_cast<unsigned char>(order);
}

std::ostream& operator<<(std::ostream& out, const ShapeInfo& shape) {
  out << shape.dataType() << shape.extents();
  return shape.rank() == 0 && shape.length() == 0 ? out << " (empty)" : out;
}

}  // namespace sd
