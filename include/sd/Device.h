#pragma once

#include <iosfwd>

#include "sd/Export.h"

namespace sd {

/// Where an array's elements are: in the host's memory, or in that of one GPU.
class Device {
 public:
  static constexpr Device host() { return {false, 0}; }
  /// By CUDA's numbering.
  static constexpr Device cuda(int index = 0) { return {true, index}; }

  constexpr bool isHost() const { return !isGpu_; }
  constexpr int index() const { return index_; }

  friend constexpr bool operator==(Device a, Device b) = default;

 private:
  constexpr Device(bool isGpu, int index) : isGpu_(isGpu), index_(index) {}

  bool isGpu_;
  int index_;
};

/// The GPUs that this process can use: 0 in libnd4jcpu, and without a driver.
SD_EXPORT int deviceCount();

/// Prints "host" or "cuda:0".
SD_EXPORT std::ostream& operator<<(std::ostream& out, Device device);

}  // namespace sd
