#include "loops/kernels/Generator.h"

#include "libnd4j/Entropy.h"

#include <unistd.h>

#include <atomic>

namespace sd {

/// The process's number goes into the key, so that a forked child does not repeat its parent's draws.
uint64_t Generator::keyForLaunch() const {
  if (kind != Kind::Uniform) return 0;
  static const uint64_t kSeed = randomBits();
  static constinit std::atomic<uint64_t> launches = 0;
  return threefry(threefry(kSeed, getpid()), launches++);
}

}  // namespace sd
