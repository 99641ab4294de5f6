// The data of a fit: arrays at hand, or rows that lie elsewhere and come in batches.
#pragma once

#include <functional>

#include "sd/Graph.h"

namespace sd::fitting {

/// One run over all batches, for each row of `states`.
struct Pass {
  /// It stays where it is until the fit ends, so its address tells one graph from another.
  const std::vector<uint8_t>& graph;
  /// The placeholder that takes a row of `states`, and the float64 vector that is wanted.
  const std::string& input;
  const std::string& output;
  const NDArray& states;
  /// To be filled with a row for each of those: the output, summed over the batches.
  const NDArray& sums;
};

struct Data {
  /// If the rows come in batches, these are a sample of at least kFewestSampleRows.
  const graph::NamedArrays& arrays;
  /// Both are set only for batches.
  Long rows = 0;
  std::function<void(const Pass&)> sum = {};

  static constexpr Long kFewestSampleRows = 8;

  bool isBatched() const { return static_cast<bool>(sum); }

  graph::NamedArrays someRows(Long first, Long count) const {
    graph::NamedArrays some;
    for (const auto& [name, array] : arrays) some.emplace(name, array.slice(0, first, count));
    return some;
  }
};

}  // namespace sd::fitting
