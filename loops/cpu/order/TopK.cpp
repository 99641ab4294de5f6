// The top-k kernel on the CPU. A first look at a row gives a limit that its best k elements meet. Those that meet it go
// into a buffer. When that is full, it keeps the best k, which tightens the limit. Most vectors have no such element.

#include "loops/kernels/TopK.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "loops/cpu/threads/Team.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/order/TopK.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/order/VectorKeys-inl.h"

SD_TARGET_BEGIN

/// A bit for each of a vector's elements whose key is at most `limit`.
template <class Bits, class Keys>
uint32_t meeting(const Keys& keys, const Bits* elements, typename Keys::Signed limit) {
  std::array<uint8_t, 8> bytes{};
  hn::StoreMaskBits(Keys::kTag, hn::Not(hn::Gt(keys.at(elements), hn::Set(Keys::kTag, limit))), bytes.data());
  return bytes[0] | bytes[1] << 8;
}

/// A key that k elements of the row meet, and few more. The row's start is dealt into about 2k groups, and this is the
/// k-th lowest of their lowest keys.
template <class Bits, class Keys>
auto firstLimit(const TopK& kernel, const Keys& keys, const Bits* row, typename Keys::Signed* lowest) {
  constexpr Long kMostInGroup = 64;
  const Long groups = roundUp(2 * kernel.k, Keys::kLanes);
  const Long end = groups * std::min(kernel.rowLength / groups, kMostInGroup);
  if (end == 0) return Keys::kHighest;
  for (Long group = 0; group < groups; group += Keys::kLanes) {
    auto own = keys.at(row + group);
    for (Long i = group + groups; i < end; i += groups) own = hn::Min(own, keys.at(row + i));
    hn::StoreU(own, Keys::kTag, lowest + group);
  }
  std::nth_element(lowest, lowest + kernel.k - 1, lowest + groups);
  return lowest[kernel.k - 1];
}

/// The buffer has room for `capacity` candidates: at least 2k and two vectors, or else the row's length.
template <class Bits, class Candidate>
void selectFromRow(const TopK& kernel, const Bits* row, std::byte* room, Long capacity, Bits* values,
                   int64_t* indices) {
  using Keys = VectorKeys<Bits>;
  // A candidate has its key above its index, so that one comparison orders them and breaks ties.
  constexpr int kIndexBits = 4 * sizeof(Candidate);
  const OrderKeys order(kernel.type);
  const Keys keys(kernel);
  auto limit = firstLimit(kernel, keys, row, reinterpret_cast<typename Keys::Signed*>(room));
  auto* buffer = reinterpret_cast<Candidate*>(room);
  Long count = 0;
  const auto add = [&](Long i) {
    buffer[count++] = Candidate{kernel.keyOf(order, row[i])} << kIndexBits | static_cast<Candidate>(i);
  };
  Long first = 0;
  for (; first + Keys::kLanes <= kernel.rowLength; first += Keys::kLanes) {
    for (uint32_t lanes = meeting(keys, row + first, limit); lanes != 0; lanes &= lanes - 1)
      add(first + std::countr_zero(lanes));
    if (count + Keys::kLanes <= capacity || capacity == kernel.rowLength) continue;
    std::nth_element(buffer, buffer + kernel.k - 1, buffer + count);
    count = kernel.k;
    // A later element with the same key would lose the tie.
    limit = Keys::signedKey(std::max<uint64_t>(buffer[count - 1] >> kIndexBits, 1) - 1);
  }
  for (; first < kernel.rowLength; ++first) {
    if (Keys::signedKey(kernel.keyOf(order, row[first])) <= limit) add(first);
  }
  if (count > 2 * kernel.k) std::nth_element(buffer, buffer + kernel.k, buffer + std::exchange(count, kernel.k));
  std::sort(buffer, buffer + count);
  for (Long i = 0; i < kernel.k; ++i) {
    indices[i] = static_cast<int64_t>(buffer[i] << kIndexBits >> kIndexBits);
    values[i] = row[indices[i]];
  }
}

void selectFromRows(const TopK& kernel, const Bindings& bindings, Long first, Long end, std::byte* buffer,
                    Long capacity) {
  const auto run = [&]<class Bits, class Candidate>(Bits /*bits*/, Candidate /*candidate*/) SD_LAMBDA {
    for (Long row = first; row < end; ++row) {
      selectFromRow<Bits, Candidate>(kernel, bindings.at<Bits>(0) + row * kernel.rowLength, buffer, capacity,
                                     bindings.at<Bits>(1) + row * kernel.k, bindings.at<int64_t>(2) + row * kernel.k);
    }
  };
  if (sizeOf(kernel.type) == 8) return run(uint64_t{}, __uint128_t{});
  if (!std::in_range<uint32_t>(kernel.rowLength)) return run(uint32_t{}, __uint128_t{});
  run(uint32_t{}, uint64_t{});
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
        capacity_(std::min(kernel.rowLength, 2 * kernel.k + 2 * kMostLanes)),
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
  static constexpr Long kCost = 2;
  static constexpr Long kMostLanes = 16;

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
