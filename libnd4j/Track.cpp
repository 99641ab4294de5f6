#include "libnd4j/Track.h"

#include <atomic>
#include <map>
#include <mutex>

#include "libnd4j/Overlap.h"
#include "libnd4j/Refuse.h"

namespace sd {
namespace {

/// Where guards begin or end. Each mark counts the guards over the bytes from there to the next mark.
struct Mark {
  Long guards = 0;
  Long ends = 0;
};

constinit std::atomic<Long> guardCount = 0;
constinit std::mutex marksMutex;

std::map<uintptr_t, Mark>& marks() {
  static auto& all = *new std::map<uintptr_t, Mark>{{0, Mark{0, 1}}};  // Tapes may be freed while the process exits.
  return all;
}

auto markAt(uintptr_t address) {
  const auto before = std::prev(marks().upper_bound(address));
  return marks().try_emplace(address, Mark{before->second.guards, 0}).first;
}

}  // namespace

WriteGuard::WriteGuard(const NDArray& array) : begin_(byteRange(array).begin), end_(byteRange(array).end) {
  const std::lock_guard lock(marksMutex);
  const auto first = markAt(begin_);
  const auto last = markAt(end_);
  for (auto mark = first; mark != last; ++mark) ++mark->second.guards;
  ++first->second.ends;
  ++last->second.ends;
  ++guardCount;
}

WriteGuard::~WriteGuard() {
  const std::lock_guard lock(marksMutex);
  const auto first = marks().find(begin_);
  const auto last = marks().find(end_);
  for (auto mark = first; mark != last; ++mark) --mark->second.guards;
  for (const auto mark : {first, last}) {
    if (--mark->second.ends == 0) marks().erase(mark);
  }
  --guardCount;
}

void requireWritable(const NDArray& output) {
  if (output.isTracked()) {
    refuse("it would write in place to ", output.shape(),
           ", which is tracked for gradients; detach() gives an untracked handle");
  }
  if (guardCount.load(std::memory_order_relaxed) == 0 || output.isEmpty()) return;
  const auto [begin, end] = byteRange(output);
  const std::lock_guard lock(marksMutex);
  for (auto mark = std::prev(marks().upper_bound(begin)); mark != marks().end() && mark->first < end; ++mark) {
    if (mark->second.guards == 0) continue;
    refuse("it would write in place to ", output.shape(), ", which the tape still needs for backward()");
  }
}

void refuseUnrecorded(const NDArray& input) {
  refuse("this call cannot be recorded on the tape, but ", input.shape(),
         " is tracked for gradients; detach() gives an untracked handle");
}

}  // namespace sd
