// What the ops of control flow share. A region's last inputs are its node's last inputs.
//
// - if_else(condition, inputs...) has two regions, which take the inputs.
// - loop(most turns, condition, states..., inputs...) has a body that takes the turn's number, the states and the
//   inputs. That gives the next condition, the next states, and then values to stack.
// - scan(states..., sequences..., inputs...) has a body that takes a slice of each sequence in its place. That gives
//   the next states, and then values to stack.
//
// Both loops give the last states, and then the stacks.
#pragma once

#include "ops/formulas/Region.h"

namespace sd::ops {

/// What the op's regions know of their inputs before a run. A scan's state keeps its shape. A loop's keeps its rank,
/// unless the body takes any.
std::vector<PartialShape> regionInputsOf(const OpDefinition& op, const Call& call);

/// Refuses another number of regions.
const schema::Regions& regionsOf(const Parameters& parameters, size_t count);

void requireOneElement(const PartialShape& shape, const char* what);

/// While it lasts, the loops on this thread may take so many turns together, unless an outer limit holds already.
class TurnLimit {
 public:
  static constexpr Long kDefault = 1'000'000;

  explicit TurnLimit(Long turns = kDefault) : limit_(turns) {
    if (current_ == nullptr) current_ = this;
  }
  ~TurnLimit() {
    if (current_ == this) current_ = nullptr;
  }
  TurnLimit(const TurnLimit&) = delete;
  TurnLimit& operator=(const TurnLimit&) = delete;

  /// Refuses a turn too many.
  static void take(Long turns) {
    if (turns > current_->limit_ - current_->taken_)
      refuse("the loops of one run may take ", current_->limit_, " turns together; setLoopLimit allows more");
    current_->taken_ += turns;
  }

 private:
  static inline thread_local TurnLimit* current_ = nullptr;
  Long limit_;
  Long taken_ = 0;
};

}  // namespace sd::ops
