// Graph's ways out to files and bytes.
#include "formats/export/Export.h"
#include "formats/export/OnnxFile.h"
#include "formats/samediff/Format.h"
#include "formats/samediff/LargeFiles.h"
#include "libnd4j/Files.h"

namespace sd::graph {
namespace {

using exporters::OnnxFile;

exporters::OnnxModel onnxModelOf(SharedModel& shared) {
  const std::scoped_lock lock(shared.mutex);
  return exporters::toOnnx(shared.model);
}

/// A model that is too large for one file keeps its arrays in a second.
void saveAsOnnx(SharedModel& shared, const std::filesystem::path& path) {
  requireSuitableName(path, ".onnx");
  const exporters::OnnxModel model = onnxModelOf(shared);
  const std::filesystem::path dataPath = path.string() + ".data";
  OnnxFile file(model);
  std::vector<NewFile> files;
  if (file.size() > OnnxFile::kMostBytes) {
    file = OnnxFile(model, dataPath.filename().string());
    files.push_back({dataPath, [&](const ByteSink& sink) { file.writeData(sink); }});
  }
  if (file.size() > OnnxFile::kMostBytes) refuse("the graph's nodes and constants take more than ONNX's 2 GiB");
  files.push_back({path, [&](const ByteSink& sink) { file.write(sink); }});
  replaceFiles(files, ".onnx");
}

}  // namespace

std::vector<uint8_t> Graph::toBytes(FileFormat format) const {
  if (format == FileFormat::FlatBuffers) {
    const std::scoped_lock lock(model_->mutex);
    return flat::write(model_->model);
  }
  if (format != FileFormat::Onnx) refuse("a graph can be written only in SameDiff's format and in ONNX's");
  const OnnxFile file(onnxModelOf(*model_));
  if (file.size() > OnnxFile::kMostBytes)
    refuse("an ONNX model of more than 2 GiB can be saved, but not turned into bytes");
  std::vector<uint8_t> bytes;
  bytes.reserve(file.size());
  file.write([&](ListView<uint8_t> part) { bytes.insert(bytes.end(), part.begin(), part.end()); });
  return bytes;
}

void Graph::save(const std::filesystem::path& file) const {
  if (hasExtension(file, ".onnx")) return saveAsOnnx(*model_, file);
  requireSuitableName(file, ".fb");
  const flat::FileContents contents = [&] {
    const std::scoped_lock lock(model_->mutex);
    return flat::contentsOf(model_->model);
  }();
  replaceFiles({{file, [&](const ByteSink& sink) { flat::writeFile(contents, sink); }}}, ".fb");
}

}  // namespace sd::graph
