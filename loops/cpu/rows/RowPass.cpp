// The rows kernel on the CPU.

#include "libnd4j/Memory.h"
#include "loops/cpu/ShardKernels.h"
#include "loops/cpu/threads/Team.h"
#include "loops/kernels/Rows.h"

namespace sd::cpu {
namespace {

class PreparedRows final : public PreparedKernel {
 public:
  /// A reducer's parts follow from the shape alone, so the bits do not depend on the threads.
  PreparedRows(const Rows& kernel, const Operands& /*operands*/)
      : kernel_(kernel),
        loops_(loopsOf(kernel.functor).rowKernels[kernel.computeType]),
        cost_(Long{traitsOf(kernel.functor).cost} * (sizeOf(kernel.computeType) == 8 ? 2 : 1)) {
    DenseRows& rows = kernel_.rows;
    if (loops_.mergeParts == nullptr || rows.length == 0) return;
    const Long interleaved = std::min(rows.inner, kInterleavedRows);
    const Long wanted = std::clamp(taskElementsOf(rows) / interleaved, kInterleavedPart, kLongestPart);
    rows.partLength = divideUp(rows.length, divideUp(rows.length, wanted));
    rows.parts = divideUp(rows.length, rows.partLength);
    scratchBytes = rows.parts == 1 ? 0 : rows.parts * rows.count() * kStateBytes;
  }

  void launch(const Bindings& bindings) const override { run(kernel_.bound(bindings)); }

  /// The box is a range of whole rows.
  void launchOn(const Box& box, const Bindings& bindings) const override {
    DenseRows rows = kernel_.bound(bindings);
    rows.outer = 1;
    for (int axis = 0; axis + 1 < box.count.size(); ++axis) rows.outer *= box.count[axis];
    const Long skipped = box.firstElement() * sizeOf(kernel_.computeType);
    for (int i = 0; i < kernel_.inputCount; ++i)
      rows.inputs[i] = static_cast<const std::byte*>(rows.inputs[i]) + skipped;
    rows.output = static_cast<std::byte*>(rows.output) + skipped;
    run(rows);
  }

 private:
  /// Enough to balance a large machine.
  static constexpr Long kEnoughTasks = 256;
  /// A multiple of every vector's lanes.
  static constexpr Long kRowsTogether = 32;
  /// A part of interleaved rows is walked once for each vector of them, so its lines should stay in the cache. Shorter
  /// ones would leave too many states to merge.
  static constexpr Long kInterleavedPart = 256;
  static constexpr Long kInterleavedRows = 1024;

  Long taskElementsOf(const DenseRows& rows) const {
    return std::max(kWorkPerThread / 4 / cost_, rows.count() * rows.length / kEnoughTasks);
  }

  void run(const DenseRows& rows) const {
    Long taskRows = divideUp(taskElementsOf(rows), std::max(rows.partLength, Long{1}));
    if (rows.inner > 1 || taskRows > kRowsTogether) taskRows = roundUp(taskRows, kRowsTogether);
    const Long tasksPerPart = divideUp(rows.count(), taskRows);
    shareTasks(tasksPerPart * rows.parts, rows.count() * rows.length, cost_, [&](Long task) {
      const Long first = task % tasksPerPart * taskRows;
      loops_.runPart(rows, task / tasksPerPart, first, std::min(first + taskRows, rows.count()));
    });
    if (rows.parts == 1) return;
    constexpr Long kMergeCost = 8;
    shareTasks(divideUp(rows.count(), kRowsTogether), rows.count() * rows.parts, kMergeCost, [&](Long task) {
      loops_.mergeParts(rows, task * kRowsTogether, std::min((task + 1) * kRowsTogether, rows.count()));
    });
  }

  Rows kernel_;
  const RowKernels& loops_;
  Long cost_;
};

const Registration<Rows, PreparedRows> kRows;

}  // namespace
}  // namespace sd::cpu
