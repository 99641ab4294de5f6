#pragma once

#include "ops/Expression.h"

namespace sd::ops {

/// What a norm adds to the mean square.
inline double epsilonOf(const Arguments& arguments) { return arguments.t.empty() ? 0 : arguments.t[0]; }

/// In ND4J's layer_norm, the norm that centres, that is the default.
inline bool putsChannelsFirst(const Arguments& arguments, bool centres) {
  return arguments.b.empty() ? centres : arguments.b[0];
}

/// How a weight lies against an array. It broadcasts, except that with the channels first a vector runs along axis 1.
class Channels {
 public:
  Channels(const Expression& x, const Expression& weight, bool first)
      : weight_(weight),
        turns_(first && (!x.shape().ranked || x.shape().rank() > 2) &&
               (!weight.shape().ranked || weight.shape().rank() == 1)) {}

  /// The weight's, with x's rank.
  static AxisValues extentsOf(const PartialShape& x, const PartialShape& weight, bool first) {
    const int start = first && weight.rank() == 1 && x.rank() > 1 ? 1 : x.rank() - weight.rank();
    AxisValues extents;
    for (int axis = 0; axis < x.rank(); ++axis)
      extents.push_back(axis >= start && axis < start + weight.rank() ? weight.extents[axis - start] : 1);
    return extents;
  }

  // With its axes reversed, an array of any rank has its channels last but one.

  Expression times(const Expression& g) const {
    return turns_ ? weighted(g.transpose(), weight_.expandDims(-1)).transpose() : weighted(g, weight_);
  }

  /// The weight's gradient from its terms.
  Expression total(const Expression& terms) const {
    return turns_ ? sumTo(terms.transpose(), weight_.expandDims(-1)).squeeze({-1}) : sumTo(terms, weight_);
  }

 private:
  Expression weight_;
  bool turns_;
};

}  // namespace sd::ops
