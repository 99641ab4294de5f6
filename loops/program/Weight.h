#pragma once

#include <array>
#include <optional>

#include "libnd4j/Mutex.h"
#include "loops/kernels/PackedFactor.h"
#include "sd/NDArray.h"

namespace sd {

/// A matrix that cannot change, since nobody outside the library has it. Products that use it again get it packed. If
/// nothing else reads it, the packed form is then its only one, so it takes no more memory than before.
class Weight {
 public:
  static bool suits(const NDArray& array);

  explicit Weight(const NDArray& matrix) : shape_(matrix.shape()), plain_(matrix) {}

  NDArray plain();

  /// If a view's last two axes are all of a weight: whether the view transposes it.
  static std::optional<bool> orientationOf(const ShapeInfo& view, const ShapeInfo& weight);

  /// One of the two is set.
  struct Factor {
    std::optional<NDArray> plain;
    std::shared_ptr<const PackedFactor> packed;
  };

  /// For a product's right side. Packing would not pay for one use, as of a variable that each step replaces. But
  /// a weight of 16 bits is packed at once, which widens it.
  Factor asFactor(bool transposed);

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

}  // namespace sd
