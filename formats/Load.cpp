// Graph's ways in from files, streams and bytes.
#include <istream>

#include "formats/Summary.h"
#include "formats/import/Translate.h"
#include "formats/onnx/Onnx.h"
#include "formats/samediff/LargeFiles.h"
#include "formats/tensorflow/TensorFlow.h"
#include "libnd4j/Files.h"
#include "libnd4j/Memory.h"

namespace sd::graph {
namespace {

namespace fs = std::filesystem;
using importers::ForeignGraph;
using importers::Translation;

/// Earlier releases saved SameDiff's format under any name. That format starts with a small offset, whose zero bytes
/// would be a protocol buffer's field 0.
FileFormat formatOf(const fs::path& file, ListView<uint8_t> bytes) {
  if (bytes.size() >= 4 && bytes[0] % 4 == 0 && bytes[1] == 0 && bytes[2] == 0) return FileFormat::FlatBuffers;
  return hasExtension(file, ".onnx") ? FileFormat::Onnx
         : hasExtension(file, ".pb") ? FileFormat::TensorFlow
                                     : FileFormat::FlatBuffers;
}

/// Calls `use(translation, foreign)`. For SameDiff's format, `foreign` is null.
template <class Use>
auto reading(ListView<uint8_t> bytes, FileFormat format, bool isOwnCopy, const std::optional<fs::path>& path, Use use) {
  if (format == FileFormat::FlatBuffers) return use({flat::read(bytes)}, nullptr);
  if (format != FileFormat::Onnx && format != FileFormat::TensorFlow)
    refuse("there is no file format ", static_cast<int>(format));
  const importers::ModelFile file{{reinterpret_cast<const char*>(bytes.data()), bytes.size()}, isOwnCopy, path};
  const bool isOnnx = format == FileFormat::Onnx;
  ForeignGraph foreign = isOnnx ? importers::onnx::read(file) : importers::tensorflow::read(file);
  return use(translate(foreign, isOnnx ? importers::onnx::rules() : importers::tensorflow::rules()), &foreign);
}

template <class Use>
auto reading(const fs::path& path, Use use) {
  const InputFile file(path);
  if (flat::isLargeFile(file)) return within([&] { return use({flat::readLargeFile(file)}, nullptr); }, path.string());
  if (file.size() > flat::kMaxBytes)
    refuse("cannot read ", path.string(), ": it has ", file.size(), " bytes, and the limit is ", flat::kMaxBytes);
  const std::shared_ptr<std::byte> memory = allocateHost(file.size());
  file.read(0, file.size(), memory.get());
  const ListView<uint8_t> bytes(reinterpret_cast<const uint8_t*>(memory.get()), file.size());
  return within([&] { return reading(bytes, formatOf(path, bytes), true, fs::absolute(path), use); }, path.string());
}

/// The rest of a stream. Its room doubles by `realloc`, which moves large blocks without copying them.
class StreamContents {
 public:
  explicit StreamContents(std::istream& stream) {
    for (size_t room = 1 << 20; stream.good(); room *= 2) {
      if (std::cmp_greater(size_, flat::kMaxBytes)) refuse("a stream may have at most ", flat::kMaxBytes, " bytes");
      char* const smaller = data_.release();
      auto* const larger = static_cast<char*>(std::realloc(smaller, room));
      data_.reset(larger == nullptr ? smaller : larger);
      if (larger == nullptr) throw std::bad_alloc();
      size_ += stream.read(data_.get() + size_, static_cast<std::streamsize>(room - size_)).gcount();
    }
    if (!stream.eof() || stream.bad()) refuse("cannot read the stream");
  }

  ListView<uint8_t> bytes() const { return {reinterpret_cast<const uint8_t*>(data_.get()), size_}; }

 private:
  std::unique_ptr<char, decltype(&std::free)> data_{nullptr, &std::free};
  size_t size_ = 0;
};

std::string summaryOf(const Translation& translation, const ForeignGraph* foreign) {
  return importers::summaryOf(translation.model, foreign);
}

std::shared_ptr<SharedModel> loaded(Translation translation, const ForeignGraph* /*foreign*/) {
  if (translation.refusal.has_value()) throw Error(*translation.refusal);
  auto shared = std::make_shared<SharedModel>();
  shared->model = std::move(translation.model);
  shared->model.loadedValues = static_cast<int>(shared->model.values.size());
  return shared;
}

}  // namespace

Graph Graph::fromBytes(ListView<uint8_t> bytes) { return fromBytes(bytes, FileFormat::FlatBuffers); }

Graph Graph::fromBytes(ListView<uint8_t> bytes, FileFormat format) {
  return Graph(reading(bytes, format, false, std::nullopt, loaded));
}

Graph Graph::load(const fs::path& file) { return Graph(reading(file, loaded)); }

Graph Graph::load(std::istream& stream, FileFormat format) {
  return Graph(reading(StreamContents(stream).bytes(), format, true, std::nullopt, loaded));
}

std::string Graph::describe(const fs::path& file) { return reading(file, summaryOf); }

}  // namespace sd::graph
