// The CPU's kernels of scaled dot-product attention and of its gradient. Neither holds the scores of all queries.
#pragma once

#include "loops/kernels/Kernel.h"

namespace sd {

/// Its tensors have one rank, and are [batch..., heads, tokens, width] with any strides. Each head of the keys and the
/// values serves an equal group of the queries' heads. A mask has the scores' shape, in bool or in `type`.
struct Attention {
  /// A mask's float below this takes the place of its score, which could change it only by being NaN or huge.
  static constexpr double kSwamping = -1e30;

  static constexpr std::string_view kName = "attention";

  enum Input { kQueries, kKeys, kValues, kMask };

  /// float32 or float64.
  DataType type;
  double scale;
  /// If it is set, query i sees only the keys up to i plus this.
  std::optional<Long> causalOffset;
  bool hasMask;
  /// Whether a query whose weights would be NaN gets zeros.
  bool zeroesNan;
  /// The score where a mask of bools is false.
  double maskedScore;

  Need needOf(int operand) const {
    return {.type = hasMask && operand == kMask ? DataType::INHERIT : type, .layout = Layout::Strided};
  }
};

/// The result's gradient follows the inputs. The outputs are the gradients of the first three.
struct AttentionGradient : Attention {
  static constexpr std::string_view kName = "attention gradient";
};

}  // namespace sd
