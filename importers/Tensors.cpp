#include "importers/Tensors.h"

#include <algorithm>
#include <bit>

#include "libnd4j/Windows.h"

namespace sd::importers {

static_assert(std::endian::native == std::endian::little);

DataType typeNumbered(Long number, ListView<ForeignType> types) {
  const auto found =
      std::find_if(types.begin(), types.end(), [&](const ForeignType& type) { return type.number == number; });
  if (found == types.end()) throw Lack{concatenate("the type number ", number)};
  if (found->name != nullptr) throw Lack{concatenate("the type ", found->name)};
  return found->type;
}

Long StoredElements::count(DataType type) const {
  const Long bytes = std::ssize(raw) + std::ssize(floats);
  const int fields = (raw.empty() ? 0 : 1) + (floats.empty() ? 0 : 1) + (integers.empty() ? 0 : 1);
  if (fields > 1) refuse("it has elements in more than one field");
  if (bytes % sizeOf(type) != 0) refuse("its ", bytes, " bytes are no whole number of ", type, " elements");
  return bytes / sizeOf(type) + std::ssize(integers);
}

NDArray StoredElements::toArray(const ShapeInfo& shape) const {
  const DataType type = shape.dataType();
  const Long given = count(type);
  if (given > shape.length()) refuse("it has ", given, " elements, too many for ", shape);
  if (given == 0) return {type, shape.extents()};
  NDArray array = NDArray::uninitialized(shape);
  auto* next = static_cast<char*>(array.buffer());
  const std::string_view bytes = raw.empty() ? floats : raw;
  std::copy(bytes.begin(), bytes.end(), next);
  for (const Long& integer : integers) next = std::copy_n(reinterpret_cast<const char*>(&integer), sizeOf(type), next);
  if (given < shape.length()) {
    copyArray(viewOf(array, {given - 1, ShapeInfo(type, {})}),
              viewOf(array, {given, ShapeInfo(type, {shape.length() - given})}));
  }
  return array;
}

void Allowance::take(Long bytes) {
  if (bytes > left_) refuse("the model's arrays would take over ", kBytes, " bytes more than its files hold");
  left_ -= bytes;
}

}  // namespace sd::importers
