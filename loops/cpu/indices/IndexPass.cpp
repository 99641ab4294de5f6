// The indexing kernel on the CPU.

#include <algorithm>
#include <cstring>

#include "libnd4j/Types.h"
#include "loops/cpu/threads/Team.h"
#include "loops/kernels/Indexing.h"

namespace sd::cpu {
namespace {

constexpr Long kTaskElements = 1 << 14;
/// The rows are far apart, so the hardware cannot tell which comes next.
constexpr Long kRowsAhead = 4;
/// An element that is found by itself, in additions.
constexpr Long kLookupCost = 4;

Long costOf(const IndexedRows& rows) { return rows.perElement || rows.inner < 8 ? kLookupCost : 1; }

/// A predicted branch lets the loads start sooner than a conditional move would.
[[gnu::always_inline]] inline Long likelyRowOf(const IndexedRows& rows, int64_t index) {
  return __builtin_expect_with_probability(index < 0, false, 0.999) != 0 ? index + rows.extent : index;
}

/// The list's rows from `first` up to `end`, within one outer index. That may be a single element.
template <class T>
[[gnu::always_inline]] inline void gatherRows(const IndexedRows rows, Long outer, Long first, Long end) {
  const T* __restrict table = static_cast<const T*>(rows.table) + outer * rows.extent * rows.inner;
  T* __restrict list = static_cast<T*>(rows.list) + outer * rows.count * rows.inner;
  const int64_t* indices = rows.indices + (rows.perElement ? outer * rows.count * rows.inner : 0);
  if (rows.inner == 1) {
    for (Long row = first; row < end; ++row) list[row] = table[likelyRowOf(rows, indices[row])];
    return;
  }
  for (Long row = first, at = first * rows.inner; row < end; ++row, at += rows.inner) {
    if (rows.perElement) {
      for (Long i = 0; i < rows.inner; ++i) list[at + i] = table[rows.rowOf(indices[at + i]) * rows.inner + i];
      continue;
    }
    if (row + kRowsAhead < end) __builtin_prefetch(table + rows.rowOf(indices[row + kRowsAhead]) * rows.inner);
    std::memcpy(list + at, table + rows.rowOf(indices[row]) * rows.inner, rows.inner * sizeof(T));
  }
}

template <class T>
void gatherAll(const IndexedRows& rows) {
  const Long total = rows.outer * rows.count;
  const Long taskRows = divideUp(kTaskElements, rows.inner);
  shareTasks(divideUp(total, taskRows), total * rows.inner, costOf(rows), [&](Long task) {
    const Long first = task * taskRows;
    const Long end = std::min(first + taskRows, total);
    for (Long outer = first / rows.count, start = outer * rows.count; start < end; ++outer, start += rows.count)
      gatherRows<T>(rows, outer, std::max(first - start, Long{0}), std::min(end - start, rows.count));
  });
}

/// Combines what goes to the table's rows from `first` up to `end`, within one outer index.
template <Combination How, class T>
void scatterRows(const IndexedRows rows, Long outer, Long first, Long end) {
  T* __restrict table = static_cast<T*>(rows.table) + outer * rows.extent * rows.inner;
  const T* __restrict list = static_cast<const T*>(rows.list) + outer * rows.count * rows.inner;
  const int64_t* indices = rows.indices + (rows.perElement ? outer * rows.count * rows.inner : 0);
  const auto update = [&](Long place, T value) { table[place] = combined<How>(table[place], value); };
  if (rows.inner == 1) {
#pragma GCC unroll 4
    for (Long row = 0; row < rows.count; ++row) update(likelyRowOf(rows, indices[row]), list[row]);
    return;
  }
  for (Long row = 0; row < rows.count; ++row, list += rows.inner) {
    if (rows.perElement) {
      for (Long i = 0; i < rows.inner; ++i) update(rows.rowOf(indices[row * rows.inner + i]) * rows.inner + i, list[i]);
    } else if (const Long target = rows.rowOf(indices[row]); target >= first && target < end) {
#pragma omp simd
      for (Long i = 0; i < rows.inner; ++i) update(target * rows.inner + i, list[i]);
    }
  }
}

/// Each task owns a part of the table, so every element gets its terms in the order of the indices.
template <Combination How, class T>
void scatterAll(const IndexedRows& rows) {
  // Each part reads all the indices, which pays only for long rows.
  const Long mostParts = costOf(rows) == 1 ? rows.extent : 1;
  Team team(TeamSize(rows.outer * rows.count * rows.inner, costOf(rows), rows.outer * mostParts));
  const Long parts = std::min(divideUp(team.size(), rows.outer), mostParts);
  Tasks tasks(team, rows.outer * parts);
  team.run([&](int member) {
    tasks.share(member, [&](Long task) {
      const Long part = task % parts;
      scatterRows<How, T>(rows, task / parts, rows.extent * part / parts, rows.extent * (part + 1) / parts);
    });
  });
}

class PreparedIndexing final : public PreparedKernel {
 public:
  PreparedIndexing(const Indexing& kernel, const Operands& /*operands*/) : kernel_(kernel) {
    const DataType type = kernel.rows.type;
    if (kernel.rows.scatters) {
      visitCombination(kernel.rows.combination, type, [&]<Combination How, class T>() { run_ = scatterAll<How, T>; });
    } else {
      visitSize(sizeOf(type), [&]<class T>(std::type_identity<T>) { run_ = gatherAll<T>; });
    }
  }

  void launch(const Bindings& bindings) const override { run_(kernel_.bound(bindings)); }

 private:
  Indexing kernel_;
  void (*run_)(const IndexedRows&) = nullptr;
};

const Registration<Indexing, PreparedIndexing> kIndexing;

}  // namespace
}  // namespace sd::cpu
