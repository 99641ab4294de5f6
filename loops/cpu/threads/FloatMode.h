#pragma once

#include <cfenv>

namespace sd::cpu {

/// Rounds to nearest, keeps subnormals and traps nothing while it lives, whatever mode the thread was left in.
class StandardFloatMode {
 public:
  StandardFloatMode() {
    if (!changes_) return;
    fegetmode(&callers_);
    fesetmode(FE_DFL_MODE);
  }
  ~StandardFloatMode() {
    if (changes_) fesetmode(&callers_);
  }
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;

 private:
#ifdef __x86_64__
  // Setting the mode costs a tenth of a small call. The low six bits are only flags.
  bool changes_ = (__builtin_ia32_stmxcsr() & ~0x3fU) != 0x1f80;
#else
  bool changes_ = true;
#endif
  femode_t callers_{};
};

}  // namespace sd::cpu
