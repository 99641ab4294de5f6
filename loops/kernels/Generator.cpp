#include "loops/kernels/Generator.h"

#include <unistd.h>

#include <atomic>
#include <random>

namespace sd {

/// The process's number goes into the key, so that a forked child does not repeat its parent's draws.
uint64_t Generator::keyForLaunch() const {
  if (kind != Kind::Uniform) return 0;
  static const uint64_t kSeed = [] {
    std::random_device entropy;
    return uint64_t{entropy()} << 32 | entropy();
  }();
  static constinit std::atomic<uint64_t> launches = 0;
  return threefry(threefry(kSeed, getpid()), launches++);
}

}  // namespace sd
