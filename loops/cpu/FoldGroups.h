// How the CPU's fold kernel cuts its work.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "libnd4j/Memory.h"
#include "loops/kernels/SlidingWindows.h"

namespace sd::cpu {

/// A task sums a group of one image's channels, in doubles. Channels that lie within a window of the columns, as
/// DL4J's do, go together, so that whole cache lines are read.
struct FoldGroups {
  explicit FoldGroups(const Folding& job) {
    const auto [image, channel, tapDown, tapAcross, windowDown, windowAcross] = job.strides;
    constexpr Long kMostChannels = 32;
    constexpr Long kLine = kCacheLine / sizeof(double);
    alongTaps = job.across.taps > 1 && std::abs(tapAcross) < std::abs(windowAcross);
    channels = alongTaps && std::abs(channel) < std::abs(windowAcross) ? std::min(job.channels, kMostChannels) : 1;
    imagesFirst = std::abs(image) < std::abs(channel);
    perImage = roundUp(job.channels, channels) / channels;
    // An odd number of cache lines keeps the channels out of each other's sets.
    sumsApart = roundUp(Long{job.down.extent} * job.across.extent, 2 * kLine) + kLine;
  }

  Long sumBytes() const { return channels * sumsApart * Long{sizeof(double)}; }

  /// Whether a window's taps are nearer together than the windows.
  bool alongTaps;
  /// Whether successive tasks are of successive images, which then lie nearer together than the channels.
  bool imagesFirst;
  Long channels;
  Long perImage;
  Long sumsApart;
};

}  // namespace sd::cpu
