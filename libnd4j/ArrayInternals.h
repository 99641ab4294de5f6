#pragma once

#include <memory>
#include <utility>

#include "sd/NDArray.h"

namespace sd {

/// What the library's own layers need of an array, and its users do not.
struct detail::ArrayInternals {
  static const std::shared_ptr<Track>& trackOf(const NDArray& array) { return array.track_; }
  static void setTrack(NDArray& array, std::shared_ptr<Track> track) { array.track_ = std::move(track); }
  /// Empty for borrowed memory.
  static const std::shared_ptr<void>& ownerOf(const NDArray& array) { return array.owner_; }
  /// Null for an array that stands for a shape alone.
  static void* firstOf(const NDArray& array) { return array.first_; }
  static bool hasElements(const NDArray& array) { return array.first_ != nullptr || array.isEmpty(); }
};

using detail::ArrayInternals;

/// False for an array that stands for a shape alone.
inline bool hasElements(const NDArray& array) { return ArrayInternals::hasElements(array); }

}  // namespace sd
