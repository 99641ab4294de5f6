// Keeps ops from overwriting what the tape needs.
#pragma once

#include <utility>

#include "libnd4j/Overlap.h"

namespace sd {

/// While it lives, no op writes to the bytes from an array's lowest to its highest, through whatever handle or pointer.
class WriteGuard {
 public:
  WriteGuard() = default;
  explicit WriteGuard(const NDArray& array);
  WriteGuard(WriteGuard&& other) noexcept : range_(std::exchange(other.range_, {})) {}
  WriteGuard& operator=(WriteGuard&&) = delete;
  ~WriteGuard();

 private:
  ByteRange range_{};
};

/// Refuses an output that is tracked or guarded.
void requireWritable(const NDArray& output);

[[noreturn]] void refuseUnrecorded(const NDArray& input);

}  // namespace sd
