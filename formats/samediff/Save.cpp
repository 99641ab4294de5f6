// Graph's ways out to files and bytes.
#include "formats/samediff/Format.h"
#include "formats/samediff/LargeFiles.h"
#include "libnd4j/Files.h"

namespace sd::graph {

std::vector<uint8_t> Graph::toBytes() const {
  const std::scoped_lock lock(model_->mutex);
  return flat::write(model_->model);
}

void Graph::save(const std::filesystem::path& file) const {
  requireSuitableName(file, ".fb");
  const flat::FileContents contents = [&] {
    const std::scoped_lock lock(model_->mutex);
    return flat::contentsOf(model_->model);
  }();
  replaceFiles({{file, [&](const ByteSink& sink) { flat::writeFile(contents, sink); }}}, ".fb");
}

}  // namespace sd::graph
