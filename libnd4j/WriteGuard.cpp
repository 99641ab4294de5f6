#include "libnd4j/WriteGuard.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <limits>
#include <map>

#include "libnd4j/Mutex.h"
#include "libnd4j/Refuse.h"
#include "sd/NDArray.h"

namespace sd {
namespace {

constinit Mutex piecesMutex;
constinit std::atomic<Long> guardCount = 0;
/// It changes whenever more bytes become guarded.
constinit std::atomic<uint64_t> generation = 0;

/// A guarded range is the union of two pieces whose size is a power of two. For each size, these are the pieces' starts
/// and how many guards share each, so that one search tells whether any piece of that size meets a range.
using Starts = std::map<uintptr_t, Long>;
std::map<uintptr_t, Starts>& pieces() {
  static auto& all = *new std::map<uintptr_t, Starts>;  // Tapes may be freed while the process exits.
  return all;
}

/// The unguarded stretches in which a thread last wrote. Until the generation changes, it needs no lock to write there.
struct Gaps {
  uint64_t generation;
  std::array<ByteRange, 8> ranges;
  size_t next;
};

[[gnu::noinline]] void requireUnguarded(const NDArray& output) {
  static thread_local Gaps gaps{};
  const ByteRange bytes = byteRange(output);
  const auto holds = [&](ByteRange gap) { return gap.begin <= bytes.begin && bytes.end <= gap.end; };
  if (gaps.generation == generation && std::any_of(gaps.ranges.begin(), gaps.ranges.end(), holds)) return;

  const std::scoped_lock lock(piecesMutex);
  ByteRange gap{0, std::numeric_limits<uintptr_t>::max()};
  for (const auto& [size, starts] : pieces()) {
    const auto above = starts.lower_bound(bytes.end);
    if (above != starts.end()) gap.end = std::min(gap.end, above->first);
    if (above != starts.begin()) gap.begin = std::max(gap.begin, std::prev(above)->first + size);
  }
  if (!holds(gap))
    refuse("it would write in place to ", output.shape(),
           ", which the tape still needs for backward(): close or drop what was computed from it, or call backward() "
           "on that. What is only logged can be computed from its detach()");
  if (gaps.generation != generation) gaps = {generation, {}, 0};
  gaps.ranges[gaps.next++ % gaps.ranges.size()] = gap;
}

}  // namespace

WriteGuard::WriteGuard(const NDArray& array) {
  if (array.isEmpty()) return;
  const ByteRange range = byteRange(array);
  const uintptr_t size = std::bit_floor(range.end - range.begin);
  // All memory is obtained first, so that a failure changes nothing.
  Starts added{{range.begin, 0}, {range.end - size, 0}};
  const std::scoped_lock lock(piecesMutex);
  Starts& starts = pieces()[size];
  const size_t before = starts.size();
  starts.merge(added);
  for (const uintptr_t start : {range.begin, range.end - size}) ++starts[start];
  if (starts.size() != before) ++generation;
  ++guardCount;
  range_ = range;
}

WriteGuard::~WriteGuard() {
  if (range_.end == 0) return;
  const uintptr_t size = std::bit_floor(range_.end - range_.begin);
  const std::scoped_lock lock(piecesMutex);
  Starts& starts = pieces().find(size)->second;
  for (const uintptr_t start : {range_.begin, range_.end - size}) {
    if (const auto piece = starts.find(start); --piece->second == 0) starts.erase(piece);
  }
  --guardCount;
}

void requireWritable(const NDArray& output) {
  if (output.isTracked()) {
    refuse("it would write in place to ", output.shape(),
           ", which is tracked for gradients; detach() gives an untracked handle");
  }
  if (guardCount.load(std::memory_order_relaxed) != 0 && !output.isEmpty()) requireUnguarded(output);
}

void refuseUnrecorded(const NDArray& input) {
  refuse("this call cannot be recorded on the tape, but ", input.shape(),
         " is tracked for gradients; detach() gives an untracked handle");
}

}  // namespace sd
