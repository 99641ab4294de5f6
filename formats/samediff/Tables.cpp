#include "formats/samediff/Tables.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "libnd4j/Shapes.h"
#include "libnd4j/Types.h"

namespace sd::graph::flat {
namespace {

constexpr ByteOrder kOwnOrder = std::endian::native == std::endian::little ? ByteOrder::LE : ByteOrder::BE;

[[noreturn]] void refuseSize() {
  refuse("a FlatBuffer holds at most ", kMaxBytes, " bytes; only a file can hold larger arrays");
}

/// Stops a builder before its 32-bit sizes can wrap.
class BoundedAllocator final : public flatbuffers::DefaultAllocator {
 public:
  uint8_t* allocate(size_t size) override {
    if (size > kMaxBytes + kMaxBytes / 2) refuseSize();
    return DefaultAllocator::allocate(size);
  }
};

template <class Table, class Object>
std::vector<uint8_t> pack(const Object& object) {
  size_t arrayBytes = 0;
  for (const auto& variable : object.variables)
    arrayBytes += variable->ndarray == nullptr ? 0 : variable->ndarray->buffer.size();
  requireRoomFor(arrayBytes);
  BoundedAllocator allocator;
  flatbuffers::FlatBufferBuilder builder(arrayBytes + 1024, &allocator);
  builder.Finish(Table::Pack(builder, &object));
  requireRoomFor(builder.GetSize());
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

/// Only the extents, the empty flag and the order count: the elements are dense whatever the strides say.
ShapeInfo shapeOf(const FlatArrayT& array) {
  const DataType type = dataTypeFromNumber(array.dtype);
  const std::vector<int64_t>& words = array.shape;
  const auto size = static_cast<Long>(words.size());
  const Long rank = words.empty() ? -1 : words[0];
  if (rank < 0 || rank > kMaxRank || (size != 2 * rank + 4 && (rank != 0 || size != 6))) {
    refuse("its shape of ", size, " words, with rank ", rank, ", is no shapeInfo");
  }
  if (rank == 0 && (words[size - 3] & kEmptyFlag) != 0) return ShapeInfo::shapeless(type);
  return {type, Extents(words.begin() + 1, words.begin() + 1 + rank), words.back() == 'f' ? 'f' : 'c'};
}

}  // namespace

void requireRoomFor(size_t bytes) {
  if (bytes > kMaxBytes) refuseSize();
}

std::vector<uint8_t> toBytes(const FlatGraphT& graph) { return pack<FlatGraph>(graph); }

std::vector<uint8_t> toBytes(const FlatResultT& result) { return pack<FlatResult>(result); }

NDArray decode(const FlatArrayT& array, const AppendedArrays& appended) {
  const ShapeInfo shape = shapeOf(array);
  const Long size = sizeOf(shape.dataType());
  const Long bytes = shape.length() * size;
  const bool isAppended = appended && array.offset >= 0;
  if (!isAppended && std::cmp_not_equal(array.buffer.size(), bytes))
    refuse("it has ", array.buffer.size(), " bytes, but ", shape, " takes ", bytes);
  if (array.byteOrder != ByteOrder::LE && array.byteOrder != ByteOrder::BE)
    refuse("its byte order is ", static_cast<int>(array.byteOrder));
  NDArray decoded = isAppended ? appended(shape, array.offset) : NDArray::uninitialized(shape);
  auto* elements = static_cast<uint8_t*>(decoded.buffer());
  if (!isAppended) std::copy(array.buffer.begin(), array.buffer.end(), elements);
  for (Long at = 0; array.byteOrder != kOwnOrder && at < bytes; at += size)
    std::reverse(elements + at, elements + at + size);
  return decoded;
}

std::unique_ptr<FlatArrayT> encode(const NDArray& array) {
  const Long bytes = array.lengthOf() * sizeOf(array.dataType());
  requireRoomFor(bytes);
  const NDArray dense = (array.shape().isContiguous() ? array : array.dup()).to(Device::host());
  std::unique_ptr<FlatArrayT> encoded = encode(dense.shape().dense());
  encoded->buffer.assign(static_cast<uint8_t*>(dense.buffer()), static_cast<uint8_t*>(dense.buffer()) + bytes);
  return encoded;
}

std::unique_ptr<FlatArrayT> encode(const ShapeInfo& shape) {
  auto encoded = std::make_unique<FlatArrayT>();
  encoded->shape.assign(shape.data(), shape.data() + 2 * shape.rank() + 4);
  encoded->dtype = static_cast<int8_t>(shape.dataType());
  encoded->byteOrder = kOwnOrder;
  return encoded;
}

void encodeKind(const Value& value, FlatVariableT& variable) {
  const bool isHeld = value.kind == VariableType::Variable && value.training != Training::Trained;
  variable.variabletype = isHeld ? VarType::CONSTANT : static_cast<VarType>(value.kind);
  variable.isVariable = isHeld ? 1 : 0;
  variable.training = static_cast<uint8_t>(value.training);
}

std::unique_ptr<FlatVariableT> encode(const Value& value, Id id) {
  auto variable = std::make_unique<FlatVariableT>();
  variable->id = encode(id);
  variable->name = value.name;
  variable->dtype = static_cast<int8_t>(value.type);
  variable->device = -1;
  encodeKind(value, *variable);
  if (value.kind == VariableType::Placeholder && value.extents.has_value()) {
    variable->shape.assign(value.extents->begin(), value.extents->end());
    variable->isScalar = value.extents->empty() ? 1 : 0;
  }
  return variable;
}

}  // namespace sd::graph::flat
