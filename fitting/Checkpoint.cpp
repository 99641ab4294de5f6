#include "fitting/Checkpoint.h"

#include "fitting/Checksum.h"
#include "formats/samediff/LargeFiles.h"
#include "graph/model/Internals.h"
#include "libnd4j/Types.h"

namespace sd::fitting {
namespace {

constexpr Long kNewestVersion = 2;
constexpr std::string_view kValue = "value/";

const NDArray& arrayNamed(const graph::NamedModel& file, const std::string& name) {
  const graph::Value& constant = file.values[file.find(name)];
  if (constant.array == nullptr) refuse("'", name, "' is damaged");
  return *constant.array;
}

std::vector<Long> countsNamed(const graph::NamedModel& file, const std::string& name, size_t count) {
  std::vector<Long> counts = arrayNamed(file, name).toVector<Long>();
  const auto isPossible = [](Long one) { return one >= 0 && one < Long{1} << 62; };
  if (counts.size() != count || !std::ranges::all_of(counts, isPossible)) refuse("'", name, "' is damaged");
  return counts;
}

Checkpoint::Entry entryNamed(const graph::NamedModel& file, const std::string& name, const Rule& rule) {
  const std::vector<Long> counts = countsNamed(file, "counts/" + name, 2);
  Checkpoint::Entry entry{arrayNamed(file, concatenate(kValue, name)), {{}, counts[0], counts[1] != 0}};
  const auto state = [&](const std::string& stored) {
    const NDArray& array = arrayNamed(file, stored);
    if (array.extents() != entry.value.extents() || array.dataType() != computeType(entry.value.dataType()))
      refuse("the state of '", name, "' is damaged");
    return array;
  };
  for (size_t i = 0; i < momentCount(rule) && entry.memory.steps > 0; ++i)
    entry.memory.moments.push_back(state(concatenate("moment", i, '/', name)));
  if (isNarrowFloat(entry.value.dataType()) && file.indexByName.contains("master/" + name))
    entry.memory.master = state("master/" + name);
  return entry;
}

Checkpoint checkpointIn(const graph::NamedModel& file, bool hasChecksum) {
  if (file.values.empty() || file.values[0].name != "checkpoint")
    refuse("it is a graph, but no optimiser's checkpoint");
  const Long version = arrayNamed(file, "checkpoint").e<Long>(0);
  if (version < 1 || version > kNewestVersion)
    refuse("it is a checkpoint of version ", version, ", and this release reads versions 1 to ", kNewestVersion);
  if (version > 1 && !hasChecksum) refuse("it is cut or damaged: it does not end in its checksum");
  const std::vector<Long> header = countsNamed(file, "checkpoint", 3);
  const std::vector<double> numbers = arrayNamed(file, "rule").toVector<double>();
  if (numbers.size() != 6 || header[1] > 1) refuse("'rule' is damaged");
  Checkpoint checkpoint{
      {static_cast<Rule::Kind>(header[1]), numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]},
      header[2],
      {},
      version};
  requireValid(checkpoint.rule);
  for (const graph::Value& constant : file.values) {
    if (!constant.name.starts_with(kValue)) continue;
    const std::string name = constant.name.substr(kValue.size());
    checkpoint.entries.emplace(name, entryNamed(file, name, checkpoint.rule));
  }
  return checkpoint;
}

}  // namespace

void Checkpoint::save(const std::filesystem::path& file) const {
  graph::NamedModel model;
  const auto add = [&](std::string name, const NDArray& array) {
    model.addNamed(graph::Value::holding(std::move(name), graph::VariableType::Constant, array), "");
  };
  add("checkpoint", NDArray::create<Long>({3}, {kNewestVersion, static_cast<Long>(rule.kind), steps}));
  add("rule", NDArray::create<double>(
                  {6}, {rule.rate, rule.momentum, rule.beta2, rule.epsilon, rule.weightDecay, rule.clipNorm}));
  for (const auto& [name, entry] : entries) {
    const Memory& memory = entry.memory;
    add(concatenate(kValue, name), entry.value);
    add("counts/" + name, NDArray::create<Long>({2}, {memory.steps, memory.frozen ? 1 : 0}));
    for (size_t i = 0; i < memory.moments.size(); ++i) add(concatenate("moment", i, '/', name), memory.moments[i]);
    if (memory.master.has_value()) add("master/" + name, *memory.master);
  }
  const graph::flat::FileContents contents = graph::flat::contentsOf(model);
  const auto writeGraph = [&](const ByteSink& sink) { graph::flat::writeFile(contents, sink); };
  replaceFiles({{file, [&](const ByteSink& sink) { writeWithChecksum(writeGraph, sink); }}}, ".fb");
}

Checkpoint Checkpoint::load(const std::filesystem::path& file) {
  const bool hasChecksum = verifyChecksum(file);
  const graph::Graph graph = graph::Graph::load(file);
  return within([&] { return checkpointIn(graph::Internals::modelOf(graph)->model, hasChecksum); }, file.string());
}

}  // namespace sd::fitting
