#include "fitting/Checkpoint.h"

#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"

namespace sd::fitting {
namespace {

constexpr Long kVersion = 1;
constexpr std::string_view kValue = "value/";

std::vector<Long> countsIn(const graph::Variable& constant, size_t count) {
  std::vector<Long> counts = constant.value().toVector<Long>();
  const auto isPossible = [](Long one) { return one >= 0 && one < Long{1} << 62; };
  if (counts.size() != count || !std::ranges::all_of(counts, isPossible)) refuse("'", constant.name(), "' is damaged");
  return counts;
}

Checkpoint read(const graph::Graph& file) {
  const std::vector<graph::Variable> all = file.variables();
  if (all.empty() || all[0].name() != "checkpoint") refuse("it is a graph, but no optimiser's checkpoint");
  if (const Long version = all[0].value().e<Long>(0); version != kVersion)
    refuse("it is a checkpoint of version ", version, ", and this release reads version ", kVersion);
  const std::vector<Long> header = countsIn(all[0], 3);
  const std::vector<double> numbers = file["rule"].value().toVector<double>();
  if (numbers.size() != 6 || header[1] > 1) refuse("'rule' is damaged");
  Checkpoint checkpoint{
      {static_cast<Rule::Kind>(header[1]), numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]},
      header[2],
      {}};
  requireValid(checkpoint.rule);
  for (const graph::Variable& constant : all) {
    if (!constant.name().starts_with(kValue)) continue;
    const std::string name = constant.name().substr(kValue.size());
    const std::vector<Long> counts = countsIn(file["counts/" + name], 2);
    Checkpoint::Entry entry{constant.value(), {{}, counts[0], counts[1] != 0}};
    for (size_t i = 0; i < momentCount(checkpoint.rule) && entry.memory.steps > 0; ++i) {
      const NDArray& moment = entry.memory.moments.emplace_back(file[concatenate("moment", i, '/', name)].value());
      if (moment.extents() != entry.value.extents() || moment.dataType() != computeType(entry.value.dataType()))
        refuse("the state of '", name, "' is damaged");
    }
    checkpoint.entries.emplace(name, std::move(entry));
  }
  return checkpoint;
}

}  // namespace

void Checkpoint::save(const std::filesystem::path& file) const {
  graph::Graph graph;
  graph.constant("checkpoint", NDArray::create<Long>({3}, {kVersion, static_cast<Long>(rule.kind), steps}));
  graph.constant("rule", NDArray::create<double>({6}, {rule.rate, rule.momentum, rule.beta2, rule.epsilon,
                                                       rule.weightDecay, rule.clipNorm}));
  for (const auto& [name, entry] : entries) {
    const Memory& memory = entry.memory;
    graph.constant(concatenate(kValue, name), entry.value);
    graph.constant("counts/" + name, NDArray::create<Long>({2}, {memory.steps, memory.frozen ? 1 : 0}));
    for (size_t i = 0; i < memory.moments.size(); ++i)
      graph.constant(concatenate("moment", i, '/', name), memory.moments[i]);
  }
  graph.save(file);
}

Checkpoint Checkpoint::load(const std::filesystem::path& file) {
  const graph::Graph graph = graph::Graph::load(file);
  return within([&] { return read(graph); }, file.string());
}

}  // namespace sd::fitting
