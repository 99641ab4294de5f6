// The top-k kernel on the CPU. It collects candidates in a buffer. When that is full, it keeps the best k, and the last
// of those becomes the bar that later elements must pass. Few do, so most of a row is skipped a vector at a time.

#include "loops/kernels/TopK.h"

#include <algorithm>
#include <utility>

#include "loops/cpu/threads/Team.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/rows/TopK.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Target.h"

SD_TARGET_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

/// The start of the first vector from `first` on that may have an element whose key is below `bar`. Floats with the
/// sign bit have their other bits inverted, so that all types compare as signed integers.
template <class Bits>
Long skipToCandidates(const TopK& kernel, const OrderKeys& order, const Bits* row, Long first, uint64_t bar) {
  using Signed = std::make_signed_t<Bits>;
  const hn::ScalableTag<Signed> tag;
  constexpr auto kLanes = static_cast<Long>(hn::MaxLanes(tag));
  constexpr Signed kMagnitude = std::numeric_limits<Signed>::max();
  constexpr auto kInfinity = static_cast<Signed>(Format<hwy::MakeFloat<Bits>>::kExponentMask);
  const bool floats = isFloat(kernel.type);
  const auto inverted = hn::Set(tag, floats ? kMagnitude : 0);
  const auto flipped = hn::Set(tag, static_cast<Signed>(kernel.keyOf(order, 0) ^ order.signBit()));
  const auto aboveIsNan = hn::Set(tag, floats ? kInfinity : kMagnitude);
  const auto limit = hn::Set(tag, static_cast<Signed>(bar ^ order.signBit()));
  for (; first + kLanes <= kernel.rowLength; first += kLanes) {
    const auto bits = hn::LoadU(tag, reinterpret_cast<const Signed*>(row + first));
    const auto keys = hn::Xor(hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), inverted)), flipped);
    const auto isNan = hn::Gt(hn::And(bits, hn::Set(tag, kMagnitude)), aboveIsNan);
    if (!hn::AllFalse(tag, hn::Or(hn::Lt(keys, limit), isNan))) break;
  }
  return first;
}

/// The buffer has room for `capacity` candidates, which is more than k, or else the row's length.
template <class Bits, class Candidate>
void selectFromRow(const TopK& kernel, const Bits* row, Candidate* buffer, Long capacity, Bits* values,
                   int64_t* indices) {
  constexpr auto kLanes = static_cast<Long>(hn::MaxLanes(hn::ScalableTag<Bits>()));
  // A candidate has its key above its index, so that one comparison orders them and breaks ties.
  constexpr int kIndexBits = 4 * sizeof(Candidate);
  const OrderKeys order(kernel.type);
  const auto candidateAt = [&](Long i) {
    return Candidate{kernel.keyOf(order, row[i])} << kIndexBits | static_cast<Candidate>(i);
  };
  Long count = 0;
  const auto keepBest = [&] {
    std::nth_element(buffer, buffer + kernel.k - 1, buffer + count);
    count = kernel.k;
    return buffer[count - 1];
  };
  for (; count < capacity; ++count) buffer[count] = candidateAt(count);
  Candidate bar = keepBest();
  for (Long i = capacity; i < kernel.rowLength;) {
    i = skipToCandidates(kernel, order, row, i, static_cast<uint64_t>(bar >> kIndexBits));
    for (const Long end = std::min(i + kLanes, kernel.rowLength); i < end; ++i) {
      buffer[count] = candidateAt(i);
      count += buffer[count] < bar ? 1 : 0;
      if (count == capacity) bar = keepBest();
    }
  }
  keepBest();
  std::sort(buffer, buffer + kernel.k);
  for (Long i = 0; i < kernel.k; ++i) {
    indices[i] = static_cast<int64_t>(buffer[i] << kIndexBits >> kIndexBits);
    values[i] = row[indices[i]];
  }
}

void selectFromRows(const TopK& kernel, const Bindings& bindings, Long first, Long end, std::byte* buffer,
                    Long capacity) {
  const auto run = [&]<class Bits, class Candidate>(Bits /*bits*/, Candidate* candidates) SD_LAMBDA {
    for (Long row = first; row < end; ++row) {
      selectFromRow(kernel, bindings.at<Bits>(0) + row * kernel.rowLength, candidates, capacity,
                    bindings.at<Bits>(1) + row * kernel.k, bindings.at<int64_t>(2) + row * kernel.k);
    }
  };
  if (sizeOf(kernel.type) == 8) return run(uint64_t{}, reinterpret_cast<__uint128_t*>(buffer));
  if (!std::in_range<uint32_t>(kernel.rowLength)) return run(uint32_t{}, reinterpret_cast<__uint128_t*>(buffer));
  run(uint32_t{}, reinterpret_cast<uint64_t*>(buffer));
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(selectFromRows);

namespace {

class PreparedTopK final : public PreparedKernel {
 public:
  PreparedTopK(const TopK& kernel, const Operands& /*operands*/)
      : kernel_(kernel),
        capacity_(std::min(kernel.rowLength, 2 * kernel.k + 8)),
        bufferBytes_(roundUp(capacity_ * Long{sizeof(__uint128_t)}, kCacheLine)),
        rowsPerTask_(divideUp(cpu::kWorkPerThread / kCost, kernel.rowLength)),
        team_(kernel.rowCount * kernel.rowLength, kCost, divideUp(kernel.rowCount, rowsPerTask_)) {
    scratchBytes = team_.size * bufferBytes_;
  }

  void launch(const Bindings& bindings) const override {
    cpu::shareTasks(team_, divideUp(kernel_.rowCount, rowsPerTask_), [&](Long task, int member) {
      const Long end = std::min(kernel_.rowCount, (task + 1) * rowsPerTask_);
      HWY_DYNAMIC_DISPATCH(selectFromRows)
      (kernel_, bindings, task * rowsPerTask_, end, bindings.scratch + member * bufferBytes_, capacity_);
    });
  }

 private:
  static constexpr Long kCost = 8;

  TopK kernel_;
  Long capacity_;
  Long bufferBytes_;
  Long rowsPerTask_;
  cpu::TeamSize team_;
};

const Registration<TopK, PreparedTopK> kTopK;

}  // namespace
}  // namespace sd
#endif
