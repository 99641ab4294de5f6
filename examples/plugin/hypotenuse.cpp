// An op of your own: the math is yours; broadcasting, casts, threads and gradient sums are the library's.
#include <sd/sdops.h>

#include <cmath>

namespace {

struct Hypotenuse {
  template <class T>
  static T apply(T x, T y) {
    return std::hypot(x, y);
  }

  template <class T>
  static sd::Gradients<T> gradients(T x, T y, T g) {
    const T length = std::hypot(x, y);
    return {.dx = g * (x / length), .dy = g * (y / length)};
  }
};

constexpr sd::Kernels kHypotenuse = sd::Kernels::of<Hypotenuse>();

}  // namespace

namespace sd::ops {

DECLARE_BROADCASTABLE_OP(hypotenuse, 0, 0);
BROADCASTABLE_OP_IMPL(hypotenuse, 0, 0) {
  applyBroadcast(kHypotenuse, *INPUT_VARIABLE(0), *INPUT_VARIABLE(1), *OUTPUT_VARIABLE(0));
  return Status::OK();
}
DECLARE_TYPES(hypotenuse) { getOpDescriptor()->setResultType(ResultType::Float); }

DECLARE_CUSTOM_OP(hypotenuse_bp, 3, 2, false, 0, 0);
CUSTOM_OP_IMPL(hypotenuse_bp, 3, 2, false, 0, 0) {
  applyBroadcastGradients(kHypotenuse, *INPUT_VARIABLE(0), *INPUT_VARIABLE(1), *INPUT_VARIABLE(2), OUTPUT_VARIABLE(0),
                          OUTPUT_VARIABLE(1));
  return Status::OK();
}
DECLARE_SHAPE_FN(hypotenuse_bp) { return SHAPELIST(inputShape->at(0), inputShape->at(1)); }
DECLARE_TYPES(hypotenuse_bp) { getOpDescriptor()->setOutputsOptional(); }

}  // namespace sd::ops
