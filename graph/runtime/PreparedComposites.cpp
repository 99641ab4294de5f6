#include "graph/runtime/PreparedComposites.h"

#include <map>

#include "graph/model/Internals.h"
#include "libnd4j/Mutex.h"

namespace sd::graph {
namespace {

std::string nameOf(size_t input) { return "input" + std::to_string(input); }

struct PreparedComposite {
  PreparedGraph graph;
  std::vector<std::string> outputs;
};

std::shared_ptr<const PreparedComposite> newComposite(const ops::OpDefinition& op, ListView<const NDArray*> arrays,
                                                      const ops::Parameters& parameters) {
  Graph graph;
  std::vector<Variable> fed;
  for (const NDArray* array : arrays)
    fed.push_back(graph.placeholder(nameOf(fed.size()), array->dataType(), array->extents()));
  std::vector<const Variable*> inputs;
  for (const Variable& input : fed) inputs.push_back(&input);
  Request request;
  for (const Variable& output : Internals::addNode(op, inputs, parameters)) request.outputs.push_back(output.name());
  return std::make_shared<const PreparedComposite>(PreparedComposite{graph.prepare(request), request.outputs});
}

std::shared_ptr<const PreparedComposite> compositeFor(const ops::OpDefinition& op, ListView<const NDArray*> arrays,
                                                      const ops::Parameters& parameters) {
  constexpr size_t kMostGraphs = 256;
  struct Cache {
    Mutex mutex;
    std::map<std::vector<Long>, std::shared_ptr<const PreparedComposite>> graphs;
  };
  // Never freed, so that other threads can still call ops while the process exits.
  static auto& cache = *new Cache;
  std::vector<Long> key{reinterpret_cast<intptr_t>(&op), std::ssize(arrays)};
  for (const NDArray* array : arrays) {
    key.insert(key.end(), {static_cast<Long>(array->dataType()), array->rankOf()});
    key.insert(key.end(), array->extents().begin(), array->extents().end());
  }
  if (!parameters.describe(key)) refuse(op.name(), ": its parameters cannot be compared");
  {
    const std::scoped_lock lock(cache.mutex);
    if (const auto found = cache.graphs.find(key); found != cache.graphs.end()) return found->second;
  }
  auto made = newComposite(op, arrays, parameters);
  const std::scoped_lock lock(cache.mutex);
  if (cache.graphs.size() == kMostGraphs) cache.graphs.clear();
  return cache.graphs.try_emplace(std::move(key), std::move(made)).first->second;
}

}  // namespace

std::vector<NDArray> evaluatePrepared(const ops::OpDefinition& op, ListView<const NDArray*> inputs,
                                      const ops::Parameters& parameters) {
  NamedArrays feeds;
  for (const NDArray* input : inputs) feeds.emplace(nameOf(feeds.size()), *input);
  const auto composite = compositeFor(op, inputs, parameters);
  const Results results = composite->graph.run(feeds);
  std::vector<NDArray> outputs;
  for (const std::string& name : composite->outputs) outputs.push_back(results.outputs.at(name));
  return outputs;
}

}  // namespace sd::graph
