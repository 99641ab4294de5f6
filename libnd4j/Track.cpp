#include "libnd4j/Track.h"

#include <atomic>
#include <bit>
#include <map>
#include <mutex>
#include <set>

#include "libnd4j/Overlap.h"
#include "libnd4j/Refuse.h"

namespace sd {
namespace {

constinit std::atomic<Long> guardCount = 0;
constinit std::mutex piecesMutex;

/// A guarded range is the union of two pieces whose size is a power of two. For each size, these are the pieces'
/// starts, so that one search tells whether any piece of that size meets a range.
std::map<uintptr_t, std::multiset<uintptr_t>>& pieces() {
  static auto& all = *new std::map<uintptr_t, std::multiset<uintptr_t>>;  // Tapes may be freed while the process exits.
  return all;
}

}  // namespace

WriteGuard::WriteGuard(const NDArray& array) : begin_(byteRange(array).begin), end_(byteRange(array).end) {
  const uintptr_t size = std::bit_floor(end_ - begin_);
  std::multiset starts{begin_, end_ - size};
  const std::lock_guard lock(piecesMutex);
  pieces()[size].merge(starts);
  ++guardCount;
}

WriteGuard::~WriteGuard() {
  const uintptr_t size = std::bit_floor(end_ - begin_);
  const std::lock_guard lock(piecesMutex);
  std::multiset<uintptr_t>& starts = pieces().find(size)->second;
  for (const uintptr_t start : {begin_, end_ - size}) starts.erase(starts.find(start));
  --guardCount;
}

void requireWritable(const NDArray& output) {
  if (output.isTracked()) {
    refuse("it would write in place to ", output.shape(),
           ", which is tracked for gradients; detach() gives an untracked handle");
  }
  if (guardCount.load(std::memory_order_relaxed) == 0 || output.isEmpty()) return;
  const auto [begin, end] = byteRange(output);
  const std::lock_guard lock(piecesMutex);
  for (const auto& [size, starts] : pieces()) {
    const auto nearest = starts.upper_bound(begin - std::min(begin, size));
    if (nearest == starts.end() || *nearest >= end) continue;
    refuse("it would write in place to ", output.shape(), ", which the tape still needs for backward()");
  }
}

void refuseUnrecorded(const NDArray& input) {
  refuse("this call cannot be recorded on the tape, but ", input.shape(),
         " is tracked for gradients; detach() gives an untracked handle");
}

}  // namespace sd
