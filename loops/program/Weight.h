#pragma once

#include <optional>
#include <vector>

#include "libnd4j/Mutex.h"
#include "loops/kernels/Kernel.h"
#include "loops/kernels/PackedFactor.h"
#include "sd/NDArray.h"

namespace sd {

/// An array that cannot change, since nobody outside the library has it. The products and convolutions that use it get
/// it packed. If nothing else reads it, the packed form is then its only one, so it takes no more memory than before.
class Weight {
 public:
  static bool suits(const NDArray& array);

  explicit Weight(const NDArray& array) : shape_(array.shape()), plain_(array) {}

  NDArray plain();

  /// One of the two is set.
  struct Factor {
    std::optional<NDArray> plain;
    std::shared_ptr<const PackedFactor> packed;
  };

  /// Packing would not pay for one use, as of a variable that each step replaces. So a kernel that can take the plain
  /// form gets that the first time.
  Factor asFactor(const WeightUse& use);

 private:
  struct Form {
    WeightUse use;
    std::shared_ptr<const PackedFactor> packed = {};
  };

  const NDArray& restored();

  Mutex mutex_;
  ShapeInfo shape_;
  std::optional<NDArray> plain_;
  bool keepsPlain_ = false;
  std::vector<Form> forms_;
};

}  // namespace sd
