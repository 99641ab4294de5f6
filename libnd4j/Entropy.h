#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <system_error>

namespace sd {

/// 64 random bits from the kernel. std::random_device would make the jar need glibc 2.36.
inline uint64_t randomBits() {
  uint64_t bits = 0;
  if (getentropy(&bits, sizeof bits) != 0) throw std::system_error(errno, std::generic_category(), "getentropy");
  return bits;
}

}  // namespace sd
