#include "graph/model/Omissions.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "libnd4j/Printable.h"
#include "libnd4j/Refuse.h"

namespace sd::graph {
namespace {

/// A value's message names at most this many things, which bounds the work for a model with very many.
constexpr size_t kMostNamed = 16;
constexpr size_t kMostBytesOfThing = 200;

/// For each unsupported thing, the places of the dependencies that have it.
using LackOrigins = std::map<std::string_view, std::vector<size_t>>;

/// For each value that needs any, the things' places in `origins`. One more than kMostNamed stands for any further
/// ones.
std::map<std::string_view, std::vector<int>> needsOf(ListView<Dependency> dependencies, const LackOrigins& origins) {
  std::unordered_map<std::string_view, std::vector<size_t>> readers;
  for (size_t place = 0; place < dependencies.size(); ++place) {
    for (const std::string_view input : dependencies[place].inputs) readers[input].push_back(place);
  }
  std::map<std::string_view, std::vector<int>> needs;
  std::vector<std::vector<int>> needsByPlace(dependencies.size());
  int thing = 0;
  const auto isNewTo = [&](std::vector<int>& own) {
    if (own.size() > kMostNamed || (!own.empty() && own.back() == thing)) return false;
    own.push_back(thing);
    return true;
  };
  for (const auto& origin : origins) {
    for (std::vector<size_t> pending = origin.second; !pending.empty();) {
      const size_t place = pending.back();
      pending.pop_back();
      if (!isNewTo(needsByPlace[place])) continue;
      for (const std::string_view output : dependencies[place].outputs) {
        if (!output.empty() && isNewTo(needs[output]))
          pending.insert(pending.end(), readers[output].begin(), readers[output].end());
      }
    }
    ++thing;
  }
  return needs;
}

std::string onOneLine(ListView<std::string> things) {
  std::string list;
  for (const std::string& thing : things) list += (list.empty() ? "" : ", ") + thing;
  return printable(list);
}

}  // namespace

Omissions Omissions::of(ListView<Dependency> dependencies, ListView<std::string_view> fileOutputs) {
  LackOrigins origins;
  for (size_t place = 0; place < dependencies.size(); ++place) {
    for (const std::string& thing : dependencies[place].lacks) origins[thing].push_back(place);
  }
  Omissions omissions;
  if (origins.empty()) return omissions;
  for (const auto& origin : origins) omissions.unsupported.emplace_back(origin.first);

  const std::map<std::string_view, std::vector<int>> needs = needsOf(dependencies, origins);
  std::map<std::vector<int>, std::vector<std::string>> namesByNeeds;
  for (const auto& [name, places] : needs) namesByNeeds[places].emplace_back(name);
  for (auto& [places, names] : namesByNeeds) {
    std::vector<std::string> things;
    for (const int place : places)
      things.push_back(things.size() < kMostNamed ? omissions.unsupported[place].substr(0, kMostBytesOfThing)
                                                  : "and more");
    omissions.groups.push_back({onOneLine(things), std::move(names)});
  }
  for (const std::string_view output : fileOutputs) {
    if (needs.contains(output)) omissions.outputs.emplace_back(output);
  }
  return omissions;
}

std::string Omissions::listed() const { return onOneLine(unsupported); }

void Omissions::requireKept(std::string_view name) const {
  for (const Group& group : groups) {
    if (std::find(group.names.begin(), group.names.end(), name) != group.names.end())
      refuseWith(ND4J_STATUS_BAD_GRAPH, "'", name, "' needs what is unsupported: ", group.needs);
  }
}

}  // namespace sd::graph
