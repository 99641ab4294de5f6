#pragma once

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// How a weight lies against an array. It broadcasts, except that with the channels first a vector runs along axis 1.
class Channels {
 public:
  Channels(const Expression& x, const Expression& weight, bool first)
      : weight_(weight),
        transposes_(first && (!x.shape().ranked || x.shape().rank() > 2) &&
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
    return transposes_ ? weighted(g.transpose(), weight_.expandDims(-1)).transpose() : weighted(g, weight_);
  }

  /// The weight's gradient from its terms.
  Expression total(const Expression& terms) const {
    return transposes_ ? sumTo(terms.transpose(), weight_.expandDims(-1)).squeeze({-1}) : sumTo(terms, weight_);
  }

 private:
  Expression weight_;
  bool transposes_;
};

}  // namespace sd::ops
