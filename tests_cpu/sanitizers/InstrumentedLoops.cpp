// The loops of a few functors, which between them take every path through the CPU loops that all functors share.
// A sanitized build instruments this file and links it first, so its copies of the loops replace the shards' own.
// SanitizedLoopsTest.cpp checks that they do.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests_cpu/sanitizers/InstrumentedLoops.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/elementwise/InnerLoops-inl.h"
#include "loops/cpu/elementwise/UnpackedLoop-inl.h"
#include "loops/cpu/rows/RowKernels-inl.h"
#include "loops/shards/Basics-inl.h"
#include "loops/shards/Elementary-inl.h"
#include "loops/shards/Piecewise-inl.h"
#include "loops/shards/Powers-inl.h"
#include "loops/shards/Training-inl.h"

SD_TARGET_BEGIN
namespace {

template <class Functor, class... T>
constexpr cpu::FunctorLoops loopsIn() {
  if constexpr (Functor::kKind == FunctorKind::Element) {
    return {.traits = {}, .kernels = makeKernels<Functor>(TypeList<T...>()), .unpackedLoops = unpackedLoops<Functor>()};
  } else {
    return {.traits = {}, .rowKernels = makeRowKernels<Functor>(TypeList<T...>())};
  }
}

[[gnu::used]] constexpr std::array kInstrumented{
    loopsIn<Multiply, float, double, uint16_t, int64_t>(),  // unpacked loops, scalar tails, integers
    loopsIn<ReverseSubtract, float>(),                      // swapped operands
    loopsIn<LessThan, float>(),                             // truth values as results
    loopsIn<Select, float>(),                               // three inputs
    loopsIn<Sqrt, float, double>(),                         // one input, with a padded tail
    loopsIn<OverRoot, float>(),                             // attributes, with a padded tail
    loopsIn<Pow, float, double>(),                          // stage buffers
    loopsIn<PowByScalar, float>(),                          // forms, and uniform inputs
    loopsIn<Max, float, int64_t>(),                         // a reducer, and the merging of its parts
    loopsIn<ArgMax, float>(),                               // a reducer that gives a position
    loopsIn<Variance, float, double>(),                     // a reducer with centres and widened inputs
    loopsIn<CumulativeSum, float, int64_t>(),               // a scan
    loopsIn<Softmax, float, double>(),                      // rows that read their own output
    loopsIn<SoftmaxGradient, float>(),                      // rows of two inputs
    loopsIn<Standardized, float>(),                         // rows with weights
    loopsIn<StandardizedGradient, float>(),                 // rows of two inputs, with weights
};

}  // namespace
SD_TARGET_END
