#include "formats/import/Tensors.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "libnd4j/Views.h"
#include "loops/kernels/EagerLowering.h"

namespace sd::importers {

static_assert(std::endian::native == std::endian::little);

namespace {

/// Gives the source's whole pages back to the system as it goes, so that a load never holds a model twice.
void moveBytes(std::string_view source, char* target) {
  constexpr size_t kPiece = 1 << 20;
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  size_t freed = -reinterpret_cast<uintptr_t>(source.data()) % page;
  for (size_t copied = 0; copied < source.size();) {
    copied += source.copy(target + copied, kPiece, copied);
    const size_t bytes = copied < freed ? 0 : (copied - freed) / page * page;
    if (bytes > 0) madvise(const_cast<char*>(source.data()) + freed, bytes, MADV_DONTNEED);
    freed += bytes;
  }
}

}  // namespace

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

NDArray StoredElements::toArray(const ShapeInfo& shape, const ModelFile& file) const {
  const DataType type = shape.dataType();
  const Long given = count(type);
  if (given > shape.length()) refuse("it has ", given, " elements, too many for ", shape);
  if (given == 0) return {type, shape.extents()};
  NDArray array = NDArray::uninitialized(shape);
  auto* next = static_cast<char*>(array.buffer());
  std::copy(floats.begin(), floats.end(), next);
  if (file.isOwnCopy) {
    moveBytes(raw, next);
  } else {
    raw.copy(next, raw.size());
  }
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
