// Graph's ways in from files and bytes.
#include <algorithm>

#include "graph/flat/Format.h"
#include "importers/Summary.h"
#include "importers/Translate.h"
#include "importers/onnx/Onnx.h"
#include "importers/tensorflow/TensorFlow.h"
#include "libnd4j/Files.h"
#include "libnd4j/Memory.h"

namespace sd::graph {
namespace {

namespace fs = std::filesystem;
using importers::ForeignGraph;

/// `save` writes SameDiff's format under any name. That starts with a small offset, whose zero bytes would be a
/// protocol buffer's field 0.
FileFormat formatOf(const fs::path& file, ListView<uint8_t> bytes) {
  if (bytes.size() >= 4 && bytes[0] % 4 == 0 && bytes[1] == 0 && bytes[2] == 0) return FileFormat::FlatBuffers;
  std::string extension = file.extension().string();
  for (char& letter : extension)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return extension == ".onnx" ? FileFormat::Onnx
         : extension == ".pb" ? FileFormat::TensorFlow
                              : FileFormat::FlatBuffers;
}

/// Calls `use(model, foreign)`. For SameDiff's format, `foreign` is null.
template <class Use>
auto reading(ListView<uint8_t> bytes, FileFormat format, const std::optional<fs::path>& folder, Use use) {
  if (format == FileFormat::FlatBuffers) return use(flat::read(bytes), nullptr);
  if (format != FileFormat::Onnx && format != FileFormat::TensorFlow)
    refuse("there is no file format ", static_cast<int>(format));
  const importers::ModelFile file{{reinterpret_cast<const char*>(bytes.data()), bytes.size()}, folder};
  const bool isOnnx = format == FileFormat::Onnx;
  ForeignGraph foreign = isOnnx ? importers::onnx::read(file) : importers::tensorflow::read(file);
  return use(translate(foreign, isOnnx ? importers::onnx::rules() : importers::tensorflow::rules()), &foreign);
}

template <class Use>
auto reading(const fs::path& path, Use use) {
  const InputFile file(path);
  if (file.size() > flat::kMaxBytes)
    refuse("cannot read ", path.string(), ": it has ", file.size(), " bytes, and the limit is ", flat::kMaxBytes);
  const std::shared_ptr<std::byte> memory = allocateHost(file.size());
  file.read(0, file.size(), memory.get());
  const ListView<uint8_t> bytes(reinterpret_cast<const uint8_t*>(memory.get()), file.size());
  return within([&] { return reading(bytes, formatOf(path, bytes), fs::absolute(path).parent_path(), use); },
                path.string());
}

std::shared_ptr<SharedModel> whole(NamedModel model, const ForeignGraph* foreign) {
  if (foreign != nullptr && !foreign->unsupported.empty())
    refuseWith(ND4J_STATUS_BAD_GRAPH, "the model needs what is unsupported: ", importers::listed(foreign->unsupported));
  auto shared = std::make_shared<SharedModel>();
  shared->model = std::move(model);
  shared->model.loadedValues = static_cast<int>(shared->model.values.size());
  return shared;
}

}  // namespace

Graph Graph::fromBytes(ListView<uint8_t> bytes) { return fromBytes(bytes, FileFormat::FlatBuffers); }

Graph Graph::fromBytes(ListView<uint8_t> bytes, FileFormat format) {
  return Graph(reading(bytes, format, std::nullopt, whole));
}

Graph Graph::load(const fs::path& file) { return Graph(reading(file, whole)); }

std::string Graph::describe(const fs::path& file) { return reading(file, importers::summaryOf); }

}  // namespace sd::graph
