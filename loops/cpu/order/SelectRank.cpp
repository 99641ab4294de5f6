// The kernel that selects a rank, on the CPU.

#include "loops/kernels/SelectRank.h"

#include "libnd4j/Memory.h"
#include "loops/cpu/order/Selection.h"
#include "loops/cpu/threads/Team.h"

namespace sd::cpu {
namespace {

class PreparedSelectRank final : public PreparedKernel {
 public:
  PreparedSelectRank(const SelectRank& kernel, const Operands& /*operands*/)
      : kernel_(kernel),
        rowsPerTask_(divideUp(kWorkPerThread / kCost, kernel.rowLength)),
        workBytes_(roundUp(selectionWorkLength(kernel.rowLength) * sizeOf(kernel.type), kCacheLine)),
        team_(kernel.rowCount * kernel.rowLength, kCost, divideUp(kernel.rowCount, rowsPerTask_)) {
    scratchBytes = team_.size * workBytes_;
  }

  void launch(const Bindings& bindings) const override {
    const Long size = sizeOf(kernel_.type);
    const Selector select = selectorFor(kernel_.type);
    shareTasks(team_, divideUp(kernel_.rowCount, rowsPerTask_), [&](Long task, int member) {
      for (Long row = task * rowsPerTask_; row < std::min(kernel_.rowCount, (task + 1) * rowsPerTask_); ++row) {
        select(bindings.operands[0] + row * kernel_.rowLength * size, kernel_.rowLength, kernel_.rank,
               bindings.scratch + member * workBytes_, bindings.operands[1] + row * size);
      }
    });
  }

 private:
  static constexpr Long kCost = 8;

  SelectRank kernel_;
  Long rowsPerTask_;
  Long workBytes_;
  TeamSize team_;
};

const Registration<SelectRank, PreparedSelectRank> kSelectRank;

}  // namespace
}  // namespace sd::cpu
