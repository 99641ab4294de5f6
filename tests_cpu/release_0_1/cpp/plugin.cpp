// A library of ops, written with every macro of release 0.1. It selects its own ops, as a build with -g does.
// clang-tidy would want parentheses in the macros that do the selecting.
#ifndef __clang_analyzer__
#define SD_SELECTED_OPS
#define OP_plugin_mix 1
#include <sd/OpSelection.h>
static_assert(!NOT_EXCLUDED(OP_plugin_other));
#endif

#include <sd/sdops.h>

namespace {

struct Mix {
  template <class T>
  static T apply(T x, T y) {
    return x * y + x;
  }

  template <class T>
  static sd::Gradients<T> gradients(T x, T y, T g) {
    return {.dx = g * (y + 1), .dy = g * x};
  }
};

struct Opposite {
  template <class T>
  static bool apply(T x, T y) {
    return x == -y;
  }
};

constexpr sd::Kernels kMix = sd::Kernels::of<Mix>();
constexpr sd::Kernels kOpposite = sd::Kernels::of<Opposite>();

}  // namespace

extern "C" SD_EXPORT int pluginAnswer() { return 42; }

namespace sd::ops {

#if NOT_EXCLUDED(OP_plugin_mix)
DECLARE_BROADCASTABLE_OP(plugin_mix, 0, 0);
BROADCASTABLE_OP_IMPL(plugin_mix, 0, 0) {
  NDArray* x = INPUT_VARIABLE(0);
  NDArray* y = INPUT_VARIABLE(1);
  NDArray* z = OUTPUT_VARIABLE(0);
  BROADCAST_CHECK_EMPTY(x, y, z);
  applyBroadcast(kMix, *x, *y, *z);
  return Status::OK();
}
DECLARE_TYPES(plugin_mix) {
  getOpDescriptor()->setResultType(ResultType::Float)->setTensorFlowNames({"PluginTf"})->setOnnxNames({"PluginOnnx"});
}
DECLARE_SYN(PluginMix, plugin_mix);

DECLARE_CUSTOM_OP(plugin_mix_bp, 3, 2, false, 0, 0);
CUSTOM_OP_IMPL(plugin_mix_bp, 3, 2, false, 0, 0) {
  applyBroadcastGradients(kMix, *INPUT_VARIABLE(0), *INPUT_VARIABLE(1), *INPUT_VARIABLE(2), OUTPUT_VARIABLE(0),
                          OUTPUT_VARIABLE(1));
  return Status::OK();
}
DECLARE_SHAPE_FN(plugin_mix_bp) {
  Nd4jLong* dx = nullptr;
  COPY_SHAPE(inputShape->at(0), dx);
  return SHAPELIST(CONSTANT(dx), inputShape->at(1));
}
DECLARE_TYPES(plugin_mix_bp) { getOpDescriptor()->setOutputsOptional(); }
#endif

DECLARE_BROADCASTABLE_BOOL_OP(plugin_opposite, 0, 0);
BROADCASTABLE_BOOL_OP_IMPL(plugin_opposite, 0, 0) {
  applyBroadcast(kOpposite, *INPUT_VARIABLE(0), *INPUT_VARIABLE(1), *OUTPUT_VARIABLE(0));
  return ND4J_STATUS_OK;
}
DECLARE_TYPES(plugin_opposite) { getOpDescriptor()->setAllowedInputTypes({ALL_FLOATS}); }

// (t0 x + i0) / i1 in the type d0, negated if b0.
DECLARE_CUSTOM_OP(plugin_affine, 1, 1, false, 1, 2);
CUSTOM_OP_IMPL(plugin_affine, 1, 1, false, 1, 2) {
  REQUIRE_TRUE(INT_ARG(1) != 0, 0, "%s is %i", "the divisor", INT_ARG(1));
  const NDArray z = (*INPUT_VARIABLE(0) * T_ARG(0) + I_ARG(0)) / INT_ARG(1);
  *OUTPUT_NULLIFIED(0) += B_ARG(0) ? -z : z;
  return Status::OK();
}
DECLARE_SHAPE_FN(plugin_affine) { return SHAPELIST(inputShape->shape(0).denseAs(D_ARG(0))); }
DECLARE_TYPES(plugin_affine) { getOpDescriptor()->setAllowedInputTypes(DataType::ANY); }

// Its gradient gets the same arguments.
DECLARE_CUSTOM_OP(plugin_affine_bp, 2, 1, false, 1, 2);
CUSTOM_OP_IMPL(plugin_affine_bp, 2, 1, false, 1, 2) {
  OUTPUT_VARIABLE(0)->assign(*INPUT_VARIABLE(1) * (B_ARG(0) ? -T_ARG(0) : T_ARG(0)) / INT_ARG(1));
  return Status::OK();
}
DECLARE_SHAPE_FN(plugin_affine_bp) { return SHAPELIST(inputShape->shape(0).dense()); }
DECLARE_TYPES(plugin_affine_bp) {}

}  // namespace sd::ops
