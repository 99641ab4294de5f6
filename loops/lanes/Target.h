// Element math is compiled many times: once for each Highway target, and once on scalars for the GPU (SD_DEVICE_MATH).
// Each `-inl.h` header puts its code between SD_TARGET_BEGIN and SD_TARGET_END, behind a guard that Highway re-arms for
// every target. This header has no guard, since highway.h must be seen again for each target.

#ifdef SD_DEVICE_MATH
#define SD_TARGET_BEGIN namespace sd::device {
#define SD_TARGET_END }
#define SD_LAMBDA
#else
#include <hwy/highway.h>
#if HWY_ARCH_ARM_A64
// Here g++ 14 drops whatever follows a target pragma in the same macro.
#define SD_TARGET_BEGIN         \
  namespace sd::HWY_NAMESPACE { \
  HWY_BEFORE_NAMESPACE();
#else
#define SD_TARGET_BEGIN   \
  HWY_BEFORE_NAMESPACE(); \
  namespace sd::HWY_NAMESPACE {
#endif
#define SD_TARGET_END \
  }                   \
  HWY_AFTER_NAMESPACE();
/// After the parameters of a lambda on lanes, which would otherwise lack this target.
#define SD_LAMBDA HWY_ATTR
#endif

#include "sd/Export.h"

/// Inlined into the loop that calls it.
#if defined(__OPTIMIZE__) && !defined(SD_INSTRUMENTED)
#define SD_LANES SD_HOST_DEVICE inline __attribute__((always_inline))
#else
#define SD_LANES SD_HOST_DEVICE inline
#endif

/// Kept out of line: a rare path, or long code that several loops share.
#define SD_OUTLINED SD_HOST_DEVICE __attribute__((noinline))
