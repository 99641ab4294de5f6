#pragma once

#include "loops/cpu/elementwise/Pass.h"
#include "loops/cpu/threads/Team.h"

namespace sd::cpu {

/// A loop nest with its tiles, its threads and its scratch memory worked out.
class TiledPass {
 public:
  /// The further arguments are those of a LoopNest.
  template <class... Parts>
  explicit TiledPass(const TileWork& work, const Parts&... parts)
      : nest_(parts...),
        pass_(work, nest_),
        team_(nest_.length, work.cost, pass_.chunkCount()),
        streams_(work.streams) {}
  TiledPass(const TiledPass&) = delete;
  TiledPass& operator=(const TiledPass&) = delete;

  Long scratchBytes() const { return pass_.sharedBytes() + team_.size * workerSpacing(); }
  void run(std::byte* const* operands, std::byte* scratch) const;
  /// With scratch memory of its own, which is on the stack if it is small.
  void run(std::byte* const* operands) const;

 private:
  Long workerSpacing() const {
    // Loops prefetch past their blocks, which must not take lines from another thread.
    constexpr Long kGap = 4096;
    return pass_.workerBytes() + (team_.size > 1 ? kGap : 0);
  }

  LoopNest nest_;
  Pass pass_;
  TeamSize team_;
  bool streams_;
};

}  // namespace sd::cpu
