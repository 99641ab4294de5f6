#include "formats/onnx/TensorReader.h"

#include <algorithm>
#include <charconv>

#include "formats/import/Message.h"
#include "libnd4j/Files.h"

namespace sd::importers::onnx {
namespace {

namespace fs = std::filesystem;

Long byteCountIn(std::string_view text, const char* what) {
  Long count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count < 0)
    refuse("the ", what, " of its external data is '", text, "', which is no number of bytes");
  return count;
}

}  // namespace

std::string_view TensorReader::nameOf(std::string_view tensor) { return bytesIn(tensor, kName); }

NDArray TensorReader::read(std::string_view tensor) {
  const DataType type = typeNumbered(integerIn(tensor, kDataType));
  std::vector<Long> extents;
  StoredElements elements;
  Entries place;
  forEachField(tensor, [&](const Field& field) {
    const uint32_t number = field.number;
    if (number == kDims) field.appendIntegers(extents);
    if (number == kSegment) throw Lack{"a tensor in segments"};
    if (number == kRawData) elements.raw = field.bytes();
    if (number == kFloats && type == DataType::FLOAT32) field.appendFloats(4, elements.floats);
    if (number == kDoubles && type == DataType::DOUBLE) field.appendFloats(8, elements.floats);
    if (number == kInt32s || number == kInt64s || number == kUint64s) field.appendIntegers(elements.integers);
    if (number == kExternalData) place[bytesIn(field.bytes(), kKey)] = bytesIn(field.bytes(), kValue);
  });
  const ShapeInfo shape(type, extents);
  if (integerIn(tensor, kDataLocation) != 0) return readExternal(shape, std::move(place));
  if (elements.count(type) != shape.length()) refuse("it has ", elements.count(type), " elements, but is ", shape);
  return elements.toArray(shape, model_);
}

NDArray TensorReader::readExternal(const ShapeInfo& shape, Entries place) {
  const fs::path path = fileAt(place["location"]);
  const InputFile file(path);
  const Long offset = place.contains("offset") ? byteCountIn(place["offset"], "offset") : 0;
  const Long bytes = bytesOf(shape);
  if (place.contains("length") && byteCountIn(place["length"], "length") != bytes)
    refuse("its external data has ", place["length"], " bytes, but ", shape, " takes ", bytes);
  file.requireBytes(offset, bytes);
  if (files_.insert(path).second) allowance_.addFile(file.size());
  allowance_.take(bytes);
  NDArray array = NDArray::uninitialized(shape);
  file.read(offset, bytes, array.buffer());
  return array;
}

/// Links are followed before the check, so none leads out of the model's folders. A model that is itself a link has
/// two: the one that holds the link, and the one that holds the file. In Hugging Face's cache, its data is a link from
/// the first into the second.
fs::path TensorReader::fileAt(std::string_view location) const try {
  if (!model_.path.has_value())
    refuse("its elements are in the file '", location, "', so load the model from a file too");
  if (location.find('\0') != std::string_view::npos) refuse("the name of its external data has a zero byte");
  const std::array folders{fs::canonical(model_.path->parent_path()), fs::canonical(*model_.path).parent_path()};
  const fs::path file = fs::weakly_canonical(folders[fs::exists(folders[0] / location) ? 0 : 1] / location);
  const auto holdsFile = [&](const fs::path& folder) {
    return std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end();
  };
  if (std::ranges::none_of(folders, holdsFile) || fs::path(location).is_absolute())
    refuse("its external data '", location, "' must be a relative path inside the model's folder");
  return file;
} catch (const fs::filesystem_error& error) {
  refuse("cannot read its external data '", location, "': ", error.code().message());
}

}  // namespace sd::importers::onnx
