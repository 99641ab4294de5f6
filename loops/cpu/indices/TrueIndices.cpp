// The kernels that count and list true elements, on the CPU. For a list, each chunk of the mask is counted first, which
// tells where in the list it starts. Both passes take 64 elements at a time, as the bits of a word.

#include "loops/kernels/TrueIndices.h"

#include <bit>
#include <cstring>
#include <numeric>

#include "libnd4j/Refuse.h"
#include "loops/cpu/threads/Team.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/indices/TrueIndices.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Target.h"

SD_TARGET_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

constexpr Long kWordBits = 64;

/// Bit i says whether element `first + i` is true. Those from `end` on are false.
uint64_t truthsFrom(const uint8_t* mask, Long first, Long end) {
  const hn::CappedTag<uint8_t, kWordBits> tag;
  constexpr auto kLanes = static_cast<Long>(hn::MaxLanes(tag));
  uint64_t word = 0;
  Long i = 0;
  for (; kLanes >= 8 && i < kWordBits && first + i + kLanes <= end; i += kLanes) {
    std::array<uint8_t, 8> bytes{};
    hn::StoreMaskBits(tag, hn::Ne(hn::LoadU(tag, mask + first + i), hn::Zero(tag)), bytes.data());
    word |= std::bit_cast<uint64_t>(bytes) << i;
  }
  for (; i < kWordBits && first + i < end; ++i) word |= static_cast<uint64_t>(mask[first + i] != 0) << i;
  return word;
}

Long countTrue(const uint8_t* mask, Long first, Long end) {
  Long count = 0;
  for (; first < end; first += kWordBits) count += std::popcount(truthsFrom(mask, first, end));
  return count;
}

/// Writes the columns of the true elements from `first` to `end`, starting at `list`.
void listTrue(const TrueIndices& kernel, const uint8_t* mask, Long first, Long end, int64_t* list) {
  const int last = kernel.shape.size() - 1;
  int64_t* const columns = list + last * kernel.count;
  Long listed = 0;
  for (; first < end; first += kWordBits) {
    for (uint64_t word = truthsFrom(mask, first, end); word != 0; word &= word - 1)
      columns[listed++] = first + std::countr_zero(word);
  }
  // So far the columns hold places in C order. Each run of them that lies in one row shares its other indices.
  for (Long i = 0; last > 0 && i < listed;) {
    const Long start = i;
    Long row = columns[i] / kernel.shape[last];
    const Long rowStart = row * kernel.shape[last];
    for (; i < listed && columns[i] - rowStart < kernel.shape[last]; ++i) columns[i] -= rowStart;
    for (int axis = last - 1; axis > 0; row /= kernel.shape[axis--])
      std::fill(list + axis * kernel.count + start, list + axis * kernel.count + i, row % kernel.shape[axis]);
    std::fill(list + start, list + i, row);
  }
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(countTrue);
HWY_EXPORT(listTrue);

namespace {

class PreparedCountTrue final : public PreparedKernel {
 public:
  PreparedCountTrue(const CountTrue& /*kernel*/, const Operands& operands) : length_(operands.inputs[0].length()) {}

  /// One thread keeps up with the memory.
  void launch(const Bindings& bindings) const override {
    *bindings.at<int64_t>(1) = HWY_DYNAMIC_DISPATCH(countTrue)(bindings.at<uint8_t>(0), 0, length_);
  }

 private:
  Long length_;
};

class PreparedTrueIndices final : public PreparedKernel {
 public:
  PreparedTrueIndices(TrueIndices kernel, const Operands& operands)
      : kernel_(std::move(kernel)),
        length_(operands.inputs[0].length()),
        chunks_(divideUp(length_, kChunk)),
        team_(length_, 1, chunks_) {
    scratchBytes = (chunks_ + 1) * Long{sizeof(Long)};
  }

  void launch(const Bindings& bindings) const override {
    const auto* mask = bindings.at<uint8_t>(0);
    auto* starts = reinterpret_cast<Long*>(bindings.scratch);
    const auto endOf = [&](Long chunk) { return std::min(length_, (chunk + 1) * kChunk); };
    starts[0] = 0;
    cpu::shareTasks(team_, chunks_, [&](Long chunk, int /*member*/) {
      starts[chunk + 1] = HWY_DYNAMIC_DISPATCH(countTrue)(mask, chunk * kChunk, endOf(chunk));
    });
    std::partial_sum(starts, starts + chunks_ + 1, starts);
    if (starts[chunks_] != kernel_.count)
      refuse("the mask has ", starts[chunks_], " true elements, not ", kernel_.count);
    cpu::shareTasks(team_, chunks_, [&](Long chunk, int /*member*/) {
      HWY_DYNAMIC_DISPATCH(listTrue)
      (kernel_, mask, chunk * kChunk, endOf(chunk), bindings.at<int64_t>(1) + starts[chunk]);
    });
  }

 private:
  /// A chunk's indices stay in the first-level cache until they are split by axis.
  static constexpr Long kChunk = 4096;

  TrueIndices kernel_;
  Long length_;
  Long chunks_;
  cpu::TeamSize team_;
};

const Registration<CountTrue, PreparedCountTrue> kCountTrue;
const Registration<TrueIndices, PreparedTrueIndices> kTrueIndices;

}  // namespace
}  // namespace sd
#endif
