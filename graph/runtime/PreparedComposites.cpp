#include "graph/runtime/PreparedComposites.h"

#include <map>

#include "graph/model/Internals.h"
#include "libnd4j/Mutex.h"

namespace sd::graph {
namespace {

/// A composite's call. If gradients are wanted, the last of the arrays is the upstream gradient.
struct CompositeCall {
  const ops::OpDefinition& op;
  ListView<const NDArray*> arrays;
  const ops::Parameters& parameters;
  int gradientCount;

  static std::string nameOf(size_t array) { return "input" + std::to_string(array); }

  /// The graph's one output is the op's result, or beside gradients only its shape.
  PreparedGraph prepare() const {
    Graph graph;
    std::vector<Variable> fed;
    for (const NDArray* array : arrays) {
      const std::vector<Long> anyExtents(array->rankOf(), kUnknown);
      fed.push_back(graph.placeholder(nameOf(fed.size()), array->dataType(), anyExtents));
    }
    std::vector<const Variable*> inputs;
    for (size_t i = 0; i < fed.size() - (gradientCount > 0 ? 1 : 0); ++i) inputs.push_back(&fed[i]);
    const Variable result = Internals::addNode(op, inputs, parameters).at(0);
    if (gradientCount == 0) return graph.prepare({.outputs = {result.name()}});
    Request request{.outputs = {result.shapeOf().name()}, .losses = {(result * fed.back()).name()}};
    for (int i = 0; i < gradientCount; ++i) request.gradients.push_back(nameOf(i));
    return graph.prepare(request);
  }

  PreparedGraph prepared() const {
    constexpr size_t kMostGraphs = 256;
    struct Cache {
      Mutex mutex;
      std::map<std::vector<Long>, PreparedGraph> graphs;
    };
    // Never freed, so that other threads can still call ops while the process exits.
    static auto& cache = *new Cache;
    std::vector<Long> key{reinterpret_cast<intptr_t>(&op), gradientCount, std::ssize(arrays)};
    for (const NDArray* array : arrays) key.insert(key.end(), {static_cast<Long>(array->dataType()), array->rankOf()});
    if (!parameters.describe(key)) refuse(op.name(), ": its parameters cannot be compared");
    {
      const std::scoped_lock lock(cache.mutex);
      if (const auto found = cache.graphs.find(key); found != cache.graphs.end()) return found->second;
    }
    PreparedGraph made = prepare();
    const std::scoped_lock lock(cache.mutex);
    if (cache.graphs.size() == kMostGraphs) cache.graphs.clear();
    return cache.graphs.try_emplace(std::move(key), std::move(made)).first->second;
  }

  Results run() const {
    NamedArrays feeds;
    for (const NDArray* array : arrays) feeds.emplace(nameOf(feeds.size()), *array);
    return prepared().run(feeds);
  }
};

}  // namespace

NDArray evaluatePrepared(const ops::OpDefinition& op, ListView<const NDArray*> inputs,
                         const ops::Parameters& parameters) {
  return CompositeCall{op, inputs, parameters, 0}.run().outputs.begin()->second;
}

std::vector<NDArray> evaluatePreparedGradients(const ops::OpDefinition& op, ListView<const NDArray*> inputs,
                                               const ops::Parameters& parameters, const NDArray& upstream, int count) {
  std::vector<const NDArray*> arrays(inputs.begin(), inputs.end());
  arrays.push_back(&upstream);
  const Results results = CompositeCall{op, arrays, parameters, count}.run();
  // The graph has broadcast an upstream gradient of another shape.
  const std::vector<Long> extents = results.outputs.begin()->second.toVector<Long>();
  if (upstream.extents() != ListView<Long>(extents))
    refuse(op.name(), ": the upstream gradient has shape ", upstream.extents(), ", but must have shape ",
           ListView<Long>(extents));
  std::vector<NDArray> gradients;
  gradients.reserve(count);
  for (int i = 0; i < count; ++i) gradients.push_back(results.gradients.at(CompositeCall::nameOf(i)));
  return gradients;
}

}  // namespace sd::graph
