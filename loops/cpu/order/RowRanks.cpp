// The kernel that ranks rows, on the CPU. Most comparisons end at one of the first elements.

#include "loops/kernels/RowRanks.h"

#include <algorithm>
#include <numeric>

#include "loops/kernels/OrderKeys.h"

namespace sd::cpu {
namespace {

class PreparedRowRanks final : public PreparedKernel {
 public:
  PreparedRowRanks(const RowRanks& kernel, const Operands& /*operands*/) : kernel_(kernel) {
    scratchBytes = kernel.rowCount * Long{sizeof(Long)};
  }

  void launch(const Bindings& bindings) const override {
    sizeOf(kernel_.type) == 8 ? rankRows<uint64_t>(bindings) : rankRows<uint32_t>(bindings);
  }

 private:
  template <class Bits>
  void rankRows(const Bindings& bindings) const {
    const auto keyOf = [keys = OrderKeys(kernel_.type)](Bits element) { return keys.keyOfValue(element); };
    const auto rowAt = [&](Long row) {
      return std::span(bindings.at<Bits>(0) + row * kernel_.rowLength, kernel_.rowLength);
    };
    const auto isBefore = [&](Long a, Long b) {
      return std::ranges::lexicographical_compare(rowAt(a), rowAt(b), {}, keyOf, keyOf);
    };
    const std::span order(reinterpret_cast<Long*>(bindings.scratch), kernel_.rowCount);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, isBefore);
    auto* ranks = bindings.at<int64_t>(1);
    for (Long i = 0; i < kernel_.rowCount; ++i)
      ranks[order[i]] = i == 0 || isBefore(order[i - 1], order[i]) ? i : ranks[order[i - 1]];
  }

  RowRanks kernel_;
};

const Registration<RowRanks, PreparedRowRanks> kRowRanks;

}  // namespace
}  // namespace sd::cpu
