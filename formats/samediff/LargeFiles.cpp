#include "formats/samediff/LargeFiles.h"

#include <array>
#include <bit>

namespace sd::graph::flat {
namespace {

static_assert(std::endian::native == std::endian::little);

/// No FlatBuffer starts with an odd byte, so other readers refuse the file.
constexpr std::array<uint8_t, 8> kLargeSignature{0xff, 'S', 'D', 'O', 'P', 'S', 1, '\n'};

struct LargeHeader {
  std::array<uint8_t, 8> signature;
  Long flatBufferBytes;
};

constexpr Long kLargeHeaderBytes = sizeof(LargeHeader);

LargeHeader largeHeaderOf(const InputFile& file) {
  LargeHeader header{};
  if (file.size() >= kLargeHeaderBytes) file.read(0, kLargeHeaderBytes, &header);
  return header;
}

}  // namespace

ShapeInfo appendedShapeOf(const NDArray& array) {
  const ShapeInfo& shape = array.shape();
  if (array.isEmpty()) return shape.dense();
  return {shape.dataType(), shape.extents(), shape.isContiguous() && !shape.isDense() ? 'f' : 'c'};
}

void writeFile(const FileContents& contents, const ByteSink& sink) {
  const LargeHeader header{kLargeSignature, std::ssize(contents.flatBuffer)};
  if (!contents.appended.empty()) sink({reinterpret_cast<const uint8_t*>(&header), sizeof header});
  sink(contents.flatBuffer);
  for (const NDArray& array : contents.appended) {
    const ShapeInfo shape = appendedShapeOf(array);
    const NDArray onHost = array.to(Device::host());
    const NDArray dense = onHost.strides() == shape.strides() ? onHost : onHost.dup(shape.order());
    const auto bytes = static_cast<size_t>(shape.length() * sizeOf(shape.dataType()));
    sink({static_cast<const uint8_t*>(dense.buffer()), bytes});
  }
}

bool isLargeFile(const InputFile& file) { return largeHeaderOf(file).signature == kLargeSignature; }

NamedModel readLargeFile(const InputFile& file) {
  const Long length = largeHeaderOf(file).flatBufferBytes;
  if (length < 0 || length > std::min(kMaxBytes, file.size() - kLargeHeaderBytes))
    refuseWith(ND4J_STATUS_BAD_GRAPH, "the graph is cut or corrupt: its header gives it ", length, " bytes");
  std::vector<uint8_t> flatBuffer(length);
  file.read(kLargeHeaderBytes, length, flatBuffer.data());
  const Long start = kLargeHeaderBytes + length;
  const Long appendedBytes = file.size() - start;
  Long unread = appendedBytes;
  return read(flatBuffer, [&](const ShapeInfo& shape, Long offset) {
    const Long bytes = shape.length() * sizeOf(shape.dataType());
    // Arrays that shared their bytes could make a small file take any amount of memory.
    if (bytes > unread || offset > appendedBytes - bytes)
      refuseWith(ND4J_STATUS_BAD_GRAPH, "the file is cut or corrupt: it lacks the ", bytes, " bytes of ", shape);
    unread -= bytes;
    NDArray array = NDArray::uninitialized(shape);
    file.read(start + offset, bytes, array.buffer());
    return array;
  });
}

}  // namespace sd::graph::flat
