#pragma once

#include "formats/export/OnnxGraph.h"
#include "libnd4j/Files.h"

namespace sd::exporters {

/// A model as the bytes of onnx.proto. The large arrays are not copied until they are written.
class OnnxFile {
 public:
  /// A protocol buffer holds less than 2 GiB.
  static constexpr Long kMostBytes = std::numeric_limits<int32_t>::max() - 1;

  /// With the name of a data file, the large arrays go there. That file lies beside the model's.
  explicit OnnxFile(const OnnxModel& model, std::string_view dataFile = {});

  /// Of the model's own file.
  Long size() const;
  void write(const ByteSink& sink) const { writePieces(pieces_, sink); }
  void writeData(const ByteSink& sink) const { writePieces(data_, sink); }

 private:
  /// Some bytes, and then perhaps an array's elements.
  struct Piece {
    std::string bytes;
    std::shared_ptr<const NDArray> array = {};
  };

  static void writePieces(ListView<Piece> pieces, const ByteSink& sink);
  void addInitializer(const graph::Value& value, std::string_view dataFile);

  std::vector<Piece> pieces_;
  std::vector<Piece> data_;
  Long dataBytes_ = 0;
};

}  // namespace sd::exporters
