#include "loops/cpu/rows/RowPass.h"

#include <algorithm>

#include "loops/cpu/Scratch.h"
#include "loops/cpu/ShardKernels.h"
#include "loops/cpu/rows/Selection.h"
#include "loops/cpu/threads/Team.h"

namespace sd::cpu {
namespace {

/// Enough to balance a large machine.
constexpr Long kEnoughTasks = 256;
/// A multiple of every vector's lanes.
constexpr Long kRowsTogether = 32;
/// A part of interleaved rows is walked once for each vector of them, so its lines should stay in the cache. Shorter
/// ones would leave too many states to merge.
constexpr Long kInterleavedPart = 256;
constexpr Long kInterleavedRows = 1024;

}  // namespace

/// The parts follow from the shape alone, so the bits do not depend on the threads.
void runRows(FunctorId functor, DataType computeType, DenseRows rows) {
  const FunctorLoops& loops = loopsOf(functor);
  const RowKernels& kernels = loops.rowKernels[computeType];
  const Long cost = Long{loops.traits.cost} * (sizeOf(computeType) == 8 ? 2 : 1);
  const Long elements = rows.count() * rows.length;
  const Long taskElements = std::max(kWorkPerThread / 4 / cost, elements / kEnoughTasks);
  const Long interleaved = std::min(rows.inner, kInterleavedRows);

  if (kernels.mergeParts != nullptr && rows.length > 0) {
    const Long wanted = std::clamp(taskElements / interleaved, kInterleavedPart, kLongestPart);
    rows.parts = divideUp(rows.length, wanted);
    rows.partLength = divideUp(rows.length, rows.parts);
    rows.parts = divideUp(rows.length, rows.partLength);
  }
  Scratch states(rows.parts == 1 ? 0 : rows.parts * rows.count() * kStateBytes);
  rows.states = states.data();

  Long taskRows = divideUp(taskElements, std::max(rows.partLength, Long{1}));
  if (rows.inner > 1 || taskRows > kRowsTogether) taskRows = roundUp(taskRows, kRowsTogether);
  const Long tasksPerPart = divideUp(rows.count(), taskRows);
  shareTasks(tasksPerPart * rows.parts, elements, cost, [&](Long task) {
    const Long first = task % tasksPerPart * taskRows;
    kernels.runPart(rows, task / tasksPerPart, first, std::min(first + taskRows, rows.count()));
  });
  if (rows.parts == 1) return;
  constexpr Long kMergeCost = 8;
  shareTasks(divideUp(rows.count(), kRowsTogether), rows.count() * rows.parts, kMergeCost, [&](Long task) {
    kernels.mergeParts(rows, task * kRowsTogether, std::min((task + 1) * kRowsTogether, rows.count()));
  });
}

void selectRank(const void* rows, DataType type, Long count, Long length, Long rank, void* selected) {
  constexpr Long kCost = 8;
  const Long size = sizeOf(type);
  const Long rowsPerTask = divideUp(kWorkPerThread / kCost, length);
  const Long tasks = divideUp(count, rowsPerTask);
  const Long workBytes = roundUp(selectionWorkLength(length) * size, kCacheLine);
  const Selector select = selectorFor(type);
  Team team(count * length, kCost, tasks);
  Scratch scratch(team.size() * workBytes);
  Tasks batches(team, tasks);
  team.run([&](int member) {
    batches.share(member, [&](Long task) {
      for (Long row = task * rowsPerTask; row < std::min(count, (task + 1) * rowsPerTask); ++row) {
        select(static_cast<const std::byte*>(rows) + row * length * size, length, rank,
               scratch.data() + member * workBytes, static_cast<std::byte*>(selected) + row * size);
      }
    });
  });
}

}  // namespace sd::cpu
