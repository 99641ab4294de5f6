// The instructions for narrow products that this CPU has. Highway 1.0.3 neither detects nor names them.
#pragma once

namespace sd::cpu {

struct DotInstructions {
  /// VNNI, or Arm's sdot.
  bool bytes = false;
  /// vdpbf16ps, or Arm's bfdot.
  bool bfloat16 = false;
};

/// For the registers of AVX-512, or else for narrower ones.
DotInstructions dotInstructions(bool isAvx512);

}  // namespace sd::cpu
