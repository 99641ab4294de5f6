#pragma once

#include <algorithm>

#include "graph/model/Model.h"

namespace sd::graph {

/// The array for a source: `fed` if it is not null, else the value's own. Refuses one that is missing or does not fit.
inline NDArray sourceArray(const Value& source, const NDArray* fed, const NDArray* own) {
  const std::optional<Extents>& extents = source.extents;
  const auto expected = [&] { return extents.has_value() ? concatenate(source.shape()) : concatenate(source.type); };
  if (fed == nullptr && own == nullptr)
    refuse("the placeholder '", source.name, "' has no array: it takes ", expected());
  if (fed == nullptr) return *own;
  const auto fits = [](Long declared, Long given) { return declared == -1 || declared == given; };
  if (fed->dataType() != source.type ||
      (extents.has_value() &&
       !std::equal(extents->begin(), extents->end(), fed->extents().begin(), fed->extents().end(), fits))) {
    refuse("'", source.name, "' takes ", expected(), ", not ", fed->shape());
  }
  return fed->detach();
}

}  // namespace sd::graph
