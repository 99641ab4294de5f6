// Checks that a tensor's elements lie within bounds, as indices and class labels must.
#pragma once

#include <bit>

#include "libnd4j/Types.h"
#include "loops/kernels/Lowering.h"
#include "loops/kernels/OrderKeys.h"

namespace sd {

/// The kernel that does so. Its output is a Verdict. Its input has any type on a GPU, and on a CPU an adding type.
struct RangeCheck {
  static constexpr std::string_view kName = "range check";

  /// Both are allowed, and so is NaN.
  double low;
  double high;

  static Need needOf(int /*operand*/) { return {}; }
  /// The type in which elements are compared and reported.
  static DataType wideTypeOf(DataType type) { return isFloat(type) ? DataType::DOUBLE : addingType(type); }
  template <class T>
  using Wide =
      std::conditional_t<std::floating_point<T>, double, std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

  /// The verdict on one element of such a type. That on several has the highest of their words.
  template <class T>
  SD_HOST_DEVICE Verdict verdictOn(T element, const OrderKeys& order) const {
    const uint64_t key = order.keyOf(std::bit_cast<uint64_t>(element));
    return {static_cast<double>(element) < low ? ~key : 0, static_cast<double>(element) > high ? key : 0};
  }
};

/// Gets the smallest element below the bounds or else the largest above them, as a float64 or a 64-bit integer.
using OutlierRefusal = std::function<void(const NDArray& outlier)>;

/// A check that has been queued on a GPU, or else has been made.
class QueuedCheck {
 public:
  QueuedCheck(Lowering& lowering, const Tensor& tensor, RangeCheck bounds, OutlierRefusal refusal);
  /// One that checks nothing.
  explicit QueuedCheck(Lowering& lowering) : lowering_(lowering) {}

  /// For kernels that must do nothing if the check fails. Empty if none runs then anyway.
  std::optional<Tensor> verdict;

  /// An eager call waits here, and may refuse. A program on a GPU refuses only when its run is waited for, so the op's
  /// kernels must stay within their arrays for any elements.
  void finish();

 private:
  Lowering& lowering_;
  VerdictReader reader_;
};

/// The whole check, before the op's later kernels.
inline void requireWithin(Lowering& lowering, const Tensor& tensor, RangeCheck bounds, OutlierRefusal refusal) {
  QueuedCheck(lowering, tensor, bounds, std::move(refusal)).finish();
}

}  // namespace sd
