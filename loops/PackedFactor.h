#pragma once

#include <cstddef>
#include <memory>

#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd {

class NDArray;

/// A product's right factor in the order in which the CPU's kernel reads it: strips of columns, each with all its rows
/// side by side. The last strip is filled up with zeros.
struct PackedFactor {
  /// From a matrix on the host, of any type and strides.
  PackedFactor(const NDArray& matrix, DataType computeType);

  void unpackInto(const NDArray& matrix) const;

  DataType type;
  Long stripColumns;
  std::shared_ptr<std::byte> strips;
};

}  // namespace sd
