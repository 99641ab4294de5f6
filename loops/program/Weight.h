#pragma once

#include <array>
#include <optional>

#include "libnd4j/Mutex.h"
#include "loops/kernels/PackedFactor.h"
#include "sd/NDArray.h"

namespace sd::graph {

/// A matrix that cannot change, since nobody outside the library has it. Products that use it again get it packed. If
/// nothing else reads it, the packed form is then its only one, so it takes no more memory than before.
class Weight {
 public:
  static bool suits(const NDArray& array);

  explicit Weight(const NDArray& matrix) : shape_(matrix.shape()), plain_(matrix) {}

  NDArray plain();

  /// Empty unless the window is all of it, as the last two axes.
  std::optional<bool> isTransposedIn(const ShapeInfo& window) const;

  /// One of the two is set.
  struct Factor {
    std::optional<NDArray> plain;
    std::shared_ptr<const PackedFactor> packed;
  };

  /// For a product's right side. Packing would not pay for one use, as of a variable that each step replaces.
  Factor asFactor(bool transposed, DataType computeType);

 private:
  struct Orientation {
    bool used = false;
    std::shared_ptr<const PackedFactor> packed;
  };

  const NDArray& restored();

  Mutex mutex_;
  ShapeInfo shape_;
  std::optional<NDArray> plain_;
  bool keepsPlain_ = false;
  /// As it is, and transposed.
  std::array<Orientation, 2> orientations_;
};

}  // namespace sd::graph
