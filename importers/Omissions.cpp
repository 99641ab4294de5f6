#include "importers/Omissions.h"

#include <algorithm>
#include <unordered_map>

#include "libnd4j/Printable.h"

namespace sd::importers {
namespace {

/// A value's message names at most this many things, which bounds the work for a model with very many.
constexpr size_t kMostNamed = 16;
constexpr size_t kMostBytesOfName = 200;

using Keys = std::vector<std::string_view>;

/// For each unsupported thing, the values in whose own node or declaration it is.
std::map<std::string_view, Keys> originsOfLacks(const ForeignGraph& foreign) {
  std::map<std::string_view, Keys> origins;
  for (const auto& [name, lacks] : foreign.valueLacks) {
    for (const std::string& lack : lacks) origins[lack].push_back(name);
  }
  for (const ForeignNode& node : foreign.nodes) {
    const ListView<std::string_view> keys = foreign.keysOf(node);
    for (size_t named = 0; const std::string& lack : node.lacks) {
      Keys& own = origins[lack];
      if (named++ <= kMostNamed) own.insert(own.end(), keys.begin(), keys.end());
    }
  }
  return origins;
}

/// For each value, the places in `origins` of what it needs. One more than kMostNamed stands for any further ones.
std::map<std::string_view, std::vector<int>> needsOf(const ForeignGraph& foreign,
                                                     const std::map<std::string_view, Keys>& origins) {
  std::unordered_map<std::string_view, std::vector<size_t>> readers;
  for (size_t place = 0; place < foreign.nodes.size(); ++place) {
    for (const auto* inputs : {&foreign.nodes[place].inputs, &foreign.nodes[place].controlInputs}) {
      for (const std::string_view input : *inputs) readers[foreign.keyOf(input)].push_back(place);
    }
  }
  std::map<std::string_view, std::vector<int>> needs;
  std::vector<std::vector<int>> needsOfNodes(foreign.nodes.size());
  int lack = 0;
  const auto isNewTo = [&](std::vector<int>& own) {
    if (own.size() > kMostNamed || (!own.empty() && own.back() == lack)) return false;
    own.push_back(lack);
    return true;
  };
  for (const auto& entry : origins) {
    for (Keys pending = entry.second; !pending.empty();) {
      const std::string_view key = pending.back();
      pending.pop_back();
      if (key.empty() || !isNewTo(needs[key])) continue;
      for (const size_t reader : readers[key]) {
        const ListView<std::string_view> keys = foreign.keysOf(foreign.nodes[reader]);
        if (isNewTo(needsOfNodes[reader])) pending.insert(pending.end(), keys.begin(), keys.end());
      }
    }
    ++lack;
  }
  return needs;
}

}  // namespace

std::string listed(ListView<std::string> things) {
  std::string list;
  for (const std::string& thing : things) list += (list.empty() ? "" : ", ") + thing;
  return printable(list);
}

graph::Omissions omissionsOf(const ForeignGraph& foreign) {
  graph::Omissions omissions;
  const std::map<std::string_view, Keys> origins = originsOfLacks(foreign);
  if (origins.empty()) return omissions;
  for (const auto& entry : origins) omissions.unsupported.emplace_back(entry.first);

  const std::map<std::string_view, std::vector<int>> needs = needsOf(foreign, origins);
  std::map<std::vector<int>, std::vector<std::string>> namesByNeeds;
  for (const auto& [name, lacks] : needs) namesByNeeds[lacks].emplace_back(name);
  for (auto& [lacks, names] : namesByNeeds) {
    std::vector<std::string> things;
    for (const int lack : lacks)
      things.push_back(things.size() < kMostNamed ? omissions.unsupported[lack].substr(0, kMostBytesOfName)
                                                  : "and more");
    omissions.groups.push_back({listed(things), std::move(names)});
  }
  for (const graph::Value& output : foreign.outputs) {
    if (needs.contains(output.name)) omissions.outputs.push_back(output.name);
  }
  return omissions;
}

}  // namespace sd::importers
