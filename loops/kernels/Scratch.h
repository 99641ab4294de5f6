#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "libnd4j/Memory.h"

namespace sd {

/// Scratch memory: on the stack if it is small. It is all obtained before any output is written.
class Scratch {
 public:
  explicit Scratch(Long bytes) : heap_(bytes > kStackBytes ? allocateHost(bytes) : nullptr) {}

  std::byte* data() { return heap_ == nullptr ? stack_.data() : heap_.get(); }

 private:
  static constexpr Long kStackBytes = 32768;

  alignas(kCacheLine) std::array<std::byte, kStackBytes> stack_;
  std::shared_ptr<std::byte> heap_;
};

}  // namespace sd
