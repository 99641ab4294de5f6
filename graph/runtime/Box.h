#pragma once

#include "graph/runtime/Bindings.h"

namespace sd::graph {

/// Part of a domain: a range of indices along each axis.
struct Box {
  explicit Box(ListView<Long> domain) : count(domain) {
    while (first.size() < count.size()) first.push_back(0);
  }

  AxisValues first;
  AxisValues count;

  /// What lies in it of a tensor that broadcasts to the domain, give or take leading 1s.
  NDArray of(const Tensor& tensor, const Bindings& bindings) const {
    AxisValues extents(tensor.shape.extents());
    const ListView<Long> strides = tensor.shape.strides();
    Long offset = tensor.offset;
    for (int own = extents.size() - 1, axis = count.size() - 1; own >= 0 && axis >= 0; --own, --axis) {
      if (extents[own] == 1) continue;
      extents[own] = count[axis];
      offset += first[axis] * strides[own];
    }
    return bindings.arrayOf(tensor.buffer, {offset, ShapeInfo(tensor.shape.dataType(), extents, strides)});
  }
};

}  // namespace sd::graph
