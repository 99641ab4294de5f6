// From the command's options to a request and its arrays.
#include <algorithm>

#include "cli/Commands.h"
#include "libnd4j/Refuse.h"

namespace sd::cli {

std::pair<graph::Variable, std::string> splitAssignment(const graph::Graph& graph, const std::string& text) {
  const std::vector<graph::Variable> all = graph.variables();
  for (size_t sign = text.find('='); sign != std::string::npos; sign = text.find('=', sign + 1)) {
    const auto found = std::ranges::find(all, text.substr(0, sign), &graph::Variable::name);
    if (found != all.end()) return {*found, text.substr(sign + 1)};
  }
  std::string names;
  for (const graph::Variable& input : graph.inputs()) names += (names.empty() ? "'" : ", '") + input.name() + "'";
  refuse("'", text, "' does not start with an input's name and '='. The model takes ", names.empty() ? "none" : names);
}

graph::NamedArrays feedsOf(const graph::Graph& graph, const Options& options) {
  graph::NamedArrays feeds;
  for (const std::string& text : options.inputs) {
    const auto [input, file] = splitAssignment(graph, text);
    if (!feeds.emplace(input.name(), loadNpy(file)).second) refuse("'", input.name(), "' is given twice");
  }
  return feeds;
}

graph::Request requestOf(const graph::Graph& graph, const Options& options) {
  graph::Request request{.outputs = options.fetches};
  if (!options.fetches.empty()) return request;
  for (const graph::Variable& output : graph.outputs()) request.outputs.push_back(output.name());
  return request;
}

}  // namespace sd::cli
