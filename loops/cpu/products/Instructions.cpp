#include "loops/cpu/products/Instructions.h"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

namespace sd::cpu {

#ifdef __x86_64__
DotInstructions dotInstructions(bool isAvx512) {
  struct Registers {
    unsigned a = 0, b = 0, c = 0, d = 0;

    explicit Registers(unsigned subleaf) { __get_cpuid_count(7, subleaf, &a, &b, &c, &d); }
  };
  const Registers first(0);
  const unsigned later = first.a > 0 ? Registers(1).a : 0;
  if (isAvx512) return {(first.c & bit_AVX512VNNI) != 0, (later & bit_AVX512BF16) != 0};
  return {.bytes = (later & bit_AVXVNNI) != 0};
}
#elif defined(__aarch64__)
DotInstructions dotInstructions(bool /*isAvx512*/) {
  constexpr unsigned long kBFloat16 = 1 << 14;  // HWCAP2_BF16, which glibc names only from 2.32 on
  return {(getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0, (getauxval(AT_HWCAP2) & kBFloat16) != 0};
}
#else
DotInstructions dotInstructions(bool /*isAvx512*/) { return {}; }
#endif

}  // namespace sd::cpu
