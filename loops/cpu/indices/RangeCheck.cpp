// The range check on the CPU. One vector pass tells whether there may be an outlier, and only then is it looked for.

#include "loops/kernels/RangeCheck.h"

#include <cmath>

#include "loops/cpu/threads/Team.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/indices/RangeCheck.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Target.h"

SD_TARGET_BEGIN

/// The bounds as they are, or nearer to each other.
template <class T>
std::pair<T, T> innerBounds(RangeCheck bounds) {
  if constexpr (std::is_integral_v<T>) {
    constexpr double kFar = 0x1p53;
    return {static_cast<T>(std::clamp(std::ceil(bounds.low), std::is_signed_v<T> ? -kFar : 0, kFar)),
            static_cast<T>(std::clamp(std::floor(bounds.high), std::is_signed_v<T> ? -kFar : 0, kFar))};
  } else {
    const auto [low, high] = std::pair(static_cast<T>(bounds.low), static_cast<T>(bounds.high));
    return {low < bounds.low ? std::nextafter(low, high) : low, high > bounds.high ? std::nextafter(high, low) : high};
  }
}

bool mayHaveOutlier(RangeCheck bounds, DataType type, const std::byte* data, Long first, Long end) {
  const auto scan = [&]<class T>(T /*type*/) SD_LAMBDA {
    const auto* elements = reinterpret_cast<const T*>(data);
    const auto [low, high] = innerBounds<T>(bounds);
    hwy::MakeUnsigned<T> found = 0;
    for (Long i = first; i < end; ++i) found |= (elements[i] < low ? 1 : 0) | (elements[i] > high ? 1 : 0);
    return found != 0 || !(low >= bounds.low && high <= bounds.high);
  };
  if (isFloat(type)) return sizeOf(type) == 4 ? scan(float{}) : scan(double{});
  return isSigned(type) ? scan(int64_t{}) : scan(uint64_t{});
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(mayHaveOutlier);

namespace {

class PreparedRangeCheck final : public PreparedKernel {
 public:
  PreparedRangeCheck(const RangeCheck& bounds, const Operands& operands)
      : bounds_(bounds), type_(operands.inputs[0].dataType()), length_(operands.inputs[0].length()) {}

  void launch(const Bindings& bindings) const override {
    constexpr Long kChunk = 1 << 14;
    std::atomic<bool> isSuspect = false;
    cpu::shareTasks(divideUp(length_, kChunk), length_, 1, [&](Long chunk) {
      const Long end = std::min(length_, (chunk + 1) * kChunk);
      if (HWY_DYNAMIC_DISPATCH(mayHaveOutlier)(bounds_, type_, bindings.operands[0], chunk * kChunk, end))
        isSuspect = true;
    });
    *bindings.at<Verdict>(1) = isSuspect ? verdictOn(bindings) : Verdict{};
  }

 private:
  Verdict verdictOn(const Bindings& bindings) const {
    const OrderKeys order(RangeCheck::wideTypeOf(type_));
    Verdict all{};
    visitOrderingType(type_, [&]<class T>(std::type_identity<T>) {
      for (const T element : std::span(bindings.at<T>(0), length_)) {
        const Verdict own = bounds_.verdictOn(RangeCheck::Wide<T>{element}, order);
        all = {std::max(all[0], own[0]), std::max(all[1], own[1])};
      }
    });
    return all;
  }

  RangeCheck bounds_;
  DataType type_;
  Long length_;
};

const Registration<RangeCheck, PreparedRangeCheck> kRangeCheck;

}  // namespace
}  // namespace sd
#endif
