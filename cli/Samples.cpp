// Makes up the inputs that a command is not given.
#include <algorithm>
#include <charconv>
#include <sstream>

#include "cli/Commands.h"
#include "libnd4j/Refuse.h"

namespace sd::cli {
namespace {

std::vector<Long> extentsIn(const std::string& text) {
  std::vector<Long> extents;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, 'x');) {
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), extents.emplace_back());
    if (error != std::errc() || *end != 0) refuse("'", text, "' is no list of extents, such as 1x128");
  }
  return extents;
}

/// Floats are ordinary numbers. Integers are 0, the one index that always fits.
NDArray sampleOf(DataType type, const std::vector<Long>& extents) {
  NDArray sample(type, extents);
  return isFloat(type) ? sample.assign(0.5) : sample;
}

}  // namespace

graph::NamedArrays completeFeeds(const graph::Graph& graph, const Options& options) {
  graph::NamedArrays feeds = feedsOf(graph, options);
  for (const std::string& text : options.shapes) {
    const auto [input, extents] = splitAssignment(graph, text);
    if (!feeds.emplace(input.name(), sampleOf(input.dataType(), extentsIn(extents))).second)
      refuse("'", input.name(), "' is given twice");
  }
  for (const graph::Variable& input : graph.inputs()) {
    if (feeds.contains(input.name())) continue;
    std::vector<Long> extents = input.extents().value_or(std::vector<Long>());
    std::ranges::replace(extents, -1, 1);
    feeds.emplace(input.name(), sampleOf(input.dataType(), extents));
  }
  return feeds;
}

}  // namespace sd::cli
