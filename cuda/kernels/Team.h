#pragma once

#include "cuda/kernels/Collectives.h"

namespace sd::cuda {

/// The threads that share a row or another task. A team that reaches past a warp fills its block, along with those
/// between its members. All the block's threads must make the same calls, even those that have no task.
class Team {
 public:
  SD_DEVICE explicit Team(TeamShape shape)
      : size(1 << shape.sizeBits),
        member(static_cast<int>(threadIdx.x >> shape.spacingBits) & (size - 1)),
        spacing_(1 << shape.spacingBits),
        span_(size * spacing_) {}

  int size;
  int member;

  /// The team's place among those of its block.
  SD_DEVICE static int numberIn(TeamShape shape) {
    const uint32_t set = threadIdx.x >> (shape.sizeBits + shape.spacingBits);
    return static_cast<int>((set << shape.spacingBits) + (threadIdx.x & ((1 << shape.spacingBits) - 1)));
  }

  /// Gives each member all the members' states, merged: by a butterfly in each warp, and then warp by warp.
  template <class State, class Merge>
  SD_DEVICE State combine(State state, Merge merge) const {
    SD_ROLLED for (int distance = spacing_; distance < widthInWarp(); distance *= 2) state =
        merge(state, shuffled(state, lane() ^ distance));
    if (span_ <= kWarpThreads) return state;
    publish(state);
    state = ofWarp<State>(0);
    SD_ROLLED for (int warp = 1; warp < span_ / kWarpThreads; ++warp) state = merge(state, ofWarp<State>(warp));
    return state;
  }

  template <class Total>
  struct Scanned {
    /// The total of the earlier members' values, and that of all.
    Total before;
    Total all;
  };

  template <class Total, class Step>
  SD_DEVICE Scanned<Total> scan(Total value, Step join) const {
    Scanned<Total> totals{Step::kIdentity, value};
    SD_ROLLED for (int distance = spacing_; distance < widthInWarp(); distance *= 2) {
      const Total other = shuffled(totals.all, lane() ^ distance);
      if ((lane() & distance) != 0) totals.before = join(other, totals.before);
      totals.all = join(totals.all, other);
    }
    if (span_ <= kWarpThreads) return totals;
    publish(totals.all);
    totals.all = Step::kIdentity;
    SD_ROLLED for (int warp = 0; warp < span_ / kWarpThreads; ++warp) {
      if (warp == ownWarp()) totals.before = join(totals.all, totals.before);
      totals.all = join(totals.all, ofWarp<Total>(warp));
    }
    return totals;
  }

 private:
  SD_DEVICE static int lane() { return static_cast<int>(threadIdx.x % kWarpThreads); }
  SD_DEVICE static int ownWarp() { return static_cast<int>(threadIdx.x / kWarpThreads); }
  SD_DEVICE int widthInWarp() const { return span_ < kWarpThreads ? span_ : kWarpThreads; }

  template <class State>
  SD_DEVICE State& ofWarp(int warp) const {
    static_assert(sizeof(State) <= TeamShape::kStateBytes);
    return inSharedMemory<State>((warp * spacing_ + (lane() & (spacing_ - 1))) * sizeof(State));
  }

  /// Shows each warp's state to the others.
  template <class State>
  SD_DEVICE void publish(const State& state) const {
    // The first barrier waits for the readers of an earlier call.
    __syncthreads();
    if (lane() < spacing_) ofWarp<State>(ownWarp()) = state;
    __syncthreads();
  }

  int spacing_;
  int span_;
};

}  // namespace sd::cuda
