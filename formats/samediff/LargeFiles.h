// Graph files whose arrays would not fit in a FlatBuffer. Such a file has a signature of 8 bytes, the FlatBuffer's
// length as a little-endian int64, the FlatBuffer, and then the elements of the arrays.
#pragma once

#include "formats/samediff/Format.h"
#include "libnd4j/Files.h"

namespace sd::graph::flat {

/// What a save writes. With no `appended` arrays, the file is the FlatBuffer alone.
struct FileContents {
  std::vector<uint8_t> flatBuffer;
  std::vector<NDArray> appended = {};
};

/// The arrays are appended only if they do not fit.
FileContents contentsOf(const NamedModel& model);

/// The dense shape under which an appended array is written.
ShapeInfo appendedShapeOf(const NDArray& array);

/// Copies at most one array at a time, and none that is dense and on the host.
void writeFile(const FileContents& contents, const ByteSink& sink);

bool isLargeFile(const InputFile& file);
NamedModel readLargeFile(const InputFile& file);

}  // namespace sd::graph::flat
